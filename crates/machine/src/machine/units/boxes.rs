//! Which bytes a bulk copy moves, and where each goes.

use alloc::vec::Vec;

use warplens_ir::tensor_map::{AXES, DataType, Swizzle, TensorMap};

use super::landing::{CHUNK, Words};

/// Up to 16 bytes that lie together at both ends.
#[derive(Clone, Copy)]
pub struct Chunk {
    /// The offset in shared memory, and the address at the other end.
    pub near: u32,
    pub far: u64,
    /// Those from its start that are inside the tensor.
    pub bytes: u32,
}

pub fn of_run(near: u32, far: u64, bytes: u32) -> Vec<Chunk> {
    let chunk = |at: u32| Chunk { near: near + at, far: far.wrapping_add(at.into()), bytes: CHUNK };
    (0..bytes).step_by(CHUNK as usize).map(chunk).collect()
}

/// The elements that a box takes along each axis. Along the first it takes them all.
fn counts(map: &TensorMap) -> [u32; AXES] {
    core::array::from_fn(|axis| match axis {
        0 => map.box_extents[0],
        _ if axis < map.rank => map.box_extents[axis].div_ceil(map.element_strides[axis]),
        _ => 1,
    })
}

fn row_bytes(map: &TensorMap) -> u32 {
    counts(map)[0] * map.element.scalar().size()
}

/// A row takes the whole width of its swizzle, even if it is shorter.
fn pitch(map: &TensorMap) -> u32 {
    if map.swizzle == Swizzle::None { row_bytes(map) } else { map.swizzle.span() }
}

/// The shared memory that a box spans.
pub fn span(map: &TensorMap) -> u64 {
    counts(map)[1..].iter().fold(pitch(map).into(), |bytes: u64, &count| bytes * u64::from(count))
}

/// The box whose first element is at `corner`, which starts a chunk.
pub fn of_box(map: &TensorMap, corner: [i64; AXES], near: u32) -> Vec<Chunk> {
    let (counts, size) = (counts(map), i64::from(map.element.scalar().size()));
    let (row_bytes, pitch) = (row_bytes(map), pitch(map));
    let mut chunks = Vec::new();
    for row in 0..counts[1..].iter().product() {
        let (mut rest, mut start, mut is_inside) = (row, map.address, true);
        for axis in 1..map.rank {
            let at = corner[axis] + i64::from(rest % counts[axis] * map.element_strides[axis]);
            is_inside &= (0..map.extents[axis].into()).contains(&at);
            start = start.wrapping_add(map.strides[axis - 1].wrapping_mul(at as u64));
            rest /= counts[axis];
        }
        for along in (0..row_bytes).step_by(CHUNK as usize) {
            let byte = corner[0] * size + i64::from(along);
            let left =
                if is_inside && byte >= 0 { i64::from(map.extents[0]) * size - byte } else { 0 };
            chunks.push(Chunk {
                near: map.swizzle.apply(near + row * pitch + along),
                far: start.wrapping_add_signed(byte),
                bytes: left.clamp(0, CHUNK.into()) as u32,
            });
        }
    }
    chunks
}

/// What a load makes of a chunk, of which the first `bytes` are inside the tensor.
pub fn loaded(map: &TensorMap, mut words: Words, bytes: u32) -> Words {
    const NAN: u32 = 0x7ff7_7ff7;
    if matches!(map.element, DataType::Tf32 | DataType::Tf32FlushToZero) {
        words = words.map(rounded_to_tf32);
    }
    let fill = if map.fills_with_nan { NAN } else { 0 };
    for (word, first) in words.iter_mut().zip((0..).step_by(4)).filter(|_| bytes < CHUNK) {
        let kept = u32::MAX.unbounded_shr(32 - 8 * bytes.saturating_sub(first).min(4));
        *word = *word & kept | fill & !kept;
    }
    words
}

fn rounded_to_tf32(bits: u32) -> u32 {
    const DROPPED: u32 = 13;
    if f32::from_bits(bits).is_nan() {
        return 0x7fff_e000;
    }
    let half = (1 << (DROPPED - 1)) - 1 + (bits >> DROPPED & 1);
    (bits + half) >> DROPPED << DROPPED
}
