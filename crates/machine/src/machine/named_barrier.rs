//! Barriers for a part of a block, as kernels with producer and consumer warps use them. A warp
//! counts as 32 threads, however many of its lanes arrive.

use alloc::{format, vec::Vec};

use warplens_ir::{Barrier, Op};
use warplens_model::{EventKind, Kind};
use warplens_source::Diagnostic;

use super::{End, Machine};
use crate::{
    bytecode::Operation,
    findings,
    races::Knowledge,
    warp::{State, Warp},
    workload::{Launch, Workload},
};

const BARRIERS: usize = 16;

/// A block's barriers by their numbers, once it has used one.
#[derive(Clone, Default)]
pub struct NamedBarriers(Vec<Gathering>);

#[derive(Clone, Default)]
struct Gathering {
    arrived: u64,
    awaited: u64,
    /// A bit for each warp of the block that waits here, and the operation of the latest.
    waiting: u32,
    operation: u32,
    shared: Knowledge,
}

/// The number and the threads of a barrier, unless it simply waits for the whole block.
pub fn partial(launch: &Launch, warp: &Warp, operation: &Operation) -> Option<[u64; 2]> {
    let Op::Barrier(Barrier::Named { .. }) = operation.op else { return None };
    let lane = warp.paths.active.trailing_zeros() as usize;
    let [number, threads] =
        [0, 1].map(|at| warp.value(launch.code(), operation.arguments[at], lane));
    (threads != 0).then_some([number, threads])
}

impl Machine {
    pub(super) fn reach_named_barrier(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        (slot, at): (usize, u32),
        [number, threads]: [u64; 2],
    ) -> Result<(), Diagnostic> {
        let Operation { op, span, .. } = &launch.kernel.program.operations[at as usize];
        if number >= BARRIERS as u64 || threads % 32 != 0 {
            let message = format!(
                "a barrier has a number below {BARRIERS} and counts whole warps, but this is number {number} for {threads} threads"
            );
            return Err(Diagnostic::new(*span, message));
        }
        let (place, number) = (self.warps[slot].block, number as usize);
        self.state.take_step(EventKind::Barrier, &self.warps[slot], *span);
        if self.state.units.is_free_running {
            return Ok(());
        }
        let (resident, state) = (&mut self.warps[slot], &mut self.state);
        let seat = resident.seat(workload, launch, &self.blocks[place]);
        let brought = resident.order.share(seat, u32::MAX, state.step, &mut state.work);

        let gatherings = &mut self.blocks[place].named.0;
        gatherings.resize(BARRIERS, Gathering::default());
        let gathering = &mut gatherings[number];
        (gathering.arrived, gathering.awaited) = (gathering.arrived + 32, threads);
        gathering.shared.join(&brought, &mut state.work);
        let waits = *op == Op::Barrier(Barrier::Named { waits: true });
        if gathering.arrived >= threads {
            let Gathering { waiting, shared, .. } = core::mem::take(gathering);
            for warp in warplens_hardware::lanes(waiting) {
                self.let_go(launch.slots(place).start + warp, &shared);
            }
            if waits {
                self.warps[slot].order.learn(u32::MAX, &shared, &mut self.state.work);
            }
        } else if waits {
            gathering.waiting |= 1 << resident.warp.number;
            gathering.operation = at;
            self.warps[slot].warp.paths.suspend(State::Barrier(at));
            if self.warps[slot].warp.paths.active == 0 {
                self.suspended(workload, launch, slot);
            }
        }
        Ok(())
    }

    /// Lets every warp go on that waits at such a barrier.
    pub(super) fn open_named_barriers(&mut self, launch: &Launch) {
        for place in 0..self.blocks.len() {
            for Gathering { waiting, shared, .. } in
                core::mem::take(&mut self.blocks[place].named.0)
            {
                for warp in warplens_hardware::lanes(waiting) {
                    self.let_go(launch.slots(place).start + warp, &shared);
                }
            }
        }
    }

    fn let_go(&mut self, slot: usize, shared: &Knowledge) {
        let resident = &mut self.warps[slot];
        resident.order.learn(u32::MAX, shared, &mut self.state.work);
        let had_left = resident.warp.paths.active == 0;
        resident.warp.paths.release(|state| matches!(state, State::Barrier(_)));
        if had_left {
            self.blocks[resident.block].waiting_warps -= 1;
            self.scheduler.release(slot..slot + 1, &|_| true);
        }
    }

    /// Ends the run if a warp is at such a barrier, now that every warp of its block is waiting.
    pub(super) fn is_stuck_at_named_barrier(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        place: usize,
    ) -> bool {
        let mut gatherings = self.blocks[place].named.0.iter().enumerate();
        let Some((number, gathering)) = gatherings.find(|(_, it)| it.waiting != 0) else {
            return false;
        };
        let Gathering { arrived, awaited, waiting, operation, .. } = *gathering;
        let span = launch.kernel.program.operations[operation as usize].span;
        let waiter = &self.warps[launch.slots(place).start + waiting.trailing_zeros() as usize];
        let message = format!(
            "Barrier {number} can never be passed: {} waits there for {awaited} threads, but only {arrived} have arrived, and the rest have ended or are waiting too.",
            findings::warp(launch, waiter.id)
        );
        let finding = || findings::error(workload, Kind::Deadlock, span, message.clone());
        self.state.findings.add(Kind::Deadlock, [span; 2], self.state.step, &finding);
        self.end = Some(End::Stopped(message));
        true
    }
}
