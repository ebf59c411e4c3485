//! What a real card gave under stress, against what the axioms allow.

use std::collections::BTreeMap;

use serde::Deserialize;
use warplens_litmus::{Outcome, Shape, Test, allowed, interleaved};

const ROWS: &str = include_str!("../../../../tests/hardware/h100/litmus.jsonl");

#[derive(Deserialize)]
struct Row {
    test: String,
    counts: BTreeMap<String, u64>,
}

/// Each test with the outcomes that were seen.
fn measured() -> Vec<(Test, Vec<Outcome>)> {
    let rows = ROWS.lines().map(|line| serde_json::from_str::<Row>(line).unwrap());
    let mut rows: BTreeMap<_, _> = rows.map(|row| (row.test, row.counts)).collect();
    let outcome = |key: String| key.split(' ').map(|value| value.parse().unwrap()).collect();
    let with_outcomes = |test: Test| {
        let counts = rows.remove(&test.name).unwrap_or_else(|| panic!("{} has no row", test.name));
        (test, counts.into_keys().map(outcome).collect())
    };
    let tests = Test::all().into_iter().map(with_outcomes).collect();
    assert_eq!(rows.into_keys().next(), None, "a row is of no test");
    tests
}

#[test]
fn the_card_gave_no_forbidden_outcome() {
    for (Test { name, program, .. }, seen) in measured() {
        let allowed = allowed(&program).unwrap();
        assert!(!seen.is_empty(), "{name} did not run");
        assert_eq!(seen.iter().find(|outcome| !allowed.contains(*outcome)), None, "{name}");
    }
}

/// A harness that never met a weak outcome would say nothing by meeting no forbidden one.
#[test]
fn the_stress_brought_out_weak_outcomes() {
    let measured = measured();
    for name in ["mp.relaxed.none.gpu.blocks", "sb.relaxed.none.gpu.blocks"] {
        let (test, seen) = measured.iter().find(|(test, _)| test.name == name).unwrap();
        assert!(seen.iter().any(|outcome| test.asks_about(outcome)), "{name}");
        assert!(interleaved(&test.program).iter().all(|it| seen.contains(it)), "{name}");
    }
}

/// Prints the table of docs/litmus.md, with `--nocapture`.
#[test]
fn the_card_gave_a_weak_outcome_of_each_shape_with_two_locations() {
    let mut shapes = BTreeMap::<_, [usize; 3]>::new();
    for (test, seen) in measured() {
        let shape = Shape::parse(&test.name).map_or("fixed", |(shape, _)| shape.name);
        let [tests, permitted, given] = shapes.entry(shape).or_default();
        *tests += 1;
        *permitted +=
            usize::from(allowed(&test.program).unwrap().iter().any(|it| test.asks_about(it)));
        *given += usize::from(seen.iter().any(|it| test.asks_about(it)));
    }
    for (shape, [tests, permitted, given]) in shapes {
        println!("{shape}: {tests} tests, allowed in {permitted}, seen in {given}");
        assert!(given > 0 || shape.starts_with("co"), "{shape}");
    }
}
