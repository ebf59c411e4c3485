//! The ways in which one shape of test can be written and launched.

use crate::{Action, Op, Order, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub access: Access,
    pub fences: Fences,
    /// Of the accesses and of the fences.
    pub scope: Scope,
    pub placement: Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Weak,
    Volatile,
    Relaxed,
    /// Stores release, and loads acquire.
    ReleaseAcquire,
}

/// What stands between the two accesses of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fences {
    None,
    AcquireRelease,
    Sequential,
    /// `fence.sc`, in only the first thread that has two accesses.
    FirstOnly,
    /// Likewise, in only the last.
    LastOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// A block for each thread.
    Blocks,
    /// A block for each thread, and all in one cluster.
    Cluster,
    /// One block, with a warp for each thread.
    Warps,
}

impl Access {
    pub const ALL: [Self; 4] = [Self::Weak, Self::Volatile, Self::Relaxed, Self::ReleaseAcquire];

    pub fn name(self) -> &'static str {
        match self {
            Self::Weak => "weak",
            Self::Volatile => "volatile",
            Self::Relaxed => "relaxed",
            Self::ReleaseAcquire => "release-acquire",
        }
    }
}

impl Fences {
    pub const ALL: [Self; 5] =
        [Self::None, Self::AcquireRelease, Self::Sequential, Self::FirstOnly, Self::LastOnly];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::AcquireRelease => "acq_rel",
            Self::Sequential => "sc",
            Self::FirstOnly => "first",
            Self::LastOnly => "last",
        }
    }
}

impl Placement {
    pub const ALL: [Self; 3] = [Self::Blocks, Self::Cluster, Self::Warps];

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocks => "blocks",
            Self::Cluster => "cluster",
            Self::Warps => "warps",
        }
    }
}

impl Variant {
    /// The plainest one that has no race. Its scope stands for all where no instruction has one.
    pub const FIRST: Self = Self {
        access: Access::Relaxed,
        fences: Fences::None,
        scope: Scope::Device,
        placement: Placement::Blocks,
    };

    pub fn has_scope(self) -> bool {
        self.fences != Fences::None
            || matches!(self.access, Access::Relaxed | Access::ReleaseAcquire)
    }

    /// Such as `relaxed.sc.gpu.blocks`, or `weak.none.warps`.
    pub fn name(self) -> String {
        let scope = self.has_scope().then_some(self.scope.name());
        let parts = [self.access.name(), self.fences.name()].into_iter().chain(scope);
        parts.chain([self.placement.name()]).collect::<Vec<_>>().join(".")
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        let mut all = vec![];
        for placement in Placement::ALL {
            for access in Access::ALL {
                for fences in Fences::ALL {
                    all.extend(Scope::ALL.map(|scope| Self { access, fences, scope, placement }));
                }
            }
        }
        all.into_iter().filter(|it| it.has_scope() || it.scope == Self::FIRST.scope)
    }

    pub(super) fn access(self, action: Action) -> Op {
        let order = match self.access {
            Access::Weak => Order::Weak,
            Access::Volatile => Order::Volatile,
            Access::Relaxed => Order::Relaxed,
            Access::ReleaseAcquire if action.writes() => Order::Release,
            Access::ReleaseAcquire => Order::Acquire,
        };
        action.with(order, self.scope)
    }

    /// The fence of the `position`th of the `count` threads that have two accesses.
    pub(super) fn fence(self, position: usize, count: usize) -> Option<Op> {
        let order = match self.fences {
            Fences::None => None,
            Fences::AcquireRelease => Some(Order::AcquireRelease),
            Fences::Sequential => Some(Order::Sequential),
            Fences::FirstOnly => (position == 0).then_some(Order::Sequential),
            Fences::LastOnly => (position + 1 == count).then_some(Order::Sequential),
        };
        Some(Action::Fence.with(order?, self.scope))
    }
}
