//! Arrays of a thread's own that could not stay in registers.

use alloc::{format, vec::Vec};

use warplens_model::{Figures, Finding, Kind, Report, Scenario, Space};
use warplens_words::counted;

use super::Cause;
use crate::devices::gpu_of;

/// One for each array, at its most wasteful access.
pub fn findings(scenario: &Scenario, report: &Report) -> Vec<Finding> {
    let cached = if gpu_of(scenario).device.l2_kb == 0 { "uncached" } else { "cached" };
    let locals = (0..).zip(&report.arrays).filter(|(_, array)| array.space == Space::Local);
    let findings = locals.filter_map(|(position, array)| {
        let sites = report.ranking.iter().map(|&site| site as usize);
        let mut sites = sites.filter(|&site| report.sites[site].array == position).peekable();
        let first = *sites.peek()?;
        let mut sum = Figures::default();
        sites.for_each(|site| sum.add(&report.sites[site].figures, 1));
        let why = format!(
            "{} cannot stay in registers, which have no run-time index. It is in local memory, \
             which is {cached} device memory: {} moved {}.",
            array.name,
            counted(sum.requests, "request"),
            counted(sum.bytes_moved, "byte")
        );
        let cure = "Index it only with constants and the counters of loops that can be unrolled, \
                    or move it to shared memory.";
        let cause = Cause::new(Kind::LocalMemory, "run-time-index", "profiler-figures", why, cure);
        Some(cause.finding(report, first))
    });
    findings.collect()
}
