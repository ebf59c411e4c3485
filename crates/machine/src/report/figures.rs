//! Counts as a report's figures, and as a profiler's counters.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use warplens_hardware::{self as hardware, BankCost, GlobalCost, SECTOR, Unit};
use warplens_model::{BulkFigures, BulkKind, Figures, Number, Op, Space, Totals, Work};

use super::is_listed;
use crate::{
    counts::{Counts, ROUND_TRIP, SiteCounts},
    machine::Machine,
    tally::{Path, Site},
    workload::{Launch, Workload},
};

fn listed<'a>(
    machine: &'a Machine,
    counts: &'a Counts,
) -> impl Iterator<Item = (&'a Site, &'a SiteCounts)> {
    let sites = machine.state.tally.sites.iter().zip(&counts.sites);
    sites.filter(|(site, _)| is_listed(&machine.workload, site))
}

pub fn totals(machine: &Machine, counts: &Counts) -> Totals {
    let stale_reads = counts.sites.iter().map(|site| site.stale_reads).sum();
    let mut totals = Totals { stale_reads, ..Totals::default() };
    for (site, counts) in listed(machine, counts) {
        total_of(&mut totals, site).add(&figures(site, counts), 1);
    }
    for (site, figures) in bulk_copies(machine, counts) {
        totals.bulk.entry(bulk_kind(site)).or_default().add(&figures);
    }
    totals
}

pub fn bulk_copies<'a>(
    machine: &'a Machine,
    counts: &'a Counts,
) -> impl Iterator<Item = (&'a Site, BulkFigures)> {
    let sites = machine.state.tally.sites.iter().zip(&counts.sites);
    let copies = sites
        .filter(|(site, counts)| site.key.path == Path::CopyEngine && counts.global.requests > 0);
    copies.map(|(site, counts)| {
        let GlobalCost {
            requests: copies,
            bytes_requested: shared_bytes,
            bytes_used,
            lines,
            sectors,
            ..
        } = counts.global;
        (site, BulkFigures { copies, shared_bytes, bytes_used, lines, sectors })
    })
}

pub fn bulk_kind(site: &Site) -> BulkKind {
    match (site.key.space, site.key.op) {
        (Space::Shared, _) => BulkKind::Cluster,
        (_, Op::Load) => BulkKind::Load,
        (_, Op::Atomic) => BulkKind::Reduction,
        _ => BulkKind::Store,
    }
}

/// The instructions and the waiting that a launch's counts stand for.
pub fn work(machine: &Machine, launch: &Launch, counts: &Counts) -> Work {
    let runs = (0..launch.kernel.ir.body.blocks.len()).map(|block| {
        let entries = counts.entries.get(block).copied().unwrap_or_default();
        warplens_time::Runs { warps: entries.warps, lanes: entries.lanes }
    });
    let mut atomics = GlobalCost::default();
    for (_, counts) in listed(machine, counts).filter(|(site, _)| site.key.op == Op::Atomic) {
        atomics += counts.global;
    }
    // The lanes of a request that share a word take turns too.
    let lanes_per_word = atomics.bytes_requested as f64 / atomics.bytes_used.max(1) as f64;
    let turns = (counts.busiest_atomic_sector as f64 * lanes_per_word) as u64;
    let mut work = warplens_time::work(
        &launch.kernel.ir,
        &runs.collect::<Vec<_>>(),
        launch.blocks_total,
        turns,
    );
    work.waits.bulk_loads =
        counts.round_trips as f64 / (ROUND_TRIP as f64 * launch.blocks_total as f64);
    work
}

fn total_of<'a>(totals: &'a mut Totals, site: &Site) -> &'a mut Figures {
    let (space, op, is_remote) = (site.key.space, site.key.op, site.key.path == Path::Cluster);
    match (space, op, op.writes(space)) {
        (_, Op::Load, _) if is_remote => &mut totals.remote_load,
        (_, Op::Store, _) if is_remote => &mut totals.remote_store,
        _ if is_remote => &mut totals.remote_atomic,
        (Space::Shared, Op::Atomic, _) => &mut totals.shared_atomic,
        (Space::Shared, Op::CopyAsync, _) => &mut totals.shared_async_store,
        (Space::Shared, _, true) => &mut totals.shared_store,
        (Space::Shared, _, false) => &mut totals.shared_load,
        (Space::Constant, ..) => &mut totals.constant_load,
        (Space::Texture, ..) => &mut totals.texture_load,
        (Space::Local, _, true) => &mut totals.local_store,
        (Space::Local, _, false) => &mut totals.local_load,
        (_, Op::Atomic, _) => &mut totals.global_atomic,
        (_, _, true) => &mut totals.global_store,
        (_, _, false) => &mut totals.global_load,
    }
}

pub fn figures(site: &Site, counts: &SiteCounts) -> Figures {
    Figures { l1_hits: counts.l1_hits, ..figures_of(&counts.global, &counts.banks, site.key.width) }
}

pub fn figures_of(global: &GlobalCost, banks: &BankCost, width: u8) -> Figures {
    Figures {
        requests: global.requests + banks.requests,
        lanes: (global.bytes_requested + banks.bytes_requested) / u64::from(width),
        transactions: global.transactions,
        lines: global.lines,
        sectors: global.sectors,
        bytes_used: global.bytes_used,
        bytes_moved: global.bytes_moved,
        ideal_transactions: global.ideal_transactions,
        ideal_bytes_moved: global.ideal_bytes,
        wavefronts: banks.wavefronts,
        conflicts: banks.conflicts,
        ideal_wavefronts: banks.wavefronts - banks.conflicts,
        ..Figures::default()
    }
}

pub fn counters(machine: &Machine, counts: &Counts) -> BTreeMap<String, Number> {
    let caches = &counts.traffic.caches;
    let mut totals = hardware::Totals {
        l1_hits: caches.l1.hits,
        l1_misses: caches.l1.misses,
        texture_hits: caches.texture.hits,
        texture_misses: caches.texture.misses,
        l2_read_sectors: caches.l2.bytes_read / SECTOR,
        l2_write_sectors: caches.l2.bytes_written / SECTOR,
        dram_read_bytes: caches.dram_bytes_read,
        dram_write_bytes: caches.dram_bytes_written,
        ..hardware::Totals::default()
    };
    let is_in_a_counter = |site: &Site| site.key.op != Op::Atomic && site.key.path == Path::Own;
    for (site, counts) in listed(machine, counts).filter(|(site, _)| is_in_a_counter(site)) {
        let (global, banks) = (counts.global, counts.banks);
        match (site.key.space, site.key.op.writes(site.key.space)) {
            (Space::Global, false) if site.is_read_only => totals.read_only_load += global,
            (Space::Global, false) => totals.global_load += global,
            (Space::Global, true) => totals.global_store += global,
            (Space::Shared, false) => totals.shared_load += banks,
            (Space::Shared, true) if site.key.op != Op::CopyAsync => totals.shared_store += banks,
            (Space::Constant, _) => totals.constant_load += banks,
            _ => {}
        }
    }
    let named = |counter: hardware::Counter| match counter.unit {
        Unit::Count => (counter.name.into(), (counter.value as u64).into()),
        _ => (counter.name.into(), Number::Float(counter.value)),
    };
    machine.workload.gpu.device.counters(&totals).map(named).collect()
}

pub fn unavailable_counters(workload: &Workload) -> BTreeMap<String, String> {
    let counters = workload.gpu.device.unavailable_counters();
    counters
        .map(|it| (it.name.into(), format!("only on {}; read {}", it.only_on, it.instead)))
        .collect()
}
