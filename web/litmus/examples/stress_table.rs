//! Prints the header that `tests/hardware/litmus/stress.cu` includes.

use warplens_litmus::{Test, stress_table};

fn main() {
    print!("{}", stress_table(&Test::all()));
}
