//! Limits on what one kernel may ask of the front end.

/// Calls inside calls, in a kernel or in a constant expression.
pub const CALL_DEPTH: usize = 128;
/// Expressions, statements, calls, types and template instantiations inside one another, all
/// counted together. A level takes up to 820 bytes of the 500 kB of stack that Chromium gives a
/// worker, so the paths with large frames count as two.
pub const NESTING: u32 = 560;
/// Expressions, statements and types worked through, counting each inlined copy and each turn of a
/// loop in a constant expression.
pub const STEPS: u32 = 2_000_000;
/// Instructions of a kernel with every call inlined.
pub const INSTRUCTIONS: usize = 500_000;
/// Parameters of a kernel.
pub const PARAMETERS: usize = 4096;
/// Undefined constants that are reported at once.
pub const UNDEFINED: usize = 64;
/// Bytes of one type.
pub const TYPE_BYTES: u64 = u32::MAX as u64;
/// Scalars in one struct that is copied, passed to a kernel or pointed at by its parameter.
pub const STRUCT_SCALARS: usize = 1 << 17;
/// Bytes that initialisers and constant expressions may fill.
pub const CONSTANT_BYTES: usize = 64 << 20;

/// Steps after which a `constexpr` call that need not be constant is left to run time.
pub(crate) const OPTIONAL_STEPS: u32 = 20_000;
/// Elements beyond which an array is cleared or constructed by a loop.
pub(crate) const UNROLLED_ELEMENTS: u32 = 1024;
/// Characters of a type's name that are kept.
pub(crate) const NAME_LENGTH: usize = 200;
/// The most of a local variable that `memset` clears by words. No larger one fits in registers.
pub(crate) const CLEARED_BYTES: u64 = 1024;
