//! The instructions that a launch executes, and the waiting among them.

mod code;
mod cost;
mod registers;
mod waits;

use warplens_ir::{Async, Atomic, Exit, Instruction, Kernel, Op, Scalar};
use warplens_model::{Waits, Work};

use code::{Code, Memory};
use cost::Cost;

/// How often a block of the IR ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Runs {
    /// The times that a warp entered it.
    pub warps: u64,
    /// Their active lanes, summed.
    pub lanes: u64,
}

/// `runs` has a row for each block of the kernel's body, over a launch of `blocks` thread blocks.
/// `busiest_atomic_sector` counts each lane's atomic.
pub fn work(kernel: &Kernel, runs: &[Runs], blocks: u64, busiest_atomic_sector: u64) -> Work {
    let code = Code::new(kernel, runs);
    let (mut sum, mut lanes, mut stages) = (Cost::default(), 0.0, 0.0);
    let (mut atomic_lanes, mut float_lanes, mut atomics) = (0.0, 0.0, 0.0);
    for (at, block) in kernel.body.blocks.iter().enumerate() {
        let mut own = Cost::default();
        for instruction in &block.instructions {
            own.add(cost::of(&code, instruction), code.issues(at, instruction));
            let expects_bytes = matches!(instruction.op, Op::Async(Async::Arrive { .. }))
                && code.definitions.constant(instruction.arguments[2]) != Some(0);
            stages += if expects_bytes { runs[at].warps as f64 } else { 0.0 };
            if let Op::Atomic { scalar, .. } = instruction.op
                && code.memory(instruction.arguments[0]) == Memory::Global
            {
                let Runs { warps, lanes } = runs[at];
                atomic_lanes += lanes as f64;
                float_lanes += if scalar.is_float() { lanes as f64 } else { 0.0 };
                atomics += if is_combined(&code, instruction) { warps } else { lanes } as f64;
            }
        }
        if !matches!(block.exit, Exit::Jump(_)) {
            own.add(Cost::plain(1.0), code.exits(at));
        }
        sum.add(own, 1.0);
        lanes += own.issued * runs[at].lanes as f64 / runs[at].warps.max(1) as f64;
    }
    let share_of_lanes = if atomic_lanes > 0.0 { atomics / atomic_lanes } else { 0.0 };
    Work {
        instructions: sum.issued as u64,
        lanes: lanes as u64,
        float: sum.float as u64,
        double: sum.double as u64,
        logic: sum.logic as u64,
        special: sum.special as u64,
        shuffles: sum.shuffles as u64,
        tensor_products: sum.tensor_products as u64,
        warpgroup_products: sum.warpgroup_products as u64,
        unit_passes: sum.unit_passes as u64,
        serial_atomics: (busiest_atomic_sector as f64 * share_of_lanes) as u64,
        atomics_on_floats: 2.0 * float_lanes > atomic_lanes,
        registers: registers::estimate(&code),
        waits: Waits {
            bulk_stages: stages / blocks.max(1) as f64,
            ..waits::of_block(&code, blocks)
        },
    }
}

/// nvcc combines a warp's integer atomics into one where it can see that they have one address.
fn is_combined(code: &Code, atomic: &Instruction) -> bool {
    matches!(atomic.op, Op::Atomic { op: Atomic::Apply(_), scalar: Scalar::I32 | Scalar::U32, .. })
        && !code.facts[atomic.arguments[0]].by_thread
}
