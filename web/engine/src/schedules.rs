//! The results of other schedules, each with what replays it.

use warplens_model::{Outcome, Outcomes, Scenario, Schedule, options};
use warplens_view::{Patch, Replays, Row, Study, Tone, field};
use warplens_words::grouped;

use crate::{counters::table, form::from_scenario, litmus};

/// The fields that an outcome sets.
const REPLAYING: [&str; 5] =
    [field::SCHEDULE, field::SEED, field::REORDER, field::TURNS, field::SAMPLE];

/// Whether one search serves both, since it tries schedules of its own.
pub fn differ_only_in_schedule(one: &Scenario, other: &Scenario) -> bool {
    let unscheduled = |scenario: &Scenario| {
        let mut scenario = scenario.clone();
        Outcome::default().apply(&mut scenario);
        scenario
    };
    unscheduled(one) == unscheduled(other)
}

fn replay(outcome: &Outcome, scenario: &Scenario) -> Patch {
    let mut settings = Scenario { sample: scenario.sample, ..Scenario::default() };
    outcome.apply(&mut settings);
    let form = from_scenario(&settings);
    REPLAYING.map(|name| (name.into(), form.get(name).map(String::from))).into()
}

pub fn describe(outcomes: &Outcomes, scenario: &Scenario, is_done: bool, study: &mut Study) {
    let has_weak = outcomes.outcomes.iter().any(|outcome| outcome.execution.is_some());
    let row = |outcome: &Outcome| {
        let name = options::name_of(outcome.schedule);
        let label = match outcome.schedule {
            Schedule::Seeded | Schedule::Weak if outcome.seed != 0 => {
                format!("Replay {name} {}", outcome.seed)
            }
            _ => format!("Replay {name}"),
        };
        let is_weak = outcome.execution.is_some();
        let cause = if is_weak { "weak: one access passes another" } else { "the order of warps" };
        let mut cells = vec![label.clone(), grouped(outcome.runs.into()), outcome.summary.clone()];
        cells.extend(has_weak.then(|| cause.into()));
        let tone = match outcome.deadlock || outcome.stale_reads > 0 {
            true => Tone::Error,
            false if is_weak => Tone::Warning,
            false => Tone::Plain,
        };
        Row { cells, tone, action: Some((label, replay(outcome, scenario))), ..Row::default() }
    };
    let head = &["Schedule", "Runs", "Result", "Cause"][..3 + usize::from(has_weak)];
    let rows = outcomes.outcomes.iter().map(row).collect();
    study.tables = vec![table("schedules", "Distinct results", &outcomes.summary, head, rows)];

    study.replays = litmus::recognise(scenario).map(|test| {
        let found = outcomes.outcomes.iter().filter_map(|outcome| {
            Some((litmus::key(&test.program.outcome(&outcome.buffers)?), replay(outcome, scenario)))
        });
        Replays { found: found.collect(), test: test.name, is_done }
    });
}
