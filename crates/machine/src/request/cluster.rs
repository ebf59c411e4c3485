//! Requests in a kernel whose addresses can name other blocks of the cluster.

use alloc::format;

use warplens_hardware::lanes;
use warplens_model::{Op, Space};
use warplens_source::Diagnostic;

use super::{Issuer, Request};
use crate::{address, findings, machine::Machine};

impl Machine {
    /// Locates those of `pending` that go to the same block's shared memory as the first of them, or
    /// that use the same other space. Gives the place of that block.
    #[inline(never)]
    pub(super) fn locate_in_cluster(
        &mut self,
        issuer: Issuer,
        pending: u32,
    ) -> Result<usize, Diagnostic> {
        let Issuer { workload, launch, slot, at } = issuer;
        let (mut addresses, own) = (self.addresses_of(issuer), self.warps[slot].block);
        let (leader, span) = (pending.trailing_zeros() as usize, issuer.span());
        let is_shared = |address| workload.space_of(address) == Some(Space::Shared);
        if !is_shared(addresses[leader]) {
            return self.locate(issuer, pending).map(|()| own);
        }
        let (mut target, mut together) = (None, 0);
        for lane in lanes(pending) {
            if is_shared(addresses[lane]) {
                let place;
                (addresses[lane], place) =
                    self.owner_of(launch, slot, addresses[lane], span, lane)?;
                together |= u32::from(*target.get_or_insert(place) == place) << lane;
            }
        }
        let (place, first) = (target.unwrap_or(own), addresses[leader]);
        if place != own && !matches!(issuer.access().op, Op::Load | Op::Store | Op::Atomic) {
            let thread = findings::thread(launch, self.warps[slot].id, leader);
            let message = format!(
                "{thread} goes to another block's shared memory, which only a load, a store or an atomic can"
            );
            return Err(Diagnostic::new(span, message));
        }
        let binding = &self.bindings[at as usize];
        if !binding.holds_for(first) || binding.is_remote != (place != own) {
            self.bind_in(issuer, first, leader, place != own)?;
        }
        self.located.set(&addresses, together, address::narrowed(first));
        self.check_presence((workload, launch), (slot, together), place, span);
        Ok(place)
    }
}

impl Request<'_> {
    /// The network between the SMs moves whole sectors.
    pub(super) fn count_remote_sectors(&mut self) {
        let sectors: u32 = self.pattern.lines.iter().map(|used| used.sectors.count_ones()).sum();
        let counts = &mut self.state.tally.sites[self.binding.site as usize].counts;
        counts.global.sectors += u64::from(sectors) * self.resident.warp.weight;
    }
}
