//! One scenario under many schedules.

mod seen;
pub(crate) mod weak;

use alloc::{format, string::String, vec::Vec};
use core::ops::ControlFlow;

use warplens_model::options::name_of;
use warplens_model::{Failure, Outcome, Outcomes, Program, Scenario, Schedule, VERSION};
use warplens_sim::Simulation;
use warplens_words::{append, counted};

use self::seen::Seen;
use crate::bounds::{
    LISTED_OUTCOMES, SAMPLED_OUTCOMES, SCHEDULE_SEEDS, SCHEDULED_BLOCKS, SCHEDULED_INSTRUCTIONS,
    SCHEDULES_FUEL, WEAK_FUEL,
};
use crate::devices::quick_run;
use crate::task::{Desk, Meter, Task, Workers};
use crate::totals::instructions_per_block;

/// Runs a scenario under the fixed schedules and many seeded ones, searches for the results of accesses
/// that pass each other, and lists the distinct results.
pub struct ScheduleRun(Task<Found>);

#[derive(Default)]
struct Found {
    all: Vec<Seen>,
    runs: u64,
    /// The blocks of each launch that ran, if not all.
    sample: Option<u32>,
    is_exhaustive: bool,
    /// Results that were met, and are not listed.
    left_out: usize,
    /// The first schedule with a race, and its seed.
    first_race: Option<(Schedule, u32)>,
}

/// The scenario under each fixed schedule, and then under `seeds` seeded ones.
pub(crate) fn under_schedules(scenario: &Scenario, seeds: u32) -> impl Iterator<Item = Scenario> {
    let fixed = [Schedule::RoundRobin, Schedule::InOrder, Schedule::Reversed].map(|it| (it, 0));
    let seeded = (1..=seeds).map(|seed| (Schedule::Seeded, seed));
    fixed.into_iter().chain(seeded).map(|(schedule, seed)| {
        let mut scenario = scenario.clone();
        Outcome { schedule, seed, ..Outcome::default() }.apply(&mut scenario);
        scenario
    })
}

impl ScheduleRun {
    pub fn new(scenario: &Scenario) -> Result<Self, Failure> {
        Simulation::new(scenario)?;
        let scenario = scenario.clone();
        Ok(Self(Task::new(|desk| async move { try_all(&desk, &scenario).await })))
    }

    /// Lets it make its runs side by side.
    pub fn use_workers(&mut self, workers: Workers) {
        self.0.desk.meter.workers.set(Some(workers));
    }

    /// Works for about `fuel`, as the simulator counts it, and says whether all is done.
    pub fn run(&mut self, fuel: u64) -> bool {
        self.0.run(fuel)
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        self.0.desk.meter.progress.get()
    }

    /// The distinct results so far.
    pub fn result(&self) -> Outcomes {
        let found = self.0.desk.result.borrow();
        let outcomes = found.all.iter().map(|seen| Outcome {
            summary: seen.summary(&found.all),
            sample: found.sample,
            ..seen.outcome.clone()
        });
        Outcomes {
            version: VERSION,
            summary: found.summary(),
            outcomes: outcomes.collect(),
            exhaustive: found.is_exhaustive,
        }
    }
}

/// The blocks to run of a program that would be estimated. An estimate runs its blocks one by one,
/// where no schedule could change anything.
async fn sample_for(meter: &Meter, scenario: &Scenario) -> Option<u32> {
    let report = quick_run(meter, scenario, SCHEDULES_FUEL / 4).await.ok()?;
    let blocks = SCHEDULED_INSTRUCTIONS / instructions_per_block(&report).max(1);
    let is_estimated = report.launches.iter().any(|launch| launch.estimated);
    is_estimated.then(|| blocks.clamp(SCHEDULED_BLOCKS.0, SCHEDULED_BLOCKS.1) as u32)
}

async fn try_all(desk: &Desk<Found>, scenario: &Scenario) {
    let sample = match scenario.sample {
        None => sample_for(&desk.meter, scenario).await,
        Some(_) => None,
    };
    desk.result.borrow_mut().sample = sample;
    let scenario = &Scenario { sample: sample.or(scenario.sample), ..scenario.clone() };
    let scenarios: Vec<_> = under_schedules(scenario, SCHEDULE_SEEDS).collect();
    let take = |_: &Scenario, seen: Seen| {
        desk.result.borrow_mut().add(seen);
        go_on_while(desk.meter.spent() <= SCHEDULES_FUEL)
    };
    desk.meter.each(&scenarios, try_one, take).await;

    let interleaved = desk.result.borrow().all.len();
    let is_kernel = matches!(scenario.program, Program::Cuda(_));
    if !is_kernel || !desk.result.borrow().all.iter().any(|seen| seen.may_reorder) {
        return;
    }
    let spent = desk.meter.spent();
    let mut take = |scenario: &Scenario, ended: Result<&Simulation, Failure>| {
        let mut found = desk.result.borrow_mut();
        found.add(Seen::new(scenario, ended));
        desk.meter.progress.set(((desk.meter.spent() - spent) as f64 / WEAK_FUEL as f64).min(1.0));
        go_on_while(found.all.len() < LISTED_OUTCOMES)
    };
    let is_exhaustive = weak::search(&desk.meter, scenario, WEAK_FUEL, &mut take).await;
    let mut found = desk.result.borrow_mut();
    found.is_exhaustive = is_exhaustive && scenario.sample.is_none();
    if !is_exhaustive {
        // A part of a long list tells no more than a few of its entries do.
        found.all[interleaved..].sort_by_key(|seen| !seen.is_weak());
        found.left_out = found.all.len().saturating_sub(interleaved + SAMPLED_OUTCOMES);
        found.all.truncate(interleaved + SAMPLED_OUTCOMES);
    }
}

fn go_on_while(holds: bool) -> ControlFlow<()> {
    if holds { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

async fn try_one(meter: &Meter, scenario: &Scenario) -> Seen {
    let ended = async {
        let mut simulation = Simulation::new(scenario)?;
        meter.run(&mut simulation, u64::MAX).await?;
        Ok(simulation)
    };
    Seen::new(scenario, ended.await.as_ref().map_err(Failure::clone))
}

impl Found {
    fn add(&mut self, mut seen: Seen) {
        self.runs += 1;
        self.first_race =
            self.first_race.or(seen.has_race.then_some((seen.outcome.schedule, seen.outcome.seed)));
        match self.all.iter_mut().find(|known| known.signature == seen.signature) {
            // A result is weak only for as long as no interleaving is known to give it.
            Some(known) if known.is_weak() && !seen.is_weak() => {
                seen.outcome.runs += known.outcome.runs;
                *known = seen;
            }
            Some(known) => known.outcome.runs += 1,
            None => self.all.push(seen),
        }
    }

    fn summary(&self) -> String {
        let results = counted((self.all.len() + self.left_out) as u64, "distinct result");
        let mut summary = format!("{} gave {results}.", counted(self.runs, "schedule"));
        let weak = self.all.iter().filter(|seen| seen.is_weak()).count();
        let remark = match &self.all[..] {
            [] => String::new(),
            [_] if self.first_race.is_some() => {
                "There is still a race, which other data or another compiler can bring out.".into()
            }
            [_] if self.is_exhaustive => String::new(),
            [only] if only.may_reorder => {
                "That does not prove the code right: a real GPU has many more.".into()
            }
            [_] => {
                "None has a race, though that does not prove the code right for other data.".into()
            }
            _ if weak == 0 => {
                "What the kernel does depends on the order in which its warps run.".into()
            }
            _ if weak == 1 => "One is weak: it takes an access that passes an earlier one.".into(),
            _ => format!("{weak} are weak: they take accesses that pass earlier ones."),
        };
        append(&mut summary, &remark);
        if let Some((schedule, seed)) =
            self.first_race.filter(|it| it.0 != Schedule::default() && *it != (Schedule::Weak, 0))
        {
            let seed = if seed == 0 { String::new() } else { format!(" with seed {seed}") };
            let name = name_of(schedule);
            append(
                &mut summary,
                &format!("The schedule {name}{seed} has a race that the default one hides."),
            );
        }
        if self.is_exhaustive {
            append(&mut summary, "The search was exhaustive.");
        }
        if self.left_out > 0 {
            append(&mut summary, &format!("Only {} are listed.", self.all.len()));
        }
        if let Some(blocks) = self.sample {
            let blocks = counted(blocks.into(), "block");
            append(
                &mut summary,
                &format!("The program is large, so each ran only {blocks} of a launch."),
            );
        }
        summary
    }
}
