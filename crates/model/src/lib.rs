//! The plain data that warplens takes and gives. A [`Scenario`] goes in; a [`Report`] or a
//! [`Failure`] comes out, and a [`Frame`] shows the state at one step.
//!
//! Structs may gain fields, so make one from its `Default` and assign to it.
//!
//! ```
//! use warplens_model::{Link, Scenario};
//!
//! let mut scenario = Scenario::expr("idx+1");
//! scenario.arch = Some("cc1.3".into());
//! assert_eq!(Link::from(scenario).encode(), "expr=idx%2B1&arch=cc1.3");
//! ```
#![no_std]

extern crate alloc;

mod data;
pub mod file;
mod finding;
mod format;
mod frame;
#[doc(hidden)]
pub mod lesson;
pub mod limits;
mod link;
mod number;
pub mod options;
mod ordering;
mod pasted;
mod report;
mod scenario;
mod setting_name;
pub mod share;
mod study;
mod sweep;
mod tensor_map;
mod time;

pub use data::{Data, DataType};
pub use finding::*;
pub use frame::*;
pub use link::{Link, Theme};
pub use number::Number;
pub use ordering::*;
pub use report::*;
pub use scenario::*;
pub use setting_name::SettingName;
pub use study::*;
pub use sweep::*;
pub use tensor_map::TensorMap;
pub use time::*;

/// The version of the JSON report.
pub const VERSION: u32 = 1;
