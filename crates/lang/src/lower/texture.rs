//! Textures. An object is a pointer to its texels, and what describes them is further parameters.

use warplens_ir::{CacheOp, ParameterKind};
use warplens_source::Span;
use warplens_syntax::ast::BinaryOp;

use super::{Lowering, Operand};
use crate::{
    builder::Val,
    error::{Result, fail},
    types::Type,
};

impl Lowering<'_> {
    pub(super) fn fetch(
        &mut self,
        texel: Type,
        texture: Operand,
        index: Operand,
        span: Span,
    ) -> Result<Operand> {
        if texture.ty.plain() == Type::TEXTURE && self.b.is_emitting() {
            // If it is not known which object this is, it may be any that has no type yet.
            let element = self.element(texel, span)?;
            let is_known = self.textures.iter().any(|&(val, _)| val == texture.val);
            for &(val, at) in &self.textures {
                if let ParameterKind::Pointer { element: own, .. } = &mut self.parameters[at].kind
                    && (val == texture.val || !is_known && own.size == 1)
                {
                    *own = element.clone();
                }
            }
        }
        let texels = Operand::value(self.types.pointer(texel), texture.val, span);
        let index = self.convert(index, Type::INT)?;
        let pointer = self.arithmetic(BinaryOp::Add, texels, index, span)?;
        self.read(Operand::place(texel, pointer.val, span), CacheOp::Texture)
    }

    /// The parameter with the texture's name and this `suffix`, which is added on its first use.
    /// Without a suffix it is the object that stands for a texture reference.
    pub(super) fn texture_setting(
        &mut self,
        texture: Operand,
        suffix: &str,
        assumed: Option<u64>,
        span: Span,
    ) -> Result<Operand> {
        let ty = if suffix.is_empty() { Type::TEXTURE } else { Type::INT };
        if !self.b.is_emitting() {
            return Ok(self.placeholder(ty, span));
        }
        let (mut name, argument, declared) = if let Val::Address(reference, _) = texture.val {
            let reference = self.b.object(reference);
            (reference.name.clone(), u32::MAX, reference.span)
        } else {
            // One that went through a variable can only be told if there is no other.
            let mut objects =
                self.textures.iter().filter(|it| self.parameters[it.1].assumed.is_none());
            let only = objects.next().filter(|_| objects.next().is_none());
            let Some(&(_, at)) = self.textures.iter().find(|it| it.0 == texture.val).or(only)
            else {
                return fail(
                    span,
                    "a texture or surface that is not itself a parameter of the kernel is not supported",
                );
            };
            let object = &self.parameters[at];
            (object.name.clone(), object.argument, object.span)
        };
        name += suffix;
        if let Some(&(val, _)) = self.textures.iter().find(|it| self.parameters[it.1].name == name)
        {
            return Ok(Operand::value(ty, val, span));
        }
        let at = self.parameters.len();
        let parameter = self.new_parameter(&name, ty, argument as usize, declared)?;
        if ty == Type::INT {
            self.parameters[at].assumed = assumed.map(|value| value as i32);
            self.textures.push((parameter.val, at));
        }
        Ok(Operand { span, ..parameter })
    }
}
