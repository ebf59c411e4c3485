//! The flags that describe a scenario. Their names and values are `warplens_model::options`'s.

use std::{env, fmt, path::PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValuesParser, value_parser};
use serde::de::{self, DeserializeOwned, value::StrDeserializer};
use warplens_model::{Accesses, Dlcm, Kind, Problem, Scenario, Schedule, Setting, options};

/// Flags that are listed together. Each has a name, a placeholder for its value, and its help.
pub struct Group(&'static str, &'static [(&'static str, &'static str, &'static str)]);

#[rustfmt::skip]
mod groups {
    use super::Group;

    pub const DEVICE: Group = Group("Device", &[
        ("arch", "A", "A generation (cc1.0 to cc1.3, fermi to hopper), a compute capability (sm_35, 3.5) or a card [default: hopper]"),
        ("dlcm", "MODE", "L1 on (ca) or off (cg) for global loads"),
        ("bank-size", "4|8", "Kepler's bank mode"),
        ("l1-kb", "KB", "Fermi's and Kepler's split: the kilobytes that go to L1"),
        ("sms", "N", "The number of SMs, if not the card's"),
    ]);

    pub const ACCESS: Group = Group("Access", &[
        ("space", "SPACE", "The memory that is accessed [default: global]"),
        ("op", "OP", "What each lane does [default: load]"),
    ]);

    pub const EXPRESSION: Group = Group("Expression", &[
        ("type", "T", "The element type [default: float]"),
        ("if", "COND", "Only threads for which it holds take part"),
        ("then-write", "EXPR", "After all threads have read, all write at this index, and all read again"),
    ]);

    pub const LANES: Group = Group("Lanes", &[
        ("offsets", "LIST", "Up to 32 byte offsets from an aligned base, with - for an inactive lane"),
        ("width", "W", "Bytes for each lane [default: 4, or 16 for ldmatrix]"),
    ]);

    pub const CUDA: Group = Group("CUDA file", &[
        ("kernel", "K", "The kernel, with its template arguments [default: the file's launches]"),
        ("shared", "BYTES", "Dynamic shared memory"),
        ("define", "NAME[=VALUE]", "Define a macro"),
        ("include", "DIR", "Look for headers there too"),
        ("buffer", "NAME=COUNT[+OFFSET]", "A pointer's allocation in elements, and how far into it the pointer starts"),
        ("fill", "NAME=EXPR", "A buffer's contents: a C expression in i, or index, random or permutation"),
        ("dump", "NAME", "Report a buffer's contents after the run"),
        ("accesses", "MODE", "Count accesses as the source has them, or as nvcc would merge them [default: written]"),
    ]);

    pub const LAUNCH: Group = Group("Launch", &[
        ("grid", "X[,Y[,Z]]", "Blocks in the grid [default for an expression: 1]"),
        ("block", "X[,Y[,Z]]", "Threads in a block [default for an expression: 32]"),
        ("arg", "NAME=VALUE", "A scalar parameter, or a free name in the expression"),
        ("registers", "N", "Registers for each thread, which can limit occupancy"),
        ("schedule", "ORDER", "Which warp runs next [default: round-robin]"),
        ("seed", "N", "The seed of --schedule seeded"),
        ("turns", "BLOCK:WARP,...", "Warps that take one step each, in this order, before the schedule begins"),
        ("sample", "BLOCKS", "Run at most this many blocks of each launch"),
    ]);

    pub const BUDGET: Group = Group("Budgets", &[
        ("max-instructions", "N", "Stop after this many warp instructions"),
        ("max-memory", "BYTES", "Stop when this much memory has been touched"),
        ("max-output", "BYTES", "Stop when this much has been printed"),
    ]);
}
pub use groups::*;

pub const ALL: &[Group] = &[DEVICE, ACCESS, EXPRESSION, LANES, CUDA, LAUNCH, BUDGET];

const SPACES: [&str; 4] = ["global", "shared", "constant", "texture"];

pub fn add(command: Command, groups: &[Group]) -> Command {
    command.args(groups.iter().flat_map(|Group(heading, flags)| {
        flags
            .iter()
            .map(|&(name, value, help)| refine(flag(name, value, help)).help_heading(*heading))
    }))
}

pub fn flag(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// Limits a flag to some names, which the help and the completions then list.
pub fn one_of(flag: Arg, names: &[&'static str]) -> Arg {
    flag.value_parser(PossibleValuesParser::new(names)).ignore_case(true)
}

fn refine(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "space" => one_of(flag, &SPACES),
        "op" => one_of(flag, names::<warplens_model::Op>()),
        "dlcm" => one_of(flag, names::<Dlcm>()),
        "schedule" => one_of(flag, names::<Schedule>()),
        "accesses" => one_of(flag, names::<Accesses>()),
        "if" | "then-write" | "offsets" => flag.allow_hyphen_values(true),
        "define" => flag.short('D').action(ArgAction::Append),
        "include" => flag.short('I').action(ArgAction::Append).value_parser(value_parser!(PathBuf)),
        "arg" | "buffer" | "fill" | "dump" => flag.action(ArgAction::Append),
        _ => flag.allow_negative_numbers(true),
    }
}

/// Whether a positional expression may start with a minus. It may only if some argument starts
/// with just one, since clap would otherwise take a mistyped `--flag` for the expression.
pub fn has_negative_argument() -> bool {
    env::args_os().any(|word| matches!(word.as_encoded_bytes(), [b'-', next, ..] if *next != b'-'))
}

/// Lets `--arch` name several devices.
pub fn several_devices(command: Command, help: &'static str) -> Command {
    command.mut_arg("arch", |arch| {
        arch.action(ArgAction::Append).value_delimiter(',').value_name("A,...").help(help)
    })
}

pub fn devices(matches: &ArgMatches) -> Vec<&str> {
    matches.get_many::<String>("arch").into_iter().flatten().map(String::as_str).collect()
}

pub fn deny() -> Arg {
    let deny = flag("deny", "KIND", "Exit with status 1 if there is such a finding");
    one_of(deny, names::<Kind>()).action(ArgAction::Append).value_delimiter(',')
}

pub fn output() -> Arg {
    let output = flag("output", "FILE", "Write to this file [default: standard output]");
    output.short('o').value_parser(value_parser!(PathBuf))
}

/// Sets every option that the command line gives.
pub fn apply(matches: &ArgMatches, scenario: &mut Scenario) -> Result<(), Problem> {
    for Setting { name, value, .. } in given(matches) {
        options::try_set(scenario, &name, &value).map_err(|cause| {
            let mut problem = Problem::new(format!("option `--{name}`: {cause}"));
            problem.place.file = Some(format!("--{name}"));
            problem
        })?;
    }
    Ok(())
}

fn given(matches: &ArgMatches) -> Vec<Setting> {
    let names = ALL.iter().flat_map(|group| group.1).map(|&(name, ..)| name);
    // A command has only some of the flags, and `-I`, which is no option, holds paths.
    let values = |name| matches.try_get_many::<String>(name).ok().flatten().into_iter().flatten();
    names.flat_map(|name| values(name).map(move |value| Setting::new(name, value))).collect()
}

/// The value of a flag that is [`one_of`] an enum's [`names`].
pub fn choice<T: DeserializeOwned>(matches: &ArgMatches, name: &str) -> Option<T> {
    let value = matches.get_one::<String>(name)?.to_lowercase();
    T::deserialize(StrDeserializer::<Names>::new(&value)).ok()
}

/// The names of an enum's variants, which serde lists when it meets one that it does not know.
pub fn names<T: DeserializeOwned>() -> &'static [&'static str] {
    T::deserialize(StrDeserializer::<Names>::new("")).err().map_or(&[], |names| names.0)
}

#[derive(Debug)]
struct Names(&'static [&'static str]);

impl de::Error for Names {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, names: &'static [&'static str]) -> Self {
        Self(names)
    }
}

impl std::error::Error for Names {}

impl fmt::Display for Names {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(", "))
    }
}
