//! In each test, the simulator gives every allowed outcome and no forbidden one.

use warplens_litmus::{Fences, Program, Shape, Test, Variant};

use crate::search::{Found, Mismatch, compare, explored, listed};

#[track_caller]
fn assert_exact(tests: Vec<Test>, search: fn(&Program) -> Found) {
    let mismatch = |Test { name, program, .. }: Test| {
        let mismatch = compare(&program, &search(&program));
        (mismatch != Mismatch::default()).then(|| format!("{name}: {mismatch:?}"))
    };
    let mismatches: Vec<_> = tests.into_iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

fn variants_of(names: &[&str]) -> Vec<Test> {
    let shape = |name: &&str| Shape::ALL.iter().find(|shape| shape.name == *name).expect(name);
    names.iter().map(shape).flat_map(|shape| shape.variants().map(|it| shape.test(it))).collect()
}

#[test]
fn the_list_of_schedules_has_the_outcomes_of_the_manuals_tests() {
    assert_exact(Test::fixed(), listed);
}

#[test]
fn the_list_of_schedules_has_the_outcomes_of_each_shape() {
    let variants = [Variant::FIRST, Variant { fences: Fences::Sequential, ..Variant::FIRST }];
    let tests = Shape::ALL.iter().flat_map(|shape| variants.map(|it| shape.test(it)));
    assert_exact(tests.collect(), listed);
}

#[test]
fn message_passing() {
    assert_exact(variants_of(&["mp", "mp-plain"]), explored);
}

#[test]
fn store_and_load_buffering() {
    assert_exact(variants_of(&["sb", "lb"]), explored);
}

#[test]
fn coherence() {
    assert_exact(variants_of(&["corr", "cowr", "corw", "coww"]), explored);
}

#[test]
fn orders_of_writes() {
    assert_exact(variants_of(&["2-2w", "s", "r"]), explored);
}

#[test]
fn three_threads() {
    assert_exact(variants_of(&["wrc", "isa2"]), explored);
}

#[test]
fn four_threads() {
    assert_exact(variants_of(&["iriw"]), explored);
}
