//! For some threads, warps and blocks, the step up to which their accesses are known.

use warplens_hardware::lanes;
use warplens_ir::Scope;

use super::{
    Record,
    trie::{Join, Trie},
};

/// A warp's keys are its lanes, and then these two.
const WHOLE_WARP: usize = 32;
const WHOLE_BLOCK: usize = 33;

#[derive(Clone, Default)]
pub struct Clock(Trie<u32>);

fn key(warp: u32, part: usize) -> u64 {
    u64::from(warp) << 6 | part as u64
}

impl Clock {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, access: Record) -> bool {
        let has = |warp, part| self.0.get(key(warp, part)).is_some_and(|&step| access.step <= step);
        has(access.warp & !31, WHOLE_BLOCK)
            || has(access.warp, WHOLE_WARP)
            || lanes(access.lanes).all(|lane| has(access.warp, lane))
    }

    /// Adds what some lanes of a warp did up to a step.
    pub fn raise(&mut self, warp: u32, those: u32, step: u32, work: &mut u64) {
        match those {
            _ if step == 0 => {}
            u32::MAX => self.0.add(key(warp, WHOLE_WARP), step, work),
            _ => lanes(those).for_each(|lane| self.0.add(key(warp, lane), step, work)),
        }
    }

    /// Adds what the whole of a warp's block did up to a step.
    pub fn raise_block(&mut self, warp: u32, step: u32, work: &mut u64) {
        self.0.add(key(warp & !31, WHOLE_BLOCK), step, work);
    }
}

impl Join for Clock {
    fn joined(&self, other: &Self, work: &mut u64) -> Self {
        Self(self.0.joined(&other.0, work))
    }

    fn is(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }
}

/// There is one device, so its scope is that of the system.
pub const SCOPES: [Scope; 3] = [Scope::Block, Scope::Cluster, Scope::Device];

/// A clock for each of [`SCOPES`].
#[derive(Clone, Default)]
pub struct Scoped(pub [Clock; 3]);

/// The positions in [`SCOPES`] of a scope and of those within it.
pub fn within(scope: Scope) -> impl Iterator<Item = usize> {
    (0..SCOPES.len()).filter(move |&level| SCOPES[level] <= scope)
}

impl Scoped {
    pub fn up_to(scope: Scope, clock: &Clock) -> Self {
        Self(SCOPES.map(|level| if level <= scope { clock.clone() } else { Clock::default() }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Clock::is_empty)
    }

    /// Moves the clocks that a scope reaches into `known`.
    pub fn hand_over(&mut self, scope: Scope, known: &mut Clock, work: &mut u64) {
        within(scope).for_each(|level| known.join(&core::mem::take(&mut self.0[level]), work));
    }
}

impl Join for Scoped {
    fn joined(&self, other: &Self, work: &mut u64) -> Self {
        Self([0, 1, 2].map(|level| self.0[level].joined(&other.0[level], work)))
    }

    fn is(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| ours.is(theirs))
    }
}
