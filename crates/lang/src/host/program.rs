//! Host code as the front end lowers it: the IR of a kernel, and what only host code does.

use alloc::{rc::Rc, string::String, vec::Vec};
use core::ops::Range;

use warplens_ir::{Element, Function, Scalar};
use warplens_source::{Diagnostic, Span};

use super::value::Doubt;
use crate::types::Type;

#[derive(Default)]
pub(crate) struct Program {
    /// Host code has no parameters, so here `Op::Parameter(n)` asks the world outside for
    /// `services[n]`, and may take arguments.
    pub body: Function,
    pub services: Vec<Service>,
    /// By `VariableId`.
    pub variables: Vec<HostVariable>,
    /// In the order of the text, with every call inlined.
    pub sites: Vec<LaunchSite>,
    pub decisions: Vec<Decision>,
    /// What the front end could not make out.
    pub faults: Vec<Diagnostic>,
    pub notes: Vec<Diagnostic>,
    /// The front end met one of its limits, and the rest of the code is missing.
    pub is_cut_short: bool,
}

/// Each comment gives `(arguments) -> result`.
#[derive(Clone, Debug)]
pub(crate) enum Service {
    /// `(address)`: a local variable's life begins.
    Begin,
    /// `(bytes) -> address`, of elements of this type if that is known.
    Allocate(Option<Type>),
    /// `(address) -> the bytes of its allocation`
    SizeOf,
    /// `(address, bytes)`: its allocation grows or shrinks in place.
    Resize,
    /// `(to, from, bytes)`
    Copy,
    /// `(to, byte, bytes)`
    Set,
    /// `(address, operands...)`: something unknown may write these bytes, or anywhere in the allocation.
    Forget { bytes: Option<u32>, doubt: Doubt },
    /// `(address of a variable)`: it may have been meant to get its first value here.
    Suspect(Doubt),
    /// `(operands...) -> a value that is not known`
    Unknown(Doubt),
    /// `(address of a pointer) -> the pointer`, which gets a buffer of any size if it is unknown.
    AssumeBuffer,
    /// `() -> argc`
    ArgumentCount,
    /// `(value, other) -> the value if it is known, and else the other`
    KnownOr,
    /// `(seed) -> the seed, or one that stands in for it`
    Seed,
    /// `(seed, address of the count of its calls) -> what rand() gives`
    Random,
    /// `(value) -> the value by which the statement goes on`
    Decide(usize),
    /// `(address of the grid, of the block, of the cluster or 0, shared bytes, then for each
    /// argument its address and a pointer to stand in for it)`
    Launch(usize),
    /// `(bytes, or 0 for the default)`, for the kernel of this name or for all.
    SetBankWidth(Option<String>),
}

pub(crate) struct HostVariable {
    pub name: String,
    pub ty: Type,
    pub bytes: u32,
    pub start: VariableStart,
    pub role: VariableRole,
    /// The bits of the value that the user gave for its name.
    pub given: Option<u64>,
}

pub(crate) enum VariableStart {
    /// Zeros follow these.
    Bytes(Vec<u8>),
    Unknown(Doubt),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VariableRole {
    /// A temporary, or a variable of the library. No buffer is named after it.
    Hidden,
    Named,
    /// A parameter of a function that leads to a launch.
    LaunchParameter,
    /// A `__device__`, `__constant__` or `__managed__` variable.
    Symbol,
    TextureReference,
}

pub(crate) struct LaunchSite {
    pub span: Span,
    pub target: LaunchTarget,
}

pub(crate) enum LaunchTarget {
    Kernel(KernelInstance),
    /// A launch that cannot be followed, with the reason.
    PassedOver(Diagnostic),
    /// A statement with a launch that has an error.
    Broken(Diagnostic),
}

#[derive(Default)]
pub(crate) struct KernelInstance {
    /// Without namespaces and template arguments.
    pub bare_name: String,
    pub name: String,
    pub parameters: Vec<Type>,
    pub parameter_names: Vec<Option<String>>,
    /// Why a template argument is missing from its name.
    pub doubt: Option<Doubt>,
}

/// An `if` or a `switch`, which may have to be guessed or turned.
pub(crate) struct Decision {
    pub span: Span,
    pub is_switch: bool,
    /// The last is the `else` or the `default`, whether or not that is written.
    pub arms: Vec<Arm>,
}

pub(crate) struct Arm {
    /// A value that leads here.
    pub value: u64,
    /// Positions in [`Program::sites`].
    pub sites: Range<usize>,
    pub end: ArmEnd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArmEnd {
    GoesOn,
    /// By `break`, `continue` or `goto`.
    Jumps,
    /// It returns a number from a function that launches nothing, which may well be no error.
    Answers,
    Returns,
    EndsProgram,
}

/// What the evaluator asks the front end about types.
pub(crate) trait Layouts {
    /// `None` for a type with no scalars that can be told, such as `void`.
    fn shape(&mut self, ty: Type) -> Option<Rc<Shape>>;
    /// What leads to an offset in objects of a type that lie in a row, such as `[2].data`, and
    /// what the pointer there points at.
    fn path(&mut self, ty: Type, offset: i64, is_row: bool) -> (String, Option<Type>);
}

pub(crate) struct Shape {
    pub element: Element,
    pub parts: Vec<Part>,
}

/// A scalar inside an object.
pub(crate) struct Part {
    pub offset: i64,
    /// Such as `.size.x`, or nothing if the object is this scalar.
    pub path: String,
    pub kind: PartKind,
}

#[derive(Clone, Copy)]
pub(crate) enum PartKind {
    Number(Scalar),
    Pointer(Type),
    Texture,
    /// It starts with the address of its tensor.
    TensorMap,
}
