//! Hopper's own operations, through CUDA's library.
