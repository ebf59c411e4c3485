//! The axioms of the chapter "Memory Consistency Model" of the PTX manual, checked by brute force.
//!
//! Every choice of a write for each read, of a Fence-SC order and of a coherence order is tried.
//! The axioms only forbid, so the two orders need hold no more pairs than the manual demands.

mod events;
mod relation;

use std::collections::BTreeSet;

use events::Events;
use relation::Relation;

use crate::limits::{OPERATIONS, ORDERED_OPERATIONS};
use crate::{Location, Observed, Order, Outcome, Program};

/// The program passes one of the [limits](crate::limits).
#[derive(Debug, PartialEq, Eq)]
pub struct TooLarge;

/// Every outcome that the PTX memory model allows.
pub fn allowed(program: &Program) -> Result<BTreeSet<Outcome>, TooLarge> {
    outcomes(program, Foresight::Allowed)
}

/// Those of [`allowed`] in which no read gets a write from its own future: one that comes after it
/// by program order and reads, or, for an atomic, in coherence order.
pub fn allowed_without_foresight(program: &Program) -> Result<BTreeSet<Outcome>, TooLarge> {
    outcomes(program, Foresight::Refused)
}

#[derive(Clone, Copy, PartialEq)]
enum Foresight {
    Allowed,
    Refused,
}

fn outcomes(program: &Program, foresight: Foresight) -> Result<BTreeSet<Outcome>, TooLarge> {
    check_size(program)?;
    let (events, observed) = (Events::new(program), program.observed());
    let sources: Vec<_> = (0..events.actions.len()).map(|at| sources_of(&events, at)).collect();
    let mut outcomes = BTreeSet::new();
    for sources in product(&sources) {
        let Some(execution) = Execution::new(&events, sources, foresight) else { continue };
        for causality in execution.causality_orders() {
            let finals: Vec<_> = (0..program.locations.len())
                .map(|at| execution.final_values(at, causality))
                .collect();
            for memory in product(&finals) {
                outcomes.insert(execution.outcome(&observed, &memory));
            }
        }
    }
    Ok(outcomes)
}

fn check_size(program: &Program) -> Result<(), TooLarge> {
    let writes = |at| {
        program.ops().filter(|op| op.action.writes() && op.action.location() == Some(at)).count()
    };
    let fences = program.ops().filter(|op| op.order == Order::Sequential).count();
    let ordered = (0..program.locations.len()).map(writes).fold(fences, usize::max);
    let fits = program.ops().count() <= OPERATIONS && ordered <= ORDERED_OPERATIONS;
    fits.then_some(()).ok_or(TooLarge)
}

/// The writes that an operation might read. `None` is the initial value.
fn sources_of(events: &Events, read: usize) -> Vec<Option<usize>> {
    let writes = (0..events.actions.len()).filter(|&write| {
        events.actions[read].reads()
            && events.actions[write].writes()
            && write != read
            && events.overlapping.has(write, read)
    });
    [None].into_iter().chain(writes.map(Some)).collect()
}

/// Every way of taking one item from each list.
fn product<T: Copy>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<T>> {
    (0..lists.iter().map(Vec::len).product()).map(|mut rest: usize| {
        let take = |list: &Vec<T>| {
            let item = list[rest % list.len()];
            rest /= list.len();
            item
        };
        lists.iter().map(take).collect()
    })
}

/// A program with a write chosen for each read.
struct Execution<'a> {
    events: &'a Events,
    sources: Vec<Option<usize>>,
    reads_from: Relation,
    foresight: Foresight,
}

impl<'a> Execution<'a> {
    /// `None` if a value would come out of thin air.
    fn new(events: &'a Events, sources: Vec<Option<usize>>, foresight: Foresight) -> Option<Self> {
        let edges = |from: &[Option<usize>]| -> Relation {
            from.iter().enumerate().filter_map(|(to, from)| Some(((*from)?, to))).collect()
        };
        let reads_from = edges(&sources);
        let is_grounded = (reads_from | edges(&events.operands)).is_acyclic();
        is_grounded.then_some(Self { events, sources, reads_from, foresight })
    }

    fn read(&self, at: usize) -> u32 {
        self.sources[at].map_or(0, |write| self.written(write))
    }

    fn written(&self, at: usize) -> u32 {
        let operand = self.events.operands[at].map_or(0, |read| self.read(read));
        self.events.actions[at].written(self.read(at), operand).unwrap_or(0)
    }

    /// The causality order under each Fence-SC order that the Fence-SC axiom admits.
    fn causality_orders(&self) -> impl Iterator<Item = Relation> {
        let events = self.events;
        // Only an atomic is both read from and reads, so the chains pass through atomics alone.
        let observation = (self.reads_from & events.morally_strong).closure();
        let patterns = events.release_patterns.then(observation).then(events.acquire_patterns);
        let synchronised = events.program_order | patterns & events.morally_strong;
        events.sequential_fences.orientations().filter_map(move |fence_order| {
            let base = (synchronised | fence_order).closure();
            let causality = (base | observation.then(base)) & events.overlapping;
            fence_order.then(base).is_irreflexive().then_some(causality)
        })
    }

    /// What a location can hold in the end: any write that no other follows in coherence order.
    /// It is empty if no coherence order satisfies the axioms.
    fn final_values(&self, at: Location, causality: Relation) -> Vec<u32> {
        let actions = &self.events.actions;
        let is_write = |a: usize| actions[a].writes() && actions[a].location() == Some(at);
        let writes = Relation::of(actions.len(), |a, b| is_write(a) && is_write(b));
        let mut values = BTreeSet::new();
        for chosen in (writes & self.events.morally_strong).orientations() {
            // The Coherence axiom.
            let coherence = (chosen | causality & writes).closure();
            if coherence.is_irreflexive() && self.is_consistent(at, coherence, causality) {
                let last = (0..actions.len()).filter(|&a| is_write(a) && coherence.ends_at(a));
                values.extend(last.map(|write| self.written(write)));
                values.extend((writes == Relation::default()).then_some(0));
            }
        }
        values.into_iter().collect()
    }

    fn is_consistent(&self, at: Location, coherence: Relation, causality: Relation) -> bool {
        let Events { actions, morally_strong, strong_sets, program_order, .. } = self.events;
        let is_here = |a: usize| actions[a].location() == Some(at);
        // From a read to each write that comes after the one that it read.
        let misses = Relation::of(actions.len(), |read, write| {
            (is_here(read) && is_here(write) && read != write)
                && (actions[read].reads() && actions[write].writes())
                && self.sources[read].is_none_or(|source| coherence.has(source, write))
        });
        let communication = self.reads_from | coherence | misses;
        let is_atomic = (misses & *morally_strong).then(coherence).is_irreflexive();
        let is_sequential_per_location =
            strong_sets.iter().all(|&set| ((*program_order | communication) & set).is_acyclic());
        let is_causal = (self.reads_from | misses).then(causality).is_irreflexive();
        let is_foreseen = || {
            !(self.reads_from | *program_order).is_acyclic()
                || !self.reads_from.then(coherence).is_irreflexive()
        };
        (is_atomic && is_sequential_per_location && is_causal)
            && (self.foresight == Foresight::Allowed || !is_foreseen())
    }

    fn outcome(&self, observed: &[Observed], memory: &[u32]) -> Outcome {
        let reads = (0..self.sources.len()).filter(|&at| self.events.actions[at].returns());
        let registers: Vec<_> = reads.map(|at| self.read(at)).collect();
        let value = |observed: &Observed| match *observed {
            Observed::Register(number) => registers[number],
            Observed::Final(at) => memory[at],
        };
        observed.iter().map(value).collect()
    }
}
