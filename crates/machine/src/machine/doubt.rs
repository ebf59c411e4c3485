//! Data that an estimate left uncomputed. A fault that such data may have caused is not the kernel's,
//! and is not reported.

use alloc::vec::Vec;

use warplens_model::{Kind, Space};

use super::State;
use crate::workload::{Launch, Workload};

/// What is amiss in the launch that is running.
#[derive(Clone, Copy, Default)]
pub struct Doubt {
    /// Whether a thread may hold a value that it would not have in a whole run.
    pub has_wrong_data: bool,
    /// Whether an address or a branch may come from such a value.
    pub is_misled: bool,
    pub has_left_out_turns: bool,
}

/// The faults that a wrong branch can cause.
const OF_BRANCHES: [Kind; 6] = [
    Kind::Race,
    Kind::SameValueWrite,
    Kind::StaleRead,
    Kind::BarrierDivergence,
    Kind::UninitialisedShared,
    Kind::AssertionFailed,
];

impl State {
    /// From now on in this launch, loaded values may be wrong. `may_steer` says that an address or
    /// a branch may depend on those.
    pub fn doubt_data(&mut self, launch: &Launch, may_steer: bool) {
        self.doubt.has_wrong_data = true;
        self.findings.doubt(&[Kind::DivisionByZero]);
        if !may_steer {
            return;
        }
        self.doubt.is_misled = true;
        self.findings.doubt(&OF_BRANCHES);
        if launch.kernel.has_loaded_addresses() {
            self.findings.doubt(&[Kind::OutOfBounds]);
        }
    }

    /// From now on in this launch, threads may run before what they wait for.
    pub(super) fn doubt_order(&mut self) {
        self.findings.doubt(&OF_BRANCHES);
    }

    /// `are_alike` says that the turns are known to go as those that ran.
    pub(super) fn leave_out_turns(&mut self, launch: &Launch, are_alike: bool) {
        self.doubt_data(launch, launch.kernel.program.is_steered_by_data() || !are_alike);
        self.doubt.has_left_out_turns = true;
        self.findings.doubt(&[Kind::UninitialisedShared]);
        if let Some(seen) = self.observation.as_mut().filter(|_| !are_alike) {
            seen.is_approximate = true;
        }
    }

    /// Marks what a launch should have written, if it did not all run or ran on wrong data.
    pub(super) fn mark_uncomputed(&mut self, workload: &Workload, launch: &Launch) {
        let is_whole =
            launch.blocks_run() == launch.blocks_total && launch.course.last_step.is_none();
        if is_whole && !self.doubt.has_wrong_data || workload.is_index_only {
            return;
        }
        let keys = self.tally.sites.iter().map(|site| site.key);
        let seen =
            keys.filter(|key| key.launch == launch.kernel.first_launch && key.op.writes(key.space));
        let mut written: Vec<u32> =
            launch.written.clone().unwrap_or_else(|| seen.map(|key| key.array).collect());
        written.retain(|&array| {
            workload.arrays.get(array as usize).is_some_and(|it| it.space == Space::Global)
        });
        self.lines.leave_uncomputed(&written);
    }
}
