//! `fence.proxy.async`. A unit sees what a thread wrote only if such a fence lies between the two.

use alloc::collections::VecDeque;

use hashbrown::HashMap;
use warplens_hardware::lanes;
use warplens_model::EventKind;

use super::{Issue, record};
use crate::{
    limits,
    machine::Machine,
    races::{Clock, Record, Viewpoint},
};

/// By the rank of their block.
#[derive(Clone, Default)]
pub struct ProxyFences(HashMap<u32, Log>);

#[derive(Clone, Default)]
struct Log {
    latest: VecDeque<Fence>,
    /// The step of the last that is no longer among them.
    forgotten: u32,
}

#[derive(Clone)]
struct Fence {
    by: Record,
    /// What comes before it.
    follows: Clock,
    shared: bool,
    global: bool,
}

impl ProxyFences {
    /// Whether a fence of the writer's block or of the reader's lies between a write and the reading lanes.
    pub fn lie_between(
        &self,
        write: Record,
        is_global: bool,
        reader: Viewpoint,
        reading: u32,
    ) -> bool {
        let mut logs =
            [write.warp, reader.seat.warp].into_iter().filter_map(|warp| self.0.get(&(warp / 32)));
        logs.any(|log| {
            let later = log.latest.iter().rev().take_while(|it| it.by.step > write.step);
            let is_past =
                |fence: &Fence, lanes| reader.comes_after(Record { lanes, ..fence.by }, reading);
            let mut unfenced = write.lanes;
            for fence in later.filter(|it| if is_global { it.global } else { it.shared }) {
                let own = if fence.by.warp == write.warp { fence.by.lanes & unfenced } else { 0 };
                if own != 0 && is_past(fence, own) {
                    unfenced &= !own;
                }
                if unfenced == 0
                    || fence.follows.covers(write)
                        && lanes(fence.by.lanes).any(|lane| is_past(fence, 1 << lane))
                {
                    return true;
                }
            }
            write.step <= log.forgotten
        })
    }

    /// Only its fences for global memory matter once a block has ended.
    pub fn forget_block(&mut self, rank: u32) {
        if self.0.get(&rank).is_some_and(|log| !log.latest.iter().any(|it| it.global)) {
            self.0.remove(&rank);
        }
    }
}

impl Machine {
    pub(super) fn fence_proxy(&mut self, issue: Issue, shared: bool, global: bool) {
        let (step, lanes) = (self.step(issue, EventKind::ProxyFence), self.active(issue));
        let (by, follows) =
            (record(self.warps[issue.slot].id, lanes, step), self.share(issue, lanes).known);
        let global = global && issue.launch.kernel.program.units.accesses_global;
        let log = self.state.units.fences.0.entry(by.warp / 32).or_default();
        if log.latest.len() == limits::REMEMBERED_PROXY_FENCES {
            log.forgotten = log.latest.pop_front().map_or(0, |it| it.by.step);
        }
        log.latest.push_back(Fence { by, follows, shared, global });
    }
}
