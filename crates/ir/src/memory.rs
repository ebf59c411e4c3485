//! How an operation reaches memory, and how it is ordered against other threads. The terms are
//! those of PTX's memory consistency model.

use crate::{Binary, Scalar, SiteId};

/// One memory instruction. Its space follows from the pointer at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// 1, 2, 4, 8 or 16. The address must be a multiple of it.
    pub bytes: u8,
    pub cache: CacheOp,
    /// Written with `volatile`. PTX treats that as relaxed at the scope of the system, but C++
    /// promises nothing, so it is kept apart from `semantics`.
    pub volatile: bool,
    pub semantics: Semantics,
    pub site: SiteId,
}

impl Access {
    /// A weak access with no cache operator.
    pub fn plain(bytes: u8, site: SiteId) -> Self {
        Self { bytes, cache: CacheOp::Default, volatile: false, semantics: Semantics::WEAK, site }
    }

    /// Whether it is meant to meet other threads' accesses, so that a compiler leaves it alone.
    pub fn is_strong(self) -> bool {
        self.volatile || self.cache == CacheOp::Volatile || self.semantics.order != Order::Weak
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CacheOp {
    /// Whatever the device and `-dlcm` choose.
    #[default]
    Default,
    /// `.ca`, `.wb`
    All,
    /// `.cg`
    Global,
    /// `.cs`, `.lu`
    Streaming,
    /// `.cv`, `.wt`
    Volatile,
    /// `__ldg`, `.nc`
    ReadOnly,
    /// A texture fetch, or a read of a surface.
    Texture,
}

/// What an access or a fence orders, and for which threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Semantics {
    pub order: Order,
    /// It has no meaning for a weak access.
    pub scope: Scope,
}

impl Semantics {
    pub const WEAK: Self = Self { order: Order::Weak, scope: Scope::Block };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// An ordinary load or store.
    Weak,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    /// `fence.sc`, which `membar` and `__threadfence` are too. Only a fence has this order.
    Sequential,
}

impl Order {
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::Sequential)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::Sequential)
    }
}

/// The threads that an operation is meant for, the narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Block,
    Cluster,
    Device,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    /// `Add`, `Sub`, `Min`, `Max`, `And`, `Or` or `Xor`.
    Apply(Binary),
    Exchange,
    CompareAndSwap,
    Increment,
    Decrement,
}

impl Atomic {
    /// Whether `cp.reduce.async.bulk` has it for this type.
    pub fn can_reduce_in_bulk(self, scalar: Scalar) -> bool {
        use Scalar::{Bf16, F16, F32, F64, I32, I64, U32, U64};
        match self {
            Self::Apply(Binary::Add) => matches!(scalar, F16 | Bf16 | F32 | F64 | I32 | U32 | U64),
            Self::Apply(Binary::Min | Binary::Max) => {
                matches!(scalar, F16 | Bf16 | I32 | U32 | I64 | U64)
            }
            Self::Apply(_) => matches!(scalar, I32 | U32 | I64 | U64),
            Self::Increment | Self::Decrement => scalar == U32,
            Self::Exchange | Self::CompareAndSwap => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// `()`: barrier 0 for the whole block, as `__syncthreads` is.
    Block,
    /// `(predicate) -> u32`: the same, and gives the number of threads whose predicate is not 0.
    BlockCount,
    /// `(u32 id, u32 threads)`: one of the block's 16 barriers, for so many threads, or with 0 for
    /// all. `bar.sync` waits, and `bar.arrive` does not.
    Named { waits: bool },
    /// `()`
    Grid,
}
