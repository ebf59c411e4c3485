//! Textures. An object is a pointer to its texels, and what describes them is further parameters.

use warplens_ir::{CacheOp, Parameter, ParameterKind};
use warplens_source::Span;
use warplens_syntax::ast::BinaryOp;

use super::{Lowering, Operand};
use crate::{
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
    pub(super) fn texture_setting(
        &mut self,
        texture: Operand,
        suffix: &str,
        assumed: Option<u64>,
        span: Span,
    ) -> Result<Operand> {
        if !self.b.is_emitting() {
            return Ok(self.placeholder(Type::INT, span));
        }
        // One that went through a variable can only be told if there is no other.
        let mut objects = self.textures.iter().filter(|it| self.parameters[it.1].assumed.is_none());
        let only = objects.next().filter(|_| objects.next().is_none());
        let Some(&(_, at)) = self.textures.iter().find(|it| it.0 == texture.val).or(only) else {
            let why = "a texture that is not itself a parameter of the kernel is not supported";
            return fail(span, why);
        };
        let Parameter { ref name, argument, span: declared, .. } = self.parameters[at];
        let name = name.clone() + suffix;
        if let Some(&(val, _)) = self.textures.iter().find(|it| self.parameters[it.1].name == name)
        {
            return Ok(Operand::value(Type::INT, val, span));
        }
        let at = self.parameters.len();
        let setting = self.new_parameter(&name, Type::INT, argument as usize, declared)?;
        self.parameters[at].assumed = assumed.map(|value| value as i32);
        self.textures.push((setting.val, at));
        Ok(Operand { span, ..setting })
    }
}
