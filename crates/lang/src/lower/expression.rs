//! Expressions other than calls and operators.

use alloc::{format, vec::Vec};

use warplens_ir::{CacheOp, Special, Storage};
use warplens_source::Span;
use warplens_syntax::ast::{self, CastKind, Expr, ExprKind, Path, Primitive, Segment, StmtKind};

use super::Lowering;
use crate::{
    builder::Val,
    error::{Result, fail, unsupported},
    operand::{Category, Operand, Origin},
    resolve::{
        rank::Allow,
        scope::{Entity, ScopeId},
        symbols::address_of,
        type_syntax::{Layout, primitive},
    },
    types::Type,
};

const AXES: [&str; 3] = ["x", "y", "z"];

pub(super) const FUNCTION_NAMES: [&str; 3] = ["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"];

impl<'a> Lowering<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Result<Operand> {
        self.expression_as(expr, false)
    }

    /// An expression that must be an lvalue. Elsewhere `?:` and assignments give values, so that
    /// nothing is read that the source does not read.
    pub(super) fn lvalue(&mut self, expr: &'a Expr) -> Result<Operand> {
        self.expression_as(expr, true)
    }

    fn expression_as(&mut self, expr: &'a Expr, as_place: bool) -> Result<Operand> {
        if self.is_tolerant() {
            self.tolerant_expression(expr, as_place)
        } else {
            self.strict_expression(expr, as_place)
        }
    }

    pub(super) fn strict_expression(&mut self, expr: &'a Expr, as_place: bool) -> Result<Operand> {
        self.b.at(expr.span);
        let operand = self.nested(expr.span, |this| this.dispatch(expr, as_place))?;
        Ok(Operand { span: expr.span, ..operand })
    }

    /// A result that nothing uses. As in C, `a[i];` still reads the element.
    pub(super) fn discard(&mut self, result: Operand, expr: &Expr) -> Result<()> {
        let is_access = matches!(
            expr.kind,
            ExprKind::Index(..)
                | ExprKind::Member { .. }
                | ExprKind::Unary(ast::UnaryOp::Dereference, _)
        );
        let is_object =
            self.types.scalar(result.ty).is_some() || self.types.class(result.ty).is_some();
        if is_access && is_object && result.category == Category::Place {
            self.read(result, CacheOp::Default)?;
        }
        Ok(())
    }

    fn dispatch(&mut self, expr: &'a Expr, as_place: bool) -> Result<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Name(path) => self.name(path),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, as_place, span),
            ExprKind::Binary(op, left, right) => {
                self.binary_expression(*op, [left, right], as_place, span)
            }
            ExprKind::Assign(op, target, value) => {
                self.assignment(*op, target, value, as_place, span)
            }
            ExprKind::Conditional(condition, a, b) => {
                self.conditional(condition, [a, b], as_place, span)
            }
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Member { object, arrow, member } => self.member(object, *arrow, member, span),
            ExprKind::Cast(kind, ty, value) => self.cast_expression(*kind, ty, value, span),
            ExprKind::Construct { ty, arguments, braced } => {
                self.construct_expression(ty, arguments, *braced, span)
            }
            ExprKind::List(items) => self.list(items, span),
            ExprKind::Fold { op, left, right } => {
                self.fold(*op, [left.as_deref(), right.as_deref()], span)
            }
            ExprKind::Lambda(lambda) => self.lambda(lambda),
            ExprKind::Statements(block) => self.statement_expression(block),
            _ => self.leaf(expr),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, expr: &'a Expr) -> Result<Operand> {
        let span = expr.span;
        let size = |bytes: u32| Operand::value(Type::ULONG, Val::long(bytes.into()), span);
        Ok(match &expr.kind {
            ExprKind::Integer(value, ty) => {
                let wide = Operand::value(Type::ULONG, Val::long(*value), span);
                Operand { origin: Origin::Literal, ..self.cast_scalar(wide, primitive(*ty))? }
            }
            ExprKind::Float(value, Primitive::Float) => {
                Operand::value(Type::FLOAT, Val::int((*value as f32).to_bits()), span)
            }
            ExprKind::Float(value, _) => {
                Operand::value(Type::DOUBLE, Val::long(value.to_bits()), span)
            }
            ExprKind::Bool(value) => Operand::value(Type::BOOL, Val::int((*value).into()), span),
            ExprKind::String(text) => self.string(text, address_of(expr), span)?,
            ExprKind::Nullptr => Operand::value(Type::NULL, Val::long(0), span),
            ExprKind::This => {
                let object = self.this(span)?;
                Operand::value(self.types.pointer(object.ty), object.val, span)
            }
            ExprKind::SizeOfValue(value) => {
                let ty = self.type_or_value(value)?;
                if self.host.is_active && matches!(self.types.as_array(ty), Some((_, 0))) {
                    return self.run_time_size(value);
                }
                size(self.measured(ty, span)?.size)
            }
            ExprKind::SizeOfType(ty) => {
                let ty = self.value_or_type(ty)?;
                size(self.measured(ty, span)?.size)
            }
            ExprKind::AlignOf(operand) => {
                let ty = self.value_or_type(operand)?;
                let natural = self.measured(ty, span)?.align;
                size(self.declared_alignment(operand)?.unwrap_or(natural))
            }
            ExprKind::SizeOfPack(name) => self.pack_length(name, span)?,
            ExprKind::Launch(launch) if self.host.is_active => {
                self.launch_expression(launch, span)?
            }
            ExprKind::New(ty, count, initializer) if self.host.is_active => {
                self.new_expression(ty, count.as_deref(), initializer.as_deref(), span)?
            }
            ExprKind::NewAt(address, ty, initializer) => {
                self.new_at(address, ty, initializer.as_deref(), span)?
            }
            ExprKind::Delete(pointer) if self.host.is_active => self.delete_expression(pointer)?,
            ExprKind::Launch(_) => return Err(unsupported(span, "a launch from device code")),
            ExprKind::New(..) => return Err(unsupported(span, "`new` in device code")),
            ExprKind::Delete(_) => return Err(unsupported(span, "`delete`")),
            ExprKind::Unsupported(what) => return Err(unsupported(span, &format!("`{what}`"))),
            _ => return fail(span, "this cannot stand here"),
        })
    }

    fn measured(&mut self, ty: Type, span: Span) -> Result<Layout> {
        let ty = self.types.referent(ty).unwrap_or(ty);
        if self.resolver().closure_call(ty).is_some() {
            return Err(unsupported(span, "the size of a lambda"));
        }
        if self.types.innermost(ty).is_opaque()
            || self.resolver().class_is(ty, span, |it| it.has_unknown_size)?
        {
            return fail(span, "the size of this type is not known");
        }
        self.resolver().layout(ty, span)
    }

    /// The parser only guesses whether a name is a type.
    fn type_or_value(&mut self, expr: &'a Expr) -> Result<Type> {
        if let ExprKind::Name(path) = &expr.kind
            && let Some(Entity::Type(ty)) = self.resolver().try_lookup(path)?
        {
            return Ok(self.types.referent(ty).unwrap_or(ty));
        }
        Ok(self.unevaluated(expr)?.ty)
    }

    fn value_or_type(&mut self, syntax: &'a ast::Type) -> Result<Type> {
        if let ast::TypeKind::Named(path) = &syntax.kind
            && let Entity::Value(value) = self.resolver().lookup(path)?
        {
            return Ok(value.ty);
        }
        self.resolver().resolve(syntax)
    }

    fn string(&mut self, text: &[u8], identity: usize, span: Span) -> Result<Operand> {
        let key = (identity, ScopeId::GLOBAL, Vec::new());
        if let Some(&Entity::Value(known)) = self.symbols.instances.get(&key) {
            return Ok(known);
        }
        let ty = self.types.array(Type::CHAR.constant(), text.len() as u32 + 1);
        let id = self.new_object("string literal", ty, Storage::Global, span)?;
        let object = self.b.object(id);
        (object.bytes, object.is_frozen) = (text.into(), true);
        let place = Operand::place(ty, Val::Address(id, 0), span);
        self.symbols.instances.insert(key, Entity::Value(place));
        Ok(place)
    }

    fn name(&mut self, path: &'a Path) -> Result<Operand> {
        match self.resolver().try_lookup(path)? {
            Some(entity) => self.entity_value(entity, path.last(), path.span),
            None if FUNCTION_NAMES.contains(&&*path.last().name) => {
                self.string(self.frame.name.as_bytes(), address_of(path), path.span)
            }
            None => self.undefined_value(path),
        }
    }

    pub(super) fn entity_value(
        &mut self,
        entity: Entity<'a>,
        name: &'a Segment,
        span: Span,
    ) -> Result<Operand> {
        match entity {
            Entity::Value(operand) => Ok(Operand { span, ..operand }),
            Entity::Field(class) => {
                let (this, ty) = (self.this(span), self.symbols.class(class).ty);
                // As in `sizeof(Class::member)`.
                let needs_no_object = !self.b.is_reachable()
                    && !this
                        .as_ref()
                        .is_ok_and(|it| self.resolver().offset_of_part(it.ty, ty, span).is_some());
                let object = if needs_no_object { self.types.placeholder(ty, span) } else { this? };
                self.named_field(object, class, &name.name)
            }
            Entity::Functions(latest) => {
                let overloads = self.resolver().with_stated(latest, name)?;
                Ok(self.resolver().designator(overloads, span))
            }
            Entity::Axes(special) => self.all_axes(special, span),
            _ => fail(span, format!("`{}` is not a value", name.name)),
        }
    }

    pub(super) fn special(&mut self, special: Special, span: Span) -> Operand {
        Operand::value(Type::UINT, self.b.special(special), span)
    }

    fn all_axes(&mut self, special: fn(u8) -> Special, span: Span) -> Result<Operand> {
        let is_index = matches!(special(0), Special::ThreadIdx(_) | Special::BlockIdx(_));
        let ty = self.resolver().built_in_type(if is_index { "uint3" } else { "dim3" }, span)?;
        let Some(ty) = ty else { return fail(span, "this needs `.x`, `.y` or `.z`") };
        let items = (0..3).map(|axis| (None, self.special(special(axis), span))).collect();
        let list = self.symbols.new_list(items, span);
        self.convert(list, ty)
    }

    fn member(
        &mut self,
        object: &'a Expr,
        arrow: bool,
        member: &'a Segment,
        span: Span,
    ) -> Result<Operand> {
        if let ExprKind::Name(path) = &object.kind
            && let Some(axis) = AXES.iter().position(|&axis| axis == &*member.name)
            && let Some(Entity::Axes(special)) = self.resolver().find_path(path)?
        {
            let special = special(axis as u8);
            let val = if self.frame.is_built_in {
                self.b.unnamed_special(special)
            } else {
                self.b.special(special)
            };
            return Ok(Operand::value(Type::UINT, val, span));
        }
        let object = self.member_object(object, arrow)?;
        let entity = self.member_entity(object, member, span)?;
        self.member_value(object, entity, member, span)
    }

    pub(super) fn member_object(&mut self, object: &'a Expr, arrow: bool) -> Result<Operand> {
        self.expect_declared(object)?;
        let operand = self.expression_as(object, !arrow)?;
        if arrow { self.follow_arrow(operand) } else { Ok(operand) }
    }

    fn follow_arrow(&mut self, operand: Operand) -> Result<Operand> {
        match self.call_operator("operator->", &[operand], operand.span)? {
            Some(next) => self.nested(operand.span, |this| this.follow_arrow(next)),
            None => self.dereference(operand, operand.span),
        }
    }

    pub(super) fn member_entity(
        &mut self,
        object: Operand,
        member: &'a Segment,
        span: Span,
    ) -> Result<Entity<'a>> {
        let Some(class) = self.types.class(object.ty) else {
            return Err(self.types.mismatch(
                span,
                &format!("`.{}` needs a struct", member.name),
                object.ty,
            ));
        };
        let scope = self.resolver().members(class, span)?;
        match self.resolver().find_in(scope, &member.name) {
            Some(entity) => self.resolver().complete(entity, member, span),
            None => {
                let ty = self.types.name(object.ty.plain());
                fail(span, format!("`{ty}` has no member `{}`", member.name))
            }
        }
    }

    pub(super) fn member_value(
        &mut self,
        object: Operand,
        entity: Entity<'a>,
        member: &'a Segment,
        span: Span,
    ) -> Result<Operand> {
        self.b.at(span);
        match entity {
            Entity::Field(class) => {
                self.named_field(Operand { span, ..object }, class, &member.name)
            }
            _ => self.entity_value(entity, member, span),
        }
    }

    fn index(&mut self, base: &'a Expr, index: &'a Expr, span: Span) -> Result<Operand> {
        self.expect_array(base)?;
        let chooses_object = matches!(base.kind, ExprKind::Conditional(..))
            && self.unevaluated(base).is_ok_and(|it| self.types.class(it.ty).is_some());
        let base = self.expression_as(base, chooses_object)?;
        let base = self.load(base)?;
        self.interface.subscript_depth += 1;
        let index = self.expression(index);
        self.interface.subscript_depth -= 1;
        let index = index?;
        if self.types.class(base.ty).is_some()
            && let Some(element) = self.call_operator("operator[]", &[base, index], span)?
        {
            return Ok(element);
        }
        let (base, index) = (self.scalar_value(base)?, self.scalar_value(index)?);
        let index = if index.ty.is_opaque() { self.cast_opaque(index, Type::LONG)? } else { index };
        if self.types.pointee(base.ty).is_some() && !self.types.is_integer(index.ty) {
            return Err(self.types.mismatch(index.span, "an index must be an integer", index.ty));
        }
        if self.types.pointee(base.ty).or(self.types.pointee(index.ty)).is_none() {
            return Err(self.types.mismatch(
                base.span,
                "`[]` needs an array or a pointer",
                base.ty,
            ));
        }
        let pointer = self.arithmetic(ast::BinaryOp::Add, base, index, span)?;
        self.dereference(pointer, span)
    }

    pub(super) fn dereference(&mut self, pointer: Operand, span: Span) -> Result<Operand> {
        let pointer = self.user_converted(pointer, None, Allow::Implicit)?;
        let pointer = self.load(pointer)?;
        match self.types.pointee(pointer.ty) {
            Some(ty) if ty.plain() != Type::VOID => Ok(Operand::place(ty, pointer.val, span)),
            _ => Err(self.types.mismatch(
                pointer.span,
                "a pointer to an object is needed",
                pointer.ty,
            )),
        }
    }

    fn cast_expression(
        &mut self,
        kind: CastKind,
        ty: &'a ast::Type,
        value: &'a Expr,
        span: Span,
    ) -> Result<Operand> {
        if kind == CastKind::Dynamic {
            return Err(unsupported(span, "`dynamic_cast`"));
        } else if kind == CastKind::Base {
            let object = self.lvalue(value)?;
            return self.named_base(object, ty);
        }
        let ty = self.resolver().resolve(ty)?;
        if self.types.pointee(ty).is_some() {
            self.pasted_array(value)?;
        }
        let is_alias = self.types.referent(ty).is_some();
        let operand = self.expression_as(value, is_alias)?;
        self.b.at(span);
        if ty.plain() == Type::VOID {
            self.discard(operand, value)?;
        }
        self.cast(kind, operand, ty)
    }

    fn construct_expression(
        &mut self,
        ty: &'a ast::Type,
        arguments: &'a [Expr],
        braced: bool,
        span: Span,
    ) -> Result<Operand> {
        if !braced {
            let arguments = self.operands(arguments)?;
            let ty = self.resolver().resolve_made(ty, &arguments)?;
            return self.construct_temporary(ty, &arguments, span);
        }
        let list = self.list(arguments, span)?;
        let ty = self.resolver().resolve_made(ty, &[list])?;
        let ty = self.complete_extent(ty, list)?;
        match self.symbols.items(list) {
            Some(&[(None, only)]) if self.types.scalar(ty).is_some() => {
                self.cast(CastKind::Static, only, ty)
            }
            Some([]) if ty == Type::VOID => Ok(Operand::void(span)),
            _ => self.convert(list, ty),
        }
    }

    /// `({ statements; value; })`
    fn statement_expression(&mut self, block: &'a ast::Block) -> Result<Operand> {
        let (statements, value) = match block.statements.split_last() {
            Some((ast::Stmt { kind: StmtKind::Expr(value), .. }, others)) => (others, Some(value)),
            _ => (&block.statements[..], None),
        };
        let (scope, mark) =
            (self.symbols.block_in(self.symbols.scope), self.lifetimes.cleanups.len());
        self.within(scope, |this| {
            statements.iter().try_for_each(|statement| this.statement(statement))?;
            let value = value.map_or(Ok(Operand::void(block.span)), |it| this.expression(it))?;
            let mut value = this.load(value)?;
            if this.types.class(value.ty).is_some() {
                value = this.convert(value, value.ty.plain())?;
                this.cancel_destruction(value);
            }
            this.end_lifetimes(mark)?;
            this.schedule_destruction(value).map(|()| value)
        })
    }
}
