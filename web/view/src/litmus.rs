//! A litmus test, as the page shows it. What a real card gave never passes through the worker.

use serde::{Deserialize, Serialize};

use crate::{Menu, Patch};

/// The test that a newcomer to them is shown.
pub const FIRST_LITMUS_TEST: &str = "mp.relaxed.none.gpu.blocks";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Litmus {
    pub name: String,
    /// Each with its label. A choice's value is the name of the test that it leads to.
    pub menus: Vec<(String, Menu)>,
    /// Where each thread runs, and its instructions.
    pub threads: Vec<(String, Vec<String>)>,
    /// Such as `r0 = 1, r1 = 0`.
    pub question: String,
    pub endings: Vec<Ending>,
}

/// One way in which a test might end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// Its values with spaces between them, as measurements are filed.
    pub key: String,
    /// Its values with their names.
    pub words: String,
    pub verdict: Verdict,
    /// Whether it answers the test's question with yes.
    pub is_asked: bool,
    /// Whether the run that is shown ended so.
    pub is_shown: bool,
}

/// What the PTX memory model says of an ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    /// Threads that take turns can give it.
    Interleaved,
    /// It is allowed, though no interleaving gives it.
    Weak,
    Forbidden,
}

/// The endings that the search for other schedules has met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replays {
    pub test: String,
    /// Each ending's key, and what replays it.
    pub found: Vec<(String, Patch)>,
    pub is_done: bool,
}
