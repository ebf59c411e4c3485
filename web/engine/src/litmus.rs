//! Litmus tests: opening one, knowing it again, and what its axioms say.

use std::collections::BTreeSet;

use warplens_litmus::{
    Access, Fences, Outcome, Placement, Scope, Shape, Test, Variant, allowed, interleaved,
};
use warplens_model::{Failure, Problem, Program, Report, Scenario};
use warplens_view::{Choice, Ending, Litmus, Menu, Verdict};

const FILE_ENDING: &str = ".cu";

pub fn open(name: &str) -> Result<Scenario, Failure> {
    let unknown = || Problem::new(format!("there is no litmus test “{name}”"));
    Ok(scenario_of(&Test::named(name).ok_or_else(unknown)?))
}

/// The file is named after the test, so that links, drafts and the history all keep it.
fn scenario_of(test: &Test) -> Scenario {
    let mut scenario = test.scenario();
    if let Program::Cuda(cuda) = &mut scenario.program {
        cuda.name = Some([&test.name, FILE_ENDING].concat());
    }
    scenario
}

/// The test that a scenario runs. The file's name only says which one to compare it with, so
/// an edited test is no longer taken for what was measured.
pub fn recognise(scenario: &Scenario) -> Option<Test> {
    let Program::Cuda(cuda) = &scenario.program else { return None };
    let test = Test::named(cuda.name.as_ref()?.strip_suffix(FILE_ENDING)?)?;
    let own = scenario_of(&test);
    let is_same = (&own.program, own.grid, own.block, &own.args)
        == (&scenario.program, scenario.grid, scenario.block, &scenario.args);
    is_same.then_some(test)
}

pub fn key(outcome: &Outcome) -> String {
    outcome.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}

pub fn describe(scenario: &Scenario, report: &Report) -> Option<Litmus> {
    let test = recognise(scenario)?;
    let program = &test.program;
    let thread = |at: usize| {
        let block = format!("Block {}", program.threads[at].block);
        let is_shared = program.blocks() < program.threads.len();
        let warp = if is_shared { format!(", warp {}", program.warp_of(at)) } else { "".into() };
        (block + &warp, program.listing(at))
    };
    Some(Litmus {
        menus: menus(&test.name),
        threads: (0..program.threads.len()).map(thread).collect(),
        question: program.describe(test.question.iter().copied()),
        endings: endings(&test, program.outcome(&report.buffers))?,
        name: test.name,
    })
}

/// Those that are allowed, and those that only the test's orders and fences forbid.
fn endings(test: &Test, shown: Option<Outcome>) -> Option<Vec<Ending>> {
    let program = &test.program;
    let (interleaved, permitted) = (interleaved(program), allowed(program).ok()?);
    let mut all: BTreeSet<Outcome> = allowed(&program.unordered()).ok()?;
    all.extend(permitted.iter().cloned().chain(shown.clone()));
    if !all.iter().any(|outcome| test.asks_about(outcome)) {
        let asked = |observed| test.question.iter().find(|it| it.0 == observed).map(|it| it.1);
        all.extend(program.observed().into_iter().map(asked).collect::<Option<Outcome>>());
    }
    let ending = |outcome: &Outcome| Ending {
        key: key(outcome),
        words: program.describe(program.observed().into_iter().zip(outcome.clone())),
        verdict: match (interleaved.contains(outcome), permitted.contains(outcome)) {
            (true, _) => Verdict::Interleaved,
            (false, true) => Verdict::Weak,
            (false, false) => Verdict::Forbidden,
        },
        is_asked: test.asks_about(outcome),
        is_shown: shown.as_ref() == Some(outcome),
    };
    let mut endings: Vec<_> = all.iter().map(ending).collect();
    endings.sort_by_key(|ending| (!ending.is_asked, ending.verdict));
    Some(endings)
}

fn menus(name: &str) -> Vec<(String, Menu)> {
    let menu = |label: &str, choices: Vec<(String, &str)>| {
        let choice = |(value, label): (String, &str)| Choice { value, label: label.into() };
        let choices = choices.into_iter().map(choice).collect();
        (label.into(), Menu { chosen: name.into(), choices })
    };
    let varied = Shape::parse(name);
    let variant = varied.map_or(Variant::FIRST, |(_, variant)| variant);
    let shapes = Shape::ALL.iter().map(|shape| {
        let fences = if shape.takes(variant.fences) { variant.fences } else { Fences::None };
        (shape.name_of(Variant { fences, ..variant }), shape.title)
    });
    let fixed = Test::fixed().into_iter().map(|test| (test.name, test.title));
    let mut menus = vec![menu("Test", shapes.chain(fixed).collect())];
    let Some((shape, _)) = varied else { return menus };

    let access = |access| (shape.name_of(Variant { access, ..variant }), access_label(access));
    let fences = |fences| (shape.name_of(Variant { fences, ..variant }), fences_label(fences));
    let scope = |scope| (shape.name_of(Variant { scope, ..variant }), scope_label(scope));
    let placement =
        |placement| (shape.name_of(Variant { placement, ..variant }), placement_label(placement));
    menus.extend([
        menu("Accesses", Access::ALL.map(access).into()),
        menu("Fences", Fences::ALL.into_iter().filter(|it| shape.takes(*it)).map(fences).collect()),
        menu("Threads", Placement::ALL.map(placement).into()),
    ]);
    menus.extend(variant.has_scope().then(|| menu("Scope", Scope::ALL.map(scope).into())));
    menus
}

fn access_label(access: Access) -> &'static str {
    match access {
        Access::Weak => "plain (weak)",
        Access::Volatile => "volatile",
        Access::Relaxed => "relaxed",
        Access::ReleaseAcquire => "release and acquire",
    }
}

fn fences_label(fences: Fences) -> &'static str {
    match fences {
        Fences::None => "none",
        Fences::AcquireRelease => "fence.acq_rel",
        Fences::Sequential => "fence.sc",
        Fences::FirstOnly => "fence.sc, first only",
        Fences::LastOnly => "fence.sc, last only",
    }
}

fn scope_label(scope: Scope) -> &'static str {
    match scope {
        Scope::Block => "block (.cta)",
        Scope::Cluster => "cluster",
        Scope::Device => "device (.gpu)",
        Scope::System => "system (.sys)",
    }
}

fn placement_label(placement: Placement) -> &'static str {
    match placement {
        Placement::Blocks => "in different blocks",
        Placement::Cluster => "in one cluster",
        Placement::Warps => "in one block",
    }
}
