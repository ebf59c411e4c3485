//! The SSA form in which the front ends, the passes and the machine meet. Internal to warplens:
//! it may change in any release.
#![no_std]

extern crate alloc;

mod addressing;
pub mod analysis;
mod asynchronous;
mod data;
mod directed;
mod effects;
pub mod fold;
mod function;
mod kernel;
mod memory;
mod op;
mod parameter;
mod print;
pub mod tensor_map;

pub use addressing::*;
pub use asynchronous::*;
pub use data::*;
pub use effects::*;
pub use function::*;
pub use kernel::*;
pub use memory::*;
pub use op::*;
pub use parameter::*;
