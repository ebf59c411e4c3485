//! All that a launch asks of a card.

use warplens_hardware::{Gpu, SECTOR, Usage, WARP};
use warplens_model::{Launch, Report, Scenario, Site, Work};

use crate::{
    traffic::Traffic,
    units::{self, Bulk},
};

/// The counts are for the whole launch. Change them to ask what a cure would save.
#[derive(Clone, Copy)]
pub struct Demand {
    pub gpu: Gpu,
    pub sms: f64,
    pub blocks: f64,
    /// What one block takes of an SM.
    pub usage: Usage,
    pub work: Work,
    /// Requests to any memory, and their passes over the banks of L1 and shared memory.
    pub requests: f64,
    pub passes: f64,
    /// Requests that load global memory, and the fewest sectors that could hold what they load.
    pub loads: f64,
    pub loaded_sectors: f64,
    /// Sectors that L2 gives and takes, and those that it takes only in part.
    pub l2_reads: f64,
    pub l2_writes: f64,
    pub l2_partial_writes: f64,
    /// Transactions of global atomics.
    pub atomics: f64,
    pub dram_bytes_read: f64,
    pub dram_bytes_written: f64,
    /// The load on the busiest memory partition against the mean.
    pub partition_imbalance: f64,
    /// A site's figures cover every launch of its kernel, and this launch has this share of them.
    pub share_of_sites: f64,
    /// What the sites ask for, by which a cure of some of them is scaled.
    #[doc(hidden)]
    pub traffic: Traffic,
    #[doc(hidden)]
    pub bulk: Bulk,
    /// The share of the loads from shared memory that go to another block's.
    pub remote_share: f64,
}

impl Demand {
    /// Of one of a report's launches, as it was counted.
    pub fn of(gpu: Gpu, scenario: &Scenario, report: &Report, launch: &Launch) -> Self {
        let alike = report.launches.iter().filter(|other| other.kernel == launch.kernel);
        let instructions: f64 = alike.map(|other| other.work.instructions as f64).sum();
        let share_of_sites = launch.work.instructions as f64 / instructions.max(1.0);
        let mut traffic = Traffic::default();
        for site in report.sites.iter().filter(|site| site.kernel == launch.kernel) {
            traffic.add(Traffic::of(&gpu, site), share_of_sites);
        }
        let (totals, caches) = (&launch.totals, &launch.caches);
        let loads = [&totals.global_load, &totals.texture_load];
        let (bulk, remote_loads) = (Bulk::of(launch), totals.remote_load.requests as f64);
        let mut usage = Usage {
            threads: launch.block.iter().product(),
            shared_bytes: launch.static_shared + launch.dynamic_shared,
            registers: scenario.registers,
            large_l1: scenario.l1_kb == Some(48),
        };
        if usage.registers.is_none() {
            // A compiler spills what would keep the block from running at all.
            let fits = |&each: &u32| {
                gpu.device.occupancy(Usage { registers: Some(each), ..usage }).blocks > 0
            };
            usage.registers = (1..=launch.work.registers).rfind(fits);
        }
        Self {
            gpu,
            sms: units::usable_sms(launch, scenario.sms.unwrap_or(gpu.device.sms).into()),
            blocks: launch.grid.iter().map(|&extent| f64::from(extent)).product(),
            usage,
            work: launch.work,
            requests: traffic.requests,
            passes: traffic.passes,
            loads: loads.iter().map(|it| it.requests as f64).sum(),
            loaded_sectors: loads.iter().map(|it| (it.ideal_bytes_moved / SECTOR) as f64).sum(),
            l2_reads: ((caches.l2.hits + caches.l2.misses) as f64 - bulk.read_sectors).max(0.0),
            l2_writes: traffic.written,
            l2_partial_writes: traffic.partly_written,
            atomics: traffic.atomics,
            dram_bytes_read: caches.dram_bytes_read as f64,
            dram_bytes_written: caches.dram_bytes_written as f64,
            partition_imbalance: caches.partition_imbalance.unwrap_or(1.0),
            share_of_sites,
            traffic,
            bulk,
            remote_share: remote_loads
                / (remote_loads + totals.shared_load.requests as f64).max(1.0),
        }
    }

    /// The same launch, had some of its accesses wasted nothing.
    #[must_use]
    pub fn without_waste(self, sites: &[&Site]) -> Self {
        let (before, mut after) = (self.traffic, self.traffic);
        for site in sites {
            after.add(Traffic::of(&self.gpu, site), -self.share_of_sites);
            after.add(Traffic::without_waste(&self.gpu, site), self.share_of_sites);
        }
        let serial_atomics =
            self.work.serial_atomics as f64 * (after.atomics / before.atomics).min(1.0);
        let kept = |after: f64, before: f64| if before > 0.0 { after / before } else { 1.0 };
        // DRAM moves less only if the bytes that were wasted were of use to no other warp.
        let at_most =
            |bytes: f64, after: f64, before: f64| bytes.min(after * kept(bytes, before).max(1.0));
        let written = |traffic: Traffic| (traffic.written + traffic.atomics) * SECTOR as f64;
        Self {
            work: Work { serial_atomics: serial_atomics as u64, ..self.work },
            traffic: after,
            requests: after.requests,
            passes: after.passes,
            l2_reads: self.l2_reads * kept(after.missed, before.missed),
            l2_writes: after.written,
            l2_partial_writes: after.partly_written,
            atomics: after.atomics,
            dram_bytes_read: at_most(
                self.dram_bytes_read,
                after.dram_read_bound,
                before.dram_read_bound,
            ),
            dram_bytes_written: at_most(self.dram_bytes_written, written(after), written(before)),
            ..self
        }
    }

    pub fn warps_per_block(&self) -> f64 {
        self.usage.threads.div_ceil(WARP as u32).into()
    }

    /// The blocks that an SM can hold at once.
    pub fn blocks_per_sm(&self) -> f64 {
        self.gpu.device.occupancy(self.usage).blocks.max(1).into()
    }
}
