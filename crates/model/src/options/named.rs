//! The options that are given once for each name: arguments, defines, headers and buffers.

use alloc::{format, vec::Vec};

use super::{
    choice::{choice_named, name_of},
    error::{BadItem, Cause, expected},
    list::words,
    tensor_map,
    value::Value,
};
use crate::{Buffer, Cuda, Data, Header, Setting, limits::MAX_NAMES};

/// Splits `a=1, b=f(x, y) c = 3` before each name that is being given a value.
pub fn assignments(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c == ',' || c == ';' || c.is_whitespace();
    // As in `image.size[0]` and `d_sum#1`.
    let is_in_name = |c: char| c.is_alphanumeric() || "_.[]#".contains(c);
    let mut items = Vec::new();
    let mut start = 0;
    for (equals, _) in text.match_indices('=').skip(1) {
        let before = text[start..equals].trim_end();
        let before_name = before.trim_end_matches(is_in_name);
        let is_assigned = before_name.len() < before.len() && !text[equals..].starts_with("==");
        if is_assigned && before_name.ends_with(is_separator) {
            items.push(before_name);
            start += before_name.len();
        }
    }
    items.push(&text[start..]);
    items.into_iter().map(|item| item.trim_matches(is_separator)).collect()
}

pub(super) fn name_and_value<'a>(
    text: &'a str,
    form: &'static str,
) -> Result<(&'a str, &'a str), BadItem<'a>> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    parts.filter(|(name, value)| !name.is_empty() && !value.is_empty()).ok_or(expected(form, text))
}

pub(super) fn check_room(names: usize, name: &str) -> Result<(), BadItem<'_>> {
    let too_many = BadItem { cause: Cause::TooManyNames(MAX_NAMES), item: name };
    if names < MAX_NAMES { Ok(()) } else { Err(too_many) }
}

/// The last value given to a name wins.
fn assign<'a>(settings: &mut Vec<Setting>, name: &'a str, value: &str) -> Result<(), BadItem<'a>> {
    check_room(settings.len(), name)?;
    match settings.iter_mut().find(|setting| setting.name == name) {
        Some(setting) => setting.value = value.into(),
        None => settings.push(Setting::new(name, value)),
    }
    Ok(())
}

fn buffer<'a, 'b>(cuda: &'b mut Cuda, name: &'a str) -> Result<&'b mut Buffer, BadItem<'a>> {
    check_room(cuda.buffers.len(), name)?;
    let known = cuda.buffers.iter().position(|buffer| buffer.name == name);
    let at = known.unwrap_or_else(|| {
        cuda.buffers.push(Buffer { name: name.into(), ..Buffer::default() });
        cuda.buffers.len() - 1
    });
    Ok(&mut cuda.buffers[at])
}

pub(super) fn set_args<'a>(args: &mut Vec<Setting>, text: &'a str) -> Result<(), BadItem<'a>> {
    for item in assignments(text) {
        let (name, value) = name_and_value(item, "NAME=VALUE")?;
        assign(args, name, value)?;
    }
    Ok(())
}

type Setter = for<'a> fn(&mut Cuda, &'a str) -> Result<(), BadItem<'a>>;

/// The options that only a CUDA file has. The plural names suit HTML, where none can repeat.
pub(super) fn cuda_setter(name: &str) -> Option<Setter> {
    Some(match name {
        "define" | "D" => set_define,
        "defines" => |cuda, text| words(text).iter().try_for_each(|word| set_define(cuda, word)),
        "header" => set_header,
        "buffer" | "buffers" => set_buffers,
        "fill" | "fills" => set_fills,
        "data" => set_data,
        "dump" => set_dumps,
        "tensor-map" | "tensor-maps" => tensor_map::set,
        _ => return None,
    })
}

fn set_define<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if !name.trim().starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Err(expected("NAME or NAME=VALUE", text));
    }
    assign(&mut cuda.defines, name.trim(), value)
}

fn set_header<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    let (name, text) = text.split_once('=').ok_or(expected("NAME=TEXT", text))?;
    cuda.headers.push(Header { name: name.into(), text: text.into() });
    Ok(())
}

fn set_buffers<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    for item in assignments(text) {
        let (name, value) = name_and_value(item, "NAME=COUNT, then +OFFSET or :TYPE if wanted")?;
        let (size, element) =
            value.split_once(':').map_or((value, None), |(size, element)| (size, Some(element)));
        let (count, offset) = size.split_once('+').unwrap_or((size, "0"));
        let buffer = buffer(cuda, name)?;
        buffer.element = element.map(|element| element.trim().into());
        buffer.within = count.strip_prefix('@').map(|owner| owner.trim().into());
        let is_counted = buffer.within.is_none() && !(count.is_empty() && element.is_some());
        buffer.count = if is_counted { Value::parse(count)? } else { None };
        buffer.offset = Value::parse(offset)?;
    }
    Ok(())
}

fn set_fills<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    for item in assignments(text) {
        let (name, fill) = name_and_value(item, "NAME=EXPR")?;
        if fill.starts_with('@') {
            return Err(BadItem { cause: Cause::FileNotRead, item: fill });
        }
        let buffer = buffer(cuda, name)?;
        (buffer.fill, buffer.data) = (Some(fill.into()), None);
    }
    Ok(())
}

fn set_data<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    const FORM: &str = "NAME=TYPE:BASE64";
    let (name, value) = name_and_value(text, FORM)?;
    let parts = value.split_once(':');
    let data = parts.and_then(|(scalar, bytes)| Data::from_base64(choice_named(scalar)?, bytes));
    let data = data.ok_or(expected(FORM, text))?;
    let buffer = buffer(cuda, name)?;
    (buffer.fill, buffer.data) = (None, Some(data));
    Ok(())
}

fn set_dumps<'a>(cuda: &mut Cuda, text: &'a str) -> Result<(), BadItem<'a>> {
    let names = words(text);
    if names.is_empty() || names.contains(&"") {
        return Err(expected("a buffer's name", text));
    }
    names.into_iter().try_for_each(|name| buffer(cuda, name).map(|buffer| buffer.dump = true))
}

pub(super) fn push_pair(options: &mut Vec<Setting>, option: &str, name: &str, value: &str) {
    options.push(Setting::new(option, &format!("{name}={value}")));
}

pub(super) fn list_cuda(cuda: &Cuda, options: &mut Vec<Setting>) {
    for header in &cuda.headers {
        push_pair(options, "header", &header.name, &header.text);
    }
    for define in &cuda.defines {
        push_pair(options, "define", &define.name, &define.value);
    }
    for map in &cuda.tensor_maps {
        push_pair(options, "tensor-map", &map.name, &tensor_map::show(map));
    }
    for Buffer { name, element, within, count, offset, fill, data, dump } in &cuda.buffers {
        let mut size = within.as_ref().map_or(count.show(), |owner| format!("@{owner}"));
        if *offset != 0 && !size.is_empty() {
            size += &format!("+{offset}");
        }
        size.extend(element.iter().flat_map(|element| [":", element]));
        if !size.is_empty() {
            push_pair(options, "buffer", name, &size);
        }
        if let Some(fill) = fill {
            push_pair(options, "fill", name, fill);
        }
        if let Some(data) = data {
            let value = format!("{}:{}", name_of(data.scalar), data.base64());
            push_pair(options, "data", name, &value);
        }
        if *dump {
            options.push(Setting::new("dump", name));
        }
    }
}
