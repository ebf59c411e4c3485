//! How far a card lets one thread's accesses pass each other.

use crate::Device;

/// Before Volta these follow what Alglave et al. observed ("GPU Concurrency: Weak Behaviours and
/// Programming Assumptions", ASPLOS 2015), since NVIDIA gave no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryModel {
    /// CC 1.x. They saw no weak behaviour on a GTX 280.
    InOrder,
    /// Accesses to different addresses pass each other, unless a fence of enough scope parts them.
    Relaxed {
        /// Two loads of one address do too, as on Fermi and Kepler.
        loads_of_one_address_pass: bool,
        /// No fence makes a load through L1 see another SM's store, as on the Tesla C2075.
        l1_ignores_fences: bool,
    },
    /// The memory consistency model of the PTX manual.
    Ptx,
}

impl Device {
    pub fn memory_model(&self) -> MemoryModel {
        match self.cc {
            ..20 => MemoryModel::InOrder,
            20..70 => MemoryModel::Relaxed {
                loads_of_one_address_pass: self.cc < 50,
                l1_ignores_fences: self.cc < 30,
            },
            70.. => MemoryModel::Ptx,
        }
    }
}
