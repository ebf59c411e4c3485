//! `wgmma`. Its sums are worked out when it is issued, but it counts as reading shared memory and
//! writing its registers until a wait has covered its group, in all four warps.

use alloc::{collections::VecDeque, format, vec::Vec};

use warplens_ir::Product;
use warplens_model::EventKind;
use warplens_source::Diagnostic;

use super::{
    By, Issue, Mark, Unit,
    holding::Obstacle,
    landing::CHUNK,
    multiply::{self, Matrix},
    progress,
};
use crate::{
    address,
    bytecode::Row,
    findings::{self, Cause},
    limits::{self, cost},
    machine::Machine,
    races::Knowledge,
    workload::volume,
};

const WARPS: usize = 4;

/// One warp's products.
#[derive(Clone, Default)]
pub struct ProductQueue {
    agent: Option<u32>,
    /// How many groups it has committed, and the step of the last.
    groups: u32,
    last_commit: u32,
    /// What the completion of each of the latest groups tells.
    completions: VecDeque<Knowledge>,
    /// Each operation that has not been waited for, with the group that it was last issued in.
    flying: Vec<(u32, u32)>,
    has_ever_fenced: bool,
    has_fenced_since_waiting: bool,
}

impl ProductQueue {
    pub fn fence(&mut self) {
        (self.has_ever_fenced, self.has_fenced_since_waiting) = (true, true);
    }
}

impl Machine {
    /// The lanes have met, which orders them as `__syncwarp` does.
    fn meet_for_products(&mut self, issue: Issue) -> u32 {
        let (resident, state) = (&mut self.warps[issue.slot], &mut self.state);
        resident.order.meet(resident.id, u32::MAX, state.step, &mut state.work);
        *resident.units.products.agent.get_or_insert_with(|| state.units.new_agent())
    }

    pub(super) fn multiply_in_group(
        &mut self,
        issue: Issue,
        product: Product,
    ) -> Result<(), Diagnostic> {
        let (launch, number) = (issue.launch, self.warps[issue.slot].warp.number as usize);
        if 32 * (number | (WARPS - 1)) as u64 + 32 > volume(launch.shape.block.0) {
            let warp = findings::warp(launch, self.warps[issue.slot].id);
            let message = format!(
                "wgmma needs a warpgroup of 128 threads, but {warp} is in one that has fewer"
            );
            return Err(Diagnostic::new(issue.span(), message));
        }
        self.step(issue, EventKind::Product);
        let agent = self.meet_for_products(issue);
        self.check_product_fence(issue);
        let descriptor =
            |at, which: usize| Matrix::new(self.argument(issue, at, 0), product.transposed[which]);
        let b = descriptor(Product::B, 1).rows(0, product.n.into());
        let a = (!product.has_a_in_registers)
            .then(|| descriptor(Product::A, 0).rows(16 * (number % WARPS) as u32, 16));
        self.read_operands(issue, agent, a.iter().flatten().chain(&b).copied());
        let queue = &mut self.warps[issue.slot].units.products;
        queue.flying.retain(|&(at, _)| at != issue.at);
        queue.flying.push((issue.at, queue.groups));

        let (columns, weight) = (u64::from(product.n), self.warps[issue.slot].warp.weight);
        self.state.work += cost::PRODUCT_READ * columns;
        // No count of an estimate depends on the sums, unless they steer.
        if launch.course.is_surveyed() && !launch.kernel.program.units.products_steer {
            self.state.tally.carried_work += cost::PRODUCT_COLUMN * columns * weight;
            self.state.doubt_data(launch, launch.kernel.has_loaded_addresses());
            return Ok(());
        }
        self.state.work += cost::PRODUCT_COLUMN * columns;
        let (operation, resident) = (issue.operation(), &mut self.warps[issue.slot]);
        let rows: Vec<Row> = operation
            .arguments
            .iter()
            .map(|it| *resident.warp.row(launch.code(), it.reg))
            .collect();
        let shared = &self.blocks[resident.block].shared;
        let sums = multiply::multiply(product, shared, a.as_deref(), &b, &rows);
        operation.results.iter().zip(&sums).for_each(|(to, row)| resident.warp.set(to.reg, row));
        Ok(())
    }

    fn read_operands(
        &mut self,
        issue: Issue,
        agent: u32,
        offsets: impl Iterator<Item = u32> + Clone,
    ) {
        let (Issue { workload, launch, slot, .. }, span) = (issue, issue.span());
        let bounds = launch.bounds(workload, address::SHARED_WINDOW);
        if let Some(outside) =
            offsets.clone().map(i64::from).find(|&it| it + i64::from(CHUNK) > bounds.1)
        {
            self.found_outside(issue, 0, None, outside, bounds);
        }
        // All the products of a group have one stamp, so that their marks merge.
        let resident = &self.warps[slot];
        let (warp, step, by) = (
            resident.id,
            resident.units.products.last_commit.max(self.state.horizon) + 1,
            By::Unit(Unit::Product, agent),
        );
        let mark = Mark {
            bytes: 0,
            warp,
            lanes: u32::MAX,
            step,
            span,
            by,
            writes: false,
            is_atomic: false,
        };
        let inside = offsets.filter(|&it| i64::from(it) < bounds.1);
        self.reach_shared(issue, resident.block, mark, inside.map(|offset| (offset, CHUNK)));
    }

    fn check_product_fence(&mut self, issue: Issue) {
        let (Issue { workload, launch, slot, at }, span) = (issue, issue.span());
        let (warp, queue) = (self.warps[slot].id, &mut self.warps[slot].units.products);
        let is_new = launch.kernel.program.units.take_new_registers.contains(&at);
        let is_first = !queue.has_ever_fenced;
        if is_first || is_new && !queue.has_fenced_since_waiting {
            queue.fence();
            self.report_race(Cause::ProductFence, span, &|| {
                findings::no_product_fence(workload, launch, span, warp, is_first)
            });
        }
    }

    pub(super) fn commit_products(&mut self, issue: Issue) {
        let (step, agent) = (self.step(issue, EventKind::Product), self.meet_for_products(issue));
        let (mut completion, work) = (self.share(issue, u32::MAX), &mut self.state.work);
        completion.join(&progress(agent, step, work), work);
        let queue = &mut self.warps[issue.slot].units.products;
        if queue.completions.len() == limits::REMEMBERED_GROUPS {
            queue.completions.pop_front();
        }
        queue.completions.push_back(completion);
        (queue.groups, queue.last_commit) = (queue.groups + 1, step);
        self.state.changes += 1;
    }

    /// A product is one operation of four warps, so it is done for one only when all have issued it.
    pub(super) fn wait_for_products(&mut self, issue: Issue, has_timed_out: bool) {
        let resident = &self.warps[issue.slot];
        let done = resident.units.products.groups.saturating_sub(self.argument(issue, 0, 0) as u32);
        let first = issue.slot - resident.warp.number as usize % WARPS;
        let group = first..(first + WARPS).min(issue.launch.slots(resident.block).end);
        let is_late = |it: &crate::machine::Resident| {
            it.units.products.groups < done && it.warp.paths.live() != 0
        };
        if !self.state.units.is_free_running && self.warps[group.clone()].iter().any(is_late) {
            return self.hold(issue, 0, Obstacle::Warpgroup, has_timed_out);
        }
        self.meet_for_products(issue);
        for slot in group.filter(|_| done > 0) {
            let ProductQueue { groups, completions, .. } = &self.warps[slot].units.products;
            let later = groups.saturating_sub(done) as usize;
            if let Some(completion) =
                completions.iter().rev().nth(later).or(completions.front()).cloned()
            {
                self.learn(issue, u32::MAX, &completion);
            }
        }
        let queue = &mut self.warps[issue.slot].units.products;
        queue.flying.retain(|&(_, group)| group >= done);
        queue.has_fenced_since_waiting = false;
    }

    pub(super) fn use_product(&mut self, issue: Issue, number: u32) {
        let (Issue { workload, launch, slot, .. }, span) = (issue, issue.span());
        let (program, resident) = (&launch.kernel.program, &self.warps[slot]);
        let (at, queue) = (program.units.products[number as usize], &resident.units.products);
        if let Some(&(_, group)) = queue.flying.iter().find(|it| it.0 == at) {
            let (product, warp, is_committed) =
                (program.operations[at as usize].span, resident.id, group < queue.groups);
            self.report_race(Cause::EarlyAccumulator, product, &|| {
                findings::early_sum(workload, launch, [span, product], warp, is_committed)
            });
        }
    }
}
