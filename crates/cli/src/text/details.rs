//! The tables of a report: its accesses, totals, caches and counters.

use std::collections::BTreeMap;

use anstyle::Style;
use warplens_hardware::SECTOR;
use warplens_model::{
    BulkCopy, Figures, Level, Number, Place, Program, Report, Scenario, Space, options::name_of,
};
use warplens_words::{counted, grouped, percent};

use super::{
    BAD, DIM, PLAIN, POOR, paragraph, section,
    table::{Table, abridged},
};

/// The requests, their cost, its ideal and the waste, and a colour for how bad that is.
fn cost(space: Space, figures: &Figures) -> (Style, [String; 4]) {
    let (cost, ideal, waste) = if matches!(space, Space::Shared | Space::Constant) {
        let conflicts = counted(figures.conflicts, "conflict");
        (counted(figures.wavefronts, "wavefront"), figures.ideal_wavefronts, conflicts)
    } else {
        let share = 100.0 * figures.bytes_used as f64 / figures.bytes_moved.max(1) as f64;
        let bytes = format!("{share:.1}% of {} used", counted(figures.bytes_moved, "byte"));
        (counted(figures.transactions, "transaction"), figures.ideal_transactions, bytes)
    };
    let style = match figures.excess() {
        excess if excess >= 2.0 => BAD,
        excess if excess > 1.0 => POOR,
        _ => PLAIN,
    };
    (style, [grouped(figures.requests), cost, grouped(ideal), waste])
}

fn memory(space: Space, is_remote: bool) -> String {
    if is_remote { "remote shared".into() } else { name_of(space) }
}

fn line(place: &Place) -> String {
    let file = place.file.as_ref().map_or(String::new(), |file| format!("{file}:"));
    format!("{file}{}", place.line)
}

pub(super) fn accesses(report: &Report, most: usize) -> String {
    let headings = ["Kernel", "Line", "Access", "Kind", "Requests", "Cost", "Ideal", ""];
    let mut table = Table::new("<><<>>><", &headings);
    let has_several_kernels = report.sites.iter().any(|site| site.kernel != report.sites[0].kernel);
    for site in report.ranking.iter().take(most).map(|&at| &report.sites[at as usize]) {
        let line = line(&site.place);
        let kernel = if has_several_kernels { abridged(&site.kernel) } else { String::new() };
        let kind = format!("{} {}", memory(site.space, site.remote), name_of(site.op));
        let (style, cost) = match site.removed {
            true => (DIM, ["0", "", "", "removed by the compiler"].map(String::from)),
            false => cost(site.space, &site.figures),
        };
        table.row(style, [kernel, line, abridged(&site.text), kind].into_iter().chain(cost));
    }
    table.render()
}

pub(super) fn bulk_copies(copies: &[BulkCopy]) -> String {
    let mut table = Table::new("><<>><", &["Line", "Copy", "Kind", "Copies", "Shared bytes", ""]);
    for BulkCopy { place, text, kind, figures, .. } in copies {
        let moved = figures.sectors * SECTOR;
        let global = match moved {
            0 => String::new(),
            _ => {
                format!("{} of {} used", percent(figures.bytes_used, moved), counted(moved, "byte"))
            }
        };
        let counts = [figures.copies, figures.shared_bytes].map(grouped);
        let words = [line(place), abridged(text), kind.label().into()];
        table.row(PLAIN, words.into_iter().chain(counts).chain([global]));
    }
    table.render()
}

pub(super) fn totals(report: &Report) -> String {
    let totals = &report.totals;
    let mut table = Table::new("<>>><", &["", "Requests", "Cost", "Ideal", ""]);
    let own = [
        (Space::Global, "load", &totals.global_load),
        (Space::Global, "store", &totals.global_store),
        (Space::Global, "atomic", &totals.global_atomic),
        (Space::Shared, "load", &totals.shared_load),
        (Space::Shared, "store", &totals.shared_store),
        (Space::Shared, "atomic", &totals.shared_atomic),
        (Space::Shared, "cp.async", &totals.shared_async_store),
        (Space::Constant, "load", &totals.constant_load),
        (Space::Texture, "load", &totals.texture_load),
        (Space::Local, "load", &totals.local_load),
        (Space::Local, "store", &totals.local_store),
    ];
    let remote = [
        (Space::Shared, "load", &totals.remote_load),
        (Space::Shared, "store", &totals.remote_store),
        (Space::Shared, "atomic", &totals.remote_atomic),
    ];
    for (is_remote, kinds) in [(false, &own[..]), (true, &remote)] {
        for &(space, op, figures) in kinds.iter().filter(|it| it.2.requests > 0) {
            let (style, cost) = cost(space, figures);
            table
                .row(style, [format!("{} {op}", memory(space, is_remote))].into_iter().chain(cost));
        }
    }
    match totals.stale_reads {
        0 => table.render(),
        lanes => table.render() + &paragraph(BAD, "  ", &counted(lanes, "stale read")),
    }
}

/// From the lanes of the most wasteful access to the profiler's figure.
pub(super) fn arithmetic(scenario: &Scenario, report: &Report) -> String {
    let Some(&worst) = report.ranking.first() else { return String::new() };
    let mut table = Table::new("<<><", &[]);
    for step in warplens_advice::arithmetic(scenario, report, worst) {
        table.row(PLAIN, [step.name, step.sum, step.result, step.counter.unwrap_or_default()]);
    }
    let site = &report.sites[worst as usize];
    let heading = match scenario.program {
        Program::Cuda(_) => format!("The arithmetic of {}", abridged(&site.text)),
        _ => "The arithmetic".into(),
    };
    section(&heading, &table.render())
}

pub(super) fn caches(report: &Report) -> String {
    let caches = &report.caches;
    let headings = ["", "Hits", "Misses", "Evictions", "Bytes read", "Bytes written"];
    let mut table = Table::new("<>>>>>", &headings);
    for (name, level) in [("L1", caches.l1), ("Texture", caches.texture), ("L2", caches.l2)] {
        if level != Level::default() {
            let Level { hits, misses, evictions, bytes_read, bytes_written, .. } = level;
            let figures = [hits, misses, evictions, bytes_read, bytes_written].map(grouped);
            table.row(PLAIN, [name.into()].into_iter().chain(figures));
        }
    }
    let dram = [caches.dram_bytes_read, caches.dram_bytes_written];
    if dram == [0, 0] {
        return table.render();
    }
    table.row(PLAIN, ["DRAM", "", "", ""].map(String::from).into_iter().chain(dram.map(grouped)));
    if !report.complete {
        return table.render();
    }
    let floor =
        format!("At DRAM's peak rate that takes {:.1} ns: a floor on time.", report.time_floor_ns);
    table.render() + &paragraph(DIM, "  ", &floor)
}

pub(super) fn counters(report: &Report) -> String {
    let mut table = Table::new("<>", &[]);
    let (zero, counting): (Vec<_>, Vec<_>) =
        report.counters.iter().partition(|(_, value)| value.to_f64() == 0.0);
    for (name, value) in counting {
        let value = match *value {
            Number::Float(ratio) => format!("{ratio:.2}"),
            whole => whole.to_string(),
        };
        table.row(PLAIN, [name.clone(), value]);
    }
    let mut text = table.render();
    // Nsight Compute's names are so long that these lists would push the answer off the screen.
    if report.counters.keys().any(|name| name.contains("__")) {
        let rest = "Unavailable counters of older profilers, and those that are 0, are in --json.";
        return text + &paragraph(DIM, "  ", rest);
    }
    if !zero.is_empty() {
        let names: Vec<_> = zero.iter().map(|(name, _)| name.as_str()).collect();
        text += &paragraph(DIM, "  ", &format!("Zero: {}.", names.join(", ")));
    }
    let mut unavailable = BTreeMap::<&str, Vec<&str>>::new();
    for (name, instead) in &report.unavailable_counters {
        unavailable.entry(instead).or_default().push(name);
    }
    for (instead, names) in unavailable {
        text += &paragraph(DIM, "  ", &format!("Unavailable: {} ({instead})", names.join(", ")));
    }
    text
}
