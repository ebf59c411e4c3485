//! Hopper's own operations, written as inline PTX. Expected values come from an H100, from the PTX
//! manual's rules, or from counting by hand.

mod barriers;
mod boxes;
mod clusters;
mod copies;
mod pipelines;
mod products;

use std::fs::read_to_string;

use serde_json::Value;
use warplens_sim::{Finding, Header, Kind, Place, Report, Schedule};

use crate::support::{Case, SCHEDULES, kernel, verdicts};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hardware/hopper_costs");

fn text(file: &str) -> String {
    read_to_string(format!("{FOLDER}/{file}")).unwrap()
}

fn rows(file: &str) -> Vec<Value> {
    text(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A kernel that can use the probes' names for Hopper's instructions. Its text starts on line 2.
fn on_hopper(source: &str, blocks: u32, threads: u32) -> Case {
    let header = Header { name: "hopper.cuh".into(), text: text("hopper.cuh") };
    kernel(&format!("#include \"hopper.cuh\"\n{source}"), blocks, threads)
        .on("hopper")
        .cuda(|it| it.headers.push(header))
}

/// The line of the probes' header that a place is on.
fn header_line(place: &Place) -> String {
    assert_eq!(place.file.as_deref(), Some("hopper.cuh"));
    text("hopper.cuh").lines().nth(place.line as usize - 1).unwrap().into()
}

const LOAD: &str = "cp.async.bulk.shared::cluster.global";
const STORE: &str = "cp.async.bulk.global.shared::cta";

fn in_clusters(case: Case, blocks: u32) -> Case {
    case.cuda(|it| it.cluster = Some([blocks, 1, 1]))
}

/// A text with one piece, which it must have, replaced.
#[track_caller]
fn changed(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

/// It has no finding under any schedule, and the same buffers.
#[track_caller]
fn sound(case: &Case) -> Report {
    let schedules = SCHEDULES.into_iter().chain([Schedule::Weak]);
    let reports = Vec::from_iter(schedules.map(|schedule| case.clone().under(schedule).run()));
    for report in &reports {
        let mut kinds = verdicts(report);
        kinds.retain(|&kind| kind != Kind::Note);
        assert!(report.complete && kinds.is_empty(), "{:?} {:#?}", report.stopped, report.findings);
        assert_eq!(report.buffers, reports[0].buffers);
    }
    reports.into_iter().next().unwrap()
}

/// The finding with this cause, which every schedule must give.
#[track_caller]
fn caused_by(case: &Case, cause: &str) -> Finding {
    let findings = SCHEDULES.map(|schedule| {
        let all = case.clone().under(schedule).run().findings;
        let found = all.iter().find(|it| it.cause.as_deref() == Some(cause));
        found.unwrap_or_else(|| panic!("no {cause} under {schedule:?}: {all:#?}")).clone()
    });
    findings.into_iter().next().unwrap()
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text}");
}
