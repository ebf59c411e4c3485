//! A kernel's parameters, and what each stands for.

use alloc::string::String;

use warplens_source::Span;

use crate::{Element, Scalar};

/// A struct passed by value becomes a parameter for each scalar, named like `image.width`.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub span: Span,
    /// Which argument of a launch it comes from. `u32::MAX` for a texture reference.
    pub argument: u32,
    pub kind: ParameterKind,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum ParameterKind {
    /// Arrives in a register: a small integer extended to 32 bits, a half as its 16 bits.
    Scalar(Scalar),
    /// A texture object is a pointer too, to the type that is fetched from it.
    Pointer { element: Element, is_const: bool, restrict: bool },
}

/// What a scalar says about the memory behind a pointer, which is given by its position among the
/// kernel's parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    TextureSetting {
        texture: u32,
        setting: TextureSetting,
        /// Its value if nothing tells it. `None` for an extent that should suit the launch.
        default: Option<i32>,
    },
    /// Of a PyTorch accessor. Axis 0 is the outermost, and a stride counts elements.
    TensorSize {
        tensor: u32,
        axis: u8,
    },
    TensorStride {
        tensor: u32,
        axis: u8,
    },
    /// A [tensor map](crate::tensor_map) that is passed by value, as a `__grid_constant__`. The
    /// parameter is a pointer to its bytes, which lie in an array of their own.
    TensorMap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureSetting {
    Width,
    Height,
    Depth,
    Pitch,
    Channels,
    Bits,
    Kind,
    ReadMode,
    Normalized,
    FilterMode,
    /// Along an axis, from 0 to 2.
    AddressMode(u8),
}
