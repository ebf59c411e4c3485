//! Builds the IR, folding what it can. It knows nothing of PTX's syntax.

use alloc::{string::String, vec, vec::Vec};

use hashbrown::HashMap;
use smallvec::SmallVec;
use warplens_ir::{
    Binary, Block, BlockId, Compare, Edge, Exit, Feature, Instruction, Kernel, Num, Op, Scalar,
    Site, SiteId, Special, Unary, Value, Values, Variable, VariableId, Width, fold,
};
use warplens_source::Span;

use crate::types::Type;

/// What a register or an operand holds, as far as that is known while the kernel is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    Constant(u64, Width),
    /// So many bytes into a variable.
    Address(VariableId, i64),
    /// So many bytes into the kernel's parameter at this position.
    InParameter(u32, i64),
    Value(Value),
}

pub type Data = SmallVec<[Datum; 4]>;

impl Datum {
    pub const fn word(bits: u32) -> Self {
        Self::Constant(bits as u64, Width::W32)
    }

    pub const fn long(bits: u64) -> Self {
        Self::Constant(bits, Width::W64)
    }

    pub fn constant(self) -> Option<u64> {
        if let Self::Constant(bits, _) = self { Some(bits) } else { None }
    }
}

/// A block that can be jumped to before it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

pub struct Emitter {
    pub kernel: Kernel,
    /// The place that instructions are attributed to.
    pub span: Span,
    pub operations: usize,
    /// Set when a pointer into a kernel's parameter was needed as a number.
    pub parameter_escaped: bool,
    labels: Vec<BlockId>,
    sites: HashMap<(Span, u32, bool, bool), SiteId>,
    /// The shared array that a value is an offset into, where that is plain.
    arrays: HashMap<Value, VariableId>,
}

impl Emitter {
    pub fn new(span: Span) -> Self {
        let mut kernel = Kernel { span, ..Kernel::default() };
        kernel.body.blocks.push(Block::default());
        let (labels, sites, arrays) = Default::default();
        Self { kernel, span, operations: 0, parameter_escaped: false, labels, sites, arrays }
    }

    pub fn finish(mut self) -> Kernel {
        for edge in self.kernel.body.blocks.iter_mut().flat_map(|block| block.exit.edges_mut()) {
            edge.to = self.labels[edge.to.0 as usize];
        }
        self.kernel
    }

    pub fn block(&mut self) -> &mut Block {
        let last = self.kernel.body.blocks.len() - 1;
        &mut self.kernel.body.blocks[last]
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(BlockId(0));
        Label(self.labels.len() as u32 - 1)
    }

    /// Goes on in a new block. The last one ends the thread, unless it was given a jump.
    pub fn start(&mut self, label: Label) {
        self.labels[label.0 as usize] = BlockId(self.kernel.body.blocks.len() as u32);
        self.kernel.body.blocks.push(Block { span: self.span, ..Block::default() });
        self.operations += 1;
    }

    fn edge(to: Label) -> Edge {
        Edge { to: BlockId(to.0), arguments: vec![] }
    }

    pub fn jump(&mut self, to: Label) {
        self.block().exit = Exit::Jump(Self::edge(to));
    }

    pub fn branch(&mut self, condition: Datum, then: Label, otherwise: Label) {
        if then == otherwise {
            return self.jump(then);
        }
        let (condition, then, otherwise) =
            (self.value(condition), Self::edge(then), Self::edge(otherwise));
        self.block().exit = Exit::Branch { condition, then, otherwise };
    }

    pub fn width(&self, datum: Datum) -> Width {
        match datum {
            Datum::Constant(_, width) => width,
            Datum::Address(..) | Datum::InParameter(..) => Width::W64,
            Datum::Value(value) => self.kernel.body.width(value),
        }
    }

    pub fn value(&mut self, datum: Datum) -> Value {
        let (op, width) = match datum {
            Datum::Value(value) => return value,
            Datum::Constant(bits, width) => (Op::Const(bits), width),
            Datum::Address(variable, 0) => (Op::Address(variable), Width::W64),
            Datum::Address(variable, offset) => {
                let parts = [Datum::Address(variable, 0), Datum::long(offset as u64)];
                return self.append(Op::Binary(Binary::Add, Num::U64), &parts, &[Width::W64])[0];
            }
            Datum::InParameter(..) => {
                self.parameter_escaped = true;
                (Op::Const(0), Width::W64)
            }
        };
        self.append(op, &[], &[width])[0]
    }

    fn append(&mut self, op: Op, arguments: &[Datum], widths: &[Width]) -> Values {
        let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
        let results: Values =
            widths.iter().map(|&width| self.kernel.body.new_value(width)).collect();
        let instruction = Instruction { op, arguments, results: results.clone(), span: self.span };
        self.block().instructions.push(instruction);
        self.operations += 1;
        results
    }

    /// An operation that must run exactly where it is written.
    pub fn emit(&mut self, op: Op, arguments: &[Datum], widths: &[Width]) -> Data {
        self.append(op, arguments, widths).into_iter().map(Datum::Value).collect()
    }

    /// Reads a parameter in the entry block, so that it is available everywhere.
    pub fn parameter(&mut self, position: usize, width: Width) -> Value {
        let (op, result) = (Op::Parameter(position as u32), self.kernel.body.new_value(width));
        let (arguments, results) = (Values::new(), Values::from_slice(&[result]));
        let instruction = Instruction { op, arguments, results, span: self.kernel.span };
        self.kernel.body.blocks[0].instructions.push(instruction);
        result
    }

    pub fn pure(&mut self, op: Op, arguments: &[Datum], width: Width) -> Datum {
        let constants: Option<SmallVec<[u64; 3]>> =
            arguments.iter().map(|it| it.constant()).collect();
        match constants.and_then(|constants| fold::apply(&op, &constants)) {
            Some(bits) => Datum::Constant(bits, width),
            None => self.emit(op, arguments, &[width])[0],
        }
    }

    pub fn unary(&mut self, op: Unary, num: Num, a: Datum) -> Datum {
        self.pure(Op::Unary(op, num), &[a], num.width())
    }

    pub fn binary(&mut self, op: Binary, num: Num, a: Datum, b: Datum) -> Datum {
        use Binary::{Add, Or, Shl, Shr, Sub, Xor};
        let moved = |offset: i64, by: u64| offset.wrapping_add(by as i64);
        let result = match (op, a, b) {
            _ if num.is_float() => return self.pure(Op::Binary(op, num), &[a, b], num.width()),
            (Add | Sub | Or | Xor | Shl | Shr, _, Datum::Constant(0, _)) => a,
            (Add, Datum::Address(at, offset), Datum::Constant(by, _)) => {
                Datum::Address(at, moved(offset, by))
            }
            // Compilers write a sum like this where the variable's alignment leaves room.
            (Or, Datum::Address(at, offset), Datum::Constant(by, _))
                if by < self.kernel.variables[at.0 as usize].align.into() =>
            {
                Datum::Address(at, offset | by as i64)
            }
            (Add, Datum::InParameter(at, offset), Datum::Constant(by, _)) => {
                Datum::InParameter(at, moved(offset, by))
            }
            _ => self.pure(Op::Binary(op, num), &[a, b], num.width()),
        };
        match (op, self.array_of(a), self.array_of(b)) {
            (Add | Sub, Some(array), None) | (Add, None, Some(array)) => self.within(array, result),
            _ => result,
        }
    }

    /// An unsigned operation with a constant.
    pub fn with(&mut self, op: Binary, a: Datum, constant: u64) -> Datum {
        let width = self.width(a);
        let bits = if width == Width::W32 { constant & 0xffff_ffff } else { constant };
        self.binary(op, width.unsigned(), a, Datum::Constant(bits, width))
    }

    /// An unsigned operation in the width of its operands.
    pub fn unsigned(&mut self, op: Binary, a: Datum, b: Datum) -> Datum {
        self.binary(op, self.width(a).unsigned(), a, b)
    }

    /// `length` bits from bit `start`.
    pub fn field(&mut self, whole: Datum, start: u32, length: u32) -> Datum {
        let shifted = self.with(Binary::Shr, whole, start.into());
        self.with(Binary::And, shifted, (1 << length) - 1)
    }

    pub fn compare(&mut self, op: Compare, num: Num, a: Datum, b: Datum) -> Datum {
        self.pure(Op::Compare(op, num), &[a, b], Width::W32)
    }

    /// An unsigned comparison with a constant.
    pub fn is(&mut self, a: Datum, op: Compare, constant: u64) -> Datum {
        let width = self.width(a);
        self.compare(op, width.unsigned(), a, Datum::Constant(constant, width))
    }

    pub fn convert(&mut self, from: Num, to: Num, a: Datum) -> Datum {
        let keeps_bits = !from.is_float() && !to.is_float();
        // An address in a parameter may pass through 32 bits, and is never needed as a number.
        let is_symbolic = matches!(a, Datum::InParameter(..));
        if from == to || keeps_bits && (from.width() == to.width() || is_symbolic) {
            return a;
        }
        let result = self.pure(Op::Convert { from, to }, &[a], to.width());
        self.array_of(a).filter(|_| keeps_bits).map_or(result, |array| self.within(array, result))
    }

    pub fn select(&mut self, condition: Datum, a: Datum, b: Datum) -> Datum {
        match condition.constant() {
            Some(0) => b,
            Some(_) => a,
            None => self.pure(Op::Select, &[condition, a, b], self.width(a)),
        }
    }

    /// The variable that a pointer or an offset was made from.
    pub fn array_of(&self, datum: Datum) -> Option<VariableId> {
        match datum {
            Datum::Address(variable, _) => Some(variable),
            Datum::Value(value) => self.arrays.get(&value).copied(),
            Datum::Constant(..) | Datum::InParameter(..) => None,
        }
    }

    /// Notes what a pointer or an offset was made from, and gives it back.
    pub fn within(&mut self, array: VariableId, datum: Datum) -> Datum {
        if let Datum::Value(value) = datum {
            self.arrays.insert(value, array);
        }
        datum
    }

    /// A half as a float. Other values stay as they are.
    pub fn widen(&mut self, datum: Datum, from: Scalar) -> Datum {
        match from {
            Scalar::F16 => self.unary(Unary::FromHalf, Num::F32, datum),
            Scalar::Bf16 => self.unary(Unary::FromBfloat, Num::F32, datum),
            _ => datum,
        }
    }

    /// A float as a half, or a 32-bit integer as a smaller one. Other values stay as they are.
    pub fn narrow(&mut self, datum: Datum, to: Scalar) -> Datum {
        match to {
            Scalar::Bool => self.with(Binary::And, datum, 1),
            Scalar::I8 => self.unary(Unary::SignExtend8, Num::I32, datum),
            Scalar::I16 => self.unary(Unary::SignExtend16, Num::I32, datum),
            Scalar::U8 => self.with(Binary::And, datum, 0xff),
            Scalar::U16 => self.with(Binary::And, datum, 0xffff),
            Scalar::F16 => self.unary(Unary::ToHalf, Num::F32, datum),
            Scalar::Bf16 => self.unary(Unary::ToBfloat, Num::F32, datum),
            _ => datum,
        }
    }

    pub fn resize(&mut self, datum: Datum, is_signed: bool, to: Width) -> Datum {
        let from = self.width(datum);
        let source = if is_signed && from == Width::W32 { Num::I32 } else { from.unsigned() };
        self.convert(source, to.unsigned(), datum)
    }

    /// Brings bits to the width and the extension that `ty` has in a register.
    pub fn fit(&mut self, datum: Datum, ty: Type) -> Datum {
        let datum = self.resize(datum, false, ty.width());
        match ty.scalar {
            _ if ty.bytes() >= 4 => datum,
            Scalar::F16 | Scalar::Bf16 => self.narrow(datum, Scalar::U16),
            integer => self.narrow(datum, integer),
        }
    }

    /// Lays values of so many bytes side by side, the first lowest.
    pub fn pack(&mut self, pieces: &[Datum], bytes: u32, width: Width) -> Datum {
        let mut packed = Datum::Constant(0, width);
        for (&piece, at) in pieces.iter().zip(0..) {
            let piece = self.fit(piece, Type::of_bytes(bytes));
            let piece = self.resize(piece, false, width);
            let placed = self.with(Binary::Shl, piece, u64::from(at * 8 * bytes));
            packed = self.unsigned(Binary::Or, placed, packed);
        }
        packed
    }

    /// The `count` values of `ty` that lie side by side in `packed`.
    pub fn unpack(&mut self, packed: Datum, ty: Type, count: u32) -> Data {
        let piece = |at: u32| {
            let shifted = self.with(Binary::Shr, packed, (at * ty.bits()).into());
            self.fit(shifted, ty)
        };
        (0..count).map(piece).collect()
    }

    pub fn special(&mut self, special: Special) -> Datum {
        self.emit(Op::Special(special), &[], &[Width::W32])[0]
    }

    pub fn warp_in_block(&mut self) -> Datum {
        let mut thread = self.special(Special::ThreadIdx(2));
        for axis in [1, 0] {
            let [extent, inner] =
                [Special::BlockDim(axis), Special::ThreadIdx(axis)].map(|it| self.special(it));
            let start = self.unsigned(Binary::Mul, thread, extent);
            thread = self.unsigned(Binary::Add, start, inner);
        }
        self.with(Binary::Shr, thread, 5)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.kernel.variables.push(variable);
        VariableId(self.kernel.variables.len() as u32 - 1)
    }

    pub fn site(&mut self, object_size: u32, is_store: bool) -> SiteId {
        self.find_site(object_size, is_store, false)
    }

    /// A site whose accesses do not go through the load-store unit.
    pub fn bypassing_site(&mut self, object_size: u32, is_store: bool) -> SiteId {
        self.find_site(object_size, is_store, true)
    }

    fn find_site(&mut self, object_size: u32, is_store: bool, bypasses: bool) -> SiteId {
        let (span, sites) = (self.span, &mut self.kernel.sites);
        *self.sites.entry((span, object_size, is_store, bypasses)).or_insert_with(|| {
            sites.push(Site {
                span,
                object_size,
                bypasses_load_store_unit: bypasses,
                ..Site::default()
            });
            SiteId(sites.len() as u32 - 1)
        })
    }

    pub fn string(&mut self, text: String) -> u32 {
        self.operations += text.len() / 8;
        self.kernel.strings.push(text);
        self.kernel.strings.len() as u32 - 1
    }

    /// Records the first use of something that devices before `since` lack.
    pub fn feature(&mut self, name: String, since: u8) {
        match self.kernel.features.iter_mut().find(|known| known.name == name) {
            Some(known) => known.since = known.since.max(since),
            None => self.kernel.features.push(Feature { name, span: self.span, since }),
        }
    }
}
