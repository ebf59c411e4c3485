//! Fences.

use warplens_ir::{Scope, Semantics};
use warplens_model::EventKind;
use warplens_source::Span;

use super::Machine;
use crate::workload::{Launch, Workload};

impl Machine {
    pub(super) fn fence(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        (semantics, span): (Semantics, Span),
    ) {
        let (resident, state) = (&mut self.warps[slot], &mut self.state);
        let is_local = semantics.scope == Scope::Block;
        let kind = if is_local { EventKind::BlockFence } else { EventKind::DeviceFence };
        state.take_step(kind, resident, span);
        let seat = resident.seat(workload, launch, &self.blocks[resident.block]);
        let lanes = resident.warp.paths.active;
        resident.order.fence(seat, lanes, semantics, state.step, &mut state.work);
        if !is_local && semantics.order.acquires() {
            state.caches.fence(resident.warp.sm);
        }
    }
}
