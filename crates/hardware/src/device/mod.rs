//! What distinguishes one card from another.

mod generations;
mod names;
mod table;

use alloc::{format, string::String};

pub use table::DEVICES;

use crate::{L1, TextureCache};

/// One card.
#[derive(Debug)]
pub struct Device {
    /// The spelling that reports and links use: `fermi`, `cc1.3`, `gtx680`.
    pub id: &'static str,
    /// The generation, as on a button: `Fermi`, `CC 1.3`.
    pub name: &'static str,
    pub card: &'static str,
    /// Other names of this card, and cards that differ from it in nothing that is modelled.
    pub other_names: &'static [&'static str],
    /// Whether this card stands for its generation.
    pub representative: bool,
    /// The compute capability times ten.
    pub cc: u8,
    pub sms: u32,
    pub limits: Limits,
    pub coalescing: Coalescing,
    pub banking: Banking,
    pub l1: Option<L1>,
    pub texture: TextureCache,
    /// 0 where there is no L2.
    pub l2_kb: u32,
    /// The least that one read takes from DRAM, in bytes.
    pub dram_read_bytes: u32,
    /// The peak at the pins, in GB/s.
    pub bandwidth: f64,
    /// The SMs' boost clock. Up to Fermi it is the shader clock.
    pub clock_mhz: u32,
    /// The number of memory partitions, where addresses are not hashed over them.
    pub partitions: Option<u32>,
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// The rule that turns global requests into transactions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coalescing {
    /// CC 1.0 and 1.1: a half-warp is aligned and in order, or each lane is served alone.
    InOrder,
    /// CC 1.2 and 1.3: a half-warp takes the segments that it touches.
    Segments,
    /// Fermi and Kepler: lines through L1 and sectors past it, for 128 bytes of lanes at a time.
    Lines,
    /// From Maxwell: the sectors that the whole warp touches.
    Sectors,
}

/// The rule for shared memory, named after the first generation to have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Banking {
    /// 16 banks, half-warps, and one broadcast word a pass.
    Tesla,
    /// 32 banks; wide accesses by halves or quarters of a warp.
    Fermi,
    /// 32 banks of 8 bytes, addressed in either of two modes.
    Kepler,
    /// As Fermi, but loads whose lanes agree in pairs take half the phases.
    Maxwell,
}

/// What a launch may ask for, and what an SM holds. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub threads_per_block: u32,
    pub block: [u32; 3],
    pub grid: [u32; 3],
    pub blocks_per_sm: u32,
    pub warps_per_sm: u32,
    pub(crate) shared_per_sm: u32,
    /// Static and dynamic together, with the opt-in that more than 48 KB needs.
    pub shared_per_block: u32,
    /// A block's shared memory is rounded up to a multiple of this.
    pub(crate) shared_unit: u32,
    /// The system's share of shared memory for each block.
    pub(crate) shared_reserved: u32,
    pub constant: u32,
    pub(crate) registers: Registers,
}

impl Limits {
    pub fn allows_block(&self, extents: [u32; 3]) -> bool {
        within(extents, self.block) && extents.iter().product::<u32>() <= self.threads_per_block
    }

    pub fn allows_grid(&self, extents: [u32; 3]) -> bool {
        within(extents, self.grid)
    }
}

fn within(extents: [u32; 3], most: [u32; 3]) -> bool {
    (0..3).all(|axis| (1..=most[axis]).contains(&extents[axis]))
}

/// An SM's 32-bit registers and how they are handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Registers {
    pub(crate) per_sm: u32,
    pub(crate) per_block: u32,
    pub(crate) per_thread: u32,
    /// An allocation is rounded up to a multiple of this many registers.
    pub(crate) unit: u32,
    /// Warps are given their registers this many at a time.
    pub(crate) warp_unit: u32,
    /// A launch is checked against `per_block` with its warps rounded up to a multiple of this.
    pub(crate) launch_warp_unit: u32,
    /// Whether one allocation serves a whole block, and not one warp.
    pub(crate) by_block: bool,
}

impl Device {
    /// Bytes of one memory partition before the next begins.
    pub const PARTITION_BYTES: u64 = 256;

    /// One card for each generation, oldest first.
    pub fn representatives() -> impl Iterator<Item = &'static Self> {
        DEVICES.iter().filter(|device| device.representative)
    }

    /// The compute capability as people write it: `3.5`.
    pub fn cc_text(&self) -> String {
        format!("{}.{}", self.cc / 10, self.cc % 10)
    }

    /// Whether the lanes of a warp can wait for each other, as they can from Volta.
    pub fn independent_threads(&self) -> bool {
        self.cc >= 70
    }

    /// The most blocks in a cluster.
    pub fn cluster_blocks(&self) -> u32 {
        match self.cc {
            ..90 => 1,
            90..110 => 2 * crate::PORTABLE_CLUSTER_BLOCKS,
            110.. => crate::PORTABLE_CLUSTER_BLOCKS,
        }
    }

    /// The partition that holds an address, on the devices that can suffer partition camping.
    pub fn partition_of(&self, address: u64) -> Option<u32> {
        self.partitions.map(|count| (address / Self::PARTITION_BYTES % u64::from(count)) as u32)
    }
}
