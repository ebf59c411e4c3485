//! Finds races by happens-before, so that they show even when the schedule was lucky.
//!
//! Launches and barriers cut time into epochs, which decide nearly every case. Clocks are kept only
//! where fences and flags are used.

mod clock;
mod gaps;
mod history;
mod knowledge;
mod message;
mod order;
mod seat;
mod trie;
mod viewpoint;

pub use clock::Clock;
pub use gaps::{Fault, Gap, Inquiry};
pub use history::{History, Record, Traits};
pub use knowledge::Knowledge;
pub use message::{Flags, Message, Offers};
pub use order::{FlagUse, Test, WarpOrder};
pub use seat::Seat;
pub use viewpoint::Viewpoint;

use crate::pattern::{Cell, LineUse, Pattern};

/// What has been done to one line.
#[derive(Clone, Default)]
pub struct Shadow {
    pub reads: History,
    pub writes: History,
}

/// Two accesses to the same bytes that nothing orders.
pub struct Conflict {
    pub earlier: Record,
    /// The place in the line, and the lanes of the later access.
    pub cell: Cell,
    /// Both write, and they write the same value.
    pub same_value: bool,
}

/// A request on its way through the shadows of its lines.
pub struct Check<'a> {
    pub pattern: &'a Pattern,
    /// Its `lanes` are not used.
    pub record: Record,
    /// Everything up to this step is ordered before it, for every thread that can see the line.
    pub horizon: u32,
    /// Accesses that a line lists before they are folded into a table.
    pub listed: usize,
}

impl Check<'_> {
    /// Adds the request's part in one line, unless it may meet something there. `bytes` grows by
    /// the memory that is taken.
    #[inline(always)]
    pub fn add_if_clear(&self, shadow: &mut Shadow, used: &LineUse, bytes: &mut u64) -> bool {
        let writes = self.record.traits.has(Traits::WRITE);
        let several = || used.run.is_none_or(|run| !run.lanes.is_power_of_two());
        let may_meet = shadow.writes.overlaps(used, self.horizon)
            || writes && (several() || shadow.reads.overlaps(used, self.horizon));
        if !may_meet {
            let history = if writes { &mut shadow.writes } else { &mut shadow.reads };
            history.add(self, self.record, used, bytes);
        }
        !may_meet
    }

    /// Checks that part lane by lane, and adds it. `changed` is the lanes of a write that changed
    /// what was there.
    pub fn closely(
        &self,
        viewpoint: Viewpoint,
        shadow: &mut Shadow,
        used: &LineUse,
        changed: u32,
        bytes: &mut u64,
        report: &mut dyn FnMut(Conflict),
    ) {
        let races = |earlier: Record, lanes| {
            earlier.step > self.horizon
                && !self.synchronises_with(earlier, viewpoint.seat)
                && !viewpoint.comes_after(earlier, lanes)
        };
        let mut record = self.record;
        let writes = record.traits.has(Traits::WRITE);
        let cells = self.pattern.cells(used);
        if writes && !record.traits.has(Traits::ATOMIC) {
            for &cell in cells.iter().filter(|cell| !cell.lanes.is_power_of_two()) {
                let lowest = 1 << cell.lanes.trailing_zeros();
                let cell = Cell { lanes: cell.lanes & !lowest, ..cell };
                let same_value = changed & cell.lanes == 0;
                record.traits = record.traits.with(Traits::AGREED, same_value);
                report(Conflict { earlier: Record { lanes: lowest, ..record }, cell, same_value });
            }
        }
        let mut reads_own = !writes;
        let histories = [Some(&mut shadow.writes), writes.then_some(&mut shadow.reads)];
        for history in histories.into_iter().flatten() {
            if !history.overlaps(used, self.horizon)
                || history.is_plainly_before(self, used, &races)
            {
                reads_own = false;
                continue;
            }
            history.fold(self.pattern.width, bytes);
            for &cell in cells {
                let earlier = || history.at(cell.offset, self.pattern.width);
                // A thread that reads back a value which all its writers agree on has no race.
                let own = |other: Record| {
                    other.traits.has(Traits::AGREED)
                        && other.warp == record.warp
                        && cell.lanes & !other.lanes == 0
                };
                if !writes && earlier().any(own) {
                    continue;
                }
                reads_own = false;
                let mut last = None;
                for earlier in earlier().filter(|&other| races(other, cell.lanes)) {
                    let same_value = writes
                        && earlier.traits.has(Traits::WRITE)
                        && !earlier.traits.or(record.traits).has(Traits::ATOMIC)
                        && changed & cell.lanes == 0;
                    if same_value {
                        record.traits = record.traits.or(Traits::AGREED);
                    }
                    if last.replace(earlier) != Some(earlier) {
                        report(Conflict { earlier, cell, same_value });
                    }
                }
            }
        }
        if !reads_own {
            let history = if writes { &mut shadow.writes } else { &mut shadow.reads };
            history.add(self, record, used, bytes);
        }
    }

    /// Whether the two accesses are of kinds that are meant to meet.
    fn synchronises_with(&self, earlier: Record, seat: Seat) -> bool {
        let (a, b) = (earlier.traits, self.record.traits);
        let both = |kinds| a.has(kinds) && b.has(kinds);
        if a.or(b).scope().is_some_and(|scope| scope < seat.distance(earlier.warp)) {
            false
        } else if both(Traits::ATOMIC.or(Traits::VOLATILE)) && a.or(b).has(Traits::ATOMIC) {
            true
        } else if seat.lockstep && earlier.warp == self.record.warp {
            a.or(b).has(Traits::VOLATILE)
        } else {
            both(Traits::VOLATILE) && (a.or(b).has(Traits::POLLS) || both(Traits::SETS_FLAG))
        }
    }
}
