//! What a run counted.

mod addressing;
mod bulk;
mod coverage;
mod pricing;

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use serde::{Deserialize, Serialize};
use warplens_words::grouped;

pub use self::{addressing::*, bulk::*, coverage::*, pricing::*};
use crate::{Accesses, Finding, Number, Op, Place, Request, Space, Time, Work};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    pub version: u32,
    /// The device's name as `--arch` takes it.
    pub arch: String,
    /// 8 if Kepler's banks were that wide, by the scenario's choice or the host code's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bank_size: Option<u8>,
    /// How they were counted: `written` or `compiled`.
    #[serde(default = "as_written")]
    pub accesses: Accesses,
    /// Whether every launch has figures for the whole of it, exact or estimated. If everything was to
    /// run, it is false for an estimate too.
    pub complete: bool,
    /// Why the run is not complete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// The budget that it met, if that is why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spent_budget: Option<BudgetKind>,
    /// Present if blocks were left out. The figures are still for whole launches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampled: Option<Sampled>,
    /// The findings that it could have missed. It is empty if everything ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unchecked>,
    /// What happened and why, in a sentence or two.
    pub summary: String,
    pub totals: Totals,
    pub caches: Caches,
    /// The time that DRAM needs for this run's bytes at its peak rate. No run can be quicker.
    pub time_floor_ns: f64,
    /// For an expression or a list of offsets: how long a long stream of such warps takes, against
    /// one in which each warp takes consecutive, aligned elements.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_against_plain: Option<f64>,
    /// What this device's profiler had, under its own names.
    pub counters: BTreeMap<String, Number>,
    /// Counters of other eras, each with what to read instead.
    pub unavailable_counters: BTreeMap<String, String>,
    /// In source order, with those that the compiler removed last.
    pub sites: Vec<Site>,
    /// In source order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bulk_copies: Vec<BulkCopy>,
    /// The sites' positions, the most wasteful first.
    pub ranking: Vec<u32>,
    /// As compiled: the accesses of the source for which no instruction is left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Place>,
    pub findings: Vec<Finding>,
    /// Those that began to run.
    pub launches: Vec<Launch>,
    /// Every kernel in the file.
    pub kernels: Vec<String>,
    pub arrays: Vec<Array>,
    /// How many steps the run took. A step is a request, a barrier or a fence of one warp.
    pub steps: u64,
    /// Under the weak schedule: which accesses passed which, if no interleaving explains the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub execution: Option<crate::Execution>,
    pub stdout: String,
    /// Whether threads that did not run, or ran on uncomputed data, would have printed more.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub stdout_partial: bool,
    /// The scalars of each buffer that was to be dumped.
    pub buffers: BTreeMap<String, Vec<Number>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sampled {
    pub blocks_run: u64,
    pub blocks_total: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Totals {
    pub global_load: Figures,
    pub global_store: Figures,
    pub global_atomic: Figures,
    pub shared_load: Figures,
    pub shared_store: Figures,
    pub shared_atomic: Figures,
    /// The shared-memory writes of `cp.async`.
    pub shared_async_store: Figures,
    pub constant_load: Figures,
    pub texture_load: Figures,
    pub local_load: Figures,
    pub local_store: Figures,
    /// Requests to the shared memory of another block of the cluster. They are in no figure above.
    #[serde(default, skip_serializing_if = "Figures::is_empty")]
    pub remote_load: Figures,
    #[serde(default, skip_serializing_if = "Figures::is_empty")]
    pub remote_store: Figures,
    #[serde(default, skip_serializing_if = "Figures::is_empty")]
    pub remote_atomic: Figures,
    /// The bulk and tensor copies of each kind that there is.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bulk: BTreeMap<BulkKind, BulkFigures>,
    /// Lanes that were given an old value.
    pub stale_reads: u64,
}

/// The cost of some requests. What does not apply to their space or device is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Figures {
    /// Warp-level accesses with an active lane.
    pub requests: u64,
    /// Active lanes, summed over the requests.
    pub lanes: u64,
    pub transactions: u64,
    /// 128-byte lines and 32-byte sectors, from Fermi on.
    pub lines: u64,
    pub sectors: u64,
    /// Each request's distinct bytes.
    pub bytes_used: u64,
    /// The size of the transactions, hit or miss.
    pub bytes_moved: u64,
    /// What the same bytes would cost if they lay together and aligned.
    pub ideal_transactions: u64,
    pub ideal_bytes_moved: u64,
    /// Passes over the banks, or over the distinct addresses of constant memory.
    pub wavefronts: u64,
    /// The passes beyond the minimum.
    pub conflicts: u64,
    pub ideal_wavefronts: u64,
    /// Transactions that L1, or the texture cache, served.
    pub l1_hits: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Caches {
    /// All SMs' together. It counts loads, in transactions.
    pub l1: Level,
    pub texture: Level,
    /// It counts reads, in sectors.
    pub l2: Level,
    /// Dirty sectors that remain at the end count as written.
    pub dram_bytes_read: u64,
    pub dram_bytes_written: u64,
    /// On CC 1.x: the bytes at the busiest memory partition, summed over spells of the run,
    /// against the mean partition's. It is 1 when the load is even.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_imbalance: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Level {
    pub hits: u64,
    pub misses: u64,
    /// Lines pushed out for lack of room.
    pub evictions: u64,
    /// Bytes read from this level by the one above, and written to it.
    pub bytes_read: u64,
    pub bytes_written: u64,
}

/// One access in the source, to one array.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Site {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
    pub kernel: String,
    pub space: Space,
    pub op: Op,
    /// Whether it goes to the shared memory of another block of the cluster.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub remote: bool,
    /// Bytes for each lane in one request.
    pub width: u8,
    /// The size of the object that the source names: more than `width` if it takes several.
    pub object_size: u32,
    /// By position in the report's arrays.
    pub array: u32,
    #[serde(flatten)]
    pub figures: Figures,
    pub stale_reads: u64,
    /// As compiled: the source accesses that became this instruction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<Place>,
    /// The compiler removed it, so its figures are 0. `worst` is a request that it would have made.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub removed: bool,
    /// The first of its most wasteful requests.
    pub worst: Request,
    #[serde(default)]
    pub address: Addressing,
}

/// A buffer, or a shared, constant or local array.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Array {
    pub name: String,
    pub space: Space,
    /// Its declaration, or its parameter.
    pub declared: Place,
    pub element: String,
    pub element_size: u32,
    pub element_align: u32,
    /// Outermost first, if it was declared with any; 0 for `[]`.
    pub extents: Vec<u32>,
    /// The offset, as requests give them, of element 0.
    pub start: i64,
    /// The allocation, if it has bounds.
    pub bytes: Option<u64>,
    /// What it was filled with, if anything.
    pub fill: Option<String>,
    /// Whether it is a CUDA array, whose offsets run through tiles and not along rows.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub tiled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Launch {
    pub kernel: String,
    /// The `<<<...>>>`, or else the kernel's name.
    pub place: Place,
    pub grid: [u32; 3],
    pub grid_origin: Origin,
    pub block: [u32; 3],
    pub block_origin: Origin,
    /// The blocks of a cluster, if the launch or its kernel gives a shape.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<[u32; 3]>,
    pub static_shared: u32,
    pub dynamic_shared: u32,
    pub dynamic_shared_origin: Origin,
    pub arguments: Vec<Argument>,
    pub occupancy: Occupancy,
    #[serde(default)]
    pub work: Work,
    /// Absent unless the launch has figures for all its blocks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// Whether its figures are for the whole of it. If not, they are those of what ran.
    #[serde(default)]
    pub complete: bool,
    /// Whether its figures were worked out from a part of it, or rest on data that was not computed.
    #[serde(default)]
    pub estimated: bool,
    /// Present if it is estimated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Estimate>,
    #[serde(default)]
    pub totals: Totals,
    #[serde(default)]
    pub caches: Caches,
    /// What this device's profiler would show for it.
    #[serde(default)]
    pub counters: BTreeMap<String, Number>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Argument {
    pub name: String,
    /// A scalar's value.
    pub value: Option<Number>,
    /// A pointer's buffer, by position in the report's arrays.
    pub array: Option<u32>,
    /// Of the value, or of the buffer's size.
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Occupancy {
    pub blocks_per_sm: u32,
    pub warps_per_sm: u32,
    pub most_warps_per_sm: u32,
    /// `threads`, `blocks`, `shared memory` or `registers`.
    pub limited_by: String,
    /// The same in a sentence.
    pub summary: String,
}

/// Where a value came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// The scenario.
    Given,
    /// The file's host code.
    Inferred,
    #[default]
    Assumed,
}

impl Report {
    /// Whether some launch has figures for only a part of it. A run that is not complete may have had
    /// to estimate what it was asked to run in full, and then it is not cut short.
    pub fn is_cut_short(&self) -> bool {
        !self.complete && self.launches.iter().any(|launch| !launch.complete)
    }

    /// The time of all its launches, if each has one.
    pub fn ns(&self) -> Option<f64> {
        let times = self.launches.iter().map(|launch| Some(launch.time.as_ref()?.ns));
        times.sum::<Option<f64>>().filter(|_| !self.is_cut_short() && !self.launches.is_empty())
    }

    /// For whoever tells of a sample in a place of its own.
    #[doc(hidden)]
    pub fn summary_without_sample(&self) -> &str {
        let ending = self.sampled.map(Sampled::sentence).unwrap_or_default();
        self.summary.strip_suffix(&ending).unwrap_or(&self.summary).trim_end()
    }
}

impl Sampled {
    /// It ends the summary of a sample.
    #[doc(hidden)]
    pub fn sentence(self) -> String {
        let (run, all) = (grouped(self.blocks_run), grouped(self.blocks_total));
        format!("These figures are for all {all} blocks, worked out from {run} of them.")
    }
}

impl Figures {
    pub fn is_empty(&self) -> bool {
        self.requests == 0
    }

    /// Its cost over the ideal cost, in bytes moved or else in wavefronts: 1 if nothing is wasted.
    pub fn excess(&self) -> f64 {
        let (cost, ideal) = match self.bytes_moved {
            0 => (self.wavefronts, self.wavefronts.saturating_sub(self.conflicts)),
            moved => (moved, self.ideal_bytes_moved),
        };
        (cost as f64 / ideal.max(1) as f64).max(1.0)
    }

    /// Adds `times` copies of `other`.
    pub fn add(&mut self, other: &Self, times: u64) {
        macro_rules! add {
            ($($field:ident)*) => { $(self.$field += other.$field * times;)* };
        }
        add!(requests lanes transactions lines sectors bytes_used bytes_moved ideal_transactions
            ideal_bytes_moved wavefronts conflicts ideal_wavefronts l1_hits);
    }
}

/// A report that does not say was saved when that was the default.
fn as_written() -> Accesses {
    Accesses::Written
}
