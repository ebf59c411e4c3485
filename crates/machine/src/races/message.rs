//! What a write to a flag carries to the threads that read it.

use hashbrown::HashMap;
use warplens_ir::Scope;

use super::{
    Seat,
    clock::{Clock, Scoped},
    trie::Trie,
};

/// What has been published for each block, for each cluster and for the device.
#[derive(Clone, Default)]
pub struct Offers(Trie<Clock>);

impl Offers {
    pub(super) fn add(&mut self, seat: Seat, published: &Scoped, work: &mut u64) {
        for (level, domain) in seat.domains().filter(|&(level, _)| !published.0[level].is_empty()) {
            self.0.add(domain, published.0[level].clone(), work);
        }
    }

    /// By the scope that an acquire needs in order to take it in.
    pub(super) fn to(&self, seat: Seat) -> Scoped {
        let mut offered = Scoped::default();
        for (level, domain) in seat.domains() {
            offered.0[level] = self.0.get(domain).cloned().unwrap_or_default();
        }
        offered
    }
}

/// It goes with one value of a flag. Atomics pass it on, which makes PTX's release sequence.
#[derive(Clone)]
pub struct Message {
    /// The warp that wrote the value, and the scope of its write.
    writer: u32,
    scope: Scope,
    offers: Offers,
}

impl Message {
    /// That of a strong write which publishes this, and replaces a value that carried `inherited`.
    pub(super) fn new(
        seat: Seat,
        scope: Scope,
        inherited: Option<&Self>,
        published: &Scoped,
        work: &mut u64,
    ) -> Option<Self> {
        let mut offers =
            inherited.and_then(|it| it.offers_for(seat, scope)).cloned().unwrap_or_default();
        offers.add(seat, published, work);
        (!offers.0.is_empty()).then_some(Self { writer: seat.warp, scope, offers })
    }

    /// A read gets nothing unless it and the write each have the other's thread in their scope.
    pub(super) fn offers_for(&self, seat: Seat, scope: Scope) -> Option<&Offers> {
        (seat.distance(self.writer) <= scope.min(self.scope)).then_some(&self.offers)
    }

    /// Whether a read of scope `read`, and then an acquire of scope `acquire`, would learn from it.
    pub fn teaches(&self, seat: Seat, read: Scope, acquire: Scope) -> bool {
        let mut learnt = Clock::default();
        if let Some(offers) = self.offers_for(seat, read) {
            offers.to(seat).hand_over(acquire, &mut learnt, &mut 0);
        }
        !learnt.is_empty()
    }
}

/// The message of each flag's present value, by its address.
#[derive(Clone, Default)]
pub struct Flags(HashMap<u64, Message>);

impl Flags {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, flag: u64) -> Option<&Message> {
        self.0.get(&flag)
    }

    pub fn set(&mut self, flag: u64, message: Option<Message>) {
        match message {
            Some(message) => self.0.insert(flag, message),
            None => self.0.remove(&flag),
        };
    }
}
