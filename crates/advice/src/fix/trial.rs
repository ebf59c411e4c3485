//! Runs of a scenario on seeded data, by which a rewrite is held to its original.

use alloc::{string::String, vec::Vec};

use warplens_model::{Accesses, Figures, Program, Report, Scenario, Severity};
use warplens_sim::Pattern;

use crate::bounds::FIX_FUEL;
use crate::devices::gpu_of;
use crate::task::Meter;
use crate::totals::shared;

const SEED: u32 = 1;

/// A run that ended.
pub struct Run {
    pub report: Report,
    patterns: Vec<Pattern>,
    digests: Vec<(String, u64)>,
}

/// A scenario as written, and as compiled if that changes its shared accesses.
pub struct Trial {
    pub written: Run,
    pub compiled: Option<Run>,
}

impl Run {
    pub async fn new(meter: &Meter, scenario: &Scenario, accesses: Accesses) -> Option<Self> {
        let mut scenario = scenario.clone();
        scenario.accesses = accesses;
        let mut simulation = meter.compile(&scenario).await.ok()?;
        simulation.record_patterns();
        simulation.fill_unfilled(SEED);
        meter.run(&mut simulation, FIX_FUEL).await.ok()?;
        let (report, patterns) = (simulation.report(), simulation.patterns());
        report.complete.then(|| Self { report, patterns, digests: simulation.digests() })
    }

    /// The distinct requests to an array, with offsets from its start.
    pub fn requests(&self, array: usize) -> impl Iterator<Item = Pattern> {
        let start = self.report.arrays.get(array).map_or(0, |array| array.start as u32);
        let patterns = self.patterns.iter();
        let own =
            patterns.filter(move |it| self.report.sites[it.site as usize].array as usize == array);
        own.cloned().map(move |mut pattern| {
            for (lane, offset) in pattern.offsets.iter_mut().enumerate() {
                *offset = offset.wrapping_sub(start) * (pattern.active >> lane & 1);
            }
            pattern
        })
    }

    /// A hash of all requests to an array, had each offset been moved by `map`.
    pub fn fingerprint(&self, array: usize, map: &dyn Fn(u32) -> u32) -> u64 {
        let mix =
            |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(GOLDEN);
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        self.requests(array).fold(0, |sum: u64, Pattern { offsets, active, count, .. }| {
            let moved = warplens_hardware::lanes(active).map(|lane| map(offsets[lane]));
            sum.wrapping_add(moved.fold(mix(0, active), mix).wrapping_mul(count))
        })
    }

    /// Whether it computed what `original` did, with no more errors and no more global accesses.
    pub fn agrees_with(&self, original: &Self) -> bool {
        let errors = |run: &Self| {
            run.report.findings.iter().filter(|it| it.severity == Severity::Error).count()
        };
        self.digests == original.digests
            && self.report.stdout == original.report.stdout
            && errors(self) <= errors(original)
            && self.report.totals.global_load.requests
                <= original.report.totals.global_load.requests
    }

    pub fn shared(&self) -> Figures {
        shared(&self.report)
    }
}

/// The scenario to rerun: a sample of a long run, and with nothing dumped.
pub fn shortened(scenario: &Scenario, sample: Option<u32>) -> Scenario {
    let mut short = scenario.clone();
    if let Some(blocks) = sample {
        short.sample = Some(blocks.min(scenario.sample.unwrap_or(blocks)));
    }
    if let Program::Cuda(cuda) = &mut short.program {
        cuda.buffers.iter_mut().for_each(|buffer| buffer.dump = false);
    }
    short
}

impl Trial {
    /// The original. CC 1.x has no wide shared accesses into which to merge loads.
    pub async fn new(meter: &Meter, scenario: &Scenario) -> Option<Self> {
        let written = Run::new(meter, scenario, Accesses::Written).await?;
        let asked = scenario.accesses == Accesses::Compiled;
        let is_kernel = matches!(scenario.program, Program::Cuda(_));
        let mut compiled = None;
        if asked || is_kernel && gpu_of(scenario).device.cc >= 20 {
            compiled = Run::new(meter, scenario, Accesses::Compiled).await;
        }
        compiled = compiled.filter(|run| asked || run.shared() != written.shared());
        (compiled.is_some() || !asked).then_some(Self { written, compiled })
    }

    /// The run that is nearest to what the hardware does.
    pub fn real(&self) -> &Run {
        self.compiled.as_ref().unwrap_or(&self.written)
    }

    pub fn counted(&self, accesses: Accesses) -> &Run {
        if accesses == Accesses::Compiled { self.real() } else { &self.written }
    }
}
