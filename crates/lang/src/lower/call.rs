//! Finds what a call expression calls.

use alloc::{format, vec, vec::Vec};

use warplens_source::{FileId, Span};
use warplens_syntax::ast::{Expr, ExprKind, Path};

use super::{
    Lowering,
    intrinsics::is_intrinsic,
    variable::{is_mutable_reference, is_reference},
};
use crate::{
    error::{Result, fail},
    operand::{Category, Operand},
    resolve::{
        overload::{CallableId, Choice, Contest, Overloads},
        rank::{Allow, Fit},
        scope::{Entity, ScopeKind},
        unknown::spelling,
    },
    types::Type,
};

impl<'a> Lowering<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a [Expr],
        span: Span,
    ) -> Result<Operand> {
        let target = match &callee.kind {
            ExprKind::Name(path) => match self.resolver().try_lookup(path)? {
                // A file may declare `printf` itself.
                Some(Entity::Functions(latest))
                    if is_intrinsic(&path.last().name)
                        && !self.symbols.callable(latest).has_body() =>
                {
                    return self.intrinsic(path.last(), arguments, span);
                }
                Some(Entity::Functions(latest))
                    if callee.is_parenthesised && self.symbols.callable(latest).class.is_none() =>
                {
                    // Parentheses turn off argument-dependent lookup.
                    let overloads = self.resolver().with_stated(latest, path.last())?;
                    let arguments = self.arguments_for(Some(latest), arguments)?;
                    return self.call_best(&overloads, None, &arguments, span);
                }
                Some(Entity::Functions(latest)) => {
                    return self.call_named(path, Some(latest), arguments, span);
                }
                Some(Entity::Type(ty)) => {
                    let arguments = self.constructor_arguments(ty, arguments, span)?;
                    return self.construct_temporary(ty, &arguments, span);
                }
                Some(Entity::Template(_)) => {
                    let arguments = self.operands(arguments)?;
                    let Some(ty) = self.resolver().deduce_class(path, &arguments)? else {
                        return fail(
                            path.span,
                            format!("`{}` needs template arguments", spelling(path)),
                        );
                    };
                    return self.construct_temporary(ty, &arguments, span);
                }
                Some(entity) => self.entity_value(entity, path.last(), path.span)?,
                None if is_intrinsic(&path.last().name) => {
                    return self.intrinsic(path.last(), arguments, span);
                }
                None => return self.call_named(path, None, arguments, span),
            },
            ExprKind::Member { object, arrow, member } => {
                let object = self.member_object(object, *arrow)?;
                // A destructor goes by any name of its type, and need not be declared.
                if member.name.starts_with('~') {
                    return self.destroy(object).map(|()| Operand::void(span));
                }
                match self.member_entity(object, member, callee.span)? {
                    Entity::Functions(latest) => {
                        let overloads = self.resolver().with_stated(latest, member)?;
                        let arguments = self.arguments_for(Some(latest), arguments)?;
                        return match self.call_virtual(object, &member.name, &arguments, span)? {
                            Some(result) => Ok(result),
                            None => self.call_best(&overloads, Some(object), &arguments, span),
                        };
                    }
                    entity => self.member_value(object, entity, member, callee.span)?,
                }
            }
            _ => self.expression(callee)?,
        };
        self.call_value(target, arguments, span)
    }

    fn call_named(
        &mut self,
        path: &'a Path,
        found: Option<CallableId>,
        arguments: &'a [Expr],
        span: Span,
    ) -> Result<Operand> {
        if let [first, ..] = arguments
            && ["atomic", "__ld", "__st"].iter().any(|it| path.last().name.starts_with(it))
        {
            self.pasted_array(first)?;
        }
        if let ([first, ..], true) = (arguments, self.host.is_active)
            && path.last().name.starts_with("cudaMemset")
        {
            self.assume_buffer(first, Type::OPAQUE)?;
        }
        // An unknown function is a better clue than any fault in its arguments.
        let arguments = match self.arguments_for(found, arguments) {
            Err(_)
                if found.is_none()
                    && self.budget.exceeded.is_none()
                    && !self.symbols.is_declared_anywhere(path) =>
            {
                return Err(self.resolver().unknown(path));
            }
            arguments => arguments?,
        };
        let name = &*path.last().name;
        let is_method = found.is_some_and(|latest| {
            self.symbols
                .overloads(latest)
                .iter()
                .any(|&id| self.symbols.callable(id).class.is_some())
        });
        let object = if is_method { self.this(span).ok() } else { None };
        if let (Some(object), [_]) = (object, &path.segments[..])
            && let Some(result) = self.call_virtual(object, name, &arguments, span)?
        {
            return Ok(result);
        }
        let mut sets = Vec::from_iter(found.map(|latest| (latest, path.position)));
        if path.segments.len() == 1 && !path.global && !is_method {
            self.resolver().add_associated(name, &arguments, path.position, &mut sets);
        }
        if sets.is_empty() {
            return Err(self.resolver().unknown(path));
        }
        let mut contest = Contest::default();
        for (latest, at) in sets {
            let overloads = self.resolver().with_stated(latest, path.last())?;
            contest.at = Some(at);
            self.resolver().compete(&mut contest, &overloads, object, &arguments, Allow::Implicit);
        }
        let choice = self.resolver().winner(contest, &spelling(path), &arguments, span)?;
        self.invoke(&choice, object, &arguments, span)
    }

    pub(super) fn call_best(
        &mut self,
        overloads: &Overloads,
        object: Option<Operand>,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let mut contest = Contest::default();
        self.resolver().compete(&mut contest, overloads, object, arguments, Allow::Implicit);
        let name = self.symbols.callable(overloads.latest).name;
        let choice = self.resolver().winner(contest, name, arguments, span)?;
        self.invoke(&choice, object, arguments, span)
    }

    fn call_value(
        &mut self,
        target: Operand,
        arguments: &'a [Expr],
        span: Span,
    ) -> Result<Operand> {
        let Some(class) = self.types.class(target.ty) else {
            return self.call_pointer(target, arguments, span);
        };
        let scope = self.resolver().members(class, span)?;
        let Some(Entity::Functions(latest)) = self.resolver().find_in(scope, "operator()") else {
            return fail(span, format!("`{}` has no `operator()`", self.types.name(target.ty)));
        };
        let arguments = self.arguments_for(Some(latest), arguments)?;
        self.call_best(&Overloads { latest, stated: None }, Some(target), &arguments, span)
    }

    /// Whether some overload could change the argument, or all of the user's refer to it.
    fn takes_object(&self, latest: CallableId, at: usize) -> bool {
        let mut all_refer = true;
        for callable in
            self.symbols.overloads(latest).into_iter().map(|id| self.symbols.callable(id))
        {
            let Some(parameter) = callable.signature.parameters.get(at) else { continue };
            if is_mutable_reference(&parameter.ty) {
                return true;
            }
            all_refer &= is_reference(&parameter.ty) && callable.span.file != FileId::BUILT_IN;
        }
        all_refer
    }

    pub(super) fn constructor_arguments(
        &mut self,
        ty: Type,
        exprs: &'a [Expr],
        span: Span,
    ) -> Result<Vec<Operand>> {
        let constructors = self.resolver().constructors(ty, span);
        self.arguments_for(constructors.map(|it| it.latest), exprs)
    }

    /// An argument such as `c ? a : b` stays an lvalue if the callee takes the object itself.
    pub(super) fn arguments_for(
        &mut self,
        callee: Option<CallableId>,
        exprs: &'a [Expr],
    ) -> Result<Vec<Operand>> {
        let mut operands = Vec::with_capacity(exprs.len());
        for (at, expr) in exprs.iter().enumerate() {
            let is_choice = matches!(
                expr.kind,
                ExprKind::Conditional(..) | ExprKind::Assign(..) | ExprKind::Unary(..)
            );
            if is_choice && callee.is_some_and(|latest| self.takes_object(latest, at)) {
                operands.push(self.lvalue(expr)?);
            } else {
                self.add_operands(expr, &mut operands)?;
            }
        }
        Ok(operands)
    }

    /// Calls the overload of an operator, if the operands have one.
    pub(super) fn call_operator(
        &mut self,
        name: &'a str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Option<Operand>> {
        let is_user_type =
            |it: &Operand| it.category != Category::List && self.types.is_user_defined(it.ty);
        let Some((&first, others)) =
            operands.split_first().filter(|_| operands.iter().any(is_user_type))
        else {
            return Ok(None);
        };
        let has_class = operands.iter().any(|operand| self.types.class(operand.ty).is_some());
        let allow = if has_class { Allow::Implicit } else { Allow::Standard };
        let mut contest = Contest::default();
        if let Some(class) = self.types.class(first.ty) {
            let scope = self.resolver().members(class, span)?;
            let found = if name == "operator=" {
                self.symbols.own(scope, name)
            } else {
                self.resolver().find_in(scope, name)
            };
            if let Some(Entity::Functions(latest)) = found {
                let overloads = Overloads { latest, stated: None };
                self.resolver().compete(&mut contest, &overloads, Some(first), others, allow);
            }
        }
        // A class's own operators do not hide those around it.
        let mut sets = vec![];
        let mut scope = Some(self.symbols.scope);
        while let Some(at) = scope {
            if !matches!(self.symbols.scope_at(at).kind, ScopeKind::Class(_))
                && let Some(Entity::Functions(latest)) = self.resolver().find_in(at, name)
            {
                sets.push((latest, self.frame.position));
            }
            scope = self.symbols.scope_at(at).parent;
        }
        let position = self.frame.position;
        self.resolver().add_associated(name, operands, position, &mut sets);
        for (latest, at) in sets {
            contest.at = Some(at);
            self.resolver().compete(
                &mut contest,
                &Overloads { latest, stated: None },
                None,
                operands,
                allow,
            );
        }
        // Enums have operators of their own to fall back on.
        let is_valid = |choice: &Choice| choice.ranks.iter().all(|rank| rank.fit < Fit::Strained);
        let Some(choice) = contest.best.filter(|it| has_class || is_valid(it)) else {
            return Ok(None);
        };
        match self.symbols.callable(choice.id).class {
            Some(_) => self.invoke(&choice, Some(first), others, span).map(Some),
            None => self.invoke(&choice, None, operands, span).map(Some),
        }
    }
}
