//! What the host code would launch, as far as can be read from it.

use alloc::{string::String, vec::Vec};

use warplens_source::{Diagnostic, Span};

#[derive(Clone, Debug, Default)]
pub struct HostPlan {
    /// In the order in which they would run.
    pub launches: Vec<HostLaunch>,
    pub buffers: Vec<HostBuffer>,
    /// What was assumed, and constants that a launch needs but nothing defines.
    pub notes: Vec<Diagnostic>,
}

/// A `<<<...>>>`. Whatever could not be worked out is `None`.
#[derive(Clone, Debug, Default)]
pub struct HostLaunch {
    pub span: Span,
    /// With its template arguments, as `Unit::lower` takes it.
    pub kernel: String,
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub shared_bytes: Option<u32>,
    pub arguments: Vec<Option<HostArgument>>,
    /// As C spells them. They choose among overloads, and give missing template arguments.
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
}

#[derive(Clone, Debug, Default)]
pub struct HostBuffer {
    /// The host's name for it. For a texture reference, or a variable that `cudaMemcpyToSymbol`
    /// fills, the name that device code uses.
    pub name: String,
    pub bytes: Option<u64>,
    /// Its contents before the first launch, as a C expression in `i`, the position of each scalar.
    pub fill: Option<String>,
    /// The texture references that are bound to it.
    pub textures: Vec<String>,
}
