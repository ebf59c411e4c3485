//! The past, as one warp sees it.

use super::{Record, Seat, Test, Traits, WarpOrder};

#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub seat: Seat,
    pub order: &'a WarpOrder,
}

impl Viewpoint<'_> {
    /// Whether an access by `lanes` of this warp comes after `earlier`.
    pub fn comes_after(&self, earlier: Record, lanes: u32) -> bool {
        let Seat { warp, barrier, .. } = self.seat;
        let involved = earlier.lanes | lanes;
        let met = |&(met, step): &(u32, u32)| involved & !met == 0 && earlier.step <= step;
        earlier.warp / 32 == warp / 32 && earlier.step <= barrier
            || earlier.warp == warp
                && (involved.is_power_of_two() || self.order.meetings.iter().any(met))
            || !self.order.groups.is_empty() && self.has_learnt_of(earlier, lanes)
    }

    fn has_learnt_of(&self, mut earlier: Record, lanes: u32) -> bool {
        if earlier.warp == self.seat.warp && lanes.is_power_of_two() {
            earlier.lanes &= !lanes;
        }
        let groups = self.order.groups.iter().filter(|(group, _)| group & lanes != 0);
        let knowing = groups.filter(|(_, knowledge)| knowledge.known.covers(earlier));
        knowing.fold(lanes, |left, (group, _)| left & !group) == 0
    }

    /// Whether the lanes have read what a strong write left at a flag. That orders the write before
    /// their later accesses to the flag, with no fence: the last block may reset its counter.
    pub fn has_observed(&self, flag: u64, write: Record, lanes: u32) -> bool {
        let distance = self.seat.distance(write.warp);
        let observes = |test: &Test| {
            (test.flag, lanes & !test.lanes) == (flag, 0)
                && write.step <= test.step
                && distance <= test.scope
        };
        write.traits.has(Traits::WRITE)
            && write.traits.scope().is_some_and(|scope| distance <= scope)
            && self.order.tests.iter().any(observes)
    }
}
