//! Chooses a kernel, gives it its parameters, and finishes the IR.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{
    CacheOp, ClusterRule, Kernel, Parameter, ParameterKind, Role, Storage, Variable,
};
use warplens_source::{Diagnostic, FileId, Span};
use warplens_syntax::ast::{Expr, FunctionKind, Path, TemplateArgument, TemplateParameter};

use super::{Lowering, access::Leaves};
use crate::{
    builder::{Object, Val},
    error::{Result, error, fail},
    limits,
    operand::Operand,
    resolve::{
        deduce::Deduction,
        overload::{Callable, CallableId, Choice},
        rank::Allow,
        scope::{Entity, ScopeId},
        template::{Argument, Slots, distribute},
        unknown::spelling,
    },
    types::{Type, num},
};

/// What is asked for. Types and values come as the one template argument of a path.
pub(crate) struct Request<'a> {
    pub name: &'a Path,
    /// Those of the launch, as far as they are known.
    pub argument_types: &'a [Option<Path>],
    /// `-D`s that name template parameters, and so could not be macros.
    pub constants: &'a [(String, Path)],
}

impl<'a> Lowering<'a> {
    pub(crate) fn kernel(
        mut self,
        request: &Request<'a>,
    ) -> core::result::Result<Kernel, Vec<Diagnostic>> {
        let result = self.lower_kernel(request);
        self.conclude(result)
    }

    pub(super) fn conclude(
        self,
        result: Result<Kernel>,
    ) -> core::result::Result<Kernel, Vec<Diagnostic>> {
        let mut failure = match (self.budget.exceeded, result) {
            // An error after a stand-in may be the stand-in's fault.
            _ if !self.remarks.undefined.is_empty() => return Err(self.remarks.undefined),
            (None, Ok(kernel)) => return Ok(kernel),
            (Some(failure), _) | (None, Err(failure)) => *failure,
        };
        if failure.span.file == FileId::BUILT_IN {
            failure.span = self.b.span;
        }
        Err(vec![failure])
    }

    fn sole_argument(&mut self, path: &'a Path) -> Option<Argument> {
        self.resolver().template_arguments(path.last().arguments.as_deref()?).ok()?.pop()
    }

    pub(super) fn bind_constants(&mut self, constants: &'a [(String, Path)]) {
        for (name, value) in constants {
            if let (None, Some(argument)) = (self.resolver().find(name), self.sole_argument(value))
            {
                let entity = self.symbols.entity_of(&argument, Span::default());
                self.symbols.bind(name, entity);
            }
        }
    }

    fn lower_kernel(&mut self, request: &Request<'a>) -> Result<Kernel> {
        self.bind_constants(request.constants);
        let choice = self.choose_kernel(request)?;
        let declared = self.symbols.callable(choice.id);
        let (callable, scope) =
            self.resolver().definition(&choice).unwrap_or((declared, choice.scope));
        self.b.span = callable.span;
        self.frame = self.frame_for(callable, &choice);
        self.symbols.scope = self.symbols.block_in(scope);
        if callable.syntax().is_some_and(|function| function.kind == FunctionKind::Pasted) {
            self.interface.pasted = Some(self.symbols.scope);
        }

        if choice.parameters.len() > limits::PARAMETERS {
            let what = "the kernel has too many parameters";
            return Err(self.exceed(callable.span, what, limits::PARAMETERS));
        }
        let mut values = Vec::new();
        for (at, &(position, ty)) in choice.parameters.iter().enumerate() {
            let written = &callable.signature.parameters[position];
            let is_unique = choice.parameters.iter().filter(|it| it.0 == position).count() == 1;
            let name = match &written.name {
                Some(name) if is_unique => String::from(&**name),
                name => format!("{}{at}", name.as_deref().unwrap_or("argument")),
            };
            values.push(self.kernel_argument(&name, ty, at, written.span)?);
        }
        self.receive(callable.signature, &choice.parameters, &values)?;
        self.frame.result = Some(Type::VOID);
        self.body(callable, callable.span)?;
        let declarations = [(callable, scope), (declared, choice.scope)];
        let specifiers = declarations.map(|(it, scope)| Some((&it.syntax()?.specifiers, scope)));
        let mut specifiers = specifiers.into_iter().flatten();
        let bounded = specifiers.clone().find(|(it, _)| !it.launch_bounds.is_empty());
        let [max_block_threads, most_blocks] = [0, 2].map(|at| {
            bounded.and_then(|(it, scope)| self.launch_bound(it.launch_bounds.get(at)?, scope))
        });
        let mut cluster = ClusterRule { most_blocks, ..ClusterRule::default() };
        if let Some((extents, scope)) =
            specifiers.find_map(|(it, scope)| Some((it.cluster_dims.as_ref()?, scope)))
        {
            (cluster.required, cluster.is_explicit) = (self.cluster(extents, scope)?, true);
        }
        let name = spelling(request.name);
        let is_template = !declared.template.is_empty();
        let name = if is_template {
            self.resolver().instance_name(&name, &choice.template_arguments)
        } else {
            name
        };
        let is_fragment = self.interface.pasted.is_some();
        Ok(Kernel { max_block_threads, cluster, is_fragment, ..self.finish(name, callable.span)? })
    }

    /// A bound that cannot be worked out, as when its header is missing, does not stop the run.
    fn launch_bound(&mut self, bound: &'a Expr, scope: ScopeId) -> Option<u32> {
        let undefined = core::mem::take(&mut self.remarks.undefined);
        let threads = self.within(scope, |this| this.resolver().constant_integer(bound));
        let is_known = core::mem::replace(&mut self.remarks.undefined, undefined).is_empty();
        u32::try_from(threads.ok()?).ok().filter(|&threads| is_known && threads > 0)
    }

    fn cluster(&mut self, extents: &'a [Expr], scope: ScopeId) -> Result<Option<[u32; 3]>> {
        let mut shape = [1; 3];
        for (axis, extent) in extents.iter().enumerate() {
            let blocks = self.within(scope, |this| this.resolver().constant_integer(extent))?;
            match (shape.get_mut(axis), u32::try_from(blocks)) {
                (Some(slot), Ok(blocks @ 1..)) => *slot = blocks,
                _ => {
                    return fail(
                        extent.span,
                        "a cluster has up to three extents, each of 1 or more",
                    );
                }
            }
        }
        Ok((!extents.is_empty()).then_some(shape))
    }

    fn choose_kernel(&mut self, request: &Request<'a>) -> Result<Choice> {
        let name = &*request.name.last().name;
        let named = match self.resolver().find_path(request.name) {
            Ok(Some(Entity::Broken(error))) => return Err(error.clone().into()),
            Ok(Some(Entity::Functions(latest))) => self.symbols.overloads(latest),
            // Its namespace may be left out.
            _ => (0..self.symbols.callables.len() as u32).rev().map(CallableId).collect(),
        };
        let mut kernels: Vec<_> = named.into_iter().rev().collect();
        kernels.retain(|&id| {
            let callable = self.symbols.callable(id);
            let is_kernel = callable.syntax().is_some_and(|function| function.specifiers.global);
            is_kernel && callable.name == name && !callable.is_specialization
        });
        let Some(&first) = kernels.first() else {
            return fail(Span::default(), format!("there is no kernel `{name}`"));
        };
        self.b.span = self.symbols.callable(first).span;

        let mut arguments = Vec::new();
        for path in request.argument_types {
            arguments.push(match path.as_ref().and_then(|path| self.sole_argument(path)) {
                Some(Argument::Type(ty)) => self.types.placeholder(ty, Span::default()),
                _ => self.symbols.new_list(Vec::new(), Span::default()),
            });
        }
        // Of overloaded kernels, take the one that the launch fits best.
        let (mut fallback, mut best) = (None, None);
        for &id in kernels.iter().filter(|_| kernels.len() > 1) {
            let choice = self.instantiate_kernel(id, request, &arguments);
            let is_complete = core::mem::take(&mut self.remarks.missing_arguments).is_empty();
            let Some(choice) = choice.ok().filter(|_| is_complete) else { continue };
            let pairs = choice.parameters.iter().zip(&arguments);
            let ranks = pairs
                .map(|(&(_, ty), &argument)| self.resolver().rank(argument, ty, Allow::Standard));
            let ranks =
                ranks.collect::<Option<_>>().filter(|_| choice.parameters.len() == arguments.len());
            if let Some(choice) = ranks.map(|ranks| Choice { ranks, ..choice })
                && best.as_ref().is_none_or(|best| self.resolver().is_better(&choice, best))
            {
                best = Some(choice);
            }
            fallback.get_or_insert(id);
        }
        if let Some(best) = best {
            return Ok(best);
        }
        let choice = self.instantiate_kernel(fallback.unwrap_or(first), request, &arguments);
        self.remarks.undefined.splice(..0, self.remarks.missing_arguments.drain(..));
        choice
    }

    fn instantiate_kernel(
        &mut self,
        id: CallableId,
        request: &Request<'a>,
        arguments: &[Operand],
    ) -> Result<Choice> {
        let Callable { template, signature, scope, span, .. } = self.symbols.callable(id);
        let stated = request.name.last().arguments.as_deref().unwrap_or_default();
        let stated = self.within(scope, |this| this.stated_arguments(template, stated))?;
        let slots = distribute(template, &stated, span)?;
        let mut deduction = Deduction::new(template, slots.clone());
        self.within(scope, |this| {
            this.resolver().deduce_call(&mut deduction, &signature.parameters, arguments)
        });
        let slots: Slots = deduction.finish().unwrap_or(slots);

        let scope = self.symbols.block_in(scope);
        self.symbols.scope_at(scope).is_template = !template.is_empty();
        let mut template_arguments = Vec::new();
        for (parameter, slot) in template.iter().zip(slots) {
            let slot = slot.or_else(|| self.missing_argument(parameter, request));
            template_arguments.push(self.within(scope, |it| {
                it.resolver().bind_parameter(parameter, slot, parameter.span)
            })?);
        }

        let parameters =
            self.within(scope, |this| this.resolver().parameter_types(&signature.parameters, &[]))?;
        Ok(Choice { id, scope, template_arguments, parameters, ranks: Vec::new() })
    }

    /// An argument that is an unknown name is an undefined constant.
    fn stated_arguments(
        &mut self,
        template: &[TemplateParameter],
        stated: &'a [TemplateArgument],
    ) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for (at, argument) in stated.iter().enumerate() {
            match (argument.path().and_then(Path::simple), template.get(at)) {
                (Some(name), Some(parameter)) if self.resolver().find(name).is_none() => {
                    arguments.push(self.undefined_argument(name, parameter));
                }
                _ => arguments
                    .extend(self.resolver().template_arguments(core::slice::from_ref(argument))?),
            }
        }
        Ok(arguments)
    }

    fn missing_argument(
        &mut self,
        parameter: &'a TemplateParameter,
        request: &Request<'a>,
    ) -> Option<Argument> {
        let name = parameter.name.as_deref()?;
        match request.constants.iter().rfind(|(defined, _)| defined == name) {
            Some((_, value)) => self.within(ScopeId::GLOBAL, |this| this.sole_argument(value)),
            None if parameter.default.is_some() || parameter.is_pack => None,
            None => Some(self.undefined_argument(name, parameter)),
        }
    }

    fn undefined_argument(&mut self, name: &str, parameter: &TemplateParameter) -> Argument {
        // PyTorch's dispatch macros define it, and their header is never at hand.
        if name == "scalar_t" && parameter.ty.is_none() {
            self.note(parameter.span, "`scalar_t` is not given, and is assumed to be `float`");
            return Argument::Type(Type::FLOAT);
        }
        let mut error =
            error(parameter.span, format!("nothing gives the template argument `{name}`"));
        error.hint =
            Some("give it a value as a constant, or write it after the kernel's name".into());
        error.undefined = Some(name.into());
        self.remarks.missing_arguments.push(*error);
        match parameter.ty {
            Some(_) => Argument::Value(Type::INT, self.stand_in(parameter.span).val),
            None => Argument::Type(Type::FLOAT),
        }
    }

    fn kernel_argument(
        &mut self,
        name: &str,
        ty: Type,
        argument: usize,
        span: Span,
    ) -> Result<Operand> {
        if let Some(referent) = self.types.referent(ty) {
            let address = self.new_parameter(name, ty, argument, span)?;
            return Ok(Operand::place(referent, address.val, span));
        }
        if self.types.scalar(ty).is_some() {
            return self.new_parameter(name, ty, argument, span);
        }
        if self.is_tensor_map(ty) {
            return Ok(Operand::place(ty, self.map_parameter(name, argument, span), span));
        }
        let object = Val::Address(self.new_object(name, ty, Storage::Local, span)?, 0);
        let first = self.interface.parameters.len();
        for leaf in self.all_leaves(ty, Leaves::of_argument(), span)? {
            let name = format!("{name}{}", leaf.path);
            let place = Operand::place(leaf.ty, self.b.offset(object, leaf.offset.into()), span);
            if self.is_tensor_map(leaf.ty) {
                let address = self.map_parameter(&name, argument, span);
                self.interface.member_maps.push((place.val, address));
            } else {
                let value = self.new_parameter(&name, leaf.ty, argument, span)?;
                self.write(place, value, CacheOp::Default)?;
            }
        }
        self.describe_tensor(name, ty, first);
        Ok(Operand::place(ty, object, span))
    }

    pub(super) fn new_parameter(
        &mut self,
        name: &str,
        ty: Type,
        argument: usize,
        span: Span,
    ) -> Result<Operand> {
        let scalar = self.scalar_of(Operand::place(ty, Val::long(0), span))?;
        let at = self.interface.parameters.len();
        let val = self.b.parameter(at, num(scalar).width());
        let kind = if self.types.number(ty).is_some() {
            ParameterKind::Scalar(scalar)
        } else {
            let to =
                self.types.pointee(ty).or(self.types.referent(ty)).unwrap_or(Type::VOID.constant());
            // What `void*` and the like point at counts as bytes.
            let element = self.element(to, span).ok().filter(|it| !it.scalars.is_empty());
            let element = element.map_or_else(|| self.element(Type::BYTE, span), Ok)?;
            ParameterKind::Pointer { element, is_const: to.is_const(), restrict: ty.is_restrict() }
        };
        if ty.plain() == Type::TEXTURE {
            self.interface.textures.push((val, at));
        }
        self.interface.parameters.push(Parameter {
            name: name.into(),
            span,
            argument: argument as u32,
            kind,
            role: Role::Plain,
        });
        Ok(Operand::value(ty, val, span))
    }

    pub(super) fn finish(&mut self, name: String, span: Span) -> Result<Kernel> {
        self.step(span)?;
        let (kernel, objects) = self.b.finish();
        let variables = objects.into_iter().map(|it| self.variable(it)).collect::<Result<_>>()?;
        let parameters = core::mem::take(&mut self.interface.parameters);
        Ok(Kernel {
            name,
            span,
            parameters,
            variables,
            notes: core::mem::take(&mut self.remarks.notes),
            ..kernel
        })
    }

    fn variable(&mut self, object: Object) -> Result<Variable> {
        let Object { name, span, storage, mut ty, align, bytes, .. } = object;
        let mut extents = Vec::new();
        while let Some((element, extent)) = self.types.as_array(ty) {
            extents.push(extent);
            ty = element;
        }
        let element = self.element(ty, span)?;
        extents.extend(
            Some(self.resolver().size_of(ty, span)? / element.size.max(1)).filter(|&it| it > 1),
        );
        let initial = if storage == Storage::Local { Vec::new() } else { bytes };
        Ok(Variable { name, span, storage, element, extents, align, initial })
    }
}
