//! NVIDIA GPU memory rules as data: devices, coalescing, banks and occupancy.
//!
//! This crate is internal to warplens, and its interface may change in any release.
//!
//! A [`Device`] is a row of data that selects rules. A [`Gpu`] is a device with its switches set,
//! and prices one warp's [`Request`]. Nothing here has state: the caches' contents are the
//! simulator's. `docs/model.md` gives the rules with their sources.
//!
//! ```
//! use warplens_hardware::{Device, Gpu, Path, Request};
//!
//! let gpu = Gpu::from(Device::find("cc1.3").unwrap());
//! let next_float = Request::from_fn(4, |lane| Some(4 * (lane as u64 + 1)));
//! let cost = gpu.coalesce(&next_float, Path::CachedLoad).cost;
//! assert_eq!((cost.transactions, cost.bytes_moved), (3, 224));
//! ```
#![no_std]

extern crate alloc;

mod banks;
mod cache;
mod certainty;
mod coalesce;
mod copy;
mod counters;
mod device;
mod gpu;
mod local;
mod occupancy;
mod ordering;
mod request;

pub use banks::{BankCost, Pass, SharedOp};
pub use cache::{Geometry, L1, L1Policy, L1Size, TextureCache};
pub use certainty::{Certainty, Rule};
pub use coalesce::{Coalesced, GlobalCost, Path, Transaction};
pub use copy::AsyncCopy;
pub use counters::{Counter, Totals, Unavailable, Unit};
pub use device::{Banking, Coalescing, DEVICES, Device, Limits};
pub use gpu::{Gpu, SwitchError};
pub use local::local_address;
pub use occupancy::{Limiter, Occupancy, Usage};
pub use ordering::MemoryModel;
pub use request::{Request, classes, lanes, lowest};

/// Lanes in a warp.
pub const WARP: usize = 32;
/// The most blocks in a cluster that every card with clusters takes, and with no leave from the host.
pub const PORTABLE_CLUSTER_BLOCKS: u32 = 8;
/// Bytes in a cache line.
pub const LINE: u64 = 128;
/// Bytes in a sector, the least that any level moves.
pub const SECTOR: u64 = 32;
