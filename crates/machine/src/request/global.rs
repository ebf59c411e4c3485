//! Requests to global, texture and constant memory.

use core::num::NonZeroU32;

use warplens_hardware::{SECTOR, WARP, lanes};
use warplens_ir::CacheOp;
use warplens_model::{Op, Space};
use warplens_source::Diagnostic;

use super::{Request, atomic, ordering::Shadowed};
use crate::{
    limits::cost,
    machine::PolledLine,
    memory::{
        LineId, Route,
        transfer::{Places, gather, scatter},
    },
    pattern::LineUse,
    races::Shadow,
    scalar,
    warp::rows::same,
};

/// The lines from which a request is worth a prefetch.
const SCATTERED: usize = 8;

impl<'a> Request<'a> {
    #[inline(never)]
    pub(super) fn global(&mut self) -> Result<(), Diagnostic> {
        let pattern = self.pattern;
        self.state.work += cost::LINE * pattern.lines.len() as u64;
        let known_lines = self.state.lines.len();
        let mut ids = [0; WARP];
        for (id, used) in ids.iter_mut().zip(&pattern.lines) {
            *id = self
                .state
                .lines
                .touch(self.workload, self.origin.wrapping_add_signed(used.distance))?;
        }
        if pattern.lines.len() >= SCATTERED {
            self.prefetch(&ids);
        }
        for (id, used) in ids.into_iter().zip(&pattern.lines) {
            let bias = (used.distance as u32).wrapping_neg();
            let places = Places {
                offsets: &pattern.offsets,
                bias,
                lanes: used.lanes,
                width: pattern.width,
                quads: pattern.quads,
            };
            let changed = match self.access.op {
                Op::Store | Op::Atomic => self.write_line(id, used, places),
                _ => self.read_line(id, used, places),
            };
            if self.access.polls {
                let is_whole =
                    changed == 0 && pattern.lines.len() == 1 && self.binding.route == Route::Below;
                let line = is_whole
                    .then(|| PolledLine::new(&self.state.lines, id, used.bytes, self.position));
                self.resident.spins.polled = line;
            }
            if let Some(watch) = &mut self.state.watch {
                watch.see_line(id, self.state.step);
            } else if self.binding.is_tracked {
                let shadow = self.shadow_of(id);
                self.check_races(Shadowed::Global(shadow), used, changed);
            }
        }
        self.state.bytes += cost::LINE_BYTES * (self.state.lines.len() - known_lines) as u64;
        Ok(())
    }

    /// A scattered request spends its time waiting for the host's own memory. Reading a word of all that
    /// it will need, with no branch between, lets those waits overlap.
    fn prefetch(&self, ids: &[LineId]) {
        let (state, sm, mut seen) = (&*self.state, self.resident.warp.sm, 0);
        for (&id, used) in ids.iter().zip(&self.pattern.lines) {
            let (line, address) =
                (state.lines.get(id), self.origin.wrapping_add_signed(used.distance));
            seen ^= line.data[used.bytes.trailing_zeros() as usize / 4 % 32]
                ^ line.written as u32
                ^ line.address as u32;
            seen ^= state.caches.glance(sm, address);
        }
        core::hint::black_box(seen);
    }

    /// By position in the machine's shadows.
    #[inline]
    fn shadow_of(&mut self, id: LineId) -> usize {
        let state = &mut *self.state;
        if let Some(number) = state.lines.get(id).shadow {
            return number.get() as usize - 1;
        }
        state.shadows.push(Shadow::default());
        state.bytes += cost::SHADOW_BYTES;
        state.lines.get_mut(id).shadow = NonZeroU32::new(state.shadows.len() as u32);
        state.shadows.len() - 1
    }

    /// Gives no changed lanes.
    #[inline]
    fn read_line(&mut self, id: LineId, used: &LineUse, places: Places) -> u32 {
        let state = &mut *self.state;
        let served = match self.binding.space {
            Space::Constant => None,
            _ => state.caches.load(
                &mut state.lines,
                id,
                used,
                self.resident.warp.sm,
                self.binding.route,
                self.binding.may_go_stale,
            ),
        };
        let line = state.lines.get(id);
        let words = served.as_ref().and_then(|served| served.values).unwrap_or(&line.data);
        gather(words, places, used.lanes == self.pattern.active, self.data);
        let unwritten = used.bytes & !line.written;
        let (site, weight) =
            (&mut state.tally.sites[self.binding.site as usize].counts, self.resident.warp.weight);
        site.l1_lookups += if served.is_some() { weight * u64::from(used.transactions) } else { 0 };
        if let Some(served) = served.filter(|served| served.hit_sectors & used.sectors != 0) {
            site.l1_hits += weight * u64::from(served.hit_transactions);
            let those = |holds: &dyn Fn(usize) -> bool| {
                lanes(used.lanes)
                    .filter(|&lane| holds(places.byte(lane)))
                    .fold(0, |all, lane| all | 1 << lane)
            };
            let differs = |byte: usize| {
                let part = |words, at| scalar::read(words, at, places.width.min(8).into());
                let mut parts = (byte..byte + usize::from(places.width)).step_by(8);
                parts.any(|at| part(words, at) != part(&line.data, at))
            };
            let stale = if served.values.is_none() || same(words, &line.data) {
                0
            } else {
                those(&differs)
            };
            if let Some(watch) = &mut state.watch {
                watch.see_hits(those(&|byte| served.hit_sectors >> (byte / 32) & 1 != 0), stale);
            }
            if stale != 0 {
                site.stale_reads += u64::from(stale.count_ones());
                let old = *words;
                self.found_stale(id, &old, stale);
            }
        }
        if self.access.steers && unwritten != 0 {
            self.check_filled(used, unwritten);
        }
        0
    }

    /// Gives the lanes that changed what was there.
    #[inline]
    fn write_line(&mut self, id: LineId, used: &LineUse, places: Places) -> u32 {
        let (state, access, sm) = (&mut *self.state, self.access, self.resident.warp.sm);
        let line = state.lines.get_mut(id);
        if let Some(watch) = &mut state.watch {
            let block = self.launch.linear_block((self.resident.id / 32).into());
            watch.see_write(id, line, used.bytes, block);
        }
        line.written |= used.bytes;
        let changed = match access.atomic {
            Some(operation) => atomic::apply(operation, &mut line.data, places, self.data),
            None => scatter(&mut line.data, places, self.data),
        };
        state.changes += u64::from(changed != 0);
        if access.op == Op::Atomic {
            for sector in lanes(used.sectors.into()) {
                let address = line.address + SECTOR * sector as u64;
                *state.tally.atomic_sectors.entry(address).or_default() +=
                    self.resident.warp.weight;
            }
            state.caches.atomic(&mut state.lines, id, used, sm);
        } else {
            let through_l1 =
                !access.volatile && !matches!(access.cache, CacheOp::Global | CacheOp::Volatile);
            state.caches.store(
                &mut state.lines,
                id,
                used,
                sm,
                through_l1,
                self.binding.may_go_stale,
            );
        }
        changed
    }
}
