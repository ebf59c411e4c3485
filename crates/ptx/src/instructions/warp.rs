//! The instructions in which lanes or warps work together.

use warplens_ir::{Barrier, Binary, Compare, Num, Op, Shuffle, Special, Unary, Width};

use crate::{Result, emitter::Datum, function::Lowerer, types::Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Vote {
    Count,
    Ballot,
    Any,
    All,
    Uniform,
}

impl Lowerer<'_> {
    fn collective(&mut self, op: Op, arguments: &[Datum]) -> Datum {
        self.emitter.emit(op, arguments, &[Width::W32])[0]
    }

    pub(super) fn barrier(&mut self) -> Result<()> {
        self.pass_over(&["aligned", "cta"]);
        if self.take("cluster") {
            return self.cluster_barrier();
        }
        if self.take("red") {
            return self.reducing_barrier();
        }
        let waits = self.need_one(&[("sync", true), ("arrive", false)])?;
        let (first, is_for_all) =
            (self.input(0, Type::U32)?, waits && self.instruction.operands.len() == 1);
        if waits && self.take("warp") {
            self.emitter.emit(Op::SyncWarp, &[first], &[]);
        } else if is_for_all && first.constant() == Some(0) {
            self.emitter.emit(Op::Barrier(Barrier::Block), &[], &[]);
        } else {
            let threads = if is_for_all { Datum::word(0) } else { self.input(1, Type::U32)? };
            self.emitter.emit(Op::Barrier(Barrier::Named { waits }), &[first, threads], &[]);
        }
        Ok(())
    }

    fn reducing_barrier(&mut self) -> Result<()> {
        let vote =
            self.need_one(&[("popc", Vote::Count), ("or", Vote::Any), ("and", Vote::All)])?;
        if self.instruction.operands.len() != 3 {
            return Err(
                self.fault("is supported only for the whole block, with no count of threads")
            );
        }
        let (ty, predicate) = (self.take_type()?, self.input(2, Type::PREDICATE)?);
        let sought = self.emitter.with(Binary::Xor, predicate, (vote == Vote::All).into());
        let count = self.collective(Op::Barrier(Barrier::BlockCount), &[sought]);
        let result = self.conclude(vote, count);
        self.output(&[result], ty)
    }

    /// `found` tells who said yes, or for [`Vote::All`] who said no.
    fn conclude(&mut self, vote: Vote, found: Datum) -> Datum {
        match vote {
            Vote::Count | Vote::Ballot => found,
            Vote::Any => self.emitter.is(found, Compare::Ne, 0),
            Vote::All | Vote::Uniform => self.emitter.is(found, Compare::Eq, 0),
        }
    }

    pub(super) fn active_mask(&mut self) -> Result<()> {
        let (ty, lanes) = (self.take_type()?, self.emitter.special(Special::ActiveMask));
        self.output(&[lanes], ty)
    }

    /// The mask of a `.sync` instruction, or all lanes that reach an older one.
    fn named_lanes(&mut self, position: usize) -> Result<Datum> {
        if self.take("sync") {
            self.input(position, Type::U32)
        } else {
            Ok(self.emitter.special(Special::ActiveMask))
        }
    }

    pub(super) fn fetch(&mut self, lanes: Datum, datum: Datum, from: Datum) -> Datum {
        self.collective(Op::Shuffle(Shuffle::Index), &[lanes, datum, from, Datum::word(32)])
    }

    pub(super) fn shuffle(&mut self) -> Result<()> {
        self.since(30);
        let ty = self.take_type()?;
        let step = self.need_one(&[
            ("up", Some(Binary::Sub)),
            ("down", Some(Binary::Add)),
            ("bfly", Some(Binary::Xor)),
            ("idx", None),
        ])?;
        let ([datum, by, control], lanes) = (self.sources(Type::U32)?, self.named_lanes(4)?);
        let emitter = &mut self.emitter;
        let (lane, by) = (emitter.special(Special::Lane), emitter.with(Binary::And, by, 31));
        // Bits 8 to 12 of the control say which bits of a lane's number are its segment's.
        let segment = emitter.field(control, 8, 5);
        let (first, within) =
            (emitter.unsigned(Binary::And, lane, segment), emitter.with(Binary::Xor, segment, 31));
        let [bound, indexed] = [control, by].map(|index| {
            let index = emitter.unsigned(Binary::And, index, within);
            emitter.unsigned(Binary::Or, first, index)
        });
        let from = step.map_or(indexed, |op| emitter.binary(op, Num::I32, lane, by));
        let inside = if step == Some(Binary::Sub) { Compare::Ge } else { Compare::Le };
        let in_range = emitter.compare(inside, Num::I32, from, bound);
        let from = emitter.select(in_range, from, lane);
        let fetched = self.fetch(lanes, datum, from);
        self.output_with_predicate(fetched, ty, in_range)
    }

    pub(super) fn vote(&mut self) -> Result<()> {
        let ty = self.take_type()?;
        let vote = self.need_one(&[
            ("ballot", Vote::Ballot),
            ("any", Vote::Any),
            ("all", Vote::All),
            ("uni", Vote::Uniform),
        ])?;
        let (predicate, lanes) = (self.input(1, Type::PREDICATE)?, self.named_lanes(2)?);
        let sought = self.emitter.with(Binary::Xor, predicate, (vote == Vote::All).into());
        let mut found = self.collective(Op::Ballot, &[lanes, sought]);
        if vote == Vote::Uniform {
            let opposite = self.emitter.with(Binary::Xor, predicate, 1);
            let against = self.collective(Op::Ballot, &[lanes, opposite]);
            found = self.emitter.unsigned(Binary::Min, found, against);
        }
        let result = self.conclude(vote, found);
        self.output(&[result], ty)
    }

    pub(super) fn match_lanes(&mut self) -> Result<()> {
        self.since(70);
        let (ty, wants_all) = (self.take_type()?, self.need_one(&[("any", false), ("all", true)])?);
        let (datum, lanes) = (self.input(1, ty)?, self.named_lanes(2)?);
        let alike = self.collective(Op::Match, &[lanes, datum]);
        if !wants_all {
            return self.output(&[alike], Type::U32);
        }
        let present = self.collective(Op::Ballot, &[lanes, Datum::word(1)]);
        let agree = self.emitter.compare(Compare::Eq, Num::U32, alike, present);
        let result = self.emitter.select(agree, present, Datum::word(0));
        self.output_with_predicate(result, Type::U32, agree)
    }

    pub(super) fn reduce(&mut self) -> Result<()> {
        use Binary::{Add, And, Max, Min, Or, Xor};
        self.since(80);
        let op = self.need_one(&[
            ("add", Add),
            ("min", Min),
            ("max", Max),
            ("and", And),
            ("or", Or),
            ("xor", Xor),
        ])?;
        let ty = self.take_type()?;
        if ty.bytes() != 4 {
            return Err(self.unsupported());
        }
        let (datum, lanes) = (self.input(1, ty)?, self.named_lanes(2)?);
        let result = self.collective(Op::Reduce(op, ty.num()), &[lanes, datum]);
        self.output(&[result], ty)
    }

    /// Chooses the lowest of the lanes.
    pub(super) fn elect(&mut self) -> Result<()> {
        self.since(90);
        let lanes = self.named_lanes(1)?;
        let (present, emitter) =
            (self.collective(Op::Ballot, &[lanes, Datum::word(1)]), &mut self.emitter);
        let reversed = emitter.unary(Unary::ReverseBits, Num::U32, present);
        let (leader, lane) = (
            emitter.unary(Unary::LeadingZeros, Num::U32, reversed),
            emitter.special(Special::Lane),
        );
        let is_leader = emitter.compare(Compare::Eq, Num::U32, leader, lane);
        self.output_with_predicate(leader, Type::U32, is_leader)
    }
}
