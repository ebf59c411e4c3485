//! What to simulate. Links, embeds, lessons and the command line are all ways of writing one.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Data, TensorMap};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Equal scenarios give equal reports. Whatever is `None` is inferred, or takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    #[serde(skip_serializing_if = "is_default")]
    pub program: Program,
    /// A generation, a compute capability or a card. By default `hopper`.
    #[serde(skip_serializing_if = "is_default")]
    pub arch: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub dlcm: Option<Dlcm>,
    /// Kepler's bank mode: 4 or 8.
    #[serde(skip_serializing_if = "is_default")]
    pub bank_size: Option<u8>,
    /// Fermi's and Kepler's split: the kilobytes that go to L1.
    #[serde(skip_serializing_if = "is_default")]
    pub l1_kb: Option<u32>,
    /// The number of SMs, if not the card's.
    #[serde(skip_serializing_if = "is_default")]
    pub sms: Option<u32>,
    /// Registers for each thread, which can limit occupancy.
    #[serde(skip_serializing_if = "is_default")]
    pub registers: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub grid: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<[u32; 3]>,
    /// Scalar parameters of a kernel, or free names in an expression.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Setting>,
    #[serde(skip_serializing_if = "is_default")]
    pub schedule: Schedule,
    /// The seed of [`Schedule::Seeded`] and [`Schedule::Weak`].
    #[serde(skip_serializing_if = "is_default")]
    pub seed: u32,
    /// Warps stepped by hand: each takes one step, in this order, before the schedule begins.
    #[serde(skip_serializing_if = "is_default")]
    pub turns: Vec<Turn>,
    /// Under [`Schedule::Weak`] with no seed, the option to take at each choice that the memory model
    /// leaves open. Option 0, which is also taken once the list has ended, reorders nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub reorder: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub accesses: Accesses,
    /// Run at most this many blocks of each launch, spread over its grid.
    #[serde(skip_serializing_if = "is_default")]
    pub sample: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub budget: Budget,
}

/// Every thread accesses `a[index]` once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Expression {
    #[serde(skip_serializing_if = "is_default")]
    pub index: String,
    /// The element type. By default `float`.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub element: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub space: Space,
    #[serde(skip_serializing_if = "is_default")]
    pub op: Op,
    /// Only threads for which it holds take part.
    #[serde(rename = "if", skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    /// After all threads have read, all write a new value at this index, and all read again.
    #[serde(skip_serializing_if = "is_default")]
    pub then_write: Option<String>,
}

/// One request, given lane by lane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Lanes {
    /// Up to 32 byte offsets from an aligned base. `None` is an inactive lane.
    #[serde(skip_serializing_if = "is_default")]
    pub offsets: Vec<Option<i64>>,
    /// Bytes for each lane. By default 4, or 16 for `ldmatrix`.
    #[serde(skip_serializing_if = "is_default")]
    pub width: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub space: Space,
    #[serde(skip_serializing_if = "is_default")]
    pub op: Op,
}

/// A CUDA file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Cuda {
    #[serde(skip_serializing_if = "is_default")]
    pub source: String,
    /// The file's name, for messages and relative includes.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<Header>,
    /// Further `.cu` or `.cpp` files of the same program, each compiled on its own.
    #[serde(skip_serializing_if = "is_default")]
    pub linked: Vec<Header>,
    #[serde(skip_serializing_if = "is_default")]
    pub defines: Vec<Setting>,
    /// With its template arguments. By default the file's launches run, or its only kernel.
    #[serde(skip_serializing_if = "is_default")]
    pub kernel: Option<String>,
    /// Bytes of dynamic shared memory.
    #[serde(skip_serializing_if = "is_default")]
    pub shared: Option<u32>,
    /// The blocks of a cluster.
    #[serde(skip_serializing_if = "is_default")]
    pub cluster: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "is_default")]
    pub buffers: Vec<Buffer>,
    #[serde(skip_serializing_if = "is_default")]
    pub tensor_maps: Vec<TensorMap>,
}

/// What lies behind a pointer parameter, a host buffer or a `__device__` variable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Buffer {
    /// Also a parameter's position in the first launch, from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The scalar type of its elements, if it is not the one that the parameter points at.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub element: Option<String>,
    /// Another buffer, into which the parameter points at `offset`.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Option<String>,
    /// The allocation, in elements. Without it the buffer has no bounds.
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u64>,
    /// How many elements into the allocation the pointer starts.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: u64,
    /// A C expression in `i`, the position of each scalar, or a preset: `index`, `random`,
    /// `random(SEED)`, `permutation` or `permutation(SEED)`.
    #[serde(skip_serializing_if = "is_default")]
    pub fill: Option<String>,
    /// Its values themselves, in place of `fill`. Without `count`, they give the buffer its size.
    #[serde(skip_serializing_if = "is_default")]
    pub data: Option<Data>,
    /// Whether the report gives its contents after the run.
    #[serde(skip_serializing_if = "is_default")]
    pub dump: bool,
}

/// A run that meets one of these stops, and reports what it has counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// Warp instructions. A memory request counts as several.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub output_bytes: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub name: String,
    pub text: String,
}

/// A name and its value as C text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// The block's linear index.
    pub block: u32,
    pub warp: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Program {
    Expr(Expression),
    Lanes(Lanes),
    Cuda(Cuda),
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Space {
    #[default]
    Global,
    Shared,
    Constant,
    Texture,
    Local,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Op {
    #[default]
    Load,
    Store,
    Atomic,
    #[serde(rename = "ldmatrix.x1")]
    LdmatrixX1,
    #[serde(rename = "ldmatrix.x2")]
    LdmatrixX2,
    #[serde(rename = "ldmatrix.x4")]
    LdmatrixX4,
    #[serde(rename = "stmatrix.x1")]
    StmatrixX1,
    #[serde(rename = "stmatrix.x2")]
    StmatrixX2,
    #[serde(rename = "stmatrix.x4")]
    StmatrixX4,
    /// A read in global memory, and a write in shared memory.
    #[serde(rename = "cp.async")]
    CopyAsync,
}

/// Whether global loads go through L1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Dlcm {
    #[default]
    Ca,
    Cg,
}

/// Which warp runs next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Schedule {
    /// Warps take turns, each up to its next global request.
    #[default]
    RoundRobin,
    /// The first warp runs until it ends or has to wait.
    InOrder,
    /// The last warp runs until it ends or has to wait.
    Reversed,
    /// Turns of random length go to random warps.
    Seeded,
    /// Accesses also pass each other, as far as the card's memory model allows: at random if there
    /// is a seed, and otherwise as `reorder` says.
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Accesses {
    /// As compiled from Turing on, which is what a profiler shows. Older cards, for which today's nvcc
    /// does not compile, count as written, and so do statements that stand in no kernel.
    #[default]
    Auto,
    /// As the source has them.
    Written,
    /// As nvcc would merge them.
    Compiled,
}

impl Default for Program {
    fn default() -> Self {
        Self::Expr(Expression::default())
    }
}

impl Scenario {
    /// One warp loads the floats at `index`.
    pub fn expr(index: &str) -> Self {
        Program::Expr(Expression { index: index.into(), ..Expression::default() }).into()
    }

    /// The launches of a CUDA file.
    pub fn cuda(source: &str) -> Self {
        Program::Cuda(Cuda { source: source.into(), ..Cuda::default() }).into()
    }
}

impl From<Program> for Scenario {
    fn from(program: Program) -> Self {
        Self { program, ..Self::default() }
    }
}

impl Cuda {
    /// Every file but the main one.
    pub fn other_files(&self) -> impl Iterator<Item = &Header> {
        self.linked.iter().chain(&self.headers)
    }
}

impl Setting {
    pub fn new(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

impl Op {
    /// How many matrices an `ldmatrix` or `stmatrix` moves.
    #[inline]
    pub fn matrices(self) -> Option<u8> {
        match self {
            Self::LdmatrixX1 | Self::StmatrixX1 => Some(1),
            Self::LdmatrixX2 | Self::StmatrixX2 => Some(2),
            Self::LdmatrixX4 | Self::StmatrixX4 => Some(4),
            _ => None,
        }
    }

    /// Whether it changes memory in this space.
    #[inline]
    pub fn writes(self, space: Space) -> bool {
        match self {
            Self::Load | Self::LdmatrixX1 | Self::LdmatrixX2 | Self::LdmatrixX4 => false,
            Self::CopyAsync => space == Space::Shared,
            _ => true,
        }
    }
}
