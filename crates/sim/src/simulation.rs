use alloc::{string::String, vec::Vec};

use warplens_machine::{Pattern, Run};
use warplens_model::{Failure, Number, Report, Scenario};

use crate::plan::{self, Caveats};

/// Runs a scenario to its end, or to its budget.
///
/// # Errors
/// As [`Simulation::new`] and [`Simulation::run`].
pub fn simulate(scenario: &Scenario) -> Result<Report, Failure> {
    let mut simulation = Simulation::new(scenario)?;
    simulation.run(u64::MAX)?;
    Ok(simulation.report())
}

/// A run that advances in slices, so that its caller can show progress or give up.
#[derive(Clone)]
pub struct Simulation {
    run: Run,
    caveats: Caveats,
}

impl AsRef<Run> for Simulation {
    fn as_ref(&self) -> &Run {
        &self.run
    }
}

impl Simulation {
    /// Compiles the scenario and sets up its first launch.
    ///
    /// # Errors
    /// If its text is wrong or uses what is not modelled, or the device cannot run it.
    pub fn new(scenario: &Scenario) -> Result<Self, Failure> {
        let (workload, caveats) = plan::workload(scenario)?;
        Ok(Self { run: Run::new(workload), caveats })
    }

    /// Runs about `fuel` warp instructions, and gives whether the run has ended.
    ///
    /// # Errors
    /// If the kernel uses a null or misaligned pointer.
    pub fn run(&mut self, fuel: u64) -> Result<bool, Failure> {
        self.run.run(fuel).map_err(|failure| self.caveats.doubts.qualify(failure))
    }

    /// From 0 to 1: how near it is to its last block or to its budget, whichever is nearer.
    pub fn progress(&self) -> f64 {
        self.run.progress()
    }

    /// The blocks in the largest launch, sampled or not.
    pub fn blocks(&self) -> u64 {
        self.run.blocks()
    }

    /// Whether a block, by its linear index, is among those of a launch that run.
    pub fn runs_block(&self, launch: u32, block: u64) -> bool {
        self.run.runs_block(launch, block)
    }

    /// Whether any kernel has an atomic, `volatile` or ordered access.
    pub fn has_strong_accesses(&self) -> bool {
        self.run.has_strong_accesses()
    }

    /// Whether a buffer holds what the program would leave there. It does not once a launch that
    /// writes it has been estimated.
    pub fn is_computed(&self, array: u32) -> bool {
        self.run.is_computed(array)
    }

    /// What has been counted so far.
    pub fn report(&self) -> Report {
        let Caveats { doubts, compilation } = &self.caveats;
        let (accesses, removed) = (compilation.accesses, compilation.removed.clone());
        let mut report = Report { accesses, removed, ..self.run.report() };
        doubts.temper(&mut report);
        report
    }

    /// Up to `count` scalars of a buffer, which is named by its position in the report's arrays.
    pub fn contents(&self, array: u32, first_scalar: u64, count: usize) -> Vec<Number> {
        self.run.contents(array, first_scalar, count)
    }

    /// The name of each buffer that was written, and a hash of what was written there. Runs that leave
    /// the same results give the same hashes, within one release.
    pub fn digests(&self) -> Vec<(String, u64)> {
        self.run.digests()
    }

    /// From now on, keeps the distinct requests to shared memory.
    pub fn record_patterns(&mut self) {
        self.run.record_patterns();
    }

    /// The first few thousand distinct requests to shared memory, in the order that they were met.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.run.patterns()
    }

    /// Sets the choices of the weak schedule, as the scenario's `reorder` does. Call it before running.
    pub fn reorder(&mut self, choices: Vec<u32>) {
        self.run.reorder(choices);
    }

    /// Gives every buffer that nobody filled seeded data of its own. Call it before running.
    pub fn fill_unfilled(&mut self, seed: u32) {
        self.caveats.doubts.forget_unfilled();
        self.run.fill_unfilled(seed);
    }
}
