//! `new` and `delete`.

use warplens_ir::{CacheOp, Width};
use warplens_source::Span;
use warplens_syntax::ast::{self, BinaryOp, Expr, ExprKind, Initializer, UnaryOp};

use crate::{
    builder::Val, error::Result, host::program::Service, lower::Lowering, operand::Operand,
    types::Type,
};

impl<'a> Lowering<'a> {
    pub(super) fn allocate(&mut self, element: Type, bytes: Val, span: Span) -> Operand {
        let known = Some(element.plain()).filter(|&it| it != Type::VOID);
        let address = self.ask(Service::Allocate(known), &[bytes], Width::W64);
        Operand::value(self.types.pointer(element), address, span)
    }

    pub(in crate::lower) fn new_expression(
        &mut self,
        ty: &'a ast::Type,
        count: Option<&'a Expr>,
        initializer: Option<&'a Initializer>,
        span: Span,
    ) -> Result<Operand> {
        let ty = self.resolver().resolve(ty)?;
        if let Some(count) = count {
            let count = self.expression(count)?;
            return self.new_array(ty, count, initializer, span);
        }
        let bytes = self.resolver().size_of(ty, span)?;
        let pointer = self.allocate(ty, Val::long(bytes.into()), span);
        self.begin_object(Operand::place(ty, pointer.val, span), initializer)
    }

    /// Placement `new`, which allocates nothing and so serves device code too.
    pub(in crate::lower) fn new_at(
        &mut self,
        address: &'a Expr,
        ty: &'a ast::Type,
        initializer: Option<&'a Initializer>,
        span: Span,
    ) -> Result<Operand> {
        let (ty, address) = (self.resolver().resolve(ty)?, self.expression(address)?);
        let untyped = self.types.pointer(Type::VOID);
        let address = self.convert(address, untyped)?;
        self.begin_object(Operand::place(ty, address.val, span), initializer)
    }

    /// Gives the object's address.
    fn begin_object(
        &mut self,
        place: Operand,
        initializer: Option<&'a Initializer>,
    ) -> Result<Operand> {
        match initializer {
            Some(initializer) => self.apply_initializer(place, initializer)?,
            None => self.initialize_default(place, false)?,
        }
        Ok(Operand::value(self.types.pointer(place.ty), place.val, place.span))
    }

    pub(super) fn new_array(
        &mut self,
        element: Type,
        count: Operand,
        initializer: Option<&'a Initializer>,
        span: Span,
    ) -> Result<Operand> {
        let (count, size) =
            (self.convert(count, Type::ULONG)?, self.resolver().size_of(element, span)?);
        let size = Operand::value(Type::ULONG, Val::long(size.into()), span);
        let bytes = self.arithmetic(BinaryOp::Multiply, count, size, span)?.val;
        let first = self.allocate(element, bytes, span);
        if initializer.is_some() {
            self.request(Service::Set, &[first.val, Val::int(0), bytes]);
        }
        let mut listed = 0;
        if let Some(Initializer::Value(list @ Expr { kind: ExprKind::List(items), .. })) =
            initializer
            && !items.is_empty()
        {
            let (list, open) = (self.expression(list)?, self.types.array(element, 0));
            let array = self.complete_extent(open, list)?;
            self.initialize(Operand::place(array, first.val, span), list)?;
            listed = self.types.as_array(array).map_or(0, |(_, extent)| extent);
        }
        if self.resolver().class_is(element, span, |class| class.constructs)? {
            let position = self.temporary(Type::ULONG, span)?;
            self.write(
                position,
                Operand { val: Val::long(listed.into()), ..size },
                CacheOp::Default,
            )?;
            let goes_on =
                |this: &mut Self| Ok(this.apply_binary(BinaryOp::Less, position, count, span)?.val);
            self.repeat_while(span, &goes_on, &|this| {
                let at = this.apply_unary(UnaryOp::PostIncrement, position, false, span)?;
                let pointer = this.arithmetic(BinaryOp::Add, first, at, span)?;
                this.initialize_default(Operand::place(element, pointer.val, span), false)
            })?;
        }
        Ok(first)
    }

    /// Memory is never given back here, but a destructor runs.
    pub(in crate::lower) fn delete_expression(&mut self, pointer: &'a Expr) -> Result<Operand> {
        let pointer = self.expression(pointer)?;
        let pointer = self.scalar_value(pointer)?;
        let object = self.dereference(pointer, pointer.span)?;
        let exists = self.truth(pointer)?;
        let (made, null) = self.b.branch(exists.val);
        self.b.join(made);
        self.destroy(object)?;
        self.b.join(null);
        Ok(Operand::void(pointer.span))
    }
}
