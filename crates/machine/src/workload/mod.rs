//! What the machine runs: kernels in the IR, their launches and their arrays. Each kind of input
//! builds one, and a run changes nothing in it but the course of each launch.

mod array;
mod cluster;
mod course;
mod formula;
mod kernel;
mod launch;
mod text;
mod tiling;

use alloc::{string::String, vec::Vec};

use warplens_hardware::Gpu;
use warplens_model::{Finding, Schedule, Space, Turn};

pub use self::{
    array::{Array, Contents, Source},
    cluster::Clusters,
    course::{Course, Coverage},
    formula::Formula,
    kernel::Kernel,
    launch::{Launch, Shape, coordinates, spelled, volume},
    text::{Errors, Subject, Text},
    tiling::Tiling,
};
use crate::{address, limits};

#[derive(Clone)]
pub struct Workload {
    pub gpu: Gpu,
    pub sms: u32,
    /// Registers for each thread, if they are known.
    pub registers: Option<u32>,
    /// Whether Fermi or Kepler gives 48 KB to L1.
    pub large_l1: bool,
    /// At most this many blocks of each launch run. Without it, a large launch is estimated.
    pub sample: Option<u32>,
    pub schedule: Schedule,
    pub seed: u32,
    pub turns: Vec<Turn>,
    pub reorder: Vec<u32>,
    pub budget: Budget,
    pub text: Text,
    pub arrays: Vec<Array>,
    /// Never empty, once the workload is built.
    pub launches: Vec<Launch>,
    /// The program makes further launches, which could not be listed.
    pub has_launches_left_out: bool,
    pub kernels: Vec<String>,
    /// What was assumed.
    pub notes: Vec<Finding>,
    /// Whether the user gave only addresses, and no program that could race or be uninitialised.
    pub is_index_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub instructions: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            instructions: limits::DEFAULT_INSTRUCTIONS,
            memory_bytes: limits::DEFAULT_MEMORY_BYTES,
            output_bytes: limits::DEFAULT_OUTPUT_BYTES,
        }
    }
}

impl Workload {
    /// With no launch yet, and the card's own settings.
    pub fn new(gpu: Gpu) -> Self {
        Self {
            gpu,
            sms: gpu.device.sms,
            registers: None,
            large_l1: false,
            sample: None,
            schedule: Schedule::default(),
            seed: 0,
            turns: Vec::new(),
            reorder: Vec::new(),
            budget: Budget::default(),
            text: Text::default(),
            arrays: Vec::new(),
            launches: Vec::new(),
            has_launches_left_out: false,
            kernels: Vec::new(),
            notes: Vec::new(),
            is_index_only: false,
        }
    }

    #[inline(always)]
    pub fn space_of(&self, address: u64) -> Option<Space> {
        match self.arrays.get(address::array(address) as usize) {
            Some(array) => Some(array.space),
            None => address::same_window(address, address::SHARED_WINDOW).then_some(Space::Shared),
        }
    }

    /// The schedule by which warps take turns.
    pub fn turn_order(&self) -> Schedule {
        match self.schedule {
            Schedule::Weak if self.seed == 0 => Schedule::InOrder,
            Schedule::Weak => Schedule::Seeded,
            schedule => schedule,
        }
    }

    /// Whether a warp that polls lets the others run without being made to.
    pub fn takes_fair_turns(&self) -> bool {
        matches!(self.turn_order(), Schedule::RoundRobin | Schedule::Seeded)
    }
}
