//! What the scenario says of buffers: their types, sizes and contents, and where pointers start.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{Element, Scalar};
use warplens_machine::{Array, Errors, Workload, limits, volume};
use warplens_model::{Buffer, Origin, SettingName};

use super::names::{self, Named};
use crate::plan::{data, fill, kernels::Draft};

/// Each scalar with the names that it may be given by, C's first.
const SCALARS: [(Scalar, &[&str]); 13] = [
    (Scalar::Bool, &["bool"]),
    (Scalar::I8, &["char", "signed char", "int8", "i8"]),
    (Scalar::U8, &["unsigned char", "uchar", "uint8", "u8"]),
    (Scalar::I16, &["short", "int16", "i16"]),
    (Scalar::U16, &["unsigned short", "ushort", "uint16", "u16"]),
    (Scalar::I32, &["int", "int32", "i32"]),
    (Scalar::U32, &["unsigned", "unsigned int", "uint", "uint32", "u32"]),
    (Scalar::I64, &["long long", "long", "longlong", "int64", "i64"]),
    (
        Scalar::U64,
        &["unsigned long long", "unsigned long", "ulong", "ulonglong", "size", "uint64", "u64"],
    ),
    (Scalar::F16, &["half", "__half", "float16", "f16"]),
    (Scalar::Bf16, &["bfloat16", "__nv_bfloat16", "nv_bfloat16", "bf16"]),
    (Scalar::F32, &["float", "float32", "f32"]),
    (Scalar::F64, &["double", "float64", "f64"]),
];

pub fn apply(
    workload: &mut Workload,
    given: &[Buffer],
    drafts: &mut [Draft],
) -> Result<(), Errors> {
    let mut targets = Vec::new();
    for setting in given {
        targets.push(find(&setting.name, setting, workload, drafts)?);
    }
    // Types go first, since sizes count their elements, and one buffer may be given under two names.
    for (setting, named) in given.iter().zip(&targets) {
        if let Some(name) = &setting.element {
            let element = element_named(name).map_err(|why| refusal(workload, setting, why))?;
            workload.arrays[named.array as usize].element = element;
        }
    }
    for (setting, named) in given.iter().zip(&mut targets) {
        match &setting.within {
            Some(owner) => alias(workload, setting, owner, named, drafts)?,
            None => place(workload, setting, named, drafts)
                .map_err(|why| refusal(workload, setting, why))?,
        }
    }
    let threads = drafts
        .iter()
        .map(|it| volume(it.shape.grid.0).saturating_mul(volume(it.shape.block.0)))
        .max();
    for (setting, named) in given.iter().zip(&targets) {
        give_contents(workload, setting, named.array as usize, threads.unwrap_or(1))?;
    }
    for (setting, named) in given.iter().zip(&targets).filter(|(setting, _)| setting.dump) {
        let array = &mut workload.arrays[named.array as usize];
        array.dumps.push(setting.name.clone());
        let (scalars, most) = (array.scalar_count().unwrap_or(0), limits::DUMPED_SCALARS);
        if scalars > most {
            let why = format!("a dump is limited to {most} scalars, and this has {scalars}");
            return Err(refusal(workload, setting, why));
        }
        array.check_dump().map_err(|error| vec![error])?;
    }
    Ok(())
}

fn find(
    name: &str,
    setting: &Buffer,
    workload: &mut Workload,
    drafts: &[Draft],
) -> Result<Named, Errors> {
    names::find(name, workload, drafts).ok_or_else(|| {
        let hint = format!("the buffers are: {}", names::list(workload, drafts));
        let place = SettingName::Buffer(setting.name.clone());
        vec![
            workload
                .text
                .error_in(place, &setting.name, format!("`{name}`: there is no such buffer"))
                .with_hint(hint),
        ]
    })
}

fn refusal(workload: &mut Workload, setting: &Buffer, why: String) -> Errors {
    let name = &setting.name;
    vec![workload.text.error_in(
        SettingName::Buffer(name.clone()),
        name,
        format!("`{name}`: {why}"),
    )]
}

pub(super) fn element_named(name: &str) -> Result<Element, String> {
    let name = name.strip_suffix("_t").unwrap_or(name);
    let Some(&(scalar, _)) = SCALARS.iter().find(|(_, names)| names.contains(&name)) else {
        let known: Vec<&str> = SCALARS.iter().map(|(_, names)| names[0]).collect();
        return Err(format!("`{name}` is no scalar type. Use one of {}", known.join(", ")));
    };
    Ok(element_of(scalar))
}

pub(super) fn element_of(scalar: Scalar) -> Element {
    let name = SCALARS.iter().find(|it| it.0 == scalar).map_or("void*", |(_, names)| names[0]);
    let size = scalar.size();
    Element { name: name.into(), size, align: size, scalars: vec![(0, scalar)] }
}

/// The bytes of an element: of the type that is given, or else of the parameter's.
fn element_size(array: &Array, setting: &Buffer, named: &Named, drafts: &[Draft]) -> u64 {
    let parameters =
        drafts.iter().flat_map(|draft| draft.kernel.parameters.iter().zip(&draft.arguments));
    let mut own = parameters.filter(|(it, argument)| {
        Some(&it.name) == named.parameter.as_ref() && argument.array == Some(named.array)
    });
    // A buffer has the type of the first pointer to it, which a later kernel may not share.
    match own.next().map(|(parameter, _)| (&parameter.kind, parameter.span == array.declared)) {
        Some((warplens_ir::ParameterKind::Pointer { element, .. }, false))
            if setting.element.is_none() =>
        {
            element.size.max(1).into()
        }
        _ => array.element.size.into(),
    }
}

/// Sets the buffer's size, and where its pointers start.
fn place(
    workload: &mut Workload,
    setting: &Buffer,
    named: &Named,
    drafts: &mut [Draft],
) -> Result<(), String> {
    let array = &mut workload.arrays[named.array as usize];
    let size = element_size(array, setting, named, drafts);
    if setting.count.is_some_and(|count| setting.offset > count) {
        return Err(format!(
            "the pointer would start at {}, past the buffer's end",
            setting.offset
        ));
    }
    let bytes =
        setting.count.map(|count| count.saturating_mul(size)).filter(|_| array.tiling.is_none());
    if bytes.is_some_and(|bytes| bytes > limits::BUFFER_BYTES) {
        return Err(format!("a buffer is limited to {} bytes", limits::BUFFER_BYTES));
    }
    // A variable has the size that it was declared with.
    let is_variable = !array.extents.is_empty() && array.bytes.is_some();
    array.bytes = bytes.filter(|_| !is_variable).or(array.bytes);
    let offset = setting.offset.saturating_mul(size).min(limits::BUFFER_BYTES);
    for Draft { arguments, values, .. } in drafts {
        for (argument, value) in
            arguments.iter_mut().zip(values).filter(|(it, _)| it.array == Some(named.array))
        {
            let is_named = named.parameter.as_ref() == Some(&argument.name);
            if bytes.is_some() {
                argument.origin = Origin::Given;
            }
            if offset != 0 && (is_named || setting.name == array.name)
                || bytes.is_some() && is_named
            {
                (*value, array.start) = (offset, offset as i64);
            }
        }
    }
    Ok(())
}

/// Points a parameter into another buffer.
fn alias(
    workload: &mut Workload,
    setting: &Buffer,
    owner: &str,
    named: &mut Named,
    drafts: &mut [Draft],
) -> Result<(), Errors> {
    let owner = find(owner, setting, workload, drafts)?.array;
    if named.parameter.is_none()
        || setting.count.is_some()
        || setting.fill.is_some()
        || setting.data.is_some()
    {
        let why =
            "only a parameter can lie within another buffer, whose size and contents it then has";
        return Err(refusal(workload, setting, why.into()));
    }
    let size = element_size(&workload.arrays[named.array as usize], setting, named, drafts);
    let offset = setting.offset.saturating_mul(size).min(limits::BUFFER_BYTES);
    for Draft { arguments, values, .. } in drafts {
        for (argument, value) in arguments.iter_mut().zip(values) {
            if named.parameter.as_ref() == Some(&argument.name)
                && argument.array == Some(named.array)
            {
                (argument.array, argument.origin, *value) = (Some(owner), Origin::Given, offset);
            }
        }
    }
    named.array = owner;
    Ok(())
}

fn give_contents(
    workload: &mut Workload,
    setting: &Buffer,
    position: usize,
    threads: u64,
) -> Result<(), Errors> {
    let array = &mut workload.arrays[position];
    array.given_as.push(setting.name.clone());
    if let Some(values) = &setting.data {
        (array.fill, array.has_unknown_values) = (None, false);
        return data::fill(array, values).map_err(|why| refusal(workload, setting, why));
    }
    if let Some(formula) = &setting.fill {
        let span = workload.text.add_setting(SettingName::Fill(setting.name.clone()), formula);
        let count = array.scalar_count().unwrap_or(threads).min(limits::BUFFER_BYTES);
        array.contents = fill::contents(&workload.text, span, count)?;
        (array.fill, array.has_unknown_values) = (Some(formula.clone()), false);
    }
    Ok(())
}
