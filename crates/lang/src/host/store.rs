//! Variables, and the places that expressions name.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use warplens_syntax::ast::*;

use super::{
    Evaluator, limits,
    program::Item,
    types::Ty,
    value::{Pointer, Value},
};

#[derive(Clone)]
pub(super) enum Binding<'a> {
    Cell(usize),
    Type(Ty<'a>),
}

/// A variable, a field or an array's element. Any cell grows the fields that are asked of it, so a
/// struct needs no declaration.
pub(super) struct Cell<'a> {
    pub name: String,
    pub ty: Ty<'a>,
    pub value: Value<'a>,
    pub fields: Vec<(&'a str, usize)>,
    /// The memory of the element that it stands for, as a reference's.
    pub copy_of: Option<usize>,
}

pub(super) enum Place<'a> {
    Cell(usize),
    Element(Pointer<'a>),
}

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];

impl<'a> Evaluator<'a> {
    pub(super) fn cell(&mut self, name: &str, ty: Ty<'a>) -> usize {
        let name = format!("{name:.60}");
        self.cells.push(Cell {
            name,
            ty,
            value: Value::UNKNOWN,
            fields: Vec::new(),
            copy_of: None,
        });
        self.cells.len() - 1
    }

    pub(super) fn temporary(&mut self, value: Value<'a>) -> usize {
        if let Value::Object(cell) = value {
            return cell;
        }
        let cell = self.cell("", self.type_of(&value));
        self.cells[cell].value = value;
        cell
    }

    pub(super) fn type_of(&self, value: &Value<'a>) -> Ty<'a> {
        match value {
            Value::Pointer(pointer) => Ty::Pointer(pointer.element.clone().inner()),
            Value::Address(cell) => Ty::Pointer(self.cells[*cell].ty.clone().inner()),
            Value::Object(cell) => self.cells[*cell].ty.clone(),
            _ => value.primitive().map_or(Ty::Unknown, Ty::Scalar),
        }
    }

    pub(super) fn type_of_expr(&mut self, expr: &'a Expr) -> Ty<'a> {
        match self.place(expr) {
            Place::Cell(cell) => self.cells[cell].ty.clone(),
            Place::Element(pointer) => pointer.element,
        }
    }

    pub(super) fn local(&mut self, name: &str) -> Option<Binding<'a>> {
        let names = &self.scope[self.frame..];
        self.steps += names.len() as u32 / 128;
        names.iter().rev().find(|(known, _)| *known == name).map(|(_, binding)| binding.clone())
    }

    pub(super) fn at_file_scope<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = core::mem::replace(&mut self.frame, self.scope.len());
        let result = run(self);
        self.scope.truncate(self.frame);
        self.frame = outer;
        result
    }

    pub(super) fn given(&self, name: &str) -> Option<Value<'a>> {
        let &(_, value) = self.given.iter().find(|(known, _)| known == name)?;
        Some(if i32::try_from(value).is_ok() { Value::int(value) } else { Value::long(value) })
    }

    /// A field of `cudaDeviceProp`.
    pub(super) fn property(&self, name: &str) -> Option<Value<'a>> {
        let is_named = |known: &str| {
            known.strip_prefix('.').is_some_and(|known| known.eq_ignore_ascii_case(name))
        };
        self.given.iter().find(|(known, _)| is_named(known)).map(|&(_, value)| Value::int(value))
    }

    pub(super) fn variable(&mut self, path: &'a Path) -> usize {
        let name = &*path.last().name;
        if let Some(Binding::Cell(cell)) = path.simple().and_then(|name| self.local(name)) {
            return cell;
        }
        let items = self.program.named(name);
        if let [Item::Function(_), ..] = items {
            let arguments = self.template_arguments(path);
            return self.temporary(Value::Function(path, arguments.into()));
        }
        if let ([Item::Variable(_)], _) | (_, Some(_)) = (items, path.simple())
            && let Some(&cell) = self.globals.get(name)
        {
            return cell;
        }
        let cell = self.cell(name, Ty::Unknown);
        match items {
            [.., Item::Variable(variable)] if items.len() == 1 || path.simple().is_some() => {
                self.globals.insert(name, cell);
                // It was initialised before any loop that is being swept.
                let sweep = core::mem::take(&mut self.sweep);
                self.at_file_scope(|this| this.initialize(cell, variable, true));
                self.sweep = sweep;
                if !(variable.specifiers.is_constexpr
                    && matches!(self.cells[cell].value, Value::Unknown(None)))
                {
                    return cell;
                }
            }
            [] if path.simple().is_some() => {
                self.globals.insert(name, cell);
                self.cells[cell].value = self.undeclared(path);
                return cell;
            }
            _ => self.globals.extend(path.simple().map(|_| (name, cell))),
        }
        let constant = self.spell(path).and_then(|name| self.constant(&name));
        self.cells[cell].value = constant.unwrap_or(Value::UNKNOWN);
        cell
    }

    fn undeclared(&mut self, path: &'a Path) -> Value<'a> {
        let name = &*path.last().name;
        Value::int(match name {
            "cudaSuccess" | "EXIT_SUCCESS" | "NULL" => 0,
            "RAND_MAX" => i32::MAX.into(),
            "WARPSIZE" | "WARP_SIZE" => {
                self.say(path.span, &format!("`{name}` is not defined, and is assumed to be 32"));
                32
            }
            _ => return self.given(name).unwrap_or(Value::Unknown(Some(path))),
        })
    }

    pub(super) fn field(&mut self, object: usize, name: &'a str) -> usize {
        let Cell { name: owner, ty, value, fields, .. } = &self.cells[object];
        if let Some(&(_, cell)) =
            fields.iter().take(limits::ELEMENTS).find(|(known, _)| *known == name)
        {
            return cell;
        }
        let label = format!("{owner}.{name}");
        let value = if ty.is_sampler() { Value::int(0) } else { value.blurred() };
        let declared = members(ty).find(|field| &*field.name.last().name == name);
        // As of an `integral_constant`, which dispatchers pass to their lambdas.
        let tag = (name == "value" && declared.is_none()).then(|| ty.name()).flatten();
        let ty = match declared {
            _ if ty.is_dim3() => Ty::Scalar(Primitive::UnsignedInt),
            Some(field) => self.resolve(&field.ty),
            None => Ty::Unknown,
        };
        let cell = self.cell(&label, ty);
        self.cells[cell].value = tag
            .and_then(|tag| self.constant(&(tag + "::value")))
            .or(self.property(name))
            .unwrap_or(value);
        self.cells[object].fields.push((name, cell));
        cell
    }

    pub(super) fn load(&mut self, place: &Place<'a>) -> Value<'a> {
        match *place {
            Place::Cell(cell) => match &self.cells[cell] {
                Cell { fields, value: Value::Unknown(_), .. } if !fields.is_empty() => {
                    Value::Object(cell)
                }
                Cell { value, .. } => value.clone(),
            },
            Place::Element(ref pointer) => self.read(pointer),
        }
    }

    pub(super) fn store(&mut self, place: &Place<'a>, value: Value<'a>) {
        if let Place::Cell(cell) = *place
            && let Some(memory) = self.cells[cell].copy_of
        {
            self.forget(memory);
        }
        match *place {
            Place::Cell(cell) if self.sweep.outlives(cell) => {
                self.cells[cell].value = Value::UNKNOWN;
                self.cells[cell].fields.clear();
            }
            Place::Cell(cell) => self.assign(cell, value),
            Place::Element(ref pointer) => self.write(pointer, &value),
        }
    }

    pub(super) fn assign(&mut self, cell: usize, value: Value<'a>) {
        let ty = self.cells[cell].ty.clone();
        if !self.step() {
            return;
        }
        match value {
            Value::Object(source) => {
                self.cells[cell].value = Value::UNKNOWN;
                self.depth += 16;
                for (name, field) in self.cells[source].fields.clone() {
                    let (target, value) = (self.field(cell, name), self.load(&Place::Cell(field)));
                    self.assign(target, value);
                }
                self.depth -= 16;
            }
            _ if ty.is_dim3() => self.construct(cell, &[value]),
            _ => {
                let is_open = matches!((&value, &ty), (Value::Unknown(_), Ty::Scalar(_)))
                    && !self.sweep.is_on();
                let given = self.given(&self.cells[cell].name).filter(|_| is_open);
                let value = self.cast(given.unwrap_or(value), &ty);
                // Memory is known by the first variable that points at it.
                if let Value::Pointer(pointer) = &value
                    && self.memories[pointer.memory].name.is_empty()
                {
                    self.memories[pointer.memory].name = self.cells[cell].name.clone();
                }
                self.cells[cell].value = value;
            }
        }
    }

    pub(super) fn cast(&mut self, value: Value<'a>, to: &Ty<'a>) -> Value<'a> {
        match (to, value) {
            (Ty::Scalar(scalar), Value::Pointer(pointer)) if *scalar != Primitive::Bool => {
                Value::Pointer(pointer)
            }
            (Ty::Scalar(scalar), value) => value.convert(*scalar),
            (Ty::Pointer(element) | Ty::Array(element, _), Value::Pointer(pointer)) => {
                Value::Pointer(Pointer { element: (**element).clone(), ..pointer })
            }
            (_, value) => value,
        }
    }

    /// Gives a cell the value of `T(arguments)` or `T{arguments}`.
    pub(super) fn construct(&mut self, cell: usize, arguments: &[Value<'a>]) {
        let ty = self.cells[cell].ty.clone();
        match (&ty, arguments) {
            (_, [object @ Value::Object(_)]) => self.assign(cell, object.clone()),
            _ if ty.is_dim3() => {
                for (axis, name) in AXES.into_iter().enumerate() {
                    let field = self.field(cell, name);
                    self.assign(field, arguments.get(axis).cloned().unwrap_or(Value::int(1)));
                }
            }
            (Ty::Vector(element), _) => self.construct_vector(cell, element, arguments),
            (Ty::Named(_, Some(record)), _) => {
                let is_constructor = |member: &Decl| matches!(&member.kind, DeclKind::Function(function) if function.kind == FunctionKind::Constructor);
                if !record.members.iter().flatten().take(limits::ELEMENTS).any(is_constructor) {
                    for (field, value) in members(&ty).zip(arguments) {
                        let field = self.field(cell, &field.name.last().name);
                        self.assign(field, value.clone());
                    }
                }
            }
            (Ty::Scalar(_), []) => self.assign(cell, Value::int(0)),
            (Ty::Named(..), _) => {}
            (_, [value]) => self.assign(cell, value.clone()),
            _ => {}
        }
    }

    /// Runs a declaration, for the cell that was made for it.
    pub(super) fn initialize(&mut self, cell: usize, variable: &'a Variable, is_zeroed: bool) {
        let ty = self.resolve(&variable.ty);
        self.cells[cell].ty = ty.clone();
        match &variable.initializer {
            Some(Initializer::Value(Expr { kind: ExprKind::List(items), .. })) => {
                self.initialize_list(cell, items)
            }
            Some(Initializer::Value(source)) => {
                let source = self.place(source);
                if self.copy_vector(&Place::Cell(cell), &source) {
                    return;
                }
                let value = self.load(&source);
                if let Ty::Unknown = ty {
                    self.cells[cell].ty = self.type_of(&value);
                }
                self.assign(cell, value);
            }
            Some(Initializer::Arguments(arguments)) => {
                let arguments = self.values(arguments);
                self.construct(cell, &arguments);
            }
            None if matches!(ty, Ty::Array(..)) => {
                self.declare_array(cell, is_zeroed.then_some(&[]))
            }
            None if ty.is_dim3() || matches!(ty, Ty::Vector(_)) => self.construct(cell, &[]),
            None => {
                self.cells[cell].value =
                    self.given(&variable.name.last().name).unwrap_or(Value::UNKNOWN)
            }
        }
    }

    pub(super) fn initialize_list(&mut self, cell: usize, items: &'a [Expr]) {
        if let Ty::Array(..) | Ty::Vector(_) = self.cells[cell].ty {
            return self.declare_array(cell, Some(items));
        }
        let mut positional = Vec::new();
        for item in items {
            if let ExprKind::Designated(name, value) = &item.kind {
                let (field, value) = (self.field(cell, name), self.value(value));
                self.assign(field, value);
            } else {
                positional.push(self.value(item));
            }
        }
        if positional.len() == items.len() {
            self.construct(cell, &positional);
        }
    }

    pub(super) fn pointer_to(&self, memory: usize, element: Ty<'a>) -> Value<'a> {
        Value::Pointer(Pointer { memory, offset: Rc::new(Value::long(0)), element })
    }
}

fn members<'a>(ty: &Ty<'a>) -> impl Iterator<Item = &'a Variable> + use<'a> {
    let record = if let Ty::Named(_, record) = ty { *record } else { None };
    let members = record.into_iter().flat_map(|record| record.members.iter().flatten());
    members.take(limits::ELEMENTS).filter_map(|member| match &member.kind {
        DeclKind::Variable(field) if !field.specifiers.is_static => Some(&**field),
        _ => None,
    })
}
