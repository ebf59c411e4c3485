//! Records launches, and the buffers that they are given.

use alloc::{format, string::String, vec::Vec};

use warplens_source::{Diagnostic, Span};
use warplens_syntax::ast::{BinaryOp, Expr, ExprKind, Launch, Parameter, Primitive, UnaryOp};

use super::{
    Evaluator, HostArgument, HostBuffer, HostLaunch, HostPlan,
    contents::{Memory, finished},
    store::{AXES, Binding, Place},
    types::Ty,
    value::{Value, is_float, size_of},
};

impl<'a> Evaluator<'a> {
    pub(super) fn chevrons(&mut self, span: Span, launch: &'a Launch) {
        let mut kernel = self.value(&launch.kernel);
        // A kernel that could not be parsed is still launched, so that its error is what is shown.
        if let (Value::Unknown(_), ExprKind::Name(path)) = (&kernel, &launch.kernel.kind) {
            kernel = Value::Function(path, Vec::new().into());
        }
        // The stream is left alone: it is often undeclared, and launches run in order anyway.
        let configuration = self.values(&launch.configuration[..launch.configuration.len().min(3)]);
        if let Value::Function(path, _) = kernel
            && let Some(function) = self.overload(path, &[], true)
        {
            let parameters = &self.program.functions[function].function.signature.parameters;
            for (parameter, argument) in parameters.iter().zip(&launch.arguments) {
                let wanted = self.at_file_scope(|this| this.resolve(&parameter.ty));
                if let (Ty::Pointer(_) | Ty::Array(..), Some(holder)) = (&wanted, holder(argument))
                {
                    let cell = self.referent(holder);
                    self.assume_buffer(cell, wanted.element());
                }
            }
        }
        let arguments: Vec<_> =
            launch.arguments.iter().map(|argument| self.referent(argument)).collect();
        self.launch(span, &kernel, &configuration, &arguments);
    }

    pub(super) fn launch(
        &mut self,
        span: Span,
        kernel: &Value<'a>,
        configuration: &[Value<'a>],
        cells: &[usize],
    ) {
        let (Value::Function(path, template), false) = (kernel, self.sweep.is_on()) else {
            return self.say(span, "it is not known what this launches, so it is passed over");
        };
        let name = &*path.last().name;
        let function = self.overload(path, cells, true);
        if function.is_none() && !self.program.is_faulty_kernel(name) {
            return self.say(
                path.span,
                &format!("`{name}` is no kernel of this file, so its launch is passed over"),
            );
        }
        let mut launch = HostLaunch { span, kernel: name.into(), ..HostLaunch::default() };
        let mut parameters: &[Parameter] = &[];
        if let Some(function) = function {
            launch.kernel = self.instance(function, template, cells);
            parameters = &self.program.functions[function].function.signature.parameters;
        }
        [launch.grid, launch.block] = [0, 1].map(|at| self.extent(configuration.get(at)?));
        launch.shared_bytes = configuration.get(2).map_or(Some(0), |bytes| self.whole(bytes));
        self.steps += (cells.len() + self.memories.len()) as u32;
        for memory in 0..self.memories.len() {
            if self.memories[memory].is_symbol || !self.memories[memory].textures.is_empty() {
                for name in self.memories[memory].textures.clone() {
                    let cell = self.globals.get(&*name).copied();
                    let texture = cell.and_then(|cell| self.argument(span, cell, Ty::Unknown));
                    launch.references.extend(texture.map(|texture| (name, texture)));
                }
                self.buffer(span, memory, None);
            }
        }
        for (position, &cell) in cells.iter().enumerate() {
            let wanted = parameters
                .get(position)
                .map(|parameter| self.at_file_scope(|this| this.resolve(&parameter.ty)));
            launch.arguments.push(self.argument(span, cell, wanted.unwrap_or(Ty::Unknown)));
            let ty = &self.cells[cell].ty;
            launch.argument_types.push(ty.name().filter(|_| !matches!(ty, Ty::Array(..))));
        }
        self.plan.launches.push(launch);
    }

    /// A kernel's name, with as many of its template arguments as are known.
    fn instance(&mut self, function: usize, given: &[Binding<'a>], cells: &[usize]) -> String {
        let callable = &self.program.functions[function];
        let mut arguments = Vec::new();
        for argument in
            self.deduce(function, given, cells).into_iter().map_while(|argument| argument)
        {
            if let Binding::Cell(cell) = argument {
                self.blame(&self.cells[cell].value.clone());
            }
            let Some(argument) = self.spell_argument(&argument) else { break };
            arguments.push(argument);
        }
        let name = format!("{}{}", callable.prefix, callable.function.name.last().name);
        if arguments.is_empty() { name } else { format!("{name}<{}>", arguments.join(",")) }
    }

    /// Asks for the constant that a value lacks. A name in lower case is more likely a variable,
    /// and defining it would replace the kernel's own variables of that name.
    fn blame(&mut self, value: &Value<'a>) {
        if let Value::Unknown(Some(path)) = value
            && let name = &*path.last().name
            && !name.bytes().any(|byte| byte.is_ascii_lowercase())
        {
            let note = Diagnostic::new(
                path.span,
                format!("`{name}` is not defined, and a launch needs it"),
            );
            self.note(Diagnostic { undefined: Some(name.into()), ..note });
        }
    }

    fn whole(&mut self, value: &Value<'a>) -> Option<u32> {
        self.blame(value);
        value.convert(Primitive::UnsignedInt).integer().map(|value| value as u32)
    }

    fn extent(&mut self, value: &Value<'a>) -> Option<[u32; 3]> {
        let &Value::Object(object) = value else { return Some([self.whole(value)?, 1, 1]) };
        let [x, y, z] = AXES.map(|axis| {
            let cell = self.field(object, axis);
            self.whole(&self.cells[cell].value.clone())
        });
        Some([x?, y?, z?])
    }

    /// A pointer that is undeclared or never allocated is a buffer of that name, of any size.
    pub(super) fn assume_buffer(&mut self, cell: usize, element: Ty<'a>) {
        if matches!(self.cells[cell].value, Value::Unknown(_)) && !self.cells[cell].name.is_empty()
        {
            let buffer = self.allocate(None, element, None);
            self.assign(cell, buffer);
        }
    }

    fn argument(&mut self, span: Span, cell: usize, wanted: Ty<'a>) -> Option<HostArgument> {
        if matches!(wanted, Ty::Pointer(_) | Ty::Array(..)) {
            self.assume_buffer(cell, wanted.element());
        }
        match self.load(&Place::Cell(cell)) {
            Value::Integer(value, _) => Some(HostArgument::Integer(value)),
            Value::Float(value, _) => Some(HostArgument::Float(value)),
            Value::Pointer(pointer) => {
                let buffer = self.buffer(
                    span,
                    pointer.memory,
                    wanted.element().scalar().or(pointer.element.scalar()),
                );
                self.blame(&pointer.offset);
                Some(HostArgument::Buffer { buffer, byte_offset: pointer.offset.integer()? })
            }
            Value::Object(object) => {
                let mut fields = Vec::new();
                for (name, field) in self.cells[object].fields.clone() {
                    self.depth += 16;
                    let value = if self.step() {
                        self.argument(span, field, self.cells[field].ty.clone())
                    } else {
                        None
                    };
                    self.depth -= 16;
                    match value {
                        Some(HostArgument::Fields(inner)) => {
                            fields.extend(
                                inner
                                    .into_iter()
                                    .map(|(rest, value)| (format!(".{name}{rest}"), value)),
                            );
                        }
                        value => fields.extend(value.map(|value| (format!(".{name}"), value))),
                    }
                }
                Some(HostArgument::Fields(fields))
            }
            other => {
                self.blame(&other);
                None
            }
        }
    }

    /// The buffer that stands for a memory, which the kernel sees as scalars of that type.
    fn buffer(&mut self, span: Span, memory: usize, seen_as: Option<Primitive>) -> usize {
        let shape = |scalar| (size_of(scalar), is_float(scalar));
        let fill = self
            .contents(memory)
            .filter(|fill| fill.scalar.zip(seen_as).is_none_or(|(a, b)| shape(a) == shape(b)));
        let Memory { name, bytes, textures, buffer, is_rewritten, .. } = &mut self.memories[memory];
        let buffers = &mut self.plan.buffers;
        let position = *buffer.get_or_insert(buffers.len());
        if position == buffers.len() {
            let (bytes, fill) = (bytes.map(|bytes| bytes as u64), fill.as_ref().and_then(finished));
            buffers.push(HostBuffer { name: name.clone(), bytes, fill, textures: Vec::new() });
        }
        if !textures.is_empty() {
            buffers[position].textures.clone_from(textures);
        }
        if core::mem::take(is_rewritten) {
            let message =
                format!("what the host writes to `{name}` before this launch is not followed");
            self.say(span, &message);
        }
        let fill = self.plan.buffers[position].fill.as_ref();
        if fill.is_some_and(|fill| fill.contains(super::runtime::RANDOM_FACTOR))
            && !core::mem::replace(&mut self.has_told_of_rand, true)
        {
            self.say(span, "seeded random numbers stand in for those of `rand()`");
        }
        position
    }

    /// Makes the buffers' names unique. The last of each name keeps it.
    pub(super) fn finish(mut self) -> HostPlan {
        let mut later: hashbrown::HashMap<String, usize> = hashbrown::HashMap::new();
        for buffer in &self.plan.buffers {
            *later.entry(buffer.name.clone()).or_default() += 1;
        }
        let totals = later.clone();
        for buffer in &mut self.plan.buffers {
            buffer.bytes = buffer.bytes.filter(|_| self.keeps_sizes);
            let Some(left) = later.get_mut(&buffer.name) else { continue };
            *left -= 1;
            if *left > 0 || buffer.name.is_empty() {
                buffer.name = format!("{}#{}", buffer.name, totals[&buffer.name] - *left);
            }
        }
        self.plan
    }
}

/// The variable that a pointer such as `(float*)p + 1`, `&p[1]` or `p.data()` is taken from.
fn holder(pointer: &Expr) -> Option<&Expr> {
    match &pointer.kind {
        ExprKind::Name(_) | ExprKind::Member { .. } => Some(pointer),
        ExprKind::Cast(.., inner) | ExprKind::Binary(BinaryOp::Add, inner, _) => holder(inner),
        ExprKind::Unary(UnaryOp::AddressOf, element) => match &element.kind {
            ExprKind::Index(array, _) => holder(array),
            _ => None,
        },
        ExprKind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
            (ExprKind::Member { object, .. }, []) => holder(object),
            (ExprKind::Name(path), [inner]) if &*path.last().name == "raw_pointer_cast" => {
                holder(inner)
            }
            _ => None,
        },
        _ => None,
    }
}
