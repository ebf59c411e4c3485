//! What follows from an access and the array that it goes to. Most accesses only ever go to one, so
//! this is worked out once.

use alloc::{format, vec::Vec};

use warplens_hardware::{Path, SharedOp};
use warplens_ir::{Atomic, CacheOp, Order, Scope};
use warplens_model::{Op, Space};
use warplens_source::{Diagnostic, Span};

use super::Issuer;
use crate::{
    address,
    bytecode::Access,
    findings,
    machine::Machine,
    memory::Route,
    pattern::Pricing,
    races::Traits,
    tally::{self, SiteKey},
    workload::Workload,
};

#[derive(Clone, Copy)]
pub struct Binding {
    /// The first address for which it holds, and how many there are.
    from: u64,
    length: u64,
    pub array: u32,
    pub space: Space,
    pub pricing: Pricing,
    pub route: Route,
    pub site: u32,
    pub span: Span,
    /// The first offset that may be used, and one past the last.
    pub bounds: (i64, i64),
    pub traits: Traits,
    /// Whether the hardware can do this in this space.
    pub is_allowed: bool,
    pub is_counted: bool,
    /// Whether it goes to another block's shared memory.
    pub is_remote: bool,
    /// Whether it can race with a bulk copy or a `wgmma`.
    pub is_traced: bool,
    /// Whether it can race. Nothing can in an array that the launch never writes.
    pub is_tracked: bool,
    /// Whether a cache could give an old value of it, or a replay could show one.
    pub may_go_stale: bool,
    /// Whether the weak schedule decides what it reads and what it leaves.
    pub is_followed: bool,
}

impl Binding {
    pub const NONE: Self = Self {
        from: 0,
        length: 0,
        array: 0,
        space: Space::Global,
        pricing: Pricing::Constant,
        route: Route::Below,
        site: 0,
        span: Span { file: warplens_source::FileId::MAIN, start: 0, end: 0 },
        bounds: (0, 0),
        traits: Traits::NONE,
        is_allowed: false,
        is_counted: false,
        is_remote: false,
        is_traced: false,
        is_tracked: false,
        may_go_stale: false,
        is_followed: false,
    };

    #[inline]
    pub fn holds_for(&self, address: u64) -> bool {
        address.wrapping_sub(self.from) < self.length
    }

    #[inline]
    pub fn is_on_chip(&self) -> bool {
        matches!(self.space, Space::Shared | Space::Local)
    }
}

impl Machine {
    /// Binds an access to the array at `address`, which `lane` gave.
    #[cold]
    pub(super) fn bind(
        &mut self,
        issuer: Issuer,
        address: u64,
        lane: usize,
    ) -> Result<(), Diagnostic> {
        self.bind_in(issuer, address, lane, false)
    }

    #[cold]
    pub(super) fn bind_in(
        &mut self,
        issuer: Issuer,
        address: u64,
        lane: usize,
        is_remote: bool,
    ) -> Result<(), Diagnostic> {
        let Issuer { workload, launch, slot, at } = issuer;
        let (access, span) = (issuer.access(), issuer.span());
        let wild = || {
            let thread = findings::thread(launch, self.warps[slot].id, lane);
            let error = |what| Diagnostic::new(span, format!("{thread} goes through {what}"));
            match address::same_window(address, 0) {
                true => error("a null pointer")
                    .with_hint("pointers that are read from a buffer start as 0"),
                false => error("a pointer that lies in no array"),
            }
        };
        let mut space = workload.space_of(address).ok_or_else(wild)?;
        let (array, from, length) = if address::same_window(address, address::SHARED_WINDOW) {
            let offset = address::offset(address::narrowed(address));
            let array = launch.shared_array_at(workload, offset).ok_or_else(wild)?;
            let target = &workload.arrays[array as usize];
            let from = address::SHARED_WINDOW.wrapping_add_signed(target.base);
            (array, from, target.bytes.unwrap_or(1 << 31))
        } else {
            (address::array(address), address::window_start(address), address::WINDOW)
        };
        if space == Space::Global && access.cache == CacheOp::Texture {
            space = Space::Texture;
        }
        let sites = &launch.kernel.sites;
        let site = &sites[access.site.0 as usize];
        let merged: Vec<Span> = site.merged.iter().map(|id| sites[id.0 as usize].span).collect();
        let (op, width) = (access.op, access.width);
        let path = if is_remote { tally::Path::Cluster } else { tally::Path::Own };
        let key =
            SiteKey { span, op, space, width, array, launch: launch.kernel.first_launch, path };
        let (pricing, route) = pricing(workload, access, space);
        let may_be_written = launch.written.as_ref().is_none_or(|written| written.contains(&array));
        if op != Op::Store && self.state.lines.is_uncomputed(array) {
            self.state.doubt_data(launch, access.steers);
        }
        let number = self.state.tally.meet(key, site.object_size, &merged);
        let counted = &mut self.state.tally.sites[number as usize];
        counted.is_read_only = route == Route::Texture { fetch: false };
        counted.origins.insert(access.site);
        let is_counted = !workload.arrays[array as usize].hidden && !site.bypasses_load_store_unit;
        let is_weak = self.state.weak.is_some();
        self.bindings[at as usize] = Binding {
            from,
            length,
            array,
            space,
            pricing,
            route,
            site: number,
            span,
            bounds: if access.overfetches {
                (i64::MIN, i64::MAX)
            } else {
                launch.bounds(workload, address)
            },
            traits: Traits::NONE
                .with(Traits::WRITE, op.writes(space))
                .with(Traits::ATOMIC, access.semantics.order != Order::Weak || access.guesses)
                .with(Traits::BLOCK_SCOPED, access.strong_scope() == Some(Scope::Block))
                .with(Traits::CLUSTER_SCOPED, access.strong_scope() == Some(Scope::Cluster))
                .with(Traits::VOLATILE, access.is_volatile())
                .with(Traits::SETS_FLAG, access.sets_flag)
                .with(Traits::POLLS, access.polls),
            is_remote,
            is_traced: false,
            is_allowed: match space {
                Space::Shared => true,
                Space::Constant => op == Op::Load,
                _ => op.matrices().is_none(),
            },
            is_counted,
            is_followed: is_weak
                && is_counted
                && matches!(op, Op::Load | Op::Store | Op::Atomic)
                && (space == Space::Shared || space == Space::Global && may_be_written),
            may_go_stale: workload.is_index_only
                || may_be_written
                    && (!is_weak || space == Space::Texture)
                    && (self.state.watch.is_some() || launch.may_read(array)),
            is_tracked: self.state.watch.is_none()
                && !(access.overfetches && access.op == Op::Load)
                && match space {
                    Space::Shared => !workload.is_index_only,
                    Space::Constant | Space::Local => false,
                    _ => may_be_written || op.writes(space),
                },
        };
        let (binding, units) = (&mut self.bindings[at as usize], &launch.kernel.program.units);
        let meets_units =
            if space == Space::Shared { units.accesses_memory } else { units.accesses_global };
        binding.is_traced = binding.is_tracked && meets_units;
        Ok(())
    }
}

fn pricing(workload: &Workload, access: &Access, space: Space) -> (Pricing, Route) {
    let (gpu, device) = (&workload.gpu, workload.gpu.device);
    let below = |path| (Pricing::Global(path), Route::Below);
    let through_l1 = |wanted: bool, streaming| match wanted && device.has_l1_switch() {
        true => (Pricing::Global(Path::CachedLoad), Route::L1 { streaming }),
        false => below(Path::UncachedLoad),
    };
    let texture = |fetch| (Pricing::Global(Path::Texture), Route::Texture { fetch });
    let on_chip = match (space, access.op, access.cache) {
        (Space::Shared, Op::Load, _) => Pricing::Shared(SharedOp::Load),
        (Space::Shared, Op::Atomic, _) => Pricing::Shared(match access.atomic {
            Some((Atomic::CompareAndSwap, _)) => SharedOp::CompareAndSwap,
            _ if access.increments => SharedOp::Increment,
            _ => SharedOp::Atomic,
        }),
        (Space::Shared, op, _) => {
            Pricing::Shared(op.matrices().map_or(SharedOp::Store, SharedOp::Matrix))
        }
        (Space::Constant, ..) => Pricing::Constant,
        (Space::Local, ..) => Pricing::Local,
        (Space::Texture, ..) => return texture(true),
        (_, Op::Store, _) => return below(Path::Store),
        (_, Op::Atomic, _) => return below(Path::Atomic),
        _ if access.volatile => return below(Path::UncachedLoad),
        (.., CacheOp::ReadOnly) if device.cc >= 35 => return texture(false),
        (.., CacheOp::Global) => return below(Path::UncachedLoad),
        // Up to Kepler, `.cv` on device memory is `.cs`.
        (.., CacheOp::Volatile) => return through_l1(device.cc < 50 && gpu.l1_loads, true),
        (.., CacheOp::All) => return through_l1(true, false),
        (.., cache) => return through_l1(gpu.l1_loads, cache == CacheOp::Streaming),
    };
    (on_chip, Route::Below)
}
