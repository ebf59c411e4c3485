//! What repeats in one launch: from block to block, and from one turn of a loop to the next.
//!
//! Two blocks, or two turns, cost the same if they take the same branches and their addresses differ
//! by whole lines. The distances are found here, from the IR and the launch's arguments. How far the
//! branches stay the same is found by [`Guard`]s, as one of them runs.

mod guard;
mod loops;
mod motion;
mod values;

use alloc::{vec, vec::Vec};
use core::ops::RangeInclusive;

use hashbrown::HashMap;
use warplens_hardware::{Device, LINE};
use warplens_ir::{Async, BulkCopy, Instruction, Op, Value, analysis::Graph};
use warplens_model::Space;

pub use self::{
    guard::{Cell, Drift, Drifts, Guard, LoopDrift, Room},
    loops::Loop,
};
use self::{
    motion::{Axis, Motions, Proviso},
    values::Values,
};
use crate::{
    bytecode::{Instr, Mark, Program},
    workload::{Launch, Workload},
};

pub struct Regularity {
    /// The kernel's code, with the guards and the loops' turns marked in it.
    pub code: Vec<Instr>,
    pub grid: [Repetition; 3],
    /// In the order of their headers.
    pub loops: Vec<Loop>,
    pub guards: Vec<Guard>,
    /// For each of the program's accesses, and then for each operand of its bulk copies.
    pub accesses: Vec<Movement>,
}

/// What repeats along one axis.
#[derive(Clone, Copy)]
pub struct Repetition {
    /// Values move in lines from each index to the one that is this much greater.
    pub period: u64,
    /// After so many periods, every address has the alignment that it had.
    pub realigns: u64,
    /// Whether every address and branch is followed along the axis.
    pub is_followed: bool,
    /// Whether all lanes of a request surely move together too.
    pub is_exact: bool,
}

/// How one access's address moves.
#[derive(Clone, Default)]
pub struct Movement {
    /// Bytes for each period, if that is known.
    pub block: [Option<i64>; 3],
    /// The same for each loop around it, the outermost first.
    pub loops: Vec<Option<i64>>,
    /// The outermost loop around it.
    pub outer_loop: Option<u32>,
    /// They end a class where it would leave its array.
    pub drifts: Drifts,
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Regularity {
    pub fn of(workload: &Workload, launch: &Launch) -> Self {
        let (values, program) = (&Values::new(workload, launch), &launch.kernel.program);
        let mut builder = Builder {
            values,
            program,
            graph: Graph::new(values.function()),
            device: workload.gpu.device,
            guards: Vec::new(),
            numbers: HashMap::new(),
            marks: Vec::new(),
            accesses: vec![
                Movement::default();
                program.accesses.len() + program.units.copy_operands.len()
            ],
        };
        let grid = [0, 1, 2].map(|axis| builder.add_grid_axis(axis, launch.clusters.grid[axis]));
        let loops = builder.add_loops();
        let code = program.with_marks(builder.marks);
        Self { code, grid, loops, guards: builder.guards, accesses: builder.accesses }
    }
}

struct Builder<'a> {
    values: &'a Values<'a>,
    program: &'a Program,
    graph: Graph,
    device: &'static Device,
    guards: Vec<Guard>,
    numbers: HashMap<Proviso, usize>,
    /// Each goes before a position in the code.
    marks: Vec<(u32, Mark)>,
    accesses: Vec<Movement>,
}

impl Builder<'_> {
    fn add_grid_axis(&mut self, axis: usize, blocks: u32) -> Repetition {
        if blocks == 1 {
            self.accesses.iter_mut().for_each(|movement| movement.block[axis] = Some(0));
            return Repetition { period: 1, realigns: 1, is_followed: true, is_exact: true };
        }
        let motions = Motions::along(Axis::Block(axis as u8), self.values);
        for (proviso, steps) in &motions.provisos {
            self.guard(*proviso).drifts.block[axis] = Drift::of(steps);
        }
        for (movement, (value, _)) in self.accesses.iter_mut().zip(moving_values(self.program)) {
            let (step, drift) = step_and_drift(&motions, value);
            (movement.block[axis], movement.drifts.block[axis]) = (step, drift);
        }
        self.repetition(&motions, 0..=self.values.function().blocks.len() - 1)
    }

    fn guard(&mut self, proviso: Proviso) -> &mut Guard {
        let number = *self.numbers.entry(proviso).or_insert(self.guards.len());
        if number == self.guards.len() {
            let Proviso { before, branch, operands: (left, right), num, cell } = proviso;
            let operand = |value| self.program.operand(self.values.function(), value);
            let operands = (operand(left), right.map(operand));
            self.guards.push(Guard { operands, num, cell, drifts: Drifts::default() });
            let position =
                branch.map_or(self.program.position(before), |block| self.program.branch_of(block));
            self.marks.extend(position.map(|at| (at, Mark::Guard(number as u32))));
        }
        &mut self.guards[number]
    }

    fn repetition(&self, motions: &Motions, blocks: RangeInclusive<usize>) -> Repetition {
        let blocks = &self.values.function().blocks[blocks];
        let instructions = blocks.iter().flat_map(|block| &block.instructions);
        let pointers = instructions.flat_map(addressing).copied();
        let realigns = |pointer: Value| {
            let alignment = self.alignment(self.values.space(pointer));
            let steps = motions.of(pointer).unwrap_or_default();
            alignment
                / steps.iter().fold(alignment, |common, step| gcd(common, step.unsigned_abs()))
        };
        let conditions = blocks.iter().filter_map(|block| block.exit.condition());
        let is_followed =
            pointers.clone().chain(conditions).all(|value| motions.of(value).is_some());
        Repetition {
            period: motions.period,
            // These are powers of two, so the greatest is a multiple of the others.
            realigns: pointers.map(realigns).max().unwrap_or(1),
            is_followed,
            is_exact: is_followed && !motions.has_choices(),
        }
    }

    /// Moving a request by a multiple of this leaves its cost as it is.
    fn alignment(&self, space: Option<Space>) -> u64 {
        const WORD: u64 = 4;
        // Kepler serves two words of a bank at once if they lie in one aligned row of 256 bytes.
        let has_long_rows = self.device.cc / 10 == 3;
        match space {
            Some(Space::Constant) => 1,
            Some(Space::Shared) | None if has_long_rows => 2 * LINE,
            Some(Space::Shared | Space::Local) => WORD,
            _ => LINE,
        }
    }
}

/// The value and the block of the IR for each [`Movement`].
fn moving_values(program: &Program) -> impl Iterator<Item = (Value, u32)> {
    let pointers = program.accesses.iter().map(|access| (access.pointer, access.block));
    pointers.chain(program.units.copy_operands.iter().copied())
}

/// The arguments on which the cost of an instruction's accesses depends.
fn addressing(it: &Instruction) -> impl Iterator<Item = &Value> + Clone {
    let (first, rest) = match it.op {
        Op::Async(Async::Copy(_)) => {
            (&it.arguments[BulkCopy::FAR..=BulkCopy::FAR], &it.arguments[BulkCopy::BLOCKS..])
        }
        _ => (&it.arguments[..it.op.pointer_count()], &[][..]),
    };
    first.iter().chain(rest)
}

/// Of several steps the longest is given, since a clamp is mostly idle.
fn step_and_drift(motions: &Motions, pointer: Value) -> (Option<i64>, Drift) {
    let steps = motions.of(pointer).unwrap_or_default();
    let drift = if motions.is_uncertain(pointer) { Drift::default() } else { Drift::of(&steps) };
    (steps.iter().copied().max_by_key(|step| step.unsigned_abs()), drift)
}
