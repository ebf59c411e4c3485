//! Concurrent blocks that all use the same memory partitions of a CC 1.x card.

use alloc::format;

use warplens_hardware::Device;
use warplens_model::{Finding, Kind, Report, Scenario, Space};
use warplens_words::{grouped, ratio};

use super::Cause;
use crate::access::Access;
use crate::devices::gpu_of;
use crate::totals::dram_bytes;

/// The busiest partition must carry this many times the mean.
const IMBALANCE: f64 = 2.0;
/// A launch that moves less is too small to spread over the partitions, or to wait for them.
const LEAST_BYTES: u64 = 64 * 1024;

pub fn finding(scenario: &Scenario, report: &Report) -> Option<Finding> {
    let partitions = gpu_of(scenario).device.partitions?;
    let imbalance = report.caches.partition_imbalance.filter(|it| *it >= IMBALANCE)?;
    if dram_bytes(report) < LEAST_BYTES {
        return None;
    }
    // A column walk camps on its own. Failing that, blame the heaviest access, and a store first.
    let round = u64::from(partitions) * Device::PARTITION_BYTES;
    let sites = report.sites.iter().enumerate().filter(|(_, site)| site.space == Space::Global);
    let (site, _) = sites.max_by_key(|(_, site)| {
        let step = Access::of_site(scenario, report, site).step();
        let camps = step.is_some_and(|step| step.unsigned_abs() % round == 0);
        (camps, site.figures.bytes_moved, site.op.writes(site.space))
    })?;
    let why = format!(
        "The blocks that run together crowd into a few of the {partitions} memory partitions: the \
         busiest carries {} times the mean. Partitions are {} bytes wide, so addresses {} bytes \
         apart share one.",
        ratio((imbalance * 100.0) as u64, 100),
        Device::PARTITION_BYTES,
        grouped(round)
    );
    let cure = "Visit the tiles in diagonal order, or pad the rows so that their length is not a \
                multiple of all the partitions' width.";
    let cause =
        Cause::new(Kind::PartitionCamping, "same-partition", "partition-camping", why, cure);
    Some(cause.finding(report, site))
}
