//! The tests: those of the PTX manual, and each classic shape under each variant.

mod manual;
mod shapes;
mod variant;

pub use shapes::Shape;
pub use variant::{Access, Fences, Placement, Variant};

use crate::{Observed, Outcome, Program};

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// Such as `mp.relaxed.sc.gpu.blocks`. Measurements are filed under it.
    pub name: String,
    pub title: &'static str,
    pub program: Program,
    /// The values that the test asks about.
    pub question: Vec<(Observed, u32)>,
}

impl Test {
    /// Those that have no variants, and then every variant of every shape.
    pub fn all() -> Vec<Self> {
        let varied = Shape::ALL.iter().flat_map(|shape| shape.variants().map(|it| shape.test(it)));
        Self::fixed().into_iter().chain(varied).collect()
    }

    /// The tests that the PTX manual prints, and some for its release and acquire patterns.
    pub fn fixed() -> Vec<Self> {
        manual::tests()
    }

    pub fn named(name: &str) -> Option<Self> {
        match Shape::parse(name) {
            Some((shape, variant)) => Some(shape.test(variant)),
            None => Self::fixed().into_iter().find(|test| test.name == name),
        }
    }

    /// Whether an outcome has the values that the test asks about.
    pub fn asks_about(&self, outcome: &Outcome) -> bool {
        let values: Vec<_> = self.program.observed().into_iter().zip(outcome.clone()).collect();
        self.question.iter().all(|asked| values.contains(asked))
    }
}
