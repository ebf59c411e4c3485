//! One run's report: the verdict first, and then the little that matters most, or all of it.

use std::cmp::Reverse;

use warplens_hardware::Device;
use warplens_model::{Finding, Program, Report, Scenario, Severity};
use warplens_words::{counted, list};

use super::{
    BOLD, DIM, POOR, Texts,
    details::{accesses, arithmetic, bulk_copies, caches, counters, totals},
    findings::{distinct_fixes, finding, fix},
    launches::launches,
    paragraph, printable, section,
};

/// How many of each the short report shows.
const LAUNCHES: usize = 4;
const ACCESSES: usize = 5;
const FINDINGS: usize = 3;
const FIXES: usize = 1;

pub struct ReportText<'a> {
    pub scenario: &'a Scenario,
    pub report: &'a Report,
    /// The findings that no comment allows.
    pub standing: &'a [&'a Finding],
    pub texts: &'a Texts,
    pub verbose: bool,
    /// How the reader gets the verbose report, such as by a flag.
    pub way_to_more: &'a str,
}

impl ReportText<'_> {
    /// Everything but the dumped buffers.
    pub fn render(&self) -> String {
        let Self { scenario, report, verbose, .. } = *self;
        let is_cuda = matches!(scenario.program, Program::Cuda(_));
        let mut text = self.verdict();
        let device = Device::find(&report.arch).map_or(report.arch.clone(), |device| {
            format!("{} ({}, compute capability {})", device.name, device.card, device.cc_text())
        });
        if is_cuda {
            let shown = launches(self.first(&report.launches, LAUNCHES), verbose);
            text += &section(&format!("Launched on {device}"), &shown);
            let shown = accesses(report, self.first(&report.ranking, ACCESSES).len());
            text += &section("Accesses, the most wasteful first", &shown);
            let shown = bulk_copies(self.first(&report.bulk_copies, ACCESSES));
            text += &section("Bulk copies, which make no requests", &shown);
        }
        if verbose || !is_cuda {
            let heading = if is_cuda { "Totals".into() } else { format!("On {device}") };
            text += &section(&heading, &totals(report));
        }
        let findings = self.shown_findings();
        for shown in &findings {
            text += &format!("\n{}", finding(shown, &report.summary, self.texts));
        }
        let fixes = distinct_fixes(self.standing);
        for shown in self.first(&fixes, FIXES) {
            text += &format!("\n{}", fix(shown));
        }
        if verbose {
            text += &arithmetic(scenario, report);
            text += &section("Caches", &caches(report));
        }
        if verbose || !is_cuda {
            text += &section("Profiler counters", &counters(report));
        }
        if is_cuda {
            text += &self.what_is_left_out(findings.len(), fixes.len());
        }
        if !report.stdout.is_empty() {
            let output = printable(&report.stdout);
            let heading = if report.stdout_partial {
                "Output, of only the threads that ran"
            } else {
                "Output"
            };
            text += &section(heading, &format!("{}\n", output.trim_end_matches('\n')));
        }
        text
    }

    fn first<'a, T>(&self, items: &'a [T], most: usize) -> &'a [T] {
        if self.verbose { items } else { &items[..most.min(items.len())] }
    }

    fn verdict(&self) -> String {
        let mut text = paragraph(BOLD, "", self.report.summary_without_sample());
        if let Some(why) = &self.report.stopped {
            text += &paragraph(POOR, "", &format!("Not complete: {why}"));
        }
        if let Some(sampled) = self.report.sampled {
            text += &paragraph(POOR, "", &sampled.sentence());
        }
        if let Some(ratio) = self.report.time_against_plain.filter(|ratio| *ratio >= 1.05) {
            let words = format!(
                "A long stream of such warps takes about {ratio:.1} times as long as a plain one."
            );
            text += &paragraph(DIM, "", &words);
        }
        text
    }

    /// The gravest first, and otherwise in the report's order. The short report has a note only if
    /// there is nothing graver, and one error of every kind however many that makes.
    fn shown_findings(&self) -> Vec<&Finding> {
        let gravity = |finding: &Finding| match finding.severity {
            Severity::Error => 2,
            Severity::Warning => 1,
            _ => 0,
        };
        let mut ranked = self.standing.to_vec();
        ranked.sort_by_key(|finding| Reverse(gravity(finding)));
        let mut shown: Vec<&Finding> = Vec::new();
        for &finding in &ranked {
            let has_room =
                shown.len() < FINDINGS && (gravity(finding) > 0 || gravity(ranked[0]) == 0);
            let is_new_error = finding.severity == Severity::Error
                && shown.iter().all(|it| it.kind != finding.kind);
            if self.verbose || has_room || is_new_error {
                shown.push(finding);
            }
        }
        shown
    }

    fn what_is_left_out(&self, findings_shown: usize, fixes: usize) -> String {
        let report = self.report;
        let mut sentences = Vec::new();
        if let allowed @ 1.. = report.findings.len() - self.standing.len() {
            sentences.push(format!("Comments allow {}.", counted(allowed as u64, "finding")));
        }
        if fixes > 0 {
            sentences.push("`warplens fix --apply` makes the first fix.".into());
        }
        if !self.verbose {
            let more = [
                (self.standing.len() - findings_shown, "finding", "findings"),
                (fixes.saturating_sub(FIXES), "fix", "fixes"),
                (report.launches.len().saturating_sub(LAUNCHES), "launch", "launches"),
                (report.ranking.len().saturating_sub(ACCESSES), "access", "accesses"),
                (report.bulk_copies.len().saturating_sub(ACCESSES), "bulk copy", "bulk copies"),
            ];
            let words = |(count, one, many)| match count {
                0 => None,
                1 => Some(format!("1 more {one}")),
                _ => Some(format!("{count} more {many}")),
            };
            let mut parts: Vec<_> = more.into_iter().filter_map(words).collect();
            parts.push("the profiler's counters".into());
            sentences.push(format!("{} adds {}.", self.way_to_more, list(&parts)));
        }
        if sentences.is_empty() {
            String::new()
        } else {
            format!("\n{}", paragraph(DIM, "", &sentences.join(" ")))
        }
    }
}
