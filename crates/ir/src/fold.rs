//! What each arithmetic operation means for one lane. Constant folding and the simulator both use
//! it. Values are bits, with the upper half of a 32-bit value 0. Every NaN that an operation makes
//! is the canonical one, so that all targets agree.

use half::{bf16, f16};

use crate::{BLOCK_TAG, Binary, Compare, Math, Num, Op, Unary, Width, directed};

/// The result of a pure operation, or `None` for any other and for a division by zero.
pub fn apply(op: &Op, arguments: &[u64]) -> Option<u64> {
    let padded = || [0, 1, 2].map(|at| arguments.get(at).copied().unwrap_or(0));
    match (op, arguments) {
        (&Op::Const(bits), _) => Some(bits),
        (&Op::Unary(op, num), &[a]) => Some(unary(op, num, a)),
        (&Op::Binary(op, num), &[a, b]) => binary(op, num, a, b),
        (&Op::Compare(op, num), &[a, b]) => Some(compare(op, num, a, b).into()),
        (&Op::Convert { from, to }, &[a]) => Some(convert(from, to, a)),
        (Op::TagOf, &[address]) => Some(address & u64::from(BLOCK_TAG)),
        (Op::Select, &[condition, a, b]) => Some(if condition != 0 { a } else { b }),
        (&Op::Math(function, num), _) => Some(math(function, num, padded())),
        (&Op::Directed(operation, rounding, num), _) => {
            Some(directed::apply(operation, rounding, num, padded()))
        }
        _ => None,
    }
}

#[inline]
pub fn from_f32(value: f32) -> u64 {
    if value.is_nan() { 0x7fff_ffff } else { value.to_bits().into() }
}

#[inline]
pub fn from_f64(value: f64) -> u64 {
    if value.is_nan() { 0x7ff8_0000_0000_0000 } else { value.to_bits() }
}

#[inline]
pub(crate) fn float(num: Num, bits: u64) -> f64 {
    if num == Num::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Rounding a `double` result again is exact for `float` `+ - * /` and square roots.
#[inline]
fn from_float(num: Num, value: f64) -> u64 {
    if num == Num::F32 { from_f32(value as f32) } else { from_f64(value) }
}

#[inline]
fn signed(num: Num, bits: u64) -> i64 {
    num.width().signed_value(bits)
}

#[inline]
fn wrap(num: Num, bits: u64) -> u64 {
    if num.width() == Width::W32 { bits & 0xffff_ffff } else { bits }
}

#[inline]
fn bit_count(num: Num) -> u32 {
    if num.width() == Width::W32 { 32 } else { 64 }
}

#[inline]
pub fn unary(op: Unary, num: Num, a: u64) -> u64 {
    let sign = 1 << (bit_count(num) - 1);
    let unused = 64 - bit_count(num);
    let bits = match op {
        Unary::Negate if num.is_float() => a ^ sign,
        Unary::Abs if num.is_float() => a & !sign,
        Unary::Negate => a.wrapping_neg(),
        Unary::Abs if num.is_signed() => signed(num, a).unsigned_abs(),
        Unary::Abs => a,
        Unary::Not => !a,
        Unary::SignExtend8 => a as i8 as u64,
        Unary::SignExtend16 => a as i16 as u64,
        Unary::CountOnes => a.count_ones().into(),
        Unary::LeadingZeros => (a.leading_zeros() - unused).into(),
        Unary::ReverseBits => a.reverse_bits() >> unused,
        Unary::ToHalf | Unary::ToBfloat if f32::from_bits(a as u32).is_nan() => 0x7fff,
        Unary::ToHalf => f16::from_f32(f32::from_bits(a as u32)).to_bits().into(),
        Unary::ToBfloat => bf16::from_f32(f32::from_bits(a as u32)).to_bits().into(),
        Unary::FromHalf => from_f32(f16::from_bits(a as u16).to_f32()),
        Unary::FromBfloat => from_f32(bf16::from_bits(a as u16).to_f32()),
    };
    wrap(num, bits)
}

/// `None` for an integer division by zero.
#[inline]
pub fn binary(op: Binary, num: Num, a: u64, b: u64) -> Option<u64> {
    if num.is_float()
        && let Some(value) = float_binary(op, float(num, a), float(num, b))
    {
        return Some(from_float(num, value));
    }
    let (x, y, bits) = (signed(num, a), signed(num, b), bit_count(num));
    let result = match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div | Binary::Rem if b == 0 => return None,
        Binary::Div if num.is_signed() => x.wrapping_div(y) as u64,
        Binary::Rem if num.is_signed() => x.wrapping_rem(y) as u64,
        Binary::Div => a / b,
        Binary::Rem => a % b,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shr if num.is_signed() => (x >> b.min(63)) as u64,
        Binary::Shl | Binary::Shr if b >= bits.into() => 0,
        Binary::Shl => a << b,
        Binary::Shr => a >> b,
        Binary::Min if num.is_signed() => x.min(y) as u64,
        Binary::Max if num.is_signed() => x.max(y) as u64,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::MulHigh if num.is_signed() => ((i128::from(x) * i128::from(y)) >> bits) as u64,
        Binary::MulHigh => ((u128::from(a) * u128::from(b)) >> bits) as u64,
    };
    Some(wrap(num, result))
}

#[inline]
fn float_binary(op: Binary, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Rem => libm::fmod(a, b),
        Binary::Min => libm::fminimum_num(a, b),
        Binary::Max => libm::fmaximum_num(a, b),
        _ => return None,
    })
}

#[inline]
pub fn compare(op: Compare, num: Num, a: u64, b: u64) -> bool {
    match num {
        Num::F32 | Num::F64 => holds(op, float(num, a), float(num, b)),
        Num::I32 | Num::I64 => holds(op, signed(num, a), signed(num, b)),
        Num::U32 | Num::U64 => holds(op, a, b),
    }
}

#[inline]
fn holds<T: PartialOrd>(op: Compare, a: T, b: T) -> bool {
    match op {
        Compare::Eq => a == b,
        Compare::Ne => a != b,
        Compare::Lt => a < b,
        Compare::Le => a <= b,
        Compare::Gt => a > b,
        Compare::Ge => a >= b,
    }
}

#[inline]
pub fn convert(from: Num, to: Num, a: u64) -> u64 {
    macro_rules! cast {
        ($value:expr) => {
            match to {
                Num::I32 => u64::from($value as i32 as u32),
                Num::U32 => u64::from($value as u32),
                Num::I64 => $value as i64 as u64,
                Num::U64 => $value as u64,
                Num::F32 => from_f32($value as f32),
                Num::F64 => from_f64($value as f64),
            }
        };
    }
    match from {
        // As measured on Hopper.
        Num::F32 | Num::F64 if !to.is_float() && float(from, a).is_nan() => {
            if (from, to.width()) == (Num::F32, Width::W32) { 0 } else { 1 << (bit_count(to) - 1) }
        }
        Num::F32 | Num::F64 => cast!(float(from, a)),
        Num::I32 | Num::I64 => cast!(signed(from, a)),
        Num::U32 | Num::U64 => cast!(a),
    }
}

/// `float` functions are computed in `double` and rounded, which keeps one copy of each in wasm.
pub fn math(function: Math, num: Num, arguments: [u64; 3]) -> u64 {
    let [a, b, c] = arguments.map(|bits| float(num, bits));
    let value = match function {
        Math::Sqrt => libm::sqrt(a),
        Math::Cbrt => libm::cbrt(a),
        Math::Exp => libm::exp(a),
        Math::Exp2 => libm::pow(2.0, a),
        Math::Expm1 => libm::expm1(a),
        Math::Log => libm::log(a),
        Math::Log2 => libm::log2(a),
        Math::Log10 => libm::log10(a),
        Math::Log1p => libm::log1p(a),
        Math::Sin => libm::sin(a),
        Math::Cos => libm::cos(a),
        Math::Tan => libm::tan(a),
        Math::Asin => libm::asin(a),
        Math::Acos => libm::acos(a),
        Math::Atan => libm::atan(a),
        Math::Sinh => libm::sinh(a),
        Math::Cosh => libm::cosh(a),
        Math::Tanh => libm::tanh(a),
        Math::Erf => libm::erf(a),
        Math::Erfc => libm::erfc(a),
        Math::Floor => libm::floor(a),
        Math::Ceil => libm::ceil(a),
        Math::Trunc => libm::trunc(a),
        Math::Round => libm::round(a),
        Math::Rint => libm::rint(a),
        Math::Pow => libm::pow(a, b),
        Math::Atan2 => libm::atan2(a, b),
        Math::Fma if num == Num::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        Math::Fma => libm::fma(a, b, c),
    };
    from_float(num, value)
}
