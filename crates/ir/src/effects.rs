//! What each operation does besides giving its results. Passes and back ends ask here, so a new
//! operation cannot be added without saying what it does.

use crate::{Access, Async, Binary, Op, SiteId, Special};

bitflags::bitflags! {
    /// An operation with no effects is a function of its arguments and of the thread.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u16 {
        /// It is a fault for some arguments, so it must not run for lanes that do not reach it.
        const MAY_FAULT = 1;
        /// Its result depends on when and where it runs.
        const VARIES = 1 << 1;
        /// It reads memory through its last pointer.
        const READS = 1 << 2;
        /// It writes memory through its first pointer.
        const WRITES = 1 << 3;
        /// It has two pointers, and its write lands later.
        const COPIES = 1 << 4;
        /// Copies that were started earlier land in shared memory.
        const LANDS_COPIES = 1 << 5;
        /// Other threads may see or change memory here, so no access is moved across it.
        const SYNCHRONISES = 1 << 6;
        /// The lanes of a warp must reach it together.
        const COLLECTIVE = 1 << 7;
        /// Lanes hand each other the contents of registers, as in a shuffle or a vote.
        const EXCHANGES = 1 << 8;
        /// It must run even if nothing uses its results or reads what it writes.
        const OBSERVABLE = 1 << 9;
    }
}

fn of_access(access: Access) -> Effects {
    let order = access.semantics.order;
    let mut effects = Effects::empty();
    effects.set(Effects::OBSERVABLE, access.is_strong());
    effects.set(Effects::SYNCHRONISES, order.acquires() || order.releases());
    effects
}

impl Op {
    pub fn effects(&self) -> Effects {
        use Effects as E;
        match *self {
            Self::Binary(Binary::Div | Binary::Rem, num) if !num.is_float() => E::MAY_FAULT,
            Self::Special(Special::Clock | Special::ActiveMask) => E::VARIES,
            Self::Const(_)
            | Self::Parameter(_)
            | Self::Special(
                Special::ThreadIdx(_)
                | Special::BlockIdx(_)
                | Special::BlockDim(_)
                | Special::GridDim(_)
                | Special::ClusterDim(_)
                | Special::InCluster(_)
                | Special::ClusterRank
                | Special::HasCluster
                | Special::DynamicSharedBytes
                | Special::Lane
                | Special::Sm,
            )
            | Self::Address(_)
            | Self::SharedPointer
            | Self::IsShared
            | Self::TagOf
            | Self::TagOfRank
            | Self::Unary(..)
            | Self::Binary(..)
            | Self::Compare(..)
            | Self::Convert { .. }
            | Self::Select
            | Self::Math(..)
            | Self::Directed(..) => E::empty(),

            Self::Load(access) => E::READS | of_access(access),
            Self::Store(access) => E::WRITES | of_access(access),
            Self::Atomic { access, .. } => E::READS | E::WRITES | E::OBSERVABLE | of_access(access),
            Self::LoadMatrix { .. } => E::READS | E::COLLECTIVE,
            Self::StoreMatrix { .. } => E::WRITES | E::COLLECTIVE,
            Self::CopyAsync(_) => E::READS | E::WRITES | E::COPIES,
            Self::CommitCopies | Self::Trap { .. } | Self::Refuse { .. } => E::OBSERVABLE,
            Self::WaitCopies => E::LANDS_COPIES | E::OBSERVABLE,
            Self::Async(Async::CommitCopies) => E::OBSERVABLE,
            Self::Async(
                Async::Product(_)
                | Async::FenceProducts
                | Async::CommitProducts
                | Async::WaitProducts,
            ) => E::SYNCHRONISES | E::COLLECTIVE | E::OBSERVABLE,
            Self::Async(_) => E::SYNCHRONISES | E::OBSERVABLE,

            Self::Barrier(_) | Self::SyncWarp => E::SYNCHRONISES | E::COLLECTIVE | E::OBSERVABLE,
            Self::Fence(_) | Self::Print { .. } => E::SYNCHRONISES | E::OBSERVABLE,
            Self::Shuffle(_) | Self::Ballot | Self::Match | Self::Reduce(..) => {
                E::COLLECTIVE | E::EXCHANGES
            }
            Self::Mma(_) => E::COLLECTIVE,
        }
    }

    /// Whether the results depend on the arguments and the thread alone.
    pub fn is_pure(&self) -> bool {
        Effects::MAY_FAULT.contains(self.effects())
    }

    /// Whether it is a fault if its second argument is 0.
    pub fn may_fault(&self) -> bool {
        self.effects().contains(Effects::MAY_FAULT)
    }

    /// Whether it may run for lanes that do not reach it.
    pub fn may_be_speculated(&self) -> bool {
        self.effects().is_empty()
    }

    /// How many of its first arguments are pointers that it goes through.
    pub fn pointer_count(&self) -> usize {
        let effects = self.effects();
        usize::from(effects.intersects(Effects::READS | Effects::WRITES))
            + usize::from(effects.contains(Effects::COPIES))
    }

    /// The access that each lane makes, if the operation has pointers.
    pub fn access(&self) -> Option<Access> {
        match *self {
            Self::Load(access)
            | Self::Store(access)
            | Self::CopyAsync(access)
            | Self::Atomic { access, .. } => Some(access),
            Self::LoadMatrix { site, .. } | Self::StoreMatrix { site, .. } => {
                Some(Access::plain(16, site))
            }
            _ => None,
        }
    }

    pub fn site_mut(&mut self) -> Option<&mut SiteId> {
        match self {
            Self::Load(access)
            | Self::Store(access)
            | Self::CopyAsync(access)
            | Self::Atomic { access, .. } => Some(&mut access.site),
            Self::LoadMatrix { site, .. } | Self::StoreMatrix { site, .. } => Some(site),
            _ => None,
        }
    }
}
