//! Calls of the file's own functions and lambdas.

use alloc::vec::Vec;

use warplens_syntax::ast::*;

use super::{
    Evaluator,
    program::{Callable, Item},
    store::{Binding, Place},
    types::Ty,
    value::{Closure, Value},
};

/// A template's arguments, as far as they are known.
pub(super) type Arguments<'a> = Vec<Option<Binding<'a>>>;

impl<'a> Evaluator<'a> {
    /// Runs a function that nothing calls. Its pointers are buffers, and its numbers must be given.
    pub(super) fn enter(&mut self, function: usize, argc: Option<i64>) {
        if self.is_spent() {
            return;
        }
        let callable = &self.program.functions[function];
        let is_main = &*callable.function.name.last().name == "main";
        let mut arguments = Vec::new();
        for parameter in &callable.function.signature.parameters {
            let name = parameter.name.as_deref().unwrap_or_default();
            let ty = self.resolve(&parameter.ty);
            let value = match &ty {
                Ty::Scalar(_) if is_main => argc.map_or(Value::UNKNOWN, Value::int),
                Ty::Pointer(element) if !is_main => self.allocate(None, (**element).clone(), None),
                _ => self
                    .given(name)
                    .or_else(|| Some(self.value(parameter.default.as_ref()?)))
                    .unwrap_or(Value::UNKNOWN),
            };
            let cell = self.cell(name, ty);
            self.assign(cell, value);
            arguments.push(cell);
        }
        // An explicit instance of the function, or of its class.
        let names = callable.function.name.segments.iter();
        let instance =
            names.flat_map(|it| self.program.named(&it.name)).find_map(|item| match item {
                Item::Instantiation(path) => path.last().arguments.as_deref(),
                _ => None,
            });
        let template: Vec<_> = instance
            .unwrap_or_default()
            .iter()
            .map(|argument| self.template_argument(argument))
            .collect();
        self.invoke(function, &template, &arguments);
        if let (true, Some(last)) = (self.is_spent(), self.plan.launches.last()) {
            self.say(last.span, "the host code is too long to follow beyond this launch");
        }
    }

    pub(super) fn call(&mut self, callee: &'a Expr, arguments: &'a [Expr]) -> Value<'a> {
        let name = match &callee.kind {
            ExprKind::Name(path) if self.is_type(path) => {
                let ty = self.named_type(path);
                let object = self.constructed(ty, arguments);
                return self.load(&object);
            }
            ExprKind::Name(path) => &*path.last().name,
            ExprKind::Member { object, member, .. } => {
                return self.method(object, &member.name, arguments);
            }
            _ => "",
        };
        self.steps += arguments.len() as u32;
        let cells: Vec<_> = arguments.iter().map(|argument| self.referent(argument)).collect();
        let is_own =
            self.local(name).is_some() || !self.program.named(name).is_empty() || name.is_empty();
        let own = if is_own { self.value(callee) } else { Value::UNKNOWN };
        self.apply(&own, &cells).unwrap_or_else(|| self.library(callee.span, name, &cells))
    }

    /// Calls a function of the file, or a lambda.
    pub(super) fn apply(&mut self, callee: &Value<'a>, arguments: &[usize]) -> Option<Value<'a>> {
        match callee {
            Value::Function(path, template) => {
                let function = self.overload(path, arguments, false)?;
                Some(self.invoke(function, template, arguments))
            }
            Value::Lambda(closure) => Some(self.call_lambda(closure, arguments)),
            _ => None,
        }
    }

    pub(super) fn closure(&mut self, lambda: &'a Lambda) -> Closure<'a> {
        let mut scope = self.scope[self.frame..].to_vec();
        self.steps += (scope.len() * (1 + lambda.captures.len() / 16)) as u32;
        for capture in &lambda.captures {
            if let Some(value) = &capture.value {
                scope.push((&capture.name, Binding::Cell(self.referent(value))));
            }
        }
        for (name, binding) in &mut scope {
            let listed = lambda.captures.iter().find(|capture| *capture.name == **name);
            let mode = listed.map(|capture| capture.mode).or(lambda.default_capture);
            if let (Binding::Cell(cell), Some(CaptureMode::Value)) = (binding, mode) {
                *cell = self.snapshot(*cell);
            }
        }
        Closure { lambda, scope, function: self.function }
    }

    /// An unknown pointer is not copied, so that it stays one buffer for all who launch with it.
    fn snapshot(&mut self, cell: usize) -> usize {
        let value = self.load(&Place::Cell(cell));
        if let Value::Unknown(_) = value {
            return cell;
        }
        self.by_value(
            &self.cells[cell].name.clone(),
            self.cells[cell].ty.clone(),
            value,
            Some(cell),
        )
    }

    /// A parameter or a capture that is given a value, which was read from `source`.
    fn by_value(
        &mut self,
        name: &str,
        ty: Ty<'a>,
        value: Value<'a>,
        source: Option<usize>,
    ) -> usize {
        let cell = self.cell(name, ty);
        if !source.is_some_and(|from| self.copy_vector(&Place::Cell(cell), &Place::Cell(from))) {
            self.assign(cell, value);
        }
        cell
    }

    pub(super) fn call_lambda(&mut self, closure: &Closure<'a>, arguments: &[usize]) -> Value<'a> {
        let Lambda { signature, body, .. } = closure.lambda;
        self.steps += closure.scope.len() as u32;
        self.at_file_scope(|this| {
            this.scope.extend_from_slice(&closure.scope);
            this.run_body(closure.function, signature, body, arguments)
        })
    }

    /// The definition of that name that fits the arguments best.
    pub(super) fn overload(
        &mut self,
        path: &Path,
        arguments: &[usize],
        is_kernel: bool,
    ) -> Option<usize> {
        let mut best = None;
        for item in self.program.named(&path.last().name) {
            let &Item::Function(position) = item else { continue };
            let Callable { function, prefix, .. } = &self.program.functions[position];
            let parameters = &function.signature.parameters;
            let fits = parameters.len() >= arguments.len() || is_kernel;
            if !self.step()
                || !fits
                || function.specifiers.global != is_kernel
                || function.body.is_none() && !is_kernel
            {
                continue;
            }
            let qualifier = path.segments.iter().rev().nth(1);
            let mut score =
                100 * u32::from(qualifier.is_some_and(|outer| prefix.contains(&*outer.name)));
            score += 50 * u32::from(parameters.len() == arguments.len());
            for (parameter, &argument) in parameters.iter().zip(arguments) {
                let wanted = self.at_file_scope(|this| this.resolve(&parameter.ty)).name();
                score += u32::from(wanted.is_some() && wanted == self.cells[argument].ty.name());
            }
            best = best.max(Some((score, position)));
        }
        best.map(|(_, position)| position)
    }

    /// The template arguments that are given, then those that `T` or `T*` parameters tell.
    pub(super) fn deduce(
        &mut self,
        function: usize,
        given: &[Binding<'a>],
        arguments: &[usize],
    ) -> Arguments<'a> {
        let Callable { function, template, .. } = &self.program.functions[function];
        let mut deduced: Arguments = given.iter().cloned().map(Some).collect();
        deduced.resize(given.len().max(template.len()), None);
        self.steps += (template.len() * (1 + arguments.len())).min(1 << 20) as u32;
        for (parameter, &argument) in function.signature.parameters.iter().zip(arguments) {
            let (mut pattern, mut ty) = (&parameter.ty, self.cells[argument].ty.clone());
            if let Ty::Array(element, _) = ty {
                ty = Ty::Pointer(element);
            }
            while let TypeKind::Pointer(inner) | TypeKind::Reference(inner) = &pattern.kind {
                ty = if let TypeKind::Pointer(_) = pattern.kind { ty.element() } else { ty };
                pattern = inner;
            }
            if let TypeKind::Named(path) = &pattern.kind
                && let Some(position) =
                    template.iter().position(|each| each.name.as_ref() == path.simple())
                && !matches!(ty, Ty::Unknown)
            {
                deduced[position].get_or_insert(Binding::Type(ty));
            }
        }
        deduced
    }

    fn invoke(&mut self, position: usize, given: &[Binding<'a>], arguments: &[usize]) -> Value<'a> {
        let Callable { function, template, .. } = &self.program.functions[position];
        let Some(body) = &function.body else { return Value::UNKNOWN };
        let deduced = self.deduce(position, given, arguments);
        self.at_file_scope(|this| {
            this.bind_template(template, deduced);
            this.run_body(position, &function.signature, &this.tree.body(body).block, arguments)
        })
    }

    pub(super) fn bind_template(
        &mut self,
        parameters: &'a [TemplateParameter],
        mut arguments: Arguments<'a>,
    ) {
        arguments.resize(parameters.len(), None);
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let name = parameter.name.as_deref().unwrap_or_default();
            let argument =
                argument.or_else(|| Some(self.template_argument(parameter.default.as_ref()?)));
            let binding = argument.unwrap_or_else(|| match parameter.ty {
                Some(_) => {
                    Binding::Cell(self.temporary(self.given(name).unwrap_or(Value::UNKNOWN)))
                }
                None => Binding::Type(Ty::Unknown),
            });
            self.scope.push((name, binding));
        }
    }

    fn run_body(
        &mut self,
        function: usize,
        signature: &'a Signature,
        body: &'a Block,
        arguments: &[usize],
    ) -> Value<'a> {
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let name = parameter.name.as_deref().unwrap_or_default();
            let cell = match (arguments.get(position), &parameter.ty.kind) {
                (Some(&cell), TypeKind::Reference(_) | TypeKind::RvalueReference(_)) => cell,
                (argument, _) => {
                    let value = match (argument, &parameter.default) {
                        (Some(&cell), _) => self.load(&Place::Cell(cell)),
                        (None, Some(default)) => self.value(default),
                        (None, None) => Value::UNKNOWN,
                    };
                    let value = self.steered_argument(function, name, value);
                    let ty = match (self.resolve(&parameter.ty), argument) {
                        (Ty::Unknown, Some(&cell)) if matches!(value, Value::Unknown(_)) => {
                            self.cells[cell].ty.clone()
                        }
                        (Ty::Unknown, _) => self.type_of(&value),
                        (ty, _) => ty,
                    };
                    self.by_value(name, ty, value, argument.copied())
                }
            };
            self.scope.push((name, Binding::Cell(cell)));
        }
        let caller = core::mem::replace(&mut self.function, function);
        let was_doubtful = self.sweep.is_doubtful;
        self.returned = Value::UNKNOWN;
        self.block(body);
        let mut value = core::mem::replace(&mut self.returned, Value::UNKNOWN);
        // An earlier `return` may have been taken.
        if core::mem::replace(&mut self.sweep.is_doubtful, was_doubtful) {
            value = Value::UNKNOWN;
        }
        self.function = caller;
        let result = self.resolve(&signature.result);
        self.cast(value, &result)
    }

    /// The program would not make this call, so what is given goes before what it would pass.
    fn steered_argument(&mut self, function: usize, name: &str, passed: Value<'a>) -> Value<'a> {
        let leads_to_launch = !self.program.functions[function].launches.is_empty();
        match (self.given(name).filter(|_| self.is_steered && leads_to_launch), passed.integer()) {
            (Some(given), Some(own)) if given.integer() != Some(own) => {
                self.keeps_sizes = false;
                given
            }
            _ => passed,
        }
    }

    /// Of methods, only a vector's are known.
    fn method(&mut self, object: &'a Expr, name: &str, arguments: &'a [Expr]) -> Value<'a> {
        let (cell, arguments) = (self.referent(object), self.values(arguments));
        self.vector_method(cell, name, &arguments)
    }
}
