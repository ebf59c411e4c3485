//! Numbers to and from the bits that memory holds.

use warplens_ir::{Element, Num, Scalar, Unary, fold};
use warplens_model::Number;

/// As a register holds it, converted as C would.
#[inline]
pub fn encode(scalar: Scalar, number: Number) -> u64 {
    let float = number.to_f64();
    let single = fold::from_f32(float as f32);
    let integer = match number {
        Number::Signed(value) => value as u64,
        Number::Unsigned(value) => value,
        Number::Float(value) => value as i128 as u64,
    };
    match scalar {
        Scalar::Bool => (float != 0.0).into(),
        Scalar::I8 => fold::unary(Unary::SignExtend8, Num::I32, integer),
        Scalar::I16 => fold::unary(Unary::SignExtend16, Num::I32, integer),
        Scalar::F16 => fold::unary(Unary::ToHalf, Num::F32, single),
        Scalar::Bf16 => fold::unary(Unary::ToBfloat, Num::F32, single),
        Scalar::F32 => single,
        Scalar::F64 => fold::from_f64(float),
        _ => integer & u64::MAX >> (64 - 8 * scalar.size()),
    }
}

pub fn decode(scalar: Scalar, bits: u64) -> Number {
    let single = |bits: u64| Number::Float(f32::from_bits(bits as u32).into());
    let unused = 64 - 8 * scalar.size();
    match scalar {
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => {
            Number::Signed((bits << unused) as i64 >> unused)
        }
        Scalar::F16 => single(fold::unary(Unary::FromHalf, Num::F32, bits)),
        Scalar::Bf16 => single(fold::unary(Unary::FromBfloat, Num::F32, bits)),
        Scalar::F32 => single(bits),
        Scalar::F64 => Number::Float(f64::from_bits(bits)),
        _ => (bits << unused >> unused).into(),
    }
}

/// Reads `size` bytes at any offset. What lies past the end is 0.
pub fn read(words: &[u32], offset: usize, size: u32) -> u64 {
    let byte = |at: usize| words.get(at / 4).map_or(0, |word| word.to_le_bytes()[at % 4]);
    (offset..offset + size as usize).rev().fold(0, |bits, at| bits << 8 | u64::from(byte(at)))
}

/// Writes `size` bytes at any offset, as far as they fit.
#[inline]
pub fn write(words: &mut [u32], offset: i64, size: u32, bits: u64) {
    let whole = usize::try_from(offset).ok().filter(|at| size == 4 && at.is_multiple_of(4));
    if let Some(word) = whole.and_then(|at| words.get_mut(at / 4)) {
        return *word = bits as u32;
    }
    for (at, byte) in (offset..).zip(&bits.to_le_bytes()[..size as usize]) {
        if let Some(word) = usize::try_from(at).ok().and_then(|at| words.get_mut(at / 4)) {
            let shift = at % 4 * 8;
            *word = *word & !(0xff << shift) | u32::from(*byte) << shift;
        }
    }
}

/// As [`read`], for up to 16 bytes.
pub fn read_wide(words: &[u32], offset: usize, size: u8) -> u128 {
    let bytes = (offset..offset + usize::from(size)).rev().map(|at| read(words, at, 1));
    bytes.fold(0, |bits, byte| bits << 8 | u128::from(byte))
}

/// As [`write`], for up to 16 bytes.
pub fn write_wide(words: &mut [u32], offset: usize, size: u8, bits: u128) {
    for (at, byte) in (offset as i64..).zip(bits.to_le_bytes()).take(size.into()) {
        write(words, at, 1, byte.into());
    }
}

/// The byte offset and the type of the scalar at a position in an array of elements.
#[inline]
pub fn at_position(element: &Element, position: i64) -> (i64, Scalar) {
    if let [(0, scalar)] = element.scalars[..] {
        return (position * i64::from(element.size), scalar);
    }
    let count = element.scalars.len() as i64;
    let (offset, scalar) = element.scalars[position.rem_euclid(count) as usize];
    (position.div_euclid(count) * i64::from(element.size) + i64::from(offset), scalar)
}

/// The position of the first scalar that ends after a byte offset.
pub fn position_at(element: &Element, offset: i64) -> i64 {
    let size = i64::from(element.size);
    let within = offset.rem_euclid(size) as u32;
    let before =
        element.scalars.partition_point(|&(start, scalar)| start + scalar.size() <= within);
    offset.div_euclid(size) * element.scalars.len() as i64 + before as i64
}
