//! Hopper's own operations, in PTX.
