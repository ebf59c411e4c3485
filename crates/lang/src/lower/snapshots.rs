//! Operands that C++ evaluates before others, in a list or around an operator. Whether one is read
//! or bound to a reference is only known later. So it is read at once, and that reading is
//! withdrawn unless its value is used.

use core::num::NonZeroU32;

use warplens_ir::CacheOp;
use warplens_syntax::ast::{Expr, ExprKind};

use super::{Lowering, operators::changes};
use crate::{
    builder::Stretch,
    error::Result,
    operand::{Category, Operand},
};

/// An operand with its value.
pub(super) struct Reading {
    source: Operand,
    pub value: Operand,
    stretch: Stretch,
}

/// Whether it surely changes nothing.
pub(super) fn only_reads(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(op, a) => !changes(*op) && only_reads(a),
        ExprKind::Member { object: a, .. }
        | ExprKind::Cast(_, _, a)
        | ExprKind::Designated(_, a)
        | ExprKind::Expansion(a) => only_reads(a),
        ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => only_reads(a) && only_reads(b),
        ExprKind::Conditional(a, b, c) => [a, b, c].into_iter().all(|it| only_reads(it)),
        ExprKind::List(items) => items.iter().all(only_reads),
        ExprKind::Assign(..)
        | ExprKind::Call(..)
        | ExprKind::Construct { .. }
        | ExprKind::Fold { .. }
        | ExprKind::Lambda(_)
        | ExprKind::New(..)
        | ExprKind::NewAt(..)
        | ExprKind::Delete(_)
        | ExprKind::Statements(_) => false,
        _ => true,
    }
}

impl Lowering<'_> {
    /// Reads a scalar, as a built-in operator would.
    pub(super) fn reading(&mut self, source: Operand) -> Result<Reading> {
        let mut stretch = self.b.start_stretch();
        let value = self.load(source)?;
        self.b.end_stretch(&mut stretch);
        Ok(Reading { source, value, stretch })
    }

    /// The operand for an operator whose other one is `other`. An overload may take it by reference.
    pub(super) fn beside(&mut self, reading: Reading, other: Operand) -> Operand {
        let is_read = reading.source.category == Category::Place
            && self.types.scalar(reading.source.ty).is_some();
        if is_read && self.types.class(other.ty).is_some() {
            self.snapshot(reading)
        } else {
            reading.value
        }
    }

    /// An object that an overloaded operator evaluates before `later`.
    pub(super) fn before(&mut self, operand: Operand, later: &Expr) -> Result<Operand> {
        let is_at_risk = self.types.class(operand.ty).is_some() && !only_reads(later);
        if is_at_risk { self.with_snapshot(operand) } else { Ok(operand) }
    }

    pub(super) fn with_snapshot(&mut self, source: Operand) -> Result<Operand> {
        let is_readable =
            self.types.scalar(source.ty).is_some() || self.types.class(source.ty).is_some();
        let is_new = source.category == Category::Place && source.snapshot.is_none();
        if !is_readable || !is_new || !self.b.may_change(source.val) {
            return Ok(source);
        }
        let mut stretch = self.b.start_stretch();
        let value = self.read(source, CacheOp::Default)?;
        self.b.end_stretch(&mut stretch);
        let value = if value.is_in_memory() { Operand { val: value.val, ..source } } else { value };
        Ok(self.snapshot(Reading { source, value, stretch }))
    }

    fn snapshot(&mut self, Reading { source, value, stretch }: Reading) -> Operand {
        self.snapshots.push((value, self.b.withdraw(stretch)));
        Operand { snapshot: NonZeroU32::new(self.snapshots.len() as u32), ..source }
    }

    /// The operand as it was when it was evaluated.
    pub(super) fn as_evaluated(&mut self, operand: Operand) -> Operand {
        let Some(number) = operand.snapshot else { return operand };
        let (value, stretch) = self.snapshots[number.get() as usize - 1];
        self.b.confirm(stretch);
        value
    }
}
