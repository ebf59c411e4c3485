//! The machine's counts as a report.

mod addressing;
mod figures;
mod unchecked;

use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};

use warplens_hardware as hardware;
use warplens_model::{self as model, Finding, Number, Report, Sampled, VERSION};

pub use self::figures::figures_of;
use self::figures::{bulk_copies, bulk_kind, counters, figures, totals, unavailable_counters};
use crate::{
    conductor::{Conductor, Outcome},
    contents,
    counts::{Counts, SiteCounts},
    findings,
    machine::{End, Machine},
    tally::{Path, Site},
    workload::{Array, Launch, Workload},
};

/// For each of the tally's sites, its position in the report. The second read of `--then-write` has
/// the first's, and its write has none.
pub fn site_positions(machine: &Machine) -> Vec<Option<u32>> {
    let (workload, sites) = (&machine.workload, &machine.state.tally.sites);
    let mut listed: Vec<usize> =
        (0..sites.len()).filter(|&at| is_listed(workload, &sites[at])).collect();
    listed.sort_unstable_by_key(|&at| sites[at].key);
    let mut positions = vec![None; sites.len()];
    for (position, &at) in (0..).zip(&listed) {
        positions[at] = Some(position);
    }
    let is_repeated = |site: &Site| !is_listed(workload, site) && site.key.path != Path::CopyEngine;
    for (at, site) in sites.iter().enumerate().filter(|(_, site)| is_repeated(site)) {
        let same = |other: &Site| {
            (other.key.span, other.key.op, other.key.width)
                == (site.key.span, site.key.op, site.key.width)
        };
        positions[at] = listed.iter().position(|&other| same(&sites[other])).map(|it| it as u32);
    }
    positions
}

fn is_listed(workload: &Workload, site: &Site) -> bool {
    site.worst_score > 0 && !workload.launches[site.key.launch as usize].is_later_phase
}

pub fn report(conductor: &Conductor) -> Report {
    let (machine, outcomes) = (&conductor.machine, conductor.outcomes());
    let (workload, state) = (&*machine.workload, &machine.state);
    let (mut all, mut counted) = (Counts::default(), Counts::default());
    let mut launches = Vec::new();
    let waiting = Outcome::default();
    for (position, launch) in workload.launches.iter().enumerate() {
        // Once the run has ended, a launch that has not begun never will.
        let Some(outcome) = outcomes.get(position).or(machine.end.is_none().then_some(&waiting))
        else {
            break;
        };
        all.add(&outcome.counts, 1);
        if !launch.is_later_phase {
            counted.add(&outcome.counts, 1);
            launches.push(describe_launch(machine, launch, outcome));
        }
    }
    let positions = site_positions(machine);
    let renumbered = |finding: &Finding| {
        let site = finding.site.and_then(|site| positions[site as usize]);
        Finding { site, ..finding.clone() }
    };
    let stopped = stopped(conductor);
    let unchecked = unchecked::unchecked(workload, &outcomes);
    let is_partial = |(launch, outcome): (&Launch, &Outcome)| {
        launch.kernel.program.prints()
            && (outcome.estimate.is_some() || !outcome.is_complete || !outcome.doubted.is_empty())
    };
    let execution = state.weak.as_ref().and_then(|weak| findings::execution(workload, &weak.log));
    let found = state.findings.all.iter().map(renumbered);
    let found = found.chain(execution.iter().flat_map(findings::reordered));
    let outcome_of_each = outcomes.iter().chain(core::iter::repeat(&waiting));
    Report {
        version: VERSION,
        arch: workload.gpu.device.id.into(),
        bank_size: Some(workload.gpu.bank_bytes).filter(|&bytes| bytes == 8),
        complete: stopped.is_none(),
        stopped,
        spent_budget: match conductor.shortfall() {
            Some(End::Spent(spent)) => Some(spent.budget),
            _ => None,
        },
        sampled: sampled(workload, outcomes.len()),
        unchecked,
        totals: totals(machine, &all),
        caches: all.traffic.describe(),
        counters: counters(machine, &counted),
        unavailable_counters: unavailable_counters(workload),
        sites: describe_sites(machine, &positions, &all),
        findings: found.chain(workload.notes.clone()).collect(),
        bulk_copies: describe_bulk_copies(machine, &all),
        launches,
        kernels: workload.kernels.clone(),
        arrays: workload
            .arrays
            .iter()
            .filter(|it| !it.hidden)
            .map(|it| describe_array(workload, it))
            .collect(),
        execution,
        steps: state.step.into(),
        stdout: state.stdout.clone(),
        stdout_partial: workload.launches.iter().zip(outcome_of_each).any(is_partial),
        buffers: dumps(machine),
        ..Report::default()
    }
}

fn stopped(conductor: &Conductor) -> Option<String> {
    match conductor.shortfall() {
        Some(End::Stopped(why)) => Some(why.clone()),
        Some(End::Spent(it)) => Some([&it.words, "."].concat()),
        _ => conductor.machine.end.is_none().then(|| "The run has not ended.".into()),
    }
}

fn sampled(workload: &Workload, begun: usize) -> Option<Sampled> {
    let launches = || workload.launches[..begun].iter().filter(|launch| !launch.is_later_phase);
    let sum = |of: fn(&Launch) -> u64| launches().map(of).fold(0, u64::saturating_add);
    let sampled =
        Sampled { blocks_run: sum(Launch::blocks_run), blocks_total: sum(|it| it.blocks_total) };
    (sampled.blocks_run < sampled.blocks_total).then_some(sampled)
}

/// A buffer that an estimate left uncomputed is not given. Whoever chose a sample gets what that wrote.
fn dumps(machine: &Machine) -> BTreeMap<String, Vec<Number>> {
    let is_estimated = machine.workload.launches.iter().any(|launch| launch.course.is_surveyed());
    let mut dumps = BTreeMap::new();
    for (position, array) in (0..).zip(&machine.workload.arrays) {
        if !(is_estimated && machine.state.lines.is_uncomputed(position)) {
            dumps.extend(
                array.dumps.iter().map(|name| (name.clone(), contents::dump(machine, position))),
            );
        }
    }
    dumps
}

fn describe_sites(
    machine: &Machine,
    positions: &[Option<u32>],
    counts: &Counts,
) -> Vec<model::Site> {
    let (workload, known) = (&*machine.workload, &machine.state.tally.sites);
    let mut sites =
        vec![model::Site::default(); known.iter().filter(|it| is_listed(workload, it)).count()];
    let placed = || {
        known
            .iter()
            .enumerate()
            .filter_map(|(at, site)| Some((counts.site(at), site, positions[at]? as usize)))
    };
    for (counts, site, position) in placed().filter(|(_, site, _)| is_listed(workload, site)) {
        sites[position] = describe_site(workload, site, &counts);
    }
    placed().for_each(|(counts, _, position)| sites[position].stale_reads += counts.stale_reads);
    sites
}

fn describe_bulk_copies(machine: &Machine, counts: &Counts) -> Vec<model::BulkCopy> {
    let (workload, mut copies) = (&*machine.workload, Vec::from_iter(bulk_copies(machine, counts)));
    copies.sort_unstable_by_key(|(site, _)| site.key);
    let describe = |(site, figures): (&Site, _)| model::BulkCopy {
        place: workload.text.place(site.key.span),
        text: workload.text.of_site(site.key.span),
        kernel: kernel_name(workload, &workload.launches[site.key.launch as usize]),
        kind: bulk_kind(site),
        array: site.key.array,
        figures,
    };
    copies.into_iter().map(describe).collect()
}

fn kernel_name(workload: &Workload, launch: &Launch) -> String {
    if workload.is_index_only { String::new() } else { launch.kernel.name.clone() }
}

fn describe_site(workload: &Workload, site: &Site, counts: &SiteCounts) -> model::Site {
    let key = site.key;
    model::Site {
        place: workload.text.place(key.span),
        text: workload.text.of_site(key.span),
        kernel: kernel_name(workload, &workload.launches[key.launch as usize]),
        space: key.space,
        op: key.op,
        remote: key.path == Path::Cluster,
        width: key.width,
        object_size: site.object_size,
        array: key.array,
        figures: figures(site, counts),
        merged: site.merged.iter().map(|&span| workload.text.place(span)).collect(),
        worst: site.worst.clone(),
        address: addressing::describe(workload, site),
        ..model::Site::default()
    }
}

fn describe_array(workload: &Workload, array: &Array) -> model::Array {
    let mut launches = workload
        .launches
        .iter()
        .filter(|launch| launch.shape.dynamic_shared.1 != model::Origin::Assumed);
    let owns = |launch: &&Launch| {
        launch
            .kernel
            .shared_arrays
            .iter()
            .any(|&at| core::ptr::eq(&workload.arrays[at as usize], array))
    };
    let dynamic = array.dynamic.then(|| launches.find(owns)).flatten();
    model::Array {
        name: array.name.clone(),
        space: array.space,
        declared: workload.text.place(array.declared),
        element: array.element.name.clone(),
        element_size: array.element.size,
        element_align: array.element.align,
        extents: array.extents.clone(),
        start: array.start,
        bytes: array.bytes.or(dynamic.map(|launch| launch.shape.dynamic_shared.0.into())),
        fill: array.fill.clone(),
        tiled: array.tiling.is_some(),
    }
}

fn describe_launch(machine: &Machine, launch: &Launch, outcome: &Outcome) -> model::Launch {
    let workload = &*machine.workload;
    let (shape, occupancy) = (launch.shape, launch.occupancy);
    model::Launch {
        kernel: kernel_name(workload, launch),
        place: workload.text.place(launch.span),
        grid: shape.grid.0,
        grid_origin: shape.grid.1,
        block: shape.block.0,
        block_origin: shape.block.1,
        cluster: shape.cluster.map(|(extents, _)| extents),
        static_shared: launch.kernel.static_shared,
        dynamic_shared: shape.dynamic_shared.0,
        dynamic_shared_origin: shape.dynamic_shared.1,
        arguments: launch.arguments.clone(),
        complete: outcome.is_complete,
        estimated: outcome.estimate.is_some(),
        estimate: outcome.estimate,
        caches: outcome.counts.traffic.describe(),
        totals: totals(machine, &outcome.counts),
        work: figures::work(machine, launch, &outcome.counts),
        time: None,
        counters: counters(machine, &outcome.counts),
        occupancy: model::Occupancy {
            blocks_per_sm: occupancy.blocks,
            warps_per_sm: occupancy.warps,
            most_warps_per_sm: occupancy.max_warps,
            limited_by: match occupancy.limiter {
                hardware::Limiter::Warps => "threads",
                other => other.name(),
            }
            .into(),
            ..model::Occupancy::default()
        },
    }
}
