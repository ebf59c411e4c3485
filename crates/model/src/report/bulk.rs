//! What Hopper's copy engine moved. It makes no requests, so none of this is among the sites.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::Place;

/// One bulk or tensor copy in the source, to or from one array.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BulkCopy {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
    pub kernel: String,
    pub kind: BulkKind,
    /// In global memory, or else the target. By position in the report's arrays.
    pub array: u32,
    #[serde(flatten)]
    pub figures: BulkFigures,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BulkKind {
    /// From global to shared memory.
    #[default]
    Load,
    /// From shared to global memory, where a reduction is combined with what is there.
    Store,
    Reduction,
    /// To the shared memory of a block of the cluster. `st.async` and `red.async` are such too.
    Cluster,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BulkFigures {
    /// One for each thread that issues one.
    pub copies: u64,
    /// In shared memory: with what is filled in outside a tensor, and for each block of a multicast.
    pub shared_bytes: u64,
    /// In global memory. A line or a sector counts again for each line of shared memory that has a
    /// part of it.
    pub bytes_used: u64,
    pub lines: u64,
    pub sectors: u64,
}

impl BulkKind {
    /// Its name in a table.
    pub fn label(self) -> &'static str {
        match self {
            Self::Load => "bulk load",
            Self::Store => "bulk store",
            Self::Reduction => "bulk reduction",
            Self::Cluster => "copy in a cluster",
        }
    }
}

impl BulkFigures {
    pub fn add(&mut self, other: &Self) {
        self.copies += other.copies;
        self.shared_bytes += other.shared_bytes;
        self.bytes_used += other.bytes_used;
        self.lines += other.lines;
        self.sectors += other.sectors;
    }
}
