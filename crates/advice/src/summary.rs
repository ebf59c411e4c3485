//! Completes a report with its ranking, its causes and its sentence.

use alloc::{format, string::String, vec::Vec};
use core::cmp::Reverse;

use warplens_model::{Finding, Kind, Launch, Program, Report, Scenario, Severity, Site, Space};
use warplens_words::{append, counted, grouped, percent, tenths};

use crate::access::Access;
use crate::causes::{self, in_all};
use crate::devices::gpu_of;
use crate::sentence::{beyond_shared, describe};
use crate::{time, totals};

/// Adds to a simulation's report all the advice that needs no further run: its summary, ranking,
/// times, and the findings about waste and bottlenecks. Call it once for each report.
pub fn explain(scenario: &Scenario, report: &mut Report) {
    report.time_floor_ns = totals::floor_ns(scenario, report);
    time::estimate(scenario, report);
    report.ranking = ranking(&report.sites);
    for launch in &mut report.launches {
        launch.occupancy.summary = occupancy(launch);
    }

    let mut findings = core::mem::take(&mut report.findings);
    for finding in &mut findings {
        finding.lesson = finding.lesson.take().or(causes::lesson_for(finding).map(Into::into));
    }
    findings.extend(causes::findings(scenario, report));
    findings.extend(too_far(scenario, report));
    time::weigh(scenario, report, &mut findings);
    // Errors come first, then whatever would save time, by how much.
    findings.sort_by_cached_key(|finding| {
        let saving = time::worthwhile_saving(report, finding).unwrap_or(0.0) as u64;
        (finding.severity != Severity::Error, Reverse(saving), finding.severity)
    });
    let costly = findings.iter().filter(|it| time::worthwhile_saving(report, it).is_some());
    let costly: Vec<u32> = costly.filter_map(|finding| finding.site).collect();
    report
        .ranking
        .sort_by_key(|site| costly.iter().position(|it| it == site).unwrap_or(usize::MAX));
    // It is the cause of whatever else is said of that access.
    let wrapping = crate::wrapping::finding(report);
    let errors = findings.partition_point(|finding| finding.severity == Severity::Error);
    findings.splice(errors..errors, wrapping.clone());
    report.findings = findings;
    report.summary = summary(scenario, report);
    if let Some(wrapping) = wrapping {
        append(&mut report.summary, &wrapping.message);
    }
    crate::removed::list(scenario, report);
}

/// Sites by their surplus transactions and wavefronts, then by their cost.
fn ranking(sites: &[Site]) -> Vec<u32> {
    let mut ranking: Vec<u32> = (0..sites.len() as u32).collect();
    ranking.sort_by_key(|&position| {
        let figures = &sites[position as usize].figures;
        let spare_sectors = figures.bytes_moved.saturating_sub(figures.ideal_bytes_moved) / 32;
        let spare =
            spare_sectors.max(figures.transactions.saturating_sub(figures.ideal_transactions));
        Reverse((spare + figures.conflicts, figures.bytes_moved / 32 + figures.wavefronts))
    });
    ranking
}

fn occupancy(launch: &Launch) -> String {
    let occupancy = &launch.occupancy;
    let limit = match occupancy.limited_by.as_str() {
        "shared memory" => {
            let bytes = u64::from(launch.static_shared) + u64::from(launch.dynamic_shared);
            format!("shared memory, of which a block takes {}", counted(bytes, "byte"))
        }
        "blocks" => "the number of blocks that an SM can hold".into(),
        "registers" => "registers".into(),
        _ => "the number of threads that an SM can hold".into(),
    };
    format!(
        "An SM holds {} at once: {} of its {} warps ({}). The limit is {limit}.",
        counted(occupancy.blocks_per_sm.into(), "block"),
        occupancy.warps_per_sm,
        occupancy.most_warps_per_sm,
        percent(occupancy.warps_per_sm.into(), occupancy.most_warps_per_sm.into())
    )
}

/// A note for an expression that would not fit in shared memory.
fn too_far(scenario: &Scenario, report: &Report) -> Option<Finding> {
    let site = report.sites.first().filter(|site| site.space == Space::Shared)?;
    let message = beyond_shared(&Access::of_site(scenario, report, site))?;
    Some(Finding {
        kind: Kind::Note,
        place: site.place.clone(),
        message,
        site: Some(0),
        ..Finding::default()
    })
}

fn summary(scenario: &Scenario, report: &Report) -> String {
    let has_error = gravest(report).is_some();
    // A copy has two ends, and the expression indexes the first array.
    let indexed = report.sites.iter().position(|site| site.array == 0).unwrap_or(0);
    let mut summary = match (&scenario.program, report.sites.get(indexed)) {
        (Program::Cuda(_), _) if has_error || !report.bulk_copies.is_empty() => {
            of_kernel(scenario, report)
        }
        (_, None) if report.complete => "No thread accesses memory.".into(),
        (_, None) => "No thread has accessed memory yet.".into(),
        (Program::Cuda(_), _) => of_kernel(scenario, report),
        (_, Some(site)) => {
            let mut summary = describe(scenario, report, Some(indexed as u32), &site.worst);
            if site.figures.requests > 1 {
                append(&mut summary, &in_all(report, site));
            }
            let is_wasteful = report.findings.iter().any(time::is_waste);
            if let Some(ratio) = report.time_against_plain.filter(|_| is_wasteful) {
                append(&mut summary, &time::against_plain_index(ratio));
            }
            summary
        }
    };
    if let Program::Expr(expression) = &scenario.program
        && expression.then_write.is_some()
    {
        append(&mut summary, &after_writes(scenario, report.totals.stale_reads));
    }
    append(&mut summary, &what_is_estimated(report));
    if let Some(sampled) = report.sampled {
        append(&mut summary, &sampled.sentence());
    }
    summary
}

/// Which figures are exact, if some launch did not all run.
fn what_is_estimated(report: &Report) -> String {
    let estimates: Vec<_> = report.launches.iter().filter_map(|launch| launch.estimate).collect();
    let uncertainty = estimates.iter().filter_map(|it| it.uncertainty).reduce(f64::max);
    match uncertainty {
        _ if estimates.is_empty() => String::new(),
        _ if estimates.iter().all(|estimate| estimate.exact_counts) => {
            "Requests, transactions and wavefronts are exact, and the traffic of the caches and \
             DRAM is estimated."
                .into()
        }
        Some(share) => format!(
            "All counts are estimates, and requests, transactions and wavefronts are good to about \
             {}%.",
            tenths((100.0 * share).max(0.1))
        ),
        None => "All counts are estimates.".into(),
    }
}

fn after_writes(scenario: &Scenario, stale_reads: u64) -> String {
    let gpu = gpu_of(scenario);
    if stale_reads > 0 {
        let reason = match &scenario.program {
            Program::Expr(expression) if expression.space == Space::Texture => {
                "no store updates the texture cache, not even the reader's own"
            }
            _ => "another SM's store does not reach this SM's cache",
        };
        return format!(
            "After the writes, {} an old value: {reason}.",
            if stale_reads == 1 {
                "1 lane reads".into()
            } else {
                grouped(stale_reads) + " lanes read"
            }
        );
    }
    let reason = match gpu.device.l1 {
        None => "this device has no cache to hold one",
        Some(_) if !gpu.l1_loads => "loads go past L1 to L2, which all SMs share",
        Some(_) => "no SM keeps a copy of what another wrote and reads it again",
    };
    format!("After the writes, no lane reads an old value: {reason}.")
}

/// A loop that does not end, which explains all else about the run, or else the first error.
fn gravest(report: &Report) -> Option<&Finding> {
    let endless = report.findings.iter().find(|it| it.kind == Kind::EndlessLoop);
    endless.or_else(|| report.findings.iter().find(|it| it.severity == Severity::Error))
}

/// The gravest error, the verdict on time, and the most wasteful access.
fn of_kernel(scenario: &Scenario, report: &Report) -> String {
    let mut summary = String::new();
    if let Some(error) = gravest(report) {
        let names_lines =
            matches!(error.kind, Kind::Race | Kind::BarrierDivergence | Kind::Deadlock);
        let line = if names_lines { String::new() } else { format!("Line {}: ", error.place.line) };
        append(&mut summary, &(line + &error.message));
    }
    let has_error = !summary.is_empty();
    append(&mut summary, &time::verdict(gpu_of(scenario).device, report));
    let mut wasteful = report.findings.iter().filter(|finding| time::is_waste(finding));
    let worst = wasteful.next().and_then(|it| Some((it, report.sites.get(it.site? as usize)?)));
    let sentence = match worst {
        Some((finding, site)) => {
            let access = match wasteful.count() {
                _ if report.is_cut_short() => {
                    "The run was cut short. Until then, the most wasteful access".into()
                }
                0 => "The one wasteful access".into(),
                others => format!("The most wasteful access of {}", others + 1),
            };
            format!("{access} is {}, on line {}. {}", site.text, site.place.line, finding.message)
        }
        None if report.is_cut_short() => {
            "The run was cut short, so it does not show whether the rest wastes anything.".into()
        }
        // Beside an error, the figures of a kernel that wastes nothing would only distract.
        None if has_error => "No access is wasteful.".into(),
        None => all_ideal(report),
    };
    append(&mut summary, &sentence);
    summary
}

fn all_ideal(report: &Report) -> String {
    let (global, shared) = (totals::global(report), totals::shared(report));
    let is_unfilled = report.findings.iter().any(|it| it.kind == Kind::UnfilledData);
    let proviso = if is_unfilled { " while unfilled data reads as zeros" } else { "" };
    let mut sentence = format!("No access is wasteful{proviso}.");
    if global.requests > 0 {
        let (moved, used) = (counted(global.bytes_moved, "byte"), grouped(global.bytes_used));
        let efficiency = percent(global.bytes_used, global.bytes_moved);
        let is_short = global.bytes_used < global.bytes_moved;
        let why = if is_short { ", since it comes only in whole transactions" } else { "" };
        sentence += &format!(
            " Over all warps, global memory moves {moved} for {used} used ({efficiency}){why}."
        );
    }
    let bulk: u64 = report.totals.bulk.values().map(|it| it.shared_bytes).sum();
    if bulk > 0 {
        sentence += &format!(" Bulk copies move {}.", counted(bulk, "byte"));
    }
    if shared.requests > 0 {
        let wavefronts = counted(shared.wavefronts, "wavefront");
        sentence += &format!(" Shared memory takes {wavefronts} in all, with no bank conflict.");
    }
    sentence
}
