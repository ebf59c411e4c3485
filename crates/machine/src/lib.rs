//! The simulated GPU. It runs a [`Workload`] of kernels in the IR, and knows no language. Internal to
//! warplens: it may change in any release.
#![no_std]

extern crate alloc;

pub mod address;
mod bytecode;
mod conductor;
mod contents;
mod counts;
mod estimate;
mod findings;
mod frame;
pub mod limits;
mod machine;
mod memory;
mod observation;
mod pattern;
mod races;
mod random;
mod recorder;
mod regularity;
mod replay;
mod report;
mod request;
mod run;
pub mod scalar;
mod tally;
mod warp;
mod watch;
mod weak;
mod workload;

pub use recorder::Pattern;
pub use replay::{Replay, Search};
pub use run::Run;
pub use weak::Exploration;
pub use workload::*;
