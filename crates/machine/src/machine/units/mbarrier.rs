//! `mbarrier`. A phase is over when all its arrivals have come, and all the bytes that they announced.

use alloc::{collections::VecDeque, format};

use smallvec::SmallVec;
use warplens_hardware::lanes;
use warplens_ir::{PENDING_SHIFT, Scope};
use warplens_model::EventKind;
use warplens_source::{Diagnostic, Span};

use super::{Issue, Spot, depth, holding::Obstacle, landing::Parcel, lifetime::Moment, progress};
use crate::{
    findings::{self, BarrierCounts, Cause},
    limits,
    machine::{Machine, State},
    races::Knowledge,
    warp::rows::each,
};

const BYTES: u32 = 8;

#[derive(Clone, Default)]
pub struct Mbarrier {
    /// Absent while it is not valid.
    initialised: Option<(Moment, Span)>,
    parity: u32,
    counts: BarrierCounts,
    /// What all arrivals have released, and what those of the phases that are over did.
    pub gathered: Knowledge,
    released: Knowledge,
    /// The copies that complete on it land in the order of their issue.
    pub agent: u32,
    pub flying: VecDeque<Parcel>,
}

impl Mbarrier {
    /// Credits it with a copy that has landed.
    pub fn receive(&mut self, parcel: &Parcel, state: &mut State) {
        let mut landed = progress(self.agent, parcel.step, &mut state.work);
        landed.known.raise(depth::AGENT, u32::MAX, parcel.depth, &mut state.work);
        self.gathered.join(&landed, &mut state.work);
        self.counts.bytes -= i64::from(parcel.bytes);
        self.end_phase_if_complete(state);
    }

    fn end_phase_if_complete(&mut self, state: &mut State) {
        if (self.counts.pending, self.counts.bytes) == (0, 0) && self.initialised.is_some() {
            (self.parity, self.counts.pending) = (self.parity ^ 1, self.counts.expected);
            self.released = self.gathered.clone();
            state.changes += 1;
        }
    }
}

impl Machine {
    pub(super) fn barrier_at(&mut self, spot: Spot) -> &mut Mbarrier {
        let barriers = &mut self.blocks[spot.place].units.barriers;
        let new = || Mbarrier { agent: self.state.units.new_agent(), ..Mbarrier::default() };
        barriers.entry(spot.offset).or_insert_with(new)
    }

    /// `None` if it is not valid.
    pub(super) fn counts_at(&self, spot: Spot) -> Option<BarrierCounts> {
        let barrier = self.blocks[spot.place].units.barriers.get(&spot.offset)?;
        barrier.initialised.map(|_| barrier.counts)
    }

    pub(super) fn barrier_spot(
        &mut self,
        issue: Issue,
        position: usize,
        lane: usize,
    ) -> Result<Spot, Diagnostic> {
        let spot = self.spot(issue, (position, lane), ("an mbarrier", BYTES))?;
        self.check_shared_bounds(issue, (position, lane), spot.offset, BYTES);
        Ok(spot)
    }

    /// Each barrier that the running lanes name, with those that name it.
    fn named_barriers(&mut self, issue: Issue) -> Result<SmallVec<[(Spot, u32); 2]>, Diagnostic> {
        let (mut left, mut named) = (self.active(issue), SmallVec::new());
        while let Some(first) = lanes(left).next() {
            let pointer = self.argument(issue, 0, first);
            let alike = lanes(left).filter(|&lane| self.argument(issue, 0, lane) == pointer);
            let alike = alike.fold(0, |all, lane| all | 1 << lane);
            named.push((self.barrier_spot(issue, 0, first)?, alike));
            left &= !alike;
        }
        Ok(named)
    }

    /// The same for an operation that only a barrier's own block may do.
    fn own_barriers(
        &mut self,
        issue: Issue,
        does: &str,
    ) -> Result<SmallVec<[(Spot, u32); 2]>, Diagnostic> {
        let named = self.named_barriers(issue)?;
        match named.iter().find(|(spot, _)| spot.place != self.warps[issue.slot].block) {
            None => Ok(named),
            Some((_, those)) => {
                let what = format!("{does} an mbarrier of another block, where it can only arrive");
                Err(self.fault(issue, those.trailing_zeros() as usize, &what))
            }
        }
    }

    pub(super) fn initialise_barriers(&mut self, issue: Issue) -> Result<(), Diagnostic> {
        self.step(issue, EventKind::Mbarrier);
        for (spot, those) in self.own_barriers(issue, "initialises")? {
            let lane = those.trailing_zeros() as usize;
            let (count, most) = (self.argument(issue, 1, lane) as i64, limits::BARRIER_COUNT);
            if !(1..=most).contains(&count) {
                let what = format!(
                    "initialises an mbarrier for {count} arrivals, but it counts 1 to {most}"
                );
                return Err(self.fault(issue, lane, &what));
            }
            let moment = self.moment(issue.launch, issue.slot, 1 << lane);
            let barrier = self.barrier_at(spot);
            (barrier.initialised, barrier.parity) = (Some((moment, issue.span())), 0);
            barrier.counts = BarrierCounts { pending: count, expected: count, bytes: 0 };
            self.state.changes += 1;
        }
        Ok(())
    }

    pub(super) fn invalidate_barriers(&mut self, issue: Issue) -> Result<(), Diagnostic> {
        for (spot, _) in self.own_barriers(issue, "invalidates")? {
            self.barrier_at(spot).initialised = None;
        }
        Ok(())
    }

    /// Reports a barrier that some lanes cannot know to be ready. Gives whether it is.
    pub(super) fn check_barrier(&mut self, issue: Issue, spot: Spot, those: u32) -> bool {
        let Issue { workload, launch, slot, .. } = issue;
        let (initialised, user) = (self.barrier_at(spot).initialised, (self.warps[slot].id, those));
        let is_sure = initialised.is_some_and(|(moment, _)| {
            // Threads may all initialise one barrier alike, and then use it.
            let others = if moment.warp == user.0 { those & !moment.lanes } else { those };
            others == 0 || self.is_past((workload, launch), (slot, others), moment)
        });
        if !is_sure && !self.state.units.is_free_running {
            let (span, other) = (issue.span(), initialised.map(|(_, span)| span));
            self.report_race(Cause::UnreadyBarrier, other.unwrap_or(span), &|| {
                findings::unready_barrier(workload, launch, span, user, other)
            });
        }
        initialised.is_some()
    }

    pub(super) fn arrive_at_barriers(
        &mut self,
        issue: Issue,
        releases: bool,
        leaves: bool,
    ) -> Result<(), Diagnostic> {
        let Issue { workload, launch, slot, .. } = issue;
        self.step(issue, EventKind::Mbarrier);
        let mut states = [0; 32];
        for (spot, those) in self.named_barriers(issue)? {
            self.check_presence((workload, launch), (slot, those), spot.place, issue.span());
            if self.state.units.is_free_running || !self.check_barrier(issue, spot, those) {
                continue;
            }
            // A relaxed arrival does not tell its block that it has happened.
            if releases {
                self.note_visit(launch, (slot, those), spot.place, issue.span());
            }
            self.bring_to(issue, spot, those, releases);
            for lane in lanes(those) {
                states[lane] = self.arrive_alone(issue, spot, lane, leaves)?;
            }
        }
        self.warps[slot].warp.set(issue.operation().results[0].reg, &states);
        Ok(())
    }

    pub(super) fn bring_to(&mut self, issue: Issue, spot: Spot, those: u32, releases: bool) {
        let (shared, mut work) = (self.bring(issue, those, releases), 0);
        self.barrier_at(spot).gathered.join(&shared, &mut work);
        self.state.work += work;
    }

    /// Gives the state before the arrival.
    fn arrive_alone(
        &mut self,
        issue: Issue,
        spot: Spot,
        lane: usize,
        leaves: bool,
    ) -> Result<u32, Diagnostic> {
        let count = self.argument(issue, 1, lane) as i64;
        let bytes = i64::from(self.argument(issue, 2, lane) as i32);
        // The copies may have ended the phase by now.
        while count > self.barrier_at(spot).counts.pending && self.land_next(spot) {}
        let Some(barrier) = self.blocks[spot.place].units.barriers.get_mut(&spot.offset) else {
            return Ok(0);
        };
        let BarrierCounts { pending, expected, .. } = barrier.counts;
        let (state, most) =
            (barrier.parity | (pending as u32) << PENDING_SHIFT, limits::BARRIER_COUNT);
        if count > pending {
            let what = format!(
                "makes more arrivals at an mbarrier than its phase has left: {count}, with {pending} of {expected} to come"
            );
            let hint = "initialise it with the number of threads that arrive in each phase";
            return Err(self.fault(issue, lane, &what).with_hint(hint));
        }
        barrier.counts.bytes += bytes;
        if barrier.counts.bytes.abs() > most {
            let what =
                format!("makes an mbarrier await more than the {most} bytes that it can count");
            return Err(self.fault(issue, lane, &what));
        }
        barrier.counts.pending -= count;
        barrier.counts.expected -= if leaves { count } else { 0 };
        if count != 0 || bytes != 0 {
            barrier.end_phase_if_complete(&mut self.state);
        }
        Ok(state)
    }

    pub(super) fn test_barriers(
        &mut self,
        issue: Issue,
        acquires: Option<Scope>,
        has_timed_out: bool,
    ) -> Result<(), Diagnostic> {
        let (facts, named) =
            (&issue.launch.kernel.program.units, self.own_barriers(issue, "waits at")?);
        let (mut over, mut failed) = (0, None);
        for &(spot, those) in &named {
            let parities =
                lanes(those).map(|lane| (self.argument(issue, 1, lane) as u32 & 1) << lane);
            let odd = parities.fold(0, |all, lane| all | lane);
            let past = |barrier: &Mbarrier| those & if barrier.parity == 0 { odd } else { !odd };
            let mut passing = those;
            if !self.state.units.is_free_running {
                let is_valid = self.check_barrier(issue, spot, those);
                while is_valid && past(self.barrier_at(spot)) == 0 && self.land_next(spot) {}
                passing = if is_valid { past(self.barrier_at(spot)) } else { 0 };
            }
            over |= passing;
            failed = failed
                .or(lanes(those & !passing).next().map(|lane| (lane, Obstacle::Barrier(spot))));
        }
        if let Some((lane, cause)) = failed {
            if over == 0 && !has_timed_out && facts.waits.contains(&issue.at) {
                self.hold(issue, lane, cause, false);
                return Ok(());
            }
            self.note_wait(issue, lane, cause, false);
        }
        for (spot, those) in named.into_iter().filter(|(_, those)| those & over != 0) {
            if acquires.is_some() || facts.has_fences {
                let released = self.barrier_at(spot).released.clone();
                self.learn(issue, those & over, &released);
            }
        }
        if over != 0 {
            self.step(issue, EventKind::Mbarrier);
        }
        let warp = &mut self.warps[issue.slot].warp;
        warp.set(issue.operation().results[0].reg, &each(|lane| over >> lane & 1));
        if over != 0 && acquires > Some(Scope::Block) {
            self.state.caches.fence(warp.sm);
        }
        if over == 0 {
            self.give_way(issue, has_timed_out);
        }
        Ok(())
    }

    /// After a test that failed, others get their turn, and at last the warp's own other lanes too.
    fn give_way(&mut self, issue: Issue, has_timed_out: bool) {
        let paths = &mut self.warps[issue.slot].warp.paths;
        if has_timed_out && paths.wake_yielded() {
            paths.suspend(crate::warp::State::Yielded { stuck: true });
        }
        self.scheduler.pass();
    }
}
