//! How accesses were ordered: what a weak run did, and what a race lacks.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Number, Place};

/// The accesses by which threads met in a run that no interleaving of them explains.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Execution {
    /// In order of step. Of a large run, only those that explain its first overtaking.
    pub deeds: Vec<Deed>,
    /// Never empty.
    pub overtakings: Vec<Overtaking>,
}

/// One thread's access or fence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Deed {
    pub step: u64,
    pub launch: u32,
    /// The block's linear index.
    pub block: u64,
    pub warp: u32,
    pub lane: u32,
    /// Such as "thread 0 of block 1".
    pub thread: String,
    pub kind: DeedKind,
    /// Its order and scope, such as "release, device" or "volatile". Empty for a plain access.
    pub semantics: String,
    /// Such as `flag[0]`. Empty for a fence.
    pub element: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<Number>,
    /// The write that it read, by position in the deeds, if that is among them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<u32>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DeedKind {
    #[default]
    Load,
    Store,
    Atomic,
    Fence,
}

/// An access that took effect before an earlier one to the same element.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overtaking {
    pub kind: OvertakingKind,
    /// The access that was still on its way, and the one that passed it, by position in the deeds.
    pub slow: u32,
    pub fast: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OvertakingKind {
    /// The load got the value from before the store.
    #[default]
    LoadPassedStore,
    /// The earlier store's value is the one that stays.
    StorePassedStore,
    /// The load got the value of a store that was made after it.
    StorePassedLoad,
}

/// A link that is missing from the chain that would order two racing accesses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Missing {
    pub kind: MissingKind,
    /// The narrowest scope that holds both threads.
    pub scope: Reach,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MissingKind {
    /// A fence before the write of the flag that is at the place, or a release on that write.
    #[default]
    Release,
    /// A fence after the test of the flag that is at the place, or an acquire on that test.
    Acquire,
    /// A wider scope for the fence or the atomic that is at the place.
    Scope,
    /// A barrier before the access that is at the place.
    Barrier,
}

/// The threads among which something is ordered, the fewest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reach {
    Warp,
    Block,
    Cluster,
    #[default]
    Device,
}
