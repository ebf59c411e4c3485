//! One step of a run, seen closely.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Figures, Number, Op, Place, Pricing, Space, Turn};

/// One warp's access.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Request {
    /// Steps count from 1; step 0 is the state before the first.
    pub step: u64,
    /// By position in the report's launches.
    pub launch: u32,
    /// The block's linear index, `x + gridDim.x * (y + gridDim.y * z)`.
    pub block: u64,
    pub sm: u32,
    /// Lane `l` is the block's thread `32 * warp + l`.
    pub warp: u32,
    /// How many requests this warp had made at this site before.
    pub iteration: u64,
    pub space: Space,
    pub op: Op,
    pub width: u8,
    /// Each lane's byte offset in its allocation, or in the block's shared memory.
    /// `None` is an inactive lane.
    pub offsets: Vec<Option<i64>>,
    /// Whether it is a load that went through L1.
    pub through_l1: bool,
    #[serde(default)]
    pub pricing: Pricing,
    /// What it cost. The offsets alone do not tell that of a `cp.async` or of some atomics.
    pub figures: Figures,
}

/// An entry of the timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    pub step: u64,
    pub kind: EventKind,
    pub launch: u32,
    pub block: u64,
    pub sm: u32,
    pub warp: u32,
    pub place: Place,
    /// A request's site, by position in the report's sites. The later reads and the writes of
    /// `--then-write` have none.
    pub site: Option<u32>,
    /// A request's space and operation.
    pub space: Space,
    pub op: Op,
    /// The lanes, one bit each, that L1 served.
    pub hit_lanes: u32,
    /// The lanes that were given an old value.
    pub stale_lanes: u32,
}

/// The state just after a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Frame {
    /// Absent at step 0.
    pub event: Option<Event>,
    pub request: Option<Request>,
    /// The request's array, by position in the report's arrays.
    pub array: Option<u32>,
    /// The lines most worth showing, in address order: the request's, then those with a stale
    /// copy, those that several SMs hold or several blocks wrote, and the latest used.
    pub lines: Vec<Line>,
    /// How many other lines have been touched.
    pub more_lines: u64,
    /// The first few warps that could take the next step.
    pub ready: Vec<Turn>,
}

/// 128 aligned bytes of global memory, at every level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Line {
    /// By position in the report's arrays.
    pub array: u32,
    /// Of its first byte, in the allocation.
    pub offset: i64,
    /// Whether the frame's request touched it.
    pub touched: bool,
    /// Its current scalars, all of one size: what L2 holds, or DRAM where L2 does not.
    pub values: Vec<Number>,
    /// What DRAM holds, which is older where L2 is dirty.
    pub dram: Vec<Number>,
    /// The 32-byte sectors, one bit each, that L2 holds whole or in part, and those that are dirty.
    pub l2_sectors: u8,
    pub dirty_sectors: u8,
    /// For each byte, the block that wrote it last. Empty if none has.
    pub writers: Vec<Option<u64>>,
    /// In order of SM.
    pub copies: Vec<LineCopy>,
}

/// A line in one SM's cache.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LineCopy {
    pub sm: u32,
    /// Whether it is in a texture cache that is apart from L1.
    pub texture: bool,
    /// The sectors that are valid, one bit each.
    pub sectors: u8,
    /// As [`Line::values`]. Those in other sectors mean nothing.
    pub values: Vec<Number>,
    /// The positions of the values that are out of date.
    pub stale: Vec<u8>,
}

/// Names one request of a site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Selection {
    pub site: u32,
    pub launch: u32,
    pub block: u64,
    pub warp: u32,
    pub iteration: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventKind {
    #[default]
    Request,
    /// The warp arrives at `__syncthreads`.
    Barrier,
    /// The warp arrives at a barrier of the whole grid.
    GridBarrier,
    BlockFence,
    DeviceFence,
    /// The warp arrives at the barrier of its cluster.
    ClusterBarrier,
    /// It initialises an `mbarrier`, arrives at one, or finds that its phase is over.
    Mbarrier,
    /// It issues a bulk or tensor copy, `st.async` or `red.async`.
    BulkCopy,
    ProxyFence,
    /// It issues a `wgmma`, or commits a group of them.
    Product,
}
