//! What would order the two accesses of a race.

use alloc::{format, string::String, vec, vec::Vec};

use warplens_ir::Scope;
use warplens_model::{Missing, MissingKind, Reach, Space};
use warplens_source::Span;
use warplens_words::list;

use super::{Actor, Distance, Scene, names::on_line};
use crate::races::{Fault, Gap};

/// A scope's name, and the call that fences for it.
pub(super) fn words_of(scope: Scope) -> (&'static str, &'static str) {
    match scope {
        Scope::Block => ("block", "__threadfence_block()"),
        Scope::Cluster => ("cluster", "fence.acq_rel.cluster"),
        Scope::Device => ("device", "__threadfence()"),
        Scope::System => ("system", "__threadfence_system()"),
    }
}

/// `needed` is the narrowest scope that holds both threads.
pub fn cure(
    scene: &Scene,
    earlier: Actor,
    needed: Scope,
    gap: Option<&Gap>,
) -> (String, Vec<Missing>) {
    let (later, workload) = (scene.actor, scene.workload);
    let missing = |kind, scope, span| Missing { kind, scope, place: workload.text.place(span) };
    let reach = match needed {
        Scope::Block => Reach::Block,
        Scope::Cluster => Reach::Cluster,
        Scope::Device | Scope::System => Reach::Device,
    };
    let is_narrow = |actor: &Actor| actor.scope.is_some_and(|scope| scope < needed);
    if let (Some(a), Some(b)) = (earlier.scope, later.scope)
        && a.min(b) < needed
    {
        let (narrow, wide) = (words_of(a.min(b)).0, words_of(needed).0);
        let cure = format!(
            "The scope of the atomic is its own {narrow}, which does not include the other thread. Give it the scope of the {wide}."
        );
        let narrow = [earlier, later].into_iter().filter(is_narrow);
        let mut links: Vec<_> =
            narrow.map(|it| missing(MissingKind::Scope, reach, it.span)).collect();
        links.dedup();
        return (cure, links);
    }
    if let Some(gap) = gap {
        let link = |&(fault, span): &(Fault, Span)| {
            let scope = match fault {
                Fault::OtherReader => Reach::Warp,
                Fault::OtherWriter => Reach::Block,
                _ => reach,
            };
            missing(fault.kind(), scope, span)
        };
        return (past_flag(scene, gap, needed), gap.faults.iter().map(link).collect());
    }
    let barrier = |scope| vec![missing(MissingKind::Barrier, scope, later.span)];
    let (cure, links) = match later.distance(earlier) {
        _ if earlier.span == later.span && earlier.writes && later.writes => {
            ("Give each thread its own element, let one thread write, or use an atomic.", vec![])
        }
        Distance::Blocks if needed == Scope::Cluster => {
            ("Put a cluster.sync() between them, or use an atomic.", barrier(Reach::Cluster))
        }
        Distance::Blocks => (
            "Blocks are ordered only by the end of a kernel, or by a flag with a __threadfence() on both sides. To update one location from many, use an atomic.",
            vec![],
        ),
        Distance::Lanes if workload.gpu.device.independent_threads() => (
            "From Volta the lanes of a warp need not run in step: put a __syncwarp() between them.",
            barrier(Reach::Warp),
        ),
        Distance::Lanes if scene.target().space == Space::Shared => (
            "Lanes of one warp may share data without a barrier only through volatile, and only before Volta.",
            barrier(Reach::Block),
        ),
        _ => ("Put a __syncthreads() between them, or use an atomic.", barrier(Reach::Block)),
    };
    (cure.into(), links)
}

fn past_flag(scene: &Scene, gap: &Gap, needed: Scope) -> String {
    let ((scope, fence), line) = (words_of(needed), |span| on_line(scene.workload, span));
    if let [(Fault::NoRelease, set), (Fault::NoAcquire, test)] = gap.faults[..] {
        let (set, test) = (line(set), line(test));
        return format!(
            "A flag orders other accesses only with a fence on both sides: put a {fence} before it is set{set}, and another after it is tested{test}."
        );
    }
    let sentence = |fault: Fault| {
        let places = gap.faults.iter().filter(|it| it.0 == fault);
        let lines: Vec<String> = places.map(|it| line(it.1).trim_start().into()).collect();
        let line = (!lines.is_empty()).then(|| list(&lines))?;
        Some(match fault {
            Fault::NoRelease => format!(
                "The thread that sets the flag lacks its fence: put a {fence} before the flag is set {line}, or make that a release at the scope of the {scope}."
            ),
            Fault::NoAcquire => format!(
                "The thread that tests the flag lacks its fence: put a {fence} after the test {line}, or make that an acquire at the scope of the {scope}."
            ),
            Fault::Narrow => format!(
                "The scope {line} orders only its own {}. Give it the scope of the {scope}, as {fence} has.",
                narrower(scene, needed)
            ),
            Fault::OtherWriter => format!(
                "The flag {line} has its fences, but they order only the thread that sets it and the one that tests it. If other threads take part, put a __syncthreads() between them and those two."
            ),
            Fault::OtherReader => format!(
                "Another lane tests the flag, and a fence orders only its own thread. Put a __syncwarp() between that fence and the access {line}."
            ),
        })
    };
    Fault::ALL.into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}

/// What a scope that is narrower than the one needed orders, in this launch.
fn narrower(scene: &Scene, needed: Scope) -> &'static str {
    let has_clusters = scene.workload.launches[scene.actor.launch].cluster_blocks() > 1;
    if has_clusters && needed > Scope::Cluster { "block or cluster" } else { "block" }
}
