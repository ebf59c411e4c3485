//! The arithmetic of `wgmma`, for one warp's 16 rows. They lie in its registers as those of
//! `mma.sync` do.

use alloc::{vec, vec::Vec};

use warplens_ir::{Product, Scalar};

use super::landing::{CHUNK, chunk_at};
use crate::{
    bytecode::Row,
    machine::mma::{bits, element},
};

/// A matrix in shared memory, as its descriptor gives it. It is made of tiles of 8 rows of 16 bytes.
pub struct Matrix {
    start: u32,
    /// The descriptor's leading and stride offsets, in bytes.
    leading: u32,
    stride: u32,
    /// The binary logarithm of how many tiles lie side by side in one row of the swizzle: 0 to 3.
    swizzle: u32,
    /// The row of the swizzle's pattern that it starts at.
    phase: u32,
    /// Whether a tile's rows run along M or N instead of K.
    is_transposed: bool,
}

impl Matrix {
    pub fn new(descriptor: u64, is_transposed: bool) -> Self {
        let field = |at: u32, bits: u32| (descriptor >> at) as u32 & ((1 << bits) - 1);
        let [start, leading, stride] = [0, 16, 32].map(|at| CHUNK * field(at, 14));
        // Modes 1, 2 and 3 swizzle 128, 64 and 32 bytes.
        Self {
            start,
            leading,
            stride,
            swizzle: (4 - field(62, 2)) % 4,
            phase: field(49, 3),
            is_transposed,
        }
    }

    /// The offset of a row of the tile that is `across` tiles along M or N, and `deep` along K.
    fn offset(&self, across: u32, deep: u32, row: u32) -> u32 {
        // Tiles along a row fill the swizzle's width, and then go on by one of the two offsets.
        let (along, down, along_by, down_by) = match (self.is_transposed, self.swizzle) {
            (true, 0) => (across, deep, self.stride, self.leading),
            (true, _) => (across, deep, self.leading, self.stride),
            (false, _) => (deep, across, self.leading, self.stride),
        };
        let last = (1 << self.swizzle) - 1;
        let within = CHUNK * ((along & last) + (row << self.swizzle));
        let plain = self.start + within + (along >> self.swizzle) * along_by + down * down_by;
        plain ^ (CHUNK * ((plain >> 7).wrapping_sub(self.phase) & last))
    }

    /// The rows of the tiles for some lines of M or N: for each 8 lines and each row, both tiles along K.
    pub fn rows(&self, first: u32, lines: u32) -> Vec<u32> {
        let rows = (first..first + lines).flat_map(|line| [(line, 0), (line, 1)]);
        rows.map(|(line, deep)| self.offset(line / 8, deep, line % 8)).collect()
    }
}

/// The elements of an operand, with all its lines together for each place along K.
fn read(shared: &[u32], rows: &[u32], scalar: Scalar, is_transposed: bool) -> Vec<f64> {
    let (lines, in_word) = (rows.len() / 2, 4 / scalar.size() as usize);
    let mut elements = vec![0.0; 8 * in_word * lines];
    for (at, &offset) in rows.iter().enumerate() {
        let (line, deep, words) = (at / 2, at % 2, chunk_at(shared, offset));
        for along in 0..4 * in_word {
            let (line, k) = match is_transposed {
                true => (line / 8 * 8 + along, 8 * deep + line % 8),
                false => (line, 4 * in_word * deep + along),
            };
            elements[k * lines + line] = input(words[along / in_word], along % in_word, scalar);
        }
    }
    elements
}

/// The same for A in four registers.
fn unpack(registers: &[Row], scalar: Scalar) -> Vec<f64> {
    let in_word = 4 / scalar.size() as usize;
    let mut elements = vec![0.0; 8 * in_word * 16];
    for (tile, register) in registers.iter().enumerate() {
        for (lane, &word) in register.iter().enumerate() {
            for slot in 0..in_word {
                let k = (tile / 2 * 4 + lane % 4) * in_word + slot;
                elements[k * 16 + tile % 2 * 8 + lane / 4] = input(word, slot, scalar);
            }
        }
    }
    elements
}

/// The tensor cores ignore the bits that tf32 lacks.
fn input(word: u32, slot: usize, scalar: Scalar) -> f64 {
    element(if scalar == Scalar::F32 { word & !0 << 13 } else { word }, slot, scalar)
}

/// `a` and `b` are what [`Matrix::rows`] gives, and `arguments` the low rows of the operation's.
pub fn multiply(
    product: Product,
    shared: &[u32],
    a: Option<&[u32]>,
    b: &[u32],
    arguments: &[Row],
) -> Vec<Row> {
    let (n, [left, right]) = (usize::from(product.n), product.inputs);
    let a = match a {
        Some(rows) => read(shared, rows, left, product.transposed[0]),
        None => unpack(&arguments[Product::A..product.first_sum()], left),
    };
    let (b, sign) =
        (read(shared, b, right, product.transposed[1]), if product.negates { -1.0 } else { 1.0 });
    // Every product of two inputs is exact in an `f64`.
    let mut sums = vec![0.0; 16 * n];
    for (row, sums) in sums.chunks_mut(n).enumerate() {
        for (a, b) in a.chunks(16).zip(b.chunks(n)) {
            let factor = sign * a[row];
            sums.iter_mut().zip(b).for_each(|(sum, b)| *sum += factor * b);
        }
    }
    // A lane holds two neighbours of a row: in one register as halves, or else in two.
    let (scalar, accumulates) = (product.accumulator, &arguments[Product::ACCUMULATES]);
    let in_register = 4 / scalar.size() as usize;
    let register = |(register, old): (usize, &Row)| {
        core::array::from_fn(|lane| {
            (0..in_register).fold(0, |word, slot| {
                let nth = register * in_register + slot;
                let (row, column) =
                    (nth / 2 % 2 * 8 + lane / 4, nth / 4 * 8 + lane % 4 * 2 + nth % 2);
                let old =
                    if accumulates[lane] != 0 { element(old[lane], slot, scalar) } else { 0.0 };
                let sum = sums[row * n + column] + old;
                let sum = if product.saturates {
                    sum.clamp(i32::MIN.into(), i32::MAX.into())
                } else {
                    sum
                };
                word | bits(sum, scalar) << (16 * slot)
            })
        })
    };
    arguments[product.first_sum()..].iter().enumerate().map(register).collect()
}
