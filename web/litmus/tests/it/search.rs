//! The outcomes that the simulator finds for a program, against those that the axioms allow.

use std::collections::{BTreeMap, BTreeSet};

use warplens_advice::{ScheduleRun, analyse};
use warplens_litmus::{Outcome, Program, allowed, interleaved};
use warplens_model::{Scenario, Schedule};
use warplens_sim::{Exploration, Simulation};

/// Each outcome, and whether a run that gave it says which access passed which.
pub type Found = BTreeMap<Outcome, bool>;

/// By the search that users get. Each outcome is also replayed.
pub fn listed(program: &Program) -> Found {
    let mut search = ScheduleRun::new(&program.scenario()).unwrap();
    while !search.run(u64::MAX) {}
    let outcomes = search.result();
    assert!(outcomes.exhaustive, "{program:?}");
    let mut found = Found::new();
    for outcome in outcomes.outcomes {
        let mut scenario = program.scenario();
        outcome.apply(&mut scenario);
        assert_eq!(analyse(&scenario).unwrap().buffers, outcome.buffers, "{scenario:?}");
        let values = program.outcome(&outcome.buffers).expect(&outcome.summary);
        *found.entry(values).or_default() |= outcome.execution.is_some();
    }
    found
}

/// By the weak part of that search alone, which compiles once and so is many times quicker.
pub fn explored(program: &Program) -> Found {
    let start = Simulation::new(&Scenario { schedule: Schedule::Weak, ..program.scenario() });
    let (start, mut exploration, mut found) =
        (start.unwrap(), Exploration::default(), Found::new());
    while let Some(choices) = exploration.next_choices() {
        let mut simulation = start.clone();
        simulation.reorder(choices);
        while !simulation.run(u64::MAX).unwrap() {}
        if exploration.learn(&simulation) {
            let report = simulation.report();
            let values = program.outcome(&report.buffers).unwrap();
            *found.entry(values).or_default() |= report.execution.is_some();
        }
    }
    found
}

#[derive(Debug, Default, PartialEq)]
pub struct Mismatch {
    pub forbidden: Vec<Outcome>,
    pub missed: Vec<Outcome>,
    /// No interleaving gives them, and yet nothing says which access passed which.
    pub unexplained: Vec<Outcome>,
}

pub fn compare(program: &Program, found: &Found) -> Mismatch {
    let (allowed, interleaved) = (allowed(program).unwrap(), interleaved(program));
    let outcomes: BTreeSet<_> = found.keys().cloned().collect();
    Mismatch {
        forbidden: outcomes.difference(&allowed).cloned().collect(),
        missed: allowed.difference(&outcomes).cloned().collect(),
        unexplained: outcomes.difference(&interleaved).filter(|it| !found[*it]).cloned().collect(),
    }
}
