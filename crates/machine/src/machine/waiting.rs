//! Spin-waits and deadlock. Lanes that go round a loop with nothing changing sleep until memory
//! does, and when everyone sleeps or waits at a barrier, nothing ever will.

use alloc::{format, vec::Vec};

use warplens_model::Kind;

use super::{End, Halt, Machine, Resident};
use crate::{
    bytecode::Row,
    findings::{self, Stall},
    memory::{LineId, Lines},
    warp::{State, Warp},
    workload::{Launch, Workload},
};

/// Idle iterations that prove a loop stuck. One is not enough, as it may have emptied a cache.
const PROOF: u32 = 3;
/// Idle iterations after which, from Volta, the warp's other lanes get their turn.
const COURTESY: u32 = 8;

/// With more resident warps than this, those that wait on one line sleep until that line changes. Every
/// store would otherwise send thousands round their loops. A small launch keeps its spins for the timeline.
const CROWD: usize = 64;

/// Some bytes of a line, as an access that polls them past L1 found and left them.
#[derive(Clone)]
pub struct PolledLine {
    id: LineId,
    bytes: u128,
    data: Row,
    position: u32,
}

impl PolledLine {
    #[inline(never)]
    pub fn new(lines: &Lines, id: LineId, bytes: u128, position: u32) -> Self {
        Self { id, bytes, data: lines.get(id).data, position }
    }

    fn is_unchanged(&self, lines: &Lines) -> bool {
        let (first, end) = (self.bytes.trailing_zeros() / 4, 32 - self.bytes.leading_zeros() / 4);
        let words = first as usize..end as usize;
        lines.get(self.id).data[words.clone()] == self.data[words]
    }
}

/// A warp's idle iterations.
#[derive(Clone, Default)]
pub struct Spins {
    /// The machine's count of changes, since which `loops` have been counted.
    changes: u64,
    /// Each loop, its lanes, and their idle iterations.
    loops: Vec<(u32, u32, u32)>,
    since_yielding: u32,
    /// The last loop to be stuck, with its lanes and the step from which it was idle.
    stuck: (u32, u32),
    first_step: u32,
    pub polled: Option<PolledLine>,
    /// Whether the warp sleeps until that line changes.
    awaits_line: bool,
}

impl Spins {
    pub(super) fn catch_up(&mut self, changes: u64) {
        if core::mem::replace(&mut self.changes, changes) != changes {
            self.loops.clear();
        }
    }

    /// Gives whether the lanes are stuck.
    fn count(&mut self, wait: u32, lanes: u32, changes: u64, step: u32) -> bool {
        self.catch_up(changes);
        if self.loops.is_empty() {
            self.first_step = step;
        }
        let known = self.loops.iter().position(|&(at, those, _)| (at, those) == (wait, lanes));
        let position = known.unwrap_or_else(|| {
            self.loops.push((wait, lanes, 0));
            self.loops.len() - 1
        });
        self.loops[position].2 += 1;
        self.since_yielding += 1;
        self.stuck = (wait, lanes);
        self.loops[position].2 > PROOF
    }
}

impl Machine {
    pub(super) fn idle(&mut self, workload: &Workload, slot: usize, wait: u32) {
        let only_access = self.launch().kernel.program.waits[wait as usize].only_access;
        let is_crowded = self.warps.len() > CROWD && self.state.weak.is_none();
        let resident = &mut self.warps[slot];
        let (paths, spins) = (&mut resident.warp.paths, &mut resident.spins);
        let stuck = spins.count(wait, paths.active, self.state.changes, self.state.step);
        spins.awaits_line =
            is_crowded && spins.polled.as_ref().is_some_and(|it| Some(it.position) == only_access);
        if self.sleeps_on(slot) {
            return self.scheduler.sleep();
        }
        let Resident { warp: Warp { paths, .. }, spins, .. } = &mut self.warps[slot];
        let independent = workload.gpu.device.independent_threads() && !paths.others.is_empty();
        if independent && (stuck || spins.since_yielding > COURTESY) {
            spins.since_yielding = 0;
            paths.suspend(State::Yielded { stuck });
        } else if stuck {
            self.scheduler.sleep();
        } else if !workload.takes_fair_turns() {
            self.scheduler.pass();
        }
    }

    /// Whether the warp would only go round its loop again, since the line that it polls is as it was.
    #[inline]
    pub(super) fn sleeps_on(&mut self, slot: usize) -> bool {
        let Resident { warp, spins, .. } = &mut self.warps[slot];
        if spins.awaits_line {
            self.state.work += 1;
            spins.awaits_line = spins
                .polled
                .as_ref()
                .is_some_and(|it| it.is_unchanged(&self.state.lines))
                && warp.paths.others.iter().all(|group| matches!(group.state, State::Barrier(_)));
        }
        spins.awaits_line
    }

    /// None of the warp's lanes is running.
    pub(super) fn suspended(&mut self, workload: &Workload, launch: &Launch, slot: usize) {
        let resident = &mut self.warps[slot];
        let (paths, place) = (&mut resident.warp.paths, resident.block);
        if paths.yielded().next().is_some() {
            let stuck = resident.spins.changes == self.state.changes
                && paths.yielded().all(|group| group.state == State::Yielded { stuck: true });
            paths.resume_yielded();
            return if stuck { self.scheduler.sleep() } else { self.scheduler.pass() };
        }
        let has_ended = paths.others.is_empty();
        if self.end_meeting(launch, slot) {
            return;
        }
        self.scheduler.leave();
        if has_ended {
            self.finish_warp(workload, launch, place);
        } else {
            self.arrive(workload, launch, place);
        }
    }

    /// Whether some warp is in a spin-wait that nothing has ended.
    pub fn is_stalled(&self) -> bool {
        !self.scheduler.sleepers.is_empty()
    }

    /// No warp is ready.
    pub(super) fn stall(&mut self, workload: &Workload, launch: &Launch) {
        // Another warp's fence or eviction may have taken a stale line away.
        if self.scheduler.retried.replace(self.state.changes) != Some(self.state.changes) {
            for &slot in &self.scheduler.sleepers {
                self.warps[slot].spins.loops.clear();
            }
            return self.scheduler.wake_sleepers();
        }
        if self.end_vain_wait() {
            return;
        }
        if launch.course.is_surveyed() || self.state.doubt.is_misled {
            let name = &launch.kernel.name;
            let why = format!("The launch of {name} waits for what an estimate does not compute.");
            return self.halt = Some(Halt::Misled(why));
        }
        let finding = findings::deadlock(workload, launch, &self.diagnose(workload, launch));
        self.end = Some(End::Stopped(finding.message.clone()));
        self.state
            .findings
            .add(Kind::Deadlock, [launch.span; 2], self.state.step, &|| finding.clone());
    }

    /// Describes the sleeper whose wait tells most about the cause.
    fn diagnose(&self, workload: &Workload, launch: &Launch) -> Stall {
        let blocks_outside = self.blocks_outside(launch);
        let describe = |&slot: &usize| {
            let resident = &self.warps[slot];
            let (wait, lanes) = resident.spins.stuck;
            let wait = &launch.kernel.program.waits[wait as usize];
            let stale = resident.last_stale.filter(|&(step, _)| step > resident.spins.first_step);
            let holds_back =
                resident.warp.paths.others.iter().any(|group| group.state == State::Ready);
            Stall {
                span: wait.span,
                waiter: Some((resident.id, lanes)),
                reads: wait.reads,
                stale: stale.map(|(_, site)| self.state.tally.sites[site as usize].key.span),
                holds_back_lanes: holds_back && !workload.gpu.device.independent_threads(),
                blocks_outside,
            }
        };
        let stalls = self.scheduler.sleepers.iter().map(describe);
        stalls
            .min_by_key(|stall| (stall.stale.is_none(), !stall.holds_back_lanes, stall.waiter))
            .unwrap_or(Stall {
                span: self.grid_barrier(launch).unwrap_or(launch.span),
                blocks_outside,
                ..Stall::default()
            })
    }
}
