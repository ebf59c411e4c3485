//! A block's shared memory is there only while the block runs. Whatever uses it from outside, be it
//! another block or the copy engine, must come after the block's start and before its end.

use alloc::{format, vec::Vec};

use warplens_hardware::lanes;
use warplens_source::{Diagnostic, Span};

use super::{Issue, Unit, record};
use crate::{
    address,
    findings::{self, Absence, Cause},
    machine::Machine,
    workload::{Launch, Workload},
};

#[derive(Clone, Default)]
pub struct Lifetime {
    /// The step before its first.
    pub start: u32,
    /// The phases of the cluster's barrier that one of its warps has waited for.
    pub phases_passed: u32,
    /// The latest of each warp of another block, and of each agent.
    visits: Vec<Visit>,
}

/// Something that some lanes did.
#[derive(Clone, Copy)]
pub struct Moment {
    pub warp: u32,
    pub lanes: u32,
    pub step: u32,
    /// The phase of the cluster's barrier in which they next arrive.
    phase: u32,
}

#[derive(Clone, Copy)]
struct Visit {
    moment: Moment,
    span: Span,
    /// The unit that the lanes set to work, and its agent.
    copy: Option<(Unit, u32)>,
}

impl Machine {
    /// An address of shared memory without its tag, and the place of the block that it is in.
    pub(crate) fn owner_of(
        &self,
        launch: &Launch,
        slot: usize,
        pointer: u64,
        span: Span,
        lane: usize,
    ) -> Result<(u64, usize), Diagnostic> {
        let (resident, blocks) = (&self.warps[slot], launch.cluster_blocks());
        match address::untagged(pointer) {
            (address, Some(rank)) if launch.kernel.program.units.names_blocks => {
                if rank >= blocks {
                    let thread = findings::thread(launch, resident.id, lane);
                    let cluster = warplens_words::counted(blocks.into(), "block");
                    let message = format!(
                        "{thread} goes to the shared memory of rank {rank}, but its cluster has {cluster}"
                    );
                    let hint = (blocks == 1).then(|| "give the launch a cluster shape".into());
                    return Err(Diagnostic { hint, ..Diagnostic::new(span, message) });
                }
                Ok((address, launch.cluster_places(resident.block).start + rank as usize))
            }
            _ => Ok((address::narrowed(pointer), resident.block)),
        }
    }

    pub(super) fn moment(&mut self, launch: &Launch, slot: usize, lanes: u32) -> Moment {
        let resident = &self.warps[slot];
        let (warp, has_arrived) = (resident.id, resident.units.arrived & lanes != 0);
        let phase = self.cluster_barrier(launch, resident.block).phases + u32::from(has_arrived);
        Moment { warp, lanes, step: self.state.step, phase }
    }

    /// Whether some lanes run after a moment. Even a relaxed barrier of the cluster tells that.
    pub(super) fn is_past(
        &self,
        (workload, launch): (&Workload, &Launch),
        (slot, those): (usize, u32),
        moment: Moment,
    ) -> bool {
        let earlier = record(moment.warp, moment.lanes, moment.step);
        self.blocks[self.warps[slot].block].units.lifetime.phases_passed > moment.phase
            || moment.step <= self.state.horizon
            || self.viewpoint(workload, launch, slot).comes_after(earlier, those)
    }

    /// Checks that another block is surely running, as some lanes go to its shared memory.
    pub(crate) fn check_presence(
        &mut self,
        (workload, launch): (&Workload, &Launch),
        (slot, those): (usize, u32),
        place: usize,
        span: Span,
    ) {
        let (own, first) = (self.warps[slot].block, launch.slots(place).start);
        let step = self.blocks[place].units.lifetime.start + 1;
        let has_heard_from = |other: &crate::machine::Resident| {
            let moment = Moment { warp: other.id, lanes: 1, step, phase: 0 };
            self.is_past((workload, launch), (slot, those), moment)
        };
        let absence = if place == own {
            return;
        } else if self.blocks[place].live_warps == 0 {
            Absence::Ended
        } else if !self.warps[launch.slots(place)].iter().any(has_heard_from) {
            Absence::MayNotHaveBegun
        } else {
            return;
        };
        let (visitor, host) = ((self.warps[slot].id, those), self.warps[first].id);
        self.report_race(Cause::AbsentBlock, span, &|| {
            findings::absent_block(workload, launch, span, visitor, host, absence)
        });
    }

    /// Notes an access of the present step, which the block in a place must outlast.
    pub(crate) fn note_visit(
        &mut self,
        launch: &Launch,
        (slot, those): (usize, u32),
        place: usize,
        span: Span,
    ) {
        if place != self.warps[slot].block {
            let moment = self.moment(launch, slot, those);
            self.blocks[place].units.lifetime.add(Visit { moment, span, copy: None });
        }
    }

    /// The same for a copy that a lane has just issued.
    pub(super) fn note_copy(&mut self, issue: Issue, lane: usize, place: usize, copy: (Unit, u32)) {
        let moment = self.moment(issue.launch, issue.slot, 1 << lane);
        self.blocks[place].units.lifetime.add(Visit {
            moment,
            span: issue.span(),
            copy: Some(copy),
        });
    }

    /// A warp has ended, and perhaps its block with it.
    pub(in crate::machine) fn leave_units(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        place: usize,
    ) {
        self.try_to_end_phase(launch, place);
        if self.blocks[place].live_warps > 0 {
            return;
        }
        let host = self.warps[launch.slots(place).start].id;
        for Visit { moment, span, copy } in
            core::mem::take(&mut self.blocks[place].units.lifetime.visits)
        {
            let mut threads =
                launch.slots(place).flat_map(|slot| lanes(u32::MAX).map(move |it| (slot, 1 << it)));
            let has_waited = threads.any(|(slot, lane)| match copy {
                None => self.is_past((workload, launch), (slot, lane), moment),
                Some((_, agent)) => {
                    let viewpoint = self.viewpoint(workload, launch, slot);
                    viewpoint.comes_after(record(agent, u32::MAX, moment.step), lane)
                }
            });
            // Only its receiver learns that a copy to another block is done.
            let was_received = matches!(copy, Some((Unit::Across, _)))
                && self.blocks[place].units.lifetime.phases_passed > moment.phase
                && !self.is_sending(launch, place);
            if !has_waited && !was_received {
                let absence =
                    copy.map_or(Absence::MayHaveEnded, |(unit, _)| Absence::EndsDuring(unit));
                let visitor = (moment.warp, moment.lanes);
                self.report_race(Cause::AbsentBlock, span, &|| {
                    findings::absent_block(workload, launch, span, visitor, host, absence)
                });
            }
        }
        self.land_all_of(launch, place);
        self.state.units.fences.forget_block(host / 32);
    }
}

impl Lifetime {
    fn add(&mut self, visit: Visit) {
        let visitor = |it: &Visit| it.copy.map_or(it.moment.warp, |(_, agent)| agent);
        match self.visits.iter_mut().find(|known| visitor(known) == visitor(&visit)) {
            Some(known) => *known = visit,
            None => self.visits.push(visit),
        }
    }
}
