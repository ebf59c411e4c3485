//! Why a flag fails to order two accesses. The chain runs from the earlier access through a release to
//! the write of the flag, and from the test of the flag through an acquire to the later access.

use alloc::vec::Vec;

use warplens_ir::{Op, Order, Scope, Semantics};
use warplens_model::MissingKind;
use warplens_source::Span;

use super::{Record, Test, Viewpoint};
use crate::{
    bytecode::{Access, Instr},
    tally::Tally,
    workload::Kernel,
};

/// What is wrong with one link of the chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    NoRelease,
    NoAcquire,
    /// The scope of a fence, or of an access of the flag, leaves the other thread out.
    Narrow,
    /// Both fences are there, but not in the threads that make the accesses.
    OtherWriter,
    OtherReader,
}

impl Fault {
    pub const ALL: [Self; 5] =
        [Self::NoRelease, Self::NoAcquire, Self::Narrow, Self::OtherWriter, Self::OtherReader];

    pub fn kind(self) -> MissingKind {
        match self {
            Self::NoRelease => MissingKind::Release,
            Self::NoAcquire => MissingKind::Acquire,
            Self::Narrow => MissingKind::Scope,
            Self::OtherWriter | Self::OtherReader => MissingKind::Barrier,
        }
    }
}

pub struct Gap {
    /// The write of the flag, and its test.
    pub flag: [Span; 2],
    /// Never empty.
    pub faults: Vec<(Fault, Span)>,
}

/// A race, with what is needed to look for its flag.
pub struct Inquiry<'a> {
    pub kernel: &'a Kernel,
    pub tally: &'a Tally,
    pub viewpoint: Viewpoint<'a>,
    pub earlier: Record,
    /// The later access's position in the program, and its lanes.
    pub position: u32,
    pub lanes: u32,
}

impl Inquiry<'_> {
    /// `None` if no flag was meant to order them.
    pub fn gap(&self) -> Option<Gap> {
        let needed = self.viewpoint.seat.distance(self.earlier.warp);
        let scopes = self.earlier.traits.scope().zip(self.access(self.position).strong_scope());
        // Then it is the flag itself that races.
        if scopes.is_some_and(|(a, b)| a.min(b) < needed) {
            return None;
        }
        let tests = self.viewpoint.order.tests.iter().rev();
        tests.filter(|test| test.step > self.earlier.step).find_map(|test| self.gap_at(test))
    }

    fn access(&self, position: u32) -> &Access {
        &self.kernel.program.accesses[position as usize]
    }

    fn span(&self, position: u32) -> Span {
        self.kernel.sites[self.access(position).site.0 as usize].span
    }

    fn gap_at(&self, test: &Test) -> Option<Gap> {
        let mut positions = 0..self.kernel.program.accesses.len() as u32;
        let origins = &self.tally.sites[self.earlier.site as usize].origins;
        let earlier = positions.find(|&at| origins.contains(&self.access(at).site))?;
        let set = positions.find(|&at| self.sets_flag_in(self.access(at), test.array))?;
        let needed = self.viewpoint.seat.distance(self.earlier.warp);
        let release = self.widest(set, [earlier, set], Order::releases);
        let acquire = self.widest(test.position, [test.position, self.position], Order::acquires);

        let mut faults = Vec::new();
        for (found, at, none) in
            [(release, set, Fault::NoRelease), (acquire, test.position, Fault::NoAcquire)]
        {
            match found {
                None => faults.push((none, self.span(at))),
                Some((scope, span)) if scope < needed => faults.push((Fault::Narrow, span)),
                Some(_) => {}
            }
            let is_told = faults.contains(&(Fault::Narrow, self.span(at)));
            if self.access(at).strong_scope().is_some_and(|scope| scope < needed) && !is_told {
                faults.push((Fault::Narrow, self.span(at)));
            }
        }
        if faults.is_empty() {
            faults.push(match self.lanes & !test.lanes {
                0 => (Fault::OtherWriter, self.span(set)),
                _ => (Fault::OtherReader, self.span(self.position)),
            });
        }
        Some(Gap { flag: [self.span(set), self.span(test.position)], faults })
    }

    fn sets_flag_in(&self, access: &Access, array: u32) -> bool {
        let mut sites = self.tally.sites.iter().filter(|site| site.origins.contains(&access.site));
        access.strong_scope().is_some()
            && sites.any(|site| site.key.array == array && site.key.op.writes(site.key.space))
    }

    /// The widest of the flag's own access and the fences between two accesses, of those that `order`.
    fn widest(
        &self,
        flag: u32,
        [from, to]: [u32; 2],
        orders: fn(Order) -> bool,
    ) -> Option<(Scope, Span)> {
        let program = &self.kernel.program;
        let is_at = |instr: &Instr, position| matches!(*instr, Instr::Access(at) if at == position);
        // The second may stand before the first, in a loop.
        let twice = program.code.iter().chain(&program.code);
        let between =
            twice.skip_while(|it| !is_at(it, from)).skip(1).take_while(|it| !is_at(it, to));
        let fences = between.filter_map(|instr| {
            let Instr::Effect(at) = *instr else { return None };
            let operation = &program.operations[at as usize];
            let Op::Fence(semantics) = operation.op else { return None };
            Some((semantics, operation.span))
        });
        let all = fences.chain([(self.access(flag).semantics, self.span(flag))]);
        all.filter(|(semantics, _)| orders(semantics.order))
            .map(|(Semantics { scope, .. }, span)| (scope, span))
            .max_by_key(|&(scope, _)| scope)
    }
}
