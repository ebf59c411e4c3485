//! Issuing bulk and tensor copies, and waiting for their groups.

use alloc::{collections::VecDeque, format, rc::Rc, vec, vec::Vec};

use warplens_hardware::{LINE, lanes};
use warplens_ir::{
    BulkCopy, Direction,
    tensor_map::{self, AXES, DataType, TensorMap},
};
use warplens_model::{EventKind, Space};
use warplens_source::Diagnostic;

use super::{
    By, Issue, Mark, Spot, Unit,
    boxes::{self, Chunk},
    landing::{CHUNK, Contents, Parcel, Piece, Reduction, Shipment, chunk_at},
    progress,
};
use crate::{
    address,
    limits::{self, cost},
    machine::Machine,
    scalar,
};

/// A box starts at a multiple of this in shared memory.
const BOX_ALIGN: u32 = 128;

/// One thread's copies to global memory.
#[derive(Clone)]
pub struct StoreQueue {
    lane: usize,
    /// A wait may be for their reads alone.
    reader: u32,
    writer: u32,
    flying: VecDeque<Shipment>,
    /// The step at which each of the latest groups was committed.
    commits: VecDeque<u32>,
}

/// One lane's copy, once its operands are known to be sound.
pub(super) struct Plan {
    pub lane: usize,
    pub near: Spot,
    pub chunks: Vec<Chunk>,
    pub tensor: Option<(TensorMap, [i64; AXES])>,
    pub reduction: Reduction,
}

impl Machine {
    pub(super) fn start_bulk_copies(
        &mut self,
        issue: Issue,
        copy: BulkCopy,
    ) -> Result<(), Diagnostic> {
        self.step(issue, EventKind::BulkCopy);
        for lane in lanes(self.active(issue)) {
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
                Direction::Store => self.start_store(issue, &plan)?,
                Direction::Across => self.start_across(issue, &plan)?,
            }
        }
        Ok(())
    }

    fn near_end(
        &mut self,
        issue: Issue,
        lane: usize,
        align: u32,
        bytes: u64,
    ) -> Result<Spot, Diagnostic> {
        let near = self.spot(issue, (BulkCopy::NEAR, lane), ("an end of a bulk copy", align))?;
        let most = issue.workload.gpu.device.limits.shared_per_block;
        if bytes > most.into() {
            let what = format!(
                "copies {bytes} bytes at once, but a block has at most {most} of shared memory"
            );
            return Err(self.fault(issue, lane, &what));
        }
        self.check_shared_bounds(issue, (BulkCopy::NEAR, lane), near.offset, bytes as u32);
        Ok(near)
    }

    fn plan_run(&mut self, issue: Issue, copy: BulkCopy, lane: usize) -> Result<Plan, Diagnostic> {
        let [far, bytes] =
            [BulkCopy::FAR, BulkCopy::EXTENT].map(|at| self.argument(issue, at, lane));
        if !bytes.is_multiple_of(CHUNK.into()) {
            let what =
                format!("makes a bulk copy of {bytes} bytes, which is not a multiple of {CHUNK}");
            return Err(self.fault(issue, lane, &what));
        }
        let near = self.near_end(issue, lane, CHUNK, bytes)?;
        if copy.direction != Direction::Across {
            self.check_global_end(issue, lane, far, "the other end of a bulk copy")?;
        }
        let reduction = copy.reduction.and_then(|(op, scalar)| Some((op, scalar?)));
        let chunks = boxes::of_run(near.offset, far, bytes as u32);
        Ok(Plan { lane, near, chunks, tensor: None, reduction })
    }

    fn check_global_end(
        &self,
        issue: Issue,
        lane: usize,
        address: u64,
        what: &str,
    ) -> Result<(), Diagnostic> {
        if issue.workload.space_of(address) != Some(Space::Global) {
            return Err(self.fault(
                issue,
                lane,
                &format!("gives {what} that lies in no array of global memory"),
            ));
        }
        if !address.is_multiple_of(CHUNK.into()) {
            let (name, offset) = (
                &issue.workload.arrays[address::array(address) as usize].name,
                address::offset(address),
            );
            let what = format!(
                "has a misaligned address: a bulk copy starts at byte {offset} of {name}, which is not a multiple of {CHUNK}"
            );
            return Err(self.fault(issue, lane, &what).with_hint("the hardware faults on it"));
        }
        Ok(())
    }

    fn read_tensor_map(&mut self, issue: Issue, lane: usize) -> Result<TensorMap, Diagnostic> {
        let (workload, pointer) = (issue.workload, self.argument(issue, BulkCopy::FAR, lane));
        if !matches!(workload.space_of(pointer), Some(Space::Global | Space::Constant)) {
            let what = "gives a tensor map that is not in global or constant memory";
            let hint =
                "a map that is passed by value must be a `const __grid_constant__` parameter";
            return Err(self.fault(issue, lane, what).with_hint(hint));
        }
        let (name, align) =
            (&workload.arrays[address::array(pointer) as usize].name, tensor_map::ALIGN);
        if !pointer.is_multiple_of(align.into()) {
            let what = format!(
                "has a misaligned address: the tensor map in {name} is not at a multiple of {align}"
            );
            return Err(self.fault(issue, lane, &what));
        }
        let mut bytes = [0; tensor_map::BYTES];
        for (part, address) in
            bytes.chunks_mut(align as usize).zip((pointer..).step_by(align as usize))
        {
            if !address::same_window(address, pointer) {
                break;
            }
            let id = self.touch_line(workload, address)?;
            let words = &self.state.lines.get(id).data[(address % LINE) as usize / 4..];
            part.chunks_mut(4)
                .zip(words)
                .for_each(|(to, word)| to.copy_from_slice(&word.to_le_bytes()));
        }
        TensorMap::decode(&bytes).map_err(|why| {
            let error = self.fault(issue, lane, &format!("copies by the tensor map in {name}, which {why}"));
            let hint = "describe its tensor with the setting for tensor maps, or in host code with `cuTensorMapEncodeTiled`";
            if bytes == [0; tensor_map::BYTES] { error.with_hint(hint) } else { error }
        })
    }

    fn plan_box(&mut self, issue: Issue, copy: BulkCopy, lane: usize) -> Result<Plan, Diagnostic> {
        let (map, rank) = (self.read_tensor_map(issue, lane)?, usize::from(copy.rank));
        let (scalar, mut corner) = (map.element.scalar(), [0; AXES]);
        for (axis, at) in corner.iter_mut().enumerate().take(rank) {
            *at = (self.argument(issue, BulkCopy::EXTENT + axis, lane) as i32).into();
        }
        let (start, reduction) =
            (corner[0] * i64::from(scalar.size()), copy.reduction.map(|(op, _)| (op, scalar)));
        let misfit = if map.rank != rank {
            Some(format!("gives {rank} coordinates for a tensor map of rank {}", map.rank))
        } else if start % i64::from(CHUNK) != 0 {
            Some(format!(
                "starts a box at byte {start} of its rows, which is not a multiple of {CHUNK}"
            ))
        } else if copy.direction == Direction::Store && corner.iter().any(|&at| at < 0) {
            Some("stores a box at a negative coordinate, which only a load may have".into())
        } else if reduction.is_some_and(|(op, scalar)| !op.can_reduce_in_bulk(scalar)) {
            Some(
                "makes a reduction that the copy engine does not have for the tensor's type".into(),
            )
        } else {
            None
        };
        if let Some(what) = misfit {
            return Err(self.fault(issue, lane, &what));
        }
        self.check_global_end(issue, lane, map.address, "a tensor")?;
        let near = self.near_end(issue, lane, BOX_ALIGN, boxes::span(&map))?;
        let mut chunks = boxes::of_box(&map, corner, near.offset);
        // An H100 stores the whole of a chunk in which a row of the tensor ends.
        if copy.direction == Direction::Store {
            chunks.iter_mut().for_each(|chunk| chunk.bytes = chunk.bytes.next_multiple_of(CHUNK));
        }
        Ok(Plan { lane, near, chunks, tensor: Some((map, corner)), reduction })
    }

    fn mark(&self, issue: Issue, lane: usize, (unit, agent): (Unit, u32), writes: bool) -> Mark {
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

    fn kept_in_flight(&self, place: usize) -> usize {
        let is_awaited = !self.state.units.is_free_running && self.blocks[place].live_warps > 0;
        if is_awaited { limits::COPIES_IN_FLIGHT } else { 0 }
    }

    /// By position among the warp's.
    fn store_queue(&mut self, slot: usize, lane: usize) -> usize {
        let (stores, units) = (&mut self.warps[slot].units.stores, &mut self.state.units);
        stores.iter().position(|it| it.lane == lane).unwrap_or_else(|| {
            let (reader, writer, (flying, commits)) =
                (units.new_agent(), units.new_agent(), Default::default());
            stores.push(StoreQueue { lane, reader, writer, flying, commits });
            stores.len() - 1
        })
    }

    fn start_store(&mut self, issue: Issue, plan: &Plan) -> Result<(), Diagnostic> {
        let Plan { lane, near, reduction, .. } = *plan;
        let (slot, queue) = (issue.slot, self.store_queue(issue.slot, lane));
        let StoreQueue { reader, writer, .. } = self.warps[slot].units.stores[queue];
        let sources = plan.chunks.iter().filter(|it| it.bytes > 0).map(|it| (it.near, it.bytes));
        self.reach_shared(
            issue,
            near.place,
            self.mark(issue, lane, (Unit::Store, reader), false),
            sources,
        );
        self.note_copy(issue, lane, near.place, (Unit::Store, reader));
        let mark = Mark {
            is_atomic: reduction.is_some(),
            ..self.mark(issue, lane, (Unit::Store, writer), true)
        };
        let piece = |(chunk, line): (&Chunk, Option<_>)| {
            Some(Piece { from: chunk.near, line: line?, offset: (chunk.far % LINE) as u8 })
        };
        let lines = self.reach_global(issue, plan, mark, 1)?;
        let pieces: Vec<Piece> = plan.chunks.iter().zip(lines).filter_map(piece).collect();
        self.state.bytes += cost::CHUNK_BYTES * pieces.len() as u64;
        let (block, kept) =
            (issue.launch.linear_block((mark.warp / 32).into()), self.kept_in_flight(near.place));
        let flying = &mut self.warps[slot].units.stores[queue].flying;
        flying.push_back(Shipment {
            step: mark.step,
            reduction,
            flushes: plan.tensor.is_some_and(|(map, _)| map.element == DataType::F32FlushToZero),
            pieces,
            block,
        });
        if let Some(last) = flying.len().checked_sub(kept + 1).map(|at| flying[at].step) {
            self.land_stores(slot, queue, last);
        }
        Ok(())
    }

    /// Lands those that were issued up to a step.
    pub(super) fn land_stores(&mut self, slot: usize, queue: usize, step: u32) {
        while let Some(shipment) =
            self.warps[slot].units.stores[queue].flying.pop_front_if(|it| it.step <= step)
        {
            self.land_shipment(self.warps[slot].block, &shipment);
        }
    }

    pub(super) fn commit_stores(&mut self, issue: Issue) {
        let active = self.active(issue);
        // Groups from before a thread's first copy are empty, and older than any that matters.
        for queue in
            self.warps[issue.slot].units.stores.iter_mut().filter(|it| active >> it.lane & 1 != 0)
        {
            if queue.commits.len() == limits::REMEMBERED_GROUPS {
                queue.commits.pop_front();
            }
            queue.commits.push_back(self.state.step);
        }
    }

    pub(super) fn wait_for_stores(&mut self, issue: Issue, only_reads: bool) {
        let (slot, active) = (issue.slot, self.active(issue));
        for at in 0..self.warps[slot].units.stores.len() {
            let StoreQueue { lane, reader, writer, ref commits, .. } =
                self.warps[slot].units.stores[at];
            let done = commits.iter().rev().nth(self.argument(issue, 0, lane) as usize);
            let Some(&step) = done.filter(|_| active >> lane & 1 != 0) else { continue };
            self.land_stores(slot, at, step);
            for agent in [Some(reader), (!only_reads).then_some(writer)].into_iter().flatten() {
                let done = progress(agent, step, &mut self.state.work);
                self.learn(issue, 1 << lane, &done);
            }
        }
    }
}
