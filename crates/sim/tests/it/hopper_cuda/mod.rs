//! libcu++'s atomics and barriers, and Hopper's library, as CUDA programs use them.

mod synchronisation;
