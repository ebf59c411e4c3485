//! A kernel with everything that it refers to.

use alloc::{string::String, vec::Vec};

use warplens_source::{Diagnostic, Span};

use crate::{AddressFacts, Element, Function, Parameter, Scalar};

/// One instantiation of a `__global__` function, with every call inlined.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// With its template arguments.
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    /// Shared arrays stand in their order of declaration.
    pub variables: Vec<Variable>,
    pub sites: Vec<Site>,
    /// The texts of [`Op::Print`](crate::Op::Print) and [`Op::Trap`](crate::Op::Trap).
    pub strings: Vec<String>,
    pub body: Function,
    /// How many axes of `threadIdx` and of `blockIdx` it names. A group's rank reads all three.
    pub named_axes: [u8; 2],
    /// Whether it was read from PTX and is not optimised yet, so that only ptxas is still to come.
    pub is_ptx: bool,
    /// Whether it was made of statements that stood in no function, whose names may be undeclared.
    pub is_fragment: bool,
    /// From `__launch_bounds__` or `.maxntid`: a launch with more threads in a block fails.
    pub max_block_threads: Option<u32>,
    pub cluster: ClusterRule,
    /// Features in use that older devices lack.
    pub features: Vec<Feature>,
    /// What was assumed in reading the source.
    pub notes: Vec<Diagnostic>,
}

/// What a kernel demands of the clusters that it is launched in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClusterRule {
    /// From `__cluster_dims__` or `.reqnctapercluster`. A launch that gives no shape has this one.
    pub required: Option<[u32; 3]>,
    /// From `.explicitcluster`: the kernel or its launch must give a shape.
    pub is_explicit: bool,
    /// From `__launch_bounds__` or `.maxclusterrank`.
    pub most_blocks: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub u32);

/// Something with an address. The front end puts every local here, and the passes move those that
/// they can into registers.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// The name in its declaration.
    pub span: Span,
    pub storage: Storage,
    pub element: Element,
    /// Array extents, outermost first. None for a lone element; 0 for `[]`.
    pub extents: Vec<u32>,
    pub align: u32,
    /// The leading bytes of a `__device__` or `__constant__` variable that has an initialiser.
    pub initial: Vec<u8>,
}

impl Variable {
    pub fn size(&self) -> u64 {
        let element = u64::from(self.element.size);
        self.extents.iter().fold(element, |size, &extent| size.saturating_mul(extent.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Local,
    Shared,
    /// `extern __shared__`: all such arrays start at one address.
    DynamicShared,
    /// A `__device__` variable, or a texture reference (with extents `[0]`).
    Global,
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(pub u32);

/// A place in the user's text that reads or writes memory. Copies made by inlining and unrolling,
/// and the pieces of one struct access, may share a site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Site {
    /// The whole lvalue or call. Inside a macro or a built-in header, the place of its use.
    pub span: Span,
    /// The size of the object that the source reads or writes, which may take several accesses.
    pub object_size: u32,
    /// If the passes made one access out of several, the sites that they came from.
    pub merged: Vec<SiteId>,
    /// For a member of a struct: the struct's alignment, at most 16, and the member's distance past a multiple of it.
    pub member: Option<(u8, u8)>,
    /// Whether the passes widened it over bytes that the source does not load, or over a second
    /// variable. Its bytes then prove no fault.
    pub overfetches: bool,
    pub construct: Construct,
    /// The type that a PTX instruction names, which is all that tells what its memory holds.
    pub scalar: Option<Scalar>,
    /// Whether the tensor cores or the barrier unit make it, so that it is in no count of requests.
    pub bypasses_load_store_unit: bool,
    /// How its address is made, as the passes found it before they unrolled any loop. There are
    /// several if calls or a copy's two pointers reach it with different addresses.
    pub addresses: Vec<AddressFacts>,
}

/// What in the source makes an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Construct {
    /// A number or a pointer that stands alone or in an array.
    #[default]
    Element,
    /// A member of a struct.
    Member,
    /// A whole struct or vector is copied or cleared.
    Whole,
    /// `memcpy` or `memset`, which go byte by byte.
    Bytes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// As the user wrote it, such as `__shfl_down_sync`.
    pub name: String,
    pub span: Span,
    /// The first compute capability with it, times ten.
    pub since: u8,
}
