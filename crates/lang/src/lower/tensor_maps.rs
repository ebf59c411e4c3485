//! A `CUtensorMap` that a kernel takes by value, alone or in a struct. A `__grid_constant__` is not
//! copied, so the kernel gets a pointer to the map.

use warplens_ir::{Parameter, ParameterKind, Role, Width, tensor_map};
use warplens_source::Span;

use super::Lowering;
use crate::{builder::Val, operand::Operand, types::Type};

impl Lowering<'_> {
    /// A file that does without CUDA's headers declares the struct itself.
    pub(super) fn is_tensor_map(&mut self, ty: Type) -> bool {
        let record = self.types.class(ty).and_then(|class| self.symbols.class(class).syntax);
        let name = record.and_then(|it| it.name.as_ref()).map(|it| &*it.last().name);
        matches!(name, Some("CUtensorMap" | "CUtensorMap_st"))
            && self.resolver().size_of(ty, Span::default()).ok() == Some(tensor_map::BYTES as u32)
    }

    /// Gives the map's address.
    pub(super) fn map_parameter(&mut self, name: &str, argument: usize, span: Span) -> Val {
        let address = self.b.parameter(self.interface.parameters.len(), Width::W64);
        let element = tensor_map::element();
        self.interface.parameters.push(Parameter {
            name: name.into(),
            span,
            argument: argument as u32,
            kind: ParameterKind::Pointer { element, is_const: true, restrict: false },
            role: Role::TensorMap,
        });
        address
    }

    /// Where an object really is. The rest of a struct that holds a map is a local copy.
    pub(super) fn true_address(&mut self, object: Operand) -> Val {
        let member = self.interface.member_maps.iter().find(|(place, _)| *place == object.val);
        member.map(|it| it.1).filter(|_| self.is_tensor_map(object.ty)).unwrap_or(object.val)
    }
}
