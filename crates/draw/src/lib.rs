//! The warplens pictures, as SVG.
//!
//! This crate is internal to warplens, and its interface may change in any release.
//!
//! Each picture is a function of plain data and of the width that it may take. The page, the
//! exports and `warplens render` all show the same string, and `pictures.css` gives its colours.
//! Costs are never worked out here: they are asked of [`warplens_hardware`], as the simulator's are.
//!
//! Whatever belongs to one lane carries `data-lane`, and whatever serves several `data-lanes`.
//! The class `lit` lights either.
#![no_std]

extern crate alloc;

mod access;
mod banks;
mod caches;
mod canvas;
mod caption;
mod glimpse;
mod limits;
mod memory_chart;
mod ordering;
mod picture;
mod question;
mod sweep;
mod text;
mod tile;
mod timeline;
mod transactions;

pub use access::{Access, Scene, describe_lane};
pub use banks::banks;
pub use caches::caches;
pub use glimpse::glimpse;
pub use limits::limits;
pub use memory_chart::memory_chart;
pub use ordering::ordering;
pub use picture::{Picture, standalone};
pub use question::question;
pub use sweep::{describe_point, point_lane, sweep};
pub use tile::tile;
pub use timeline::{describe_step, timeline, timeline_capacity};
pub use transactions::transactions;
pub use warplens_model::Theme;
