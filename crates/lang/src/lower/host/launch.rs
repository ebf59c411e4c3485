//! `kernel<<<grid, block>>>(arguments)`, and the runtime's functions that do the same.

use alloc::{format, string::String, vec::Vec};

use warplens_ir::{Compare, Num, Width};
use warplens_source::{Diagnostic, Span};
use warplens_syntax::ast::{self, BinaryOp, Expr, ExprKind, Path, TypeKind, UnaryOp};

use crate::{
    builder::Val,
    error::{Result, fail},
    host::{
        Doubt,
        program::{KernelInstance, LaunchSite, LaunchTarget, Service},
    },
    lower::Lowering,
    operand::Operand,
    resolve::{
        function_types::pointer_to,
        overload::{CallableId, Choice, Contest, Overloads},
        rank::Allow,
        scope::Entity,
        template::{Argument, distribute, flattened},
    },
    types::Type,
};

/// A launch with its operands evaluated, for whichever kernel it turns out to be.
struct Launch {
    span: Span,
    /// The addresses of the grid, the block and the cluster, and the bytes of shared memory.
    configuration: [Val; 4],
    arguments: Vec<Operand>,
    /// For each argument, a pointer to use if its own value is not known.
    stand_ins: Vec<Val>,
    /// Why not all template arguments that are written could be made out.
    doubt: Option<Doubt>,
}

/// The variable that a pointer such as `(float*)p + 1`, `&p[1]` or `p.data()` is taken from, and
/// whether that is by a method.
fn holder(pointer: &Expr) -> Option<(&Expr, bool)> {
    let is_variable = |mut expr: &Expr| {
        while let ExprKind::Member { object, .. } = &expr.kind {
            expr = object;
        }
        matches!(expr.kind, ExprKind::Name(_) | ExprKind::This)
    };
    match &pointer.kind {
        ExprKind::Name(_) | ExprKind::Member { .. } => {
            is_variable(pointer).then_some((pointer, false))
        }
        ExprKind::Cast(.., inner) | ExprKind::Binary(BinaryOp::Add, inner, _) => holder(inner),
        ExprKind::Unary(UnaryOp::AddressOf, element) => match &element.kind {
            ExprKind::Index(array, _) => holder(array),
            _ => None,
        },
        ExprKind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
            (ExprKind::Member { object, .. }, []) => holder(object).map(|(it, _)| (it, true)),
            (ExprKind::Name(path), [inner]) if &*path.last().name == "raw_pointer_cast" => {
                holder(inner)
            }
            _ => None,
        },
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn add_site(&mut self, span: Span, target: LaunchTarget, operands: &[Val]) {
        if self.b.is_emitting() {
            let site = self.host.program.sites.len();
            self.host.program.sites.push(LaunchSite { span: self.b.locate(span), target });
            self.request(Service::Launch(site), operands);
        }
    }

    #[inline(never)]
    pub(in crate::lower) fn launch_expression(
        &mut self,
        syntax: &'a ast::Launch,
        span: Span,
    ) -> Result<Operand> {
        let named = match &syntax.kernel.kind {
            ExprKind::Name(path) => Some((path, self.resolver().find_path(path)?)),
            _ => None,
        };
        // The stream is left alone: it is often undeclared, and launches run in order anyway.
        let mut configuration =
            self.operands(&syntax.configuration[..syntax.configuration.len().min(3)])?;
        if configuration.len() == 2 {
            configuration.push(Operand::value(Type::INT, Val::int(0), span));
        }
        let Ok(configuration) = configuration.try_into() else {
            return fail(span, "a launch needs a grid and a block");
        };
        let mut launch = self.configured(configuration, None, span)?;
        match named {
            Some((path, Some(Entity::Functions(latest))))
                if let Some(kernel) = self.first_kernel(latest) =>
            {
                let (stated, doubt) = self.known_template_arguments(path)?;
                launch.stand_ins = self.assume_buffers(kernel, &syntax.arguments)?;
                (launch.arguments, launch.doubt) = (self.operands(&syntax.arguments)?, doubt);
                self.launch_best(&Overloads { latest, stated }, kernel, &launch)?;
            }
            // A kernel that could not be parsed is still launched, so that its error is what is shown.
            Some((path, Some(Entity::Broken(_)))) => {
                let name = String::from(&*path.last().name);
                let kernel =
                    KernelInstance { bare_name: name.clone(), name, ..KernelInstance::default() };
                self.add_site(span, LaunchTarget::Kernel(kernel), &launch.configuration);
            }
            Some((path, None | Some(Entity::Functions(_)))) => {
                let name = &path.last().name;
                let message =
                    format!("`{name}` is no kernel of this file, so its launch is passed over");
                self.add_site(
                    span,
                    LaunchTarget::PassedOver(Diagnostic::new(path.span, message)),
                    &[],
                );
            }
            _ => {
                let pointer = self.expression(&syntax.kernel)?;
                launch.arguments = self.operands(&syntax.arguments)?;
                self.each_kernel(pointer, &|this, overloads, kernel| {
                    this.launch_best(overloads, kernel, &launch)
                })?;
            }
        }
        Ok(Operand::void(span))
    }

    /// `cudaLaunchKernelEx`, which takes the arguments themselves.
    pub(super) fn launch_with(
        &mut self,
        kernel: Operand,
        [grid, block, shared, cluster]: [Operand; 4],
        arguments: &[Operand],
        span: Span,
    ) -> Result<()> {
        let launch = self.configured([grid, block, shared], Some(cluster), span)?;
        let launch = Launch { arguments: arguments.into(), ..launch };
        self.each_kernel(kernel, &|this, overloads, id| this.launch_best(overloads, id, &launch))
    }

    /// `cudaLaunchKernel`, whose `list` points at each argument.
    pub(super) fn launch_from_list(
        &mut self,
        kernel: Operand,
        [grid, block, shared, cluster]: [Operand; 4],
        list: Operand,
        span: Span,
    ) -> Result<()> {
        let launch = self.configured([grid, block, shared], Some(cluster), span)?;
        self.each_kernel(kernel, &|this, overloads, id| {
            let (choice, mut arguments) = (this.instance_as_stated(id, overloads)?, Vec::new());
            for (at, &(_, ty)) in (0..).zip(&choice.parameters) {
                let slot = this.arithmetic(
                    BinaryOp::Add,
                    list,
                    Operand::value(Type::INT, Val::int(at), span),
                    span,
                )?;
                let slot = this.dereference(slot, span)?;
                arguments.push(Operand::place(ty, this.load(slot)?.val, span));
            }
            let types = choice.parameters.iter().map(|&(_, ty)| ty).collect();
            let launch = Launch { arguments, stand_ins: Vec::new(), ..launch };
            this.emit_launch(id, &choice.template_arguments, types, &launch)
        })
    }

    fn configured(
        &mut self,
        [grid, block, shared]: [Operand; 3],
        cluster: Option<Operand>,
        span: Span,
    ) -> Result<Launch> {
        let Some(dim3) = self.resolver().built_in_type("dim3", span)? else {
            return fail(span, "`dim3` is not a type");
        };
        let configuration = [
            self.convert(grid, dim3)?.val,
            self.convert(block, dim3)?.val,
            cluster.map_or(Val::long(0), |it| it.val),
            self.convert(shared, Type::ULONG)?.val,
        ];
        Ok(Launch {
            span,
            configuration,
            arguments: Vec::new(),
            stand_ins: Vec::new(),
            doubt: None,
        })
    }

    fn first_kernel(&self, latest: CallableId) -> Option<CallableId> {
        self.symbols.overloads(latest).into_iter().rfind(|&id| {
            let callable = self.symbols.callable(id);
            callable.syntax().is_some_and(|it| it.specifiers.global) && !callable.is_specialization
        })
    }

    /// Lowers `work` for each kernel that a pointer may lead to, under the test that it does.
    fn each_kernel(
        &mut self,
        pointer: Operand,
        work: &dyn Fn(&mut Self, &Overloads, CallableId) -> Result<()>,
    ) -> Result<()> {
        let (pointer, mut is_any) = (self.scalar_value(pointer)?, false);
        for (position, overloads) in self.symbols.designators.clone().iter().enumerate() {
            let Some(kernel) = self.first_kernel(overloads.latest) else { continue };
            let is_it = self.b.compare(Compare::Eq, Num::U64, pointer.val, pointer_to(position));
            let (taken, skipped) = self.b.branch(is_it);
            self.b.join(taken);
            is_any |= self.b.is_reachable()
                && self.attempt(|this| work(this, overloads, kernel))?.is_ok();
            self.b.join(skipped);
        }
        if is_any { Ok(()) } else { fail(pointer.span, "it is not known what it launches") }
    }

    /// The template arguments of a name, up to the first that is not known.
    fn known_template_arguments(
        &mut self,
        path: &'a Path,
    ) -> Result<(Option<Vec<Argument>>, Option<Doubt>)> {
        let Some(written) = &path.last().arguments else { return Ok((None, None)) };
        let mut known = Vec::new();
        for argument in written {
            self.host.latest_undeclared = None;
            match self.attempt(|this| {
                this.resolver().template_arguments(core::slice::from_ref(argument))
            })? {
                Ok(more) => known.extend(more),
                Err(_) => {
                    return Ok((Some(known), self.host.latest_undeclared.or(Some(Doubt::Outside))));
                }
            }
        }
        Ok((Some(known), None))
    }

    fn assume_buffers(&mut self, kernel: CallableId, arguments: &'a [Expr]) -> Result<Vec<Val>> {
        let callable = self.symbols.callable(kernel);
        let mut stand_ins = Vec::new();
        for (parameter, argument) in callable.signature.parameters.iter().zip(arguments) {
            let mut stand_in = None;
            if matches!(parameter.ty.kind, TypeKind::Pointer(_) | TypeKind::Array(..)) {
                let ty = self.within(callable.scope, |this| this.resolver().resolve(&parameter.ty));
                let ty = ty.map_or(Type::OPAQUE, |ty| self.types.decayed(ty));
                stand_in = self.assume_buffer(argument, ty)?;
            }
            stand_ins.push(stand_in.unwrap_or(Val::long(0)));
        }
        Ok(stand_ins)
    }

    /// Has the variable behind a pointer get a buffer, if nothing has given it one. An undeclared one
    /// is declared with this type. Gives the buffer, if the pointer comes from it by a method.
    pub(in crate::lower) fn assume_buffer(
        &mut self,
        pointer: &'a Expr,
        ty: Type,
    ) -> Result<Option<Val>> {
        let Some((variable, is_by_method)) = holder(pointer) else { return Ok(None) };
        if let Some(path) = self.undeclared(variable) {
            let is_typed =
                !is_by_method && self.types.pointee(ty).is_some_and(|to| !to.is_opaque());
            let ty = self
                .types
                .pointee(ty)
                .filter(|_| is_typed)
                .map(|to| self.types.pointer(to.plain()));
            self.undeclared_variable(path, ty.unwrap_or(Type::OPAQUE))?;
        }
        let place = self.lvalue(variable)?;
        if !place.is_in_memory() || !place.ty.is_opaque() && self.types.pointee(place.ty).is_none()
        {
            return Ok(None);
        }
        let buffer = self.ask(Service::AssumeBuffer, &[place.val], Width::W64);
        Ok(is_by_method.then_some(buffer))
    }

    /// The instance that the written template arguments give, with none deduced.
    fn instance_as_stated(&mut self, id: CallableId, overloads: &Overloads) -> Result<Choice> {
        let callable = self.symbols.callable(id);
        let slots = distribute(
            callable.template,
            overloads.stated.as_deref().unwrap_or_default(),
            callable.span,
        )?;
        let (scope, template_arguments) = self.resolver().bind_template(
            callable.template,
            slots,
            callable.scope,
            callable.span,
        )?;
        let parameters = self.within(scope, |this| {
            this.resolver().parameter_types(&callable.signature.parameters, &[])
        })?;
        Ok(Choice { id, scope, template_arguments, parameters, ranks: Vec::new() })
    }

    /// Launches the overload that the arguments choose. If none fits, it is `fallback`.
    fn launch_best(
        &mut self,
        overloads: &Overloads,
        fallback: CallableId,
        launch: &Launch,
    ) -> Result<()> {
        let mut contest = Contest::default();
        if launch.doubt.is_none() {
            self.resolver().compete(
                &mut contest,
                overloads,
                None,
                &launch.arguments,
                Allow::Implicit,
            );
        }
        let choice = match contest.best {
            None if launch.doubt.is_none() => {
                self.attempt(|this| this.instance_as_stated(fallback, overloads))?.ok()
            }
            best => best,
        };
        let Some(choice) = choice else {
            let types =
                launch.arguments.iter().map(|it| self.types.decayed(it.ty).plain()).collect();
            return self.emit_launch(
                fallback,
                overloads.stated.as_deref().unwrap_or_default(),
                types,
                launch,
            );
        };
        let mut arguments = launch.arguments.clone();
        for &(position, _) in choice.parameters.iter().skip(arguments.len()) {
            let Some(default) =
                &self.symbols.callable(choice.id).signature.parameters[position].default
            else {
                break;
            };
            arguments.push(self.within(choice.scope, |this| this.expression(default))?);
        }
        let types = choice.parameters.iter().map(|&(_, ty)| ty).collect();
        let launch = Launch { arguments, stand_ins: launch.stand_ins.clone(), ..*launch };
        self.emit_launch(choice.id, &choice.template_arguments, types, &launch)
    }

    fn emit_launch(
        &mut self,
        id: CallableId,
        template_arguments: &[Argument],
        types: Vec<Type>,
        launch: &Launch,
    ) -> Result<()> {
        let (mut operands, mut parameters) = (Vec::from(launch.configuration), Vec::new());
        for (at, (&argument, &ty)) in launch.arguments.iter().zip(&types).enumerate() {
            let copy = match self.attempt(|this| this.passed_copy(argument, ty))? {
                Ok(copy) => copy,
                Err(_) => self.temporary(Type::OPAQUE, launch.span)?,
            };
            parameters.push(copy.ty);
            operands.extend([copy.val, launch.stand_ins.get(at).copied().unwrap_or(Val::long(0))]);
        }
        let callable = self.symbols.callable(id);
        let spelled: Vec<_> = flattened(template_arguments)
            .iter()
            .map_while(|it| self.resolver().spelled_argument(it))
            .collect();
        let mut name = self
            .resolver()
            .qualified(callable.scope, callable.name)
            .unwrap_or(callable.name.into());
        if !spelled.is_empty() {
            name = format!("{name}<{}>", spelled.join(","));
        }
        let parameter_names = types.iter().map(|&ty| self.resolver().spelled_type(ty)).collect();
        let kernel = KernelInstance {
            bare_name: callable.name.into(),
            name,
            parameters,
            parameter_names,
            doubt: launch.doubt,
        };
        self.add_site(launch.span, LaunchTarget::Kernel(kernel), &operands);
        Ok(())
    }

    /// An argument as the kernel gets it, in an object of its own.
    fn passed_copy(&mut self, argument: Operand, ty: Type) -> Result<Operand> {
        let value = self.convert(argument, ty)?;
        let value = match self.types.referent(ty) {
            Some(to) => Operand::value(self.types.pointer(to), value.val, value.span),
            None => value,
        };
        self.in_memory(value)
    }
}
