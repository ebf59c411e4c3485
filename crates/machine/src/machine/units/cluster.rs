//! `barrier.cluster`. Threads that have ended do not count.

use warplens_model::EventKind;
use warplens_source::Diagnostic;

use super::{Issue, holding::Obstacle};
use crate::{machine::Machine, races::Knowledge, workload::Launch};

#[derive(Clone, Default)]
pub struct ClusterBarrier {
    /// Those that are over.
    pub phases: u32,
    has_arrivals: bool,
    /// What all arrivals have released, and what those of the phases that are over did.
    gathered: Knowledge,
    released: Knowledge,
    /// The warps before this one, counted from the cluster's first, have all arrived.
    first_late: usize,
}

impl Machine {
    pub(super) fn cluster_barrier(&mut self, launch: &Launch, place: usize) -> &mut ClusterBarrier {
        &mut self.blocks[launch.cluster_places(place).start].units.cluster
    }

    pub(super) fn arrive_in_cluster(
        &mut self,
        issue: Issue,
        releases: bool,
    ) -> Result<(), Diagnostic> {
        let (launch, lanes, place) =
            (issue.launch, self.active(issue), self.warps[issue.slot].block);
        self.step(issue, EventKind::ClusterBarrier);
        if self.state.units.is_free_running {
            return Ok(());
        }
        let units = &mut self.warps[issue.slot].units;
        let again = units.arrived & lanes;
        if again != 0 {
            let what = "arrives at the cluster's barrier again, without having waited at it";
            return Err(self.fault(issue, again.trailing_zeros() as usize, what));
        }
        (units.arrived, units.may_wait) = (units.arrived | lanes, units.may_wait | lanes);
        let (brought, mut work) = (self.bring(issue, lanes, releases), 0);
        let barrier = self.cluster_barrier(launch, place);
        barrier.gathered.join(&brought, &mut work);
        barrier.has_arrivals = true;
        self.state.work += work;
        self.try_to_end_phase(launch, place);
        Ok(())
    }

    pub(super) fn try_to_end_phase(&mut self, launch: &Launch, place: usize) {
        let places = launch.cluster_places(place);
        let barrier = &mut self.blocks[places.start].units.cluster;
        let warps =
            &mut self.warps[launch.slots(places.start).start..launch.slots(places.end).start];
        if !barrier.has_arrivals {
            return;
        }
        let on_time = warps[barrier.first_late..].iter();
        barrier.first_late +=
            on_time.take_while(|it| it.warp.paths.live() & !it.units.arrived == 0).count();
        if barrier.first_late == warps.len() {
            warps.iter_mut().for_each(|it| it.units.arrived = 0);
            (barrier.has_arrivals, barrier.first_late) = (false, 0);
            (barrier.phases, barrier.released) = (barrier.phases + 1, barrier.gathered.clone());
            self.state.changes += 1;
        }
    }

    pub(super) fn wait_for_cluster(
        &mut self,
        issue: Issue,
        has_timed_out: bool,
    ) -> Result<(), Diagnostic> {
        let (launch, lanes, place) =
            (issue.launch, self.active(issue), self.warps[issue.slot].block);
        if !self.state.units.is_free_running {
            let early = lanes & !self.warps[issue.slot].units.may_wait;
            if early != 0 {
                let what = "waits at the cluster's barrier, without having arrived at it";
                return Err(self.fault(issue, early.trailing_zeros() as usize, what));
            }
            self.try_to_end_phase(launch, place);
            if self.warps[issue.slot].units.arrived & lanes != 0 {
                self.hold(issue, lanes.trailing_zeros() as usize, Obstacle::Cluster, has_timed_out);
                return Ok(());
            }
        }
        let ClusterBarrier { phases, released, .. } = self.cluster_barrier(launch, place).clone();
        self.learn(issue, lanes, &released);
        self.blocks[place].units.lifetime.phases_passed = phases;
        let resident = &mut self.warps[issue.slot];
        resident.units.may_wait &= !lanes;
        self.state.caches.fence(resident.warp.sm);
        Ok(())
    }

    /// A warp and a lane of the same cluster that has not arrived.
    pub(super) fn late_in_cluster(&self, launch: &Launch, slot: usize) -> Option<(u32, usize)> {
        let places = launch.cluster_places(self.warps[slot].block);
        places.flat_map(|place| &self.warps[launch.slots(place)]).find_map(|it| {
            let late = it.warp.paths.live() & !it.units.arrived;
            (late != 0).then_some((it.id, late.trailing_zeros() as usize))
        })
    }
}
