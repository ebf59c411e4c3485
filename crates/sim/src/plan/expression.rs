//! An index expression: every thread accesses `a[index]` once.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::{ParameterKind, Scalar};
use warplens_lang::{Action, Formulas, Indexing};
use warplens_machine::{Errors, Shape, Subject, Workload};
use warplens_model::{Argument, Expression, Number, Op, Origin, Scenario, SettingName, Space};
use warplens_passes::Accesses;
use warplens_source::{Diagnostic, Span};

use super::{
    fill,
    operation::{self, Operation},
};

pub fn plan(
    workload: &mut Workload,
    scenario: &Scenario,
    expression: &Expression,
) -> Result<(), Errors> {
    let text = &mut workload.text;
    text.subject = Subject::Expression;
    let index = text.add("expression", &expression.index);
    let [condition, written, element] = [
        (SettingName::Condition, &expression.condition),
        (SettingName::ThenWrite, &expression.then_write),
        (SettingName::Type, &expression.element),
    ]
    .map(|(setting, given)| given.as_ref().map(|given| text.add_setting(setting, given)));
    let operation = Operation::new(expression.op, expression.space)
        .and_then(|operation| check_writing(operation, written.is_some()))
        .map_err(|(setting, why)| vec![text.error_in(setting, "", why)])?;

    let sources = text.sources.clone();
    let spans: Vec<Span> =
        [Some(index), condition, written, element].into_iter().flatten().collect();
    let formulas =
        Formulas::new(&sources, &spans, workload.gpu.device.cc).map_err(|error| vec![error])?;
    let with_names = [Some(index), condition, written].into_iter().flatten();
    let scalars = free_names(workload, scenario, &formulas, with_names)?;
    let names: Vec<(String, Scalar)> =
        scalars.iter().map(|(argument, kind)| (argument.name.clone(), *kind)).collect();
    let lower = |index: Span, action: Action| {
        let mut kernel =
            formulas.indexing(&Indexing { index, condition, element, action, names: &names })?;
        warplens_passes::optimise(&mut kernel, Accesses::Written).map_err(|error| vec![error])?;
        kernel.sites.iter_mut().for_each(|site| site.span = index);
        Result::<_, Errors>::Ok(kernel)
    };

    let action =
        if operation.op.matrices().is_some() { Action::ReadRow } else { Action::ReadElement };
    let mut access = lower(index, action)?;
    let ParameterKind::Pointer { element: layout, .. } = access.parameters[0].kind.clone() else {
        unreachable!("the first parameter is the array");
    };
    if let Some(why) = operation.misfit(&layout) {
        return Err(vec![Diagnostic::new(element.unwrap_or(index), why)]);
    }
    operation.apply(&mut access, &layout, index);
    operation.add_arrays(workload, &layout, index, written.is_some());
    let phases = match written {
        Some(written) => vec![access.clone(), lower(written, Action::CopyElement)?, access],
        None => vec![access],
    };

    let given = |extents: Option<[u32; 3]>, default| {
        extents.map_or((default, Origin::Assumed), |it| (it, Origin::Given))
    };
    let shape = Shape {
        span: index,
        grid: given(scenario.grid, [1, 1, 1]),
        block: given(scenario.block, [32, 1, 1]),
        dynamic_shared: (0, Origin::Given),
        cluster: None,
    };
    phases.into_iter().try_for_each(|kernel| operation::launch(workload, kernel, shape, &scalars))
}

fn check_writing(
    operation: Operation,
    is_written: bool,
) -> Result<Operation, (SettingName, &'static str)> {
    let is_cached_load =
        operation.op == Op::Load && matches!(operation.space, Space::Global | Space::Texture);
    if is_written && !is_cached_load {
        let why = "writing and reading again needs a load from global or texture memory";
        return Err((SettingName::ThenWrite, why));
    }
    Ok(operation)
}

/// Each free name with its value and its type.
fn free_names(
    workload: &mut Workload,
    scenario: &Scenario,
    formulas: &Formulas,
    texts: impl Iterator<Item = Span>,
) -> Result<Vec<(Argument, Scalar)>, Errors> {
    let (mut scalars, mut errors, mut seen) = (Vec::new(), Errors::new(), Vec::new());
    for text in texts {
        for (name, span) in formulas.free_names(text).map_err(|error| vec![error])? {
            if seen.contains(&name) {
                continue;
            }
            seen.push(name.clone());
            let Some(setting) = scenario.args.iter().rfind(|setting| setting.name == name) else {
                let error = Diagnostic::new(span, format!("`{name}` has no value"))
                    .with_hint("give it one, as an argument");
                errors.push(Diagnostic { undefined: Some(name), ..error });
                continue;
            };
            let span =
                workload.text.add_setting(SettingName::Argument(name.clone()), &setting.value);
            let value = fill::number(&workload.text, span)?;
            let kind = match value {
                Number::Signed(value) if i32::try_from(value).is_ok() => Scalar::I32,
                Number::Float(_) => Scalar::F64,
                _ => Scalar::I64,
            };
            scalars.push((
                Argument { name, value: Some(value), origin: Origin::Given, ..Argument::default() },
                kind,
            ));
        }
    }
    if errors.is_empty() { Ok(scalars) } else { Err(errors) }
}
