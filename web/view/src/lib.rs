//! What the playground's page asks of its worker, and what it is given to show.
//!
//! This crate is internal to warplens. The page knows neither scenarios nor reports: it sends the
//! [`Form`] as the user typed it, and gets back sentences, tables and pictures. That keeps all
//! work off the thread that paints.

mod answer;
mod ask;
mod course;
pub mod field;
mod form;
mod litmus;
mod viewpoint;
mod work;

pub use answer::*;
pub use ask::*;
pub use course::{LessonPart, Mark, OwnLesson, Submission};
pub use form::{Form, Mode, Patch};
pub use litmus::{Ending, FIRST_LITMUS_TEST, Litmus, Replays, Verdict};
pub use viewpoint::{Moment, Pick, SweepOptions, Tab, Viewpoint};
pub use work::Work;

/// How many scalars of a buffer are shown at a time.
pub const INSPECTED_SCALARS: u64 = 64;

pub fn encode(message: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
