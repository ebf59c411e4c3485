//! The classic shapes of litmus test, under the names that the literature gives them.

use super::{Fences, Placement, Test, Variant};
use crate::Action::{self, Load};
use crate::Observed::{self, Final, Register};
use crate::{Location, Program, Thread, Value};

/// Threads of one or two accesses, with no order, fence or scope yet.
#[derive(Debug, PartialEq)]
pub struct Shape {
    pub name: &'static str,
    pub title: &'static str,
    locations: &'static [&'static str],
    threads: &'static [&'static [Action]],
    /// A location whose accesses are weak in every variant.
    plain: Option<Location>,
    /// An outcome that no interleaving gives.
    question: &'static [(Observed, u32)],
}

const X: Location = 0;
const Y: Location = 1;
const Z: Location = 2;

pub(super) const fn store(at: Location, value: u32) -> Action {
    Action::Store(at, Value::Constant(value))
}

const MESSAGE_PASSING: Shape = Shape {
    name: "mp",
    title: "Message passing",
    locations: &["data", "flag"],
    threads: &[&[store(X, 1), store(Y, 1)], &[Load(Y), Load(X)]],
    plain: None,
    question: &[(Register(0), 1), (Register(1), 0)],
};

impl Shape {
    pub const ALL: &[Self] = &[
        MESSAGE_PASSING,
        Self {
            name: "mp-plain",
            title: "Message passing, with plain data",
            plain: Some(X),
            ..MESSAGE_PASSING
        },
        Self {
            name: "sb",
            title: "Store buffering",
            locations: &["x", "y"],
            threads: &[&[store(X, 1), Load(Y)], &[store(Y, 1), Load(X)]],
            plain: None,
            question: &[(Register(0), 0), (Register(1), 0)],
        },
        Self {
            name: "lb",
            title: "Load buffering",
            locations: &["x", "y"],
            threads: &[&[Load(X), store(Y, 1)], &[Load(Y), store(X, 1)]],
            plain: None,
            question: &[(Register(0), 1), (Register(1), 1)],
        },
        Self {
            name: "corr",
            title: "Coherence of two reads (CoRR)",
            locations: &["x"],
            threads: &[&[store(X, 1)], &[Load(X), Load(X)]],
            plain: None,
            question: &[(Register(0), 1), (Register(1), 0)],
        },
        Self {
            name: "cowr",
            title: "Coherence of a write and a read (CoWR)",
            locations: &["x"],
            threads: &[&[store(X, 1), Load(X)], &[store(X, 2)]],
            plain: None,
            question: &[(Register(0), 2), (Final(X), 1)],
        },
        Self {
            name: "corw",
            title: "Coherence of a read and a write (CoRW)",
            locations: &["x"],
            threads: &[&[Load(X), store(X, 1)], &[store(X, 2)]],
            plain: None,
            question: &[(Register(0), 2), (Final(X), 2)],
        },
        Self {
            name: "coww",
            title: "Coherence of two writes (CoWW)",
            locations: &["x"],
            threads: &[&[store(X, 1), store(X, 2)], &[Load(X), Load(X)]],
            plain: None,
            question: &[(Register(0), 2), (Register(1), 1)],
        },
        Self {
            name: "2-2w",
            title: "Two writes in each thread (2+2W)",
            locations: &["x", "y"],
            threads: &[&[store(X, 1), store(Y, 2)], &[store(Y, 1), store(X, 2)]],
            plain: None,
            question: &[(Final(X), 1), (Final(Y), 1)],
        },
        Self {
            name: "s",
            title: "A write after a message (S)",
            locations: &["x", "y"],
            threads: &[&[store(X, 2), store(Y, 1)], &[Load(Y), store(X, 1)]],
            plain: None,
            question: &[(Register(0), 1), (Final(X), 2)],
        },
        Self {
            name: "r",
            title: "A read after an overwritten flag (R)",
            locations: &["x", "y"],
            threads: &[&[store(X, 1), store(Y, 1)], &[store(Y, 2), Load(X)]],
            plain: None,
            question: &[(Register(0), 0), (Final(Y), 2)],
        },
        Self {
            name: "wrc",
            title: "Write-to-read causality (WRC)",
            locations: &["x", "y"],
            threads: &[&[store(X, 1)], &[Load(X), store(Y, 1)], &[Load(Y), Load(X)]],
            plain: None,
            question: &[(Register(0), 1), (Register(1), 1), (Register(2), 0)],
        },
        Self {
            name: "isa2",
            title: "A message passed on (ISA2)",
            locations: &["x", "y", "z"],
            threads: &[&[store(X, 1), store(Y, 1)], &[Load(Y), store(Z, 1)], &[Load(Z), Load(X)]],
            plain: None,
            question: &[(Register(0), 1), (Register(1), 1), (Register(2), 0)],
        },
        Self {
            name: "iriw",
            title: "Independent reads of independent writes (IRIW)",
            locations: &["x", "y"],
            threads: &[&[store(X, 1)], &[store(Y, 1)], &[Load(X), Load(Y)], &[Load(Y), Load(X)]],
            plain: None,
            question: &[(Register(0), 1), (Register(1), 0), (Register(2), 1), (Register(3), 0)],
        },
    ];

    /// The shape and variant of the test that has this name.
    pub fn parse(name: &str) -> Option<(&'static Self, Variant)> {
        let (shape, variant) = name.split_once('.')?;
        let shape = Self::ALL.iter().find(|it| it.name == shape)?;
        Some((shape, shape.variants().find(|it| it.name() == variant)?))
    }

    /// How many threads have room for a fence.
    fn pairs(&self) -> usize {
        self.threads.iter().filter(|accesses| accesses.len() == 2).count()
    }

    /// A fence on one side means something only where there are two sides.
    pub fn takes(&self, fences: Fences) -> bool {
        self.pairs() > 1 || !matches!(fences, Fences::FirstOnly | Fences::LastOnly)
    }

    pub fn variants(&self) -> impl Iterator<Item = Variant> {
        Variant::all().filter(|variant| self.takes(variant.fences))
    }

    pub fn name_of(&self, variant: Variant) -> String {
        format!("{}.{}", self.name, variant.name())
    }

    pub fn test(&self, variant: Variant) -> Test {
        let access = |action: &Action| match action.location() == self.plain {
            true => action.weak(),
            false => variant.access(*action),
        };
        let mut pairs_before = 0;
        let thread = |(position, accesses): (usize, &&[Action])| {
            let mut ops: Vec<_> = accesses.iter().map(access).collect();
            if accesses.len() == 2 {
                ops.splice(1..1, variant.fence(pairs_before, self.pairs()));
                pairs_before += 1;
            }
            Thread { block: if variant.placement == Placement::Warps { 0 } else { position }, ops }
        };
        let program = Program {
            locations: self.locations,
            threads: self.threads.iter().enumerate().map(thread).collect(),
            is_clustered: variant.placement == Placement::Cluster,
        };
        let name = self.name_of(variant);
        Test { name, title: self.title, program, question: self.question.to_vec() }
    }
}
