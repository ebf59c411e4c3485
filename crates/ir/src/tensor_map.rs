//! A tensor map: the 128 bytes that tell a tensor copy where its tensor lies, and what box to move.
//!
//! CUDA keeps the layout to itself, so this one is ours. Each field holds what `tensormap.replace`
//! is given for it, at the offset that [`Field`] names.

use alloc::{format, string::String, vec};

use crate::{Element, Scalar};

pub const BYTES: usize = 128;
pub const ALIGN: u32 = 64;
/// The most axes of a tensor.
pub const AXES: usize = 5;

/// A `CUtensorMap` as an element of an array. Its first scalar is the tensor's address.
pub fn element() -> Element {
    let mut scalars = vec![(0, Scalar::Pointer)];
    scalars.extend((8..BYTES as u32).step_by(4).map(|offset| (offset, Scalar::U32)));
    Element { name: "CUtensorMap".into(), size: BYTES as u32, align: ALIGN, scalars }
}

/// Axis 0 is the innermost. What lies past `rank` in an array has no meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorMap {
    pub address: u64,
    pub element: DataType,
    pub rank: usize,
    /// In elements. No coordinate reaches the last of 2^32, so that extent is kept as one less.
    pub extents: [u32; AXES],
    /// The bytes from one element to the next along axes 1 to 4.
    pub strides: [u64; AXES - 1],
    pub box_extents: [u32; AXES],
    /// A copy takes every so many elements of the box.
    pub element_strides: [u32; AXES],
    pub swizzle: Swizzle,
    /// Whether a load gives NaN, and not zero, for what lies outside the tensor.
    pub fills_with_nan: bool,
}

/// In the order of `tensormap.replace.elemtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    U8,
    U16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F32FlushToZero,
    F64,
    Bf16,
    Tf32,
    Tf32FlushToZero,
}

impl DataType {
    fn of_instruction(number: u32) -> Option<Self> {
        use DataType::{Bf16, F32FlushToZero, F64};
        match number {
            8 => Some(F32FlushToZero),
            9 => Some(F64),
            10 => Some(Bf16),
            _ => Self::of_driver(number),
        }
    }

    /// By its value in `CUtensorMapDataType`.
    pub fn of_driver(number: u32) -> Option<Self> {
        use DataType::*;
        let all = [U8, U16, U32, I32, U64, I64, F16, F32, F64, Bf16, F32FlushToZero, Tf32];
        all.into_iter().chain([Tf32FlushToZero]).nth(number as usize)
    }

    pub fn of_scalar(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool | Scalar::I8 | Scalar::U8 => Self::U8,
            Scalar::I16 | Scalar::U16 => Self::U16,
            Scalar::I32 => Self::I32,
            Scalar::U32 => Self::U32,
            Scalar::I64 => Self::I64,
            Scalar::U64 | Scalar::Pointer => Self::U64,
            Scalar::F16 => Self::F16,
            Scalar::Bf16 => Self::Bf16,
            Scalar::F32 => Self::F32,
            Scalar::F64 => Self::F64,
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::U8 => Scalar::U8,
            Self::U16 => Scalar::U16,
            Self::U32 => Scalar::U32,
            Self::I32 => Scalar::I32,
            Self::U64 => Scalar::U64,
            Self::I64 => Scalar::I64,
            Self::F16 => Scalar::F16,
            Self::Bf16 => Scalar::Bf16,
            Self::F64 => Scalar::F64,
            Self::F32 | Self::F32FlushToZero | Self::Tf32 | Self::Tf32FlushToZero => Scalar::F32,
        }
    }
}

/// In the order of `CUtensorMapSwizzle` and of `tensormap.replace.swizzle_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swizzle {
    None,
    Bytes32,
    Bytes64,
    Bytes128,
}

impl Swizzle {
    pub fn of_number(number: u32) -> Option<Self> {
        [Self::None, Self::Bytes32, Self::Bytes64, Self::Bytes128].get(number as usize).copied()
    }

    /// The bytes within which pieces of 16 change places.
    pub fn span(self) -> u32 {
        16 << self as u32
    }

    /// Where the byte goes that would otherwise be at this offset in shared memory.
    pub fn apply(self, offset: u32) -> u32 {
        offset ^ (offset >> 3 & (self.span() - 16))
    }
}

/// What `tensormap.replace` can change. A number is the instruction's own ordinal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Address,
    Stride(usize),
    Extent(usize),
    BoxExtent(usize),
    ElementStride(usize),
    /// One less than the number of axes.
    Rank,
    DataType,
    Interleave,
    Swizzle,
    Fill,
}

impl Field {
    pub fn offset(self) -> usize {
        match self {
            Self::Address => 0,
            Self::Stride(ordinal) => 8 + 8 * ordinal,
            Self::Extent(axis) => 48 + 4 * axis,
            Self::BoxExtent(axis) => 68 + 4 * axis,
            Self::ElementStride(axis) => 88 + 4 * axis,
            Self::Rank => 108,
            Self::DataType => 112,
            Self::Interleave => 116,
            Self::Swizzle => 120,
            Self::Fill => 124,
        }
    }

    pub fn bytes(self) -> usize {
        if matches!(self, Self::Address | Self::Stride(_)) { 8 } else { 4 }
    }
}

impl TensorMap {
    pub fn encode(&self) -> [u8; BYTES] {
        let mut bytes = [0; BYTES];
        let mut put = |field: Field, value: u64| {
            bytes[field.offset()..][..field.bytes()]
                .copy_from_slice(&value.to_le_bytes()[..field.bytes()]);
        };
        put(Field::Address, self.address);
        put(Field::Rank, self.rank.saturating_sub(1) as u64);
        put(Field::DataType, self.element as u64);
        put(Field::Swizzle, self.swizzle as u64);
        put(Field::Fill, self.fills_with_nan.into());
        for axis in 0..self.rank.min(AXES) {
            put(Field::Extent(axis), self.extents[axis].into());
            put(Field::BoxExtent(axis), self.box_extents[axis].into());
            put(Field::ElementStride(axis), self.element_strides[axis].into());
            if axis > 0 {
                put(Field::Stride(axis - 1), self.strides[axis - 1]);
            }
        }
        bytes
    }

    /// # Errors
    /// As for [`Self::check`], or if a field holds something that is not modelled.
    pub fn decode(bytes: &[u8; BYTES]) -> Result<Self, String> {
        if *bytes == [0; BYTES] {
            return Err("holds only zeros".into());
        }
        let long = |field: Field| {
            let own = bytes[field.offset()..][..field.bytes()].iter().rev();
            own.fold(0, |value, &byte| value << 8 | u64::from(byte))
        };
        let word = |field| long(field) as u32;
        if word(Field::Interleave) != 0 {
            return Err("is interleaved, which is not supported".into());
        }
        let unknown = |what, field| format!("has {what} {}, which is not supported", word(field));
        let map = Self {
            address: long(Field::Address),
            element: DataType::of_instruction(word(Field::DataType))
                .ok_or_else(|| unknown("the element type", Field::DataType))?,
            rank: (word(Field::Rank) as usize).saturating_add(1),
            extents: core::array::from_fn(|axis| word(Field::Extent(axis))),
            strides: core::array::from_fn(|ordinal| long(Field::Stride(ordinal))),
            box_extents: core::array::from_fn(|axis| word(Field::BoxExtent(axis))),
            element_strides: core::array::from_fn(|axis| word(Field::ElementStride(axis))),
            swizzle: Swizzle::of_number(word(Field::Swizzle))
                .ok_or_else(|| unknown("the swizzle", Field::Swizzle))?,
            fills_with_nan: word(Field::Fill) != 0,
        };
        map.check().map(|()| map)
    }

    /// The rules of `cuTensorMapEncodeTiled`.
    ///
    /// # Errors
    /// With the rule that is broken, as words that follow "the tensor map".
    pub fn check(&self) -> Result<(), String> {
        const LARGEST_BOX: u32 = 256;
        const LARGEST_ELEMENT_STRIDE: u32 = 8;
        if !(1..=AXES).contains(&self.rank) {
            return Err(format!("has {} axes, but must have 1 to {AXES}", self.rank));
        }
        if !self.address.is_multiple_of(16) {
            return Err("has an address that is not a multiple of 16".into());
        }
        for axis in 0..self.rank {
            let fault = |what: String| Err(format!("has {what} along axis {axis}"));
            let (extent, step) = (self.box_extents[axis], self.element_strides[axis]);
            let stride = axis.checked_sub(1).map_or(0, |ordinal| self.strides[ordinal]);
            if self.extents[axis] == 0 {
                return fault("no elements".into());
            } else if !(1..=LARGEST_BOX).contains(&extent) {
                return fault(format!("a box of {extent}, and not of 1 to {LARGEST_BOX},"));
            } else if !(1..=LARGEST_ELEMENT_STRIDE).contains(&step) {
                let most = LARGEST_ELEMENT_STRIDE;
                return fault(format!("an element stride of {step}, and not of 1 to {most},"));
            } else if !stride.is_multiple_of(16) || stride >= 1 << 40 {
                return fault(format!(
                    "a stride of {stride} bytes, which is not a multiple of 16 below 2^40,"
                ));
            }
        }
        let (row, span) = (self.box_extents[0] * self.element.scalar().size(), self.swizzle.span());
        if !row.is_multiple_of(16) {
            Err(format!("has a box whose rows are {row} bytes, which is not a multiple of 16"))
        } else if self.swizzle != Swizzle::None && row > span {
            Err(format!("has a box whose rows are {row} bytes, more than its swizzle's {span}"))
        } else if self.fills_with_nan && !self.element.scalar().is_float() {
            Err("fills with NaN, but its elements are integers".into())
        } else {
            Ok(())
        }
    }
}
