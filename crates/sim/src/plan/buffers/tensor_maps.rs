//! Tensor maps: those that host code passes by value, and those that the scenario gives.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{
    Element, Parameter, ParameterKind, Role, Scalar,
    tensor_map::{self, AXES, DataType, Swizzle, TensorMap},
};
use warplens_lang::HostMap;
use warplens_machine::{Array, Contents, Errors, Workload, address, limits};
use warplens_model::{self as model, Argument, Origin, SettingName, Space};
use warplens_source::Diagnostic;

use super::{
    Buffers, Pointer,
    names::{self, Named},
    settings::{element_named, element_of},
};
use crate::plan::kernels::Draft;

impl Buffers<'_> {
    /// The array for a map that is passed by value. Launches with the same map share one.
    pub fn array_for_map(
        &mut self,
        workload: &mut Workload,
        parameter: &Parameter,
        passed: Option<&HostMap>,
    ) -> u32 {
        let Parameter { name, span, .. } = parameter;
        let bytes = passed.map(|map| {
            let element = self.host[map.buffer].element.clone().unwrap_or(element_of(Scalar::U8));
            let first_use = Pointer { name: "tensor", span: *span, element: &element };
            let start =
                address::of(self.of_host(workload, map.buffer, &first_use), map.byte_offset);
            [&start.to_le_bytes(), &map.bytes[8..]].concat()
        });
        let is_it = |array: &Array| {
            let own = if let Contents::Bytes(own) = &array.contents { Some(own) } else { None };
            array.declared == *span && array.name == *name && own == bytes.as_ref()
        };
        if let Some(known) = workload.arrays.iter().position(is_it) {
            return known as u32;
        }
        workload.add_array(Array {
            bytes: Some(tensor_map::BYTES as u64),
            contents: bytes.map_or(Contents::Unfilled, Contents::Bytes),
            ..Array::new(name, Space::Constant, *span, &tensor_map::element())
        })
    }
}

/// A map of the scenario that does not have its address yet.
pub struct Given<'a> {
    setting: &'a model::TensorMap,
    holder: u32,
    tensor: Named,
    map: TensorMap,
}

fn refusal(workload: &mut Workload, setting: &model::TensorMap, why: &str) -> Diagnostic {
    let name = &setting.name;
    let place = SettingName::TensorMap(name.clone());
    workload.text.error_in(place, name, format!("the tensor map `{name}` {why}"))
}

/// Finds what holds each map, and makes or sizes the buffer of its tensor. A buffer that is made is
/// an argument of the first launch until [`encode`], so that it takes every setting that a pointer does.
pub fn prepare<'a>(
    workload: &mut Workload,
    settings: &'a [model::TensorMap],
    drafts: &mut [Draft],
) -> Result<Vec<Given<'a>>, Errors> {
    let mut all = Vec::new();
    for setting in settings {
        let (map, element) =
            described(setting).map_err(|why| vec![refusal(workload, setting, &why)])?;
        let Some(holder) = names::find(&setting.name, workload, drafts) else {
            let hint = format!("the pointers and variables are: {}", names::list(workload, drafts));
            let why = "is no parameter or variable of the kernel";
            return Err(vec![refusal(workload, setting, why).with_hint(hint)]);
        };
        let declared = workload.arrays[holder.array as usize].declared;
        let tensor = names::find(&setting.buffer, workload, drafts).unwrap_or_else(|| {
            let name = setting.buffer.clone();
            let array = workload.add_array(Array::new(&name, Space::Global, declared, &element));
            drafts[0].arguments.push(Argument { name, array: Some(array), ..Argument::default() });
            drafts[0].values.push(0);
            Named { array, parameter: Some(setting.buffer.clone()) }
        });
        let end = last_byte(&map).saturating_add(start(setting, &map));
        let is_sized_by_a_map = all.iter().any(|it: &Given| it.setting.buffer == setting.buffer);
        let array = &mut workload.arrays[tensor.array as usize];
        if tensor.array == holder.array || array.space != Space::Global {
            return Err(vec![refusal(workload, setting, "needs a tensor in global memory")]);
        } else if end > limits::BUFFER_BYTES {
            let why = format!("reaches past a buffer's limit of {} bytes", limits::BUFFER_BYTES);
            return Err(vec![refusal(workload, setting, &why)]);
        } else if array.bytes.is_none() || is_sized_by_a_map {
            array.bytes = array.bytes.max(Some(end));
        }
        all.push(Given { setting, holder: holder.array, tensor, map });
    }
    Ok(all)
}

/// Writes each map, now that the pointers are where the scenario puts them.
pub fn encode(
    workload: &mut Workload,
    given: &[Given],
    drafts: &mut [Draft],
) -> Result<(), Errors> {
    for &Given { setting, holder, ref tensor, map } in given {
        let mut pointers = drafts.iter().flat_map(|it| it.arguments.iter().zip(&it.values));
        let pointer = pointers.find(|(it, _)| Some(&it.name) == tensor.parameter.as_ref());
        let (array, first) = match pointer {
            Some((argument, &offset)) => (argument.array.unwrap_or(tensor.array), offset as i64),
            None => (tensor.array, workload.arrays[tensor.array as usize].start),
        };
        let address = address::of(array, first + start(setting, &map) as i64);
        let map = TensorMap { address, ..map };
        map.check().map_err(|why| vec![refusal(workload, setting, &why)])?;
        let array = &mut workload.arrays[holder as usize];
        (array.contents, array.element) =
            (Contents::Bytes(map.encode().into()), tensor_map::element());
        (array.fill, array.has_unknown_values) = (None, false);
        array.bytes = array.bytes.or(Some(tensor_map::BYTES as u64));
        let arguments = drafts.iter_mut().flat_map(|draft| &mut draft.arguments);
        arguments.filter(|it| it.array == Some(holder)).for_each(|it| it.origin = Origin::Given);
    }
    for Draft { kernel, arguments, values, .. } in &mut *drafts {
        arguments.truncate(kernel.parameters.len());
        values.truncate(kernel.parameters.len());
    }
    check_all_are_known(workload, drafts)
}

/// A map is not guessed: with any other box than its own, a kernel would wait for ever.
fn check_all_are_known(workload: &Workload, drafts: &[Draft]) -> Result<(), Errors> {
    let passed = drafts.iter().flat_map(|it| it.kernel.parameters.iter().zip(&it.arguments));
    let mut errors = Errors::new();
    for (parameter, argument) in passed {
        let Some(array) = argument.array.map(|at| &workload.arrays[at as usize]) else { continue };
        let is_map = parameter.role == Role::TensorMap || array.element == tensor_map::element();
        // A kernel may write the map that a pointer leads to.
        let is_read_only = matches!(parameter.kind, ParameterKind::Pointer { is_const: true, .. });
        if is_map && is_read_only && matches!(array.contents, Contents::Unfilled) {
            let name = &parameter.name;
            let message = format!("`{name}` is a tensor map, and nothing says what it describes");
            let hint = format!(
                "add the host code that encodes it, or give it as a tensor map with its buffer, type, \
                 extents and box, as in `{name}=in:float:1024x512:box=32x8`"
            );
            let error = Diagnostic::new(parameter.span, message).with_hint(hint);
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn start(setting: &model::TensorMap, map: &TensorMap) -> u64 {
    setting.offset.saturating_mul(map.element.scalar().size().into())
}

/// The bytes from the tensor's first element to the end of its last.
fn last_byte(map: &TensorMap) -> u64 {
    let row = u64::from(map.extents[0]) * u64::from(map.element.scalar().size());
    let outer = map.extents[1..map.rank].iter().zip(map.strides);
    outer.fold(row, |end, (&extent, stride)| {
        end.saturating_add(stride.saturating_mul(u64::from(extent) - 1))
    })
}

/// The map, at address 0, and the type of its elements.
fn described(setting: &model::TensorMap) -> Result<(TensorMap, Element), String> {
    let is_tf32 = setting.element == "tf32";
    let element = element_named(if is_tf32 { "float" } else { &setting.element })
        .map_err(|why| format!("has no type: {why}"))?;
    let rank = setting.extents.len();
    if !(1..=AXES).contains(&rank) {
        return Err(format!("has {rank} axes, but must have 1 to {AXES}"));
    }
    for (what, given, wanted, is_optional) in [
        ("box", setting.box_extents.len(), rank, false),
        ("strides", setting.strides.len(), rank - 1, true),
        ("steps", setting.steps.len(), rank, true),
    ] {
        if given != wanted && !(is_optional && given == 0) {
            return Err(format!("needs {wanted} numbers for its {what}, and has {given}"));
        }
    }
    let axes = |given: &[u32]| core::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1));
    let extents: [u32; AXES] = axes(&setting.extents);
    let mut stride = u64::from(element.size);
    let strides = core::array::from_fn(|inner| {
        let packed = stride.saturating_mul(extents[inner].into());
        stride = setting.strides.get(inner).copied().unwrap_or(packed);
        stride
    });
    let swizzle = [0, 32, 64, 128].iter().position(|&bytes| bytes == setting.swizzle);
    let swizzle = swizzle.and_then(|number| Swizzle::of_number(number as u32));
    let map = TensorMap {
        address: 0,
        element: if is_tf32 { DataType::Tf32 } else { DataType::of_scalar(element.scalars[0].1) },
        rank,
        extents,
        strides,
        box_extents: axes(&setting.box_extents),
        element_strides: axes(&setting.steps),
        swizzle: swizzle.ok_or("has a swizzle that is not of 32, 64 or 128 bytes")?,
        fills_with_nan: setting.fills_with_nan,
    };
    map.check().map(|()| (map, element))
}
