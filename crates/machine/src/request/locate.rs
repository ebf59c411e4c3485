//! From a warp's registers to addresses.

use warplens_hardware::{Gpu, Request};
use warplens_source::Diagnostic;
use wide::u32x4;

use super::{Binding, Issuer};
use crate::{
    address,
    bytecode::{Address, Reg, Row},
    machine::Machine,
    pattern::{Key, Pattern, Patterns},
    warp::{
        Code, Warp,
        rows::{any, each, join, lanes_where, quad, quads, spread},
    },
};

/// The addresses of a request.
#[derive(Clone, Default)]
pub struct Located {
    pub active: u32,
    /// The address of the first active lane.
    pub first: u64,
    /// As for a [`Key`].
    steps: Row,
    scale: u64,
    /// Instead of those, if the addresses lie too far apart.
    scattered: Option<[u64; 32]>,
}

impl Located {
    /// Makes it some lanes at addresses of their own, the first of them at `first`.
    pub(super) fn set(&mut self, addresses: &[u64; 32], active: u32, first: u64) {
        let far =
            lanes_where(|lane| i32::try_from(addresses[lane].wrapping_sub(first) as i64).is_err());
        let mask = spread(active);
        let steps = each(|lane| addresses[lane].wrapping_sub(first) as u32 & mask[lane]);
        let scattered = (active & far != 0).then_some(*addresses);
        *self = Self { active, first, steps, scale: 1, scattered };
    }

    #[inline(always)]
    pub fn pattern<'a>(
        &self,
        patterns: &'a mut Patterns,
        gpu: &Gpu,
        width: u8,
        binding: &Binding,
    ) -> &'a Pattern {
        let (active, pricing) = (self.active, binding.pricing);
        if let Some(addresses) = &self.scattered {
            return patterns.of_request(
                gpu,
                &Request { addresses: *addresses, active, width },
                self.first,
                pricing,
            );
        }
        let key = Key { scale: self.scale, active, width, pricing };
        patterns.of_steps(gpu, &self.steps, key, self.first, binding.site)
    }
}

impl Machine {
    pub(super) fn addresses_of(&self, issuer: Issuer) -> [u64; 32] {
        let (warp, address) = (&self.warps[issuer.slot].warp, &issuer.access().address);
        core::array::from_fn(|lane| of_lane(warp, issuer.launch.code(), address, lane))
    }

    /// Locates those of `pending` that use the space which the first of them does.
    #[inline(always)]
    pub(super) fn locate(&mut self, issuer: Issuer, pending: u32) -> Result<(), Diagnostic> {
        let (code, address) = (issuer.launch.code(), &issuer.access().address);
        let leader = pending.trailing_zeros() as usize % 32;
        let first = of_lane(&self.warps[issuer.slot].warp, code, address, leader);
        if !self.bindings[issuer.at as usize].holds_for(first) {
            self.bind(issuer, first, leader)?;
        }
        let on_chip = self.bindings[issuer.at as usize].is_on_chip();
        let (warp, located) = (&self.warps[issuer.slot].warp, &mut self.located);
        located.first = if on_chip { address::narrowed(first) } else { first };
        (located.active, located.scale, located.scattered) = (pending, address.scale, None);
        // The usual case: one base for the warp, and indices that are far from wrapping.
        let mask = &warp.paths.mask;
        if pending == warp.paths.active
            && (address.base.is_constant() || is_uniform(warp, code, address.base, leader))
        {
            let index = warp.row(code, address.index.unwrap_or(Reg::ZERO));
            let (lead, top_bit) = (u32x4::splat(index[leader]), u32x4::splat(1 << 31));
            located.steps = quads(|at| (quad(index, at) - lead) & quad(mask, at));
            if !any(|at| quad(index, at) & quad(mask, at) & top_bit) {
                return Ok(());
            }
        }
        locate_each(issuer, warp, located, on_chip);
        Ok(())
    }
}

#[inline(never)]
fn locate_each(issuer: Issuer, warp: &Warp, located: &mut Located, on_chip: bool) {
    let (code, address, first) = (issuer.launch.code(), &issuer.access().address, located.first);
    let (low, high) = (warp.row(code, address.base), warp.row(code, address.base.high()));
    let index = warp.row(code, address.index.unwrap_or(Reg::ZERO));
    let mut addresses = [0; 32];
    for (lane, slot) in addresses.iter_mut().enumerate() {
        *slot = displaced(join(low[lane], high[lane]), index[lane], address);
    }
    let elsewhere =
        located.active & lanes_where(|lane| !address::same_window(addresses[lane], first));
    for lane in warplens_hardware::lanes(elsewhere) {
        if issuer.workload.space_of(addresses[lane]) != issuer.workload.space_of(first) {
            located.active &= !(1 << lane);
        }
    }
    if on_chip {
        addresses.iter_mut().for_each(|address| *address = address::narrowed(*address));
    }
    located.set(&addresses, located.active, first);
}

#[inline(always)]
fn displaced(base: u64, index: u32, address: &Address) -> u64 {
    let index = if address.signed { index as i32 as u64 } else { index.into() };
    base.wrapping_add(index.wrapping_mul(address.scale)).wrapping_add(address.displacement)
}

#[inline(always)]
fn of_lane(warp: &Warp, code: Code, address: &Address, lane: usize) -> u64 {
    let base = join(warp.row(code, address.base)[lane], warp.row(code, address.base.high())[lane]);
    displaced(base, address.index.map_or(0, |index| warp.row(code, index)[lane]), address)
}

#[inline(always)]
fn is_uniform(warp: &Warp, code: Code, base: Reg, leader: usize) -> bool {
    let (low, high) = (warp.row(code, base), warp.row(code, base.high()));
    let differs = |row: &Row, at| quad(row, at) ^ u32x4::splat(row[leader]);
    !any(|at| (differs(low, at) | differs(high, at)) & quad(&warp.paths.mask, at))
}
