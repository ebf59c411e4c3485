//! The relations that a program's text fixes, whatever its reads return.

use super::relation::Relation;
use crate::{Action, Op, Order, Program, Scope, Value};

/// An atomic is one event, which both reads and writes.
#[derive(Clone, Copy)]
struct Event {
    op: Op,
    thread: usize,
    block: usize,
    cluster: usize,
}

pub struct Events {
    pub actions: Vec<Action>,
    /// For a store of what was read, the read.
    pub operands: Vec<Option<usize>>,
    pub program_order: Relation,
    /// Accesses to one location.
    pub overlapping: Relation,
    pub morally_strong: Relation,
    /// The largest sets of accesses that are pairwise morally strong, each related in full.
    pub strong_sets: Vec<Relation>,
    /// From the first operation of a release pattern to its write.
    pub release_patterns: Relation,
    /// From the read of an acquire pattern to its last operation.
    pub acquire_patterns: Relation,
    /// The pairs of `fence.sc` that the Fence-SC order has to relate.
    pub sequential_fences: Relation,
}

impl Event {
    fn is_strong(self) -> bool {
        self.op.order != Order::Weak
    }

    fn is_fence(self) -> bool {
        self.op.action == Action::Fence
    }

    fn releases(self) -> bool {
        matches!(self.op.order, Order::Release | Order::AcquireRelease | Order::Sequential)
    }

    /// A reduction acquires nothing.
    fn acquires(self) -> bool {
        matches!(self.op.order, Order::Acquire | Order::AcquireRelease | Order::Sequential)
            && (self.is_fence() || self.op.action.returns())
    }

    /// Whether it is strong, with a scope that includes the other's thread.
    fn reaches(self, other: Self) -> bool {
        match (self.op.order, self.op.scope) {
            (Order::Weak, _) => false,
            (Order::Volatile, _) | (_, Scope::Device | Scope::System) => true,
            (_, Scope::Cluster) => self.cluster == other.cluster,
            (_, Scope::Block) => self.block == other.block,
        }
    }

    fn overlaps(self, other: Self) -> bool {
        !self.is_fence() && self.op.action.location() == other.op.action.location()
    }

    fn is_morally_strong(self, other: Self) -> bool {
        (self.thread == other.thread || self.reaches(other) && other.reaches(self))
            && (self.is_fence() || other.is_fence() || self.overlaps(other))
    }
}

impl Events {
    pub fn new(program: &Program) -> Self {
        let mut events = vec![];
        for (thread, it) in program.threads.iter().enumerate() {
            let cluster = if program.is_clustered { 0 } else { it.block };
            events.extend(it.ops.iter().map(|&op| Event { op, thread, block: it.block, cluster }));
        }
        let relate = |holds: &dyn Fn(Event, Event) -> bool| {
            Relation::of(events.len(), |a, b| holds(events[a], events[b]))
        };
        let one_thread = relate(&|a, b| a.thread == b.thread);
        let same_or_later = one_thread & Relation::of(events.len(), |a, b| a <= b);
        let program_order = one_thread & Relation::of(events.len(), |a, b| a < b);
        let morally_strong = relate(&Event::is_morally_strong);
        let overlapping = relate(&Event::overlaps);
        let operand = |at: usize| match events[at].op.action {
            Action::Store(_, Value::LastRead) => (0..at)
                .rfind(|&read| program_order.has(read, at) && events[read].op.action.returns()),
            _ => None,
        };
        let can_release = |first: Event, write: Event| {
            first.releases()
                && write.is_strong()
                && write.op.action.writes()
                && (first.is_fence() || first.overlaps(write))
        };
        let can_acquire = |read: Event, last: Event| {
            last.acquires()
                && read.is_strong()
                && read.op.action.returns()
                && (last.is_fence() || last.overlaps(read))
        };
        let are_sequential =
            |a: Event, b: Event| a.op.order == Order::Sequential && b.op.order == Order::Sequential;
        Self {
            actions: events.iter().map(|event| event.op.action).collect(),
            operands: (0..events.len()).map(operand).collect(),
            program_order,
            overlapping,
            morally_strong,
            strong_sets: (morally_strong & overlapping).cliques(),
            release_patterns: same_or_later & relate(&can_release),
            acquire_patterns: same_or_later & relate(&can_acquire),
            sequential_fences: morally_strong & relate(&are_sequential),
        }
    }
}
