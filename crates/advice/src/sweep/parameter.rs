//! The things in a scenario that a sweep can vary.

use alloc::{format, string::String, string::ToString, vec::Vec};

use warplens_model::{Cuda, Failure, Launch, Number, Problem, Program, Report, Scenario, Setting};
use warplens_sim::Simulation;

use crate::text::{self, Tokens, integer};

const BLOCK_WIDTH: &str = "block.x";

/// The names that can be swept: arguments, defines, the text's integer constants, the integer
/// template arguments of the chosen kernel, and `block.x`.
pub fn parameters(scenario: &Scenario, report: &Report) -> Vec<String> {
    let arguments = report.launches.iter().flat_map(|launch| &launch.arguments);
    let integers =
        arguments.filter(|it| it.value.is_some_and(|it| !matches!(it, Number::Float(_))));
    let mut names: Vec<String> = integers.map(|argument| argument.name.clone()).collect();
    match &scenario.program {
        Program::Lanes(_) => return Vec::new(),
        Program::Cuda(cuda) => {
            names.extend(template_values(cuda).into_iter().map(|(name, _)| name));
            let defines = cuda.defines.iter().filter(|define| integer(&define.value).is_some());
            names.extend(defines.map(|define| define.name.clone()));
            let tokens = Tokens::new(&cuda.source);
            names.extend(tokens.constants().map(|(name, _)| name.into()));
        }
        _ => {}
    }
    names.push(BLOCK_WIDTH.into());
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    distinct
}

/// The scenario with one of its [`parameters`] set.
pub fn with_parameter(
    scenario: &Scenario,
    parameter: &str,
    value: i64,
) -> Result<Scenario, Failure> {
    let mut changed = scenario.clone();
    let setting = Setting::new(parameter, &value.to_string());
    if let Some(argument) = changed.args.iter_mut().find(|it| it.name == parameter) {
        *argument = setting;
        return Ok(changed);
    }
    if let Program::Cuda(cuda) = &mut changed.program
        && set_constant(cuda, &setting)
    {
        return Ok(changed);
    }
    let report = match Simulation::new(scenario) {
        Ok(simulation) => simulation.report(),
        Err(failure) => {
            if !failure.errors.iter().any(|it| it.undefined.as_deref() == Some(parameter)) {
                return Err(failure);
            }
            match &mut changed.program {
                Program::Cuda(cuda) => cuda.defines.push(setting),
                _ => changed.args.push(setting),
            }
            return Ok(changed);
        }
    };
    let known = parameters(scenario, &report);
    if !known.iter().any(|name| name == parameter) {
        let mut problem = Problem::new(format!("there is no parameter `{parameter}` to sweep"));
        problem.hint = (!known.is_empty()).then(|| format!("choose one of: {}", known.join(", ")));
        return Err(problem.into());
    }
    match report.launches.first().filter(|_| parameter == BLOCK_WIDTH) {
        Some(launch) => set_block_width(&mut changed, launch, value)?,
        None => changed.args.push(setting),
    }
    Ok(changed)
}

/// Sets a template argument, a define or a constant of the text, if there is one of this name.
fn set_constant(cuda: &mut Cuda, setting: &Setting) -> bool {
    let is_it = |name: &str| name == setting.name;
    if let Some((_, range)) = template_values(cuda).into_iter().find(|(name, _)| is_it(name)) {
        cuda.kernel.get_or_insert_default().replace_range(range, &setting.value);
    } else if let Some(define) = cuda.defines.iter_mut().find(|define| is_it(&define.name)) {
        *define = setting.clone();
    } else {
        let tokens = Tokens::new(&cuda.source);
        let named = tokens.constants().filter(|(name, _)| is_it(name));
        let edits: Vec<_> =
            named.map(|(_, at)| tokens.replace(at..at + 1, &setting.value)).collect();
        if edits.is_empty() {
            return false;
        }
        cuda.source = text::edited(&cuda.source, &edits);
    }
    true
}

/// Each integer among the chosen kernel's template arguments: its name, and its bytes in `kernel`.
fn template_values(cuda: &Cuda) -> Vec<(String, core::ops::Range<usize>)> {
    let chosen = Tokens::new(cuda.kernel.as_deref().unwrap_or(""));
    let Some(open) = chosen.find(0, "<").filter(|open| *open > 0) else { return Vec::new() };
    let source = Tokens::new(&cuda.source);
    let header = source.positions(chosen.at(open - 1)).find_map(|name| {
        let start = source.statement_start(name);
        source.find(start, "template").filter(|at| *at < name)
    });
    let Some(header) = header else { return Vec::new() };
    let pairs = source.arguments(header + 1).into_iter().zip(chosen.arguments(open));
    let values = pairs.filter(|(_, value)| integer(chosen.slice(value.clone())).is_some());
    let name = |declaration: core::ops::Range<usize>| {
        let end = source.find(declaration.start, "=").unwrap_or(usize::MAX).min(declaration.end);
        source.at(end - 1).into()
    };
    values.map(|(declaration, value)| (name(declaration), chosen.bytes(value))).collect()
}

/// A block with rows keeps its number of threads, and the grid keeps covering the same extent.
fn set_block_width(scenario: &mut Scenario, launch: &Launch, width: i64) -> Result<(), Failure> {
    let Ok(width @ 1..) = u32::try_from(width) else {
        return Err(Problem::new(format!("a block cannot be {width} threads wide")).into());
    };
    let ([x, y, z], grid) = (launch.block, launch.grid);
    let height = if y > 1 { (x * y / width).max(1) } else { 1 };
    let cover = |blocks: u32, old: u32, new| blocks.saturating_mul(old).div_ceil(new);
    scenario.block = Some([width, height, z]);
    scenario.grid = Some([cover(grid[0], x, width), cover(grid[1], y, height), grid[2]]);
    Ok(())
}

/// The values of a sweep that names none. The parameter's present value is among them.
pub(super) fn usual_values(scenario: &Scenario, parameter: &str) -> Vec<i64> {
    let name = parameter.to_ascii_lowercase();
    let launches = Simulation::new(scenario).map(|it| it.report().launches).unwrap_or_default();
    if parameter == BLOCK_WIDTH {
        let [x, y, _] = launches.first().map_or([32, 1, 1], |launch| launch.block);
        let narrowest = if y > 1 { 1 } else { 8 };
        let mut widths: Vec<i64> = (0..7).map(|doublings| narrowest << doublings).collect();
        if let Err(at) = widths.binary_search(&x.into()) {
            widths.insert(at, x.into());
        }
        return widths;
    }
    let usual = match name {
        _ if name.contains("pad") => 0..=8,
        _ if name.contains("off") || name.contains("shift") => 0..=32,
        _ => 1..=32,
    };
    match present_value(scenario, &launches, parameter).filter(|it| !usual.contains(&it.0)) {
        None => usual.collect(),
        // A template's argument is mostly a tile's size, which other sizes must divide.
        Some((value @ 33.., true)) if value % 8 == 0 => (0..6).map(|n| (value / 8) << n).collect(),
        // Alignment and banks repeat every 32 words, so these show every case.
        Some((value, _)) => {
            let first = if (0..16).contains(&value) { 0 } else { value - 16 };
            (first..=first + 32).collect()
        }
    }
}

/// The value, if it is known and not huge, and whether it is a template's argument.
fn present_value(scenario: &Scenario, launches: &[Launch], name: &str) -> Option<(i64, bool)> {
    let named = |settings: &[Setting]| integer(&settings.iter().rfind(|it| it.name == name)?.value);
    let (mut of_template, mut constant) = (None, None);
    if let Program::Cuda(cuda) = &scenario.program {
        let argument = template_values(cuda).into_iter().find(|it| it.0 == name);
        of_template = argument.and_then(|(_, at)| integer(&cuda.kernel.as_ref()?[at]));
        let tokens = Tokens::new(&cuda.source);
        let literal = tokens.constants().find(|it| it.0 == name);
        constant = named(&cuda.defines).or(literal.and_then(|it| integer(tokens.at(it.1))));
    }
    let mut arguments = launches.iter().flat_map(|launch| &launch.arguments);
    let passed =
        arguments.find(|it| it.name == name).and_then(|it| Some(it.value?.to_f64() as i64));
    let value = named(&scenario.args).or(of_template).or(constant).or(passed)?;
    (value.unsigned_abs() < 1 << 53).then_some((value, of_template.is_some()))
}
