//! What the host code would launch, as far as can be read from it.

use alloc::{boxed::Box, string::String, vec::Vec};

use warplens_ir::{Element, tensor_map};
use warplens_source::{Diagnostic, Span};

use super::{contents::Contents, describe};

#[derive(Clone, Default)]
pub struct HostPlan {
    /// In the order in which they would run.
    pub launches: Vec<HostLaunch>,
    /// The program makes more, as a note tells.
    pub has_launches_left_out: bool,
    pub buffers: Vec<HostBuffer>,
    /// What was assumed, and constants that a launch needs but nothing defines.
    pub notes: Vec<Diagnostic>,
    /// The first error in the host code that hides a launch, or a value that one needs.
    pub error: Option<Diagnostic>,
}

/// A `<<<...>>>`. Whatever could not be worked out is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostLaunch {
    pub span: Span,
    /// With its namespaces and template arguments, as `Unit::lower` takes it.
    pub kernel: String,
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub cluster: Option<[u32; 3]>,
    pub shared_bytes: Option<u32>,
    /// The width of a bank of shared memory, if the host code has set one.
    pub bank_bytes: Option<u32>,
    pub arguments: Vec<Option<HostArgument>>,
    /// The types of the parameters, which tell the overload that the host code chose.
    pub argument_types: Vec<Option<String>>,
    /// The texture references that are bound, by name.
    pub references: Vec<(String, HostArgument)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HostArgument {
    Integer(i64),
    Float(f64),
    /// By position in [`HostPlan::buffers`].
    Buffer {
        buffer: usize,
        byte_offset: i64,
    },
    /// What is known of a struct that is passed by value, by names such as `.size.x`.
    /// For a texture, its settings and its `.texels`.
    Fields(Vec<(String, HostArgument)>),
    Map(Box<HostMap>),
}

/// A tensor map that is passed by value.
#[derive(Clone, Debug, PartialEq)]
pub struct HostMap {
    /// Where its tensor starts, by position in [`HostPlan::buffers`].
    pub buffer: usize,
    pub byte_offset: i64,
    /// With zeros for the address.
    pub bytes: [u8; tensor_map::BYTES],
}

#[derive(Clone, Default)]
pub struct HostBuffer {
    /// The host's name for it. For a `__device__` or `__constant__` variable, the variable's.
    pub name: String,
    /// It is such a variable.
    pub is_symbol: bool,
    pub bytes: Option<u64>,
    /// The type that the first pointer to it points at.
    pub element: Option<Element>,
    /// What it holds before its first launch, if any of that is known.
    pub contents: Option<HostContents>,
    /// The host writes values to it that could not be worked out. They read as zeros.
    pub has_unknown_values: bool,
    /// The pointers among its contents, in the order of their places.
    pub pointers: Vec<HostPointer>,
    /// The texture references that are bound to it.
    pub textures: Vec<String>,
}

/// A pointer that lies `at` so many bytes into one buffer, and leads into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostPointer {
    pub at: i64,
    pub buffer: usize,
    pub byte_offset: i64,
}

/// The bytes of a buffer. A large one is kept as formulas, which are worked out where it is read.
#[derive(Clone)]
pub struct HostContents(pub(super) Contents);

impl HostContents {
    /// The 1, 2, 4 or 8 bytes at an offset, as a little-endian number.
    pub fn bits(&self, offset: i64, bytes: u32) -> u64 {
        self.0.read(offset, bytes as u8).known().unwrap_or(0)
    }

    /// For a reader: a C expression in `i`, the position of each scalar, or else the first values.
    pub fn describe(&self, element: &Element, bytes: Option<u64>) -> String {
        describe::contents(&self.0, element, bytes.map_or(self.0.extent(), |bytes| bytes as i64))
    }
}
