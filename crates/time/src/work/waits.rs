//! The longest chain of steps that a block must take one after another.
//!
//! A warp goes on past a load until it needs the value. Within a block of the IR the compiler starts
//! every load as early as its address and the stores before it allow. A branch waits for its test,
//! and a loop for all that came before it.

use alloc::{vec, vec::Vec};

use warplens_ir::analysis::PerValue;
use warplens_ir::{Async, CacheOp, Effects, Exit, Instruction, Op, Value};
use warplens_model::Waits;

use super::code::{Code, Memory};
use super::cost;
use crate::units;

const NONE: Waits = Waits {
    arithmetic: 0.0,
    on_chip: 0.0,
    global: 0.0,
    barriers: 0.0,
    bulk_loads: 0.0,
    bulk_stages: 0.0,
    unit_cycles: 0.0,
};
const ON_CHIP: Waits = Waits { on_chip: 1.0, ..NONE };
const GLOBAL: Waits = Waits { global: 1.0, ..NONE };
/// A branch stalls its warp for about as long as this many dependent operations.
const BRANCH: Waits = Waits { arithmetic: 4.0, ..NONE };

fn plus(a: Waits, b: Waits, times: f64) -> Waits {
    Waits {
        arithmetic: a.arithmetic + b.arithmetic * times,
        on_chip: a.on_chip + b.on_chip * times,
        global: a.global + b.global * times,
        barriers: a.barriers + b.barriers * times,
        unit_cycles: a.unit_cycles + b.unit_cycles * times,
        ..NONE
    }
}

/// The longer of two chains. Every card ranks the steps in about these proportions.
fn later(a: Waits, b: Waits) -> Waits {
    let length = |it: Waits| {
        it.arithmetic + 6.0 * (it.on_chip + it.barriers) + 100.0 * it.global + it.unit_cycles / 4.0
    };
    if length(b) > length(a) { b } else { a }
}

/// The mean over `blocks` thread blocks, each of which lasts as long as its slowest warp.
pub fn of_block(code: &Code, blocks: u64) -> Waits {
    let count = code.kernel.body.blocks.len();
    let headers: Vec<_> = (1..count).filter(|&at| code.graph.latch(at).is_some()).collect();
    // Summed over the thread blocks: the turns that the slowest warp of each takes of a loop.
    let mut turns = vec![blocks.max(1) as f64; count];
    for &header in &headers {
        let entries = code.entries(header);
        let trips = code.turns(header) / entries.max(1.0);
        turns[header] = entries.min(turns[code.outer[header]]) * trips;
    }
    let mut walk = Walk {
        code,
        warps: code.warps(0) / blocks.max(1) as f64,
        turns,
        one_turn: vec![NONE; count],
        ready: PerValue::new(&code.kernel.body, NONE),
    };
    for &header in headers.iter().rev() {
        walk.one_turn[header] = overlapped(code, header, walk.turn(header));
    }
    walk.turn(0)
}

struct Walk<'a> {
    code: &'a Code<'a>,
    /// Of a thread block.
    warps: f64,
    turns: Vec<f64>,
    /// For each loop that has been walked, the chain through one turn.
    one_turn: Vec<Waits>,
    /// When each value can be read, from the start of its loop's turn.
    ready: PerValue<Waits>,
}

/// How far a turn has come.
#[derive(Default)]
struct Progress {
    /// When the last instruction so far was issued.
    issued: Waits,
    /// Nothing can be issued before this: the last branch or barrier.
    fence: Waits,
    /// When every value so far is ready, and every asynchronous copy has landed.
    drained: Waits,
    copied: Waits,
    /// A pointer into each array that was stored to, and when the last such store was issued.
    stores: Vec<(Value, Waits)>,
}

impl Walk<'_> {
    /// The chain through one turn of a loop, or with 0 through the kernel.
    fn turn(&mut self, header: usize) -> Waits {
        let code = self.code;
        let mut progress = Progress::default();
        for at in code.extent(header).filter(|&at| code.runs[at].warps > 0) {
            if code.graph.innermost[at] == header {
                self.block(at, &mut progress);
            } else if code.graph.latch(at).is_some() && code.outer[at] == header {
                let trips = self.turns[at] / self.turns[header].max(1.0);
                let end = plus(later(progress.issued, progress.drained), self.one_turn[at], trips);
                (progress.issued, progress.fence) = (end, end);
            }
        }
        progress.issued
    }

    fn when_ready(&self, values: &[Value], block: usize) -> Waits {
        let (graph, definitions) = (&self.code.graph, &self.code.definitions);
        let is_of_this_turn = |value: &&Value| {
            let made_in = definitions.block(**value);
            made_in <= block && graph.innermost[made_in] == graph.innermost[block]
        };
        values.iter().filter(is_of_this_turn).map(|&value| self.ready[value]).fold(NONE, later)
    }

    fn block(&mut self, at: usize, progress: &mut Progress) {
        let (code, block) = (self.code, self.code.block(at));
        let header = code.graph.innermost[at];
        // The chance that some warp of a thread block comes here in a turn.
        let chance = (code.warps(at) / self.turns[header].max(1.0)).min(1.0);
        for &parameter in block.parameters.iter().filter(|_| at != header) {
            self.ready[parameter] = self.when_ready(code.definitions.incoming(parameter), at);
        }
        for instruction in block.instructions.iter().filter(|it| !code.is_hoisted(at, it)) {
            let operands = self.when_ready(&instruction.arguments, at);
            let start = later(operands, progress.earliest(code, instruction));
            let end = plus(start, latency(code, instruction, self.warps), chance);
            progress.note(code, instruction, start, end);
            for &result in &instruction.results {
                self.ready[result] = end;
            }
        }
        if let Exit::Branch { condition, .. } = block.exit {
            let tested = later(progress.issued, self.when_ready(&[condition], at));
            let stalls = if code.exits(at) > 0.0 { chance } else { 0.0 };
            progress.issued = plus(tested, BRANCH, stalls);
            progress.fence = progress.issued;
        }
    }
}

impl Progress {
    /// When an instruction could start if its operands were ready.
    fn earliest(&self, code: &Code, instruction: &Instruction) -> Waits {
        let effects = instruction.op.effects();
        if effects.contains(Effects::LANDS_COPIES) {
            // A wait that leaves groups in flight is for those of earlier turns.
            let leaves =
                instruction.arguments.first().and_then(|&it| code.definitions.constant(it));
            return if leaves == Some(0) { later(self.issued, self.copied) } else { self.issued };
        }
        if effects.contains(Effects::SYNCHRONISES) {
            return self.issued;
        }
        let meets = |(pointer, _): &&(Value, Waits)| must_follow(code, instruction, *pointer);
        self.stores.iter().filter(meets).map(|(_, issued)| *issued).fold(self.fence, later)
    }

    fn note(&mut self, code: &Code, instruction: &Instruction, start: Waits, end: Waits) {
        let effects = instruction.op.effects();
        self.issued = later(self.issued, start);
        if effects.contains(Effects::COPIES) {
            self.copied = later(self.copied, end);
        } else if effects.intersects(Effects::SYNCHRONISES | Effects::LANDS_COPIES) {
            (self.issued, self.fence) = (end, end);
        } else if effects.contains(Effects::WRITES) {
            let pointer = instruction.arguments[0];
            let origin = code.facts[pointer].origin;
            match self.stores.iter_mut().find(|(known, _)| code.facts[*known].origin == origin) {
                Some((_, issued)) => *issued = later(*issued, start),
                None => self.stores.push((pointer, start)),
            }
        } else {
            self.drained = later(self.drained, end);
        }
    }
}

/// Whether an instruction reads what a store through this pointer may have written.
fn must_follow(code: &Code, instruction: &Instruction, stored: Value) -> bool {
    let op = &instruction.op;
    let is_read_only =
        op.access().is_some_and(|it| matches!(it.cache, CacheOp::ReadOnly | CacheOp::Texture));
    op.effects().contains(Effects::READS)
        && !is_read_only
        && code.may_alias(instruction.arguments[op.pointer_count() - 1], stored)
}

/// From an instruction's issue until its result can be read.
fn latency(code: &Code, instruction: &Instruction, warps: f64) -> Waits {
    let (op, effects) = (&instruction.op, instruction.op.effects());
    match op {
        Op::Barrier(_) => Waits { barriers: 1.0, ..NONE },
        Op::Fence(_) => GLOBAL,
        Op::Mma(_) => ON_CHIP,
        &Op::Async(unit) => Waits {
            arithmetic: 1.0,
            unit_cycles: unit_cycles(code, instruction, unit, warps),
            ..NONE
        },
        _ if effects.contains(Effects::EXCHANGES) => ON_CHIP,
        _ if effects.contains(Effects::READS) => {
            match code.memory(instruction.arguments[op.pointer_count() - 1]) {
                Memory::Global => GLOBAL,
                Memory::OnChip => ON_CHIP,
            }
        }
        _ => {
            // A double takes twice as long as a float, and a special function four times.
            let cost = cost::of(code, instruction);
            Waits { arithmetic: cost.issued + cost.double + 3.0 * cost.special, ..NONE }
        }
    }
}

/// How long a warp of a block with so many waits for a unit. The machine counts the trips of bulk loads.
fn unit_cycles(code: &Code, instruction: &Instruction, unit: Async, warps: f64) -> f64 {
    let of_block = |(fixed, for_each_warp): (f64, f64)| fixed + for_each_warp * warps;
    // A wait that leaves groups in flight is for those of earlier turns.
    let drains = || code.definitions.constant(instruction.arguments[0]) == Some(0);
    match unit {
        Async::TestBarrier { .. } => units::TEST_CYCLES,
        Async::ProxyFence { .. } => units::PROXY_FENCE_CYCLES,
        Async::WaitProducts if drains() => units::PRODUCT_CYCLES,
        Async::WaitCopies { .. } if drains() => units::BULK_STORE_CYCLES,
        Async::ArriveInCluster { releases: true } => of_block(units::CLUSTER_RELEASE_CYCLES),
        Async::WaitForCluster => of_block(units::CLUSTER_BARRIER_CYCLES),
        _ => 0.0,
    }
}

/// A turn's share of an unrolled loop's waiting. Its copies wait together, unless a load needs what
/// the turn before it loaded or may have stored.
fn overlapped(code: &Code, header: usize, turn: Waits) -> Waits {
    let factor = code.unrolled[header];
    if factor == 1.0 {
        return turn;
    }
    let instructions = || code.extent(header).flat_map(|at| &code.block(at).instructions);
    let is_serial = |memory: Memory| {
        let writes = |it: &&Instruction| it.op.effects().contains(Effects::WRITES);
        instructions().filter(|it| it.op.effects().contains(Effects::READS)).any(|load| {
            let pointer = load.arguments[load.op.pointer_count() - 1];
            let follows = |store: &Instruction| must_follow(code, load, store.arguments[0]);
            code.memory(pointer) == memory
                && (code.facts[pointer].is_carried || instructions().filter(writes).any(follows))
        })
    };
    let share = |memory: Memory| if is_serial(memory) { 1.0 } else { 1.0 / factor };
    Waits {
        arithmetic: turn.arithmetic / factor,
        on_chip: turn.on_chip * share(Memory::OnChip),
        global: turn.global * share(Memory::Global),
        ..turn
    }
}
