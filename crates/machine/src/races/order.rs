//! How a warp's lanes come to know of other threads' accesses: by fences, flags and barriers.
//!
//! A fence and then a write to a flag publish all that a thread knows. A read of the flag and then a
//! fence take it in. A release or an acquire is such a fence for its own flag alone.

use alloc::vec::Vec;

use warplens_ir::{Scope, Semantics};

use super::{Clock, Knowledge, Message, Offers, Seat, clock::Scoped, trie::Join};

const REMEMBERED_MEETINGS: usize = 64;
const REMEMBERED_TESTS: usize = 4;

#[derive(Clone, Default)]
pub struct WarpOrder {
    /// Each set of lanes that has met at a `__syncwarp`, and when it last did.
    pub(super) meetings: Vec<(u32, u32)>,
    /// Disjoint sets of lanes, each with what its lanes know. It is empty in most kernels.
    pub(super) groups: Vec<(u32, Knowledge)>,
    /// The latest last, with those of the warps that it has met at a barrier.
    pub tests: Vec<Test>,
    pub last_fence: u32,
}

/// A strong read whose value decides what a thread does next.
#[derive(Clone, Copy)]
pub struct Test {
    pub flag: u64,
    pub array: u32,
    /// The access's position in the program.
    pub position: u32,
    pub scope: Scope,
    pub step: u32,
    /// The lanes whose later accesses come after it.
    pub lanes: u32,
}

/// A strong access by some lanes to one flag.
#[derive(Clone, Copy)]
pub struct FlagUse {
    pub seat: Seat,
    pub lanes: u32,
    pub flag: u64,
    pub semantics: Semantics,
    pub step: u32,
}

impl WarpOrder {
    pub fn reset(&mut self) {
        self.meetings.clear();
        self.groups.clear();
        self.tests.clear();
        self.last_fence = 0;
    }

    pub fn has_published(&self) -> bool {
        self.groups.iter().any(|(_, knowledge)| knowledge.has_published())
    }

    /// Changes what some lanes know, and leaves the others as they are.
    fn update(&mut self, lanes: u32, mut change: impl FnMut(&mut Knowledge, u32)) {
        let ungrouped = self.groups.iter().fold(lanes, |left, (group, _)| left & !group);
        if ungrouped != 0 {
            self.groups.push((ungrouped, Knowledge::default()));
        }
        for at in 0..self.groups.len() {
            let (inside, outside) = (self.groups[at].0 & lanes, self.groups[at].0 & !lanes);
            if inside == 0 {
                continue;
            }
            if outside != 0 {
                self.groups.push((outside, self.groups[at].1.clone()));
            }
            self.groups[at].0 = inside;
            change(&mut self.groups[at].1, inside);
        }
    }

    fn groups_among(&self, lanes: u32) -> impl Iterator<Item = (u32, &Knowledge)> {
        let parts = self.groups.iter().map(move |(group, knowledge)| (group & lanes, knowledge));
        parts.filter(|&(part, _)| part != 0)
    }

    /// Writes what barriers have ordered into the lanes' clocks, which is needed only to publish it.
    fn spell_out(&mut self, seat: Seat, lanes: u32, work: &mut u64) {
        for at in 0..self.meetings.len() {
            let (met, step) = self.meetings[at];
            if step > seat.barrier {
                self.update(met & lanes, |it, _| it.known.raise(seat.warp, met, step, work));
            }
        }
        self.update(lanes, |it, _| it.known.raise_block(seat.warp, seat.barrier, work));
    }

    pub fn fence(
        &mut self,
        seat: Seat,
        lanes: u32,
        semantics: Semantics,
        step: u32,
        work: &mut u64,
    ) {
        let lanes = seat.companions(lanes);
        self.last_fence = step;
        self.spell_out(seat, lanes, work);
        self.update(lanes, |it, _| it.fence(semantics, step, work));
    }

    /// Orders a `fence.sc` after the `earlier` ones that are morally strong with it. Races are found
    /// without this, since another run could order those fences the other way.
    pub fn follow_fences(
        &mut self,
        (seat, lanes): (Seat, u32),
        scope: Scope,
        step: u32,
        earlier: &mut Offers,
        work: &mut u64,
    ) {
        let mut all = self.share(seat, seat.companions(lanes), step, work).known;
        earlier.to(seat).hand_over(scope, &mut all, work);
        earlier.add(seat, &Scoped::up_to(scope, &all), work);
        self.update(seat.companions(lanes), |it, _| it.known.join(&all, work));
    }

    /// `message` is that of the value which was read.
    pub fn read(&mut self, read: FlagUse, message: Option<&Message>, work: &mut u64) {
        let FlagUse { seat, flag, semantics: Semantics { order, scope }, .. } = read;
        let offers = message.and_then(|it| it.offers_for(seat, scope));
        let offer = offers.map(|offers| offers.to(seat)).unwrap_or_default();
        let acquires = order.acquires().then_some(scope);
        if !offer.is_empty() || acquires.is_some() && !self.groups.is_empty() {
            self.update(seat.companions(read.lanes), |it, _| {
                it.read(flag, offer.clone(), acquires, work);
            });
        }
    }

    /// Gives the message of the new value. An atomic has `inherited` from the value that it replaces.
    pub fn write(
        &mut self,
        write: FlagUse,
        inherited: Option<&Message>,
        work: &mut u64,
    ) -> Option<Message> {
        let FlagUse { seat, flag, semantics: Semantics { order, scope }, step, .. } = write;
        let lanes = seat.companions(write.lanes);
        if order.releases() {
            self.spell_out(seat, lanes, work);
            self.update(lanes, |it, those| {
                let mut own = Clock::default();
                own.raise(seat.warp, those, step, work);
                it.release(flag, scope, &own, work);
            });
        }
        let mut published = Scoped::default();
        for (those, knowledge) in self.groups_among(lanes) {
            published.join(&knowledge.published(flag, seat.warp, those, work), work);
        }
        Message::new(seat, scope, inherited, &published, work)
    }

    pub fn test(&mut self, test: Test) {
        self.tests.retain(|known| known.flag != test.flag || known.position != test.position);
        let place = self.tests.partition_point(|known| known.step <= test.step);
        self.tests.insert(place, test);
        if self.tests.len() > REMEMBERED_TESTS {
            self.tests.remove(0);
        }
    }

    fn pooled(&self, warp: u32, lanes: u32, work: &mut u64) -> Knowledge {
        let mut pooled = Knowledge::default();
        for (those, knowledge) in self.groups_among(lanes) {
            pooled.join(&knowledge.detached(warp, those, work), work);
        }
        pooled
    }

    /// All that some lanes know and have done, as they bring it to a barrier.
    pub fn share(&mut self, seat: Seat, lanes: u32, step: u32, work: &mut u64) -> Knowledge {
        self.spell_out(seat, lanes, work);
        let mut shared = self.pooled(seat.warp, lanes, work);
        shared.known.raise(seat.warp, lanes, step, work);
        shared
    }

    /// What the earlier fences of some lanes published for a scope, as a relaxed arrival brings it.
    pub fn share_fenced(&self, seat: Seat, lanes: u32, scope: Scope, work: &mut u64) -> Knowledge {
        self.pooled(seat.warp, lanes, work).fenced_for(scope)
    }

    /// Takes in what others have shared.
    pub fn learn(&mut self, lanes: u32, shared: &Knowledge, work: &mut u64) {
        self.update(lanes, |it, _| it.join(shared, work));
    }

    /// A `__syncwarp`.
    pub fn meet(&mut self, warp: u32, lanes: u32, step: u32, work: &mut u64) {
        self.meetings.retain(|&(met, _)| met & !lanes != 0);
        if self.meetings.len() == REMEMBERED_MEETINGS {
            self.meetings.remove(0);
        }
        self.meetings.push((lanes, step));
        self.tests.iter_mut().filter(|it| it.lanes & lanes != 0).for_each(|it| it.lanes |= lanes);
        if self.groups_among(lanes).next().is_some() {
            let pooled = self.pooled(warp, lanes, work);
            self.groups.retain_mut(|(group, _)| {
                *group &= !lanes;
                *group != 0
            });
            self.groups.push((lanes, pooled));
        }
    }

    /// The step of the latest `__syncwarp` that a lane was in, or 0.
    pub fn last_meeting(&self, lane: usize) -> u32 {
        self.meetings.iter().rfind(|(met, _)| met >> lane & 1 != 0).map_or(0, |&(_, step)| step)
    }

    /// Takes in what another warp knows, at a barrier of their block.
    #[inline]
    pub fn pool(&mut self, other: &Self, warp: u32, work: &mut u64) {
        other.tests.iter().for_each(|&test| self.test(Test { lanes: u32::MAX, ..test }));
        if !other.groups.is_empty() {
            self.learn(u32::MAX, &other.pooled(warp, u32::MAX, work), work);
        }
    }

    #[inline]
    pub fn take_pooled(&mut self, pooled: &Self) {
        if !pooled.groups.is_empty() || !pooled.tests.is_empty() {
            self.groups.clone_from(&pooled.groups);
            self.tests.clone_from(&pooled.tests);
        }
    }
}
