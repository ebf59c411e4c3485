//! A request's part in finding races.

use warplens_model::Kind;

use super::Request;
use crate::{
    address,
    findings::{self, Actor, Scene},
    pattern::LineUse,
    races::{Check, Conflict, Inquiry, Record, Traits, Viewpoint},
    tally::Tally,
};

/// Accesses that a line lists before folding them. Shared lines are few, and soon cleared.
const LISTED_SHARED: usize = 64;
const LISTED_GLOBAL: usize = 4;

/// By position among the shadows of global memory, or the lines of the block's shared memory.
#[derive(Clone, Copy)]
pub enum Shadowed {
    Global(usize),
    Shared(usize),
}

impl<'a> Request<'a> {
    #[inline(always)]
    fn check(&self, line: Shadowed) -> Check<'a> {
        let (horizon, listed) = match line {
            Shadowed::Global(_) => (self.state.horizon, LISTED_GLOBAL),
            Shadowed::Shared(_) => (self.block.horizon, LISTED_SHARED),
        };
        let (site, traits) = (self.binding.site, self.binding.traits);
        let record =
            Record { warp: self.resident.id, lanes: 0, step: self.state.step, site, traits };
        Check { pattern: self.pattern, record, horizon, listed }
    }

    /// `changed` is the lanes of a write that changed what was there.
    #[inline(always)]
    pub(super) fn check_races(&mut self, line: Shadowed, used: &LineUse, changed: u32) {
        let check = self.check(line);
        let shadow = match line {
            Shadowed::Global(at) => &mut self.state.shadows[at],
            Shadowed::Shared(at) => &mut self.block.lines[at].shadow,
        };
        if !check.add_if_clear(shadow, used, &mut self.state.bytes) {
            self.check_closely(line, used, changed);
        }
    }

    #[inline(never)]
    fn check_closely(&mut self, line: Shadowed, used: &LineUse, changed: u32) {
        let (check, seat) = (self.check(line), self.seat());
        let address = self.origin.wrapping_add_signed(used.distance);
        let first_flag = self.flag_at(address);
        let (workload, state, record) = (self.workload, &mut *self.state, check.record);
        let shadow = match line {
            Shadowed::Global(at) => &mut state.shadows[at],
            Shadowed::Shared(at) => &mut self.block.lines[at].shadow,
        };
        let viewpoint = Viewpoint { seat, order: &self.resident.order };
        let (tally, found, array) = (&state.tally, &mut state.findings, self.binding.array);
        let (kernel, position) = (&*self.launch.kernel, self.position);
        let mut work = 2 * self.pattern.cells(used).len() as u64;
        let mut report = |Conflict { earlier, cell, same_value }| {
            work += 8;
            let (lanes, flag) = (cell.lanes, first_flag + u64::from(cell.offset));
            if workload.is_index_only || viewpoint.has_observed(flag, earlier, lanes) {
                return;
            }
            let inquiry = Inquiry { kernel, tally, viewpoint, earlier, position, lanes };
            let gap = if same_value { None } else { inquiry.gap() };
            let (earlier, actor) =
                (actor_of(earlier, tally), actor_of(Record { lanes, ..record }, tally));
            let offset = address::offset(address) + i64::from(cell.offset);
            let scene = Scene { workload, actor, array, offset, site: record.site };
            let kind = if same_value { Kind::SameValueWrite } else { Kind::Race };
            // All the races past one flag have one cure, and so one finding.
            let [a, b] = gap.as_ref().map_or([actor.span, earlier.span], |gap| gap.flag);
            let needed = seat.distance(earlier.warp);
            found.add_widest(
                kind,
                [a.min(b), a.max(b)],
                actor.distance(earlier),
                record.step,
                &|| findings::race(&scene, earlier, same_value, needed, gap.as_ref()),
            );
        };
        check.closely(viewpoint, shadow, used, changed, &mut state.bytes, &mut report);
        state.work += work;
        state.race_work += work;
    }
}

pub fn actor_of(record: Record, tally: &Tally) -> Actor {
    let Record { warp, lanes, step, site, traits } = record;
    let key = tally.sites[site as usize].key;
    Actor {
        launch: tally.launch_at(step),
        warp,
        lanes,
        step,
        span: key.span,
        writes: traits.has(Traits::WRITE),
        scope: traits.scope(),
    }
}
