//! Simulates what a GPU does with a CUDA kernel's memory accesses: its transactions, its bank
//! conflicts, the state of its caches, and its races.
//!
//! ```
//! use warplens_sim::{Scenario, simulate};
//!
//! let mut scenario = Scenario::expr("idx + 1");
//! scenario.arch = Some("cc1.3".into());
//! let load = simulate(&scenario).unwrap().totals.global_load;
//! assert_eq!((load.transactions, load.bytes_moved), (3, 224));
//! ```
//!
//! The crate does no I/O, and equal scenarios give equal reports on every target. `warplens-advice`
//! adds causes and fixes to a report. The deepest text that is accepted takes 4 MB of stack.
#![no_std]

extern crate alloc;

mod doubt;
mod files;
mod plan;
mod simulation;

pub use files::load_headers;
pub use plan::{gpu, gpu_as_run};
pub use simulation::{Simulation, simulate};
pub use warplens_lang::Include;
pub use warplens_machine::{Exploration, Pattern, Replay, Search};
pub use warplens_model::*;
