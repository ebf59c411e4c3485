//! The result of one run, and the words that tell it from the others.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_model::{Failure, Kind, Number, Outcome, Scenario};
use warplens_sim::Simulation;
use warplens_words::counted;

use crate::bounds::COMPARED_SCALARS;
use crate::devices::reason;
use crate::difference::races;

/// Differing values that an outcome's summary names.
const NAMED_VALUES: usize = 3;

/// All by which two runs are told apart.
#[derive(Default, PartialEq)]
pub struct Signature {
    digests: Vec<(String, u64)>,
    stdout: String,
    stale_reads: u64,
    deadlock: bool,
    /// Why the run failed or was cut short.
    stopped: Option<String>,
}

#[derive(Default)]
pub struct Seen {
    pub signature: Signature,
    /// Without its summary, which depends on the others.
    pub outcome: Outcome,
    pub has_race: bool,
    /// Whether any order of accesses could matter: the run has a race, or the program strong accesses.
    pub may_reorder: bool,
    /// The start of each written buffer.
    buffers: Vec<(String, Vec<Number>)>,
}

impl Seen {
    /// `scenario` gives the run again.
    pub fn new(scenario: &Scenario, ended: Result<&Simulation, Failure>) -> Self {
        let mut seen = match ended {
            Ok(simulation) => Self::of(simulation),
            Err(failure) => {
                let signature =
                    Signature { stopped: Some(reason(failure)), ..Signature::default() };
                Self { signature, ..Self::default() }
            }
        };
        let outcome = &mut seen.outcome;
        (outcome.schedule, outcome.seed, outcome.runs) = (scenario.schedule, scenario.seed, 1);
        outcome.reorder.clone_from(&scenario.reorder);
        seen
    }

    fn of(simulation: &Simulation) -> Self {
        let (report, digests) = (simulation.report(), simulation.digests());
        let written = (0..).zip(&report.arrays).filter_map(|(position, array)| {
            digests.iter().find(|(name, _)| *name == array.name)?;
            Some((array.name.clone(), simulation.contents(position, 0, COMPARED_SCALARS)))
        });
        let has = |kind| report.findings.iter().any(|finding| finding.kind == kind);
        let (buffers, has_race, deadlock) =
            (written.collect(), races(&report) > 0, has(Kind::Deadlock));
        let may_reorder = has_race || has(Kind::SameValueWrite) || simulation.has_strong_accesses();
        let (stale_reads, stdout) = (report.totals.stale_reads, report.stdout);
        let stopped = report.stopped.filter(|_| !deadlock);
        Self {
            signature: Signature {
                digests,
                stdout: stdout.clone(),
                stale_reads,
                deadlock,
                stopped,
            },
            outcome: Outcome {
                stale_reads,
                deadlock,
                stdout,
                buffers: report.buffers,
                execution: report.execution,
                ..Outcome::default()
            },
            has_race,
            may_reorder,
            buffers,
        }
    }

    pub fn is_weak(&self) -> bool {
        self.outcome.execution.is_some()
    }

    /// What sets it apart from the others. No two of them have the same words.
    pub fn summary(&self, all: &[Self]) -> String {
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
        parts.push(match &self.outcome.execution {
            Some(execution) => counted(execution.overtakings.len() as u64, "reordering"),
            None => counted(signature.stale_reads, "stale read"),
        });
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
