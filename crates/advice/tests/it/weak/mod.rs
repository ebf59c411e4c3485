//! Runs in which accesses pass each other. The litmus tests of the PTX model are in `web/litmus`.

mod idioms;
mod older_cards;
mod race_free;

use std::collections::BTreeSet;

use warplens_advice::*;

use crate::support::*;

pub fn dumping(source: &str, blocks: u32, threads: u32, scalars: u64) -> Scenario {
    let out = Buffer { name: "out".into(), count: Some(scalars), dump: true, ..Buffer::default() };
    as_written(source).launch([blocks, 1], [threads, 1]).file(|it| it.buffers.push(out))
}

pub fn search(scenario: &Scenario) -> Outcomes {
    let mut run = ScheduleRun::new(scenario).unwrap_or_else(|failure| panic!("{failure:#?}"));
    run.run(u64::MAX);
    run.result()
}

pub fn values(outcome: &Outcome) -> Vec<i64> {
    outcome.buffers["out"].iter().map(|it| it.to_f64() as i64).collect()
}

/// Two blocks of one thread, with `x` and `y` as `volatile` flags and `a` and `b` as plain ones.
fn pair(first: &str, second: &str) -> Scenario {
    let source = format!(
        "__global__ void k(int* a, int* b, int* out) {{
            volatile int *x = a, *y = b;
            if (blockIdx.x == 0) {{ {first} }}
            else {{ {second} }}
        }}"
    );
    dumping(&source, 2, 1, 2)
}

fn weak_values(scenario: &Scenario) -> BTreeSet<Vec<i64>> {
    let found = search(scenario);
    assert!(found.exhaustive, "{}", found.summary);
    found.outcomes.iter().filter(|it| it.execution.is_some()).map(values).collect()
}

const SEND: &str = "*x = 1; *y = 1;";
const RECEIVE: &str = "int flag = *y, data = *x; out[0] = flag; out[1] = data;";

#[test]
fn a_weak_outcome_names_the_store_and_the_load_that_passed_it() {
    let scenario = pair(SEND, RECEIVE);
    let found = search(&scenario);
    let weak: Vec<_> = found.outcomes.iter().filter(|it| it.execution.is_some()).collect();
    assert_eq!((found.outcomes.len(), weak.len(), values(weak[0])), (4, 1, vec![1, 0]));
    let Execution { deeds, overtakings } = weak[0].execution.as_ref().unwrap();
    let [overtaking] = &overtakings[..] else { panic!("{overtakings:#?}") };
    let told = |at: u32| {
        let deed = &deeds[at as usize];
        (deed.kind, deed.block, deed.element.as_str(), deed.place.line)
    };
    assert_eq!(told(overtaking.slow), (DeedKind::Store, 0, "a[0]", 3));
    assert_eq!(told(overtaking.fast), (DeedKind::Load, 1, "a[0]", 4));
}

#[test]
fn every_outcome_comes_back_from_its_link() {
    let load_buffering = pair("int r = *x; *y = 1; out[0] = r;", "int r = *y; *x = 1; out[1] = r;");
    for scenario in [pair(SEND, RECEIVE), load_buffering] {
        for outcome in search(&scenario).outcomes {
            let mut replay = scenario.clone();
            outcome.apply(&mut replay);
            let report =
                Link::decode(&Link::from(replay).encode()).unwrap().scenario.unwrap().report();
            assert_eq!(
                (&report.buffers, &report.execution),
                (&outcome.buffers, &outcome.execution)
            );
            let is_told = report.findings.iter().any(|it| it.kind == Kind::Reordered);
            assert_eq!(is_told, outcome.execution.is_some());
        }
    }
}

#[test]
fn a_load_may_be_late_though_its_value_is_noted_at_once() {
    let scenario = pair("out[0] = *x; *y = 1;", "out[1] = *y; *x = 1;");
    assert_eq!(weak_values(&scenario), [vec![1, 1]].into());
}

#[test]
fn a_value_does_not_come_out_of_thin_air() {
    let copy = pair("int r = *x; *y = r; out[0] = r;", "int r = *y; *x = 1; out[1] = r;");
    assert_eq!(weak_values(&copy), [vec![1, 1]].into());
    let both =
        pair("int r = *x; if (r) *y = 1; out[0] = r;", "int r = *y; if (r) *x = 1; out[1] = r;");
    assert_eq!(search(&both).outcomes.iter().map(values).collect::<Vec<_>>(), [[0, 0]]);
}

#[test]
fn lanes_of_one_warp_pass_messages_no_better() {
    let source = format!(
        "__global__ void k(volatile int* x, volatile int* y, int* out) {{
            if (threadIdx.x == 0) {{ {RECEIVE} }} else {{ {SEND} }}
        }}"
    );
    assert_eq!(weak_values(&dumping(&source, 1, 2, 2)), [vec![1, 0]].into());
}

#[test]
fn a_wait_that_counts_its_turns_still_ends() {
    let receive = "int turns = 0; while (!*y) turns++; out[0] = turns >= 0; out[1] = *x;";
    let found = search(&pair(receive, SEND));
    assert_eq!(
        found.outcomes.iter().map(values).collect::<BTreeSet<_>>(),
        [vec![1, 0], vec![1, 1]].into()
    );
}

#[test]
fn choices_for_another_program_give_an_allowed_run_or_a_message() {
    let fenced = pair(
        "*x = 1; __threadfence(); *y = 1;",
        &RECEIVE.replace(", data", "; __threadfence(); int data"),
    );
    for code in 0..81 {
        let reorder = [1, 3, 9, 27].map(|place| code / place % 3 * 2 + code % 2).into();
        let report = Scenario { schedule: Schedule::Weak, reorder, ..fenced.clone() }.report();
        let out: Vec<_> = report.buffers["out"].iter().map(|it| it.to_f64()).collect();
        assert!(out != [1.0, 0.0] && report.complete, "{code}");
    }
}
