//! The checker gives the verdicts that the PTX manual states, or that follow from its definitions.

use std::collections::BTreeSet;

use warplens_litmus::{
    Action, Program, Shape, Test, TooLarge, Value, allowed, allowed_without_foresight, interleaved,
};

fn outcomes(name: &str) -> Vec<Vec<u32>> {
    allowed(&Test::named(name).expect(name).program).unwrap().into_iter().collect()
}

fn is_allowed(name: &str) -> bool {
    let test = Test::named(name).expect(name);
    outcomes(name).iter().any(|outcome| test.asks_about(outcome))
}

#[track_caller]
fn assert_verdicts(allowed: &[&str], forbidden: &[&str]) {
    allowed.iter().for_each(|name| assert!(is_allowed(name), "{name} should be allowed"));
    forbidden.iter().for_each(|name| assert!(!is_allowed(name), "{name} should be forbidden"));
}

#[test]
fn the_manuals_tests_end_as_it_says() {
    let last_values = |name| -> BTreeSet<u32> {
        outcomes(name).iter().map(|outcome| *outcome.last().unwrap()).collect()
    };
    assert_eq!(last_values("manual-atomicity-1"), [2].into());
    assert_eq!(last_values("manual-atomicity-2"), [1, 2].into());
    assert_eq!(outcomes("manual-thin-air"), [[0, 0, 0, 0]]);
    assert_eq!(outcomes("manual-corr"), [[0, 0], [0, 1], [1, 1]]);
    assert_eq!(outcomes("manual-mp"), [[0, 0], [0, 1], [1, 1]]);
    assert_eq!(outcomes("manual-sb"), [[0, 1], [1, 0], [1, 1]]);
    assert_verdicts(&["manual-lb", "manual-sb-acq_rel", "manual-red"], &["manual-atom"]);
}

#[test]
fn release_and_acquire_patterns_synchronise_and_nothing_else_does() {
    assert_verdicts(
        &[
            "sequence-broken",
            "narrow-acquire",
            "mp.relaxed.none.sys.warps",
            "mp.weak.acq_rel.sys.warps",
        ],
        &[
            "release-then-store",
            "load-then-acquire",
            "release-acquire-fences",
            "sequence-through-red",
            "widening-scopes",
            "mp-plain.release-acquire.none.gpu.blocks",
            "mp-plain.volatile.acq_rel.gpu.blocks",
        ],
    );
    assert_verdicts(&["mp.relaxed.first.gpu.blocks", "mp.relaxed.last.gpu.blocks"], &[]);
}

#[test]
fn a_scope_serves_only_the_threads_that_it_includes() {
    for test in ["mp.release-acquire.none", "sb.relaxed.sc", "corr.relaxed.none"] {
        let named = |endings: &[&str]| -> Vec<bool> {
            endings.iter().map(|ending| is_allowed(&format!("{test}.{ending}"))).collect()
        };
        assert_eq!(named(&["cta.blocks", "cta.cluster", "cluster.blocks"]), [true; 3], "{test}");
        let wide_enough = ["cta.warps", "cluster.cluster", "gpu.blocks", "sys.blocks"];
        assert_eq!(named(&wide_enough), [false; 4], "{test}");
    }
}

#[test]
fn only_fence_sc_orders_a_store_before_a_load_or_independent_writes() {
    for shape in ["sb", "iriw", "r", "2-2w"] {
        let weaker = format!("{shape}.release-acquire.acq_rel.sys.blocks");
        assert_verdicts(&[&weaker], &[&format!("{shape}.relaxed.sc.gpu.blocks")]);
    }
    for shape in ["wrc", "isa2", "s", "lb"] {
        let relaxed = format!("{shape}.relaxed.none.gpu.blocks");
        assert_verdicts(&[&relaxed], &[&format!("{shape}.relaxed.acq_rel.gpu.blocks")]);
    }
}

#[test]
fn strong_accesses_to_one_location_are_sequentially_consistent() {
    for shape in ["corr", "cowr", "corw", "coww"] {
        let program = Test::named(&format!("{shape}.relaxed.none.gpu.blocks")).unwrap().program;
        assert_eq!(allowed(&program).unwrap(), interleaved(&program), "{shape}");
        assert!(is_allowed(&format!("{shape}.weak.none.blocks")), "{shape}");
    }
}

#[test]
fn every_interleaving_is_allowed_and_no_test_asks_about_one() {
    let tests = Test::all();
    let names: BTreeSet<_> = tests.iter().map(|test| &test.name).collect();
    assert_eq!(names.len(), tests.len());
    for Test { name, program, .. } in &tests {
        assert!(interleaved(program).is_subset(&allowed(program).unwrap()), "{name}");
    }
    for shape in Shape::ALL {
        let test = shape.test(shape.variants().next().unwrap());
        assert_eq!(Test::named(&test.name).as_ref(), Some(&test));
        assert!(!interleaved(&test.program).iter().any(|it| test.asks_about(it)), "{}", test.name);
    }
}

#[test]
fn load_buffering_needs_foresight_and_store_buffering_does_not() {
    let foreseen = |name| {
        let program = Test::named(name).unwrap().program;
        &allowed(&program).unwrap() - &allowed_without_foresight(&program).unwrap()
    };
    assert_eq!(foreseen("lb.relaxed.none.gpu.blocks"), [vec![1, 1]].into());
    assert_eq!(foreseen("sb.relaxed.none.gpu.blocks"), [].into());
}

#[test]
fn a_program_that_is_too_large_is_refused() {
    let loads = [Action::Load(0).weak(); 17];
    assert_eq!(allowed(&Program::in_blocks(&["x"], &[&loads])), Err(TooLarge));
    let stores = [Action::Store(0, Value::Constant(1)).weak(); 6];
    assert_eq!(allowed(&Program::in_blocks(&["x"], &[&stores])), Err(TooLarge));
}
