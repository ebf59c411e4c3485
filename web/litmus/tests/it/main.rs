//! The checker against the PTX manual, and the simulator and a real card against the checker.

mod hardware;
mod random;
mod search;
mod simulator;
mod verdicts;
