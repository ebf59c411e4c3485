//! Waiting for a unit. Lanes that cannot go on are put back before their operation, and their warp
//! sleeps until something changes.

use alloc::format;

use warplens_model::Kind;
use warplens_source::Diagnostic;

use super::{Issue, Spot};
use crate::{
    findings::{self, Awaited},
    limits,
    machine::{End, Machine},
    warp::{Paths, State},
    workload::{Launch, Workload},
};

/// A warp's latest wait that was not over.
#[derive(Clone, Copy)]
pub struct Hold {
    at: u32,
    lane: usize,
    obstacle: Obstacle,
    /// The machine's count of changes then.
    changes: u64,
    /// Whether it will try again by itself. If not, the program's own loop may.
    is_put_back: bool,
    pub has_timed_out: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacle {
    Barrier(Spot),
    Cluster,
    Warpgroup,
    Lanes,
}

impl Machine {
    pub(super) fn note_wait(
        &mut self,
        issue: Issue,
        lane: usize,
        obstacle: Obstacle,
        is_put_back: bool,
    ) {
        let (at, changes) = (issue.at, self.state.changes);
        self.warps[issue.slot].units.hold =
            Some(Hold { at, lane, obstacle, changes, is_put_back, has_timed_out: false });
    }

    /// The warp's other lanes get their turn at once if they are surely needed, and else only when
    /// nothing else can run, so that a warp does not part without need.
    pub(super) fn hold(
        &mut self,
        issue: Issue,
        lane: usize,
        obstacle: Obstacle,
        has_timed_out: bool,
    ) {
        self.note_wait(issue, lane, obstacle, true);
        let paths = &mut self.warps[issue.slot].warp.paths;
        paths.pc -= 1;
        let are_needed = matches!(obstacle, Obstacle::Cluster | Obstacle::Lanes);
        let is_ready = |paths: &Paths| paths.others.iter().any(|it| it.state == State::Ready);
        let are_here = paths.yielded().any(|it| it.pc == paths.pc);
        if (are_here || has_timed_out) && paths.wake_yielded() || are_needed && is_ready(paths) {
            paths.suspend(State::Yielded { stuck: true });
        } else {
            self.scheduler.sleep();
        }
    }

    /// Gives whether all 32 lanes are at the operation. If not, those that are wait for the rest.
    pub(super) fn gather_lanes(
        &mut self,
        issue: Issue,
        has_timed_out: bool,
    ) -> Result<bool, Diagnostic> {
        let resident = &self.warps[issue.slot];
        let paths = &resident.warp.paths;
        let coming = paths
            .others
            .iter()
            .filter(|it| matches!(it.state, State::Ready | State::Yielded { .. }));
        let lanes = coming.fold(paths.active, |lanes, group| lanes | group.lanes);
        if lanes != u32::MAX {
            let (warp, count) = (findings::warp(issue.launch, resident.id), lanes.count_ones());
            let message = format!("wgmma needs all 32 lanes, but {warp} has {count}");
            return Err(Diagnostic::new(issue.span(), message));
        }
        let active = paths.active;
        if active != u32::MAX {
            self.hold(issue, active.trailing_zeros() as usize, Obstacle::Lanes, has_timed_out);
        }
        Ok(active == u32::MAX)
    }

    fn present_hold(&self, slot: usize) -> Option<Hold> {
        self.warps[slot].units.hold.filter(|it| it.changes == self.state.changes)
    }

    /// No warp is ready. Gives whether the units have dealt with that.
    #[cold]
    pub(in crate::machine) fn stall_at_units(
        &mut self,
        workload: &Workload,
        launch: &Launch,
    ) -> bool {
        if self.land_everything() {
            self.scheduler.wake_sleepers();
            return true;
        }
        if self.end_vain_wait() {
            return true;
        }
        let sleepers = self.scheduler.sleepers.iter();
        let held = sleepers.filter_map(|&slot| Some((slot, self.present_hold(slot)?)));
        let may_time_out = held.clone().any(|(_, hold)| hold.is_put_back);
        // A barrier that lacks bytes is likelier to be the cause than those that wait for its waiters.
        let telling = held.min_by_key(|&(slot, hold)| match hold.obstacle {
            Obstacle::Barrier(spot) => {
                (u8::from(self.counts_at(spot).is_some_and(|it| it.bytes == 0)), slot)
            }
            _ => (2, slot),
        });
        let Some((slot, hold)) = telling else { return false };
        let (since, count) = &mut self.state.units.timeouts;
        if core::mem::replace(since, self.state.changes) != self.state.changes {
            *count = 0;
        }
        if may_time_out && *count < limits::TIMEOUTS {
            *count += self.scheduler.sleepers.len();
            for &slot in &self.scheduler.sleepers {
                self.warps[slot].units.hold.iter_mut().for_each(|it| it.has_timed_out = true);
            }
            self.scheduler.wake_sleepers();
            return true;
        }
        let is_certain = self.scheduler.retried == Some(self.state.changes)
            && !launch.course.is_surveyed()
            && !self.state.doubt.is_misled;
        if is_certain {
            self.found_deadlock(Issue { workload, launch, slot, at: hold.at }, hold);
        }
        is_certain
    }

    fn found_deadlock(&mut self, issue: Issue, hold: Hold) {
        let awaited = match hold.obstacle {
            Obstacle::Barrier(spot) => Awaited::Barrier(self.counts_at(spot)),
            Obstacle::Cluster => Awaited::Cluster(self.late_in_cluster(issue.launch, issue.slot)),
            Obstacle::Warpgroup => Awaited::Warpgroup,
            Obstacle::Lanes => Awaited::Lanes,
        };
        let waiter = (self.warps[issue.slot].id, hold.lane);
        let finding =
            findings::endless_wait(issue.workload, issue.launch, issue.span(), waiter, awaited);
        self.end = Some(End::Stopped(finding.message.clone()));
        self.report(Kind::Deadlock, [issue.span(); 2], &|| finding.clone());
    }
}
