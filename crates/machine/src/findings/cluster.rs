//! Faults in the use of clusters and `mbarrier`s.

use alloc::{format, string::String};

use warplens_model::{Finding, Kind, Severity};
use warplens_source::Span;
use warplens_words::{capitalised, counted};

use super::{
    names::{block, on_line, thread},
    units::with_cure,
};
use crate::{
    machine::Unit,
    workload::{Launch, Workload},
};

/// Why a block's shared memory may not be there for an access.
#[derive(Clone, Copy)]
pub enum Absence {
    MayNotHaveBegun,
    Ended,
    MayHaveEnded,
    /// It has not waited for a copy.
    EndsDuring(Unit),
}

/// What an `mbarrier` still awaits in its phase, and the arrivals that each phase starts with.
#[derive(Clone, Copy, Default)]
pub struct BarrierCounts {
    pub pending: i64,
    pub expected: i64,
    pub bytes: i64,
}

#[derive(Clone, Copy)]
pub enum Awaited {
    /// `None` if it is not initialised.
    Barrier(Option<BarrierCounts>),
    /// With a warp and a lane that has not arrived.
    Cluster(Option<(u32, usize)>),
    Warpgroup,
    Lanes,
}

fn first_of(launch: &Launch, (warp, lanes): (u32, u32)) -> String {
    thread(launch, warp, lanes.trailing_zeros() as usize)
}

/// `host` is a warp of the block that has the memory.
pub fn absent_block(
    workload: &Workload,
    launch: &Launch,
    span: Span,
    visitor: (u32, u32),
    host: u32,
    absence: Absence,
) -> Finding {
    const AT_END: &str = "Synchronise the cluster after its last access to another block, and before any block ends.";
    let (visitor, host) = (first_of(launch, visitor), block(launch, host));
    let visit =
        |when| format!("{visitor} goes to the shared memory of block {host}, which {when}.");
    let (message, cure) = match absence {
        Absence::MayNotHaveBegun => (
            visit("may not have started yet"),
            "Synchronise the cluster before its first access to another block.",
        ),
        Absence::Ended => (visit("has ended"), AT_END),
        Absence::MayHaveEnded => (visit("does not wait for that, and may have ended"), AT_END),
        Absence::EndsDuring(unit) => (
            format!(
                "block {host} ends while the {} of {visitor} may still be using its shared memory.",
                unit.name()
            ),
            match unit {
                Unit::Store => {
                    "Commit the copy, and wait for it with cp.async.bulk.wait_group.read before the thread ends."
                }
                Unit::Across => {
                    "Synchronise the cluster once the receiver has waited for the copy, and before any block ends."
                }
                _ => "Wait for the copy's mbarrier before the block ends.",
            },
        ),
    };
    // Such a store comes to harm only if another block gets the memory in time.
    let severity = if matches!(absence, Absence::EndsDuring(Unit::Store)) {
        Severity::Warning
    } else {
        Severity::Error
    };
    with_cure(super::new(workload, Kind::Race, severity, span, capitalised(message)), cure)
}

/// `initialised` is the place of an initialisation that is not ordered before the use.
pub fn unready_barrier(
    workload: &Workload,
    launch: &Launch,
    span: Span,
    user: (u32, u32),
    initialised: Option<Span>,
) -> Finding {
    let user = capitalised(first_of(launch, user));
    let message = match initialised.map(|it| on_line(workload, it)) {
        Some(line) => format!(
            "{user} uses an mbarrier, but nothing orders that after its initialisation{line}."
        ),
        None => format!("{user} uses an mbarrier that is not initialised."),
    };
    let cure = "Initialise it in one thread, and then synchronise the block, or the cluster if other blocks use it.";
    let other = initialised.map(|it| workload.text.place(it));
    with_cure(Finding { other, ..super::error(workload, Kind::Race, span, message) }, cure)
}

pub fn endless_wait(
    workload: &Workload,
    launch: &Launch,
    span: Span,
    (warp, lane): (u32, usize),
    awaited: Awaited,
) -> Finding {
    const BYTES: &str = "Make the bytes that expect_tx announces equal those of the copies. A box counts in full, also where it is outside its tensor.";
    let bytes = |count: i64| counted(count.unsigned_abs(), "byte");
    let (what, cause, cure) = match awaited {
        Awaited::Barrier(None) => {
            ("mbarrier", "it is not initialised".into(), "Initialise it first.")
        }
        Awaited::Barrier(Some(BarrierCounts { bytes: 0, pending, expected })) => (
            "mbarrier",
            format!(
                "its phase lacks {pending} of its {}, and no thread that can still run will arrive",
                counted(expected.unsigned_abs(), "arrival")
            ),
            "Initialise it with the number of threads that arrive, and check the parity that is waited for.",
        ),
        Awaited::Barrier(Some(BarrierCounts { bytes: left @ 1.., .. })) => (
            "mbarrier",
            format!("it still expects {}, and no copy is on its way", bytes(left)),
            BYTES,
        ),
        Awaited::Barrier(Some(BarrierCounts { bytes: over, .. })) => (
            "mbarrier",
            format!("its copies have brought {} more than it expects", bytes(over)),
            BYTES,
        ),
        Awaited::Cluster(late) => (
            "cluster's barrier",
            format!(
                "{} does not arrive",
                late.map_or("a thread".into(), |(warp, lane)| thread(launch, warp, lane))
            ),
            "Every thread of the cluster that has not ended must arrive.",
        ),
        Awaited::Warpgroup => (
            "wgmma.wait_group",
            "another warp of its warpgroup does not commit the same groups".into(),
            "All four warps of a warpgroup must make the same products.",
        ),
        Awaited::Lanes => (
            "wgmma",
            "the other lanes of its warp do not come there".into(),
            "All 32 lanes must reach it together.",
        ),
    };
    let (waiter, line) = (capitalised(thread(launch, warp, lane)), on_line(workload, span));
    let message = format!("{waiter} can never pass the {what}{line}: {cause}.");
    Finding { cure: Some(cure.into()), ..super::error(workload, Kind::Deadlock, span, message) }
}
