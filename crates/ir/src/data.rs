//! What lies in memory, as far as anyone outside the front end needs to know.

use alloc::{string::String, vec::Vec};

/// A number as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
    Pointer,
}

impl Scalar {
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::Pointer => 8,
        }
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

/// The layout of one element of an array or a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// The type as C spells it, such as `float4`.
    pub name: String,
    pub size: u32,
    pub align: u32,
    /// Every scalar with its byte offset, in address order. A union has its first member's.
    pub scalars: Vec<(u32, Scalar)>,
}
