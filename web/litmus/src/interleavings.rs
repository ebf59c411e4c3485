//! What a program can do if its threads only take turns. Any other outcome is a weak one.

use std::collections::BTreeSet;

use crate::{Observed, Outcome, Program};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// How many operations each thread has done.
    done: Vec<usize>,
    /// What each thread has read.
    registers: Vec<Vec<u32>>,
    memory: Vec<u32>,
}

/// The outcomes under sequential consistency.
pub fn interleaved(program: &Program) -> BTreeSet<Outcome> {
    let threads = program.threads.len();
    let mut states = BTreeSet::from([State {
        done: vec![0; threads],
        registers: vec![vec![]; threads],
        memory: vec![0; program.locations.len()],
    }]);
    for _ in program.ops() {
        let steps = states.iter().flat_map(|it| (0..threads).map(move |thread| (it, thread)));
        states = steps.filter_map(|(state, thread)| state.after(program, thread)).collect();
    }
    let observed = program.observed();
    states.iter().map(|state| state.outcome(&observed)).collect()
}

impl State {
    fn after(&self, program: &Program, thread: usize) -> Option<Self> {
        let action = program.threads[thread].ops.get(self.done[thread])?.action;
        let mut next = self.clone();
        next.done[thread] += 1;
        if let Some(at) = action.location() {
            let last_read = self.registers[thread].last().copied().unwrap_or(0);
            next.registers[thread].extend(action.returns().then_some(self.memory[at]));
            next.memory[at] = action.written(self.memory[at], last_read).unwrap_or(self.memory[at]);
        }
        Some(next)
    }

    fn outcome(&self, observed: &[Observed]) -> Outcome {
        let registers = self.registers.concat();
        let value = |observed: &Observed| match *observed {
            Observed::Register(number) => registers[number],
            Observed::Final(at) => self.memory[at],
        };
        observed.iter().map(value).collect()
    }
}
