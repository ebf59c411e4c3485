//! A tensor map that a scenario gives, where no host code encodes one.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::is_default;

/// What `cuTensorMapEncodeTiled` would be told. In each list the innermost axis comes first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TensorMap {
    /// The parameter or the variable that holds the map or points at it, or the parameter's position.
    pub name: String,
    /// The buffer that holds the tensor. If the kernel has none of this name, one is made.
    pub buffer: String,
    /// The scalar type of the elements, or `tf32`.
    #[serde(rename = "type")]
    pub element: String,
    /// The tensor's size, in elements.
    pub extents: Vec<u32>,
    /// What one copy moves, in elements.
    #[serde(rename = "box")]
    pub box_extents: Vec<u32>,
    /// The bytes from one element to the next along each axis but the first. By default nothing lies between them.
    #[serde(skip_serializing_if = "is_default")]
    pub strides: Vec<u64>,
    /// A copy takes every so many elements along each axis. By default it takes all.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: Vec<u32>,
    /// The bytes of the swizzle in shared memory: 32, 64 or 128, or 0 for none.
    #[serde(skip_serializing_if = "is_default")]
    pub swizzle: u32,
    /// How many elements into the buffer the tensor starts.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: u64,
    /// Whether a load gives NaN, and not zero, for what lies outside the tensor.
    #[serde(skip_serializing_if = "is_default")]
    pub fills_with_nan: bool,
}
