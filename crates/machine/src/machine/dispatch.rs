//! Places blocks on SMs. Block `b` goes to SM `b mod N`, as soon as that has room. The blocks of a
//! cluster start together, on neighbouring SMs, and keep their places until the last has ended.

use alloc::{boxed::Box, vec::Vec};

use warplens_hardware::LINE;
use warplens_source::Span;

use super::{
    Machine,
    turns::Loops,
    units::{BlockUnits, WarpUnits},
    waiting::Spins,
};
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
    /// All that was done to `shared` up to this step comes before whatever any thread does next.
    pub horizon: u32,
    pub units: BlockUnits,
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
    pub(super) units: WarpUnits,
    pub spins: Spins,
    /// Whether it has its registers. They are taken at its first turn, within the budget.
    prepared: bool,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// For the queue of each SM, or each set of SMs that takes a cluster, the rank of its next cluster.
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

impl Block {
    /// Its shared memory is taken as it is used, up to what the device could give.
    #[cold]
    pub fn grow_shared(&mut self, workload: &Workload, end: i64, bytes: &mut u64) {
        let most = workload.gpu.device.limits.shared_per_block;
        let lines = end.min(most.into()) as usize / LINE as usize + 1;
        if let Some(more) = lines.checked_sub(self.lines.len()) {
            *bytes += cost::SHARED_LINE_BYTES * more as u64;
            self.lines.resize_with(lines, Default::default);
            self.shared.resize(32 * lines, 0);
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
    pub(super) fn make_places(&mut self, launch: &Launch) {
        let (queues, clusters) = match launch.course.is_surveyed() {
            true => (1, 1),
            false => (
                launch.clusters_side_by_side(),
                launch.clusters_run().min(launch.clusters_in_wave()),
            ),
        };
        let places = clusters as usize * launch.cluster_blocks() as usize;
        self.blocks.resize_with(places, Block::default);
        self.warps.resize_with(places * launch.threads.len(), Resident::default);
        self.progress =
            Progress { next_ranks: (0..queues).collect(), has_begun: true, ..Progress::default() };
    }

    /// No block is resident.
    pub(super) fn fill_places(&mut self, launch: &Launch) {
        let firsts = (0..self.blocks.len()).step_by(launch.cluster_blocks() as usize);
        firsts.for_each(|place| self.admit_cluster(launch, place));
    }

    /// Puts the next cluster of its queue in the free places from `first` on, if there is one.
    fn admit_cluster(&mut self, launch: &Launch, first: usize) {
        let (queues, blocks) = (self.progress.next_ranks.len(), launch.cluster_blocks() as usize);
        let next = &mut self.progress.next_ranks[first / blocks % queues];
        let rank = *next;
        if rank >= launch.clusters_run() {
            return;
        }
        *next += queues as u64;
        for within in 0..blocks {
            self.admit(launch, first + within, rank * blocks as u64 + within as u64);
        }
        if let Some(regularity) =
            launch.course.regularity.as_ref().filter(|_| launch.is_observed(rank))
        {
            self.state.observation =
                Some(Box::new(Observation::new(regularity, rank, self.state.replayed_work())));
        }
    }

    fn admit(&mut self, launch: &Launch, place: usize, rank: u64) {
        if launch.kernel.program.units.is_used {
            self.reset_units(launch, place);
        }
        self.progress.resident += 1;
        let block = &mut self.blocks[place];
        block.shared.fill(0);
        block.named = Default::default();
        block.lines.iter_mut().for_each(|line| (line.written, line.awaited) = (0, 0));
        (block.barrier, block.live_warps) = (self.state.step, launch.threads.len() as u32);
        block.horizon = block.barrier;
        self.state.work +=
            cost::WARP_START * u64::from(block.live_warps) + block.lines.len() as u64;
        let (index, sm) = (launch.block_index(rank), launch.sm(rank));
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
        if launch.kernel.program.units.is_used {
            self.leave_units(workload, launch, place);
        }
        if self.blocks[place].live_warps > 0 {
            return self.try_release(workload, launch, place);
        }
        self.progress.resident -= 1;
        self.progress.finished += 1;
        let places = launch.cluster_places(place);
        if self.blocks[places.clone()].iter().all(|block| block.live_warps == 0) {
            self.admit_cluster(launch, places.start);
        }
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
