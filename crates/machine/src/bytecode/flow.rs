//! What loaded values are used for, and which loops may be spin-waits.

use alloc::{vec, vec::Vec};

use hashbrown::{HashMap, HashSet};
use warplens_ir::{
    Access, Async, Atomic, Binary, Block, Direction, Effects, Instruction, Op, Special, Value,
};

use super::{
    Constant,
    addressing::{Folded, must_run},
};

/// Marks, indexed by value.
pub struct Uses {
    /// An address or a branch depends on it, perhaps by way of memory.
    pub steers: Vec<bool>,
    /// It points into an array from which such a value is loaded.
    pub points_at_steering: Vec<bool>,
    /// A branch depends on it, perhaps by way of memory. It is marked only where a strong read is.
    pub decides: Vec<bool>,
    /// It is tested as a flag.
    pub polls: Vec<bool>,
    /// It points into an array from which a strong load of such a flag is made.
    pub points_at_flags: Vec<bool>,
    /// A compare-and-swap expects it, and so checks it.
    pub guesses: Vec<bool>,
}

pub fn uses(definitions: &Folded) -> Uses {
    let swaps = definitions
        .function
        .instructions()
        .filter(|it| matches!(it.op, Op::Atomic { op: Atomic::CompareAndSwap, .. }));
    let expected = swaps.map(|swap| swap.arguments[1]).collect();
    let guesses = mark_sources(definitions, expected, &mut |_, _| {});
    let (steers, points_at_steering) = steering(definitions, true);
    let strong_reads: Vec<&Instruction> = (definitions.function.instructions())
        .filter(|it| !it.results.is_empty() && it.op.access().is_some_and(Access::is_strong))
        .collect();
    let (polls, none) = (polled(definitions), vec![false; steers.len()]);
    let (decides, points_at_flags) = match strong_reads.is_empty() {
        true => (none.clone(), none),
        false => {
            (steering(definitions, false).0, pointers_at_flags(definitions, &strong_reads, &polls))
        }
    };
    Uses { steers, points_at_steering, decides, polls, points_at_flags, guesses }
}

fn pointers_at_flags(definitions: &Folded, reads: &[&Instruction], polls: &[bool]) -> Vec<bool> {
    let roots = roots(definitions);
    let tests = reads.iter().filter(|it| it.results.iter().any(|value| polls[value.0 as usize]));
    let flags: HashSet<Constant> =
        tests.filter_map(|it| roots[it.arguments[0].0 as usize]).collect();
    roots.iter().map(|root| root.is_some_and(|it| flags.contains(&it))).collect()
}

/// The parameters and variables through which the kernel may write, or `None` if that is not known.
pub fn written(definitions: &Folded) -> Option<Vec<Constant>> {
    let stores = definitions
        .function
        .instructions()
        .filter(|it| it.op.effects().contains(Effects::WRITES) && !only_writes_shared(&it.op));
    let pointers = stores.map(|store| store.arguments[0]);
    origins(definitions, pointers.chain(copied(definitions, Direction::Store)).collect())
}

/// The same for reading.
pub fn read(definitions: &Folded) -> Option<Vec<Constant>> {
    let loads =
        definitions.function.instructions().filter(|it| it.op.effects().contains(Effects::READS));
    let pointers = loads.map(|load| load.arguments[load.op.pointer_count() - 1]);
    origins(definitions, pointers.chain(copied(definitions, Direction::Load)).collect())
}

/// The pointers to global memory of the bulk copies that go one way.
fn copied(definitions: &Folded, direction: Direction) -> impl Iterator<Item = Value> {
    definitions.function.instructions().filter_map(move |it| match it.op {
        Op::Async(unit @ Async::Copy(copy)) if copy.direction == direction => {
            unit.global_pointer(&it.arguments)
        }
        _ => None,
    })
}

fn origins(definitions: &Folded, mut pending: Vec<Value>) -> Option<Vec<Constant>> {
    let roots = roots(definitions);
    if pending.iter().any(|pointer| roots[pointer.0 as usize].is_none()) {
        return None;
    }
    let (mut seen, mut origins) = (vec![false; roots.len()], Vec::new());
    while let Some(value) = pending.pop() {
        if core::mem::replace(&mut seen[value.0 as usize], true) {
            continue;
        }
        let Some(instruction) = definitions.instruction(value) else {
            pending.extend(definitions.incoming(value));
            continue;
        };
        match instruction.op {
            Op::Parameter(_) | Op::Address(_) => origins.extend(definitions.launch_constant(value)),
            Op::Binary(Binary::Add | Binary::Sub, _) => pending.extend(&instruction.arguments),
            Op::Select => pending.extend(&instruction.arguments[1..]),
            // These make offsets, or pointers to shared memory.
            Op::Const(_)
            | Op::Convert { .. }
            | Op::Binary(Binary::Mul | Binary::Shl, _)
            | Op::SharedPointer => {}
            _ => return None,
        }
    }
    Some(origins)
}

fn only_writes_shared(op: &Op) -> bool {
    op.effects().intersects(Effects::COPIES | Effects::COLLECTIVE)
}

fn is_fence(op: &Op) -> bool {
    matches!(op, Op::Fence(_))
        || op.access().is_some() && op.effects().contains(Effects::SYNCHRONISES)
}

/// Marks `pending` and all that they are computed from. `through` continues from a load's pointer.
fn mark_sources(
    definitions: &Folded,
    mut pending: Vec<Value>,
    through: &mut dyn FnMut(Value, &mut Vec<Value>),
) -> Vec<bool> {
    let mut marked = vec![false; definitions.function.widths.len()];
    while let Some(value) = pending.pop() {
        if core::mem::replace(&mut marked[value.0 as usize], true) {
            continue;
        }
        match definitions.instruction(value) {
            Some(load) if load.op.pointer_count() > 0 => through(load.arguments[0], &mut pending),
            // A wait ends when it ends, whatever the parity is computed from.
            Some(Instruction { op: Op::Async(Async::TestBarrier { .. }), .. }) => {}
            Some(instruction) => pending.extend(&instruction.arguments),
            None => pending.extend(definitions.incoming(value)),
        }
    }
    marked
}

/// What the branches depend on, and with `operands` the addresses and the divisors too.
fn steering(definitions: &Folded, operands: bool) -> (Vec<bool>, Vec<bool>) {
    let roots = roots(definitions);
    let mut stored: HashMap<Option<Constant>, Vec<Value>> = HashMap::new();
    let mut seeds = Vec::new();
    for block in &definitions.function.blocks {
        seeds.extend(block.exit.condition());
        for instruction in &block.instructions {
            let (pointers, data) = instruction.arguments.split_at(instruction.op.pointer_count());
            seeds.extend(pointers.iter().filter(|_| operands));
            if let Op::Async(unit) = instruction.op {
                seeds.extend(unit.addressing(&instruction.arguments).iter().filter(|_| operands));
            }
            // A divisor decides whether there is a fault.
            if operands
                && matches!(instruction.op, Op::Binary(Binary::Div | Binary::Rem, num) if !num.is_float())
            {
                seeds.push(data[1]);
            }
            if let Op::Store(_) = instruction.op {
                stored.entry(roots[pointers[0].0 as usize]).or_default().extend(data);
            }
        }
    }
    let mut loaded = HashSet::new();
    let steers = mark_sources(definitions, seeds, &mut |pointer, pending| {
        loaded.insert(roots[pointer.0 as usize]);
        pending.extend(stored.remove(&roots[pointer.0 as usize]).unwrap_or_default());
    });
    (steers, roots.iter().map(|root| loaded.contains(root)).collect())
}

/// The parameter or variable that each pointer was first derived from.
fn roots(definitions: &Folded) -> Vec<Option<Constant>> {
    let function = definitions.function;
    let mut roots = vec![None; function.widths.len()];
    for block in &function.blocks {
        let results = block.instructions.iter().flat_map(|instruction| &instruction.results);
        for &value in block.parameters.iter().chain(results) {
            let first = |values: &[Value]| values.iter().find_map(|from| roots[from.0 as usize]);
            roots[value.0 as usize] = match definitions.instruction(value) {
                None => first(definitions.incoming(value)),
                Some(instruction) => match instruction.op {
                    Op::Parameter(_) | Op::Address(_) => definitions.launch_constant(value),
                    Op::Binary(Binary::Add | Binary::Sub, _) | Op::Select => {
                        first(&instruction.arguments)
                    }
                    _ => None,
                },
            };
        }
    }
    roots
}

fn polled(definitions: &Folded) -> Vec<bool> {
    let blocks = &definitions.function.blocks;
    let fenced = |block: &Block| block.instructions.iter().any(|at| is_fence(&at.op));
    let before_fence = &blocks[..blocks.iter().rposition(fenced).unwrap_or(0)];
    let mut seeds: Vec<Value> =
        before_fence.iter().filter_map(|block| block.exit.condition()).collect();
    for (header, latch) in definitions.function.loops() {
        let leaves = |block: &&Block| block.exit.edges().any(|edge| edge.to.0 as usize > latch);
        seeds.extend(
            blocks[header..=latch].iter().filter(leaves).filter_map(|block| block.exit.condition()),
        );
    }
    mark_sources(definitions, seeds, &mut |_, _| {})
}

/// If the loop may be a spin-wait, the positions of the header's parameters on which its doings
/// depend: while they and memory stay the same, so does every iteration.
pub fn waiting_state(definitions: &Folded, body: &[Block], next: &[Value]) -> Option<Vec<usize>> {
    let header = &body[0].parameters;
    let mut inside: HashSet<Value> = HashSet::new();
    let mut pending = Vec::new();
    for block in body {
        inside.extend(&block.parameters);
        pending.extend(block.exit.condition());
        for instruction in &block.instructions {
            // A warp that others wait for cannot sleep, and the clock always moves on.
            if let Op::Barrier(_)
            | Op::Async(Async::ArriveInCluster { .. })
            | Op::Special(Special::Clock) = instruction.op
            {
                return None;
            }
            inside.extend(&instruction.results);
            if must_run(&instruction.op) {
                pending.extend(&instruction.arguments);
            }
        }
    }
    while let Some(value) = pending.pop() {
        if inside.remove(&value) {
            pending.extend(
                definitions.instruction(value).into_iter().flat_map(|each| &each.arguments),
            );
            pending.extend(definitions.incoming(value));
        }
    }
    let state: Vec<usize> = (0..header.len()).filter(|&at| !inside.contains(&header[at])).collect();
    let counts = |&at: &usize| {
        definitions.instruction(next[at]).is_some_and(|step| {
            matches!(step.op, Op::Binary(Binary::Add | Binary::Sub, _))
                && step.arguments.contains(&header[at])
        })
    };
    (!state.iter().any(counts)).then_some(state)
}
