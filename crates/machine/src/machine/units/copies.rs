//! Issuing bulk and tensor copies, and sending on those that complete on a barrier.

use alloc::{format, rc::Rc, vec};

use warplens_hardware::{LINE, lanes};
use warplens_ir::{BulkCopy, Direction};
use warplens_model::EventKind;
use warplens_source::Diagnostic;

use super::{
    By, Issue, Mark, Spot, Unit,
    boxes::{self, Chunk},
    landing::{CHUNK, Contents, Parcel, Reduction, chunk_at},
    plan::Plan,
};
use crate::{
    limits::{self, cost},
    machine::Machine,
    scalar,
    warp::rows::lanes_where,
};

impl Machine {
    pub(super) fn start_bulk_copies(
        &mut self,
        issue: Issue,
        copy: BulkCopy,
    ) -> Result<(), Diagnostic> {
        self.step(issue, EventKind::BulkCopy);
        let mut left = self.active(issue);
        while let Some(lane) = lanes(left).next() {
            // ptxas makes one store of those that lanes make alike, and CUTLASS relies on that.
            let is_alike = |other| {
                let mut positions = 0..issue.operation().arguments.len();
                positions
                    .all(|at| self.argument(issue, at, other) == self.argument(issue, at, lane))
            };
            let joins = copy.direction == Direction::Store
                && copy.reduction.is_none()
                && !left.is_power_of_two();
            let issuers = if joins { left & lanes_where(is_alike) } else { 1 << lane };
            left &= !issuers;
            let plan = match copy.rank {
                0 => self.plan_run(issue, copy, lane)?,
                _ => self.plan_box(issue, copy, lane)?,
            };
            if copy.direction != Direction::Load && plan.near.place != self.warps[issue.slot].block
            {
                return Err(self.fault(
                    issue,
                    lane,
                    "copies from the shared memory of another block",
                ));
            }
            self.state.work += cost::CHUNK * plan.chunks.len() as u64;
            match copy.direction {
                Direction::Load => self.start_load(issue, copy, &plan)?,
                Direction::Store => self.start_store(issue, &plan, issuers)?,
                Direction::Across => self.start_across(issue, &plan)?,
            }
        }
        Ok(())
    }

    pub(super) fn mark(
        &self,
        issue: Issue,
        lane: usize,
        (unit, agent): (Unit, u32),
        writes: bool,
    ) -> Mark {
        let (warp, step, span) = (self.warps[issue.slot].id, self.state.step, issue.span());
        Mark {
            bytes: 0,
            warp,
            lanes: 1 << lane,
            step,
            span,
            by: By::Unit(unit, agent),
            writes,
            is_atomic: false,
        }
    }

    /// The barrier that a copy to the block in a place completes on, which must be that block's.
    fn completing_barrier(
        &mut self,
        issue: Issue,
        position: usize,
        lane: usize,
        place: usize,
    ) -> Result<Spot, Diagnostic> {
        let barrier = self.barrier_spot(issue, position, lane)?;
        if barrier.place != place {
            let what =
                "copies to one block's shared memory, but gives an mbarrier of another block";
            return Err(self
                .fault(issue, lane, what)
                .with_hint("map both addresses to the same rank"));
        }
        Ok(barrier)
    }

    fn start_load(&mut self, issue: Issue, copy: BulkCopy, plan: &Plan) -> Result<(), Diagnostic> {
        let (launch, lane) = (issue.launch, plan.lane);
        let mut barriers = vec![];
        if copy.is_multicast {
            let (ranks, blocks) =
                (self.argument(issue, BulkCopy::BLOCKS, lane) as u32, launch.cluster_blocks());
            if ranks >> blocks != 0 {
                let cluster = warplens_words::counted(blocks.into(), "block");
                let what = format!(
                    "makes a multicast with the mask {ranks:#x}, but its cluster has {cluster}"
                );
                return Err(self.fault(issue, lane, &what));
            }
            let Spot { place, offset } = self.barrier_spot(issue, BulkCopy::BARRIER, lane)?;
            let first = launch.cluster_places(place).start;
            barriers.extend(lanes(ranks).map(|rank| Spot { place: first + rank, offset }));
        } else {
            barriers.push(self.completing_barrier(
                issue,
                BulkCopy::BARRIER,
                lane,
                plan.near.place,
            )?);
        }
        // Any receiver that has its data knows that it has been read, but a mark names one agent.
        let own = barriers.iter().find(|it| it.place == self.warps[issue.slot].block);
        let Some(&first) = own.or(barriers.first()) else { return Ok(()) };
        let reader = (Unit::Load, self.barrier_at(first).agent);
        let lines =
            self.reach_global(issue, plan, self.mark(issue, lane, reader, false), barriers.len())?;
        let read = |(chunk, line): (&Chunk, Option<_>)| {
            let data = line.map_or(&[][..], |id| &self.state.lines.get(id).data);
            let words = chunk_at(data, (chunk.far % LINE) as u32);
            (
                chunk.near,
                plan.tensor
                    .as_ref()
                    .map_or(words, |(map, _)| boxes::loaded(map, words, chunk.bytes)),
            )
        };
        let chunks: Rc<[_]> = plan.chunks.iter().zip(lines).map(read).collect();
        let (bytes, contents) = (CHUNK * chunks.len() as u32, Contents::Read(chunks));
        let parcel = Parcel {
            step: self.state.step,
            depth: self.note_depth(issue, lane),
            bytes,
            reduction: None,
            contents,
        };
        for barrier in barriers {
            let targets = plan.chunks.iter().map(|it| (it.near, CHUNK));
            self.dispatch(issue, (lane, Unit::Load), barrier, parcel.clone(), targets);
        }
        Ok(())
    }

    fn start_across(&mut self, issue: Issue, plan: &Plan) -> Result<(), Diagnostic> {
        let Plan { lane, near, reduction, .. } = *plan;
        let (to, bytes) = (
            self.spot(issue, (BulkCopy::FAR, lane), ("an end of a bulk copy", CHUNK))?,
            CHUNK * plan.chunks.len() as u32,
        );
        self.check_shared_bounds(issue, (BulkCopy::FAR, lane), to.offset, bytes);
        let barrier = self.completing_barrier(issue, BulkCopy::BARRIER, lane, to.place)?;
        let reader = (Unit::Across, self.barrier_at(barrier).agent);
        let mark = self.mark(issue, lane, reader, false);
        self.reach_shared(issue, near.place, mark, plan.chunks.iter().map(|it| (it.near, CHUNK)));
        self.note_copy(issue, lane, near.place, reader);
        self.count_in_cluster(issue, to, bytes);
        let contents = Contents::Unread { from: near, to: to.offset };
        let targets = (0..bytes).step_by(CHUNK as usize).map(|at| (to.offset + at, CHUNK));
        let parcel = Parcel { step: self.state.step, depth: 0, bytes, reduction, contents };
        self.dispatch(issue, (lane, Unit::Load), barrier, parcel, targets);
        Ok(())
    }

    /// `st.async` and `red.async`.
    pub(super) fn send(&mut self, issue: Issue, reduction: Reduction) -> Result<(), Diagnostic> {
        let (step, parts) =
            (self.step(issue, EventKind::BulkCopy), issue.operation().arguments.len() - 2);
        let bytes = 4 * parts as u32;
        for lane in lanes(self.active(issue)) {
            let to = self.spot(issue, (0, lane), ("the target of an asynchronous store", bytes))?;
            self.check_shared_bounds(issue, (0, lane), to.offset, bytes);
            let (barrier, mut words) = (self.completing_barrier(issue, 1, lane, to.place)?, [0; 4]);
            for part in 0..parts {
                scalar::write(&mut words, 4 * part as i64, 4, self.argument(issue, 2 + part, lane));
            }
            self.count_in_cluster(issue, to, bytes);
            let parcel = Parcel {
                step,
                depth: 0,
                bytes,
                reduction,
                contents: Contents::Read([(to.offset, words)].into()),
            };
            self.dispatch(
                issue,
                (lane, Unit::Send),
                barrier,
                parcel,
                [(to.offset, bytes)].into_iter(),
            );
        }
        Ok(())
    }

    /// Sends a parcel to the block that has the barrier. Whoever gets it comes after its sender.
    fn dispatch(
        &mut self,
        issue: Issue,
        (lane, unit): (usize, Unit),
        barrier: Spot,
        parcel: Parcel,
        targets: impl Iterator<Item = (u32, u32)>,
    ) {
        let Issue { workload, launch, slot, .. } = issue;
        self.check_presence((workload, launch), (slot, 1 << lane), barrier.place, issue.span());
        self.check_barrier(issue, barrier, 1 << lane);
        self.bring_to(issue, barrier, 1 << lane, true);
        let writer = (unit, self.barrier_at(barrier).agent);
        let mark =
            Mark { is_atomic: parcel.reduction.is_some(), ..self.mark(issue, lane, writer, true) };
        self.reach_shared(issue, barrier.place, mark, targets);
        self.note_copy(issue, lane, barrier.place, writer);
        // A thread that is waiting already has to look again.
        (self.state.bytes, self.state.changes) =
            (self.state.bytes + parcel.held_bytes(), self.state.changes + 1);
        let kept = self.kept_in_flight(barrier.place);
        self.barrier_at(barrier).flying.push_back(parcel);
        while self.barrier_at(barrier).flying.len() > kept && self.land_next(barrier) {}
    }

    pub(super) fn kept_in_flight(&self, place: usize) -> usize {
        let is_awaited = !self.state.units.is_free_running && self.blocks[place].live_warps > 0;
        if is_awaited { limits::COPIES_IN_FLIGHT } else { 0 }
    }
}
