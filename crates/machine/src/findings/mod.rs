//! What went wrong in a run, in words. Each kind of finding has a file.

mod bad_mask;
mod barrier_divergence;
mod cluster;
mod deadlock;
mod division_by_zero;
mod endless_loop;
mod execution;
mod names;
mod out_of_bounds;
mod race;
mod race_cure;
mod stale_read;
mod units;
mod unwritten;

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;
use warplens_ir::Scope;
use warplens_model::{Finding, Kind, Severity};
use warplens_source::Span;
use warplens_words::capitalised;

pub use self::{
    bad_mask::{lane_outside_mask, lanes_never_arrive},
    barrier_divergence::barrier_divergence,
    cluster::{Absence, Awaited, BarrierCounts, absent_block, endless_wait, unready_barrier},
    deadlock::{Stall, deadlock},
    division_by_zero::division_by_zero,
    endless_loop::{endless_loop, long_loop},
    execution::{execution, reordered},
    names::{thread, warp},
    out_of_bounds::out_of_bounds,
    race::{race, unawaited_copy},
    stale_read::stale_read,
    units::{
        Cause, Meeting, early_sum, no_product_fence, no_proxy_fence, unit_before_copy,
        unit_out_of_bounds, unit_race, unit_reads_unwritten,
    },
    unwritten::{uncomputed, unfilled, uninitialised},
};
use crate::{limits, workload::Workload};

type Key = (Kind, [Span; 2], Option<Cause>);

/// The first finding of each kind at each pair of places. Their sites are numbered as in the tally.
#[derive(Clone, Default)]
pub struct Findings {
    pub all: Vec<Finding>,
    /// That of each finding.
    keys: Vec<Key>,
    /// The kinds that are dropped in this launch, since data that was not computed may cause them.
    pub doubted: Vec<Kind>,
    seen: HashMap<Key, Distance>,
    last: Option<(Key, Distance)>,
}

impl Findings {
    pub fn doubt(&mut self, kinds: &[Kind]) {
        for kind in kinds {
            if !self.doubted.contains(kind) {
                self.doubted.push(*kind);
            }
        }
    }

    /// For what cut the run short, which explains the rest.
    pub fn add_first(&mut self, step: u32, finding: Finding) {
        self.keys.insert(0, (finding.kind, Default::default(), None));
        self.all.insert(0, Finding { step: Some(step.into()), ..finding });
    }

    pub fn add(&mut self, kind: Kind, places: [Span; 2], step: u32, finding: &dyn Fn() -> Finding) {
        self.add_widest(kind, places, Distance::Lanes, step, finding);
    }

    /// Of the races between two places the widest is kept, since its cure is that of them all. It goes
    /// before narrower ones elsewhere.
    pub fn add_widest(
        &mut self,
        kind: Kind,
        places: [Span; 2],
        distance: Distance,
        step: u32,
        finding: &dyn Fn() -> Finding,
    ) {
        self.add_keyed((kind, places, None), distance, step, finding);
    }

    /// One finding stands for all that have a cause at a place, since they have one cure.
    pub fn add_caused(
        &mut self,
        cause: Cause,
        place: Span,
        step: u32,
        finding: &dyn Fn() -> Finding,
    ) {
        let named = || Finding { cause: Some(cause.name().into()), ..finding() };
        self.add_keyed((Kind::Race, [place; 2], Some(cause)), Distance::Lanes, step, &named);
    }

    fn add_keyed(
        &mut self,
        key: Key,
        distance: Distance,
        step: u32,
        finding: &dyn Fn() -> Finding,
    ) {
        let kind = key.0;
        if self.doubted.contains(&kind)
            || self.last.replace((key, distance)) == Some((key, distance))
        {
            return;
        }
        if self.seen.get(&key).is_some_and(|&known| known >= distance) {
            return;
        }
        self.seen.insert(key, distance);
        if let Some(narrower) = self.keys.iter().position(|known| *known == key) {
            self.keys.remove(narrower);
            self.all.remove(narrower);
        }
        let of_kind = || self.keys.iter().enumerate().filter(|(_, known)| known.0 == kind);
        if of_kind().count() < limits::FINDINGS {
            let narrower = of_kind().find(|(_, known)| self.seen[*known] < distance);
            let position = narrower.map_or(self.keys.len(), |(position, _)| position);
            self.keys.insert(position, key);
            self.all.insert(position, Finding { step: Some(step.into()), ..finding() });
        }
    }
}

/// How far apart two threads are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Lanes,
    Warps,
    Blocks,
}

/// Some lanes of a warp, making an access.
#[derive(Clone, Copy)]
pub struct Actor {
    pub launch: usize,
    pub warp: u32,
    pub lanes: u32,
    pub step: u32,
    pub span: Span,
    pub writes: bool,
    /// That of a strong access.
    pub scope: Option<Scope>,
}

impl Actor {
    pub fn distance(self, other: Self) -> Distance {
        match self.warp ^ other.warp {
            0 => Distance::Lanes,
            1..32 => Distance::Warps,
            _ => Distance::Blocks,
        }
    }
}

/// An access, and the byte at which it went wrong.
pub struct Scene<'a> {
    pub workload: &'a Workload,
    pub actor: Actor,
    pub array: u32,
    pub offset: i64,
    pub site: u32,
}

pub fn new(
    workload: &Workload,
    kind: Kind,
    severity: Severity,
    span: Span,
    message: String,
) -> Finding {
    Finding { kind, severity, place: workload.text.place(span), message, ..Finding::default() }
}

pub fn error(workload: &Workload, kind: Kind, span: Span, message: String) -> Finding {
    new(workload, kind, Severity::Error, span, message)
}

impl Scene<'_> {
    fn finding(&self, kind: Kind, severity: Severity, message: String, cure: String) -> Finding {
        let mut finding = new(self.workload, kind, severity, self.actor.span, capitalised(message));
        (finding.site, finding.cure) = (Some(self.site), Some(cure));
        finding
    }
}
