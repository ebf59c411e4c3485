//! How long a launch takes, and the counts from which that is worked out.

use alloc::{collections::BTreeMap, string::String};

use serde::{Deserialize, Serialize};

/// An estimate, by the formulas of `docs/time.md`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Time {
    /// As two CUDA events round the launch would measure it.
    pub ns: f64,
    /// The greatest of the limits.
    pub bound_by: Limit,
    /// The nanoseconds that each part of the card would need if nothing else held the launch back.
    pub limits: BTreeMap<Limit, f64>,
    /// How long, bound by what, and what the best cure would save, in sentences.
    pub summary: String,
}

/// What can hold a launch back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    Dram,
    L2,
    /// L1 and shared memory, which share their passes.
    L1,
    /// The rate at which an SM issues instructions.
    Issue,
    /// The busiest of the pipes for floats, doubles, logic, special functions and tensors.
    Maths,
    Atomics,
    /// The rate at which the card starts blocks.
    BlockStarts,
    /// Waiting that the resident warps do not hide.
    Latency,
    /// The fixed cost of any launch.
    #[default]
    Launch,
}

impl Limit {
    /// Its name in a table or a picture.
    pub fn label(self) -> &'static str {
        match self {
            Self::Dram => "DRAM",
            Self::L2 => "L2",
            Self::L1 => "L1 and shared",
            Self::Issue => "Instruction issue",
            Self::Maths => "Maths pipes",
            Self::Atomics => "Atomics",
            Self::BlockStarts => "Starting blocks",
            Self::Latency => "Latency",
            Self::Launch => "The launch itself",
        }
    }
}

/// What a launch executes, estimated from its code and from how often each part of that ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Work {
    /// Machine instructions, one for each warp that issues them.
    pub instructions: u64,
    /// Their active lanes, summed.
    pub lanes: u64,
    /// The instructions among them that take each pipe.
    pub float: u64,
    pub double: u64,
    pub logic: u64,
    pub special: u64,
    pub shuffles: u64,
    /// Multiply-adds on tensor cores, counted as if their inputs had 16 bits.
    pub tensor_products: u64,
    /// Those of `wgmma`, which are not among them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub warpgroup_products: u64,
    /// The passes over shared memory that `wgmma` and `mbarrier` make, which are in no request.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unit_passes: u64,
    /// The global atomics that take turns on the busiest sector.
    pub serial_atomics: u64,
    /// Whether most global atomics are on floating-point numbers, which take longer.
    pub atomics_on_floats: bool,
    /// For each thread.
    pub registers: u32,
    /// What a block waits for, one thing after another.
    pub waits: Waits,
}

/// The longest chain of dependent steps through a block, as a mean over the blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Waits {
    pub arithmetic: f64,
    /// Loads from shared or constant memory, and shuffles.
    pub on_chip: f64,
    /// Round trips to global memory. Loads that are in flight together make one.
    pub global: f64,
    pub barriers: f64,
    /// Round trips of bulk loads. Those that are in flight together make one.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub bulk_loads: f64,
    /// The times that a barrier is told to expect their bytes. If that is more often than there are
    /// round trips, the block works while it waits.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub bulk_stages: f64,
    /// The cycles spent at `mbarrier`s, proxy fences and a cluster's barrier, and in waits for
    /// `wgmma` and for bulk stores.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unit_cycles: f64,
}

fn is_zero<T: Default + PartialEq>(figure: &T) -> bool {
    *figure == T::default()
}
