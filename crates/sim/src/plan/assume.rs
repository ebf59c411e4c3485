//! Guesses for what neither the user nor the file says. They only have to make a first picture.

use warplens_hardware::Device;
use warplens_ir::{self as ir, Op, Scalar, Special, Storage};
use warplens_model::Number;

use super::launch::volume;

/// A block and a grid that suit the indices which the kernel uses.
#[derive(Clone, Copy)]
pub struct Guess {
    pub block: [u32; 3],
    pub grid: [u32; 3],
}

pub fn shape(kernel: &ir::Kernel, device: &Device) -> Guess {
    let (mut thread_axes, mut block_axes) = (1, 0);
    for instruction in kernel.body.blocks.iter().flat_map(|block| &block.instructions) {
        match instruction.op {
            Op::Special(Special::ThreadIdx(axis)) => thread_axes = thread_axes.max(axis + 1),
            Op::Special(Special::BlockIdx(axis)) => block_axes = block_axes.max(axis + 1),
            _ => {}
        }
    }
    let [threads, blocks] = kernel.named_axes.map(|named| named.max(1));
    let (thread_axes, block_axes) = (thread_axes.min(threads), block_axes.min(blocks));
    let most = device.limits.threads_per_block;
    let mut tiles = kernel.variables.iter().filter(|it| it.storage == Storage::Shared);
    // Rounding down takes off a tile's padding and its halo.
    let round = |extent: u32| 1 << extent.max(1).ilog2();
    let from_tile = tiles.find_map(|tile| match (thread_axes, &tile.extents[..]) {
        (1, &[length]) if (64..=most).contains(&length) => Some([round(length), 1, 1]),
        (2, &[rows, columns]) if round(columns) <= most => {
            Some([round(columns), round(rows).min(most / round(columns)), 1])
        }
        _ => None,
    });
    let block =
        from_tile.unwrap_or([[256, 1, 1], [32, 8, 1], [8, 8, 4]][usize::from(thread_axes - 1)]);
    let grid = [[1, 1, 1], [4, 1, 1], [2, 2, 1], [2, 2, 2.min(device.limits.grid[2])]];
    Guess { block, grid: grid[usize::from(block_axes)] }
}

/// By its name: most integers are sizes, and a size should cover the launch.
pub fn argument(name: &str, scalar: Scalar, grid: [u32; 3], block: [u32; 3]) -> Number {
    let name = name.to_ascii_lowercase();
    let has = |words: &str| words.split(' ').any(|word| name.contains(word));
    let is_flat = volume(grid) * volume(block) == u64::from(grid[0]) * u64::from(block[0]);
    Number::Signed(
        if scalar.is_float() || scalar.size() == 1 || has("stride step inc iter rep radius val") {
            1
        } else if has("offset shift start first begin pad seed") {
            0
        } else {
            let axis = usize::from(!is_flat && has("height rows ny"));
            (i64::from(grid[axis]) * i64::from(block[axis].max(block[0]))).min(i32::MAX.into())
        },
    )
}

/// A texel for each thread, up to the size of a large picture.
pub fn texture_extent(name: &str, grid: [u32; 3], block: [u32; 3]) -> Number {
    let suffix = name.rsplit('.').next().unwrap_or(name);
    Number::Signed(argument(suffix, Scalar::I32, grid, block).to_f64().clamp(1.0, 16384.0) as i64)
}
