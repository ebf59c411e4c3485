//! The checker against the PTX manual.

mod verdicts;
