use alloc::format;

use warplens_ir::Scope;
use warplens_model::{Finding, Kind, Severity};
use warplens_source::Span;

use super::{Actor, Scene, names::on_line, race_cure::cure};
use crate::races::Gap;

pub fn race(
    scene: &Scene,
    earlier: Actor,
    same_value: bool,
    needed: Scope,
    gap: Option<&Gap>,
) -> Finding {
    let (workload, later) = (scene.workload, scene.actor);
    // Name two different threads, even where both accesses were made by many.
    let apart = earlier.lanes & !(later.lanes & later.lanes.wrapping_neg());
    let earlier = Actor { lanes: if apart == 0 { earlier.lanes } else { apart }, ..earlier };
    let later_lanes = later.lanes & !(1 << earlier.lanes.trailing_zeros());
    let later = Actor {
        lanes: if later_lanes == 0 || earlier.warp != later.warp {
            later.lanes
        } else {
            later_lanes
        },
        ..later
    };
    let both = format!(
        "{}{}, and {} {} it{}",
        Scene { actor: later, ..*scene }.deed(),
        on_line(workload, later.span),
        earlier.thread(workload),
        earlier.verb(),
        on_line(workload, earlier.span)
    );
    let mut finding = if same_value {
        let message =
            format!("{both}. Nothing orders them, but in this run they write the same value.");
        let cure = "If the values can differ, let one thread write, or use an atomic.";
        scene.finding(Kind::SameValueWrite, Severity::Note, message, cure.into())
    } else {
        let message =
            format!("{both}. Nothing orders the two, so the result can depend on the schedule.");
        let (cure, missing) = cure(scene, earlier, needed, gap);
        Finding { missing, ..scene.finding(Kind::Race, Severity::Error, message, cure) }
    };
    finding.other = Some(workload.text.place(earlier.span));
    finding
}

pub fn unawaited_copy(scene: &Scene, copy: Span) -> Finding {
    let line = on_line(scene.workload, copy);
    let message = format!(
        "{} while the asynchronous copy{line} may still be writing it. Nothing has waited for that copy.",
        scene.deed()
    );
    let cure = "Wait for the copy first, with __pipeline_wait_prior or cp.async.wait_group. If another thread started it, put a __syncthreads() after the wait.";
    let other = Some(scene.workload.text.place(copy));
    Finding { other, ..scene.finding(Kind::Race, Severity::Error, message, cure.into()) }
}
