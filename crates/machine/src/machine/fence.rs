//! Fences.

use warplens_ir::{Order, Scope, Semantics};
use warplens_model::{DeedKind, EventKind};
use warplens_source::Span;

use super::Machine;
use crate::{
    weak::{FENCES, Logged, Thread},
    workload::{Launch, Workload},
};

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
        if let Some(weak) = &mut state.weak {
            let thread = Thread { warp: seat.warp, lane: lanes.trailing_zeros() as usize };
            if semantics.order == Order::Sequential {
                let (earlier, work) = (&mut weak.fences, &mut state.work);
                resident.order.follow_fences(
                    (seat, lanes),
                    semantics.scope,
                    state.step,
                    earlier,
                    work,
                );
                state.changes += u64::from(weak.announce(FENCES, thread));
            }
            weak.log.add(Logged {
                kind: DeedKind::Fence,
                launch: state.launch,
                thread,
                step: state.step,
                barrier: seat.barrier,
                meeting: resident.order.last_meeting(thread.lane),
                span,
                semantics,
                is_volatile: false,
                target: None,
                read: None,
                written: None,
                source: None,
            });
        }
        resident.order.fence(seat, lanes, semantics, state.step, &mut state.work);
        if !is_local && semantics.order.acquires() {
            state.caches.fence(resident.warp.sm);
        }
    }
}
