//! Atomics. Lanes take effect one after another, the lowest first.

use warplens_hardware::lanes;
use warplens_ir::{Atomic, Binary, Num, Scalar, fold};

use crate::{
    memory::transfer::{Data, Places},
    scalar,
    warp::rows::join,
};

/// `data` holds the operands, and gets the old values. Gives the lanes that changed memory.
pub fn apply(
    (op, scalar): (Atomic, Scalar),
    words: &mut [u32],
    places: Places,
    data: &mut Data,
) -> u32 {
    let width = u32::from(places.width);
    if width > scalar.size() {
        return apply_to_vectors(op, scalar, words, places, data);
    }
    let mask = u64::MAX >> (64 - 8 * width);
    let mut changed = 0;
    for lane in lanes(places.lanes) {
        let operand = |at: usize| match width {
            8 => join(data[2 * at][lane], data[2 * at + 1][lane]),
            _ => u64::from(data[at][lane]) & mask,
        };
        let (old, given) = (scalar::read(words, places.byte(lane), width), operand(0));
        let new = match op {
            Atomic::CompareAndSwap if old == given => operand(1),
            _ => combined(op, scalar, old, given),
        } & mask;
        scalar::write(words, places.byte(lane) as i64, width, new);
        changed |= u32::from(new != old) << lane;
        (data[0][lane], data[1][lane]) = (old as u32, (old >> 32) as u32);
    }
    changed
}

/// What memory holds afterwards, unless a compare-and-swap succeeds.
#[inline]
pub fn combined(op: Atomic, scalar: Scalar, old: u64, given: u64) -> u64 {
    match op {
        Atomic::Apply(op) => arithmetic(op, scalar, old, given),
        Atomic::Exchange => given,
        Atomic::CompareAndSwap => old,
        Atomic::Increment if old >= given => 0,
        Atomic::Increment => old + 1,
        Atomic::Decrement if old == 0 || old > given => given,
        Atomic::Decrement => old - 1,
    }
}

/// Each element of a lane's vector is updated on its own.
fn apply_to_vectors(
    op: Atomic,
    scalar: Scalar,
    words: &mut [u32],
    places: Places,
    data: &mut Data,
) -> u32 {
    let (Atomic::Apply(op), size) = (op, scalar.size()) else { return 0 };
    let (mask, mut changed) = (u32::MAX >> (32 - 8 * size), 0);
    for lane in lanes(places.lanes) {
        for byte in (0..usize::from(places.width)).step_by(size as usize) {
            let (register, shift) = (&mut data[byte / 4][lane], 8 * (byte % 4));
            let old = scalar::read(words, places.byte(lane) + byte, size);
            let new = arithmetic(op, scalar, old, (*register >> shift & mask).into());
            scalar::write(words, (places.byte(lane) + byte) as i64, size, new);
            changed |= u32::from(new != old) << lane;
            *register = *register & !(mask << shift) | (old as u32) << shift;
        }
    }
    changed
}

fn arithmetic(op: Binary, scalar: Scalar, a: u64, b: u64) -> u64 {
    let num = match scalar {
        Scalar::F16 | Scalar::Bf16 => {
            let [a, b] = [a, b].map(|bits| scalar::decode(scalar, bits).to_f64().to_bits());
            let result = arithmetic(op, Scalar::F64, a, b);
            return scalar::encode(scalar, scalar::decode(Scalar::F64, result));
        }
        Scalar::F32 => Num::F32,
        Scalar::F64 => Num::F64,
        Scalar::I32 => Num::I32,
        Scalar::I64 => Num::I64,
        _ => Num::U64,
    };
    fold::binary(op, num, a, b).unwrap_or(a)
}
