//! A scenario as options by name. The command line, readable links, the attributes of
//! `<warp-lens>` and mdBook blocks all use these names and these forms of value.
//!
//! ```
//! use warplens_model::{Scenario, options};
//!
//! let mut scenario = Scenario::expr("idx * stride");
//! options::set(&mut scenario, "block", "32,8").unwrap();
//! options::set(&mut scenario, "arg", "stride=2").unwrap();
//! assert_eq!(scenario.block, Some([32, 8, 1]));
//! ```

mod choice;
mod error;
mod list;
mod named;
mod tensor_map;
mod value;

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::fmt::Display;

pub use choice::{choice_named, name_of, names_of};
pub use error::{Cause, ValueError};
pub use list::values;
pub use named::assignments;
pub(crate) use value::Field;

use self::error::{BadItem, shortened};
use crate::{Cuda, Expression, Lanes, Place, Problem, Program, Scenario, Setting, SettingName};

/// The sample that leaves no block out. As an option's value it is `all`.
pub const ALL_BLOCKS: u32 = u32::MAX;

/// The field that an option sets, if the scenario's kind of program has it.
type Locate = fn(&mut Scenario) -> Option<&mut dyn Field>;

macro_rules! field {
    ($($kind:ident)|+ => $field:ident) => {
        |scenario| match &mut scenario.program {
            $(Program::$kind(program) => Some(&mut program.$field),)+
            _ => None,
        }
    };
    ($($path:ident).+) => { |scenario| Some(&mut scenario.$($path).+) };
}

/// The options that hold one value, in the order in which links have them.
const FIELDS: &[(&str, Locate)] = &[
    ("expr", field!(Expr => index)),
    ("offsets", field!(Lanes => offsets)),
    ("source", field!(Cuda => source)),
    ("arch", field!(arch)),
    ("dlcm", field!(dlcm)),
    ("bank-size", field!(bank_size)),
    ("l1-kb", field!(l1_kb)),
    ("type", field!(Expr => element)),
    ("width", field!(Lanes => width)),
    ("space", field!(Expr | Lanes => space)),
    ("op", field!(Expr | Lanes => op)),
    ("if", field!(Expr => condition)),
    ("then-write", field!(Expr => then_write)),
    ("file", field!(Cuda => name)),
    ("kernel", field!(Cuda => kernel)),
    ("shared", field!(Cuda => shared)),
    ("grid", field!(grid)),
    ("block", field!(block)),
    ("cluster", field!(Cuda => cluster)),
    ("accesses", field!(accesses)),
    ("sms", field!(sms)),
    ("registers", field!(registers)),
    ("schedule", field!(schedule)),
    ("seed", field!(seed)),
    ("turns", field!(turns)),
    ("reorder", field!(reorder)),
    ("sample", field!(sample)),
    ("max-instructions", field!(budget.instructions)),
    ("max-memory", field!(budget.memory_bytes)),
    ("max-output", field!(budget.output_bytes)),
];

/// The empty program that an option starts: `expr`, `offsets` and `source` each start one.
pub(crate) fn program_started_by(name: &str) -> Option<Program> {
    match name {
        "expr" => Some(Program::Expr(Expression::default())),
        "offsets" => Some(Program::Lanes(Lanes::default())),
        "source" => Some(Program::Cuda(Cuda::default())),
        _ => None,
    }
}

pub(crate) fn exists(name: &str) -> bool {
    FIELDS.iter().any(|(known, _)| *known == name)
        || matches!(name, "arg" | "args")
        || named::cuda_setter(name).is_some()
}

pub(crate) fn problem(name: &str, cause: &(impl Display + ?Sized)) -> Problem {
    let name = shortened(name);
    let mut problem = Problem::new(format!("option `{name}`: {cause}"));
    problem.place = Place::in_setting(SettingName::Option(name.to_string()));
    problem
}

/// Sets one option. `arg`, `define`, `header`, `buffer`, `fill`, `dump` and `tensor-map` add to what
/// is there.
pub fn set(scenario: &mut Scenario, name: &str, value: &str) -> Result<(), Problem> {
    try_set(scenario, name, value).map_err(|cause| problem(name, &cause))
}

/// As [`set`], for a caller that names the option in its own way.
pub fn try_set(scenario: &mut Scenario, name: &str, value: &str) -> Result<(), ValueError> {
    let program = match scenario.program {
        Program::Expr(_) => "an expression",
        Program::Lanes(_) => "lane offsets",
        Program::Cuda(_) => "a CUDA file",
    };
    if name == "sample" && value.trim().eq_ignore_ascii_case("all") {
        scenario.sample = Some(ALL_BLOCKS);
        return Ok(());
    }
    let refusal = |cause| Err(BadItem { cause, item: value }.within(value));
    if let Some((_, locate)) = FIELDS.iter().find(|(known, _)| *known == name) {
        return match locate(scenario) {
            Some(field) => field.set(value),
            None => refusal(Cause::DoesNotApplyTo(program)),
        };
    }
    let outcome = match (name, named::cuda_setter(name), &mut scenario.program) {
        ("arg" | "args", ..) => named::set_args(&mut scenario.args, value),
        (_, Some(setter), Program::Cuda(cuda)) => setter(cuda, value),
        (_, Some(_), _) => return refusal(Cause::DoesNotApplyTo(program)),
        (_, None, _) => return refusal(Cause::NoSuchOption),
    };
    outcome.map_err(|bad| bad.within(value))
}

pub(crate) fn apply(mut scenario: Scenario, options: &[Setting]) -> Result<Scenario, Problem> {
    for option in options {
        set(&mut scenario, &option.name, &option.value)?;
    }
    Ok(scenario)
}

/// The options in which the scenario differs from the defaults, its program first.
pub fn list(scenario: &Scenario) -> Vec<Setting> {
    let mut copy = scenario.clone();
    let mut options = Vec::new();
    for (name, locate) in FIELDS {
        let Some(field) = locate(&mut copy) else { continue };
        // Even an empty program says which kind it is.
        if let Some(value) = field.get().or(program_started_by(name).map(|_| String::new())) {
            let is_all = *name == "sample" && scenario.sample == Some(ALL_BLOCKS);
            options.push(Setting::new(name, if is_all { "all" } else { &value }));
        }
    }
    for arg in &scenario.args {
        named::push_pair(&mut options, "arg", &arg.name, &arg.value);
    }
    if let Program::Cuda(cuda) = &scenario.program {
        named::list_cuda(cuda, &mut options);
    }
    options
}
