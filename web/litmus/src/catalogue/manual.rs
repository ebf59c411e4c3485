//! The litmus tests of the PTX manual, and tests of the patterns that it defines.
//!
//! Its test of virtual aliases is left out, since a kernel cannot map memory twice. It adds with
//! `atom.inc`, for which `atom.add` stands here.

use super::Test;
use super::shapes::store;
use crate::Action::{Add, Fence, Load, Reduce, Store};
use crate::Observed::{self, Final, Register};
use crate::Order::{Acquire, AcquireRelease, Relaxed, Release, Sequential};
use crate::Scope::{Block, Device, System};
use crate::{Action, Location, Program, Value};

const X: Location = 0;
const Y: Location = 1;
const DATA: Location = 0;
const FLAG: Location = 1;
const MESSAGE: &[&str] = &["data", "flag"];

fn test(name: &str, title: &'static str, program: Program, question: &[(Observed, u32)]) -> Test {
    Test { name: name.into(), title, program, question: question.to_vec() }
}

pub fn tests() -> Vec<Test> {
    [printed(), patterns()].concat()
}

fn printed() -> Vec<Test> {
    let increments = |first, second| {
        let threads = [first, second].map(|scope| [Add(X, 1).with(Relaxed, scope)]);
        Program::in_blocks(&["x"], &[&threads[0], &threads[1]])
    };
    let load_buffering = |value| {
        let thread = |from, to| [Load(from).weak(), Store(to, value).weak()];
        Program::in_blocks(&["x", "y"], &[&thread(X, Y), &thread(Y, X)])
    };
    let store_buffering = |order| {
        let thread = |to, from| [store(to, 1).weak(), Fence.with(order, System), Load(from).weak()];
        Program::in_blocks(&["x", "y"], &[&thread(X, Y), &thread(Y, X)])
    };
    let counted_message = |count: Action| {
        let writer = [store(DATA, 42).weak(), store(FLAG, 1).with(Release, Device)];
        let reader = [count.with(Relaxed, System), Fence.with(Acquire, Device), Load(DATA).weak()];
        Program::in_blocks(MESSAGE, &[&writer, &reader])
    };
    let relaxed = |action: Action| action.with(Relaxed, System);
    let fence = Fence.with(AcquireRelease, System);
    let two_reads = Program::in_blocks(&["x"], &[&[relaxed(store(X, 1))], &[relaxed(Load(X)); 2]]);
    let message = Program::in_blocks(
        MESSAGE,
        &[
            &[store(DATA, 1).weak(), fence, relaxed(store(FLAG, 1))],
            &[relaxed(Load(FLAG)), fence, Load(DATA).weak()],
        ],
    );
    let registers = |first, second| [(Register(0), first), (Register(1), second)];
    vec![
        test(
            "manual-atomicity-1",
            "PTX manual: atomicity",
            increments(System, System),
            &[(Final(X), 1)],
        ),
        test(
            "manual-atomicity-2",
            "PTX manual: atomicity, with a scope that is too narrow",
            increments(Block, Device),
            &[(Final(X), 1)],
        ),
        test(
            "manual-thin-air",
            "PTX manual: load buffering with dependencies (no thin air)",
            load_buffering(Value::LastRead),
            &[(Register(0), 1), (Register(1), 1), (Final(X), 1), (Final(Y), 1)],
        ),
        test(
            "manual-lb",
            "PTX manual: load buffering without dependencies",
            load_buffering(Value::Constant(1)),
            &registers(1, 1),
        ),
        test("manual-corr", "PTX manual: two reads of one location", two_reads, &registers(1, 0)),
        test("manual-mp", "PTX manual: message passing between fences", message, &registers(1, 0)),
        test(
            "manual-sb",
            "PTX manual: store buffering with fence.sc",
            store_buffering(Sequential),
            &registers(0, 0),
        ),
        test(
            "manual-sb-acq_rel",
            "PTX manual: store buffering with fence.acq_rel",
            store_buffering(AcquireRelease),
            &registers(0, 0),
        ),
        test(
            "manual-red",
            "PTX manual: message passing with red",
            counted_message(Reduce(FLAG, 1)),
            &[(Register(0), 0), (Final(FLAG), 2)],
        ),
        test(
            "manual-atom",
            "PTX manual: message passing with atom",
            counted_message(Add(FLAG, 1)),
            &[(Register(1), 0), (Final(FLAG), 2)],
        ),
    ]
}

fn patterns() -> Vec<Test> {
    let (write, read) = (store(DATA, 1).weak(), Load(DATA).weak());
    let relaxed = |action: Action| action.with(Relaxed, Device);
    let (release, acquire) =
        (store(FLAG, 1).with(Release, Device), Load(FLAG).with(Acquire, Device));
    let message = |threads: &[&[_]]| Program::in_blocks(MESSAGE, threads);
    let through = |op| message(&[&[write, release], &[op], &[acquire, read]]);
    let mut widened = Program::in_blocks(
        &["data", "near", "far"],
        &[
            &[write, store(1, 1).with(Release, Block)],
            &[Load(1).with(Acquire, Block), store(2, 1).with(Release, Device)],
            &[Load(2).with(Acquire, Device), read],
        ],
    );
    (widened.threads[1].block, widened.threads[2].block) = (0, 1);
    let old_data_after = |flag| [(Register(0), flag), (Register(1), 0)];
    vec![
        test(
            "release-then-store",
            "A release, and then a relaxed store to the flag",
            message(&[&[write, release, relaxed(store(FLAG, 2))], &[acquire, read]]),
            &old_data_after(2),
        ),
        test(
            "load-then-acquire",
            "A relaxed load of the flag, and then an acquire",
            message(&[
                &[write, release],
                &[relaxed(store(FLAG, 2))],
                &[relaxed(Load(FLAG)), acquire, read],
            ]),
            &[(Register(0), 1), (Register(2), 0)],
        ),
        test(
            "release-acquire-fences",
            "fence.release and fence.acquire",
            message(&[
                &[write, Fence.with(Release, Device), relaxed(store(FLAG, 1))],
                &[relaxed(Load(FLAG)), Fence.with(Acquire, Device), read],
            ]),
            &old_data_after(1),
        ),
        test(
            "sequence-through-red",
            "A release that another thread's red carries on",
            through(relaxed(Reduce(FLAG, 2))),
            &old_data_after(3),
        ),
        test(
            "sequence-broken",
            "A release that another thread's store ends",
            through(relaxed(store(FLAG, 2))),
            &[(Register(0), 2), (Register(1), 0), (Final(FLAG), 2)],
        ),
        test(
            "narrow-acquire",
            "A release to the device, and an acquire within the block",
            message(&[&[write, release], &[Load(FLAG).with(Acquire, Block), read]]),
            &old_data_after(1),
        ),
        test(
            "widening-scopes",
            "A message within a block, passed on to the device",
            widened,
            &[(Register(0), 1), (Register(1), 1), (Register(2), 0)],
        ),
    ]
}
