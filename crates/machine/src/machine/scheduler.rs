//! Whose turn it is, and how long a turn lasts.

use alloc::{collections::VecDeque, vec::Vec};
use core::ops::Range;

use warplens_ir::Op;
use warplens_model::{Schedule, Turn};

use super::Machine;
use crate::{
    random,
    warp::Stop,
    workload::{Launch, Workload},
};

/// Loop iterations after which a warp must let the others run, under any schedule.
const PATIENCE: u32 = 4096;

/// Warps are named by their slots: their positions among the machine's.
#[derive(Clone)]
pub struct Scheduler {
    schedule: Schedule,
    seed: u64,
    draws: u64,
    current: Option<usize>,
    /// Whether the current turn is one of those given by hand, and how many of those have been had.
    by_hand: bool,
    turns_had: usize,
    ready: VecDeque<usize>,
    /// In spin-waits that cannot end until memory changes.
    pub sleepers: Vec<usize>,
    /// The count of changes at which the sleepers were last given another look.
    pub retried: Option<u64>,
}

impl Scheduler {
    pub fn new(workload: &Workload) -> Self {
        Self {
            schedule: workload.turn_order(),
            seed: workload.seed.into(),
            draws: 0,
            current: None,
            by_hand: false,
            turns_had: 0,
            ready: VecDeque::new(),
            sleepers: Vec::new(),
            retried: None,
        }
    }

    #[inline]
    pub fn current(&self) -> Option<usize> {
        self.current
    }

    fn draw(&mut self) -> u64 {
        self.draws += 1;
        random::at(self.seed, self.draws)
    }

    fn in_order(&self, slots: Range<usize>) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let (reversed, Range { start, end }) = (self.schedule == Schedule::Reversed, slots.clone());
        slots.map(move |slot| if reversed { start + end - 1 - slot } else { slot })
    }

    pub fn admit(&mut self, slots: Range<usize>) {
        self.ready.extend(self.in_order(slots));
    }

    /// Lets a block's warps go on after a barrier.
    pub fn release(&mut self, slots: Range<usize>, is_live: &dyn Fn(usize) -> bool) {
        let live = self.in_order(slots).filter(|&slot| is_live(slot));
        match self.schedule {
            Schedule::InOrder | Schedule::Reversed => {
                live.rev().for_each(|slot| self.ready.push_front(slot));
            }
            _ => self.ready.extend(live),
        }
    }

    /// Ends the turn of a warp that can go on.
    pub fn pass(&mut self) {
        self.ready.extend(self.current.take());
    }

    /// Ends the turn of a warp that has ended, or is at a barrier.
    pub fn leave(&mut self) {
        self.current = None;
    }

    pub fn sleep(&mut self) {
        self.sleepers.extend(self.current.take());
    }

    #[inline]
    pub fn wake_sleepers(&mut self) {
        if !self.sleepers.is_empty() {
            self.ready.extend(self.sleepers.drain(..));
        }
    }

    /// The current warp has taken a step, which may end its turn.
    #[inline]
    pub fn stepped(&mut self, left_the_sm: bool) {
        let by_hand = core::mem::take(&mut self.by_hand);
        self.turns_had += usize::from(by_hand);
        let over = match self.schedule {
            Schedule::RoundRobin => left_the_sm,
            // Some seeds give short turns and some long, so that a few of them differ widely.
            Schedule::Seeded => self.draw().is_multiple_of(1 << (self.seed % 3 * 2)),
            _ => false,
        };
        if over || by_hand {
            self.pass();
        }
    }
}

impl Machine {
    pub(super) fn next_turn(&mut self, workload: &Workload, launch: &Launch) -> Option<usize> {
        loop {
            let slot = self.pick(workload, launch)?;
            let is_answered =
                self.state.weak.is_none() || self.answer_late_loads(workload, launch, slot);
            if is_answered && !self.sleeps_on(slot) {
                return Some(slot);
            }
            self.scheduler.sleep();
        }
    }

    fn pick(&mut self, workload: &Workload, launch: &Launch) -> Option<usize> {
        let chosen = self.chosen_by_hand(workload, launch);
        let scheduler = &mut self.scheduler;
        scheduler.current = match chosen {
            Some(position) => scheduler.ready.remove(position),
            None if scheduler.schedule == Schedule::Seeded => {
                let position = scheduler.draw().checked_rem(scheduler.ready.len() as u64)?;
                scheduler.ready.swap_remove_back(position as usize)
            }
            None => scheduler.ready.pop_front(),
        };
        let resident = &mut self.warps[scheduler.current?];
        resident.prepare(launch, &mut self.state.bytes);
        resident.warp.patience = PATIENCE;
        scheduler.current
    }

    /// A position among the ready warps. A turn for a warp that cannot run is passed over.
    fn chosen_by_hand(&mut self, workload: &Workload, launch: &Launch) -> Option<usize> {
        self.scheduler.by_hand = false;
        while let Some(&turn) = workload.turns.get(self.scheduler.turns_had) {
            let ready = &self.scheduler.ready;
            self.state.work += ready.len() as u64;
            let named = ready.iter().position(|&slot| self.turn_of(launch, slot) == turn);
            let named = named.filter(|&position| self.has_step(launch, ready[position]));
            // The named warp may be waiting for others that have only to end.
            let ending = || ready.iter().position(|&slot| !self.has_step(launch, slot));
            if let Some(position) = named.or_else(ending) {
                self.scheduler.by_hand = named.is_some();
                return Some(position);
            }
            self.scheduler.turns_had += 1;
        }
        None
    }

    fn turn_of(&self, launch: &Launch, slot: usize) -> Turn {
        let id = self.warps[slot].id;
        Turn { block: launch.linear_block((id / 32).into()) as u32, warp: id % 32 }
    }

    /// Whether the warp would do anything more than end.
    fn has_step(&self, launch: &Launch, slot: usize) -> bool {
        let mut resident = self.warps[slot].clone();
        resident.prepare(launch, &mut 0);
        resident.warp.patience = PATIENCE;
        loop {
            match resident.warp.advance(launch.code(), &mut 0, &mut []) {
                Stop::Mark(_) => {}
                Stop::Suspended => return resident.warp.paths.yielded().next().is_some(),
                Stop::Effect(at) => match launch.kernel.program.operations[at as usize].op {
                    Op::Print { .. } | Op::SyncWarp => {}
                    _ => return true,
                },
                _ => return true,
            }
        }
    }

    /// The first few warps that could take the next step.
    pub fn ready_warps(&self, most: usize) -> Vec<Turn> {
        let launch = &self.workload.launches[self.state.launch];
        let slots = self.scheduler.current.iter().chain(&self.scheduler.ready).take(4 * most);
        let stepping = slots.filter(|&&slot| self.has_step(launch, slot)).take(most);
        stepping.map(|&slot| self.turn_of(launch, slot)).collect()
    }
}
