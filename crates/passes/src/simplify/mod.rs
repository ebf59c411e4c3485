//! Rebuilds a function in one sweep: folds constants and branches, applies algebra, gives equal
//! values one name and hoists them out of loops.

mod address;
mod algebra;
mod builder;

use alloc::{vec, vec::Vec};
use core::mem;

use builder::Builder;
use warplens_ir::{
    Binary, Block, Compare, Edge, Exit, Function, Instruction, Kernel, Op, Parameter,
    ParameterKind, Storage, Value, Values, Width,
    analysis::{Graph, PerValue},
};

use crate::writer::rewrite_exit;

/// Blocks that become unreachable are left empty.
pub fn run(kernel: &mut Kernel) {
    let mut old = mem::take(&mut kernel.body);
    let graph = Graph::new(&old);
    let mut sweep = Sweep {
        builder: Builder::new(&graph, &kernel.variables, old.widths.len()),
        renamed: PerValue::new(&old, Value(0)),
        kept: vec![Vec::new(); old.blocks.len()],
        parameters: &kernel.parameters,
        names_blocks: old.instructions().any(|it| it.op == Op::TagOfRank),
    };
    // NVVM knows them. ptxas knows only what the kernel declares.
    sweep.builder.knows_launch_limits = !kernel.is_ptx || kernel.max_block_threads.is_some();
    for index in 0..old.blocks.len() {
        if !sweep.enter(&old, &graph, index) {
            continue;
        }
        let Block { instructions, exit, span, unroll, .. } = mem::take(&mut old.blocks[index]);
        for instruction in instructions {
            sweep.instruction(&old, instruction);
        }
        let exit = sweep.exit(exit);
        let block = &mut sweep.builder.function.blocks[index];
        (block.exit, block.span, block.unroll) = (exit, span, unroll);
    }
    kernel.body = sweep.builder.function;
    for edge in kernel.body.blocks.iter_mut().flat_map(|block| block.exit.edges_mut()) {
        edge.arguments = sweep.kept[edge.target()].iter().map(|&at| edge.arguments[at]).collect();
    }
}

struct Sweep<'a> {
    builder: Builder<'a>,
    renamed: PerValue<Value>,
    /// For each block, the old positions of the parameters that stay.
    kept: Vec<Vec<usize>>,
    parameters: &'a [Parameter],
    /// Whether an address can name another block of the cluster.
    names_blocks: bool,
}

impl Sweep<'_> {
    /// Starts a block, if it is reachable, and drops the parameters that always get one value.
    fn enter(&mut self, old: &Function, graph: &Graph, index: usize) -> bool {
        let new = &self.builder.function.blocks;
        let incoming: Vec<&Edge> = (graph.predecessors[index].iter())
            .flat_map(|&from| new[from].exit.edges())
            .filter(|edge| edge.target() == index)
            .collect();
        if index > 0 && incoming.is_empty() {
            return false;
        }
        let latch = graph.latch(index);
        let back = latch.and_then(|at| old.blocks[at].exit.edges().find(|e| e.target() == index));
        let mut varying = Vec::new();
        for (at, &parameter) in old.blocks[index].parameters.iter().enumerate() {
            let first = incoming[0].arguments[at];
            let loop_changes_it = back.is_some_and(|edge| edge.arguments[at] != parameter);
            if !loop_changes_it && incoming.iter().all(|edge| edge.arguments[at] == first) {
                self.renamed[parameter] = first;
                continue;
            }
            let possible = |bits, edge: &&Edge| bits | self.builder.possible(edge.arguments[at]);
            let possible = incoming.iter().fold(if loop_changes_it { !0 } else { 0 }, possible);
            varying.push((parameter, possible));
            self.kept[index].push(at);
        }
        self.builder.start(index);
        for (parameter, possible) in varying {
            let value = self.builder.opaque(old.width(parameter), possible);
            self.builder.function.blocks[index].parameters.push(value);
            self.renamed[parameter] = value;
        }
        true
    }

    fn instruction(&mut self, old: &Function, mut instruction: Instruction) {
        instruction.arguments.iter_mut().for_each(|value| *value = self.renamed[*value]);
        self.builder.span = instruction.span;
        self.builder.signed = matches!(instruction.op, Op::Binary(_, num) if num.is_signed());
        if let Some(bits) = self.known_of_address(&instruction) {
            self.renamed[instruction.results[0]] = self.builder.constant(bits, Width::W32);
            return;
        }
        if instruction.op.is_pure() {
            let result = instruction.results[0];
            self.renamed[result] =
                self.builder.pure(instruction.op, &instruction.arguments, old.width(result));
            return;
        }
        let mut effect = |arguments: &[Value]| -> Values {
            let widths = instruction.results.iter().map(|&result| old.width(result));
            self.builder.effect(instruction.op.clone(), arguments, &mut { widths })
        };
        let results = effect(&instruction.arguments);
        let results = self.load_both_locals(&results).unwrap_or(results);
        for (&old, new) in instruction.results.iter().zip(results) {
            self.renamed[old] = new;
        }
    }

    /// Libraries branch on where a pointer leads, and only one arm is meant to stay.
    fn known_of_address(&self, Instruction { op, arguments, .. }: &Instruction) -> Option<u64> {
        const DEEPEST_SUM: u32 = 6;
        match op {
            Op::TagOf => (!self.names_blocks).then_some(0),
            Op::IsShared => self.is_shared(arguments[0], DEEPEST_SUM).map(u64::from),
            _ => None,
        }
    }

    fn is_shared(&self, pointer: Value, depth: u32) -> Option<bool> {
        let (op, [a, b, _]) = self.builder.definition(pointer)?;
        match *op {
            Op::SharedPointer => Some(true),
            Op::Address(id) => Some(matches!(
                self.builder.variables[id.0 as usize].storage,
                Storage::Shared | Storage::DynamicShared
            )),
            Op::Parameter(at) => {
                matches!(self.parameters[at as usize].kind, ParameterKind::Pointer { .. })
                    .then_some(false)
            }
            Op::Binary(Binary::Add, _) => {
                let deeper = depth.checked_sub(1)?;
                self.is_shared(a, deeper).or_else(|| self.is_shared(b, deeper))
            }
            _ => None,
        }
    }

    /// Replaces a load just made through `c ? &a : &b` with a choice between loads of both locals,
    /// so that they can go to registers.
    fn load_both_locals(&mut self, results: &[Value]) -> Option<Values> {
        let builder = &mut self.builder;
        let load = builder.instructions().last().filter(|last| matches!(last.op, Op::Load(_)))?;
        let (op, pointer) = (load.op.clone(), load.arguments[0]);
        let (choice, offset) = builder.offset(pointer);
        let (&Op::Select, [condition, a, b]) = builder.definition(choice)? else { return None };
        if !builder.is_inside_local(a, offset, &op) || !builder.is_inside_local(b, offset, &op) {
            return None;
        }
        builder.instructions().pop();
        let [a, b] = [a, b].map(|local| builder.with_constant(Binary::Add, local, offset));
        let widths: Vec<_> = results.iter().map(|&result| builder.width(result)).collect();
        let [a, b] = [a, b].map(|p| builder.effect(op.clone(), &[p], &mut widths.iter().copied()));
        let choose = |at: usize| builder.pure(Op::Select, &[condition, a[at], b[at]], widths[at]);
        Some((0..widths.len()).map(choose).collect())
    }

    fn exit(&mut self, mut exit: Exit) -> Exit {
        rewrite_exit(&mut exit, &mut |value| self.renamed[value]);
        let Exit::Branch { mut condition, mut then, mut otherwise } = exit else { return exit };
        if let Some((tested, compare)) = self.builder.comparison_with_zero(condition) {
            condition = tested;
            if compare == Compare::Eq {
                mem::swap(&mut then, &mut otherwise);
            }
        }
        match self.builder.bits(condition) {
            Some(0) => Exit::Jump(otherwise),
            Some(_) => Exit::Jump(then),
            None => Exit::Branch { condition, then, otherwise },
        }
    }
}
