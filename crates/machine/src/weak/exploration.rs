//! Goes through the executions of a small program, those with the fewest reorderings first.
//!
//! No interleavings are tried. A store is made as early as it can be, since a load may still miss it,
//! and a load either reads a write that exists or waits for a further one. That meets nearly every
//! execution once.

use alloc::{collections::VecDeque, vec, vec::Vec};

use super::{WriteCounts, choices::Rivals};
use crate::{Run, limits};

pub struct Exploration {
    /// Lists of choices, none ending in 0.
    pending: VecDeque<Vec<u32>>,
    /// Lists that end in a wait for a write which no run has made so far.
    parked: Vec<(Rivals, Vec<u32>)>,
    /// The most that any run has made.
    writes: WriteCounts,
    is_partial: bool,
}

impl Default for Exploration {
    fn default() -> Self {
        let pending = [vec![]].into();
        Self { pending, parked: Vec::new(), writes: WriteCounts::default(), is_partial: false }
    }
}

impl Exploration {
    /// The choices of the next run, which is then to be shown to [`Self::learn`].
    pub fn next_choices(&mut self) -> Option<Vec<u32>> {
        self.pending.pop_front()
    }

    /// Whether it has ended with no execution left out.
    pub fn is_exhausted(&self) -> bool {
        self.pending.is_empty() && !self.is_partial
    }

    /// Notes the options that a run did not take. Gives whether the run was an execution of its own.
    pub fn learn(&mut self, run: &impl AsRef<Run>) -> bool {
        let machine = run.as_ref().machine();
        let Some(weak) = &machine.state.weak else { return true };
        let given = &machine.workload.reorder;
        self.is_partial |= weak.choices.is_partial;
        if self.writes.raise_to(&weak.writes) {
            let due = self.parked.extract_if(.., |(rivals, _)| self.writes.has_more(*rivals));
            self.pending.extend(due.map(|(_, choices)| choices));
        }
        for (at, choice) in weak.choices.made.iter().enumerate().skip(given.len()) {
            for option in 1..choice.options {
                if self.pending.len() + self.parked.len() >= limits::PENDING_EXECUTIONS {
                    self.is_partial = true;
                    break;
                }
                let mut choices = given.clone();
                choices.resize(at, 0);
                choices.push(option);
                match choice.waits_for.filter(|&rivals| !self.writes.has_more(rivals)) {
                    Some(rivals) => self.parked.push((rivals, choices)),
                    None => self.pending.push_back(choices),
                }
            }
        }
        !weak.choices.is_redundant
    }
}
