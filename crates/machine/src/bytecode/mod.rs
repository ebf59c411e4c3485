//! Flat code for one warp, over registers that are 32 lanes wide.

mod addressing;
mod allocate;
mod emit;
mod flow;
mod intervals;
mod marks;
mod products;
mod select;
mod slack;
mod units;

use alloc::vec::Vec;

use smallvec::SmallVec;
use warplens_ir::{self as ir, Atomic, CacheOp, Compare, Scalar, SiteId, VariableId};
use warplens_model::Op;
use warplens_source::Span;

pub use self::{emit::compile, marks::Mark, slack::Slack, units::UnitFacts};

/// One 32-bit value for each lane.
pub type Row = [u32; 32];

/// A row of the warp's registers, or of the launch's constants. A 64-bit value takes two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reg(u32);

impl Reg {
    const CONSTANT: u32 = 1 << 31;
    /// The first constant.
    pub const ZERO: Self = Self(Self::CONSTANT);

    pub fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    pub fn index(self) -> usize {
        (self.0 & !Self::CONSTANT) as usize
    }

    /// The upper half of a 64-bit value.
    pub fn high(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub reg: Reg,
    pub wide: bool,
}

/// A value that is the same throughout a launch. Each takes two rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    Bits(u64),
    Parameter(u32),
    Address(VariableId),
    BlockDim(u8),
    GridDim(u8),
    ClusterDim(u8),
    HasCluster,
    DynamicSharedBytes,
}

impl Constant {
    pub fn of(op: &ir::Op) -> Option<Self> {
        Some(match *op {
            ir::Op::Const(bits) => Self::Bits(bits),
            ir::Op::Parameter(position) => Self::Parameter(position),
            ir::Op::Address(variable) => Self::Address(variable),
            ir::Op::Special(ir::Special::BlockDim(axis)) => Self::BlockDim(axis),
            ir::Op::Special(ir::Special::GridDim(axis)) => Self::GridDim(axis),
            ir::Op::Special(ir::Special::ClusterDim(axis)) => Self::ClusterDim(axis),
            ir::Op::Special(ir::Special::HasCluster) => Self::HasCluster,
            ir::Op::Special(ir::Special::DynamicSharedBytes) => Self::DynamicSharedBytes,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub struct Program {
    pub code: Vec<Instr>,
    pub constants: Vec<Constant>,
    pub operations: Vec<Operation>,
    pub accesses: Vec<Access>,
    pub waits: Vec<Wait>,
    pub units: UnitFacts,
    pub registers: u32,
    /// The pointers through which it may write and read, or `None` if that is not known.
    pub written: Option<Vec<Constant>>,
    pub read: Option<Vec<Constant>>,
    /// Where each block of the IR starts in the code.
    pub starts: Vec<u32>,
    /// For each value of the IR: its register, and where the code that computes it starts.
    homes: Vec<Option<Reg>>,
    positions: Vec<Option<u32>>,
}

impl Program {
    /// Whether an address or a branch depends on anything that is loaded.
    pub fn is_steered_by_data(&self) -> bool {
        self.units.products_steer || self.accesses.iter().any(|access| access.steers)
    }

    pub fn prints(&self) -> bool {
        self.operations.iter().any(|it| matches!(it.op, ir::Op::Print { .. }))
    }

    pub fn has_grid_barrier(&self) -> bool {
        self.operations.iter().any(|it| it.op == ir::Op::Barrier(ir::Barrier::Grid))
    }

    pub fn constant_rows(&self, value: &dyn Fn(Constant) -> u64) -> Vec<Row> {
        let rows = |bits: u64| [[bits as u32; 32], [(bits >> 32) as u32; 32]];
        self.constants.iter().flat_map(|&constant| rows(value(constant))).collect()
    }
}

#[derive(Clone, Copy)]
pub enum Instr {
    Narrow {
        op: Narrow,
        to: Reg,
        a: Reg,
        b: Reg,
    },
    Wide {
        op: Wide,
        to: Reg,
        a: Reg,
        b: Reg,
    },
    Select {
        to: Reg,
        condition: Reg,
        a: Reg,
        b: Reg,
    },
    Special {
        which: ir::Special,
        to: Reg,
    },
    /// Arithmetic that has no vector form, by position in `operations`.
    Lanewise(u32),
    /// By position in `accesses`.
    Access(u32),
    /// Anything else that the machine must do, by position in `operations`.
    Effect(u32),
    Jump(u32),
    /// A jump back to a loop's header.
    Repeat(u32),
    Branch {
        condition: Reg,
        then: u32,
        otherwise: u32,
    },
    /// At the end of a loop that may be a spin-wait, by position in `waits`.
    Poll(u32),
    /// The start of a block of the IR, by its number.
    Enter(u32),
    /// Only in the code of a launch that is estimated.
    Mark(Mark),
    Exit,
}

/// Vector operations on 32-bit values.
#[derive(Clone, Copy)]
pub enum Narrow {
    Copy,
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// The shifts are by a constant below 32.
    Shl,
    ShrUnsigned,
    ShrSigned,
    MinSigned,
    MaxSigned,
    Equal,
    NotEqual,
    LessSigned,
    LessUnsigned,
    AtMostSigned,
    AtMostUnsigned,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    FloatLess,
    FloatAtMost,
    SignedToFloat,
    /// All ones if negative: the upper half of a sign extension.
    Sign,
}

/// Vector operations on 64-bit values.
#[derive(Clone, Copy)]
pub enum Wide {
    Add,
    Sub,
    Mul,
    /// By a constant below 64.
    Shl,
    FloatAdd,
    FloatSub,
    FloatMul,
    Compare {
        op: Compare,
        signed: bool,
    },
}

pub struct Operation {
    pub op: ir::Op,
    pub arguments: SmallVec<[Operand; 4]>,
    pub results: SmallVec<[Operand; 4]>,
    pub span: Span,
}

/// `base + index * scale + displacement`
#[derive(Clone, Copy)]
pub struct Address<R = Reg> {
    pub base: R,
    /// A 32-bit value.
    pub index: Option<R>,
    pub signed: bool,
    pub scale: u64,
    pub displacement: u64,
}

pub struct Access {
    pub op: Op,
    pub address: Address,
    /// Its address in the IR, and the block that it is in.
    pub pointer: ir::Value,
    pub block: u32,
    pub width: u8,
    pub cache: CacheOp,
    /// Whether it goes past L1: it is a `volatile` load or store, or one with an order.
    pub volatile: bool,
    pub semantics: ir::Semantics,
    pub site: SiteId,
    /// The rows that are stored, or the operands of an atomic, or the size of an async copy.
    pub data: SmallVec<[Reg; 4]>,
    pub results: SmallVec<[Reg; 4]>,
    pub atomic: Option<(Atomic, Scalar)>,
    /// Whether it is an atomic addition of the constant 1 whose result is not used.
    pub increments: bool,
    pub transposed: bool,
    /// Whether it spans more than the source asks for, so that its bytes prove no fault.
    pub overfetches: bool,
    /// Whether shared memory may be written between the barriers around it.
    pub meets_shared_writes: bool,
    /// Whether an address or a branch depends on what it loads.
    pub steers: bool,
    /// Whether it stores into an array from which such a load is made.
    pub stores_steering: bool,
    /// Whether it is strong, and a branch depends on what it loads.
    pub decides: bool,
    /// Whether what it loads is used as a flag: to leave a loop, or in a branch before a fence.
    pub polls: bool,
    /// Whether it stores into an array that holds such flags.
    pub sets_flag: bool,
    /// Whether what it loads is the first guess of a compare-and-swap loop, which may be out of date.
    pub guesses: bool,
}

impl Access {
    /// Whether it is meant to meet other threads' accesses, as a flag's are.
    pub fn is_volatile(&self) -> bool {
        self.volatile || self.cache == CacheOp::Volatile
    }

    /// The scope of an access that PTX calls strong. It takes `volatile` as relaxed, for the system.
    pub fn strong_scope(&self) -> Option<ir::Scope> {
        match self.semantics.order {
            ir::Order::Weak => self.is_volatile().then_some(ir::Scope::System),
            _ => Some(self.semantics.scope),
        }
    }
}

/// A loop in which a warp may go round without getting anywhere.
pub struct Wait {
    pub span: Span,
    /// Each loop variable that matters, with its next value.
    pub state: Vec<(Reg, Reg)>,
    /// Whether the loop reads memory at all.
    pub reads: bool,
    /// The position of its access, if it has just one and no other effect on memory.
    pub only_access: Option<u32>,
}
