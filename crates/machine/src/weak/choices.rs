//! The choices that the memory model leaves open in one run: given as a list, or drawn from a seed.

use alloc::vec::Vec;

use super::Thread;
use crate::{limits, random, workload::Workload};

/// The writes of a location, or the `fence.sc`, by all threads but one.
#[derive(Clone, Copy)]
pub struct Rivals {
    pub location: u64,
    pub thread: Thread,
    /// How many there had been at the choice.
    pub seen: u32,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub options: u32,
    /// If every option but the first is to wait for one of these.
    pub waits_for: Option<Rivals>,
}

#[derive(Clone, Default)]
pub struct Choices {
    seed: u64,
    draws: u64,
    /// Those of a run without a seed.
    pub made: Vec<Choice>,
    /// Whether it left some execution out, by a limit.
    pub is_partial: bool,
    /// Whether a thread waited in vain, so that the run only repeats another.
    pub is_redundant: bool,
}

impl Choices {
    pub fn new(workload: &Workload) -> Self {
        Self { seed: workload.seed.into(), ..Self::default() }
    }

    pub fn are_random(&self) -> bool {
        self.seed != 0
    }

    /// Whether a run without a seed still has choices to make.
    pub fn are_open(&self) -> bool {
        !self.is_redundant && self.made.len() < limits::WEAK_CHOICES
    }

    fn draw(&mut self) -> u64 {
        self.draws += 1;
        random::at(!self.seed, self.draws)
    }

    /// Whether a seeded run tries anything but the plain way here. Some seeds do so often, and some seldom.
    pub fn ventures(&mut self) -> bool {
        self.draw().is_multiple_of(2 << (self.seed % 2 * 2))
    }

    pub fn at_random(&mut self, options: usize) -> usize {
        (self.draw() % options as u64) as usize
    }

    /// The option that the scenario gives. One that is out of range stands for the first.
    pub fn take(
        &mut self,
        workload: &Workload,
        options: usize,
        waits_for: Option<Rivals>,
    ) -> usize {
        if options < 2 || self.is_redundant {
            return 0;
        }
        if self.made.len() == limits::WEAK_CHOICES {
            self.is_partial = true;
            return 0;
        }
        let given = workload.reorder.get(self.made.len()).map(|&option| option as usize);
        self.made.push(Choice { options: options as u32, waits_for });
        given.filter(|&option| option < options).unwrap_or(0)
    }
}
