//! Requests to shared and local memory.

use warplens_hardware::LINE;
use warplens_model::{Op, Space};

use super::{Request, atomic, ordering::Shadowed};
use crate::{
    address,
    bytecode::Access,
    limits::cost,
    memory::transfer::{Data, Places, gather, scatter},
    pattern::{LineUse, Quads},
    warp::rows::each,
};

/// Gives the lanes that changed what was there.
#[inline(always)]
fn transfer(access: &Access, words: &mut [u32], places: Places, data: &mut Data) -> u32 {
    match access.atomic {
        Some(operation) => atomic::apply(operation, words, places, data),
        None if access.op.writes(Space::Shared) => scatter(words, places, data),
        None => {
            gather(words, places, true, data);
            0
        }
    }
}

impl Request<'_> {
    #[inline(always)]
    pub(super) fn shared(&mut self) {
        let (pattern, start) = (self.pattern, address::offset(self.origin));
        self.reserve_shared();
        let places = Places {
            offsets: &pattern.offsets,
            bias: start as u32,
            lanes: pattern.active,
            width: pattern.width,
            quads: pattern.quads,
        };
        let changed = transfer(self.access, &mut self.block.shared, places, self.data);
        self.state.changes += u64::from(changed != 0);
        self.state.work += pattern.lines.len() as u64;
        if !self.binding.is_tracked {
            return;
        }
        let writes = self.writes();
        for used in &pattern.lines {
            let line = self.shared_line(used);
            let Some(held) = self.block.lines.get_mut(line) else { continue };
            let (unwritten, awaited, copy) =
                (used.bytes & !held.written, used.bytes & held.awaited, held.copy);
            if writes {
                (held.written, held.awaited) =
                    (held.written | used.bytes, held.awaited & !used.bytes);
            }
            if awaited != 0 && !writes {
                self.found_unawaited(used, awaited, copy);
            } else if unwritten != 0 && (!writes || self.access.op == Op::Atomic) {
                self.found_uninitialised(used, unwritten);
            }
            if writes || self.access.meets_shared_writes {
                self.check_races(Shadowed::Shared(line), used, changed);
            }
        }
    }

    #[inline(always)]
    fn reserve_shared(&mut self) {
        let end = address::offset(self.origin).saturating_add(self.pattern.high);
        if end > 4 * self.block.shared.len() as i64 {
            self.block.grow_shared(self.workload, end, &mut self.state.bytes);
        }
    }

    /// Notes that an asynchronous copy to these bytes is on its way.
    pub(super) fn await_copy(&mut self) {
        self.reserve_shared();
        if self.binding.is_traced {
            self.meet_units(false);
        }
        for used in &self.pattern.lines {
            let (line, span) = (self.shared_line(used), self.span());
            if let Some(held) = self.block.lines.get_mut(line) {
                (held.awaited, held.copy) = (held.awaited | used.bytes, span);
            }
        }
    }

    /// The position among the block's lines, which is past them all if it is out of range.
    #[inline]
    fn shared_line(&self, used: &LineUse) -> usize {
        (self.origin.wrapping_add_signed(used.distance) as u32 / LINE as u32) as usize
    }

    #[inline(never)]
    pub(super) fn local(&mut self) {
        let frame = 4 * self.launch.kernel.local_words as u32;
        let within = |lane: usize| self.address(lane) as u32;
        let fits = |lane: usize| within(lane).saturating_add(self.pattern.width.into()) <= frame;
        // A lane that strays from its own frame is sent past them all.
        let offsets =
            each(|lane| if fits(lane) { lane as u32 * frame + within(lane) } else { 32 * frame });
        let places = Places {
            offsets: &offsets,
            bias: 0,
            lanes: self.pattern.active,
            width: self.pattern.width,
            quads: Quads::Mixed,
        };
        let words = &mut self.resident.local[..8 * frame as usize];
        self.state.changes += u64::from(transfer(self.access, words, places, self.data) != 0);
        self.state.work += cost::LINE;
    }
}
