//! Tables of one run's figures.

use warplens_advice::{arithmetic, difference};
use warplens_hardware::{self as hardware, Rule, Unit};
use warplens_model::{BulkCopy, Figures, Level, Number, Report, Scenario, Trend};
use warplens_sim::Simulation;
use warplens_view::{INSPECTED_SCALARS, Row, Study, Table, Tone, View};
use warplens_words::{grouped, percent, tenths};

use crate::{
    basis::has_exact_counts,
    outcome::{is_buffer, kind_of},
    run::{Run, Shown, is_estimated},
    words::strings,
};

const SCALARS_IN_A_ROW: usize = 8;

pub fn table(name: &str, title: &str, note: &str, head: &[&str], rows: Vec<Row>) -> Table {
    Table { name: name.into(), title: title.into(), note: note.into(), head: strings(head), rows }
}

pub fn row(cells: Vec<String>) -> Row {
    Row { cells, ..Row::default() }
}

fn figures_row(name: &str, figures: &[u64]) -> Row {
    row([name.to_owned()]
        .into_iter()
        .chain(figures.iter().map(|&figure| grouped(figure)))
        .collect())
}

/// `site` is the access whose arithmetic is shown.
pub fn counters(run: &Run, shown: &Shown, site: Option<u32>) -> Study {
    let report = &shown.report;
    let labelled = |mut table: Table, is_exact: bool| {
        if is_estimated(report) {
            table.title += if is_exact { " (exact)" } else { " (estimated)" };
        }
        table
    };
    let counts = totals(report).into_iter().map(|it| labelled(it, has_exact_counts(report)));
    let mut tables: Vec<Table> = counts.collect();
    tables.extend(site.map(|site| working(&run.scenario, report, site)));
    tables.extend([
        labelled(profiler(run, report), false),
        unavailable(report),
        labelled(caches(report), false),
        occupancy(report),
        certainty(run),
    ]);
    tables.retain(|table| !table.rows.is_empty());
    Study { view: View::Counters, tables, ..Study::default() }
}

fn totals(report: &Report) -> Vec<Table> {
    let totals = &report.totals;
    let rows = |kinds: &[(&str, &Figures)], cells: fn(&str, &Figures) -> Row| {
        let mut sum = Figures::default();
        let mut rows = Vec::new();
        for (name, figures) in kinds.iter().filter(|(_, figures)| figures.requests > 0) {
            sum.add(figures, 1);
            rows.push(cells(name, figures));
        }
        if rows.len() > 1 {
            rows.push(cells("All", &sum));
        }
        rows
    };
    let off_chip = [
        ("Global loads", &totals.global_load),
        ("Global stores", &totals.global_store),
        ("Global atomics", &totals.global_atomic),
        ("Texture fetches", &totals.texture_load),
        ("Local loads", &totals.local_load),
        ("Local stores", &totals.local_store),
    ];
    let on_chip = [
        ("Shared loads", &totals.shared_load),
        ("Shared stores", &totals.shared_store),
        ("Shared atomics", &totals.shared_atomic),
        ("Shared writes of cp.async", &totals.shared_async_store),
        ("Constant loads", &totals.constant_load),
    ];
    let remote = [
        ("Loads", &totals.remote_load),
        ("Stores", &totals.remote_store),
        ("Atomics", &totals.remote_atomic),
    ];
    let moved = rows(&off_chip, |name, it| {
        let mut row =
            figures_row(name, &[it.requests, it.transactions, it.bytes_used, it.bytes_moved]);
        row.cells.push(percent(it.bytes_used, it.bytes_moved));
        row
    });
    let passes =
        rows(&on_chip, |name, it| figures_row(name, &[it.requests, it.wavefronts, it.conflicts]));
    vec![
        table(
            "global",
            "Transactions",
            "Totals over all warps. A request is one warp's access. A transaction is one aligned piece of memory that it asks for.",
            &["Kind", "Requests", "Transactions", "Bytes used", "Bytes moved", "Efficiency"],
            moved,
        ),
        table(
            "shared",
            "Wavefronts",
            "Totals over all warps. A wavefront is one pass over the banks. Conflicts are the passes beyond the fewest possible.",
            &["Kind", "Requests", "Wavefronts", "Conflicts"],
            passes,
        ),
        table(
            "remote",
            "Other blocks' shared memory",
            "Totals over all warps. These requests cross the cluster, and are in no figure above.",
            &["Kind", "Requests", "Wavefronts", "Conflicts"],
            rows(&remote, |name, it| {
                figures_row(name, &[it.requests, it.wavefronts, it.conflicts])
            }),
        ),
        bulk_copies(report),
    ]
}

pub fn bulk_copies(report: &Report) -> Table {
    let copy = |BulkCopy { place, kind, array, figures, .. }: &BulkCopy| {
        let array = report.arrays.get(*array as usize).map_or("", |array| &array.name);
        let line = if place.file.is_none() { format!(", line {}", place.line) } else { "".into() };
        let name = format!("{} of `{array}`{line}", kind.label());
        figures_row(&name, &[figures.copies, figures.shared_bytes, figures.sectors])
    };
    let note = "Totals over all threads. The copy engine makes no requests, and passes by L1.";
    let head = ["Copy", "Issued", "Shared bytes", "Global sectors"];
    table("bulk", "Bulk copies", note, &head, report.bulk_copies.iter().map(copy).collect())
}

fn working(scenario: &Scenario, report: &Report, index: u32) -> Table {
    let site = &report.sites[index as usize];
    let rows = arithmetic(scenario, report, index).into_iter().map(|step| {
        let counter = step.counter.map(|name| format!("`{name}`")).unwrap_or_default();
        row(vec![step.name, step.sum, step.result, counter])
    });
    let note = format!("For the {} `{}`.", kind_of(site), site.text);
    let head = ["Step", "Arithmetic", "Result", "Adds to"];
    table("arithmetic", "From lanes to the total", &note, &head, rows.collect())
}

fn profiler(run: &Run, report: &Report) -> Table {
    let device = run.gpu.device;
    let nothing = hardware::Totals::default();
    let rows = device.counters(&nothing).filter_map(|counter| {
        let value = match (*report.counters.get(counter.name)?, counter.unit) {
            (value, Unit::Percent) => tenths(value.to_f64()) + "%",
            (Number::Float(value), _) => Number::Float((value * 1e3).round() / 1e3).to_string(),
            (value, _) => grouped(value.to_f64() as u64),
        };
        Some(row(vec![format!("`{}`", counter.name), value, counter.meaning.into()]))
    });
    let note = format!("As the profiler of the {} names them.", device.card);
    table("counters", "Profiler counters", &note, &["Counter", "Value", "Meaning"], rows.collect())
}

fn unavailable(report: &Report) -> Table {
    let rows = report
        .unavailable_counters
        .iter()
        .map(|(name, instead)| row(vec![format!("`{name}`"), instead.clone()]));
    table(
        "unavailable",
        "Unavailable on this device",
        "",
        &["Counter", "What to read instead"],
        rows.collect(),
    )
}

fn caches(report: &Report) -> Table {
    let caches = &report.caches;
    let levels = [("L1, all SMs", caches.l1), ("Texture cache", caches.texture), ("L2", caches.l2)];
    let used = levels.iter().filter(|(_, level)| *level != Level::default());
    let mut rows: Vec<Row> = used
        .map(|(name, it)| {
            figures_row(name, &[it.hits, it.misses, it.evictions, it.bytes_read, it.bytes_written])
        })
        .collect();
    let mut dram = strings(&["DRAM", "–", "–", "–"]);
    dram.extend([caches.dram_bytes_read, caches.dram_bytes_written].map(grouped));
    rows.push(row(dram));
    let mut note = format!(
        "Stale reads: {}. DRAM needs at least {} ns for these bytes at its peak rate: a floor on the time, not a prediction.",
        grouped(report.totals.stale_reads),
        tenths(report.time_floor_ns),
    );
    if let Some(imbalance) = caches.partition_imbalance.map(tenths) {
        note += &format!(
            " Partition imbalance: {imbalance}, which is the busiest partition's bytes over the mean."
        );
    }
    let head = ["Level", "Hits", "Misses", "Evictions", "Bytes read", "Bytes written"];
    table("caches", "Caches", &note, &head, rows)
}

fn occupancy(report: &Report) -> Table {
    let threads = |warps: u32| grouped(u64::from(warps) * hardware::WARP as u64);
    let mut rows: Vec<Row> = Vec::new();
    for launch in &report.launches {
        let it = &launch.occupancy;
        let row = row(vec![
            format!("`{}`", launch.kernel),
            grouped(u64::from(launch.static_shared) + u64::from(launch.dynamic_shared)),
            grouped(it.blocks_per_sm.into()),
            format!("{} of {}", it.warps_per_sm, it.most_warps_per_sm),
            format!("{} of {}", threads(it.warps_per_sm), threads(it.most_warps_per_sm)),
            it.limited_by.clone(),
        ]);
        rows.extend(Some(row).filter(|row| !rows.contains(row)));
    }
    let note = "Registers count only if you give them, under Device and schedule.";
    let head = [
        "Kernel",
        "Shared bytes a block",
        "Blocks an SM",
        "Warps an SM",
        "Threads an SM",
        "Limited by",
    ];
    table("occupancy", "Occupancy", note, &head, rows)
}

fn certainty(run: &Run) -> Table {
    let rules = [
        ("Transactions", Rule::Coalescing),
        ("Banks", Rule::Banks),
        ("Banks, for 8 and 16 bytes a lane", Rule::WideBanks),
        ("Atomics", Rule::Atomics),
        ("cp.async", Rule::AsyncCopies),
        ("Constant memory", Rule::Constant),
        ("Stale reads", Rule::Staleness),
        ("Evictions", Rule::Replacement),
    ];
    let rows =
        rules.map(|(name, rule)| row(strings(&[name, run.gpu.device.certainty(rule).name()])));
    let note =
        "Measured on this card, documented by NVIDIA, or assumed from another generation or model.";
    table("certainty", "How sure the rules are", note, &["Rule", "Basis"], rows.into())
}

pub fn against_baseline(baseline: &Report, report: &Report) -> Table {
    let difference = difference(baseline, report);
    let changed = difference.changes.iter().filter(|change| change.before != change.after);
    let rows = changed.map(|change| {
        let mut row = figures_row(&change.name, &[change.before, change.after]);
        let sign = if change.after > change.before { "+" } else { "−" };
        row.cells.push([sign, &grouped(change.after.abs_diff(change.before))].concat());
        row.tone = match change.trend {
            Trend::Better => Tone::Good,
            Trend::Worse => Tone::Error,
            _ => Tone::Plain,
        };
        row
    });
    let head = ["Figure", "Baseline", "Now", "Change"];
    table("baseline", "Baseline", &difference.summary, &head, rows.collect())
}

/// A page of a buffer after the run.
pub fn contents(shown: &Shown, name: &str, first: u64) -> Table {
    let array = shown.report.arrays.iter().position(|array| array.name == name && is_buffer(array));
    let is_partial =
        |simulation: &Simulation| array.is_some_and(|at| !simulation.is_computed(at as u32));
    let scalars = match (&shown.simulation, array) {
        (Some(simulation), Some(array)) if !is_partial(simulation) => {
            simulation.contents(array as u32, first, INSPECTED_SCALARS as usize)
        }
        _ => Vec::new(),
    };
    let rows = scalars.chunks(SCALARS_IN_A_ROW).enumerate().map(|(at, scalars)| {
        let position = first.saturating_add((at * SCALARS_IN_A_ROW) as u64).to_string();
        row([position].into_iter().chain(scalars.iter().map(Number::to_string)).collect())
    });
    let note = match &shown.simulation {
        None => "The run has not ended yet.",
        Some(simulation) if is_partial(simulation) => {
            "Its contents are not known, since only a part of the launch that writes it has run."
        }
        Some(_) if scalars.is_empty() => "The buffer ends before this.",
        Some(_) => "",
    };
    let head = ["i", "+0", "+1", "+2", "+3", "+4", "+5", "+6", "+7"];
    table("contents", &format!("{name} after the run"), note, &head, rows.collect())
}
