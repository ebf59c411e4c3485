//! Operators: which are overloaded, the order of their operands, and those that assign.

use warplens_ir::{Binary, CacheOp, Num};
use warplens_source::Span;
use warplens_syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};

use super::Lowering;
use crate::{
    builder::Val,
    error::{Result, fail},
    operand::Operand,
    resolve::rank::Allow,
    types::Type,
};

/// Lowers an operand that is not always evaluated.
pub(super) type Later<'w, 'a> = &'w dyn Fn(&mut Lowering<'a>) -> Result<Operand>;

/// In the order of `BinaryOp`. Without its last character, each names the plain operator.
const COMPOUND_NAMES: [&str; 16] = [
    "operator+=",
    "operator-=",
    "operator*=",
    "operator/=",
    "operator%=",
    "operator<<=",
    "operator>>=",
    "operator&=",
    "operator|=",
    "operator^=",
    "operator<=",
    "operator<==",
    "operator>=",
    "operator>==",
    "operator===",
    "operator!==",
];

fn compound_name(op: BinaryOp) -> &'static str {
    COMPOUND_NAMES.get(op as usize).unwrap_or(&"operator,=")
}

/// `++` or `--`.
pub(super) fn changes(op: UnaryOp) -> bool {
    use UnaryOp::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
    matches!(op, PreIncrement | PreDecrement | PostIncrement | PostDecrement)
}

fn unary_name(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Plus => "operator+",
        UnaryOp::Negate => "operator-",
        UnaryOp::Not => "operator!",
        UnaryOp::Complement => "operator~",
        UnaryOp::Dereference => "operator*",
        UnaryOp::AddressOf => "operator&",
        UnaryOp::PreIncrement | UnaryOp::PostIncrement => "operator++",
        UnaryOp::PreDecrement | UnaryOp::PostDecrement => "operator--",
    }
}

impl<'a> Lowering<'a> {
    /// A whole expression as 0 or 1.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Result<Val> {
        let mark = self.lifetimes.cleanups.len();
        let operand = self.expression(expr)?;
        let truth = self.truth(operand)?;
        self.end_lifetimes(mark)?;
        Ok(truth.val)
    }

    pub(super) fn truth(&mut self, operand: Operand) -> Result<Operand> {
        let operand = self.user_converted(operand, Some(Type::BOOL), Allow::Explicit)?;
        let value = self.scalar_value(operand)?;
        self.cast_scalar(value, Type::BOOL)
    }

    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        expr: &'a Expr,
        as_place: bool,
        span: Span,
    ) -> Result<Operand> {
        if op == UnaryOp::Dereference {
            self.pasted_array(expr)?;
            self.expect_declared(expr)?;
        }
        let operand = if changes(op) || op == UnaryOp::AddressOf {
            self.lvalue(expr)
        } else {
            self.expression(expr)
        }?;
        // A named constant has an address too.
        let is_named = op == UnaryOp::AddressOf && matches!(expr.kind, ExprKind::Name(_));
        let operand = if is_named { self.in_memory(operand)? } else { operand };
        self.apply_unary(op, operand, as_place, span)
    }

    pub(super) fn apply_unary(
        &mut self,
        op: UnaryOp,
        operand: Operand,
        as_place: bool,
        span: Span,
    ) -> Result<Operand> {
        let is_post = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
        let one = Operand::value(Type::INT, Val::int(1), span);
        let operands = &[operand, one][..if is_post { 2 } else { 1 }];
        if let Some(result) = self.call_operator(unary_name(op), operands, span)? {
            return Ok(result);
        }
        match op {
            UnaryOp::Dereference if self.types.is_integer(operand.ty) => {
                let error = self.types.mismatch(operand.span, "`*` needs a pointer", operand.ty);
                Err(error.with_hint("C++ has no `**` for powers: write `x * x` or `1 << n`").into())
            }
            UnaryOp::Dereference => self.dereference(operand, span),
            UnaryOp::AddressOf if operand.is_in_memory() => {
                let address = self.true_address(operand);
                Ok(Operand::value(self.types.pointer(operand.ty), address, span))
            }
            UnaryOp::AddressOf => fail(operand.span, "this value has no address"),
            UnaryOp::Not => {
                let truth = self.truth(operand)?;
                Ok(Operand {
                    val: self.b.binary(Binary::Xor, Num::U32, truth.val, one.val),
                    ..truth
                })
            }
            _ if changes(op) => {
                let adds = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
                let op = if adds { BinaryOp::Add } else { BinaryOp::Subtract };
                let [old, new] = self.update(op, operand, one, span)?;
                Ok(if is_post {
                    old
                } else if as_place {
                    operand
                } else {
                    new
                })
            }
            _ => {
                let value = self.scalar_value(operand)?;
                self.b.at(span);
                self.unary_arithmetic(op, value, span)
            }
        }
    }

    pub(super) fn binary_expression(
        &mut self,
        op: BinaryOp,
        [left, right]: [&'a Expr; 2],
        as_place: bool,
        span: Span,
    ) -> Result<Operand> {
        let first = self.expression(left)?;
        if self.symbols.has_sequence_overloads
            && let Some(result) = self.overloaded_sequence(op, first, right, span)?
        {
            return Ok(result);
        }
        if op == BinaryOp::ShiftRight
            && let Some(result) = self.read_from_stream((left, first), right)
        {
            return result;
        }
        if op == BinaryOp::Comma {
            self.discard(first, left)?;
            return if as_place { self.lvalue(right) } else { self.expression(right) };
        }
        let is_ordered = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let first = if is_ordered { self.before(first, right)? } else { first };
        self.binary(op, first, &|this| this.expression(right), span)
    }

    /// An overloaded `&&`, `||` or `,`, which always evaluates both sides.
    #[inline(never)]
    fn overloaded_sequence(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: &'a Expr,
        span: Span,
    ) -> Result<Option<Operand>> {
        let name = match op {
            BinaryOp::And => "operator&&",
            BinaryOp::Or => "operator||",
            BinaryOp::Comma => "operator,",
            _ => return Ok(None),
        };
        let call = |this: &mut Self| {
            let right = this.expression(right)?;
            this.call_operator(name, &[left, right], span)
        };
        if self.dry_run(call)?.is_some() { call(self) } else { Ok(None) }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Later<'_, 'a>,
        span: Span,
    ) -> Result<Operand> {
        match op {
            BinaryOp::Comma => right(self),
            BinaryOp::And | BinaryOp::Or => self.logical(op == BinaryOp::Or, left, right, span),
            _ => {
                let left = self.reading(left)?;
                let right = right(self)?;
                let left = self.beside(left, right);
                self.apply_binary(op, left, right, span)
            }
        }
    }

    pub(super) fn apply_binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Result<Operand> {
        let name = compound_name(op);
        if let Some(result) = self.call_operator(&name[..name.len() - 1], &[left, right], span)? {
            return Ok(result);
        }
        let [a, b] =
            [left, right].map(|operand| self.user_converted(operand, None, Allow::Implicit));
        let (a, b) = (self.load(a?)?, self.load(b?)?);
        self.arithmetic(op, a, b, span)
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &'a Expr,
        value: &'a Expr,
        as_place: bool,
        span: Span,
    ) -> Result<Operand> {
        let value = self.expression(value)?;
        let value = if op.is_some() { self.before(value, target)? } else { value };
        let reading = self.reading(value)?;
        self.expect_assignable(target, op.is_some(), reading.value)?;
        let place = self.lvalue(target)?;
        let value = self.beside(reading, place);
        let result = match op {
            Some(op) => match self.call_operator(compound_name(op), &[place, value], span)? {
                Some(result) => return Ok(result),
                None if self.types.class(place.ty).is_some() => {
                    return Err(self.no_operator(
                        &compound_name(op)["operator".len()..],
                        &[place, value],
                        span,
                    ));
                }
                None => self.update(op, place, value, span)?[1],
            },
            None => self.assign(place, value, span)?,
        };
        Ok(if as_place && !result.is_in_memory() { place } else { result })
    }

    pub(super) fn check_writable(&self, place: Operand) -> Result<()> {
        if !place.is_in_memory() || self.types.as_array(place.ty).is_some() {
            fail(place.span, "this cannot be assigned to")
        } else if place.ty.is_const() {
            Err(self.types.mismatch(
                place.span,
                "an assignment needs something that may change",
                place.ty,
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn assign(&mut self, place: Operand, value: Operand, span: Span) -> Result<Operand> {
        let Some(class) = self.types.class(place.ty) else {
            self.check_writable(place)?;
            let value = self.convert(value, place.ty)?;
            return self.write(place, value, CacheOp::Default).map(|()| value);
        };
        let assigns = self.resolver().class_is(place.ty, span, |class| class.assigns)?;
        let is_copy = value.ty.plain() == place.ty.plain();
        if assigns
            && (!is_copy || self.has_copy_assignment(class, place, value))
            && let Some(result) = self.call_operator("operator=", &[place, value], span)?
        {
            return Ok(result);
        }
        self.check_writable(place)?;
        let value = if is_copy { value } else { self.convert(value, place.ty)? };
        if assigns || self.symbols.class(class).has_lent_padding {
            self.each_part(place, value, &|this, to, from| this.assign(to, from, span).map(drop))?;
        } else {
            self.write(place, value, CacheOp::Default)?;
        }
        Ok(place)
    }

    /// `place op= value`. Gives the old value and the new.
    fn update(
        &mut self,
        op: BinaryOp,
        place: Operand,
        value: Operand,
        span: Span,
    ) -> Result<[Operand; 2]> {
        self.check_writable(place)?;
        let value = self.scalar_value(value)?;
        let old = self.load(place)?;
        let new = self.arithmetic(op, old, value, span)?;
        let new = self.cast_scalar(new, place.ty)?;
        self.write(place, new, CacheOp::Default)?;
        Ok([old, new])
    }
}
