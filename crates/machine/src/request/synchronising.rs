//! A strong access's part in ordering others: it publishes at a flag, or takes in what was published.

use warplens_ir::{Scope, Semantics};
use warplens_model::{Op, Space};

use super::Request;
use crate::{
    limits::cost,
    races::{FlagUse, Message, Seat, Test},
};

impl Request<'_> {
    pub(super) fn seat(&self) -> Seat {
        Seat { barrier: self.barrier, ..self.resident.seat(self.workload, self.launch, self.block) }
    }

    /// The name of an address among the flags.
    pub(super) fn flag_at(&self, address: u64) -> u64 {
        // Each block has shared memory of its own. No array has an address this low.
        let own = (self.place as u64) << 32 | address & 0xffff_ffff;
        if self.binding.space == Space::Shared { own } else { address }
    }

    /// The use that some lanes make of the address which they share, unless the access is weak.
    pub(super) fn flag_use(&self, lanes: u32) -> Option<FlagUse> {
        let semantics = Semantics { scope: self.access.strong_scope()?, ..self.access.semantics };
        let flag = self.flag_at(self.address(lanes.trailing_zeros() as usize));
        Some(FlagUse { seat: self.seat(), lanes, flag, semantics, step: self.state.step })
    }

    /// `red` gives no value, and so is no part of an acquire.
    fn gives_value(&self) -> bool {
        !self.access.results.is_empty()
    }

    #[inline(never)]
    pub(super) fn synchronise(&mut self) {
        let publishes = self.writes()
            && (self.access.semantics.order.releases() || self.resident.order.has_published());
        if publishes || !self.state.flags.is_empty() {
            let pattern = self.pattern;
            for cell in pattern.lines.iter().flat_map(|used| pattern.cells(used)) {
                let Some(used) = self.flag_use(cell.lanes) else { return };
                let found = self.state.flags.get(used.flag).cloned();
                let left = self.exchange(used, found);
                self.leave_at_flag(used.flag, left);
            }
        }
        self.end_synchronising();
    }

    /// Takes the message of the value that was there, and gives that of the value that is left.
    pub(super) fn exchange(&mut self, used: FlagUse, found: Option<Message>) -> Option<Message> {
        let (reads, writes) = (self.gives_value(), self.writes());
        let (order, state) = (&mut self.resident.order, &mut *self.state);
        state.work += cost::FLAG;
        if reads {
            order.read(used, found.as_ref(), &mut state.work);
            // A wide load may test several flags.
            for flag in (used.flag..).take(self.access.width.into()).step_by(4).skip(1) {
                if let Some(message) = state.flags.get(flag) {
                    order.read(FlagUse { flag, ..used }, Some(message), &mut state.work);
                }
            }
        }
        if !writes {
            return found;
        }
        let inherited = found.filter(|_| self.access.op == Op::Atomic);
        let left = order.write(used, inherited.as_ref(), &mut state.work);
        // Later lanes of an atomic read what earlier ones wrote.
        if reads && !used.lanes.is_power_of_two() {
            order.read(used, left.as_ref(), &mut state.work);
        }
        left
    }

    pub(super) fn leave_at_flag(&mut self, flag: u64, message: Option<Message>) {
        if self.writes() {
            let (known, state) = (self.state.flags.len(), &mut *self.state);
            state.flags.set(flag, message);
            state.bytes += cost::FLAG_BYTES * state.flags.len().saturating_sub(known) as u64;
        }
    }

    pub(super) fn end_synchronising(&mut self) {
        let Some(used) = self.flag_use(self.pattern.active) else { return };
        let Semantics { order, scope } = used.semantics;
        if self.access.decides && self.binding.is_counted {
            let FlagUse { flag, step, lanes, .. } = used;
            let (array, position) = (self.binding.array, self.position);
            self.resident.order.test(Test { flag, array, position, scope, step, lanes });
        }
        if order.acquires() && scope > Scope::Block {
            self.state.caches.fence(self.resident.warp.sm);
        }
    }
}
