//! A tensor map as text: `map=in:half:1024x512:box=64x128:swizzle=128`.

use alloc::{format, string::String, vec::Vec};

use super::{
    error::{BadItem, expected},
    named::{check_room, name_and_value},
    value::Value,
};
use crate::{Cuda, TensorMap};

const FORM: &str = "NAME=BUFFER:TYPE:EXTENTS:box=EXTENTS, as in map=in:float:1024x512:box=32x8";

/// One map, or several with `;` between them. The last one of a name wins.
pub(super) fn set<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    for item in text.trim().trim_end_matches(';').split(';') {
        let map = parse(item)?;
        cuda.tensor_maps.retain(|known| known.name != map.name);
        check_room(cuda.tensor_maps.len(), item)?;
        cuda.tensor_maps.push(map);
    }
    Ok(())
}

fn parse(text: &str) -> Result<TensorMap, BadItem<'_>> {
    let (name, value) = name_and_value(text, FORM)?;
    let parts: Vec<&str> = value.split(':').map(str::trim).collect();
    let [buffer, element, extents, settings @ ..] = &parts[..] else {
        return Err(expected(FORM, text));
    };
    let mut map = TensorMap {
        name: name.into(),
        buffer: (*buffer).into(),
        element: (*element).into(),
        extents: numbers(extents)?,
        ..TensorMap::default()
    };
    for &setting in settings {
        match setting.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some(("box", value)) => map.box_extents = numbers(value)?,
            Some(("strides", value)) => map.strides = numbers(value)?,
            Some(("steps", value)) => map.steps = numbers(value)?,
            Some(("swizzle", value)) => map.swizzle = Value::parse(value)?,
            Some(("offset", value)) => map.offset = Value::parse(value)?,
            Some(("fill", value @ ("nan" | "0"))) => map.fills_with_nan = value == "nan",
            _ => {
                let keys = "box=, strides=, steps=, swizzle=, offset= or fill=nan";
                return Err(expected(keys, setting));
            }
        }
    }
    if buffer.is_empty() || map.box_extents.is_empty() {
        Err(expected(FORM, text))
    } else {
        Ok(map)
    }
}

fn numbers<T: Value>(text: &str) -> Result<Vec<T>, BadItem<'_>> {
    text.split(['x', 'X', '×', ',']).map(T::parse).collect()
}

fn shown<T: Value>(numbers: &[T]) -> String {
    numbers.iter().map(T::show).collect::<Vec<_>>().join("x")
}

/// All but its name.
pub(super) fn show(map: &TensorMap) -> String {
    let TensorMap { buffer, element, swizzle, offset, .. } = map;
    let (extents, box_extents) = (shown(&map.extents), shown(&map.box_extents));
    let settings = [
        (!map.strides.is_empty()).then(|| format!(":strides={}", shown(&map.strides))),
        (!map.steps.is_empty()).then(|| format!(":steps={}", shown(&map.steps))),
        (*swizzle != 0).then(|| format!(":swizzle={swizzle}")),
        (*offset != 0).then(|| format!(":offset={offset}")),
        map.fills_with_nan.then(|| ":fill=nan".into()),
    ];
    let settings: String = settings.into_iter().flatten().collect();
    format!("{buffer}:{element}:{extents}:box={box_extents}{settings}")
}
