//! How the values that steer a kernel move when one index grows: a cluster's, or a loop's turn.
//!
//! A quotient or a bit field of an index is not a line, but it is one on every so many indices. That
//! distance is the axis's *period*, and all motions are for one period.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use warplens_ir::{
    Async, Binary, Compare, Effects, Instruction, Num, Op, Special, Unary, Value, Width,
};

use super::{
    Cell, gcd,
    values::{Values, is_wait},
};
use crate::limits;

/// The distances by which a value may move. There are several after a choice, as in a clamp.
pub type Steps = SmallVec<[i64; 2]>;

/// `None` if a value moves in a way that is not followed, as loaded data does.
pub type Motion = Option<Steps>;

const MOST_STEPS: usize = 4;

fn still() -> Motion {
    Some(smallvec![0])
}

pub fn is_still(motion: &Motion) -> bool {
    motion.as_deref() == Some(&[0])
}

fn collect(steps: impl Iterator<Item = i64>, width: Width) -> Motion {
    let mut steps: Steps = steps.map(|step| width.signed_value(step as u64)).collect();
    steps.sort_unstable();
    steps.dedup();
    (steps.len() <= MOST_STEPS).then_some(steps)
}

fn scaled(motion: &Motion, factor: i64, width: Width) -> Motion {
    collect(motion.as_ref()?.iter().map(|step| step.wrapping_mul(factor)), width)
}

fn sum(a: &Motion, b: &Motion, width: Width) -> Motion {
    let (a, b) = (a.as_ref()?, b.as_ref()?);
    collect(a.iter().flat_map(|a| b.iter().map(|b| a.wrapping_add(*b))), width)
}

fn either(a: &Motion, b: &Motion) -> Motion {
    collect(a.as_ref()?.iter().chain(b.as_ref()?).copied(), Width::W64)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Block(u8),
    Loop { header: usize, latch: usize },
}

/// Motions hold only while `operands[0] - operands[1]` stays in the cell that it is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Proviso {
    /// The result of the instruction that it stands before.
    pub before: Value,
    /// The block at whose branch it stands instead. `before` is then the condition.
    pub branch: Option<usize>,
    pub operands: (Value, Option<Value>),
    pub num: Num,
    pub cell: Cell,
}

pub struct Motions {
    pub period: u64,
    /// Those that are not still.
    moving: HashMap<Value, Motion>,
    pub provisos: Vec<(Proviso, Steps)>,
    /// The loop's variables that grow by a constant, each with its step for one turn.
    pub counters: Vec<(Value, i64)>,
}

impl Motions {
    pub fn along(axis: Axis, values: &Values) -> Self {
        let mut period = 1;
        loop {
            let motions =
                Self { period, moving: HashMap::new(), provisos: Vec::new(), counters: Vec::new() };
            match (Tracer { axis, values, motions }).trace() {
                Ok(motions) => return motions,
                Err(LongerPeriod(longer)) => period = longer,
            }
        }
    }

    pub fn of(&self, value: Value) -> Motion {
        self.moving.get(&value).cloned().unwrap_or_else(still)
    }

    /// Whether the value moves by anything but one known distance.
    pub fn is_uncertain(&self, value: Value) -> bool {
        self.of(value).is_none_or(|steps| steps.len() > 1)
    }

    /// Whether some value moves by one of several distances, so that lanes may drift apart.
    pub fn has_choices(&self) -> bool {
        self.moving.values().flatten().any(|steps| steps.len() > 1)
    }
}

struct LongerPeriod(u64);

struct Tracer<'a> {
    axis: Axis,
    values: &'a Values<'a>,
    motions: Motions,
}

impl Tracer<'_> {
    fn blocks(&self) -> RangeInclusive<usize> {
        match self.axis {
            Axis::Block(_) => 0..=self.values.function().blocks.len() - 1,
            Axis::Loop { header, latch } => header..=latch,
        }
    }

    fn set(&mut self, value: Value, motion: Motion) {
        if is_still(&motion) {
            self.motions.moving.remove(&value);
        } else {
            self.motions.moving.insert(value, motion);
        }
    }

    fn trace(mut self) -> Result<Motions, LongerPeriod> {
        let (values, first) = (self.values, *self.blocks().start());
        let function = values.function();
        let steering = |block: usize| {
            function.blocks[block].parameters.iter().copied().filter(|&value| values.steers(value))
        };
        steering(first).for_each(|parameter| self.start_counter(parameter));
        let headers: Vec<usize> = function.loops().map(|(header, _)| header).collect();
        // An inner loop's variable is taken to move as its first value does, until that proves wrong.
        let mut lost: Vec<Value> = Vec::new();
        loop {
            self.motions.provisos.clear();
            let mut carried = Vec::new();
            for block in self.blocks() {
                for parameter in steering(block).filter(|_| block != first) {
                    let mut incoming = values.definitions.incoming(parameter);
                    if let (true, Some((&next, entering))) =
                        (headers.contains(&block), incoming.split_last())
                    {
                        carried.push((parameter, next));
                        incoming = entering;
                    }
                    let motions = incoming.iter().map(|&from| self.motions.of(from));
                    let motion = motions.reduce(|a, b| either(&a, &b)).flatten();
                    self.set(parameter, motion.filter(|_| !lost.contains(&parameter)));
                }
                for instruction in &function.blocks[block].instructions {
                    for &result in instruction.results.iter().filter(|&&it| values.steers(it)) {
                        let motion = self.motion_of(instruction, result)?;
                        self.set(result, motion);
                    }
                }
                self.keep_branch(block);
            }
            carried.retain(|&(parameter, next)| {
                let assumed = self.motions.of(parameter);
                either(&assumed, &self.motions.of(next)) != assumed
            });
            if carried.is_empty() {
                return Ok(self.motions);
            }
            lost.extend(carried.iter().map(|&(parameter, _)| parameter));
        }
    }

    /// A branch may test a counter itself against 0, with no comparison.
    fn keep_branch(&mut self, block: usize) {
        let Some(before) = self.values.function().blocks[block].exit.condition() else { return };
        let Some(steps) = self.motions.of(before).filter(|steps| steps[..] != [0]) else { return };
        for cell in [Cell::Side(Compare::Ne), Cell::Type] {
            let proviso = Proviso {
                before,
                branch: Some(block),
                operands: (before, None),
                num: Num::U32,
                cell,
            };
            self.motions.provisos.push((proviso, steps.clone()));
        }
    }

    fn start_counter(&mut self, parameter: Value) {
        let next = self.values.definitions.incoming(parameter).last();
        let step = next.and_then(|&next| self.distance(parameter, next, 0));
        self.motions.counters.extend(step.map(|step| (parameter, step)));
        let width = self.values.function().width(parameter);
        let each_turn = step.map(|step| smallvec![step]);
        self.set(parameter, scaled(&each_turn, self.motions.period as i64, width));
    }

    /// `to - from`, if every way from one to the other adds the same constant.
    fn distance(&self, from: Value, mut to: Value, joins: u32) -> Option<i64> {
        const MOST_JOINS: u32 = 6;
        let (values, mut distance) = (self.values, 0i64);
        while to != from {
            let Some(instruction) = values.definitions.instruction(to) else {
                let incoming =
                    values.definitions.incoming(to).iter().filter(|_| joins < MOST_JOINS);
                let mut ways = incoming.map(|&way| self.distance(from, way, joins + 1));
                let first = ways.next()??;
                return ways.all(|way| way == Some(first)).then(|| distance.wrapping_add(first));
            };
            let (&Op::Binary(op, num), &[a, b]) = (&instruction.op, &instruction.arguments[..])
            else {
                return None;
            };
            let (rest, added) = match (op, values.constant(a), values.constant(b)) {
                _ if num.is_float() => return None,
                (Binary::Add, _, Some(added)) => (a, added),
                (Binary::Add, Some(added), _) => (b, added),
                (Binary::Sub, _, Some(taken)) => (a, taken.wrapping_neg()),
                _ => return None,
            };
            (to, distance) = (rest, distance.wrapping_add(added));
        }
        Some(distance)
    }

    fn motion_of(&mut self, it: &Instruction, result: Value) -> Result<Motion, LongerPeriod> {
        let motions: SmallVec<[Motion; 4]> =
            it.arguments.iter().map(|&value| self.motions.of(value)).collect();
        let width = self.values.function().width(result);
        Ok(match it.op {
            Op::Special(Special::BlockIdx(axis)) if self.axis == Axis::Block(axis) => {
                Some(smallvec![self.motions.period as i64 * self.values.cluster_extent(axis)])
            }
            ref op if is_wait(op) => still(),
            Op::Special(Special::Clock | Special::Sm) => None,
            Op::Async(Async::Product(_)) => None,
            Op::Load(_) if is_still(&motions[0]) && self.values.is_read_only(it.arguments[0]) => {
                still()
            }
            _ if it.op.effects().contains(Effects::READS) => None,
            _ if motions.iter().all(is_still) => still(),
            Op::Unary(Unary::Negate | Unary::Not, num) if !num.is_float() => {
                scaled(&motions[0], -1, width)
            }
            Op::Convert { from, to } if !from.is_float() && !to.is_float() => {
                scaled(&motions[0], 1, width)
            }
            Op::SharedPointer => motions[0].clone(),
            Op::IsShared | Op::TagOf => motions[0].as_ref().and_then(|_| still()),
            Op::Select if is_still(&motions[0]) => either(&motions[1], &motions[2]),
            Op::Shuffle(_) if [0, 2, 3].iter().all(|&at| is_still(&motions[at])) => {
                motions[1].clone()
            }
            Op::Compare(op, num) if !num.is_float() => {
                self.keep_order(it, op, num).and_then(|()| still())
            }
            Op::Binary(op, num) if !num.is_float() => self.binary(it, op, num)?,
            _ => None,
        })
    }

    fn binary(&mut self, it: &Instruction, op: Binary, num: Num) -> Result<Motion, LongerPeriod> {
        let (mut left, mut right, width) = (it.arguments[0], it.arguments[1], num.width());
        let commutes = matches!(op, Binary::Mul | Binary::And | Binary::Or | Binary::Xor);
        if commutes && self.values.constant(left).is_some() {
            (left, right) = (right, left);
        }
        let (a, b) = (self.motions.of(left), self.motions.of(right));
        let most_shift = if width == Width::W32 { 31 } else { 62 };
        Ok(match (op, self.values.constant(right)) {
            (Binary::Add, _) => sum(&a, &b, width),
            (Binary::Sub, _) => sum(&a, &scaled(&b, -1, width), width),
            (Binary::Min | Binary::Max, _) => {
                self.keep_order(it, Compare::Lt, num).and_then(|()| either(&a, &b))
            }
            (Binary::Mul, Some(factor)) => scaled(&a, factor, width),
            (Binary::Shl, Some(count @ 0..)) if count <= most_shift => {
                scaled(&a, 1 << count, width)
            }
            (Binary::Shr, Some(count @ 0..)) if count <= most_shift => {
                self.divided(it, left, num, 1 << count)?.map(|(quotient, _)| quotient)
            }
            (Binary::Div, Some(divisor @ 1..)) => {
                self.divided(it, left, num, divisor)?.map(|(quotient, _)| quotient)
            }
            (Binary::Rem, Some(divisor @ 1..)) => {
                self.divided(it, left, num, divisor)?.map(|(_, remainder)| remainder)
            }
            (Binary::And, Some(mask @ 0..)) if mask < i64::MAX && mask & (mask + 1) == 0 => {
                self.divided(it, left, num, mask + 1)?.map(|(_, remainder)| remainder)
            }
            (Binary::And | Binary::Or | Binary::Xor, Some(mask)) => {
                self.masked(&a, op, mask, width)?
            }
            _ => None,
        })
    }

    /// Whether every step is a multiple of `unit`. It fails if a longer period would make it so.
    fn is_in_units(&self, steps: &Steps, unit: u64) -> Result<bool, LongerPeriod> {
        let common = steps.iter().fold(unit, |common, step| gcd(common, step.unsigned_abs()));
        let longest = match self.axis {
            Axis::Block(_) => limits::BLOCK_PERIOD,
            Axis::Loop { .. } => limits::LOOP_PERIOD,
        };
        match (unit / common).saturating_mul(self.motions.period) {
            _ if common == unit => Ok(true),
            period if period <= longest => Err(LongerPeriod(period)),
            _ => Ok(false),
        }
    }

    /// The steps of the quotient and of the remainder.
    fn divided(
        &mut self,
        it: &Instruction,
        dividend: Value,
        num: Num,
        divisor: i64,
    ) -> Result<Option<(Steps, Steps)>, LongerPeriod> {
        let Some(steps) = self.motions.of(dividend) else { return Ok(None) };
        let proviso = |cell| Proviso {
            before: it.results[0],
            branch: None,
            operands: (dividend, None),
            num,
            cell,
        };
        if self.is_in_units(&steps, divisor as u64)? {
            // Division rounds toward zero, so it is a line only on each side of that.
            let cell = if num.is_signed() { Cell::Side(Compare::Lt) } else { Cell::Type };
            self.motions.provisos.push((proviso(cell), steps.clone()));
            Ok(Some((steps.iter().map(|step| step / divisor).collect(), smallvec![0])))
        } else {
            self.motions.provisos.push((proviso(Cell::Quotient(divisor)), steps.clone()));
            Ok(Some((smallvec![0], steps)))
        }
    }

    /// Above some bit a mask is all zeros or all ones, and a step that changes only those bits is followed.
    fn masked(
        &self,
        a: &Motion,
        op: Binary,
        mask: i64,
        width: Width,
    ) -> Result<Motion, LongerPeriod> {
        let Some(steps) = a else { return Ok(None) };
        let varied_bits = 64 - (mask ^ mask >> 63).leading_zeros();
        if !self.is_in_units(steps, 1 << varied_bits)? {
            return Ok(None);
        }
        Ok(match (op, mask < 0) {
            (Binary::And, false) | (Binary::Or, true) => still(),
            (Binary::Xor, true) => scaled(a, -1, width),
            _ => a.clone(),
        })
    }

    /// Adds the provisos under which two operands compare as they do now.
    fn keep_order(&mut self, it: &Instruction, op: Compare, num: Num) -> Option<()> {
        let (left, right, before) = (it.arguments[0], it.arguments[1], it.results[0]);
        let (a, b) = (self.motions.of(left), self.motions.of(right));
        let gap = sum(&a, &scaled(&b, -1, Width::W64), Width::W64)?;
        let wanted = [
            ((left, Some(right)), Cell::Side(op), gap),
            ((left, None), Cell::Type, a?),
            ((right, None), Cell::Type, b?),
        ];
        for (operands, cell, steps) in wanted.into_iter().filter(|(.., steps)| steps[..] != [0]) {
            self.motions
                .provisos
                .push((Proviso { before, branch: None, operands, num, cell }, steps));
        }
        Some(())
    }
}
