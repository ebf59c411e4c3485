//! The flags that describe a scenario. Their names and values are `warplens_model::options`'s.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValuesParser, value_parser};
use serde::de::DeserializeOwned;
use warplens_model::{
    Accesses, Dlcm, Schedule,
    options::{choice_named, names_of},
};

use crate::settings::Settings;

/// Flags that are listed together. Each has a name, a placeholder for its value, and its help.
pub struct Group {
    heading: &'static str,
    flags: &'static [(&'static str, &'static str, &'static str)],
}

#[rustfmt::skip]
mod groups {
    use super::Group;

    pub const DEVICE: Group = Group { heading: "Device", flags: &[
        ("arch", "A", "A generation (cc1.0 to cc1.3, fermi to blackwell), a compute capability (sm_35, 3.5) or a card; see `warplens devices` [default: hopper]"),
        ("dlcm", "MODE", "L1 on (ca) or off (cg) for global loads"),
        ("bank-size", "4|8", "Kepler's bank mode"),
        ("l1-kb", "KB", "Fermi's and Kepler's split: the kilobytes that go to L1"),
        ("sms", "N", "The number of SMs, if not the card's"),
    ] };

    pub const ACCESS: Group = Group { heading: "Access", flags: &[
        ("space", "SPACE", "The memory that is accessed [default: global]"),
        ("op", "OP", "What each lane does [default: load]"),
    ] };

    pub const EXPRESSION: Group = Group { heading: "Expression", flags: &[
        ("type", "T", "The element type [default: float]"),
        ("if", "COND", "Only threads for which it holds take part"),
        ("then-write", "EXPR", "After all threads have read, all write at this index, and all read again"),
    ] };

    pub const LANES: Group = Group { heading: "Lanes", flags: &[
        ("offsets", "LIST", "Up to 32 byte offsets from an aligned base, with - for an inactive lane"),
        ("width", "W", "Bytes for each lane [default: 4, or 16 for ldmatrix]"),
    ] };

    pub const CUDA: Group = Group { heading: "CUDA file", flags: &[
        ("kernel", "K", "The kernel, with its template arguments [default: the file's launches]"),
        ("shared", "BYTES", "Dynamic shared memory"),
        ("cluster", "X[,Y[,Z]]", "The blocks of a cluster"),
        ("tensor-map", "NAME=MAP", "A tensor map, innermost axis first, as in map=in:half:1024x512:box=64x128:swizzle=128"),
        ("define", "NAME[=VALUE]", "Define a macro"),
        ("include", "DIR", "Look for headers there too"),
        ("buffer", "NAME=COUNT[+OFFSET][:TYPE]", "A pointer's allocation in elements, how far into it the pointer starts, and its type. @OTHER for COUNT points into another buffer"),
        ("fill", "NAME=EXPR", "A buffer's contents: a C expression in i, or index, random or permutation, or @FILE (.npy, CSV or raw bytes)"),
        ("dump", "NAME", "Report a buffer's contents after the run"),
        ("accesses", "MODE", "Count accesses as the source has them, or as nvcc would merge them [default: written]"),
    ] };

    pub const LAUNCH: Group = Group { heading: "Launch", flags: &[
        ("grid", "X[,Y[,Z]]", "Blocks in the grid [default for an expression: 1]"),
        ("block", "X[,Y[,Z]]", "Threads in a block [default for an expression: 32]"),
        ("arg", "NAME=VALUE", "A scalar parameter, or a free name in the expression"),
        ("registers", "N", "Registers for each thread, which can limit occupancy"),
        ("schedule", "ORDER", "Which warp runs next [default: round-robin]"),
        ("seed", "N", "The seed of --schedule seeded or weak"),
        ("turns", "BLOCK:WARP,...", "Warps that take one step each, in this order, before the schedule begins"),
        ("reorder", "N,...", "The choices of --schedule weak, as `warplens schedules` gives them"),
        ("sample", "BLOCKS", "Run at most this many blocks of each launch, or with `all` every block"),
    ] };

    pub const BUDGET: Group = Group { heading: "Budgets", flags: &[
        ("max-instructions", "N", "Stop after this many warp instructions"),
        ("max-memory", "BYTES", "Stop when this much memory has been touched"),
        ("max-output", "BYTES", "Stop when this much has been printed"),
    ] };
}
pub use groups::*;

pub const ALL: &[Group] = &[DEVICE, ACCESS, EXPRESSION, LANES, CUDA, LAUNCH, BUDGET];

const SPACES: [&str; 4] = ["global", "shared", "constant", "texture"];

pub fn add(command: Command, groups: &[Group]) -> Command {
    command.args(groups.iter().flat_map(|Group { heading, flags }| {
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
        "op" => one_of(flag, names_of::<warplens_model::Op>()),
        "dlcm" => one_of(flag, names_of::<Dlcm>()),
        "schedule" => one_of(flag, names_of::<Schedule>()),
        "accesses" => one_of(flag, names_of::<Accesses>()),
        "if" | "then-write" | "offsets" => flag.allow_hyphen_values(true),
        "define" => flag.short('D').action(ArgAction::Append),
        "include" => flag.short('I').action(ArgAction::Append),
        name if repeats(name) => flag.action(ArgAction::Append),
        _ => flag.allow_negative_numbers(true),
    }
}

/// Whether an option may be given several times, each adding to the last.
pub fn repeats(name: &str) -> bool {
    matches!(name, "arg" | "buffer" | "define" | "dump" | "fill" | "include" | "tensor-map")
}

/// Whether `run` has such an option.
pub fn describes_cuda(name: &str) -> bool {
    names_in(&[DEVICE, CUDA, LAUNCH, BUDGET]).any(|known| known == name)
}

fn names_in(groups: &[Group]) -> impl Iterator<Item = &'static str> {
    groups.iter().flat_map(|group| group.flags).map(|&(name, ..)| name)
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

pub fn verbose(help: &'static str) -> Arg {
    switch("verbose", help).short('v')
}

pub fn output() -> Arg {
    let output = flag("output", "FILE", "Write to this file [default: standard output]");
    output.short('o').value_parser(value_parser!(PathBuf))
}

/// Every option that the command line gives.
pub fn settings(matches: &ArgMatches) -> Settings {
    let mut settings = Settings::default();
    for name in names_in(ALL) {
        // A command has only some of the flags.
        for value in matches.try_get_many::<String>(name).ok().flatten().into_iter().flatten() {
            settings.add(name, value, Path::new(""));
        }
    }
    settings
}

/// The value of a flag that is [`one_of`] an enum's names.
pub fn choice<T: DeserializeOwned>(matches: &ArgMatches, name: &str) -> Option<T> {
    choice_named(matches.get_one::<String>(name)?)
}
