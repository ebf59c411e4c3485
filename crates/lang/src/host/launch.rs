//! Records launches.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use warplens_ir::{Num, Scalar};
use warplens_source::{Diagnostic, Span};

use super::{
    Evaluator, HostArgument, HostLaunch, HostMap,
    buffers::map_bytes,
    describe::widened,
    needs::Urgency,
    program::{KernelInstance, LaunchSite, LaunchTarget, PartKind, VariableRole},
    value::{AllocationId, Doubt, Value},
};
use crate::types::Type;

/// The part of a texture that points at its memory.
const TEXELS: &str = ".texels";

fn number(bits: u64, scalar: Scalar) -> HostArgument {
    match widened(bits, scalar) {
        (bits, Num::F32) => HostArgument::Float(f32::from_bits(bits as u32).into()),
        (bits, Num::F64) => HostArgument::Float(f64::from_bits(bits)),
        (bits, Num::I32) => HostArgument::Integer((bits as i32).into()),
        (bits, _) => HostArgument::Integer(bits as i64),
    }
}

impl Evaluator<'_> {
    pub(super) fn launch(&mut self, site: &LaunchSite, operands: &[Value]) {
        if self.enclosing_loop.is_some() {
            return;
        }
        let (condition, count) = (self.guard.condition.clone(), self.plan.launches.len());
        self.need(&condition);
        match (&site.target, operands) {
            (LaunchTarget::PassedOver(reason), _) => self.note(reason.clone()),
            (LaunchTarget::Broken(error), _) => drop(self.plan.error.get_or_insert(error.clone())),
            (LaunchTarget::Kernel(kernel), [grid, block, cluster, shared, arguments @ ..])
                if condition.known().is_some() =>
            {
                let mut launch = self.configured(site.span, kernel, [grid, block, cluster], shared);
                self.add_arguments(&mut launch, kernel, arguments);
                self.hand_over();
                self.plan.launches.push(launch);
            }
            _ => self
                .say(site.span, "it is not known whether this is launched, so it is passed over"),
        }
        self.plan.has_launches_left_out |= self.plan.launches.len() == count;
        self.needs.of_launches = self.needs.list.len();
    }

    fn configured(
        &mut self,
        span: Span,
        kernel: &KernelInstance,
        extents: [&Value; 3],
        shared: &Value,
    ) -> HostLaunch {
        if let Some(doubt) = kernel.doubt {
            self.blame(doubt, Urgency::Great);
        }
        let [grid, block, cluster] = extents.map(|extent| {
            if extent.known() == Some(0) {
                return None;
            }
            let [x, y, z] =
                [0, 4, 8].map(|offset| self.scalar_at(extent, offset, 4).map(|it| it as u32));
            // A guess must not become the user's error.
            Some([x?, y?, z?])
                .filter(|all| !self.has_guessed || all.iter().all(|it| (1..1 << 31).contains(it)))
        });
        let width_for =
            |name: Option<&String>| self.bank_widths.iter().find(|it| it.0.as_ref() == name);
        let bank_bytes = width_for(Some(&kernel.bare_name)).or(width_for(None)).map(|it| it.1);
        HostLaunch {
            span,
            kernel: kernel.name.clone(),
            grid,
            block,
            cluster: cluster.filter(|&shape| shape != [0; 3]),
            shared_bytes: self.required(shared).map(|bytes| bytes.min(u32::MAX.into()) as u32),
            bank_bytes,
            argument_types: kernel.parameter_names.clone(),
            ..HostLaunch::default()
        }
    }

    fn add_arguments(
        &mut self,
        launch: &mut HostLaunch,
        kernel: &KernelInstance,
        operands: &[Value],
    ) {
        let (span, program) = (launch.span, self.program);
        self.steps += program.variables.len() as u64 / 16;
        for (position, variable) in program.variables.iter().enumerate() {
            let id = AllocationId(position as u32);
            match variable.role {
                VariableRole::Symbol if self.allocation(id).is_written => {
                    self.buffer(span, id, Some(variable.ty));
                }
                VariableRole::TextureReference => {
                    let texture = self.object(span, &Value::Known(id.address()), variable.ty);
                    launch.references.extend(texture.map(|it| self.bound(&variable.name, it)));
                }
                _ => {}
            }
        }
        for (&ty, [address, stand_in]) in kernel.parameters.iter().zip(operands.as_chunks().0) {
            // As for `tensor.data_ptr()`, where `tensor` is of a class that is not known.
            if stand_in.known().is_some_and(|it| it != 0)
                && self.load(address, 8).within().is_none()
            {
                self.store(address, 8, stand_in.clone());
            }
            launch.arguments.push(self.object(span, address, ty));
        }
    }

    /// Notes that a texture reference is bound to the buffer of its texels.
    fn bound(&mut self, name: &str, texture: HostArgument) -> (String, HostArgument) {
        self.plan.buffers.iter_mut().for_each(|buffer| buffer.textures.retain(|it| it != name));
        if let HostArgument::Fields(fields) = &texture
            && let Some(&(_, HostArgument::Buffer { buffer, .. })) =
                fields.iter().find(|it| it.0 == TEXELS)
        {
            self.plan.buffers[buffer].textures.push(name.into());
        }
        (name.into(), texture)
    }

    fn scalar_at(&mut self, object: &Value, offset: i64, bytes: u8) -> Option<u64> {
        let value = self.load(&Value::Known(object.known()?.wrapping_add_signed(offset)), bytes);
        self.required(&value)
    }

    /// The bits of a value that a launch needs.
    fn required(&mut self, value: &Value) -> Option<u64> {
        value.doubt().into_iter().for_each(|doubt| self.blame(doubt, Urgency::Great));
        value.known()
    }

    /// Acts on the reason why a launch lacks a value.
    pub(super) fn blame(&mut self, doubt: Doubt, urgency: Urgency) {
        self.need_settled(doubt, urgency);
        self.blame_error(doubt);
        match doubt {
            Doubt::UndefinedConstant(fault) => {
                self.note(self.program.faults[fault as usize].clone())
            }
            Doubt::Loop(header) if urgency == Urgency::Great && self.settled.includes(doubt) => {
                let message = "what this loop computes is not known: it is too long to follow turn by turn, and its turns depend on one another";
                self.note(Diagnostic::new(self.code.blocks[header.0 as usize].span, message));
            }
            _ => {}
        }
    }

    pub(super) fn blame_error(&mut self, doubt: Doubt) {
        if let Doubt::SyntaxError(fault) = doubt {
            self.plan.error.get_or_insert(self.program.faults[fault as usize].clone());
        }
    }

    /// An argument, or a texture's settings.
    fn object(&mut self, span: Span, address: &Value, ty: Type) -> Option<HostArgument> {
        let shape = self.layouts.shape(ty)?;
        let mut fields = Vec::new();
        for part in &shape.parts {
            match self.part(span, address, part.offset, part.kind) {
                value if part.path.is_empty() => return value,
                Some(HostArgument::Fields(inner)) => {
                    fields.extend(
                        inner.into_iter().map(|(rest, it)| (format!("{}{rest}", part.path), it)),
                    );
                }
                value => fields.extend(value.map(|value| (part.path.clone(), value))),
            }
        }
        Some(HostArgument::Fields(fields))
    }

    fn part(
        &mut self,
        span: Span,
        object: &Value,
        offset: i64,
        kind: PartKind,
    ) -> Option<HostArgument> {
        let size = if let PartKind::Number(scalar) = kind { scalar.size() as u8 } else { 8 };
        let bits = self.scalar_at(object, offset, size)?;
        match (kind, self.place(&Value::Known(bits))) {
            // The number of an address is ours, not the program's.
            (PartKind::Number(Scalar::I64 | Scalar::U64), Some(_)) => None,
            (PartKind::Number(scalar), _) => Some(number(bits, scalar)),
            (PartKind::Pointer(to), Some((id, byte_offset))) => {
                Some(HostArgument::Buffer { buffer: self.buffer(span, id, Some(to))?, byte_offset })
            }
            (PartKind::TensorMap, place) => {
                let (id, byte_offset) = place?;
                let bytes = map_bytes(|at| self.scalar_at(object, offset + at, 4))?;
                let element = self.tensor_element(id, Some(bytes));
                let buffer = self.buffer(span, id, Some(element))?;
                Some(HostArgument::Map(Box::new(HostMap { buffer, byte_offset, bytes })))
            }
            (PartKind::Texture, Some((id, 0))) => {
                let settings = self.allocation(id).element?;
                self.object(span, &Value::Known(bits), settings)
            }
            (_, _) => (bits == 0).then_some(HostArgument::Integer(0)),
        }
    }
}
