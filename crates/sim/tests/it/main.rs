//! The simulator through its public interface. Expected values come from an H100, from NVIDIA's
//! documents, or from counting by hand.

mod arguments;
mod budgets;
mod coherence;
mod compiled;
mod data;
mod errors;
mod estimates;
mod expressions;
mod files;
mod guesses;
mod h100;
mod hopper;
mod hopper_cuda;
mod host;
mod language;
mod libraries;
mod library;
mod naming;
mod operations;
mod ptx;
mod races;
mod replay;
mod schedules;
mod scopes;
mod support;
mod textures;
mod toolchain;
mod waiting;
