//! How many round trips to memory a block's bulk loads make one after another. Those that are in
//! flight together make one, which is what a pipeline's stages are for.
//!
//! A load begins a new trip if its issuer knows that one of the latest trip has landed. That travels
//! with the rest of what threads know, as the clock of an agent of its own, so no schedule changes it.

use super::{FIRST_AGENT, Issue, record};
use crate::{counts::ROUND_TRIP, machine::Machine};

pub const AGENT: u32 = FIRST_AGENT;

#[derive(Clone, Default)]
pub struct Depth {
    deepest: u32,
    loads: u64,
}

impl Machine {
    /// Gives the depth of a load that a lane issues.
    pub(super) fn note_depth(&mut self, issue: Issue, lane: usize) -> u32 {
        let (Issue { workload, launch, slot, .. }, resident) = (issue, &self.warps[issue.slot]);
        let (place, weight) = (resident.block, resident.warp.weight);
        let Depth { deepest, loads } = self.blocks[place].units.depth;
        // Where no warp waits any more, the pipeline is taken to go on as it did.
        if self.state.units.is_free_running {
            self.state.tally.round_trips +=
                weight * (ROUND_TRIP * u64::from(deepest).max(1) / loads.max(1));
            return 0;
        }
        let viewpoint = self.viewpoint(workload, launch, slot);
        let is_deepest =
            deepest == 0 || viewpoint.comes_after(record(AGENT, u32::MAX, deepest), 1 << lane);
        let deepest = deepest + u32::from(is_deepest);
        self.blocks[place].units.depth = Depth { deepest, loads: loads + 1 };
        self.state.tally.round_trips += weight * ROUND_TRIP * u64::from(is_deepest);
        deepest
    }
}
