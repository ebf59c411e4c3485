//! Relations between the operations of one program.

use core::ops::{BitAnd, BitOr};

use crate::limits::OPERATIONS;

/// Bit `b` of row `a` is set if `a` is related to `b`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Relation([u16; OPERATIONS]);

impl Relation {
    pub fn of(count: usize, holds: impl Fn(usize, usize) -> bool) -> Self {
        let pairs = (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
        pairs.filter(|&(a, b)| holds(a, b)).collect()
    }

    pub fn has(&self, a: usize, b: usize) -> bool {
        self.0[a] >> b & 1 == 1
    }

    /// Whether `a` is related to nothing.
    pub fn ends_at(&self, a: usize) -> bool {
        self.0[a] == 0
    }

    /// A step of this relation, and then one of `next`.
    pub fn then(self, next: Self) -> Self {
        Self(self.0.map(|mut row| {
            let mut reached = 0;
            while row != 0 {
                reached |= next.0[row.trailing_zeros() as usize];
                row &= row - 1;
            }
            reached
        }))
    }

    /// One or more steps.
    pub fn closure(self) -> Self {
        let wider = self | self.then(self);
        if wider == self { self } else { wider.closure() }
    }

    pub fn is_irreflexive(&self) -> bool {
        (0..OPERATIONS).all(|a| !self.has(a, a))
    }

    pub fn is_acyclic(self) -> bool {
        self.closure().is_irreflexive()
    }

    /// Of a symmetric relation, the largest sets in which all are related, each as all its pairs.
    pub fn cliques(self) -> Vec<Self> {
        let mut sets = vec![0u16];
        for a in 0..OPERATIONS {
            let grown = sets.iter().map(|set| set | 1 << a).filter(|set| set & !self.0[a] == 0);
            sets.extend(grown.collect::<Vec<_>>());
        }
        let is_largest = |&&set: &&u16| {
            (0..OPERATIONS).all(|a| set >> a & 1 == 1 || (set | 1 << a) & !self.0[a] != 0)
        };
        let pairs = |&set: &u16| Self(core::array::from_fn(|a| set * (set >> a & 1)));
        sets.iter().filter(is_largest).map(pairs).collect()
    }

    /// Each way of giving a direction to every pair of a symmetric relation.
    pub fn orientations(self) -> impl Iterator<Item = Self> {
        let all = (0..OPERATIONS).filter(|&a| !self.ends_at(a));
        let all = all.flat_map(|a| (0..a).map(move |b| (a, b)));
        let pairs: Vec<_> = all.filter(|&(a, b)| self.has(a, b)).collect();
        (0..1u32 << pairs.len()).map(move |turned| {
            let direct = |(at, &(a, b))| if turned >> at & 1 == 1 { (a, b) } else { (b, a) };
            (0u32..).zip(&pairs).map(direct).collect()
        })
    }
}

impl FromIterator<(usize, usize)> for Relation {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(pairs: I) -> Self {
        let mut relation = Self::default();
        for (a, b) in pairs {
            relation.0[a] |= 1 << b;
        }
        relation
    }
}

impl BitOr for Relation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(core::array::from_fn(|row| self.0[row] | other.0[row]))
    }
}

impl BitAnd for Relation {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(core::array::from_fn(|row| self.0[row] & other.0[row]))
    }
}
