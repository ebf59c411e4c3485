//! Barriers. Threads that have ended do not count.

use warplens_ir::{Barrier, Op};
use warplens_model::{EventKind, Kind};
use warplens_source::{Diagnostic, Span};

use super::{Machine, named_barrier};
use crate::{
    bytecode::Operation,
    findings,
    races::WarpOrder,
    warp::{Paths, State, rows::nonzero},
    workload::{Launch, Workload},
};

/// Each group of lanes that is at a barrier, with that barrier.
fn waiting<'a>(launch: &'a Launch, paths: &'a Paths) -> impl Iterator<Item = (u32, &'a Operation)> {
    paths.others.iter().filter_map(|group| match group.state {
        State::Barrier(at) => Some((group.lanes, &launch.kernel.program.operations[at as usize])),
        _ => None,
    })
}

impl Machine {
    pub(super) fn reach_barrier(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        at: u32,
    ) -> Result<(), Diagnostic> {
        let operation = &launch.kernel.program.operations[at as usize];
        if let Some(which) = named_barrier::partial(launch, &self.warps[slot].warp, operation) {
            return self.reach_named_barrier(workload, launch, (slot, at), which);
        }
        let whole_grid = operation.op == Op::Barrier(Barrier::Grid);
        let kind = if whole_grid { EventKind::GridBarrier } else { EventKind::Barrier };
        self.state.take_step(kind, &self.warps[slot], operation.span);
        self.warps[slot].warp.paths.suspend(State::Barrier(at));
        if self.warps[slot].warp.paths.active == 0 {
            self.suspended(workload, launch, slot);
        }
        Ok(())
    }

    /// All the warp's lanes are at a barrier.
    pub(super) fn arrive(&mut self, workload: &Workload, launch: &Launch, place: usize) {
        self.blocks[place].waiting_warps += 1;
        self.try_release(workload, launch, place);
    }

    pub(super) fn try_release(&mut self, workload: &Workload, launch: &Launch, place: usize) {
        let block = &self.blocks[place];
        if block.waiting_warps < block.live_warps
            || self.is_stuck_at_named_barrier(workload, launch, place)
        {
            return;
        }
        let mut first: Option<(Span, u32, u32)> = None;
        let (mut votes, mut whole_grid) = (0, false);
        for resident in &self.warps[launch.slots(place)] {
            for (lanes, operation) in waiting(launch, &resident.warp.paths) {
                whole_grid |= operation.op == Op::Barrier(Barrier::Grid);
                if let Some(predicate) = operation.arguments.first() {
                    let predicate = resident.warp.row(launch.code(), predicate.reg);
                    votes += (lanes & nonzero(predicate)).count_ones();
                }
                let here = (operation.span, resident.id, lanes);
                let other = *first.get_or_insert(here);
                if other.0 != here.0 {
                    let finding = || findings::barrier_divergence(workload, launch, [other, here]);
                    let (kind, step) = (Kind::BarrierDivergence, self.state.step);
                    self.state.findings.add(
                        kind,
                        [other.0.min(here.0), other.0.max(here.0)],
                        step,
                        &finding,
                    );
                }
            }
        }
        if whole_grid {
            self.blocks[place].held = true;
            self.progress.held += 1;
            self.try_release_grid(launch);
        } else {
            self.release(launch, place, votes);
        }
    }

    pub(super) fn try_release_grid(&mut self, launch: &Launch) {
        if self.progress.held < self.progress.resident || self.blocks_outside(launch) > 0 {
            return;
        }
        (self.progress.held, self.state.horizon) = (0, self.state.step);
        for place in 0..self.blocks.len() {
            if core::mem::take(&mut self.blocks[place].held) {
                // The barrier holds a fence.
                self.state.caches.fence(self.warps[launch.slots(place).start].warp.sm);
                self.release(launch, place, 0);
                self.blocks[place].horizon = self.state.step;
            }
        }
    }

    fn release(&mut self, launch: &Launch, place: usize, votes: u32) {
        if launch.course.is_surveyed() {
            self.agree_on_leaps(launch, place);
        }
        let block = &mut self.blocks[place];
        (block.barrier, block.waiting_warps) = (self.state.step, 0);
        if !launch.kernel.program.units.names_blocks {
            block.horizon = block.barrier;
        }
        let slots = launch.slots(place);
        let mut pooled = WarpOrder::default();
        for resident in &self.warps[slots.clone()] {
            pooled.pool(&resident.order, resident.id, &mut self.state.work);
        }
        for resident in &mut self.warps[slots.clone()] {
            resident.order.take_pooled(&pooled);
            let warp = &mut resident.warp;
            for (lanes, operation) in waiting(launch, &warp.paths) {
                if let Some(result) = operation.results.first() {
                    let row = &mut warp.registers[result.reg.index()];
                    warplens_hardware::lanes(lanes).for_each(|lane| row[lane] = votes);
                }
            }
            warp.paths.release(|state| matches!(state, State::Barrier(_)));
        }
        self.scheduler.release(slots, &|slot| self.warps[slot].warp.paths.active != 0);
    }

    /// The place of the barrier at which some block is held for the others.
    pub(super) fn grid_barrier(&self, launch: &Launch) -> Option<Span> {
        let place = self.blocks.iter().position(|block| block.held)?;
        let warps = &self.warps[launch.slots(place)];
        warps.iter().find_map(|resident| Some(waiting(launch, &resident.warp.paths).next()?.1.span))
    }
}
