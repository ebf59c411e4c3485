//! The interpreter. A warp runs by itself until it needs the machine.

mod alu;
mod paths;
pub mod rows;

use alloc::vec::Vec;

use warplens_hardware::lanes;
use warplens_ir::{Binary, Num, Op, Special, fold};
use warplens_source::Span;

pub use self::paths::{Paths, State};
use self::rows::{blend, differing, each, join, nonzero, spread};
use crate::{
    address,
    bytecode::{Instr, Mark, Operand, Operation, Program, Reg, Row, Wide},
    counts::Entries,
    limits::cost,
};

/// What a launch gives to all its warps.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub program: &'a Program,
    /// The program's own, or those with an estimate's marks.
    pub instructions: &'a [Instr],
    pub constants: &'a [Row],
    /// `threadIdx`, for each warp of a block.
    pub threads: &'a [[Row; 3]],
    /// The extents of a cluster.
    pub cluster: &'a [u32; 3],
}

#[derive(Clone, Default)]
pub struct Warp {
    pub registers: Vec<Row>,
    pub paths: Paths,
    /// Its position in its block.
    pub number: u32,
    pub block: [u32; 3],
    pub sm: u32,
    /// Loop iterations left in its turn.
    pub patience: u32,
    /// How many times over its doings are counted. It is more than 1 in turns that stand for others.
    pub weight: u64,
    clock: u32,
}

/// Why a warp stopped. It has moved past the instruction.
pub enum Stop {
    Access(u32),
    Effect(u32),
    /// The running lanes went round this loop and nothing of theirs changed.
    Idle(u32),
    OutOfPatience,
    Mark(Mark),
    /// No lane can run.
    Suspended,
    DivisionByZero {
        span: Span,
        lane: usize,
    },
}

impl Warp {
    pub fn start(&mut self, number: u32, block: [u32; 3], sm: u32, lanes: u32) {
        (self.number, self.block, self.sm, self.clock) = (number, block, sm, 0);
        self.weight = 1;
        self.paths.start(lanes);
    }

    #[inline(always)]
    pub fn row<'a>(&'a self, code: Code<'a>, reg: Reg) -> &'a Row {
        let rows = if reg.is_constant() { code.constants } else { &self.registers };
        &rows[reg.index()]
    }

    pub fn value(&self, code: Code, operand: Operand, lane: usize) -> u64 {
        let high = if operand.wide { self.row(code, operand.reg.high())[lane] } else { 0 };
        join(self.row(code, operand.reg)[lane], high)
    }

    /// Writes the active lanes. Lanes that have ended may be overwritten too.
    #[inline(always)]
    pub fn set(&mut self, to: Reg, row: &Row) {
        let target = &mut self.registers[to.index()];
        if self.paths.others.is_empty() {
            *target = *row;
        } else {
            *target = blend(&self.paths.mask, row, target);
        }
    }

    pub fn set_lanes(&mut self, to: Reg, row: &Row, lanes: u32) {
        let target = &mut self.registers[to.index()];
        *target = blend(&spread(lanes), row, target);
    }

    /// Adds to a register in the running lanes.
    pub fn add(&mut self, to: Operand, amount: u64) {
        let (low, high) = (to.reg.index(), to.reg.high().index());
        for lane in lanes(self.paths.active) {
            let upper = if to.wide { self.registers[high][lane] } else { 0 };
            let sum = join(self.registers[low][lane], upper).wrapping_add(amount);
            self.registers[low][lane] = sum as u32;
            if to.wide {
                self.registers[high][lane] = (sum >> 32) as u32;
            }
        }
    }

    /// Adds what it does to `work`, and the blocks that it begins to `entries`, which may be empty.
    #[inline]
    pub fn advance(&mut self, code: Code, work: &mut u64, entries: &mut [Entries]) -> Stop {
        let mut done = 0;
        let stop = loop {
            if self.paths.active == 0 {
                break Stop::Suspended;
            }
            let instr = code.instructions[self.paths.pc as usize];
            self.paths.pc += 1;
            done += 1;
            match instr {
                Instr::Narrow { op, to, a, b } => {
                    let row = alu::narrow(op, self.row(code, a), self.row(code, b));
                    self.set(to, &row);
                }
                Instr::Wide { op, to, a, b } => {
                    let pair = |reg: Reg| [self.row(code, reg), self.row(code, reg.high())];
                    let [low, high] = alu::wide(op, pair(a), pair(b));
                    self.set(to, &low);
                    if !matches!(op, Wide::Compare { .. }) {
                        self.set(to.high(), &high);
                    }
                    done += 3;
                }
                Instr::Select { to, condition, a, b } => {
                    let (condition, a, b) =
                        (self.row(code, condition), self.row(code, a), self.row(code, b));
                    let row = alu::select(condition, a, b);
                    self.set(to, &row);
                }
                Instr::Special { which, to } => {
                    let row = self.special(code, which);
                    self.set(to, &row);
                }
                Instr::Lanewise(at) => {
                    let operation = &code.program.operations[at as usize];
                    done += cost::LANEWISE;
                    if let Some(lane) = self.lanewise(code, operation) {
                        break Stop::DivisionByZero { span: operation.span, lane };
                    }
                }
                Instr::Access(at) => break Stop::Access(at),
                Instr::Effect(at) => break Stop::Effect(at),
                Instr::Jump(to) => self.paths.jump(to),
                Instr::Repeat(to) => {
                    self.paths.jump(to);
                    self.patience = self.patience.saturating_sub(1);
                    if self.patience == 0 {
                        break Stop::OutOfPatience;
                    }
                }
                Instr::Branch { condition, then, otherwise } => {
                    let condition = self.row(code, condition);
                    let taken = nonzero(condition);
                    self.paths.branch(taken, then, otherwise);
                }
                Instr::Poll(at) => {
                    let changed = |&(old, new): &(Reg, Reg)| {
                        let (old, new) = (self.row(code, old), self.row(code, new));
                        differing(old, new) & self.paths.active != 0
                    };
                    if !code.program.waits[at as usize].state.iter().any(changed) {
                        break Stop::Idle(at);
                    }
                }
                Instr::Enter(block) => {
                    if let Some(entries) = entries.get_mut(block as usize) {
                        entries.warps += self.weight;
                        entries.lanes += self.weight * u64::from(self.paths.active.count_ones());
                    }
                }
                Instr::Mark(mark) => break Stop::Mark(mark),
                Instr::Exit => self.paths.choose(),
            }
        };
        *work += done;
        stop
    }

    fn special(&mut self, code: Code, which: Special) -> Row {
        /// Cycles from one reading of the clock to the next.
        const TICK: u32 = 64;
        match which {
            Special::ThreadIdx(axis) => code.threads[self.number as usize][usize::from(axis)],
            Special::BlockIdx(axis) => [self.block[usize::from(axis)]; 32],
            Special::InCluster(axis) => [self.in_cluster(code, axis.into()); 32],
            Special::ClusterRank => {
                let add = |rank, axis| rank * code.cluster[axis] + self.in_cluster(code, axis);
                [(0..3usize).rev().fold(0, add); 32]
            }
            Special::Lane => each(|lane| lane as u32),
            Special::Sm => [self.sm; 32],
            Special::ActiveMask => [self.paths.active; 32],
            Special::Clock => {
                self.clock = self.clock.wrapping_add(TICK);
                [self.clock; 32]
            }
            // These are among the launch's constants.
            Special::BlockDim(_)
            | Special::GridDim(_)
            | Special::ClusterDim(_)
            | Special::HasCluster
            | Special::DynamicSharedBytes => [0; 32],
        }
    }

    fn in_cluster(&self, code: Code, axis: usize) -> u32 {
        self.block[axis] % code.cluster[axis]
    }

    /// Gives the first lane that divides by zero, if one does.
    #[inline(never)]
    fn lanewise(&mut self, code: Code, operation: &Operation) -> Option<usize> {
        let zero = self.row(code, Reg::ZERO);
        let mut rows = [[zero; 2]; 3];
        for (rows, &Operand { reg, wide }) in rows.iter_mut().zip(&operation.arguments) {
            *rows = [self.row(code, reg), if wide { self.row(code, reg.high()) } else { zero }];
        }
        let mut out = [[0; 32]; 2];
        let (mut last, mut faulting) = (None, None);
        for lane in lanes(self.paths.active) {
            let argument = |at: usize| join(rows[at][0][lane], rows[at][1][lane]);
            let arguments @ [a, b, c] = [argument(0), argument(1), argument(2)];
            let value = match (last, &operation.op) {
                // Neighbouring lanes often agree.
                (Some((same, value)), _) if same == (a, b, c) => Some(value),
                (_, Op::SharedPointer) => Some(address::SHARED_WINDOW + a),
                (_, Op::TagOfRank) => Some(address::tag_of_rank(a)),
                (_, Op::Binary(Binary::Div, Num::U32)) => a.checked_div(b),
                (_, Op::Binary(Binary::Rem, Num::U32)) => a.checked_rem(b),
                (_, op) => fold::apply(op, &arguments[..operation.arguments.len()]),
            };
            faulting = faulting.or(value.is_none().then_some(lane));
            // Hopper leaves the dividend as the remainder, and sets every bit of the quotient.
            let value = value.unwrap_or(if matches!(operation.op, Op::Binary(Binary::Rem, _)) {
                a
            } else {
                u64::MAX
            });
            last = Some(((a, b, c), value));
            (out[0][lane], out[1][lane]) = (value as u32, (value >> 32) as u32);
        }
        let to = operation.results[0];
        self.set(to.reg, &out[0]);
        if to.wide {
            self.set(to.reg.high(), &out[1]);
        }
        faulting
    }
}
