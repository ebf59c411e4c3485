//! Which bits of a value can be 1. That gives its sign, a bound and its alignment.

use warplens_ir::{Async, BLOCK_TAG, Binary, Num, Op, Special, Unary, Width};

pub fn all(width: Width) -> u64 {
    if width == Width::W32 { u32::MAX.into() } else { u64::MAX }
}

pub fn sign(width: Width) -> u64 {
    all(width) ^ (all(width) >> 1)
}

/// The lowest `count` bits.
pub fn low(count: u32) -> u64 {
    u64::MAX.checked_shl(count).map_or(u64::MAX, |high| !high)
}

/// The bits of numbers up to `limit` that are multiples of `1 << alignment`.
fn up_to(limit: u64, alignment: u32) -> u64 {
    low(64 - limit.leading_zeros()) & !low(alignment)
}

/// The bits that the result of `op` can have, given those of its arguments and the second
/// argument's value if that is a constant.
pub fn possible(op: &Op, width: Width, [a, b, c]: [u64; 3], constant: Option<u64>) -> u64 {
    let bits = match *op {
        Op::Const(bits) => bits,
        Op::Special(Special::ThreadIdx(2)) => 63,
        Op::Special(Special::ThreadIdx(_)) => 1023,
        Op::Special(Special::BlockDim(_)) => 2047,
        Op::Special(Special::BlockIdx(0) | Special::GridDim(0)) => low(31),
        Op::Special(Special::BlockIdx(_) | Special::GridDim(_)) => low(16),
        Op::Special(Special::Lane) => 31,
        Op::Special(Special::HasCluster) | Op::IsShared | Op::Compare(..) => 1,
        Op::Async(Async::TestBarrier { .. }) => 1,
        Op::TagOf | Op::TagOfRank => BLOCK_TAG.into(),
        Op::Select => b | c,
        Op::Load(access) => low(8 * u32::from(access.bytes)),
        Op::Unary(Unary::ToHalf | Unary::ToBfloat, _) => low(16),
        Op::Unary(Unary::CountOnes | Unary::LeadingZeros, _) => 127,
        Op::Unary(Unary::Negate, num) if !num.is_float() => !low(a.trailing_zeros()),
        Op::Convert { from, to } if !from.is_float() && !to.is_float() => {
            if from == Num::I32 {
                Width::W32.signed_value(a) as u64
            } else {
                a
            }
        }
        Op::Binary(op, num) if !num.is_float() => binary(op, num, a, b, constant),
        _ => u64::MAX,
    };
    bits & all(width)
}

fn binary(op: Binary, num: Num, a: u64, b: u64, constant: Option<u64>) -> u64 {
    let (a_zeros, b_zeros) = (a.trailing_zeros(), b.trailing_zeros());
    let positive = !num.is_signed() || (a | b) & sign(num.width()) == 0;
    match (op, constant) {
        (Binary::Add, _) if a & b == 0 => a | b,
        (Binary::Add, _) => up_to(a.saturating_add(b), a_zeros.min(b_zeros)),
        (Binary::Sub, _) => !low(a_zeros.min(b_zeros)),
        (Binary::Mul, _) => up_to(a.saturating_mul(b), a_zeros + b_zeros),
        (Binary::And, _) => a & b,
        (Binary::Shl | Binary::Shr, Some(count)) => {
            warplens_ir::fold::binary(op, num, a, count).unwrap_or(u64::MAX)
        }
        (Binary::Shl, None) => !low(a_zeros),
        (Binary::Div, Some(divisor @ 1..)) if positive => up_to(a / divisor, 0),
        (Binary::Rem, Some(divisor @ 1..)) if positive => {
            up_to(a.min(divisor - 1), a_zeros.min(b_zeros))
        }
        (Binary::Shr | Binary::Div, _) if positive => up_to(a, 0),
        (Binary::Rem | Binary::Min, _) if positive => up_to(a.min(b), a_zeros.min(b_zeros)),
        (Binary::Rem, _) => !low(a_zeros.min(b_zeros)),
        (Binary::Or | Binary::Xor | Binary::Min | Binary::Max, _) => a | b,
        _ => u64::MAX,
    }
}
