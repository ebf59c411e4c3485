//! Bulk copies to global memory, and their groups.

use alloc::{collections::VecDeque, vec::Vec};

use warplens_hardware::LINE;
use warplens_ir::tensor_map::DataType;
use warplens_source::Diagnostic;

use super::{
    Issue, Mark, Unit,
    boxes::Chunk,
    landing::{Piece, Shipment},
    plan::Plan,
    progress,
};
use crate::{
    limits::{self, cost},
    machine::Machine,
};

/// The copies of one thread, or of lanes that issue them as one.
#[derive(Clone)]
pub struct StoreQueue {
    lanes: u32,
    /// A wait may be for their reads alone.
    reader: u32,
    writer: u32,
    flying: VecDeque<Shipment>,
    /// The step at which each of the latest groups was committed.
    commits: VecDeque<u32>,
}

impl Machine {
    /// By position among the warp's.
    fn store_queue(&mut self, slot: usize, lanes: u32) -> usize {
        let (stores, units) = (&mut self.warps[slot].units.stores, &mut self.state.units);
        stores.iter().position(|it| it.lanes == lanes).unwrap_or_else(|| {
            let (reader, writer, (flying, commits)) =
                (units.new_agent(), units.new_agent(), Default::default());
            stores.push(StoreQueue { lanes, reader, writer, flying, commits });
            stores.len() - 1
        })
    }

    pub(super) fn start_store(
        &mut self,
        issue: Issue,
        plan: &Plan,
        issuers: u32,
    ) -> Result<(), Diagnostic> {
        let Plan { lane, near, reduction, .. } = *plan;
        let (slot, queue) = (issue.slot, self.store_queue(issue.slot, issuers));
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
            self.warps[issue.slot].units.stores.iter_mut().filter(|it| active & it.lanes != 0)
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
            let StoreQueue { lanes, reader, writer, ref commits, .. } =
                self.warps[slot].units.stores[at];
            let done = commits.iter().rev().nth(self.argument(issue, 0, 0) as usize);
            let Some(&step) = done.filter(|_| active & lanes != 0) else { continue };
            self.land_stores(slot, at, step);
            for agent in [Some(reader), (!only_reads).then_some(writer)].into_iter().flatten() {
                let done = progress(agent, step, &mut self.state.work);
                self.learn(issue, active & lanes, &done);
            }
        }
    }
}
