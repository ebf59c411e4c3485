//! What each value may depend on: by its operands, and by the branches that choose it.

use alloc::{vec, vec::Vec};

use warplens_ir::{
    Binary, Effects, Instruction, Irregular, Kernel, Op, SiteId, Special, Storage, Value,
    analysis::{Definitions, Graph, PerValue},
};

use crate::limits;

/// A set of loops. Those that share a bit are taken for each other, which only loses facts.
pub type Loops = u128;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Dependence {
    /// A bit for each axis.
    pub threads: u8,
    pub blocks: u8,
    pub loops: Loops,
    pub irregular: Irregular,
    pub loaded: Option<SiteId>,
    /// Whether `loaded` gives threads different values.
    pub loaded_by_thread: bool,
}

const ALL_AXES: u8 = 7;

impl Dependence {
    const EVERYTHING: Self = Self {
        threads: ALL_AXES,
        blocks: ALL_AXES,
        loops: !0,
        irregular: Irregular::UNPREDICTABLE,
        loaded: None,
        loaded_by_thread: false,
    };

    #[must_use]
    pub fn with(self, other: Self) -> Self {
        let prefers_other = other.loaded_by_thread && !self.loaded_by_thread;
        Self {
            threads: self.threads | other.threads,
            blocks: self.blocks | other.blocks,
            loops: self.loops | other.loops,
            irregular: self.irregular | other.irregular,
            loaded: if prefers_other { other.loaded } else { self.loaded.or(other.loaded) },
            loaded_by_thread: self.loaded_by_thread || other.loaded_by_thread,
        }
    }
}

pub struct Dependences {
    pub values: PerValue<Dependence>,
    /// The bit of the loop that starts at each block, or 0.
    pub loop_bits: Vec<Loops>,
    /// The loops around each block.
    pub around: Vec<Loops>,
    /// For each loop's header, what decides how many turns it makes.
    lengths: Vec<Dependence>,
    loops: Vec<(usize, usize)>,
}

impl Dependences {
    pub fn new(kernel: &Kernel, graph: &Graph, definitions: &Definitions) -> Self {
        let (function, count) = (&kernel.body, kernel.body.blocks.len());
        let mut found = Self {
            values: PerValue::new(function, Dependence::default()),
            loop_bits: vec![0; count],
            around: vec![0; count],
            lengths: vec![Dependence::default(); count],
            loops: function.loops().collect(),
        };
        for (number, &(header, latch)) in found.loops.iter().enumerate() {
            found.loop_bits[header] = 1 << (number as u32 % Loops::BITS);
            found.around[header..=latch].iter_mut().for_each(|it| *it |= found.loop_bits[header]);
        }
        let mut sweeps = 0;
        while found.sweep(kernel, graph, definitions, sweeps > limits::DEPENDENCE_SWEEPS) {
            sweeps += 1;
        }
        found
    }

    /// Seen from outside a loop, what changed with its turns depends on what ended them.
    pub fn seen_from(&self, block: usize, mut dependence: Dependence) -> Dependence {
        if dependence.loops & !self.around[block] != 0 {
            for &(header, latch) in &self.loops {
                if dependence.loops & self.loop_bits[header] != 0 && latch < block {
                    dependence = dependence.with(self.lengths[header]);
                }
            }
            dependence.loops &= self.around[block];
        }
        dependence
    }

    fn used_in(&self, block: usize, value: Value) -> Dependence {
        self.seen_from(block, self.values[value])
    }

    /// What the branches of these blocks depend on, seen from `block`.
    fn of_branches(
        &self,
        kernel: &Kernel,
        blocks: impl Iterator<Item = usize>,
        block: usize,
    ) -> Dependence {
        let conditions = blocks.filter_map(|at| kernel.body.blocks[at].exit.condition());
        conditions.fold(Dependence::default(), |all, value| all.with(self.used_in(block, value)))
    }

    /// Returns whether anything changed. With `give_up`, loops carry the worst case.
    fn sweep(&mut self, kernel: &Kernel, graph: &Graph, of: &Definitions, give_up: bool) -> bool {
        let mut changed = false;
        for (index, block) in kernel.body.blocks.iter().enumerate() {
            let chosen_by = match graph.latch(index) {
                _ if block.parameters.is_empty() => Dependence::default(),
                Some(_) if give_up => Dependence::EVERYTHING,
                Some(_) => Dependence { loops: self.loop_bits[index], ..Dependence::default() },
                None => self.of_branches(kernel, graph.dominator[index]..index, index),
            };
            for &parameter in &block.parameters {
                let old = self.values[parameter];
                let incoming = of.incoming(parameter).iter().map(|&it| self.used_in(index, it));
                let new = incoming.fold(old.with(chosen_by), Dependence::with);
                changed |= new != old;
                self.values[parameter] = new;
            }
            for instruction in &block.instructions {
                let dependence = self.of_instruction(kernel, of, index, instruction);
                instruction.results.iter().for_each(|&result| self.values[result] = dependence);
            }
            for header in block.exit.edges().map(|edge| edge.target()).filter(|&to| to <= index) {
                let leaves = |&at: &usize| {
                    kernel.body.blocks[at].exit.edges().any(|edge| edge.target() > index)
                };
                // A way out that lies in an arm of a branch depends on that branch too.
                let last = (header..=index).rfind(leaves).unwrap_or(header);
                self.lengths[header] = self.of_branches(kernel, header..=last, index);
            }
        }
        changed
    }

    fn of_instruction(
        &self,
        kernel: &Kernel,
        definitions: &Definitions,
        block: usize,
        Instruction { op, arguments, .. }: &Instruction,
    ) -> Dependence {
        let operands = arguments.iter().map(|&value| self.used_in(block, value));
        let mut all = operands.fold(Dependence::default(), Dependence::with);
        let effects = op.effects();
        if effects.contains(Effects::COLLECTIVE | Effects::EXCHANGES)
            || *op == Op::Special(Special::Lane)
        {
            all.threads = ALL_AXES;
        }
        match *op {
            Op::Special(Special::ThreadIdx(axis)) => all.threads = 1 << axis,
            Op::Special(Special::BlockIdx(axis)) => all.blocks = 1 << axis,
            Op::Special(Special::InCluster(axis)) => all.blocks = 1 << axis,
            Op::Special(Special::ClusterRank) => all.blocks = ALL_AXES,
            Op::Special(Special::Lane) => all.irregular = Irregular::DIVIDES_THREAD,
            Op::Special(Special::Sm | Special::Clock | Special::ActiveMask) => {
                all = Dependence { loops: self.around[block], ..Dependence::EVERYTHING };
            }
            Op::Binary(Binary::Xor, _) if all.threads != 0 => all.irregular |= Irregular::XOR,
            Op::Binary(
                Binary::Div | Binary::Rem | Binary::Shr | Binary::And | Binary::MulHigh,
                num,
            ) if all.threads != 0 && !all.loaded_by_thread && !num.is_float() => {
                all.irregular |= Irregular::DIVIDES_THREAD;
            }
            _ => {}
        }
        let Some(access) = op.access() else { return all };
        // Memory may change from one turn to the next, even at one address.
        let loops = self.around[block];
        if storage(kernel, definitions, arguments[0]) == Some(Storage::Local) {
            return Dependence {
                loops,
                irregular: Irregular::THROUGH_LOCAL,
                ..Dependence::EVERYTHING
            };
        }
        let threads = if effects == Effects::READS { all.threads } else { ALL_AXES };
        Dependence {
            threads,
            blocks: ALL_AXES,
            loops,
            irregular: Irregular::empty(),
            loaded: Some(access.site),
            loaded_by_thread: threads != 0,
        }
    }
}

/// The storage of the variable that a pointer is a few sums away from.
pub fn storage(kernel: &Kernel, definitions: &Definitions, mut pointer: Value) -> Option<Storage> {
    for _ in 0..5 {
        let step = definitions.instruction(pointer)?;
        if let Op::Address(id) = step.op {
            return Some(kernel.variables[id.0 as usize].storage);
        }
        pointer = *step.arguments.first().filter(|_| step.op.is_pure())?;
    }
    None
}
