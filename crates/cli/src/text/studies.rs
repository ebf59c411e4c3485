//! What several runs show together.

use anstyle::Style;
use warplens_hardware::Device;
use warplens_model::{
    Comparison, Difference, Figures, Outcomes, Report, Severity, Trend, options::name_of,
};
use warplens_words::{counted, duration, grouped};

use super::{BAD, BOLD, DIM, GOOD, POOR, paragraph, table::Table};

pub fn devices(devices: &[&Device]) -> String {
    let mut table = Table::new("<<>>>>>", &["Id", "Card", "CC", "SMs", "L2 (KB)", "GB/s", "MHz"]);
    for device in devices {
        let names = [device.id.into(), device.card.into(), device.cc_text()];
        let sizes = [device.sms, device.l2_kb].map(|size| grouped(size.into()));
        let rates = [device.bandwidth.to_string(), device.clock_mhz.to_string()];
        table.row(Style::new(), names.into_iter().chain(sizes).chain(rates));
    }
    table.render()
}

pub fn comparison(comparison: &Comparison) -> String {
    let headings = [
        "Device",
        "Time",
        "Transactions",
        "Bytes moved",
        "Used",
        "Wavefronts",
        "Conflicts",
        "Stale reads",
        "Findings",
    ];
    let mut table = Table::new("<>>>>>>><", &headings);
    let mut notes = String::new();
    let mut estimated = Vec::new();
    for device in &comparison.devices {
        let label = &device.label;
        let Some(report) = &device.report else {
            let why = device.error.as_deref().unwrap_or_default();
            notes += &paragraph(POOR, "", &format!("{label} cannot run it: {why}"));
            continue;
        };
        table.row(
            Style::new(),
            [label.clone(), report.ns().map_or(String::new(), duration)]
                .into_iter()
                .chain(figures(report)),
        );
        if let Some(why) = &report.stopped {
            notes += &paragraph(POOR, "", &format!("{label} is not complete: {why}"));
        }
        if report.launches.iter().any(|launch| launch.estimated) {
            estimated.push(label.clone());
        }
    }
    match estimated.len() {
        0 => {}
        all if all == comparison.devices.len() => {
            notes += &paragraph(DIM, "", "All figures are estimates for whole launches.")
        }
        _ => {
            notes += &paragraph(
                DIM,
                "",
                &format!("The figures are estimates on {}.", estimated.join("; ")),
            )
        }
    }
    let summary = Some(&comparison.summary).filter(|summary| !summary.is_empty());
    let summary = summary.map_or(String::new(), |summary| paragraph(BOLD, "", summary) + "\n");
    summary + &table.render() + if notes.is_empty() { "" } else { "\n" } + &notes
}

fn figures(report: &Report) -> [String; 7] {
    let (mut memory, mut banks) = (Figures::default(), Figures::default());
    for site in &report.sites {
        let sum = if site.figures.wavefronts > 0 { &mut banks } else { &mut memory };
        sum.add(&site.figures, 1);
    }
    let among = |figures: &Figures, number: u64| match figures.requests {
        0 => String::new(),
        _ => grouped(number),
    };
    let used = match memory.bytes_moved {
        0 => String::new(),
        moved => format!("{:.1}%", 100.0 * memory.bytes_used as f64 / moved as f64),
    };
    let serious = report.findings.iter().filter(|finding| finding.severity != Severity::Note);
    let mut kinds: Vec<_> = serious.map(|finding| name_of(finding.kind)).collect();
    kinds.sort();
    kinds.dedup();
    [
        among(&memory, memory.transactions),
        among(&memory, memory.bytes_moved),
        used,
        among(&banks, banks.wavefronts),
        among(&banks, banks.conflicts),
        grouped(report.totals.stale_reads),
        kinds.join(", "),
    ]
}

pub fn difference(difference: &Difference) -> String {
    let mut table = Table::new("<>><", &["", "Baseline", "Now", ""]);
    for change in &difference.changes {
        let (style, verdict) = match change.trend {
            Trend::Better => (GOOD, "better"),
            Trend::Worse => (BAD, "worse"),
            _ => (Style::new(), ""),
        };
        let (before, after) = (grouped(change.before), grouped(change.after));
        table.row(style, [change.name.clone(), before, after, verdict.into()]);
    }
    paragraph(BOLD, "", &difference.summary) + "\n" + &table.render()
}

pub fn outcomes(outcomes: &Outcomes) -> String {
    let mut text = paragraph(BOLD, "", &outcomes.summary);
    for outcome in &outcomes.outcomes {
        let is_bad = outcome.deadlock || outcome.stale_reads > 0 || outcome.execution.is_some();
        let style = if is_bad { BAD } else { Style::new() };
        let runs = counted(outcome.runs.into(), "schedule");
        text += &format!("\n{}", paragraph(style, "  ", &format!("{runs}: {}", outcome.summary)));
        for overtaking in outcome.execution.iter().flat_map(|it| &it.overtakings) {
            text += &paragraph(Style::new(), "  ", &overtaking.message);
        }
        let mut replay = format!("Replay it with --schedule {}", name_of(outcome.schedule));
        if outcome.seed != 0 {
            replay += &format!(" --seed {}", outcome.seed);
        }
        if !outcome.reorder.is_empty() {
            let choices: Vec<_> = outcome.reorder.iter().map(u32::to_string).collect();
            replay += &format!(" --reorder {}", choices.join(","));
        }
        if let Some(blocks) = outcome.sample {
            replay += &format!(" --sample {blocks}");
        }
        text += &paragraph(DIM, "  ", &replay);
    }
    text
}
