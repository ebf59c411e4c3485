//! Which loops can be carried forward, and what that takes.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use warplens_ir::{Barrier, Block, Instruction, Op, Value};
use warplens_source::Span;

use super::{
    Builder, Drift, LoopDrift, Repetition,
    motion::{Axis, Motions, is_still},
    moving_values, step_and_drift,
    values::is_wait,
};
use crate::bytecode::{Mark, Operand};

pub struct Loop {
    pub span: Span,
    /// How many loops lie around it.
    pub depth: usize,
    pub repetition: Repetition,
    /// Each variable that steers and grows by a constant, with its step for one turn.
    pub counters: Vec<(Operand, i64)>,
    /// Whether its guards tell when it ends.
    pub is_counted: bool,
    /// Whether nothing that it computes, apart from its counters, steers the kernel later.
    pub leaves_only_data: bool,
    /// If so, all warps of a block have to leave out the same turns.
    pub has_barrier: bool,
    /// Whether its turns are tied to those of other warps by asynchronous operations.
    pub is_pipelined: bool,
    pub has_inner_loop: bool,
}

impl Builder<'_> {
    pub(super) fn add_loops(&mut self) -> Vec<Loop> {
        let mut ranges: Vec<(usize, usize)> = self.values.function().loops().collect();
        ranges.sort_unstable();
        let (mut loops, mut open) = (Vec::new(), Vec::new());
        for (number, &(header, latch)) in ranges.iter().enumerate() {
            open.retain(|&last| last >= header);
            let has_inner_loop = ranges.get(number + 1).is_some_and(|&(next, _)| next <= latch);
            loops.push(Loop {
                has_inner_loop,
                ..self.add_loop(number as u32, header, latch, open.len())
            });
            open.push(latch);
        }
        loops
    }

    fn add_loop(&mut self, number: u32, header: usize, latch: usize, depth: usize) -> Loop {
        let (values, program) = (self.values, self.program);
        let body = &values.function().blocks[header..=latch];
        let motions = Motions::along(Axis::Loop { header, latch }, values);
        let mut exits = Exits::of(body, header);
        self.add_flag_setters(&mut exits.conditions, &motions, header..=latch);
        let decides_exit = values.sources(exits.conditions.clone());
        for (proviso, steps) in &motions.provisos {
            let decides_exit = decides_exit[proviso.before];
            let drift = LoopDrift { depth, drift: Drift::of(steps), decides_exit };
            self.guard(*proviso).drifts.loops.push(drift);
        }
        let is_inside = |block: u32| (header..=latch).contains(&(block as usize));
        let stores_steering =
            program.accesses.iter().any(|it| it.stores_steering && is_inside(it.block));
        for (movement, (value, block)) in self.accesses.iter_mut().zip(moving_values(program)) {
            if is_inside(block) {
                let (step, drift) = step_and_drift(&motions, value);
                movement.loops.push(step);
                movement.drifts.loops.push(LoopDrift { depth, drift, decides_exit: false });
                movement.outer_loop.get_or_insert(number);
            }
        }
        self.marks.push((program.starts[header], Mark::EnterLoop(number)));
        self.marks.extend(program.repeat_of(header).map(|at| (at, Mark::EndTurn(number))));
        let repetition = self.repetition(&motions, header..=latch);
        let is_known = |&value: &Value| motions.of(value).is_some();
        let mut steering = body[0].parameters.iter().filter(|&&value| values.steers(value));
        let instructions = || body.iter().flat_map(|block| &block.instructions);
        let tested = values.sources(exits.tests);
        let only_waits = instructions().any(|it| is_wait(&it.op) && tested[it.results[0]]);
        // Beside the units, a barrier for a part of the block is one more tie between its roles.
        let ties_stages = |it: &Instruction| match it.op {
            Op::Barrier(Barrier::Named { .. }) => {
                program.units.is_used
                    && values.constant(it.arguments[1]).is_some_and(|threads| threads != 0)
            }
            _ => matches!(it.op, Op::Async(_)),
        };
        let counter = |&(value, step)| (program.operand(values.function(), value), step);
        Loop {
            span: body[0].span,
            depth,
            repetition,
            counters: motions.counters.iter().map(counter).collect(),
            is_counted: !only_waits
                && exits.conditions.iter().all(is_known)
                && (repetition.is_followed || !exits.can_be_bypassed),
            leaves_only_data: !stores_steering && steering.all(is_known),
            has_barrier: instructions()
                .any(|it| matches!(it.op, Op::Barrier(_)) && !ties_stages(it)),
            is_pipelined: instructions().any(ties_stages),
            has_inner_loop: false,
        }
    }

    /// A loop may end on a flag that the arms of a branch set. That branch then decides it too.
    fn add_flag_setters(
        &self,
        conditions: &mut Vec<Value>,
        motions: &Motions,
        body: RangeInclusive<usize>,
    ) {
        let blocks = &self.values.function().blocks;
        let mut deciding = self.values.sources(conditions.clone());
        for join in
            (body.start() + 1..=*body.end()).rev().filter(|&at| self.graph.latch(at).is_none())
        {
            let is_flag = |&value: &Value| deciding[value] && is_still(&motions.of(value));
            if blocks[join].parameters.iter().any(is_flag) {
                let arms = &blocks[self.graph.dominator[join]..join];
                conditions.extend(arms.iter().filter_map(|block| block.exit.condition()));
                deciding = self.values.sources(conditions.clone());
            }
        }
    }
}

/// The ways out of a loop.
struct Exits {
    /// What decides them. If one can be bypassed, that is every branch before it too.
    conditions: Vec<Value>,
    /// Their own conditions alone.
    tests: Vec<Value>,
    /// Whether a turn can go round without meeting one of them.
    can_be_bypassed: bool,
}

impl Exits {
    fn of(body: &[Block], header: usize) -> Self {
        let inside = header..header + body.len();
        let (mut conditions, mut can_be_bypassed, mut farthest_jump) = (Vec::new(), false, header);
        let mut tests = Vec::new();
        for (position, block) in inside.clone().zip(body) {
            let targets = || block.exit.edges().map(|edge| edge.target());
            if targets().next().is_none() || targets().any(|target| !inside.contains(&target)) {
                let is_bypassed = farthest_jump > position || block.exit.condition().is_none();
                let deciding =
                    &body[if is_bypassed { 0 } else { position - header }..=position - header];
                conditions.extend(deciding.iter().filter_map(|block| block.exit.condition()));
                tests.extend(block.exit.condition());
                can_be_bypassed |= is_bypassed;
            }
            farthest_jump =
                targets().filter(|to| inside.contains(to)).fold(farthest_jump, usize::max);
        }
        Self { conditions, tests, can_be_bypassed }
    }
}
