//! One scenario under many schedules.

use alloc::{format, string::String, vec, vec::Vec};
use core::ops::ControlFlow;

use warplens_model::{
    Failure, Kind, Number, Outcome, Outcomes, Report, Scenario, Schedule, VERSION,
};
use warplens_sim::Simulation;
use warplens_words::{append, counted};

use crate::bounds::{
    COMPARED_SCALARS, SCHEDULE_SEEDS, SCHEDULED_BLOCKS, SCHEDULED_INSTRUCTIONS, SCHEDULES_FUEL,
};
use crate::devices::{quick_run, reason};
use crate::difference::races;
use crate::task::{Desk, Meter, Task, Workers};
use crate::totals::instructions_per_block;

/// Differing values that an outcome's summary names.
const NAMED_VALUES: usize = 3;

/// Runs a scenario under the fixed schedules and many seeded ones, and lists the distinct results.
pub struct ScheduleRun(Task<Vec<Seen>>);

/// All by which two runs are told apart.
#[derive(Default, PartialEq)]
struct Signature {
    digests: Vec<(String, u64)>,
    stdout: String,
    stale_reads: u64,
    deadlock: bool,
    /// Why the run failed or was cut short.
    stopped: Option<String>,
}

#[derive(Default)]
struct Seen {
    signature: Signature,
    schedule: (Schedule, u32),
    sample: Option<u32>,
    runs: u32,
    has_race: bool,
    /// The start of each written buffer.
    buffers: Vec<(String, Vec<Number>)>,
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
        let all = self.0.desk.result.borrow();
        let outcomes = all.iter().map(|seen| {
            let Signature { stale_reads, deadlock, .. } = seen.signature;
            let ((schedule, seed), runs) = (seen.schedule, seen.runs);
            let (summary, stdout) = (seen.summary(&all), seen.signature.stdout.clone());
            Outcome {
                schedule,
                seed,
                sample: seen.sample,
                runs,
                summary,
                stale_reads,
                deadlock,
                stdout,
                ..Outcome::default()
            }
        });
        Outcomes {
            version: VERSION,
            summary: summary(&all),
            outcomes: outcomes.collect(),
            exhaustive: false,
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

async fn try_all(desk: &Desk<Vec<Seen>>, scenario: &Scenario) {
    let sample = match scenario.sample {
        None => sample_for(&desk.meter, scenario).await,
        Some(_) => None,
    };
    let scenario = &Scenario { sample: sample.or(scenario.sample), ..scenario.clone() };
    let scenarios: Vec<_> = under_schedules(scenario, SCHEDULE_SEEDS).collect();
    let take = |scenario: &Scenario, mut seen: Seen| {
        (seen.schedule, seen.sample, seen.runs) = ((scenario.schedule, scenario.seed), sample, 1);
        let mut all = desk.result.borrow_mut();
        match all.iter_mut().find(|known| known.signature == seen.signature) {
            Some(known) => known.runs += 1,
            None => all.push(seen),
        }
        if desk.meter.spent() > SCHEDULES_FUEL {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    desk.meter.each(&scenarios, try_one, take).await;
}

async fn try_one(meter: &Meter, scenario: &Scenario) -> Seen {
    let ended = async {
        let mut simulation = Simulation::new(scenario)?;
        meter.run(&mut simulation, u64::MAX).await?;
        Ok(Seen::new(&simulation, simulation.report()))
    };
    ended.await.unwrap_or_else(|failure| {
        let signature = Signature { stopped: Some(reason(failure)), ..Signature::default() };
        Seen { signature, ..Seen::default() }
    })
}

impl Seen {
    fn new(simulation: &Simulation, report: Report) -> Self {
        let digests = simulation.digests();
        let written = (0..).zip(&report.arrays).filter_map(|(position, array)| {
            digests.iter().find(|(name, _)| *name == array.name)?;
            Some((array.name.clone(), simulation.contents(position, 0, COMPARED_SCALARS)))
        });
        let (buffers, has_race) = (written.collect(), races(&report) > 0);
        let deadlock = report.findings.iter().any(|finding| finding.kind == Kind::Deadlock);
        let signature = Signature {
            digests,
            stale_reads: report.totals.stale_reads,
            deadlock,
            stopped: report.stopped.filter(|_| !deadlock),
            stdout: report.stdout,
        };
        Self { signature, has_race, buffers, ..Self::default() }
    }

    /// What sets it apart from the others. No two of them have the same words.
    fn summary(&self, all: &[Self]) -> String {
        let signature = &self.signature;
        let mut parts = vec![];
        parts.extend(signature.deadlock.then(|| "deadlock".into()));
        parts.extend(signature.stopped.clone());
        for (name, values) in &self.buffers {
            parts.extend(self.telling_values(name, values, all));
        }
        let lines: Vec<_> =
            all.iter().map(|it| it.signature.stdout.split('\n').collect()).collect();
        let own: Vec<&str> = signature.stdout.split('\n').collect();
        let positions = telling_positions(&own, &lines, 1);
        parts.extend(positions.into_iter().map(|at| match own.get(at) {
            Some(line) => format!("output line {} is \"{line}\"", at + 1),
            None => format!("output has no line {}", at + 1),
        }));
        parts.push(counted(signature.stale_reads, "stale read"));
        parts.join("; ")
    }

    /// The values of a buffer that tell it from the others, and its checksum where a few do not.
    fn telling_values(&self, name: &str, values: &[Number], all: &[Self]) -> Vec<String> {
        let bits = |seen: &Self| -> Vec<u64> {
            let buffer = seen.buffers.iter().filter(|it| it.0 == name).flat_map(|it| &it.1);
            buffer.map(|value| value.to_f64().to_bits()).collect()
        };
        let digest =
            |seen: &Self| seen.signature.digests.iter().find(|it| it.0 == name).map(|it| it.1);
        let (own, others) = (bits(self), all.iter().map(bits).collect::<Vec<_>>());
        let mut positions = telling_positions(&own, &others, NAMED_VALUES);
        positions.retain(|at| *at < values.len());
        positions.truncate(2 * NAMED_VALUES);
        let mut parts: Vec<_> =
            positions.iter().map(|&at| format!("{name}[{at}] = {}", values[at])).collect();
        let looks_alike = |(other, bits): (&Self, &Vec<u64>)| {
            digest(other) != digest(self) && positions.iter().all(|&at| bits.get(at) == own.get(at))
        };
        if all.iter().zip(&others).any(looks_alike) {
            parts.push(format!("{name} has the checksum {:x}", digest(self).unwrap_or(0)));
        }
        parts
    }
}

/// The first few positions at which the lists vary, and one more for each list that those do not
/// tell from `own`.
fn telling_positions<T: PartialEq>(own: &[T], all: &[Vec<T>], first: usize) -> Vec<usize> {
    let longest = all.iter().map(Vec::len).max().unwrap_or(0);
    let varies = |at: &usize| all.iter().any(|other| other.get(*at) != own.get(*at));
    let mut positions: Vec<_> = (0..longest).filter(varies).take(first).collect();
    for other in all {
        let differs = |at: &usize| other.get(*at) != own.get(*at);
        if !positions.iter().any(differs) {
            positions.extend((0..longest).find(differs));
        }
    }
    positions.sort_unstable();
    positions
}

fn summary(all: &[Seen]) -> String {
    let runs = counted(all.iter().map(|seen| u64::from(seen.runs)).sum(), "schedule");
    let mut summary = format!("{runs} gave {}.", counted(all.len() as u64, "distinct result"));
    let remark = match all {
        [] => "",
        [only] if only.has_race => "There is still a race: a real GPU can order it otherwise.",
        [_] => {
            "That does not prove the code right: a real GPU has many more, and reorders accesses."
        }
        _ => "What the kernel does depends on the order in which its warps run.",
    };
    append(&mut summary, remark);
    if let Some(blocks) = all.first().and_then(|seen| seen.sample) {
        let blocks = counted(blocks.into(), "block");
        append(
            &mut summary,
            &format!("The program is large, so each ran only {blocks} of a launch."),
        );
    }
    summary
}
