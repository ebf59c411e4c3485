//! A unit's accesses to memory: their bounds, their traffic and their marks.

use alloc::vec::Vec;

use warplens_hardware::{GlobalCost, LINE, SECTOR};
use warplens_model::{Kind, Op, Space};
use warplens_source::Diagnostic;

use super::{
    Inquest, Issue, Line, Mark, Spot,
    landing::{CHUNK, byte_range},
    plan::Plan,
};
use crate::{
    address, findings,
    limits::cost,
    machine::Machine,
    memory::{LineId, Route},
    observation::StreamKey,
    pattern::LineUse,
    races::Viewpoint,
    regularity::{Movement, Room},
    tally::{Path, SiteKey},
    workload::Workload,
};

impl Machine {
    /// Reports if some bytes at an argument, which has this offset, leave their array.
    pub(super) fn check_shared_bounds(
        &mut self,
        issue: Issue,
        (position, lane): (usize, usize),
        offset: u32,
        bytes: u32,
    ) {
        let Issue { workload, launch, .. } = issue;
        let (pointer, start) = (self.argument(issue, position, lane), i64::from(offset));
        let named =
            Some(address::array(pointer)).filter(|&it| (it as usize) < workload.arrays.len());
        let array = named.or_else(|| launch.shared_array_at(workload, start));
        let bounds = launch.bounds(workload, array.map_or(pointer, |it| address::of(it, 0)));
        if start < bounds.0 || start + i64::from(bytes) > bounds.1 {
            let first = if start < bounds.0 { start } else { start.max(bounds.1) };
            self.found_outside(issue, lane, array, first, bounds);
        }
    }

    pub(super) fn found_outside(
        &mut self,
        issue: Issue,
        lane: usize,
        array: Option<u32>,
        offset: i64,
        bounds: (i64, i64),
    ) {
        let (Issue { workload, launch, slot, .. }, span) = (issue, issue.span());
        let issuer = (self.warps[slot].id, 1 << lane);
        self.report(Kind::OutOfBounds, [span; 2], &|| {
            findings::unit_out_of_bounds(workload, launch, span, issuer, (array, offset), bounds)
        });
    }

    fn is_tracing(&self) -> bool {
        self.state.watch.is_none() && !self.state.units.is_free_running
    }

    /// A unit reads or writes pieces of a block's shared memory, each an offset and some bytes.
    pub(super) fn reach_shared(
        &mut self,
        issue: Issue,
        place: usize,
        mark: Mark,
        pieces: impl Iterator<Item = (u32, u32)>,
    ) {
        let (Issue { workload, launch, slot, .. }, mut lines) = (issue, Vec::<(u32, u128)>::new());
        for (offset, bytes) in pieces {
            let (line, bytes) = (offset / LINE as u32, byte_range(offset.into(), bytes));
            match lines.last_mut() {
                Some((last, all)) if *last == line => *all |= bytes,
                _ => lines.push((line, bytes)),
            }
        }
        let end = lines.iter().map(|&(line, _)| i64::from(line) * LINE as i64).max();
        self.blocks[place].grow_shared(workload, end.unwrap_or(0), &mut self.state.bytes);
        if !self.is_tracing() {
            return;
        }
        let (resident, state) = (&self.warps[slot], &mut self.state);
        let seat = resident.seat(workload, launch, &self.blocks[resident.block]);
        let viewpoint = Viewpoint { seat, order: &resident.order };
        let (mut inquest, _) = Inquest::new(workload, launch, viewpoint, state);
        let block = &mut self.blocks[place];
        for (number, bytes) in lines {
            let (line, mark) = (Line::Shared(number), Mark { bytes, ..mark });
            let Some(held) = block.lines.get_mut(number as usize) else { continue };
            inquest.check_contents(line, &mark, held);
            held.written |= if mark.writes { bytes } else { 0 };
            inquest.add(block.units.trace(number), line, mark, &|_| mark.lanes);
        }
    }

    pub(super) fn touch_line(
        &mut self,
        workload: &Workload,
        address: u64,
    ) -> Result<LineId, Diagnostic> {
        let (known, state) = (self.state.lines.len(), &mut self.state);
        let id = state.lines.touch(workload, address & !(LINE - 1))?;
        state.bytes += cost::LINE_BYTES * (state.lines.len() - known) as u64;
        if let Some(watch) = &mut state.watch {
            watch.see_line(id, state.step);
        }
        Ok(id)
    }

    /// The far end of a copy for so many blocks. Gives the line of each chunk that is inside its tensor.
    pub(super) fn reach_global(
        &mut self,
        issue: Issue,
        plan: &Plan,
        mark: Mark,
        receivers: usize,
    ) -> Result<Vec<Option<LineId>>, Diagnostic> {
        let Issue { workload, launch, .. } = issue;
        let first =
            plan.tensor.map(|(map, _)| map.address).or(plan.chunks.first().map(|it| it.far));
        let Some(start) = first else { return Ok(Vec::new()) };
        let (array, bounds) = (address::array(start), launch.bounds(workload, start));
        if !mark.writes && self.state.lines.is_uncomputed(array) {
            self.state.doubt_data(launch, launch.kernel.program.is_steered_by_data());
        }
        let (mut ids, mut lines) = (Vec::new(), Vec::<(u64, LineId, u128)>::new());
        let (mut room, mut shared_line) = (Room::ENDLESS, 0);
        for chunk in &plan.chunks {
            if chunk.bytes == 0 {
                ids.push(None);
                continue;
            }
            if !address::same_window(chunk.far, start) {
                return Err(self.fault(
                    issue,
                    plan.lane,
                    "makes a bulk copy that reaches far outside its array",
                ));
            }
            let (offset, line) = (address::offset(chunk.far), chunk.far & !(LINE - 1));
            let last = i128::from(bounds.1) - i128::from(chunk.bytes);
            if offset < bounds.0 || i128::from(offset) > last {
                self.found_outside(issue, plan.lane, Some(array), offset, bounds);
            } else {
                room = room.and(Room::between(bounds.0.into(), offset.into(), last));
            }
            // An H100 asks L2 again for a sector that two lines of shared memory share.
            let before = core::mem::replace(&mut shared_line, u64::from(chunk.near) / LINE);
            if before != shared_line || lines.last().is_none_or(|it| it.0 != line) {
                lines.push((line, self.touch_line(workload, line)?, 0));
            }
            ids.push(lines.last_mut().map(|(_, id, bytes)| {
                *bytes |= byte_range(chunk.far, chunk.bytes);
                *id
            }));
        }
        let shared_bytes = u64::from(CHUNK) * (plan.chunks.len() * receivers) as u64;
        self.pass_through_l2(issue, mark, array, &lines, shared_bytes);
        if self.state.observation.is_some() {
            self.observe_copy(issue, plan, (mark, array), &lines, room);
        }
        if self.is_tracing() && launch.written.as_ref().is_none_or(|all| all.contains(&array)) {
            let resident = &self.warps[issue.slot];
            let seat = resident.seat(workload, launch, &self.blocks[resident.block]);
            let viewpoint = Viewpoint { seat, order: &resident.order };
            let (mut inquest, traces) = Inquest::new(workload, launch, viewpoint, &mut self.state);
            for &(line, _, bytes) in &lines {
                inquest.add(
                    traces.entry(line).or_default(),
                    Line::Global(line),
                    Mark { bytes, ..mark },
                    &|_| mark.lanes,
                );
            }
        }
        Ok(ids)
    }

    fn pass_through_l2(
        &mut self,
        issue: Issue,
        mark: Mark,
        array: u32,
        lines: &[(u64, LineId, u128)],
        shared_bytes: u64,
    ) {
        let (state, sm) = (&mut self.state, self.warps[issue.slot].warp.sm);
        let op = if mark.is_atomic {
            Op::Atomic
        } else if mark.writes {
            Op::Store
        } else {
            Op::Load
        };
        let mut cost =
            GlobalCost { requests: 1, bytes_requested: shared_bytes, ..GlobalCost::default() };
        for &(_, id, bytes) in lines {
            let used = LineUse::of_bytes(bytes);
            match op {
                Op::Load => {
                    state.caches.load(&mut state.lines, id, &used, sm, Route::Below, false);
                }
                Op::Store => state.caches.store(&mut state.lines, id, &used, sm, false, false),
                _ => state.caches.atomic(&mut state.lines, id, &used, sm),
            }
            (cost.lines, cost.sectors) =
                (cost.lines + 1, cost.sectors + u64::from(used.transactions));
            cost.bytes_used += u64::from(bytes.count_ones());
        }
        cost.bytes_moved = SECTOR * cost.sectors;
        state.work += cost::LINE * cost.lines;
        self.count_copy(issue, (op, Space::Global, array), cost);
    }

    /// Counts a copy from one block's shared memory to another's.
    pub(super) fn count_in_cluster(&mut self, issue: Issue, to: Spot, bytes: u32) {
        let cost =
            GlobalCost { requests: 1, bytes_requested: bytes.into(), ..GlobalCost::default() };
        if let Some(array) = issue.launch.shared_array_at(issue.workload, to.offset.into()) {
            self.count_copy(issue, (Op::Store, Space::Shared, array), cost);
        }
    }

    fn count_copy(&mut self, issue: Issue, (op, space, array): (Op, Space, u32), cost: GlobalCost) {
        let (span, launch, width) = (issue.span(), issue.launch.kernel.first_launch, CHUNK as u8);
        let key = SiteKey { span, op, space, width, array, launch, path: Path::CopyEngine };
        let (number, weight) =
            (self.state.tally.meet(key, 0, &[]), self.warps[issue.slot].warp.weight);
        self.state.tally.sites[number as usize].counts.global += cost.times(weight);
    }

    /// A copy's part in a cluster that stands for others. `room` is what its address has in its array.
    fn observe_copy(
        &mut self,
        issue: Issue,
        plan: &Plan,
        (mark, array): (Mark, u32),
        lines: &[(u64, LineId, u128)],
        room: Room,
    ) {
        let (launch, resident) = (issue.launch, &mut self.warps[issue.slot]);
        let (program, rank) =
            (&launch.kernel.program, launch.split_rank((resident.id / 32).into()).0);
        let seen = self.state.observation.as_mut().filter(|seen| seen.rank == rank);
        let (Some(regularity), Some(seen), Some(first)) =
            (&launch.course.regularity, seen, program.units.first_operands.get(&issue.at))
        else {
            return;
        };
        let first = program.accesses.len() + first;
        // For each operand: its room, and the bytes that a step of 1 moves the copy by, if it does that.
        let mut operands = alloc::vec![(room, Some(1)), (Room { down: 0, up: 0 }, Some(0))];
        if let Some((map, corner)) = &plan.tensor {
            operands = alloc::vec![(Room::ENDLESS, None)];
            operands.extend((0..map.rank).map(|axis| {
                let last = i128::from(map.extents[axis]) - i128::from(map.box_extents[axis]);
                let is_inside = (0..=last).contains(&corner[axis].into());
                let room = if is_inside {
                    Room::between(0, corner[axis].into(), last)
                } else {
                    Room { down: 0, up: 0 }
                };
                let size = u64::from(map.element.scalar().size());
                (room, Some(axis.checked_sub(1).map_or(size, |it| map.strides[it]) as i64))
            }));
        }
        let movements = &regularity.accesses[first..first + operands.len()];
        for ((&(room, _), movement), least) in
            operands.iter().zip(movements).zip(&mut seen.array_rooms[first..])
        {
            *least = least.and(room);
            resident.loops.limit(&movement.drifts, room);
        }
        let along = |step: &dyn Fn(&Movement) -> Option<i64>| {
            movements.iter().zip(&operands).try_fold(0i64, |sum, (movement, &(_, bytes))| {
                match step(movement)? {
                    0 => Some(sum),
                    step => Some(sum.wrapping_add(step.wrapping_mul(bytes?))),
                }
            })
        };
        let movement = Movement {
            block: [0, 1, 2].map(|axis| along(&|it| it.block[axis])),
            loops: (0..movements[0].loops.len())
                .map(|depth| along(&|it| it.loops[depth]))
                .collect(),
            ..movements[0].clone()
        };
        let key = StreamKey::new(array, false, &movement, &resident.loops);
        for writes in
            [(!mark.writes || mark.is_atomic).then_some(false), mark.writes.then_some(true)]
                .into_iter()
                .flatten()
        {
            let stream = seen.streams.entry(StreamKey { writes, ..key.clone() }).or_default();
            for &(line, id, bytes) in lines {
                // What the launch has just written comes back from L2.
                let dirty = if mark.writes { 0 } else { self.state.lines.get(id).dirty };
                stream.lines.push(((line / LINE) as i64, bytes & !dirty));
            }
        }
    }
}
