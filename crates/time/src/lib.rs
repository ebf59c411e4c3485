//! An analytical model of how long a launch takes, and of what holds it back.
//!
//! This crate is internal to warplens, and its interface may change in any release.
//!
//! [`work`] reads a kernel's code, and how often each block of it ran, for the instructions and the
//! waiting that it stands for. A [`Demand`] joins that with the launch's memory traffic, and
//! [`Demand::time`] sets it against a card's rates. To ask what a cure would save, change the
//! demand and ask again. Nothing here has state, and `docs/time.md` gives the formulas.
#![no_std]

extern crate alloc;

mod demand;
mod limits;
mod rates;
mod stream;
mod traffic;
mod units;
mod work;

pub use demand::Demand;
pub use rates::{Basis, basis};
pub use stream::against_plain_stream;
pub use work::{Runs, work};
