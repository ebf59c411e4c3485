//! Variables, and a kernel's parameters.

use alloc::{format, string::String, vec, vec::Vec};

use hashbrown::HashMap;
use warplens_ir::{
    Binary, Element, Parameter, ParameterKind, Role, Scalar, Storage, Value, Variable, VariableId,
    Width, tensor_map,
};
use warplens_source::Diagnostic;

use crate::{
    Result,
    emitter::Datum,
    function::Lowerer,
    limits, names,
    syntax::{Declaration, Function, Operand},
    types::{Space, Type},
};

/// Where Compiler Explorer has left out declarations: the shared memory that the arrays divide among
/// themselves, which is the most that a kernel can declare, and the size of a function's locals.
const UNDECLARED_SHARED_BYTES: u32 = 48 << 10;
const UNDECLARED_LOCAL_BYTES: u32 = 4096;

#[derive(Default)]
pub struct Symbols<'a> {
    /// The variables that have been used, but for locals, which each call has its own of.
    added: HashMap<(u32, &'a str), VariableId>,
    undeclared_shared: Vec<VariableId>,
    initial_bytes: usize,
    parameters: Vec<KernelParameter>,
}

struct KernelParameter {
    /// What each piece is made from.
    model: Parameter,
    bytes: u64,
    pieces: Vec<Piece>,
}

/// A scalar parameter, or a member of a struct that is passed by value.
struct Piece {
    offset: i64,
    bytes: u32,
    value: Value,
    position: usize,
}

impl Piece {
    fn end(&self) -> i64 {
        self.offset + i64::from(self.bytes)
    }

    fn overlaps(&self, start: i64, end: i64) -> bool {
        self.offset < end && start < self.end()
    }
}

/// An element that is one scalar, under its name in C.
pub fn element_of(scalar: Scalar) -> Element {
    let name = match scalar {
        Scalar::Bool | Scalar::I8 | Scalar::U8 => "char",
        Scalar::I16 | Scalar::U16 => "short",
        Scalar::I32 | Scalar::U32 => "int",
        Scalar::I64 | Scalar::U64 | Scalar::Pointer => "long",
        Scalar::F16 => "half",
        Scalar::Bf16 => "__nv_bfloat16",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    };
    Element {
        name: name.into(),
        size: scalar.size(),
        align: scalar.size(),
        scalars: vec![(0, scalar)],
    }
}

/// Compilers declare every integer parameter as unsigned, and most are signed.
fn as_parameter(ty: Type) -> ParameterKind {
    ParameterKind::Scalar(match ty.scalar {
        _ if ty.is_pair => Scalar::U32,
        Scalar::U32 => Scalar::I32,
        Scalar::U64 => Scalar::I64,
        other => other,
    })
}

fn pointer() -> ParameterKind {
    ParameterKind::Pointer { element: element_of(Scalar::U8), is_const: false, restrict: false }
}

fn type_of(declared: &Declaration) -> Result<Type> {
    let message = || format!("the type of the PTX variable `{}` is not supported", declared.name);
    declared.ty.ok_or_else(|| Diagnostic::new(declared.span, message()))
}

impl<'a> Lowerer<'a> {
    pub fn declare_parameters(&mut self, kernel: &'a Function<'a>) -> Result<()> {
        let is_mangled = kernel.name != self.emitter.kernel.name;
        let mut statements = self.module.functions.iter().flat_map(|it| &it.body.statements);
        let copies_tensors = statements.any(|it| it.modifiers.contains(&"tensor"));
        for (argument, declared) in (0..).zip(&kernel.parameters) {
            let ty = type_of(declared)?;
            let name = if is_mangled && declared.name.starts_with(kernel.name) {
                format!("param_{argument}")
            } else {
                declared.name.into()
            };
            let kind =
                if declared.is_pointer && ty.bytes() == 8 { pointer() } else { as_parameter(ty) };
            let model = Parameter {
                name,
                span: declared.span,
                argument,
                kind: kind.clone(),
                role: Role::Plain,
            };
            let bytes = (declared.extents.iter())
                .fold(u64::from(ty.bytes()), |all, &it| all.saturating_mul(it.into()));
            self.symbols.parameters.push(KernelParameter { model, bytes, pieces: Vec::new() });
            self.frame.variables.insert((0, declared.name), Datum::InParameter(argument, 0));
            if declared.extents.is_empty() {
                self.add_piece(argument, 0, ty, kind);
            } else if copies_tensors
                && bytes == tensor_map::BYTES as u64
                && declared.align >= Some(tensor_map::ALIGN)
            {
                self.tensor_map_in_parameter(argument, 0)?;
            }
        }
        Ok(())
    }

    fn add_piece(&mut self, argument: u32, offset: i64, ty: Type, kind: ParameterKind) -> Value {
        self.add_sized_piece(argument, offset, (ty.bytes(), ty.width()), kind, Role::Plain)
    }

    fn add_sized_piece(
        &mut self,
        argument: u32,
        offset: i64,
        (bytes, width): (u32, Width),
        kind: ParameterKind,
        role: Role,
    ) -> Value {
        let whole = &mut self.symbols.parameters[argument as usize];
        let mut parameter = Parameter { kind, role, ..whole.model.clone() };
        if u64::from(bytes) < whole.bytes {
            parameter.name = format!("{}.{offset}", parameter.name);
        }
        let position = self.emitter.kernel.parameters.len();
        self.emitter.kernel.parameters.push(parameter);
        let value = self.emitter.parameter(position, width);
        whole.pieces.push(Piece { offset, bytes, value, position });
        value
    }

    /// An address in a parameter is a real one only within a tensor map.
    pub fn through_tensor_map(&mut self, address: Datum) -> Datum {
        let Datum::InParameter(argument, offset) = address else { return address };
        let mut pieces = self.symbols.parameters[argument as usize].pieces.iter();
        match pieces.find(|it| {
            it.bytes as usize == tensor_map::BYTES && (it.offset..it.end()).contains(&offset)
        }) {
            Some(map) => self.emitter.with(
                Binary::Add,
                Datum::Value(map.value),
                (offset - map.offset) as u64,
            ),
            None => address,
        }
    }

    /// A pointer to the tensor map that a parameter is, or has as a member.
    pub fn tensor_map_in_parameter(&mut self, argument: u32, offset: i64) -> Result<Datum> {
        let (whole, bytes) =
            (&self.symbols.parameters[argument as usize], tensor_map::BYTES as u32);
        let end = offset.saturating_add(bytes.into());
        if offset < 0 || end as u64 > whole.bytes {
            return Err(self.fault("takes a tensor map from past the end of a parameter"));
        }
        match whole.pieces.iter().find(|piece| piece.overlaps(offset, end)) {
            Some(piece) if (piece.offset, piece.bytes) == (offset, bytes) => {
                Ok(Datum::Value(piece.value))
            }
            Some(_) => Err(self.fault("takes a tensor map from bytes that were read as numbers")),
            None => {
                let element = tensor_map::element();
                let kind = ParameterKind::Pointer { element, is_const: true, restrict: false };
                let size = (bytes, Width::W64);
                Ok(Datum::Value(self.add_sized_piece(
                    argument,
                    offset,
                    size,
                    kind,
                    Role::TensorMap,
                )))
            }
        }
    }

    /// A struct becomes a parameter for each member that is read, named by its offset.
    pub fn read_parameter(&mut self, argument: u32, offset: i64, ty: Type) -> Result<Datum> {
        let (whole, end) =
            (&self.symbols.parameters[argument as usize], offset.saturating_add(ty.bytes().into()));
        if offset < 0 || end as u64 > whole.bytes {
            return Err(self.fault("reads past the end of a parameter"));
        }
        match whole.pieces.iter().find(|piece| piece.overlaps(offset, end)) {
            None => Ok(Datum::Value(self.add_piece(argument, offset, ty, as_parameter(ty)))),
            Some(piece) if piece.bytes <= 8 && piece.offset <= offset && end <= piece.end() => {
                let (value, shift) = (Datum::Value(piece.value), 8 * (offset - piece.offset));
                Ok(self.emitter.with(Binary::Shr, value, shift as u64))
            }
            Some(_) => Err(self.fault("reads a part of a parameter that was read in other pieces")),
        }
    }

    /// Notes that a value is a global address, in case it is a parameter.
    pub fn note_pointer(&mut self, datum: Datum) {
        let mut pieces = self.symbols.parameters.iter().flat_map(|whole| &whole.pieces);
        if let Some(piece) =
            pieces.find(|piece| Datum::Value(piece.value) == datum && piece.bytes == 8)
        {
            self.emitter.kernel.parameters[piece.position].kind = pointer();
        }
    }

    /// The address of the variable that a name stands for in the present instruction.
    pub fn variable(&mut self, name: &'a str) -> Result<Option<Datum>> {
        let (body, module) = (self.frame.body, self.module);
        for scope in body.scopes(self.instruction.scope) {
            if let Some(&known) = self.frame.variables.get(&(scope, name)) {
                return Ok(Some(known));
            }
            if let Some(declared) = body.declarations.get(&(scope, name)) {
                let address = Datum::Address(self.add_variable(declared)?, 0);
                self.frame.variables.insert((scope, name), address);
                return Ok(Some(address));
            }
        }
        match module.variables.get(name) {
            Some(declared) => Ok(Some(Datum::Address(self.add_variable(declared)?, 0))),
            None if module.has_header || name.starts_with('%') => Ok(None),
            None if module.functions.iter().any(|function| function.name == name) => Ok(None),
            None => self.undeclared_variable(name).map(Some),
        }
    }

    fn add_variable(&mut self, declared: &Declaration<'a>) -> Result<VariableId> {
        let key = (declared.span.start, declared.name);
        if let Some(&known) = self.symbols.added.get(&key) {
            return Ok(known);
        }
        let ty = type_of(declared)?;
        let mut extents = declared.extents.clone();
        let storage = match declared.space {
            Space::Register => return Err(self.undeclared(declared.name)),
            Space::Local | Space::Parameter => Storage::Local,
            _ if self.is_inline => {
                return Err(self.fault("uses a variable that its `asm` statement declares"));
            }
            Space::Shared if extents.contains(&0) => Storage::DynamicShared,
            Space::Shared => Storage::Shared,
            Space::Global => Storage::Global,
            Space::Constant => Storage::Constant,
        };
        if let ([extent @ 0], count @ 1..) = (&mut extents[..], declared.initial.len()) {
            *extent = count as u32;
        }
        let variable = Variable {
            name: names::of_variable(declared.name),
            span: declared.span,
            storage,
            element: element_of(if ty.is_pair { Scalar::U32 } else { ty.scalar }),
            extents,
            align: declared.align.unwrap_or(ty.bytes()),
            initial: self.initial_bytes(declared, ty)?,
        };
        if storage == Storage::Local && variable.size() > u32::MAX.into() {
            return Err(Diagnostic::new(declared.span, "this local array of the PTX is too large"));
        }
        let id = self.emitter.add_variable(variable);
        if storage != Storage::Local {
            self.symbols.added.insert(key, id);
        }
        Ok(id)
    }

    fn initial_bytes(&mut self, declared: &Declaration, ty: Type) -> Result<Vec<u8>> {
        let error = |what: String| {
            Diagnostic::new(declared.span, format!("the PTX variable `{}` {what}", declared.name))
        };
        self.symbols.initial_bytes += declared.initial.len() * ty.bytes() as usize;
        if self.symbols.initial_bytes > limits::INITIAL_BYTES {
            return Err(error(format!(
                "exceeds the limit of {} initial bytes",
                limits::INITIAL_BYTES
            )));
        }
        let mut bytes = Vec::new();
        for scalar in &declared.initial {
            let unsupported =
                || error("starts as an address or an expression, which is not supported".into());
            let bits = literal(scalar, ty).ok_or_else(unsupported)?;
            bytes.extend_from_slice(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
        Ok(bytes)
    }

    /// Compiler Explorer hides declarations, so the use of a name must tell what it is.
    fn undeclared_variable(&mut self, name: &'a str) -> Result<Datum> {
        let modifiers = self.instruction.all_modifiers;
        let is_local = name.starts_with("__local_depot")
            || modifiers.contains(&"param")
            || self.instruction.opcode == "call";
        let is_shared = modifiers.iter().any(|it| Space::named(it) == Some(Space::Shared))
            || self.instruction.opcode == "mov"
                && modifiers.iter().any(|it| matches!(*it, "u32" | "b32"));
        let known = self.symbols.added.get(&(0, name)).copied();
        if !is_local && !is_shared && known.is_none() {
            let hint = "in Compiler Explorer, turn off the filter for directives, which hides declarations";
            return Err(self.undeclared(name).with_hint(hint));
        }
        let id = known.unwrap_or_else(|| {
            self.emitter.add_variable(Variable {
                name: names::of_variable(name),
                span: self.instruction.span,
                storage: if is_local { Storage::Local } else { Storage::Shared },
                element: element_of(Scalar::U8),
                extents: vec![UNDECLARED_LOCAL_BYTES],
                align: 16,
                initial: Vec::new(),
            })
        });
        if is_local {
            self.frame.variables.insert((0, name), Datum::Address(id, 0));
        } else if self.symbols.added.insert((0, name), id).is_none() {
            self.symbols.undeclared_shared.push(id);
        }
        Ok(Datum::Address(id, 0))
    }

    pub fn size_undeclared_arrays(&mut self) {
        let (kernel, arrays) = (&mut self.emitter.kernel, &self.symbols.undeclared_shared);
        let Some(first) = arrays.first() else { return };
        let each = UNDECLARED_SHARED_BYTES / arrays.len() as u32 / 128 * 128;
        arrays.iter().for_each(|id| kernel.variables[id.0 as usize].extents = vec![each]);
        let message = format!(
            "The PTX does not declare its shared arrays, so each is given {each} bytes. Their bounds, and how many blocks fit an SM, may differ."
        );
        let note = Diagnostic::new(kernel.variables[first.0 as usize].span, message);
        kernel
            .notes
            .push(note.with_hint("In Compiler Explorer, turn off the filter for directives."));
    }
}

/// The bits that a number has as a value of this type.
pub fn literal(operand: &Operand, ty: Type) -> Option<u64> {
    Some(match (operand, ty.scalar) {
        (&Operand::Integer(value), Scalar::F32) => (value as i64 as f32).to_bits().into(),
        (&Operand::Integer(value), Scalar::F64) => (value as i64 as f64).to_bits(),
        (&Operand::Integer(bits), _) => bits,
        (&Operand::Single(bits), Scalar::F64) => f64::from(f32::from_bits(bits)).to_bits(),
        (&Operand::Single(bits), _) => bits.into(),
        (&Operand::Double(value), _) if ty.bytes() == 8 => value.to_bits(),
        (&Operand::Double(value), _) => (value as f32).to_bits().into(),
        _ => return None,
    })
}
