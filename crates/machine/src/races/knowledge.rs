//! What a thread knows to have happened, what it has published, and what it has yet to take in.

use warplens_ir::{Scope, Semantics};

use super::{
    clock::{Clock, Scoped, within},
    trie::{Join, Trie},
};

#[derive(Clone, Default)]
pub struct Knowledge {
    /// All that happens before the thread's next access, apart from what its own program order and its
    /// block's barriers give.
    pub known: Clock,
    /// What its latest fence of each scope published, and the step of that fence, up to which its own
    /// accesses are published too. Lanes that fence together share these.
    fenced: Scoped,
    fenced_at: [u32; 3],
    /// What its releasing writes published. A later write of the same flag publishes it again.
    released: Trie<Scoped>,
    /// What the flags that it read offered. A fence takes in all of it, and an acquiring read what
    /// its own flag offered.
    offered: Scoped,
    offered_by: Trie<Scoped>,
}

impl Knowledge {
    pub fn has_published(&self) -> bool {
        !self.fenced.is_empty() || !self.released.is_empty()
    }

    pub fn fence(&mut self, Semantics { order, scope }: Semantics, step: u32, work: &mut u64) {
        if order.acquires() {
            self.offered.hand_over(scope, &mut self.known, work);
            if self.offered.is_empty() {
                self.offered_by = Trie::default();
            }
        }
        if order.releases() {
            for level in within(scope) {
                (self.fenced.0[level], self.fenced_at[level]) = (self.known.clone(), step);
            }
        }
    }

    /// `acquires` is the scope of the read, if it is an acquire.
    pub fn read(&mut self, flag: u64, mut offer: Scoped, acquires: Option<Scope>, work: &mut u64) {
        if let Some(scope) = acquires {
            offer.join(&self.offered_by.get(flag).cloned().unwrap_or_default(), work);
            offer.hand_over(scope, &mut self.known, work);
        }
        if !offer.is_empty() {
            self.offered.join(&offer, work);
            self.offered_by.add(flag, offer, work);
        }
    }

    /// `own` is the accesses of the releasing lanes themselves.
    pub fn release(&mut self, flag: u64, scope: Scope, own: &Clock, work: &mut u64) {
        let published = Scoped::up_to(scope, &self.known.joined(own, work));
        self.released.add(flag, published, work);
    }

    /// What the fences of some lanes that have this knowledge published.
    pub fn fenced(&self, warp: u32, lanes: u32, work: &mut u64) -> Scoped {
        let mut fenced = self.fenced.clone();
        for level in 0..3 {
            match level > 0 && self.fenced_at[level] == self.fenced_at[level - 1] {
                true if self.fenced.0[level].is(&self.fenced.0[level - 1]) => {
                    fenced.0[level] = fenced.0[level - 1].clone();
                }
                _ => fenced.0[level].raise(warp, lanes, self.fenced_at[level], work),
            }
        }
        fenced
    }

    /// What a strong write of a flag by those lanes carries.
    pub fn published(&self, flag: u64, warp: u32, lanes: u32, work: &mut u64) -> Scoped {
        let released = self.released.get(flag).cloned().unwrap_or_default();
        self.fenced(warp, lanes, work).joined(&released, work)
    }

    /// The same knowledge in a form that holds for any thread, for a barrier to hand on.
    pub(super) fn detached(&self, warp: u32, lanes: u32, work: &mut u64) -> Self {
        Self { fenced: self.fenced(warp, lanes, work), fenced_at: [0; 3], ..self.clone() }
    }

    /// Of knowledge that is detached, the part that its fences published for a scope.
    pub(super) fn fenced_for(&self, scope: Scope) -> Self {
        let known = within(scope).last().map(|level| self.fenced.0[level].clone());
        Self { known: known.unwrap_or_default(), ..Self::default() }
    }

    /// Takes in knowledge that is detached. A barrier hands fences on too: `__threadfence()` before a
    /// barrier and the flag after it is how CUDA is written, and the order of `fence.sc` makes it right.
    pub fn join(&mut self, other: &Self, work: &mut u64) {
        self.known.join(&other.known, work);
        self.fenced.join(&other.fenced, work);
        self.released.join(&other.released, work);
        self.offered.join(&other.offered, work);
        self.offered_by.join(&other.offered_by, work);
    }
}
