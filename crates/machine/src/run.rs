use alloc::{rc::Rc, string::String, vec::Vec};

use warplens_model::{Failure, Number, Report};

use crate::{
    Pattern,
    conductor::Conductor,
    contents,
    machine::Machine,
    random,
    recorder::Recorder,
    report,
    workload::{Contents, Workload},
};

/// A run that advances in slices, so that its caller can show progress or give up.
#[derive(Clone)]
pub struct Run {
    conductor: Conductor,
    failure: Option<Failure>,
}

impl Run {
    pub fn new(workload: Workload) -> Self {
        Self { conductor: Conductor::new(workload), failure: None }
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.conductor.machine
    }

    /// Runs about `fuel` warp instructions, and gives whether the run has ended.
    ///
    /// # Errors
    /// If the kernel uses a null or misaligned pointer.
    pub fn run(&mut self, fuel: u64) -> Result<bool, Failure> {
        if self.failure.is_none()
            && let Err(error) = self.conductor.run(fuel)
        {
            self.failure = Some(self.machine().workload.text.failure(&[error]));
        }
        self.failure.clone().map_or(Ok(self.machine().end.is_some()), Err)
    }

    /// From 0 to 1: how near it is to its last block or to its budget, whichever is nearer.
    pub fn progress(&self) -> f64 {
        self.machine().share_done()
    }

    /// The blocks in the largest launch, sampled or not.
    pub fn blocks(&self) -> u64 {
        self.machine().workload.launches.iter().map(|launch| launch.blocks_total).max().unwrap_or(0)
    }

    /// Whether a block, by its linear index, is among those of a launch that run.
    pub fn runs_block(&self, launch: u32, block: u64) -> bool {
        self.machine().workload.launches.get(launch as usize).is_some_and(|it| it.runs_block(block))
    }

    /// Whether any kernel has an atomic, `volatile` or ordered access.
    pub fn has_strong_accesses(&self) -> bool {
        let launches = self.machine().workload.launches.iter();
        launches.flat_map(|it| &it.kernel.program.accesses).any(|it| it.strong_scope().is_some())
    }

    /// Whether a buffer holds what the program would leave there. It does not once a launch that
    /// writes it has been estimated.
    pub fn is_computed(&self, array: u32) -> bool {
        !self.machine().state.lines.is_uncomputed(array)
    }

    /// What has been counted so far.
    pub fn report(&self) -> Report {
        report::report(&self.conductor)
    }

    /// Up to `count` scalars of a buffer, which is named by its position in the report's arrays.
    pub fn contents(&self, array: u32, first_scalar: u64, count: usize) -> Vec<Number> {
        contents::scalars(self.machine(), array, first_scalar, count as u64)
    }

    /// The name of each buffer that was written, and a hash of what was written there. Runs that leave
    /// the same results give the same hashes, within one release.
    pub fn digests(&self) -> Vec<(String, u64)> {
        contents::digests(self.machine())
    }

    /// From now on, keeps the distinct requests to shared memory.
    pub fn record_patterns(&mut self) {
        self.conductor.machine.state.recorder.get_or_insert_with(Recorder::default);
    }

    /// The first few thousand distinct requests to shared memory, in the order that they were met.
    pub fn patterns(&self) -> Vec<Pattern> {
        let positions = report::site_positions(self.machine());
        let recorded = self.machine().state.recorder.iter().flat_map(|recorder| &recorder.patterns);
        recorded
            .filter_map(|it| Some(Pattern { site: positions[it.site as usize]?, ..*it }))
            .collect()
    }

    /// Sets the choices of the weak schedule. Call it before running.
    pub fn reorder(&mut self, choices: Vec<u32>) {
        Rc::make_mut(&mut self.conductor.machine.workload).reorder = choices;
    }

    /// Gives every buffer that nobody filled seeded data of its own. Call it before running.
    pub fn fill_unfilled(&mut self, seed: u32) {
        let buffers = Rc::make_mut(&mut self.conductor.machine.workload).arrays.iter_mut();
        for array in buffers.filter(|array| array.is_unfilled_buffer() && array.fill.is_none()) {
            let seed =
                array.name.bytes().fold(seed.into(), |seed, byte| random::at(seed, byte.into()));
            array.contents = Contents::Random { seed, below: 1 << 15 };
        }
    }
}
