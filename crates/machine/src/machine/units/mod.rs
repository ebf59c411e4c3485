//! The units that work beside the warps: `mbarrier`s, the copy engine, the tensor cores of a
//! warpgroup, and the barrier of a cluster.
//!
//! What a unit does is finished as late as it may be, which is when a thread waits for it. To the
//! search for races each unit is an *agent* with a clock of its own: its accesses are stamped with
//! the step at which they were issued, and a wait teaches a thread how far that clock has come.

mod boxes;
mod cluster;
mod copies;
mod depth;
mod holding;
mod landing;
mod lifetime;
mod mbarrier;
mod multiply;
mod plan;
mod products;
mod proxy;
mod stores;
mod trace;
mod traffic;

use alloc::{collections::BTreeMap, format, vec::Vec};

use hashbrown::HashMap;
use warplens_ir::{Async, Scope};
use warplens_model::{EventKind, Finding, Kind, Space};
use warplens_source::{Diagnostic, Span};

pub use self::trace::{By, Inquest, Line, Mark, Unit};
use self::{
    cluster::ClusterBarrier, depth::Depth, holding::Hold, lifetime::Lifetime, mbarrier::Mbarrier,
    products::ProductQueue, proxy::ProxyFences, stores::StoreQueue, trace::Trace,
};
use super::Machine;
use crate::{
    address,
    bytecode::Operation,
    findings::{self, Cause},
    races::{Knowledge, Record, Viewpoint},
    workload::{Launch, Workload},
};

/// Agents are named as warps are, from this number on.
const FIRST_AGENT: u32 = 1 << 31;

/// What the units keep for a launch.
#[derive(Clone, Default)]
pub struct LaunchUnits {
    agents: u32,
    /// By the address of each line.
    pub global: HashMap<u64, Trace>,
    pub fences: ProxyFences,
    /// Whether an estimate has left out turns of a pipeline, after which no warp waits for another.
    pub is_free_running: bool,
    /// The count of changes, and the waits that have timed out since it was reached.
    timeouts: (u64, usize),
}

/// What they keep for a block.
#[derive(Clone, Default)]
pub struct BlockUnits {
    /// By their offsets.
    barriers: BTreeMap<u32, Mbarrier>,
    /// For each line of its shared memory.
    pub traces: Vec<Trace>,
    /// Only the first block of a cluster has the one that is used.
    cluster: ClusterBarrier,
    lifetime: Lifetime,
    depth: Depth,
}

/// What they keep for a warp.
#[derive(Clone, Default)]
pub struct WarpUnits {
    hold: Option<Hold>,
    /// The lanes that have arrived in the present phase of the cluster's barrier, and those that have
    /// arrived in any and not yet waited.
    arrived: u32,
    may_wait: u32,
    stores: Vec<StoreQueue>,
    products: ProductQueue,
}

/// A warp at an operation.
#[derive(Clone, Copy)]
struct Issue<'a> {
    workload: &'a Workload,
    launch: &'a Launch,
    slot: usize,
    /// The operation's position in the program.
    at: u32,
}

/// A byte in the shared memory of the block in some place.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spot {
    place: usize,
    offset: u32,
}

impl<'a> Issue<'a> {
    fn operation(self) -> &'a Operation {
        &self.launch.kernel.program.operations[self.at as usize]
    }

    fn span(self) -> Span {
        self.operation().span
    }
}

impl LaunchUnits {
    fn new_agent(&mut self) -> u32 {
        self.agents = self.agents.wrapping_add(1);
        self.agents | FIRST_AGENT
    }
}

/// All that an agent has done up to a step.
fn progress(agent: u32, step: u32, work: &mut u64) -> Knowledge {
    let mut knowledge = Knowledge::default();
    knowledge.known.raise(agent, u32::MAX, step, work);
    knowledge
}

fn record(warp: u32, lanes: u32, step: u32) -> Record {
    Record { warp, lanes, step, ..Record::default() }
}

impl Machine {
    #[inline(never)]
    pub(super) fn use_unit(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        (slot, at): (usize, u32),
        operation: Async,
    ) -> Result<(), Diagnostic> {
        let issue = Issue { workload, launch, slot, at };
        let hold = self.warps[slot].units.hold.take();
        let has_timed_out = hold.is_some_and(|it| it.has_timed_out);
        let is_for_whole_warp = matches!(
            operation,
            Async::Product(_) | Async::FenceProducts | Async::CommitProducts | Async::WaitProducts
        );
        if is_for_whole_warp && !self.gather_lanes(issue, has_timed_out)? {
            return Ok(());
        }
        match operation {
            Async::InitialiseBarrier => self.initialise_barriers(issue)?,
            Async::InvalidateBarrier => self.invalidate_barriers(issue)?,
            Async::Arrive { releases, leaves } => {
                self.arrive_at_barriers(issue, releases, leaves)?
            }
            Async::TestBarrier { acquires } => {
                self.test_barriers(issue, acquires, has_timed_out)?
            }
            Async::Copy(copy) => self.start_bulk_copies(issue, copy)?,
            Async::Send(reduction) => self.send(issue, reduction)?,
            Async::CommitCopies => self.commit_stores(issue),
            Async::WaitCopies { only_reads } => self.wait_for_stores(issue, only_reads),
            Async::ProxyFence { shared, global } => self.fence_proxy(issue, shared, global),
            Async::Product(product) => self.multiply_in_group(issue, product)?,
            Async::FenceProducts => self.warps[slot].units.products.fence(),
            Async::CommitProducts => self.commit_products(issue),
            Async::WaitProducts => self.wait_for_products(issue, has_timed_out),
            Async::UseProduct(number) => self.use_product(issue, number),
            Async::ArriveInCluster { releases } => self.arrive_in_cluster(issue, releases)?,
            Async::WaitForCluster => self.wait_for_cluster(issue, has_timed_out)?,
        }
        Ok(())
    }

    /// A cluster starts with nothing in flight.
    pub(super) fn reset_units(&mut self, launch: &Launch, place: usize) {
        self.blocks[place].units = BlockUnits::default();
        self.blocks[place].units.lifetime.start = self.state.step;
        self.warps[launch.slots(place)].iter_mut().for_each(|it| it.units = WarpUnits::default());
        self.state.units.is_free_running = false;
    }

    /// Warps that have left out different turns could not keep in step, so none tries to.
    pub(super) fn stop_waiting(&mut self, launch: &Launch) {
        if !core::mem::replace(&mut self.state.units.is_free_running, true) {
            self.open_named_barriers(launch);
            self.state.doubt_order();
            self.state.changes += 1;
        }
    }

    fn active(&self, issue: Issue) -> u32 {
        self.warps[issue.slot].warp.paths.active
    }

    fn argument(&self, issue: Issue, position: usize, lane: usize) -> u64 {
        let operand = issue.operation().arguments[position];
        self.warps[issue.slot].warp.value(issue.launch.code(), operand, lane)
    }

    fn step(&mut self, issue: Issue, kind: EventKind) -> u32 {
        self.state.take_step(kind, &self.warps[issue.slot], issue.span());
        self.state.step
    }

    fn fault(&self, issue: Issue, lane: usize, what: &str) -> Diagnostic {
        let thread = findings::thread(issue.launch, self.warps[issue.slot].id, lane);
        Diagnostic::new(issue.span(), format!("{thread} {what}"))
    }

    fn report(&mut self, kind: Kind, places: [Span; 2], finding: &dyn Fn() -> Finding) {
        self.state.findings.add(kind, places, self.state.step, finding);
    }

    fn report_race(&mut self, cause: Cause, place: Span, finding: &dyn Fn() -> Finding) {
        self.state.findings.add_caused(cause, place, self.state.step, finding);
    }

    /// Where an argument points, which must be at a multiple of `align` in shared memory.
    fn spot(
        &self,
        issue: Issue,
        (position, lane): (usize, usize),
        (what, align): (&str, u32),
    ) -> Result<Spot, Diagnostic> {
        let pointer = self.argument(issue, position, lane);
        if issue.workload.space_of(pointer) != Some(Space::Shared) {
            return Err(self.fault(
                issue,
                lane,
                &format!("gives {what} that is not in shared memory"),
            ));
        }
        let (address, place) =
            self.owner_of(issue.launch, issue.slot, pointer, issue.span(), lane)?;
        let (offset, most) =
            (address::offset(address), issue.workload.gpu.device.limits.shared_per_block);
        if !(0..most.into()).contains(&offset) {
            let what = format!("gives {what} at byte {offset}, which is outside shared memory");
            return Err(self.fault(issue, lane, &what));
        }
        if offset % i64::from(align) != 0 {
            let what = format!(
                "has a misaligned address: {what} is at byte {offset} of shared memory, which is not a multiple of {align}"
            );
            let hint =
                format!("the hardware faults on it; declare the array with `alignas({align})`");
            return Err(self.fault(issue, lane, &what).with_hint(hint));
        }
        Ok(Spot { place, offset: offset as u32 })
    }

    fn viewpoint(&self, workload: &Workload, launch: &Launch, slot: usize) -> Viewpoint<'_> {
        let resident = &self.warps[slot];
        let seat = resident.seat(workload, launch, &self.blocks[resident.block]);
        Viewpoint { seat, order: &resident.order }
    }

    /// All that some lanes know and have done.
    fn share(&mut self, issue: Issue, lanes: u32) -> Knowledge {
        let resident = &mut self.warps[issue.slot];
        let seat = resident.seat(issue.workload, issue.launch, &self.blocks[resident.block]);
        resident.order.share(seat, lanes, self.state.step, &mut self.state.work)
    }

    /// What they bring to a barrier. Unless they release, it is what their fences have published.
    fn bring(&mut self, issue: Issue, lanes: u32, releases: bool) -> Knowledge {
        if releases {
            return self.share(issue, lanes);
        }
        let resident = &self.warps[issue.slot];
        let seat = resident.seat(issue.workload, issue.launch, &self.blocks[resident.block]);
        let scope = if seat.cluster_blocks > 1 { Scope::Cluster } else { Scope::Block };
        resident.order.share_fenced(seat, lanes, scope, &mut self.state.work)
    }

    fn learn(&mut self, issue: Issue, lanes: u32, knowledge: &Knowledge) {
        self.warps[issue.slot].order.learn(lanes, knowledge, &mut self.state.work);
    }
}
