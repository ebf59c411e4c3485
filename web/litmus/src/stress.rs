//! The tests as a table for `tests/hardware/litmus/stress.cu`, which runs them on a real GPU.

use crate::{Observed, Program, Test};

/// Each observed value takes a byte of an outcome's key.
const VALUE_BITS: usize = 8;

/// CUDA text that defines `BODIES`, a function for each distinct thread, and `TESTS`.
pub fn stress_table(tests: &[Test]) -> String {
    let mut bodies: Vec<String> = vec![];
    let mut rows = String::new();
    for Test { name, program, .. } in tests {
        let seats = program.threads.iter().enumerate().map(|(position, thread)| {
            let text = body(program, position);
            let number = bodies.iter().position(|known| *known == text).unwrap_or_else(|| {
                bodies.push(text);
                bodies.len() - 1
            });
            format!("{{{number}, {}}}", thread.block)
        });
        let seats: Vec<_> = seats.collect();
        let finals = program.observed().into_iter().filter_map(|observed| match observed {
            Observed::Final(at) => Some(1 << at),
            Observed::Register(_) => None,
        });
        rows += &format!(
            "    {{\"{name}\", {{{}, {{{}}}, {}, {}, {}}}}},\n",
            seats.len(),
            seats.join(", "),
            program.is_clustered,
            program.registers(),
            finals.sum::<u32>(),
        );
    }
    let mut text = String::new();
    for (number, body) in bodies.iter().enumerate() {
        text += &format!("__device__ __noinline__ Key body{number}{body}\n");
    }
    let names: Vec<_> = (0..bodies.len()).map(|number| format!("body{number}")).collect();
    text += &format!("__device__ const Body BODIES[] = {{{}}};\n\n", names.join(", "));
    text + &format!("const NamedTest TESTS[] = {{\n{rows}}};\n")
}

/// A thread as a function of three pointers, which returns its registers' part of the key.
fn body(program: &Program, thread: usize) -> String {
    let program = Program { locations: &["x", "y", "z"], ..program.clone() };
    let registers = program.first_register(thread)..program.first_register(thread + 1);
    let key: String =
        registers.map(|number| format!(" | byte(r{number}) << {}", number * VALUE_BITS)).collect();
    let statements = program.statements(thread).join("\n    ");
    format!("({}) {{\n    {statements}\n    return 0{key};\n}}\n", program.parameters().join(", "))
}
