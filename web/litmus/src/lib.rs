//! Litmus tests of the PTX memory model.
//!
//! A test is described once, as a [`Program`]. From that come the kernel that the playground runs,
//! the code that a real GPU runs under stress, and the outcomes that the axioms of the PTX manual
//! allow. The axioms are checked here without the simulator, which is held to them.

mod axioms;
mod catalogue;
mod interleavings;
mod kernel;
pub mod limits;
mod program;
mod ptx;
mod stress;

pub use axioms::{TooLarge, allowed, allowed_without_foresight};
pub use catalogue::{Access, Fences, Placement, Shape, Test, Variant};
pub use interleavings::interleaved;
pub use program::{Action, Location, Observed, Op, Order, Outcome, Program, Scope, Thread, Value};
pub use stress::stress_table;
