//! Lambdas. Every call is inlined and every local lives on, so a closure holds nothing at run time:
//! its type leads to a scope that binds what it captured.

use alloc::{format, vec::Vec};

use warplens_ir::Storage;
use warplens_syntax::ast::{
    Block, CaptureMode, Decl, DeclKind, Expr, ExprKind, Initializer, Lambda, Path, Position, Stmt,
    StmtKind,
};

use super::{
    Category, Lowering, Operand, Origin,
    class::Stage,
    overload::{Callable, CallableId, Source},
    scope::{Entity, ScopeId},
    variable::Start,
};
use crate::{
    builder::Val,
    error::{Result, fail, unsupported},
    types::Type,
};

impl<'a> Lowering<'a> {
    #[inline(never)]
    pub(super) fn lambda(&mut self, lambda: &'a Lambda) -> Result<Operand> {
        let scope = self.block_in(self.scope);
        let mut has_state = false;
        for capture in &lambda.captures {
            let entity = match &capture.value {
                Some(value) if capture.mode == CaptureMode::Reference => {
                    Some(Entity::Value(self.lvalue(value)?))
                }
                // As for `auto`, an array becomes a pointer.
                Some(value) => {
                    Some(Entity::Value(self.expression(value).and_then(|it| self.load(it))?))
                }
                None => self.find(&capture.name),
            };
            let Some(entity) = entity else {
                return fail(capture.span, format!("unknown name `{}`", capture.name));
            };
            has_state |= self.capture(lambda, scope, &capture.name, entity, capture.mode)?;
        }
        let mut names = Names(Vec::new());
        names.block(&lambda.body);
        self.charge(names.0.len());
        for path in names.0 {
            let name = &*path.last().name;
            let is_own =
                lambda.signature.parameters.iter().any(|it| it.name.as_deref() == Some(name));
            if let (false, None, Some(entity @ (Entity::Value(_) | Entity::Pack(_)))) =
                (is_own, self.own(scope, name), self.find_at(name, path.position))
            {
                let mode = lambda.default_capture.filter(|_| !self.is_static(name, entity));
                has_state |= self.capture(
                    lambda,
                    scope,
                    name,
                    entity,
                    mode.unwrap_or(CaptureMode::Reference),
                )?;
            }
        }

        let closure = self.new_class("lambda".into(), scope);
        let bindings = self.frame.arguments.clone();
        let class = self.class(closure);
        (class.stage, class.bindings) = (Stage::Declared, bindings);
        // Its captures lie outside it, so a copy would share them.
        (class.has_state, class.copies) = (has_state, has_state);
        let (ty, members) = (class.ty, class.scope);
        let callable = Callable {
            name: "lambda",
            span: lambda.span,
            since: Position::START,
            source: Source::Lambda(lambda, closure),
            signature: &lambda.signature,
            template: &lambda.template,
            is_specialization: false,
            scope,
            class: None,
            previous: None,
        };
        self.add_overload(members, "operator()", callable);
        self.temporary(ty, lambda.span)
    }

    /// The lambda of a closure type, which is what it converts to as a function pointer.
    pub(super) fn closure_call(&mut self, ty: Type) -> Option<CallableId> {
        let scope = self.class(self.types.class(ty)?).scope;
        self.own_functions(scope, "operator()").filter(|&id| self.callable(id).syntax().is_none())
    }

    /// Whether a name is a constant, or a variable that is not local.
    fn is_static(&mut self, name: &str, entity: Entity) -> bool {
        match entity {
            Entity::Value(Operand { category: Category::Value, .. }) => true,
            Entity::Value(Operand { val: Val::Address(object, 0), .. }) => {
                let object = self.b.object(object);
                object.is_frozen || object.storage != Storage::Local && object.name == name
            }
            _ => false,
        }
    }

    /// Says whether a copy of the lambda would need a copy of the capture.
    fn capture(
        &mut self,
        lambda: &Lambda,
        scope: ScopeId,
        name: &'a str,
        entity: Entity<'a>,
        mode: CaptureMode,
    ) -> Result<bool> {
        let mut is_state = false;
        let mut copy = |this: &mut Self, entity| match entity {
            Entity::Value(value) if mode == CaptureMode::Value => {
                if this.class_is(value.ty, lambda.span, |class| class.destroys)? {
                    return Err(unsupported(
                        lambda.span,
                        "capturing an object with a destructor by value",
                    ));
                }
                is_state |= lambda.is_mutable
                    || this.class_is(value.ty, lambda.span, |class| class.copies)?;
                let ty = if lambda.is_mutable { value.ty } else { value.ty.constant() };
                let value = Operand { span: lambda.span, ..value };
                this.new_variable(name, ty, Start::Value(value), lambda.span).map(Entity::Value)
            }
            Entity::Value(value) if value.origin == Origin::Local => {
                Ok(Entity::Value(Operand { origin: Origin::Other, ..value }))
            }
            _ => Ok(entity),
        };
        let entity = match entity {
            Entity::Pack(pack) => {
                let elements = self.packs[pack as usize].clone().into_iter();
                let copies = elements.map(|element| copy(self, element)).collect::<Result<_>>()?;
                self.new_pack(copies)
            }
            _ => copy(self, entity)?,
        };
        self.bind_in(scope, name, entity);
        Ok(is_state)
    }
}

/// The unqualified names that expressions use.
struct Names<'a>(Vec<&'a Path>);

impl<'a> Names<'a> {
    fn block(&mut self, block: &'a Block) {
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn all(&mut self, exprs: &[Option<&'a Expr>]) {
        exprs.iter().flatten().for_each(|expr| self.expression(expr));
    }

    fn list(&mut self, exprs: &'a [Expr]) {
        exprs.iter().for_each(|expr| self.expression(expr));
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let (exprs, inner) = match &statement.kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => {
                ([Some(value), None], [None; 2])
            }
            StmtKind::If { condition, then, otherwise, .. } => {
                ([Some(condition), None], [Some(&**then), otherwise.as_deref()])
            }
            StmtKind::Loop(it) => {
                ([it.condition.as_ref(), it.step.as_ref()], [it.init.as_ref(), Some(&it.body)])
            }
            StmtKind::RangeFor(it) => ([Some(&it.range), None], [Some(&it.body), None]),
            StmtKind::Switch(value, body) => ([Some(value), None], [Some(&**body), None]),
            StmtKind::Decl(decls) => return decls.iter().for_each(|decl| self.declaration(decl)),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::Asm(asm) => {
                return asm
                    .outputs
                    .iter()
                    .chain(&asm.inputs)
                    .for_each(|it| self.expression(&it.value));
            }
            _ => return,
        };
        self.all(&exprs);
        inner.into_iter().flatten().for_each(|statement| self.statement(statement));
    }

    fn declaration(&mut self, decl: &'a Decl) {
        match &decl.kind {
            DeclKind::Variable(variable) => match &variable.initializer {
                Some(Initializer::Value(value)) => self.expression(value),
                Some(Initializer::Arguments(arguments)) => self.list(arguments),
                None => {}
            },
            DeclKind::Bindings { value, .. } => self.all(&[value.as_ref()]),
            _ => {}
        }
    }

    fn expression(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name(path) => self.0.extend(path.simple().map(|_| path)),
            ExprKind::Unary(_, a)
            | ExprKind::Member { object: a, .. }
            | ExprKind::Cast(_, _, a)
            | ExprKind::Designated(_, a)
            | ExprKind::Expansion(a) => self.expression(a),
            ExprKind::Binary(_, a, b) | ExprKind::Assign(_, a, b) | ExprKind::Index(a, b) => {
                self.all(&[Some(a), Some(b)]);
            }
            ExprKind::Conditional(a, b, c) => self.all(&[Some(a), Some(b), Some(c)]),
            ExprKind::Fold { left, right, .. } => self.all(&[left.as_deref(), right.as_deref()]),
            ExprKind::Call(callee, arguments) => {
                self.expression(callee);
                self.list(arguments);
            }
            ExprKind::Construct { arguments, .. } | ExprKind::List(arguments) => {
                self.list(arguments)
            }
            ExprKind::Lambda(lambda) => {
                lambda.captures.iter().for_each(|capture| self.all(&[capture.value.as_ref()]));
                self.block(&lambda.body);
            }
            ExprKind::Statements(block) => self.block(block),
            _ => {}
        }
    }
}
