//! The value of each of a kernel's parameters in one launch.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{Element, Parameter, ParameterKind, Role, Scalar, TextureSetting};
use warplens_lang::{HostArgument, HostLaunch};
use warplens_machine::{Errors, Kernel, Shape, scalar};
use warplens_model::{Argument, Number, Origin};
use warplens_source::Diagnostic;

use super::{Planner, settle};
use crate::plan::{
    buffers::Pointer,
    guess::{self, Guess},
    texture::Texture,
};

const FILTERED: &str = "A linear fetch is shown as a request for each texel that it blends, where \
    the GPU makes one. That adds transactions and hits, but no misses.";

/// What the host passes for a parameter, which may be a part of a struct or of a texture.
fn passed<'a>(host: &'a HostLaunch, parameter: &Parameter) -> Option<&'a HostArgument> {
    let (name, path) =
        parameter.name.split_at(parameter.name.find('.').unwrap_or(parameter.name.len()));
    let whole = match host.arguments.get(parameter.argument as usize) {
        Some(argument) => argument.as_ref()?,
        None => &host.references.iter().find(|(reference, _)| reference == name)?.1,
    };
    let HostArgument::Fields(fields) = whole else {
        return Some(whole).filter(|_| matches!(parameter.role, Role::Plain | Role::TensorMap));
    };
    let is_it = |field: &str| matches!(field.strip_prefix(path), Some("" | ".texels"));
    fields.iter().find(|(field, _)| is_it(field)).map(|(_, value)| value)
}

/// Refuses a texture over a plain buffer whose texels are not of the type that is fetched.
fn check_textures(host: &HostLaunch) -> Result<(), Errors> {
    let converts = |argument: &HostArgument| matches!(argument, HostArgument::Fields(fields) if fields.iter().any(|it| it.0.ends_with(".converts")));
    if host.arguments.iter().flatten().any(converts) {
        let message = "a `tex1Dfetch` that turns integers or halves into floats is not supported";
        return Err(vec![Diagnostic::new(host.span, message)]);
    }
    Ok(())
}

impl Planner<'_> {
    /// Each as the report gives it, and as a [`Draft`](super::Draft) holds it.
    pub(super) fn arguments(
        &mut self,
        kernel: &Kernel,
        host: Option<&HostLaunch>,
        shape: &Shape,
        guess: &Guess,
    ) -> Result<(Vec<Argument>, Vec<u64>), Errors> {
        host.map_or(Ok(()), check_textures)?;
        let parameters = &kernel.parameters;
        let (mut arguments, mut values) =
            (vec![Argument::default(); parameters.len()], vec![0; parameters.len()]);
        // Scalars come first, since some describe what a texture points at.
        for (at, parameter) in parameters.iter().enumerate() {
            if let ParameterKind::Scalar(kind) = parameter.kind {
                let guessed = self.guess(parameters, &arguments[..at], kind, shape, guess);
                let passed = host.and_then(|host| passed(host, parameter));
                (arguments[at], values[at]) = self.scalar(parameter, kind, passed, guessed)?;
            }
        }
        for (at, parameter) in parameters.iter().enumerate() {
            if let ParameterKind::Pointer { element, .. } = &parameter.kind {
                let passed = host.and_then(|host| passed(host, parameter));
                (arguments[at], values[at]) = Texture::of(at, parameters, &arguments)
                    .and_then(|texture| self.pointer(parameter, element, passed, texture))
                    .map_err(|why| vec![Diagnostic::new(parameter.span, why)])?;
            }
        }
        Ok((arguments, values))
    }

    fn pointer(
        &mut self,
        parameter: &Parameter,
        element: &Element,
        passed: Option<&HostArgument>,
        texture: Option<Texture>,
    ) -> Result<(Argument, u64), String> {
        let name = parameter.name.clone();
        if parameter.role == Role::TensorMap {
            let map = if let Some(HostArgument::Map(map)) = passed { Some(&**map) } else { None };
            let array = self.buffers.array_for_map(self.workload, parameter, map);
            return Ok((Argument { name, array: Some(array), ..Argument::default() }, 0));
        }
        let (buffer, offset) = match passed {
            // A texture that is still 0 was made where the host code is not followed.
            Some(HostArgument::Integer(0)) if texture.is_none() => {
                return Ok((Argument { name, origin: Origin::Inferred, ..Argument::default() }, 0));
            }
            Some(&HostArgument::Buffer { buffer, byte_offset }) => (Some(buffer), byte_offset),
            _ => (None, 0),
        };
        let element = texture.as_ref().map_or(element, |texture| &texture.element);
        let pointer = Pointer { name: &name, span: parameter.span, element };
        let array = self.buffers.array_for(self.workload, &pointer, buffer);
        if let Some(texture) = texture {
            texture.lay_out(&mut self.workload.arrays[array as usize])?;
            if texture.is_filtered {
                self.workload.note(&Diagnostic::new(parameter.span, FILTERED));
            }
        }
        Ok((Argument { name, array: Some(array), ..Argument::default() }, offset as u64))
    }

    /// For the scalar that follows the `earlier` arguments.
    fn guess(
        &self,
        parameters: &[Parameter],
        earlier: &[Argument],
        kind: Scalar,
        shape: &Shape,
        guess: &Guess,
    ) -> i64 {
        let Parameter { name, role, .. } = &parameters[earlier.len()];
        match *role {
            Role::Plain | Role::TensorMap => guess.scalar(name, kind, shape, self.attempt.integers),
            Role::TextureSetting { default: Some(value), .. } => value.into(),
            // Launches share their textures, so all go by the first.
            Role::TextureSetting { setting, .. } => {
                let first = self.drafts.first().map_or(shape, |first| &first.shape);
                guess::texture_extent((setting == TextureSetting::Height).into(), first)
            }
            Role::TensorSize { .. } => guess.size(0, shape, self.attempt.integers),
            // A tensor is contiguous unless it is said to be otherwise.
            Role::TensorStride { tensor, axis } => {
                let is_inner = |role: Role| match role {
                    Role::TensorSize { tensor: own, axis: other } => own == tensor && other > axis,
                    _ => false,
                };
                let sizes = parameters.iter().zip(earlier).filter(|(it, _)| is_inner(it.role));
                sizes.filter_map(|(_, size)| size.value).map(Number::to_f64).product::<f64>() as i64
            }
        }
    }

    fn scalar(
        &mut self,
        parameter: &Parameter,
        kind: Scalar,
        passed: Option<&HostArgument>,
        guessed: i64,
    ) -> Result<(Argument, u64), Errors> {
        let name = parameter.name.clone();
        let inferred = match passed {
            Some(&HostArgument::Integer(value)) => Some(Number::Signed(value)),
            Some(&HostArgument::Float(value)) => Some(Number::Float(value)),
            _ => None,
        };
        let given = self.program.given.value(&name, kind)?;
        let (value, origin) = settle(given, inferred, Number::Signed(guessed));
        let bits = scalar::encode(kind, value);
        // The host allocated for its own value.
        let is_overridden = inferred.is_some_and(|own| scalar::encode(kind, own) != bits);
        self.buffers.keeps_sizes &= !is_overridden || parameter.role != Role::Plain;
        let value = scalar::decode(kind, bits);
        self.assumed.extend((origin == Origin::Assumed).then(|| format!("{name} = {value}")));
        Ok((Argument { name, value: Some(value), origin, ..Argument::default() }, bits))
    }
}
