//! Destructors, and work that is done on each part of an object.

use warplens_ir::{Binary, CacheOp, Compare, Num, Unroll};

use super::{
    Lowering, Operand,
    class::DESTRUCTOR,
    convert::{Allow, Fit},
    overload::{Choice, Contest, Overloads},
};
use crate::{
    builder::Val,
    error::Result,
    limits,
    types::{ClassId, Type},
};

impl<'a> Lowering<'a> {
    pub(super) fn schedule_destruction(&mut self, object: Operand) -> Result<()> {
        if self.b.is_reachable() && self.class_is(object.ty, object.span, |class| class.destroys)? {
            self.cleanups.push(object);
        }
        Ok(())
    }

    pub(super) fn cancel_destruction(&mut self, object: Operand) {
        if let Some(at) = self.cleanups.iter().rposition(|it| it.val == object.val) {
            self.cleanups.remove(at);
        }
    }

    /// Runs the destructors of the objects since `mark`, for a path that leaves their scopes.
    pub(super) fn destroy_since(&mut self, mark: usize) -> Result<()> {
        (mark..self.cleanups.len()).rev().try_for_each(|at| self.destroy(self.cleanups[at]))
    }

    pub(super) fn end_lifetimes(&mut self, mark: usize) -> Result<()> {
        self.destroy_since(mark)?;
        self.cleanups.truncate(mark);
        Ok(())
    }

    fn destroy(&mut self, object: Operand) -> Result<()> {
        let span = object.span;
        if !self.b.is_reachable() || !self.class_is(object.ty, span, |class| class.destroys)? {
            return Ok(());
        }
        if let Some((element, extent)) = self.types.as_array(object.ty) {
            let size = self.size_of(element, span)?;
            for at in (0..extent).rev() {
                let element = self.subobject(object, element, at * size);
                self.nested(span, |this| this.destroy(element))?;
            }
        }
        let Some(class) = self.types.class(object.ty) else { return Ok(()) };
        let scope = self.class(class).scope;
        if let Some(latest) = self.own_functions(scope, DESTRUCTOR) {
            self.call_best(&Overloads { latest, stated: None }, Some(object), &[], span)?;
        }
        if !self.class(class).is_union {
            for field in self.fields(class, span)?.into_iter().rev() {
                let part = self.subobject(object, field.ty, field.offset);
                self.nested(span, |this| this.destroy(part))?;
            }
        }
        Ok(())
    }

    /// Whether the class has its own `operator=` that takes the value without a user conversion.
    pub(super) fn has_copy_assignment(
        &mut self,
        class: ClassId,
        place: Operand,
        value: Operand,
    ) -> bool {
        let (scope, mut contest) = (self.class(class).scope, Contest::default());
        if let Some(latest) = self.own_functions(scope, "operator=") {
            let overloads = Overloads { latest, stated: None };
            self.compete(&mut contest, &overloads, Some(place), &[value], Allow::Standard);
        }
        contest.best.is_some_and(|choice| self.is_copier(&choice))
    }

    /// Whether what was chosen for a copy stands for the compiler's own. One that takes a base does not.
    pub(super) fn is_copier(&self, choice: &Choice) -> bool {
        let is_exact = choice.ranks.last().is_some_and(|rank| rank.fit == Fit::Exact);
        is_exact && self.callable(choice.id).template.is_empty()
    }

    /// Pairs the fields or the innermost elements of two objects of one type.
    pub(super) fn each_part(
        &mut self,
        to: Operand,
        from: Operand,
        work: &dyn Fn(&mut Self, Operand, Operand) -> Result<()>,
    ) -> Result<()> {
        let pair = |this: &mut Self, ty: Type, offset| {
            let (to, from) = (this.subobject(to, ty, offset), this.subobject(from, ty, offset));
            this.nested(to.span, |this| match (this.types.as_array(ty), this.types.referent(ty)) {
                (Some(_), _) => this.each_part(to, from, work),
                (_, Some(_)) => this.load(from).and_then(|it| this.write(to, it, CacheOp::Default)),
                _ => work(this, to, from),
            })
        };
        match (self.types.class(to.ty), self.types.as_array(to.ty)) {
            (Some(class), _) if !self.class(class).is_union => {
                let fields = self.fields(class, to.span)?;
                fields.iter().try_for_each(|field| pair(self, field.ty, field.offset))
            }
            (_, Some((element, extent))) => {
                let size = self.size_of(element, to.span)?;
                (0..extent).try_for_each(|at| pair(self, element.plain(), at * size))
            }
            _ => self.write(to, from, CacheOp::Default),
        }
    }

    /// Works on the innermost elements of an array, from its outermost element `start` on.
    pub(super) fn each_element(
        &mut self,
        array: Operand,
        start: u32,
        work: &dyn Fn(&mut Self, Operand) -> Result<()>,
    ) -> Result<()> {
        let Some((row, extent)) = self.types.as_array(array.ty) else { return work(self, array) };
        let (span, element) = (array.span, self.types.innermost(row));
        let (row_size, size) = (self.size_of(row, span)?, self.size_of(element, span)?);
        let (first, end) = (start.min(extent) * row_size, extent * row_size);
        if (end - first) / size.max(1) <= limits::UNROLLED_ELEMENTS || !self.b.is_emitting() {
            return (first..end).step_by(size.max(1) as usize).try_for_each(|offset| {
                let element = self.subobject(array, element, offset);
                self.nested(span, |this| work(this, element))
            });
        }
        let first = Operand::value(Type::ULONG, Val::long(first.into()), span);
        let counter = self.scalar_variable("offset", Type::ULONG, first)?;
        let open = self.b.open_loop(span, Unroll::By(1));
        let offset = self.load(counter)?;
        let val = self.b.binary(Binary::Add, Num::U64, array.val, offset.val);
        work(self, Operand { ty: element, val, ..array })?;
        let next = Operand { val: self.b.offset(offset.val, size.into()), ..offset };
        self.write(counter, next, CacheOp::Default)?;
        let has_more = self.b.compare(Compare::Lt, Num::U64, next.val, Val::long(end.into()));
        let (again, done) = self.b.branch(has_more);
        self.b.close_loop(open, again);
        self.b.join(done);
        Ok(())
    }
}
