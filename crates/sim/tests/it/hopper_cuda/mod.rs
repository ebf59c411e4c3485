//! libcu++'s atomics and barriers, and Hopper's library, as CUDA programs use them.

mod idioms;
mod measured;
mod settings;
mod synchronisation;
