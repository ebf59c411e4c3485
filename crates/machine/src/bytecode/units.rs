//! What the machine needs to know of a kernel's asynchronous operations before it runs.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use warplens_ir::{Async, BulkCopy, Direction, Effects, Function, Instruction, Op, Value};

use super::{Constant, addressing::Folded};

/// Operations are named by their positions in the program.
#[derive(Default)]
pub struct UnitFacts {
    pub is_used: bool,
    /// Whether memory is accessed by a unit that its threads do not wait for as they go.
    pub accesses_memory: bool,
    pub accesses_global: bool,
    /// Whether an address can name another block of the cluster.
    pub names_blocks: bool,
    /// Whether it has a fence, which may turn a relaxed wait into one that acquires.
    pub has_fences: bool,
    /// Whether an address or a branch may depend on a product.
    pub products_steer: bool,
    /// The tests of a barrier in loops that do nothing else.
    pub waits: BTreeSet<u32>,
    /// Each product, in the order of the code, and those that need a fence of their own.
    pub products: Vec<u32>,
    pub take_new_registers: BTreeSet<u32>,
    /// What decides where copies go in global memory: a pointer or a map, and then a size or the
    /// coordinates. Each is given with its block of the IR.
    pub copy_operands: Vec<(Value, u32)>,
    /// For each copy, where its own begin.
    pub first_operands: BTreeMap<u32, usize>,
    /// The tensor maps that it stores and loads through, or `None` for one that is no launch constant.
    pub stored_maps: Vec<Option<Constant>>,
    pub loaded_maps: Vec<Option<Constant>>,
}

impl UnitFacts {
    pub(super) fn of(function: &Function) -> Self {
        let has = |test: fn(&Op) -> bool| function.instructions().any(|it| test(&it.op));
        Self {
            is_used: has(|op| matches!(op, Op::Async(_) | Op::TagOfRank)),
            names_blocks: has(|op| *op == Op::TagOfRank),
            has_fences: has(|op| matches!(op, Op::Fence(_))),
            ..Self::default()
        }
    }

    /// Notes the operation at position `at` of the program, which is in a block of the IR.
    pub(super) fn add(&mut self, definitions: &Folded, block: usize, at: u32, it: &Instruction) {
        match it.op {
            Op::Async(Async::TestBarrier { .. }) if only_waits(definitions.function, block) => {
                self.waits.insert(at);
            }
            Op::Async(Async::Product(product)) => {
                self.accesses_memory = true;
                self.products.push(at);
                if super::products::takes_new_registers(definitions, product, &it.arguments) {
                    self.take_new_registers.insert(at);
                }
            }
            Op::Async(
                Async::Send(_) | Async::Copy(BulkCopy { direction: Direction::Across, .. }),
            ) => {
                self.accesses_memory = true;
            }
            Op::Async(Async::Copy(copy)) => {
                (self.accesses_memory, self.accesses_global) = (true, true);
                let far = it.arguments[BulkCopy::FAR];
                self.first_operands.insert(at, self.copy_operands.len());
                let operands = [&far].into_iter().chain(&it.arguments[BulkCopy::EXTENT..]);
                self.copy_operands.extend(operands.map(|&value| (value, block as u32)));
                let maps = match copy.direction {
                    Direction::Store => &mut self.stored_maps,
                    _ => &mut self.loaded_maps,
                };
                maps.extend((copy.rank > 0).then(|| definitions.launch_constant(far)));
            }
            _ => {}
        }
    }
}

/// Whether the innermost loop around a block tests one barrier, and at most gives up after a time.
fn only_waits(function: &Function, block: usize) -> bool {
    // Such a loop is short, and the search must not grow with the kernel.
    const MOST_BLOCKS: usize = 32;
    let mut later = function.blocks.iter().enumerate().skip(block).take(MOST_BLOCKS);
    let Some(body) = later.find_map(|(latch, it)| {
        let header = it.exit.edges().map(|edge| edge.target()).find(|&to| to <= block)?;
        Some(&function.blocks[header..=latch])
    }) else {
        return false;
    };
    let acts = |it: &&Instruction| {
        !(Effects::MAY_FAULT | Effects::VARIES).contains(it.op.effects())
            && !matches!(it.op, Op::Trap { .. } | Op::Print { .. })
    };
    body.iter().flat_map(|block| &block.instructions).filter(acts).nth(1).is_none()
}
