//! CUDA syntax to typed SSA, and launches read from host code. Internal to warplens: it may change
//! in any release.
#![no_std]

extern crate alloc;

mod budget;
mod builder;
mod error;
mod formula;
mod headers;
mod host;
mod library;
pub mod limits;
mod lower;
mod operand;
mod prelude;
mod ptx;
mod resolve;
mod types;
mod unit;

pub use formula::{Action, Formulas, Indexing};
pub use headers::load_headers;
pub use host::{
    HostArgument, HostBuffer, HostContents, HostLaunch, HostMap, HostPlan, HostPointer,
};
pub use unit::{KernelName, KernelReference, Options, Unit};
pub use warplens_syntax::{Include, foreign_language};
