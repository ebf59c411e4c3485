//! Random small programs, in the simulator and under the axioms.

use std::collections::BTreeSet;

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use warplens_litmus::{
    Action, Op, Order, Outcome, Program, Scope, Thread, Value, allowed, allowed_without_foresight,
};

use crate::search::{Mismatch, compare, explored};

const MOST_ACCESSES: usize = 6;

/// Every write writes 1 for now.
fn ops() -> impl Strategy<Value = Op> {
    use Order::{Acquire, AcquireRelease, Relaxed, Release, Sequential, Volatile, Weak};
    let ordered = |action: fn(usize) -> Action, orders: &'static [Order]| {
        let scopes = select(&[Scope::Block, Scope::Device, Scope::Device, Scope::System]);
        (0..2usize, select(orders), scopes)
            .prop_map(move |(at, order, scope)| action(at).with(order, scope))
    };
    let of_atomics = &[Relaxed, Relaxed, Acquire, Release, AcquireRelease];
    prop_oneof![
        6 => ordered(Action::Load, &[Weak, Volatile, Relaxed, Acquire]),
        6 => ordered(|at| Action::Store(at, Value::Constant(1)), &[Weak, Volatile, Relaxed, Release]),
        1 => ordered(|at| Action::Store(at, Value::LastRead), &[Weak, Relaxed]),
        1 => ordered(|at| Action::Add(at, 1), of_atomics),
        1 => ordered(|at| Action::Exchange(at, 1), of_atomics),
        1 => ordered(|at| Action::Reduce(at, 1), &[Relaxed, Release]),
        4 => ordered(|_| Action::Fence, &[AcquireRelease, Sequential]),
    ]
}

/// Each write gets a bit of its own, so that a value tells where it came from.
fn program(threads: Vec<(bool, Vec<Op>)>) -> Program {
    let (mut block, mut bit) = (0, 1);
    let mut program = Program { locations: &["x", "y"], threads: vec![], is_clustered: false };
    for (joins_block, mut ops) in threads {
        for op in &mut ops {
            if let Action::Store(_, Value::Constant(value))
            | Action::Add(_, value)
            | Action::Exchange(_, value)
            | Action::Reduce(_, value) = &mut op.action
            {
                (*value, bit) = (bit, 2 * bit);
            }
        }
        block += usize::from(!joins_block && !program.threads.is_empty());
        program.threads.push(Thread { block, ops });
    }
    program
}

fn programs() -> impl Strategy<Value = Program> {
    let threads = vec((prop::bool::weighted(0.3), vec(ops(), 1..=4)), 2..=3);
    threads.prop_map(program).prop_filter("too large", |program| {
        let accesses = program.ops().filter(|op| op.action != Action::Fence).count();
        (2..=MOST_ACCESSES).contains(&accesses) && allowed(program).is_ok()
    })
}

/// The machine answers a load late, but no atomic, and no load whose value a store waits for.
fn beyond_the_machine(program: &Program) -> BTreeSet<Outcome> {
    let is_simple = |op: &Op| {
        matches!(op.action, Action::Load(_) | Action::Store(_, Value::Constant(_)) | Action::Fence)
    };
    match program.ops().all(is_simple) {
        true => BTreeSet::new(),
        false => &allowed(program).unwrap() - &allowed_without_foresight(program).unwrap(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_search_gives_what_the_axioms_allow(program in programs()) {
        let (mut mismatch, excused) = (compare(&program, &explored(&program)), beyond_the_machine(&program));
        mismatch.missed.retain(|outcome| !excused.contains(outcome));
        let listing: Vec<_> = (0..program.threads.len())
            .map(|at| (program.threads[at].block, program.listing(at)))
            .collect();
        prop_assert_eq!(mismatch, Mismatch::default(), "{:?}", listing);
    }
}
