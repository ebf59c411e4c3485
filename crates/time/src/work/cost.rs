//! The machine instructions that an operation of the IR becomes.
//!
//! The lengths of the longer sequences are those of nvcc's usual paths, rounded.

use warplens_hardware::LINE;
use warplens_ir::{
    Async, Binary, Instruction, Math, Num, Op, Scalar, Special, Unary, Value, Width,
};

use super::code::{Code, Memory};
use crate::units;

/// Instructions, and those among them that take each pipe.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub issued: f64,
    pub float: f64,
    pub double: f64,
    pub logic: f64,
    pub special: f64,
    pub shuffles: f64,
    pub tensor_products: f64,
    pub warpgroup_products: f64,
    pub unit_passes: f64,
}

impl Cost {
    /// Instructions that can take either of two pipes, or none.
    pub fn plain(issued: f64) -> Self {
        Self { issued, ..Self::default() }
    }

    fn logic(issued: f64) -> Self {
        Self { logic: issued, ..Self::plain(issued) }
    }

    /// Arithmetic in a type, with some steps through the unit for special functions.
    fn real(num: Num, steps: f64, special: f64) -> Self {
        let cost = Self { special, ..Self::plain(steps + special) };
        if num == Num::F64 { Self { double: steps, ..cost } } else { Self { float: steps, ..cost } }
    }

    pub fn add(&mut self, other: Self, times: f64) {
        self.issued += other.issued * times;
        self.float += other.float * times;
        self.double += other.double * times;
        self.logic += other.logic * times;
        self.special += other.special * times;
        self.shuffles += other.shuffles * times;
        self.tensor_products += other.tensor_products * times;
        self.warpgroup_products += other.warpgroup_products * times;
        self.unit_passes += other.unit_passes * times;
    }
}

pub fn of(code: &Code, instruction: &Instruction) -> Cost {
    if is_folded(code, instruction) {
        return Cost::default();
    }
    match instruction.op {
        Op::Const(_) | Op::SharedPointer => Cost::default(),
        // A block's coordinates and a kernel's arguments are each fetched once.
        Op::Special(Special::Clock) => Cost::plain(2.0),
        Op::Special(_) | Op::Parameter(_) | Op::Address(_) => Cost::plain(1.0),
        Op::Binary(op, num) if num.is_float() => match (op, num) {
            (Binary::Div | Binary::Rem, _) => Cost::real(num, 8.0, 1.0),
            (Binary::Min | Binary::Max, Num::F32) => Cost::logic(1.0),
            _ => Cost::real(num, 1.0, 0.0),
        },
        Op::Binary(op, num) => integer(code, instruction, op, num),
        // These are modifiers of an operand.
        Op::Unary(Unary::Negate | Unary::Abs, num) if num.is_float() => Cost::default(),
        Op::Unary(Unary::CountOnes | Unary::LeadingZeros | Unary::ReverseBits, _) => {
            Cost::real(Num::F32, 0.0, 1.0)
        }
        Op::Compare(_, Num::F64) => Cost::real(Num::F64, 1.0, 0.0),
        Op::Compare(_, num) => Cost::logic(words(num)),
        Op::Unary(..) | Op::Select => Cost::logic(1.0),
        Op::Convert { from, to } if from.is_float() || to.is_float() => Cost::real(to, 0.0, 1.0),
        Op::Convert { from, to } => Cost::plain(if words(to) > words(from) { 1.0 } else { 0.0 }),
        Op::Math(function, num) => math(function, num),
        Op::Shuffle(_) => Cost { shuffles: 1.0, ..Cost::plain(1.0) },
        Op::Mma(mma) => {
            let halves =
                if mma.input == Scalar::F32 { 2.0 } else { f64::from(mma.input.size()) / 2.0 };
            let products = f64::from(mma.m) * 8.0 * f64::from(mma.k);
            Cost { tensor_products: products * halves, ..Cost::plain(1.0) }
        }
        Op::Async(Async::Product(product)) => {
            // A warp has its own 16 rows of A, and the four of a group read B once for all.
            let (n, own_rows) =
                (f64::from(product.n), if product.has_a_in_registers { 0.0 } else { 16.0 });
            let unit_passes = (own_rows + n / 4.0) * 32.0 / LINE as f64;
            Cost { warpgroup_products: 16.0 * n * 16.0, unit_passes, ..Cost::plain(1.0) }
        }
        Op::Async(Async::Arrive { .. }) => {
            Cost { unit_passes: units::ARRIVAL_PASSES, ..Cost::plain(1.0) }
        }
        Op::Async(Async::TestBarrier { .. }) => {
            Cost { unit_passes: units::TEST_PASSES, ..Cost::plain(1.0) }
        }
        _ => Cost::plain(1.0),
    }
}

fn words(num: Num) -> f64 {
    if num.width() == Width::W64 { 2.0 } else { 1.0 }
}

fn integer(code: &Code, instruction: &Instruction, op: Binary, num: Num) -> Cost {
    // Addresses in shared memory have 32 bits.
    let is_on_chip = code.memory(instruction.results[0]) == Memory::OnChip;
    let words = if is_on_chip { 1.0 } else { words(num) };
    let by_constant = code.definitions.constant(instruction.arguments[1]);
    match op {
        Binary::Add | Binary::Sub => {
            Cost::plain(if fused_product(code, instruction).is_some() { 1.0 } else { words })
        }
        Binary::Mul | Binary::MulHigh => Cost::plain(2.0 * words - 1.0),
        Binary::Div | Binary::Rem => match by_constant {
            Some(divisor) if divisor.is_power_of_two() => {
                Cost::logic(words * if num.is_signed() { 3.0 } else { 1.0 })
            }
            Some(_) => Cost::plain(4.0 * words),
            // By way of a float's reciprocal, which is found only once for a divisor that stays.
            None if code.facts[instruction.arguments[1]].changes_in
                != code.facts[instruction.results[0]].changes_in =>
            {
                Cost::plain(9.0 * words)
            }
            None => Cost { special: 3.0, ..Cost::plain(18.0 * words) },
        },
        _ => Cost::logic(words),
    }
}

fn math(function: Math, num: Num) -> Cost {
    use Math::*;
    let (steps, special) = match function {
        Fma => return Cost::real(num, 1.0, 0.0),
        Floor | Ceil | Trunc | Round | Rint => return Cost::real(num, 0.0, 1.0),
        Exp2 => (3.0, 1.0),
        Sqrt | Exp => (7.0, 1.0),
        Tanh | Sinh | Cosh | Expm1 | Cbrt | Erf => (15.0, 2.0),
        Log | Log2 | Log10 | Log1p | Sin | Cos | Asin | Acos | Atan => (22.0, 1.0),
        Tan | Atan2 | Erfc | Pow => (45.0, 2.0),
    };
    // Doubles take polynomials of about twice the length.
    Cost::real(num, steps * words(num), special)
}

fn is_product(code: &Code, instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Binary(Binary::Mul, _) => true,
        Op::Binary(Binary::Shl, _) => code.definitions.constant(instruction.arguments[1]).is_some(),
        _ => false,
    }
}

/// The product that an addition takes in, to become one multiply-add.
fn fused_product(code: &Code, sum: &Instruction) -> Option<Value> {
    let is_made_here = |value: &Value| {
        code.facts[*value].changes_in == code.facts[sum.results[0]].changes_in
            && code.definitions.instruction(*value).is_some_and(|it| is_product(code, it))
    };
    let is_sum = matches!(sum.op, Op::Binary(Binary::Add | Binary::Sub, _));
    is_sum.then(|| sum.arguments.iter().copied().rfind(is_made_here)).flatten()
}

/// Whether everything that reads an instruction's result does its work for it.
pub fn is_folded(code: &Code, instruction: &Instruction) -> bool {
    let [result] = instruction.results[..] else { return false };
    let all_readers = |test: &dyn Fn(&Instruction) -> bool| {
        code.readers[result].iter().all(|reader| reader.is_some_and(test))
    };
    match instruction.op {
        _ if is_product(code, instruction) => {
            all_readers(&|reader| fused_product(code, reader) == Some(result))
        }
        // A multiply-add can widen its operands.
        Op::Convert { from, to } if !from.is_float() && !to.is_float() => {
            all_readers(&|reader| is_product(code, reader))
        }
        // An access adds a constant to its address.
        Op::Binary(Binary::Add, num) if !num.is_float() => {
            code.definitions.constant(instruction.arguments[1]).is_some()
                && all_readers(&|it| it.arguments[..it.op.pointer_count()].contains(&result))
        }
        _ => false,
    }
}
