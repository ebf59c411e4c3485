//! Turns SSA into bytecode, keeping the order of the blocks.

use alloc::vec::Vec;

use hashbrown::HashSet;
use smallvec::SmallVec;
use warplens_ir::{self as ir, Edge, Exit, Instruction, Order, Value};
use warplens_model::Op;
use warplens_source::Span;

use super::{
    Access, Address, Instr, Operand, Operation, Program, Reg, UnitFacts, Wait,
    addressing::{Folded, is_arithmetic},
    allocate::{allocate, is_emitted},
    flow::{self, Uses},
    intervals::{Intervals, ends_piece},
    products::early_uses,
    select::{copy, vector_form},
};

pub fn compile(kernel: &ir::Kernel) -> Program {
    let (function, sites) = (&kernel.body, &kernel.sites);
    let definitions = Folded::new(function);
    let needed = definitions.needed();
    let allocation = allocate(&definitions, &needed);
    let mut emitter = Emitter {
        uses: flow::uses(&definitions),
        intervals: Intervals::of(kernel, &definitions),
        piece: 0,
        definitions: &definitions,
        needed: &needed,
        sites,
        scratch: allocation.rows,
        program: Program {
            constants: allocation.constants,
            registers: allocation.rows,
            written: flow::written(&definitions),
            units: UnitFacts::of(function),
            read: flow::read(&definitions),
            positions: alloc::vec![None; allocation.registers.len()],
            homes: allocation.registers,
            ..Program::default()
        },
        labels: alloc::vec![0; function.blocks.len()],
    };
    let early_uses = early_uses(kernel, &definitions);
    for (number, block) in function.blocks.iter().enumerate() {
        emitter.labels[number] = emitter.program.code.len() as u32;
        emitter.program.starts.push(emitter.labels[number]);
        emitter.program.code.push(Instr::Enter(number as u32));
        for (position, instruction) in block.instructions.iter().enumerate() {
            if is_emitted(&definitions, &needed, instruction) {
                if let Some(&product) = early_uses.get(&(number, position)) {
                    emitter.use_product(product, instruction.span);
                }
                emitter.instruction(instruction);
            }
            emitter.piece += usize::from(ends_piece(&instruction.op));
        }
        emitter.piece += 1;
        emitter.exit(number, &block.exit);
    }
    emitter.finish()
}

struct Emitter<'a> {
    definitions: &'a Folded<'a>,
    needed: &'a [bool],
    sites: &'a [ir::Site],
    uses: Uses,
    intervals: Intervals,
    /// The piece of an interval that is being emitted.
    piece: usize,
    /// The first row that no value has.
    scratch: u32,
    program: Program,
    /// Where each block starts, and then each edge that has code of its own. Jumps hold positions
    /// in this until the end.
    labels: Vec<u32>,
}

impl Emitter<'_> {
    fn operand(&self, value: Value) -> Operand {
        self.program.operand(self.definitions.function, value)
    }

    fn operands(&self, values: &[Value]) -> SmallVec<[Operand; 4]> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn rows(&self, values: &[Value]) -> SmallVec<[Reg; 4]> {
        let rows = |Operand { reg, wide }| [Some(reg), wide.then(|| reg.high())];
        self.operands(values).into_iter().flat_map(rows).flatten().collect()
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let op = &instruction.op;
        for result in &instruction.results {
            self.program.positions[result.0 as usize] = Some(self.program.code.len() as u32);
        }
        if op.pointer_count() > 0 {
            return self.access(instruction);
        }
        let arguments = self.operands(&instruction.arguments);
        let results = self.operands(&instruction.results);
        let count =
            instruction.arguments.get(1).and_then(|&value| self.definitions.constant(value));
        if let Some(code) = results.first().and_then(|&to| vector_form(op, to, &arguments, count)) {
            return self.program.code.extend(code);
        }
        let at = self.program.operations.len() as u32;
        let instr = if is_arithmetic(op) { Instr::Lanewise(at) } else { Instr::Effect(at) };
        self.program.code.push(instr);
        let operation = Operation { op: op.clone(), arguments, results, span: instruction.span };
        self.program.operations.push(operation);
        if let ir::Op::Async(unit) = op {
            let (units, block) = (&mut self.program.units, self.program.starts.len() - 1);
            units.add(self.definitions, block, at, instruction);
            units.products_steer |= matches!(unit, ir::Async::Product(_))
                && instruction.results.iter().any(|value| self.uses.steers[value.0 as usize]);
        }
    }

    fn use_product(&mut self, product: u32, span: Span) {
        self.program.code.push(Instr::Effect(self.program.operations.len() as u32));
        let (op, (arguments, results)) =
            (ir::Op::Async(ir::Async::UseProduct(product)), Default::default());
        self.program.operations.push(Operation { op, arguments, results, span });
    }

    /// An async copy makes two accesses in a row: its read, and then its write.
    fn access(&mut self, instruction: &Instruction) {
        let (pointers, data) = instruction.arguments.split_at(instruction.op.pointer_count());
        let of_count = |count: usize, ops: [Op; 3]| ops[(count / 2).min(2)];
        let Some(access) = instruction.op.access() else { return };
        let (op, atomic, transposed) = match instruction.op {
            ir::Op::Store(_) => (Op::Store, None, false),
            ir::Op::CopyAsync(_) => (Op::CopyAsync, None, false),
            ir::Op::Atomic { op, scalar, .. } => (Op::Atomic, Some((op, scalar)), false),
            ir::Op::LoadMatrix { transposed, .. } => {
                let ops = [Op::LdmatrixX1, Op::LdmatrixX2, Op::LdmatrixX4];
                (of_count(instruction.results.len(), ops), None, transposed)
            }
            ir::Op::StoreMatrix { transposed, .. } => {
                let ops = [Op::StmatrixX1, Op::StmatrixX2, Op::StmatrixX4];
                (of_count(data.len(), ops), None, transposed)
            }
            _ => (Op::Load, None, false),
        };
        let semantics = access.semantics;
        let any = |marks: &[bool]| instruction.results.iter().any(|value| marks[value.0 as usize]);
        self.program.code.push(Instr::Access(self.program.accesses.len() as u32));
        for &pointer in pointers.iter().rev() {
            let Address { base, index, signed, scale, displacement } =
                self.definitions.address(pointer);
            let (base, index) = (self.operand(base).reg, index.map(|at| self.operand(at).reg));
            self.program.accesses.push(Access {
                op,
                address: Address { base, index, signed, scale, displacement },
                pointer,
                block: self.program.starts.len() as u32 - 1,
                width: access.bytes,
                cache: access.cache,
                volatile: access.volatile || atomic.is_none() && semantics.order != Order::Weak,
                semantics,
                site: access.site,
                data: self.rows(data),
                results: self.rows(&instruction.results),
                atomic,
                increments: matches!(atomic, Some((ir::Atomic::Apply(ir::Binary::Add), _)))
                    && access.bytes == 4
                    && self.definitions.constant(data[0]) == Some(1)
                    && !any(self.needed),
                transposed,
                overfetches: self.sites[access.site.0 as usize].overfetches,
                meets_shared_writes: self.program.units.names_blocks
                    || self.intervals.may_write_shared(self.piece),
                steers: any(&self.uses.steers),
                stores_steering: op != Op::Load && self.uses.points_at_steering[pointer.0 as usize],
                decides: access.is_strong() && any(&self.uses.decides),
                polls: any(&self.uses.polls),
                sets_flag: op == Op::Store && self.uses.points_at_flags[pointer.0 as usize],
                guesses: any(&self.uses.guesses),
            });
        }
    }

    fn exit(&mut self, from: usize, exit: &Exit) {
        match exit {
            Exit::Return => self.program.code.push(Instr::Exit),
            Exit::Jump(edge) => self.edge(from, edge),
            Exit::Branch { condition, then, otherwise } => {
                let branch = self.program.code.len();
                self.program.code.push(Instr::Exit);
                let [then, otherwise] = [then, otherwise].map(|edge| {
                    if edge.to.0 as usize > from && self.moves(edge).is_empty() {
                        return edge.to.0;
                    }
                    self.labels.push(self.program.code.len() as u32);
                    self.edge(from, edge);
                    self.labels.len() as u32 - 1
                });
                let condition = self.operand(*condition).reg;
                self.program.code[branch] = Instr::Branch { condition, then, otherwise };
            }
        }
    }

    /// The rows that give a block its parameters, as `(to, from)`.
    fn moves_at(&self, edge: &Edge, positions: &mut dyn Iterator<Item = usize>) -> Vec<(Reg, Reg)> {
        let parameters = &self.definitions.function.blocks[edge.to.0 as usize].parameters;
        let held = positions.filter(|&at| self.program.homes[parameters[at].0 as usize].is_some());
        let rows = |at| {
            self.rows(&parameters[at..=at]).into_iter().zip(self.rows(&edge.arguments[at..=at]))
        };
        held.flat_map(rows).filter(|(to, from)| to != from).collect()
    }

    fn moves(&self, edge: &Edge) -> Vec<(Reg, Reg)> {
        self.moves_at(edge, &mut (0..edge.arguments.len()))
    }

    fn edge(&mut self, from: usize, edge: &Edge) {
        let repeats = edge.to.0 as usize <= from;
        if repeats {
            self.poll(from, edge);
        }
        let mut moves = self.moves(edge);
        // The moves are simultaneous, so a source that another overwrites is saved first.
        let overwritten: HashSet<u32> = moves.iter().map(|(to, _)| to.0).collect();
        let endangered = moves.iter_mut().filter(|(_, from)| overwritten.contains(&from.0));
        for (row, (_, from)) in (self.scratch..).zip(endangered) {
            self.program.code.push(copy(Reg(row), *from));
            self.program.registers = self.program.registers.max(row + 1);
            *from = Reg(row);
        }
        self.program.code.extend(moves.into_iter().map(|(to, from)| copy(to, from)));
        self.program.code.push(if repeats { Instr::Repeat } else { Instr::Jump }(edge.to.0));
    }

    fn poll(&mut self, latch: usize, edge: &Edge) {
        let body = &self.definitions.function.blocks[edge.to.0 as usize..=latch];
        if let Some(state) = flow::waiting_state(self.definitions, body, &edge.arguments) {
            let mut instructions = body.iter().flat_map(|block| &block.instructions);
            let reads = instructions.any(|each| {
                let reaches_memory =
                    each.op.pointer_count() > 0 || matches!(each.op, ir::Op::Async(_));
                reaches_memory && !each.results.is_empty()
            });
            let state = self.moves_at(edge, &mut state.into_iter());
            let Program { code, operations, .. } = &self.program;
            let mut effects =
                code[self.labels[edge.to.0 as usize] as usize..].iter().filter(|it| match **it {
                    Instr::Effect(at) => matches!(operations[at as usize].op, ir::Op::Async(_)),
                    instr => matches!(instr, Instr::Access(_)),
                });
            let only_access = match (effects.next(), effects.next()) {
                (Some(&Instr::Access(at)), None) => Some(at),
                _ => None,
            };
            self.program.code.push(Instr::Poll(self.program.waits.len() as u32));
            self.program.waits.push(Wait { span: body[0].span, state, reads, only_access });
        }
    }

    fn finish(mut self) -> Program {
        self.program.code.push(Instr::Exit);
        for instr in &mut self.program.code {
            let resolve = |label: &mut u32| *label = self.labels[*label as usize];
            match instr {
                Instr::Jump(to) | Instr::Repeat(to) => resolve(to),
                Instr::Branch { then, otherwise, .. } => {
                    resolve(then);
                    resolve(otherwise);
                }
                _ => {}
            }
        }
        self.program
    }
}
