//! Faults in the use of bulk copies and `wgmma`.

use alloc::{format, string::String};

use warplens_model::{Finding, Kind, Severity};
use warplens_source::Span;
use warplens_words::capitalised;

use super::names::{element, on_line, thread, warp};
use crate::{
    machine::{By, Mark, Unit},
    workload::{Launch, Workload},
};

/// An access, and the byte at which it meets an earlier one or goes wrong.
pub struct Meeting<'a> {
    pub workload: &'a Workload,
    pub launch: &'a Launch,
    /// Absent in shared memory, if the kernel declares none.
    pub array: Option<u32>,
    pub offset: i64,
    pub later: Mark,
}

/// Why a race with one of the units comes about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    NotAwaited,
    SourceOverwritten,
    IssuedTooEarly,
    ProxyFence,
    EarlyAccumulator,
    ProductFence,
    AbsentBlock,
    UnreadyBarrier,
}

impl Cause {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::NotAwaited => "not-awaited",
            Self::SourceOverwritten => "source-overwritten",
            Self::IssuedTooEarly => "issued-too-early",
            Self::ProxyFence => "proxy-fence",
            Self::EarlyAccumulator => "early-accumulator",
            Self::ProductFence => "wgmma-fence",
            Self::AbsentBlock => "absent-block",
            Self::UnreadyBarrier => "unready-mbarrier",
        }
    }
}

impl Unit {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Load | Self::Across | Self::Store => "bulk copy",
            Self::Send => "asynchronous store",
            Self::Product => "wgmma",
        }
    }
}

pub(super) fn with_cure(finding: Finding, cure: &str) -> Finding {
    Finding { cure: Some(cure.into()), ..finding }
}

fn place_in(workload: &Workload, array: Option<u32>, offset: i64) -> String {
    match array {
        Some(array) => element(&workload.arrays[array as usize], offset),
        None => format!("byte {offset} of shared memory"),
    }
}

impl Meeting<'_> {
    fn maker(&self, mark: &Mark) -> String {
        let thread = || thread(self.launch, mark.warp, mark.lanes.trailing_zeros() as usize);
        match mark.by {
            By::Thread { .. } => thread(),
            By::Unit(Unit::Product, _) => format!("the wgmma of {}", warp(self.launch, mark.warp)),
            By::Unit(unit, _) => format!("the {} of {}", unit.name(), thread()),
        }
    }

    /// Such as "the wgmma of warp 0 of block 0 reads tile[4]".
    fn deed(&self) -> String {
        let verb = if self.later.writes { "writes" } else { "reads" };
        format!(
            "{} {verb} {}",
            self.maker(&self.later),
            place_in(self.workload, self.array, self.offset)
        )
    }

    fn race(&self, other: Span, message: String) -> Finding {
        let finding =
            super::error(self.workload, Kind::Race, self.later.span, capitalised(message));
        Finding { other: Some(self.workload.text.place(other)), ..finding }
    }
}

pub fn unit_race(meeting: &Meeting, earlier: &Mark) -> Finding {
    let (deed, line) = (meeting.deed(), on_line(meeting.workload, earlier.span));
    let By::Unit(unit, _) = earlier.by else {
        let (other, verb) =
            (meeting.maker(earlier), if earlier.writes { "writes" } else { "reads" });
        let message = format!("{deed}, which {other} {verb}{line}, and nothing orders the two.");
        let cure = "Put a barrier between them: __syncthreads(), or an mbarrier at which those threads arrive when they are done, and which the issuing thread waits for.";
        return with_cure(meeting.race(earlier.span, message), cure);
    };
    let doing = if earlier.writes { "writing" } else { "reading" };
    let message = format!("{deed} while the {}{line} may still be {doing} it.", unit.name());
    let wait = match (unit, earlier.writes) {
        (Unit::Load | Unit::Send, _) => {
            "Wait for the copy's mbarrier first, which must expect all its bytes"
        }
        (Unit::Across, _) => "Let the receiving block wait for the copy's mbarrier first",
        (Unit::Store, false) => {
            "Commit the copy, and wait for it with cp.async.bulk.wait_group.read in the thread that issued it"
        }
        (Unit::Store, true) => {
            "Commit the copy, and wait for it with cp.async.bulk.wait_group, without .read, in the thread that issued it"
        }
        (Unit::Product, _) => {
            "Commit the wgmma, and wait for it with wgmma.wait_group in its warpgroup"
        }
    };
    let cure =
        format!("{wait}. A thread that does not wait itself needs a barrier after that wait.");
    with_cure(meeting.race(earlier.span, message), &cure)
}

pub fn no_proxy_fence(meeting: &Meeting, write: &Mark, is_global: bool) -> Finding {
    let (deed, writer, line) =
        (meeting.deed(), meeting.maker(write), on_line(meeting.workload, write.span));
    let message = format!(
        "{deed}, which {writer} writes{line}, with no proxy fence between them. It goes through the asynchronous proxy, and may get the old value."
    );
    let space = if is_global { "global" } else { "shared::cta" };
    let cure = format!(
        "Put fence.proxy.async.{space} after the write, in each writing thread and before the barrier."
    );
    with_cure(meeting.race(write.span, message), &cure)
}

pub fn unit_before_copy(meeting: &Meeting, copy: Span) -> Finding {
    let (deed, line) = (meeting.deed(), on_line(meeting.workload, copy));
    let message = format!("{deed} while the cp.async{line} may still be writing it.");
    let cure = "Wait for that copy with cp.async.wait_group in the thread that issued it, and then pass a barrier.";
    with_cure(meeting.race(copy, message), cure)
}

pub fn unit_reads_unwritten(meeting: &Meeting) -> Finding {
    let message = format!(
        "{} before anything has written it. Shared memory starts with whatever was left there; here it reads as 0.",
        capitalised(meeting.deed())
    );
    let finding =
        super::error(meeting.workload, Kind::UninitialisedShared, meeting.later.span, message);
    Finding {
        cure: Some("Write it first, with a barrier between the write and this.".into()),
        ..finding
    }
}

/// `bounds` are the first offset that may be used, and one past the last.
pub fn unit_out_of_bounds(
    workload: &Workload,
    launch: &Launch,
    span: Span,
    (id, lanes): (u32, u32),
    (array, offset): (Option<u32>, i64),
    (low, high): (i64, i64),
) -> Finding {
    let (issuer, target) =
        (thread(launch, id, lanes.trailing_zeros() as usize), place_in(workload, array, offset));
    let array = array.map(|it| &workload.arrays[it as usize]);
    let (name, side) = (
        array.map_or("shared memory", |it| &it.name),
        if offset < low { "before the start" } else { "past the end" },
    );
    let bytes = high - low.max(array.map_or(0, |it| it.base));
    let message = format!(
        "An operation of {issuer} reaches {target}, {side} of {name}, which has {bytes} bytes."
    );
    let cure = match array.is_none_or(|it| it.dynamic) {
        true => "Give the launch more dynamic shared memory, or move less.",
        false => {
            "Make the array larger, or move less. A tensor map must not describe more than its buffer holds."
        }
    };
    Finding { cure: Some(cure.into()), ..super::error(workload, Kind::OutOfBounds, span, message) }
}

/// The places are the use, and the product.
pub fn early_sum(
    workload: &Workload,
    launch: &Launch,
    [used, product]: [Span; 2],
    id: u32,
    is_committed: bool,
) -> Finding {
    let (user, line) = (capitalised(warp(launch, id)), on_line(workload, product));
    let message = format!("{user} uses an accumulator that the wgmma{line} may still be writing.");
    let cure = match is_committed {
        true => {
            "Wait first, with a wgmma.wait_group whose count leaves only later groups in flight."
        }
        false => "Put wgmma.commit_group after the product, and then wait with wgmma.wait_group.",
    };
    let finding = Finding {
        other: Some(workload.text.place(product)),
        ..super::error(workload, Kind::Race, used, message)
    };
    with_cure(finding, cure)
}

pub fn no_product_fence(
    workload: &Workload,
    launch: &Launch,
    span: Span,
    id: u32,
    is_first: bool,
) -> Finding {
    let what =
        if is_first { "its first wgmma" } else { "a wgmma on registers that it has just written" };
    let message =
        format!("{} issues {what} with no wgmma.fence before it.", capitalised(warp(launch, id)));
    let cure = "Put wgmma.fence after the last write to the accumulators or to A's registers, and before the product.";
    with_cure(super::new(workload, Kind::Race, Severity::Warning, span, message), cure)
}
