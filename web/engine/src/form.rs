//! Between the form that the user types in and the scenario that runs.

use std::ops::Range;

use warplens_model::{
    Cuda, Failure, Header, Lanes, Place, Program, Scenario, Setting, SettingName, options,
};
use warplens_view::{Form, Mode, Problem, Span, field};

use crate::words::{mentions, sentence};

pub fn to_scenario(form: &Form) -> Result<Scenario, Failure> {
    let mut scenario = Scenario::from(match form.mode() {
        Mode::Expression => Program::default(),
        Mode::Kernel => Program::Cuda(Cuda::default()),
        Mode::Lanes => Program::Lanes(Lanes::default()),
    });
    for (name, text) in form.fields() {
        let is_macro = name.starts_with(field::DEFINE) || name.starts_with(field::CONSTANT);
        let is_blank = if is_macro { text.is_empty() } else { text.trim().is_empty() };
        if is_blank && !field::is_file(name) {
            continue;
        }
        let outcome = match name.split_once(':') {
            Some(("arg" | "buffer" | "fill" | "data", own)) if !is_in_use(form, own) => continue,
            Some(("linked", own)) => {
                if let Program::Cuda(cuda) = &mut scenario.program {
                    cuda.linked.push(Header { name: own.into(), text: text.into() });
                }
                continue;
            }
            Some((family, own)) => {
                let option = if is_macro { "define" } else { family };
                let outcome = options::try_set(&mut scenario, option, &format!("{own}={text}"));
                outcome.map_err(|error| (error, 0..text.len()))
            }
            None => options::try_set(&mut scenario, name, text)
                .map_err(|error| (error.clone(), error.range)),
        };
        outcome.map_err(|(error, bytes)| at_field(name, text, bytes, error.to_string()))?;
    }
    Ok(scenario)
}

/// A problem with these bytes of a field's text.
pub fn at_field(name: &str, text: &str, bytes: Range<usize>, message: String) -> Failure {
    let before = text.get(..bytes.start).unwrap_or_default();
    let place = Place {
        line: 1 + before.matches('\n').count() as u32,
        column: 1 + before.chars().rev().take_while(|&c| c != '\n').count() as u32,
        start: bytes.start as u32,
        end: bytes.end as u32,
        ..Place::in_setting(SettingName::Option(name.into()))
    };
    warplens_model::Problem { place, ..warplens_model::Problem::new(message) }.into()
}

/// The form remembers the value of a name that has been deleted, in case it comes back.
fn is_in_use(form: &Form, name: &str) -> bool {
    let is_code = |field: &str| {
        field::is_file(field)
            || [field::INDEX, field::CONDITION, field::THEN_WRITE, field::TENSOR_MAPS]
                .contains(&field)
    };
    // A buffer or an argument may be called `image.width`, `rows[0]` or `d_idx#1`.
    let root = name.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(name);
    let is_position = root.parse::<u32>().is_ok();
    is_position || form.fields().any(|(field, text)| is_code(field) && mentions(text, root))
}

pub fn from_scenario(scenario: &Scenario) -> Form {
    let mut form = Form::default();
    for Setting { name, value, .. } in options::list(scenario) {
        match (name.as_str(), value.split_once('=')) {
            // An empty field is one that has not been filled in.
            ("define", Some((own, ""))) => form.set(&field::named(field::DEFINE, own), Some(" ")),
            ("arg" | "buffer" | "define" | "fill" | "data" | "header", Some((own, text))) => {
                form.set(&format!("{name}:{own}"), Some(text));
            }
            (field::DUMP, _) => append(&mut form, field::DUMP, ",", &value),
            ("tensor-map", _) => append(&mut form, field::TENSOR_MAPS, "; ", &value),
            _ => form.set(&name, Some(&value)),
        }
    }
    if let Program::Cuda(cuda) = &scenario.program {
        for Header { name, text } in &cuda.linked {
            form.set(&field::named(field::LINKED, name), Some(text));
        }
    }
    form
}

fn append(form: &mut Form, field: &str, separator: &str, item: &str) {
    let all = form.get(field).map_or(item.into(), |old| [old, separator, item].concat());
    form.set(field, Some(&all));
}

pub fn span(form: &Form, place: &Place) -> Span {
    let field = match (place.setting.as_ref().map(SettingName::option), place.file.as_deref()) {
        _ if matches!(place.setting, Some(SettingName::TensorMap(_))) => field::TENSOR_MAPS.into(),
        (Some((family, Some(name))), _) => format!("{family}:{name}"),
        (Some((option, None)), _) => option.into(),
        (None, None) => form.mode().main_field().into(),
        (None, Some(file)) => {
            // A dropped file has lost the folders that its `#include` names.
            let is_it =
                |(_, name): &(_, &str)| *name == file || file.ends_with(&format!("/{name}"));
            form.other_files().find(is_it).map(|(field, _)| field.into()).unwrap_or_default()
        }
    };
    let length = text_at(form, &field, place).chars().count() as u32;
    Span { field, line: place.line, column: place.column, length }
}

pub fn text_at<'a>(form: &'a Form, field: &str, place: &Place) -> &'a str {
    form.text(field).get(place.start as usize..place.end as usize).unwrap_or_default()
}

/// The field that would give a value to a name that nothing defines.
pub fn missing_field(form: &Form, name: &str) -> String {
    let as_macro = field::named(field::DEFINE, name);
    match form.mode() {
        Mode::Kernel if form.get(&as_macro).is_some() => as_macro,
        Mode::Kernel => field::named(field::CONSTANT, name),
        Mode::Expression | Mode::Lanes => field::named(field::ARG, name),
    }
}

pub fn defines(scenario: &Scenario) -> &[Setting] {
    match &scenario.program {
        Program::Cuda(cuda) => &cuda.defines,
        _ => &[],
    }
}

pub fn problems(form: &Form, failure: &Failure) -> Vec<Problem> {
    let problem = |problem: &warplens_model::Problem| Problem {
        span: span(form, &problem.place),
        message: sentence(&problem.message),
        hint: problem.hint.as_deref().map(sentence).unwrap_or_default(),
        missing: problem.undefined.as_ref().map(|name| missing_field(form, name)),
    };
    failure.errors.iter().map(problem).collect()
}
