//! Questions about the control-flow graph. Block order is a topological order of all edges but the
//! loops' back edges, so each answer takes one sweep.

use alloc::{vec, vec::Vec};

use smallvec::SmallVec;
use warplens_ir::{
    Binary, Block, Edge, Exit, Function, Instruction, Op, Special, Value, Values, Width,
};
use warplens_source::Span;

pub type Blocks = SmallVec<[usize; 2]>;

/// A table with a row for each value.
#[derive(Clone)]
pub struct PerValue<T>(pub Vec<T>);

impl<T: Clone> PerValue<T> {
    pub fn new(function: &Function, initial: T) -> Self {
        Self(vec![initial; function.widths.len()])
    }
}

impl<T> core::ops::Index<Value> for PerValue<T> {
    type Output = T;
    fn index(&self, value: Value) -> &T {
        &self.0[value.0 as usize]
    }
}

impl<T> core::ops::IndexMut<Value> for PerValue<T> {
    fn index_mut(&mut self, value: Value) -> &mut T {
        &mut self.0[value.0 as usize]
    }
}

pub fn target(edge: &Edge) -> usize {
    edge.to.0 as usize
}

pub fn rewrite_exit(exit: &mut Exit, rewrite: &mut dyn FnMut(Value) -> Value) {
    if let Exit::Branch { condition, .. } = exit {
        *condition = rewrite(*condition);
    }
    for edge in exit.edges_mut() {
        edge.arguments.iter_mut().for_each(|value| *value = rewrite(*value));
    }
}

pub fn visit_uses(block: &Block, visit: &mut dyn FnMut(Value)) {
    for instruction in &block.instructions {
        instruction.arguments.iter().for_each(|&value| visit(value));
    }
    if let Exit::Branch { condition, .. } = block.exit {
        visit(condition);
    }
    for edge in block.exit.edges() {
        edge.arguments.iter().for_each(|&value| visit(value));
    }
}

/// Appends instructions to a list that will be a block's.
pub struct Writer<'a> {
    pub widths: &'a mut Vec<Width>,
    pub instructions: &'a mut Vec<Instruction>,
    pub span: Span,
}

impl Writer<'_> {
    pub fn value(&mut self, op: Op, arguments: &[Value], width: Width) -> Value {
        let result = self.new_value(width);
        self.push(op, arguments, &[result]);
        result
    }

    pub fn new_value(&mut self, width: Width) -> Value {
        self.widths.push(width);
        Value(self.widths.len() as u32 - 1)
    }

    pub fn push(&mut self, op: Op, arguments: &[Value], results: &[Value]) {
        let (arguments, results) = (Values::from_slice(arguments), Values::from_slice(results));
        self.instructions.push(Instruction { op, arguments, results, span: self.span });
    }

    pub fn width(&self, value: Value) -> Width {
        self.widths[value.0 as usize]
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let width = self.width(a);
        self.value(Op::Binary(op, width.unsigned()), &[a, b], width)
    }

    pub fn with_constant(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let width = self.width(a);
        let constant = self.value(Op::Const(bits & crate::bits::all(width)), &[], width);
        self.binary(op, a, constant)
    }
}

/// Whether the results depend on the arguments alone.
pub fn is_pure(op: &Op) -> bool {
    match op {
        Op::Special(special) => !matches!(special, Special::Clock | Special::ActiveMask),
        Op::Const(_) | Op::Parameter(_) | Op::Address(_) | Op::SharedPointer | Op::IsShared => true,
        Op::Unary(..) | Op::Binary(..) | Op::Compare(..) => true,
        Op::Convert { .. } | Op::Select | Op::Math(..) => true,
        _ => false,
    }
}

/// Where each value is defined.
pub struct Definitions<'a> {
    pub function: &'a Function,
    /// The block, and the instruction's position or the parameter's with [`Self::PARAMETER`] set.
    places: PerValue<(u32, u32)>,
}

impl<'a> Definitions<'a> {
    const PARAMETER: u32 = 1 << 31;

    pub fn new(function: &'a Function) -> Self {
        let mut places = PerValue::new(function, (0, u32::MAX));
        for (index, block) in (0..).zip(&function.blocks) {
            for (at, &parameter) in (0..).zip(&block.parameters) {
                places[parameter] = (index, at | Self::PARAMETER);
            }
            for (at, instruction) in (0..).zip(&block.instructions) {
                instruction.results.iter().for_each(|&result| places[result] = (index, at));
            }
        }
        Self { function, places }
    }

    pub fn block(&self, value: Value) -> usize {
        self.places[value].0 as usize
    }

    /// Sorts an instruction's result after its operands, unless they are parameters.
    pub fn order(&self, value: Value) -> (u32, u32) {
        self.places[value]
    }

    pub fn instruction(&self, value: Value) -> Option<&'a Instruction> {
        let (block, at) = self.places[value];
        self.function.blocks[block as usize].instructions.get(at as usize)
    }

    /// Its position among its block's parameters.
    pub fn parameter(&self, value: Value) -> Option<usize> {
        self.places[value].1.checked_sub(Self::PARAMETER).map(|at| at as usize)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.instruction(value)?.op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// `(x, c)` such that the value is the integer `x + c`.
    pub fn offset(&self, value: Value) -> (Value, u64) {
        let sum = self
            .instruction(value)
            .filter(|i| matches!(i.op, Op::Binary(Binary::Add, num) if !num.is_float()));
        sum.and_then(|sum| Some((sum.arguments[0], self.constant(sum.arguments[1])?)))
            .unwrap_or((value, 0))
    }

    /// What the blocks `from` pass for a parameter.
    pub fn incoming(&self, parameter: Value, from: &[usize], visit: &mut dyn FnMut(Value)) {
        let Some(at) = self.parameter(parameter) else { return };
        for &block in from {
            let edges = self.function.blocks[block].exit.edges();
            edges
                .filter(|edge| target(edge) == self.block(parameter))
                .for_each(|edge| visit(edge.arguments[at]));
        }
    }
}

/// For each block, the source of each edge to it, in order.
pub fn predecessors(function: &Function) -> Vec<Blocks> {
    let mut lists = vec![Blocks::new(); function.blocks.len()];
    for (from, block) in function.blocks.iter().enumerate() {
        block.exit.edges().for_each(|edge| lists[target(edge)].push(from));
    }
    lists
}

/// Predecessors, dominators and loops of a function whose blocks are all reachable.
pub struct Graph {
    pub predecessors: Vec<Blocks>,
    /// The nearest strict dominator. The entry has itself.
    pub dominator: Vec<usize>,
    /// A block's position in a preorder walk of the dominator tree.
    pub preorder: Vec<usize>,
    descendants: Vec<usize>,
    /// The header of the innermost loop around each block, or 0.
    pub innermost: Vec<usize>,
}

impl Graph {
    pub fn new(function: &Function) -> Self {
        let predecessors = predecessors(function);
        let count = predecessors.len();
        let mut dominator = vec![0; count];
        for block in 1..count {
            // Latest first, so that a chain of early exits is climbed once.
            let forward = predecessors[block].iter().rev().copied().filter(|&from| from < block);
            let common = forward.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = dominator[a] } else { b = dominator[b] }
                }
                a
            });
            dominator[block] = common.unwrap_or(0);
        }
        let mut descendants = vec![1; count];
        (1..count).rev().for_each(|block| descendants[dominator[block]] += descendants[block]);
        let (mut preorder, mut next) = (vec![0; count], vec![1; count]);
        for block in 1..count {
            preorder[block] = next[dominator[block]];
            next[dominator[block]] += descendants[block];
            next[block] = preorder[block] + 1;
        }
        let mut graph =
            Self { predecessors, dominator, preorder, descendants, innermost: Vec::new() };
        let mut open = Vec::new();
        for block in 0..count {
            while open.pop_if(|header| graph.latch(*header) < Some(block)).is_some() {}
            open.extend(graph.latch(block).map(|_| block));
            graph.innermost.push(open.last().copied().unwrap_or(0));
        }
        graph
    }

    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.preorder[b].wrapping_sub(self.preorder[a]) < self.descendants[a]
    }

    /// The last block of the loop that starts here.
    pub fn latch(&self, header: usize) -> Option<usize> {
        self.predecessors[header].last().copied().filter(|&from| from >= header)
    }

    /// For each block, the joins where its dominance ends.
    pub fn frontiers(&self) -> Vec<Blocks> {
        let mut frontiers = vec![Blocks::new(); self.dominator.len()];
        for (join, sources) in self.predecessors.iter().enumerate() {
            for &(mut block) in sources {
                while block != self.dominator[join] && frontiers[block].last() != Some(&join) {
                    frontiers[block].push(join);
                    block = self.dominator[block];
                }
            }
        }
        frontiers
    }

    /// Calls `visit` once for each join of paths from `blocks`, which it empties, and follows those
    /// for which it returns true.
    pub fn joins(
        frontiers: &[Blocks],
        blocks: &mut Vec<usize>,
        visit: &mut dyn FnMut(usize) -> bool,
    ) {
        while let Some(block) = blocks.pop() {
            blocks.extend(frontiers[block].iter().copied().filter(|&join| visit(join)));
        }
    }
}

/// Whether loops nest, and each is entered at its header alone.
pub fn is_structured(function: &Function) -> bool {
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (block, sources) in predecessors(function).iter().enumerate() {
        while open.pop_if(|&mut (_, latch)| latch < block).is_some() {}
        let (header, end) = open.last().copied().unwrap_or((0, usize::MAX));
        if sources.first().is_some_and(|&from| from < header) {
            return false;
        }
        if let Some(&latch) = sources.last().filter(|&&from| from >= block) {
            let back_edges = sources.iter().filter(|&&from| from >= block).count();
            if block == 0 || latch >= end || back_edges > 1 {
                return false;
            }
            open.push((block, latch));
        }
    }
    true
}
