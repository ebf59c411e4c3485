//! How many round trips to memory a block's bulk loads make one after another. Those that are in
//! flight together make one, which is what a pipeline's stages are for.

use super::Issue;
use crate::{counts::ROUND_TRIP, machine::Machine};

#[derive(Clone, Default)]
pub struct Depth {
    /// The longest chain among the loads that have landed, and among all.
    landed: u32,
    issued: u32,
    loads: u64,
}

impl Depth {
    pub fn land(&mut self, depth: u32) {
        self.landed = self.landed.max(depth);
    }
}

impl Machine {
    /// Gives the length of the chain that a new load ends.
    pub(super) fn note_depth(&mut self, issue: Issue) -> u32 {
        let resident = &self.warps[issue.slot];
        let Depth { landed, issued, loads } = &mut self.blocks[resident.block].units.depth;
        // Where no warp waits any more, the pipeline is taken to go on as it did.
        let added = if self.state.units.is_free_running {
            ROUND_TRIP * u64::from(*issued).max(1) / (*loads).max(1)
        } else {
            let before = *issued;
            (*issued, *loads) = (before.max(*landed + 1), *loads + 1);
            ROUND_TRIP * u64::from(*issued - before)
        };
        self.state.tally.round_trips += added * resident.warp.weight;
        *landed + 1
    }
}
