//! `mbarrier`: a barrier that lives in 8 bytes of shared memory.

use warplens_ir::{Async, Binary, Op, Order, PENDING_SHIFT, Scope, Semantics, Width};

use crate::{Result, emitter::Datum, function::Lowerer, types::Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Initialise,
    Invalidate,
    Arrive,
    ArriveAndLeave,
    ExpectBytes,
    CompleteBytes,
    Wait,
}

impl Lowerer<'_> {
    pub(super) fn mbarrier(&mut self) -> Result<()> {
        let is_hoppers =
            |it: &&str| matches!(*it, "try_wait" | "expect_tx" | "complete_tx" | "shared::cluster");
        self.since(if self.instruction.all_modifiers.iter().any(is_hoppers) { 90 } else { 80 });
        self.pass_over(&["b64"]);
        if self.take("pending_count") {
            let state = self.input(1, Type::U32)?;
            let pending = self.emitter.with(Binary::Shr, state, PENDING_SHIFT.into());
            return self.output(&[pending], Type::U32);
        }
        let action = self.need_one(&[
            ("init", Action::Initialise),
            ("inval", Action::Invalidate),
            ("arrive", Action::Arrive),
            ("arrive_drop", Action::ArriveAndLeave),
            ("expect_tx", Action::ExpectBytes),
            ("complete_tx", Action::CompleteBytes),
            ("test_wait", Action::Wait),
            ("try_wait", Action::Wait),
        ])?;
        let has_result = matches!(action, Action::Arrive | Action::ArriveAndLeave | Action::Wait);
        let (space, first) = (self.take_space(), usize::from(has_result));
        let pointer = self.address(first, space)?;
        match action {
            Action::Invalidate => self.start(Async::InvalidateBarrier, &[pointer]),
            Action::Initialise => {
                let count = self.input(1, Type::U32)?;
                self.start(Async::InitialiseBarrier, &[pointer, count]);
            }
            Action::ExpectBytes | Action::CompleteBytes => {
                let mut bytes = self.input(1, Type::U32)?;
                if action == Action::CompleteBytes {
                    bytes = self.emitter.unsigned(Binary::Sub, Datum::word(0), bytes);
                }
                let releases = self.take_order(Order::Relaxed).releases();
                let arrival = Async::Arrive { releases, leaves: false };
                self.emit_arrival(arrival, [pointer, Datum::word(0), bytes]);
            }
            Action::Arrive | Action::ArriveAndLeave => return self.arrive(pointer, action),
            Action::Wait => return self.test_phase(pointer),
        }
        Ok(())
    }

    /// An operation that gives nothing.
    pub(super) fn start(&mut self, operation: Async, arguments: &[Datum]) {
        self.emitter.emit(Op::Async(operation), arguments, &[]);
    }

    /// The scope is not kept. CUTLASS arrives at other blocks' barriers with that of its own block.
    pub(super) fn take_order(&mut self, order: Order) -> Order {
        self.take_semantics(Semantics { order, scope: Scope::Cluster }).order
    }

    fn emit_arrival(&mut self, arrival: Async, arguments: [Datum; 3]) -> Datum {
        self.emitter.emit(Op::Async(arrival), &arguments, &[Width::W32])[0]
    }

    fn arrive(&mut self, pointer: Datum, action: Action) -> Result<()> {
        self.pass_over(&["noComplete"]);
        let given =
            (self.instruction.operands.len() > 2).then(|| self.input(2, Type::U32)).transpose()?;
        let (count, bytes) = match given {
            Some(bytes) if self.take("expect_tx") => (Datum::word(1), bytes),
            _ => (given.unwrap_or(Datum::word(1)), Datum::word(0)),
        };
        let releases = self.take_order(Order::Release).releases();
        let arrival = Async::Arrive { releases, leaves: action == Action::ArriveAndLeave };
        let state = self.emit_arrival(arrival, [pointer, count, bytes]);
        self.output(&[state], Type::U64)
    }

    /// The phase to wait for is given by its parity, or by the state that an arrival in it gave.
    fn test_phase(&mut self, pointer: Datum) -> Result<()> {
        self.pass_over(&["parity"]);
        let Semantics { order, scope } =
            self.take_semantics(Semantics { order: Order::Acquire, scope: Scope::Block });
        let (awaited, acquires) = (self.input(2, Type::U32)?, order.acquires().then_some(scope));
        let test = Op::Async(Async::TestBarrier { acquires });
        let is_over = self.emitter.emit(test, &[pointer, awaited], &[Width::W32]);
        self.output(&is_over, Type::PREDICATE)
    }

    /// `cp.async.mbarrier.arrive`. The thread's copies land at once, and then it arrives.
    pub(super) fn arrive_after_copies(&mut self) -> Result<()> {
        self.pass_over(&["arrive", "b64"]);
        let space = self.take_space();
        let pointer = self.address(0, space)?;
        self.emitter.emit(Op::CommitCopies, &[], &[]);
        self.emitter.emit(Op::WaitCopies, &[Datum::word(0)], &[]);
        // Without `.noinc` it first adds one to the arrivals that are awaited.
        let arrivals = Datum::word(self.take("noinc").into());
        let arrival = Async::Arrive { releases: true, leaves: false };
        self.emit_arrival(arrival, [pointer, arrivals, Datum::word(0)]);
        Ok(())
    }
}
