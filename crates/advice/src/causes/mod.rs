//! Why an access costs what it does. Each kind of finding has a file.

mod bank_conflict;
mod constant_serialised;
mod harmless;
mod local_memory;
mod misaligned;
mod partition_camping;
mod uncoalesced;

use alloc::{format, string::String, vec::Vec};

use warplens_hardware::GlobalCost;
use warplens_model::{
    Construct, Finding, Kind, MissingKind, Op, Report, Scenario, Severity, Site, Space,
};
use warplens_words::{append, counted, grouped};

use crate::access::Access;
use crate::bounds::WASTE_FINDINGS;
use crate::sentence::cost_of;

/// Where no extents tell, a steady stride of at least this many elements is taken for a row length.
const SHORTEST_ROW: i64 = 16;

pub struct Cause {
    pub kind: Kind,
    pub severity: Severity,
    pub name: &'static str,
    pub lesson: &'static str,
    /// The reason, in sentences with this request's figures.
    pub why: String,
    /// What to change. Empty if nothing need be.
    pub cure: &'static str,
}

impl Cause {
    fn new(
        kind: Kind,
        name: &'static str,
        lesson: &'static str,
        why: String,
        cure: &'static str,
    ) -> Self {
        let severity = if kind == Kind::Harmless { Severity::Note } else { Severity::Warning };
        Self { kind, severity, name, lesson, why, cure }
    }

    /// Why a request is wasteful, or why it only looks so. A plainly ideal one has no cause.
    pub fn of(access: &Access) -> Option<Self> {
        if access.lanes.is_empty() {
            return None;
        }
        match access.space {
            Space::Shared if access.bank_cost().conflicts > 0 => Some(bank_conflict::cause(access)),
            Space::Shared => harmless::shared(access),
            Space::Constant => constant_serialised::cause(access),
            Space::Local => None,
            _ => {
                let is_ideal = |cost: GlobalCost| {
                    cost.transactions <= cost.ideal_transactions
                        && cost.bytes_moved <= cost.ideal_bytes
                };
                // In a CUDA array the offsets show no stride or order that the kernel has.
                let is_tiled = access.array().is_some_and(|array| array.tiled);
                if is_ideal(access.global_cost()) {
                    return harmless::ideal_global(access).filter(|_| !is_tiled);
                }
                if is_tiled {
                    return Some(uncoalesced::across_tiles());
                }
                if is_bytewise(access) {
                    return Some(uncoalesced::bytewise_copy(access));
                }
                if access.request.op == Op::CopyAsync && is_ideal(access.coalesced()) {
                    return Some(uncoalesced::copy_destination());
                }
                let cause = harmless::costly_global(access).or_else(|| misaligned::cause(access));
                Some(cause.unwrap_or_else(|| uncoalesced::cause(access)))
            }
        }
    }

    fn finding(self, report: &Report, site: usize) -> Finding {
        let Site { place, worst, .. } = &report.sites[site];
        Finding {
            kind: self.kind,
            severity: self.severity,
            place: place.clone(),
            message: self.why,
            cure: (!self.cure.is_empty()).then(|| self.cure.into()),
            cause: Some(self.name.into()),
            lesson: Some(self.lesson.into()),
            site: Some(site as u32),
            step: Some(worst.step),
            ..Finding::default()
        }
    }
}

/// Why an atomic is slow, if several of its lanes have one address.
fn contention(access: &Access) -> Option<String> {
    let (lanes, addresses) = (access.lanes.len(), access.offsets.len());
    (access.request.op == Op::Atomic && addresses < lanes).then(|| {
        let addresses = counted(addresses as u64, "address");
        format!("{lanes} lanes update {addresses}, and atomics on one address take turns.")
    })
}

const ASSIGN: &str = "Assign whole elements instead. If the types differ, copy through a pointer to \
                      a type that has the data's alignment.";

/// Whether it is a piece of a `memcpy` or a `memset` that goes in less than a word.
fn is_bytewise(access: &Access) -> bool {
    access.width < 4 && access.addressing().is_some_and(|it| it.construct == Construct::Bytes)
}

fn bytewise(access: &Access) -> String {
    format!(
        "memcpy and memset cannot count on their pointers' alignment, so they move {} for each \
         lane in a request.",
        if access.width == 1 {
            "a single byte".into()
        } else {
            counted(access.width as u64, "byte")
        }
    )
}

/// The findings about waste, in the order of the report's ranking.
pub fn findings(scenario: &Scenario, report: &Report) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut met = Vec::new();
    for &position in &report.ranking {
        let site = &report.sites[position as usize];
        let access = Access::of_site(scenario, report, site);
        if let Some(mut cause) = Cause::of(&access) {
            // A check for a kind must find it however many others come first.
            let sort = (cause.kind, cause.severity, cause.name);
            if !met.contains(&sort) {
                met.push(sort);
            } else if findings.len() >= WASTE_FINDINGS {
                continue;
            }
            let mut message = cost_of(&access);
            append(&mut message, &cause.why);
            if cause.kind != Kind::Harmless && site.figures.requests > 1 {
                append(&mut message, &in_all(report, site));
            }
            cause.why = message;
            findings.push(cause.finding(report, position as usize));
        }
    }
    findings.extend(partition_camping::finding(scenario, report));
    findings.extend(local_memory::findings(scenario, report));
    findings
}

/// What all of a site's requests cost.
pub fn in_all(report: &Report, site: &Site) -> String {
    let figures = &site.figures;
    let (cost, least) = match figures.bytes_moved {
        0 => (counted(figures.wavefronts, "wavefront"), figures.wavefronts - figures.conflicts),
        moved => (counted(moved, "byte"), figures.ideal_bytes_moved),
    };
    let verb = if figures.bytes_moved == 0 { "take" } else { "move" };
    let scope = if report.is_cut_short() { "Until the run stopped" } else { "Over all warps" };
    let mut sentence =
        format!("{scope}, its {} {verb} {cost}", counted(figures.requests, "request"));
    if figures.excess() > 1.0 {
        sentence += &format!(" where {} would do", grouped(least));
    }
    sentence + "."
}

/// The lesson for a finding that the simulator made.
pub fn lesson_for(finding: &Finding) -> Option<&'static str> {
    let lacks = |kind| finding.missing.iter().any(|it| it.kind == kind);
    match finding.kind {
        // Only races with Hopper's copies and clusters have causes.
        Kind::Race if finding.cause.is_some() => Some("bulk-copies"),
        Kind::Race if lacks(MissingKind::Scope) => Some("scopes"),
        Kind::Race if lacks(MissingKind::Release) || lacks(MissingKind::Acquire) => {
            Some("message-passing")
        }
        Kind::Reordered => Some("message-passing"),
        Kind::StaleRead | Kind::Race | Kind::Deadlock => Some("stale-reads"),
        Kind::UnfilledData => Some("gather"),
        _ => None,
    }
}
