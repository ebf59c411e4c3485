//! Operations. Each comment gives `(arguments) -> results`.

use alloc::vec::Vec;

use crate::{Access, Async, Atomic, Barrier, Scalar, Semantics, SiteId, VariableId, Width};

/// How an operation reads its operands. Smaller integers are held extended to 32 bits, a `bool` as
/// 0 or 1, a half as its 16 bits, and a pointer as a `U64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Num {
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Num {
    pub fn width(self) -> Width {
        match self {
            Self::I32 | Self::U32 | Self::F32 => Width::W32,
            Self::I64 | Self::U64 | Self::F64 => Width::W64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `() -> bits`. A 32-bit constant has its upper half 0.
    Const(u64),
    /// `() -> value`, by position in [`Kernel::parameters`](crate::Kernel::parameters).
    Parameter(u32),
    /// `() -> u32`
    Special(Special),
    /// `() -> pointer`. Pointers are generic. The low 32 bits of one to shared memory are its offset
    /// there, as `cvta.to.shared` gives.
    Address(VariableId),
    /// `(u32 offset) -> pointer` into the block's shared memory.
    SharedPointer,
    /// `(pointer) -> 1 if it is to the shared memory of any block of the cluster, else 0`
    IsShared,
    /// `(u32 address) -> its `[`BLOCK_TAG`](crate::BLOCK_TAG)
    TagOf,
    /// `(u32 rank) -> the tag that names that block`. Only a kernel that has this can reach another
    /// block's shared memory, so it is never folded.
    TagOfRank,
    /// `(a) -> value`
    Unary(Unary, Num),
    /// `(a, b) -> value`. Both operands have the result's width, shift counts too.
    Binary(Binary, Num),
    /// `(a, b) -> 0 or 1`, in 32 bits.
    Compare(Compare, Num),
    /// `(a) -> value`, as a C cast. Floats become integers by saturating. NaN becomes 0 if both
    /// types have 32 bits, and otherwise the value with only the top bit set.
    Convert { from: Num, to: Num },
    /// `(32-bit condition, a, b) -> a if the condition is not 0, else b`
    Select,
    /// `(one to three floats) -> float`
    Math(Math, Num),
    /// `(one to three numbers) -> float`, rounded in a direction instead of to the nearest.
    Directed(Directed, Rounding, Num),

    /// `(pointer) -> parts`. The parts lie one after another and fill the access. An access of 1 or
    /// 2 bytes has one 32-bit part, extended with zeros.
    Load(Access),
    /// `(pointer, parts...)`
    Store(Access),
    /// `(pointer, operand) -> old value`, or `(pointer, expected, new)` for `CompareAndSwap`.
    /// An access wider than the scalar updates each element of a vector, and has parts as a load does.
    /// `red` has no result.
    Atomic { op: Atomic, scalar: Scalar, access: Access },
    /// `ldmatrix`: `(pointer to a row) -> a 32-bit part for each matrix`
    LoadMatrix { transposed: bool, site: SiteId },
    /// `stmatrix`: `(pointer to a row, a 32-bit part for each matrix...)`
    StoreMatrix { transposed: bool, site: SiteId },
    /// `cp.async`: `(shared pointer, global pointer, u32 bytes to read)`. The rest is zero-filled.
    CopyAsync(Access),
    /// `cp.async.commit_group`: `()`
    CommitCopies,
    /// `cp.async.wait_group`: `(u32 groups that may stay in flight)`
    WaitCopies,
    /// Each kind of [`Async`] gives its own arguments.
    Async(Async),

    /// Each kind of [`Barrier`] gives its own arguments.
    Barrier(Barrier),
    /// `(u32 lanes)`
    SyncWarp,
    /// `()`
    Fence(Semantics),
    /// `(u32 lanes, 32-bit value, u32 lane or distance, u32 width) -> value`
    Shuffle(Shuffle),
    /// `(u32 lanes, predicate) -> the lanes among them for which it is not 0`
    Ballot,
    /// `(u32 lanes, value) -> the lanes among them that have this lane's value`
    Match,
    /// `redux.sync`: `(u32 lanes, 32-bit value) -> the values of those lanes, combined`
    Reduce(Binary, Num),
    /// `(parts of A..., of B..., of C...) -> parts of D`
    Mma(Mma),

    /// `printf`: `(an argument for each of `arguments` that is a number...)`
    Print { format: u32, arguments: Vec<Printed> },
    /// `()`: stops the run with this message, as a failed `assert` does.
    Trap { message: u32 },
    /// `()`: the program breaks a rule of CUDA, so the run fails with this message and gives no report.
    Refuse { message: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The axis is 0 to 2.
    ThreadIdx(u8),
    BlockIdx(u8),
    BlockDim(u8),
    GridDim(u8),
    /// A cluster's extent in blocks, and the block's place in it.
    ClusterDim(u8),
    InCluster(u8),
    ClusterRank,
    /// 1 if the launch or its kernel gives a cluster's shape, else 0.
    HasCluster,
    /// The launch's dynamic shared memory for each block.
    DynamicSharedBytes,
    Lane,
    Sm,
    /// Differs from one reading to the next.
    Clock,
    /// Depends on where it is read.
    ActiveMask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    /// Bitwise.
    Not,
    Abs,
    SignExtend8,
    SignExtend16,
    /// These three keep the operand's width.
    CountOnes,
    LeadingZeros,
    ReverseBits,
    /// These four are for `F32`.
    ToHalf,
    FromHalf,
    ToBfloat,
    FromBfloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// An integer division by zero is a fault, so `Div` and `Rem` may not be speculated.
    Div,
    Rem,
    And,
    Or,
    Xor,
    /// Counts past the width shift everything out, as in PTX.
    Shl,
    Shr,
    Min,
    Max,
    /// The upper half of the full product.
    MulHigh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Compare {
    /// The comparison with its operands swapped.
    #[must_use]
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::Eq | Self::Ne => self,
        }
    }

    /// The comparison that holds for integers exactly when this one does not.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }
}

/// Functions of `libm`. The built-in headers write the rest of CUDA's maths in terms of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Sqrt,
    Cbrt,
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    Erfc,
    Floor,
    Ceil,
    Trunc,
    Round,
    Rint,
    Pow,
    Atan2,
    Fma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Directed {
    Add,
    Mul,
    Div,
    Sqrt,
    Fma,
    /// A conversion from this type.
    From(Num),
    /// These two are for `F32`, and give 16 bits.
    ToHalf,
    ToBfloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    TowardZero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

/// `mma.sync.aligned.m{m}n8k{k}.row.col`. An `input` of `F32` is `tf32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mma {
    pub m: u8,
    pub k: u8,
    pub input: Scalar,
    pub accumulator: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Printed {
    Number(Num),
    /// A literal, by position in [`Kernel::strings`](crate::Kernel::strings).
    Text(u32),
}
