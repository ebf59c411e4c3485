//! The simulated address space. Each array has a window of its own, with its base in the middle, so
//! an address tells which array it came from even when it is out of bounds.

use warplens_ir::{BLOCK_TAG, BLOCK_TAG_SHIFT};

const WINDOW_BITS: u32 = 48;
pub const WINDOW: u64 = 1 << WINDOW_BITS;
const MIDDLE: u64 = WINDOW / 2;

/// Offset 0 of a block's shared memory, for pointers that were made from a bare offset.
pub const SHARED_WINDOW: u64 = WINDOW | MIDDLE;
const FIRST_ARRAY: u64 = 2;

pub fn of(array: u32, offset: i64) -> u64 {
    ((u64::from(array) + FIRST_ARRAY) << WINDOW_BITS | MIDDLE).wrapping_add_signed(offset)
}

pub fn window_start(address: u64) -> u64 {
    address & !(WINDOW - 1)
}

pub fn same_window(a: u64, b: u64) -> bool {
    (a ^ b) >> WINDOW_BITS == 0
}

/// The array whose window this is. It need not exist.
pub fn array(address: u64) -> u32 {
    (address >> WINDOW_BITS).wrapping_sub(FIRST_ARRAY) as u32
}

/// From the base of its window.
pub fn offset(address: u64) -> i64 {
    (address & (WINDOW - 1)) as i64 - MIDDLE as i64
}

/// Shared and local addresses are 32 bits on the hardware, so an index that wrapped comes back.
pub fn narrowed(address: u64) -> u64 {
    (window_start(address) | MIDDLE).wrapping_add_signed((address as i32).into())
}

/// The tag of a block's shared memory. Ranks past every cluster share one.
pub fn tag_of_rank(rank: u64) -> u64 {
    ((rank + 1) << BLOCK_TAG_SHIFT).min(BLOCK_TAG.into())
}

/// An address in shared memory without its tag, and the rank that the tag names.
pub fn untagged(address: u64) -> (u64, Option<u32>) {
    let tag = if (address as i32) < 0 { 0 } else { address as u32 & BLOCK_TAG };
    (narrowed(address) - u64::from(tag), (tag >> BLOCK_TAG_SHIFT).checked_sub(1))
}
