//! `mma.sync`: a small matrix product whose operands are spread over a warp's registers.
//!
//! A register is a tile of 8 lines, which are rows of A and C and columns of B, with four lanes
//! along each line. The tiles of A and C go down the rows first.

use half::{bf16, f16};
use warplens_ir::{Mma, Scalar, fold};

type Row = [u32; 32];

/// Up to 16 lines of up to 32 elements. Every product of two inputs is exact in an `f64`.
type Lines = [[f64; 32]; 16];

/// `arguments` are the registers of A, B and C, and `results` those of D.
pub(super) fn multiply(shape: Mma, arguments: &[Row], results: &mut [Row]) {
    let (m, k) = (usize::from(shape.m), usize::from(shape.k));
    let (a, rest) = arguments.split_at(m * k * shape.input.size() as usize / 128);
    let (b, c) = rest.split_at(rest.len() - results.len());
    let (a, b) = (lines(a, m, shape.input), lines(b, 8, shape.input));

    // A lane holds two neighbours of a row: in one register as halves, or else in two.
    let in_register = 4 / shape.accumulator.size() as usize;
    for (register, (d, c)) in results.iter_mut().zip(c).enumerate() {
        for lane in 0..32 {
            d[lane] = 0;
            for slot in 0..in_register {
                let nth = register * in_register + slot;
                let (row, column) = (&a[nth / 2 * 8 + lane / 4], &b[lane % 4 * 2 + nth % 2]);
                let products = row[..k].iter().zip(column).map(|(a, b)| a * b);
                let sum = products.sum::<f64>() + element(c[lane], slot, shape.accumulator);
                d[lane] |= bits(sum, shape.accumulator) << (16 * slot);
            }
        }
    }
}

fn lines(registers: &[Row], count: usize, scalar: Scalar) -> Lines {
    let (down, in_register) = (count / 8, 4 / scalar.size() as usize);
    // The tensor cores ignore the bits that tf32 lacks.
    let kept = if scalar == Scalar::F32 { !0 << 13 } else { !0 };
    let mut lines = [[0.0; 32]; 16];
    for (tile, register) in registers.iter().enumerate() {
        for (lane, &word) in register.iter().enumerate() {
            let line = &mut lines[tile % down * 8 + lane / 4];
            let first = (tile / down * 4 + lane % 4) * in_register;
            for slot in 0..in_register {
                line[first + slot] = element(word & kept, slot, scalar);
            }
        }
    }
    lines
}

pub(super) fn element(word: u32, slot: usize, scalar: Scalar) -> f64 {
    let bits = word >> (slot as u32 * 8 * scalar.size());
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::Bf16 => bf16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits).into(),
        Scalar::I8 => (bits as i8).into(),
        Scalar::U8 => (bits as u8).into(),
        _ => (bits as i32).into(),
    }
}

pub(super) fn bits(sum: f64, scalar: Scalar) -> u32 {
    match scalar {
        Scalar::F16 if sum.is_nan() => 0x7fff,
        Scalar::F16 => f16::from_f32(sum as f32).to_bits().into(),
        Scalar::F32 => fold::from_f32(sum as f32) as u32,
        _ => sum as i64 as u32,
    }
}
