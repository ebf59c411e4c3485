//! Operations that the units beside a warp carry out: barriers in shared memory, the copy engine, a
//! warpgroup's tensor cores, and the barrier of a cluster. Each comment gives `(arguments) -> results`.

use crate::{Atomic, Scalar, Scope, Value};

/// In an address of shared memory, the bits that name a block of the cluster: one more than its
/// rank, or 0 for the thread's own. PTX leaves that open.
pub const BLOCK_TAG: u32 = 0x7f << BLOCK_TAG_SHIFT;
pub const BLOCK_TAG_SHIFT: u32 = 24;

/// In the state that an arrival gives, bit 0 is the parity of its phase. From this bit on come the
/// arrivals that were still awaited before it.
pub const PENDING_SHIFT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Async {
    /// `mbarrier.init`: `(pointer, u32 arrivals)`
    InitialiseBarrier,
    /// `mbarrier.inval`: `(pointer)`
    InvalidateBarrier,
    /// `(pointer, u32 arrivals, i32 more bytes to await) -> u32 state`. One that `leaves` is not
    /// awaited in later phases.
    Arrive { releases: bool, leaves: bool },
    /// `(pointer, u32 whose bit 0 is a parity) -> 1 if the phase of that parity is over, else 0`.
    /// It `acquires` at a scope, unless it is relaxed.
    TestBarrier { acquires: Option<Scope> },

    /// Its arguments are at the positions that [`BulkCopy`] names.
    Copy(BulkCopy),
    /// `cp.async.bulk.commit_group`: `()`
    CommitCopies,
    /// `cp.async.bulk.wait_group`: `(u32 groups that may stay in flight)`
    WaitCopies { only_reads: bool },
    /// `st.async` and `red.async`: `(pointer, barrier, 32-bit parts...)`
    Send(Option<(Atomic, Scalar)>),
    /// `fence.proxy.async`: `()`
    ProxyFence { shared: bool, global: bool },

    /// `(u64 descriptor of B, 1 to accumulate, A's descriptor or four parts, parts of D...) -> parts of D`
    Product(Product),
    /// `wgmma.fence`: `()`
    FenceProducts,
    /// `wgmma.commit_group`: `()`
    CommitProducts,
    /// `wgmma.wait_group`: `(u32 groups that may stay in flight)`
    WaitProducts,
    /// `()`: the next instruction may use a result of the product with this number in the order of
    /// the code. No front end emits it.
    UseProduct(u32),

    /// `barrier.cluster.arrive`: `()`
    ArriveInCluster { releases: bool },
    /// `barrier.cluster.wait`: `()`
    WaitForCluster,
}

/// `cp.async.bulk` and `cp.reduce.async.bulk`, of a tensor's box or of a run of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BulkCopy {
    pub direction: Direction,
    /// The tensor's axes, or 0 for a run of bytes.
    pub rank: u8,
    /// How it is combined with what is there. A tensor's map gives the type.
    pub reduction: Option<(Atomic, Option<Scalar>)>,
    pub is_multicast: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From global to shared memory.
    Load,
    /// From shared to global memory.
    Store,
    /// From shared memory to that of a block of the cluster.
    Across,
}

impl BulkCopy {
    /// The pointer to shared memory that a load writes through, and that the others read through.
    pub const NEAR: usize = 0;
    /// The other end, or the tensor map.
    pub const FAR: usize = 1;
    /// The pointer to the barrier, and the ranks of a multicast as bits. Each is 0 if there is none.
    pub const BARRIER: usize = 2;
    pub const BLOCKS: usize = 3;
    /// From here on: the bytes, or a coordinate for each axis.
    pub const EXTENT: usize = 4;
}

/// `wgmma.mma_async` of 64 rows, `n` columns and 32 bytes along K. An `input` of `F32` is `tf32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    pub n: u16,
    /// Of A and of B.
    pub inputs: [Scalar; 2],
    pub transposed: [bool; 2],
    pub accumulator: Scalar,
    pub has_a_in_registers: bool,
    pub negates: bool,
    pub saturates: bool,
}

impl Product {
    pub const B: usize = 0;
    pub const ACCUMULATES: usize = 1;
    pub const A: usize = 2;

    /// The position of the first part of D among the arguments.
    pub fn first_sum(self) -> usize {
        Self::A + if self.has_a_in_registers { 4 } else { 1 }
    }

    pub fn k(self) -> u32 {
        32 / self.inputs[0].size()
    }
}

impl Async {
    /// Those of its arguments that decide where it goes, and how much it moves.
    pub fn addressing(self, arguments: &[Value]) -> &[Value] {
        match self {
            Self::Copy(_) => arguments,
            Self::Send(_) => &arguments[..2],
            Self::InitialiseBarrier
            | Self::InvalidateBarrier
            | Self::Arrive { .. }
            | Self::TestBarrier { .. } => &arguments[..1],
            _ => &[],
        }
    }

    /// The pointer through which it reaches a run of bytes in global memory.
    pub fn global_pointer(self, arguments: &[Value]) -> Option<Value> {
        let Self::Copy(BulkCopy { direction, rank: 0, .. }) = self else { return None };
        (direction != Direction::Across).then(|| arguments[BulkCopy::FAR])
    }
}
