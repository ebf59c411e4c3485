//! Places blocks on SMs. Block `b` goes to SM `b mod N`, as soon as that has room.

use alloc::{boxed::Box, vec::Vec};

use warplens_source::Span;

use super::{Machine, turns::Loops, waiting::Spins};
use crate::{
    limits::cost,
    memory::Hierarchy,
    observation::Observation,
    races::{Seat, Shadow, WarpOrder},
    request::Copies,
    warp::Warp,
    workload::{Coverage, Launch, Workload},
};

#[derive(Clone, Default)]
pub struct Block {
    pub shared: Vec<u32>,
    /// For each line of `shared`.
    pub lines: Vec<SharedLine>,
    /// The step of its start, or of its latest barrier.
    pub barrier: u32,
    pub(super) live_warps: u32,
    pub(super) waiting_warps: u32,
    /// Whether all its warps are at a barrier of the whole grid.
    pub(super) held: bool,
    pub(super) named: super::named_barrier::NamedBarriers,
}

#[derive(Clone, Default)]
pub struct SharedLine {
    pub shadow: Shadow,
    /// The bytes that have been written, and those for which an asynchronous copy is on its way.
    pub written: u128,
    pub awaited: u128,
    /// The latest such copy.
    pub copy: Span,
}

/// A warp on an SM.
#[derive(Clone, Default)]
pub struct Resident {
    pub warp: Warp,
    /// 32 times its block's rank in the order of dispatch, plus its number.
    pub id: u32,
    /// By position in the machine's blocks.
    pub block: usize,
    pub order: WarpOrder,
    /// Each lane's local memory, one after another.
    pub local: Vec<u32>,
    /// Its requests at each site.
    pub iterations: Vec<u32>,
    pub copies: Copies,
    /// The step and the site of its latest stale read.
    pub last_stale: Option<(u32, u32)>,
    pub loops: Loops,
    pub(super) spins: Spins,
    /// Whether it has its registers. They are taken at its first turn, within the budget.
    prepared: bool,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// For each SM's queue, the rank of its next block.
    next_ranks: Vec<u64>,
    pub(super) has_begun: bool,
    pub(super) resident: usize,
    pub(super) finished: u64,
    pub(super) held: usize,
    requests_in_spell: usize,
}

impl Progress {
    /// A spell lasts about one request of each resident warp.
    #[inline]
    pub(super) fn count_request(&mut self, warps: usize, caches: &mut Hierarchy) {
        self.requests_in_spell += 1;
        if self.requests_in_spell >= warps {
            self.requests_in_spell = 0;
            caches.end_spell();
        }
    }
}

impl Resident {
    /// `block` is its own.
    pub fn seat(&self, workload: &Workload, launch: &Launch, block: &Block) -> Seat {
        Seat {
            warp: self.id,
            barrier: block.barrier,
            cluster_blocks: launch.cluster_blocks(),
            lockstep: !workload.gpu.device.independent_threads(),
        }
    }

    #[inline]
    pub(super) fn prepare(&mut self, launch: &Launch, bytes: &mut u64) {
        if !core::mem::replace(&mut self.prepared, true) {
            let rows = [launch.kernel.program.registers as usize, launch.kernel.local_words];
            let held = [self.warp.registers.len(), self.local.len() / 32];
            *bytes += cost::ROW_BYTES
                * (0..2).map(|at| rows[at].saturating_sub(held[at]) as u64).sum::<u64>();
            self.warp.registers.resize(rows[0].max(held[0]), [0; 32]);
            self.local.resize(32 * rows[1].max(held[1]), 0);
            self.local[..32 * rows[1]].fill(0);
        }
    }
}

impl Machine {
    pub(super) fn make_places(&mut self, workload: &Workload, launch: &Launch) {
        let (sms, places) = match launch.course.is_surveyed() {
            true => (1, 1),
            false => {
                let sms = u64::from(workload.sms);
                (sms, launch.blocks_run().min(sms * u64::from(launch.occupancy.blocks)) as usize)
            }
        };
        self.blocks.resize_with(places, Block::default);
        self.warps.resize_with(places * launch.threads.len(), Resident::default);
        self.progress =
            Progress { next_ranks: (0..sms).collect(), has_begun: true, ..Progress::default() };
    }

    /// No block is resident.
    pub(super) fn fill_places(&mut self, launch: &Launch) {
        (0..self.blocks.len()).for_each(|place| self.admit(launch, place));
    }

    /// Puts the next block of its SM in a free place, if there is one.
    fn admit(&mut self, launch: &Launch, place: usize) {
        let queues = self.progress.next_ranks.len();
        let next = &mut self.progress.next_ranks[place % queues];
        let rank = *next;
        if rank >= launch.blocks_run() {
            return;
        }
        *next += queues as u64;
        self.progress.resident += 1;
        let block = &mut self.blocks[place];
        block.shared.fill(0);
        block.named = Default::default();
        block.lines.iter_mut().for_each(|line| (line.written, line.awaited) = (0, 0));
        (block.barrier, block.live_warps) = (self.state.step, launch.threads.len() as u32);
        self.state.work +=
            cost::WARP_START * u64::from(block.live_warps) + block.lines.len() as u64;
        let (index, sm) = (launch.block_index(rank), launch.sm(rank));
        if let Some(regularity) =
            launch.course.regularity.as_ref().filter(|_| launch.is_observed(rank))
        {
            self.state.observation =
                Some(Box::new(Observation::new(regularity, rank, self.state.replayed_work())));
        }
        if launch.course.is_surveyed() {
            // Its neighbour's too, or it would seem to read at the same time as a block before it.
            [sm, sm ^ 1].into_iter().for_each(|sm| self.state.caches.empty_first_level(sm));
        }
        let slots = launch.slots(place);
        for (number, resident) in (0..).zip(&mut self.warps[slots.clone()]) {
            (resident.id, resident.block, resident.prepared) =
                ((rank as u32) << 5 | number, place, false);
            resident.warp.start(number, index, sm, launch.lanes(number));
            resident.order.reset();
            resident.iterations.clear();
            (resident.copies, resident.spins, resident.last_stale, resident.loops) =
                Default::default();
        }
        self.scheduler.admit(slots);
    }

    pub(super) fn finish_warp(&mut self, workload: &Workload, launch: &Launch, place: usize) {
        self.blocks[place].live_warps -= 1;
        if self.blocks[place].live_warps > 0 {
            return self.try_release(workload, launch, place);
        }
        self.progress.resident -= 1;
        self.progress.finished += 1;
        self.admit(launch, place);
        if self.progress.resident > 0 {
            self.try_release_grid(launch);
        } else {
            self.go_on(workload);
        }
    }

    /// Blocks of this launch that have found no room yet.
    pub(super) fn blocks_outside(&self, launch: &Launch) -> u64 {
        let is_prefix = matches!(launch.course.coverage, Coverage::First(_));
        let blocks = if is_prefix { launch.blocks_total } else { launch.blocks_run() };
        blocks - self.progress.finished - self.progress.resident as u64
    }
}
