//! Launches and single requests that were measured on an H100.

use std::fs::read_to_string;

use serde_json::Value;
use warplens_sim::{Header, Lanes, Program, Report, Scenario, simulate};

use crate::support::{Case, values, verdicts};

const MEASURED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hardware/h100");

const HEADER: &str = "tensor_cores.cuh";

pub fn rows(file: &str) -> Vec<Value> {
    let text = read_to_string(format!("{MEASURED}/{file}")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn field<T: serde::de::DeserializeOwned>(row: &Value, name: &str) -> T {
    serde_json::from_value(row[name].clone()).unwrap()
}

pub fn source(row: &Value) -> String {
    read_to_string(format!("{MEASURED}/kernels/{}", field::<String>(row, "file"))).unwrap()
}

/// The launch of a row of `kernels.jsonl`, with every buffer dumped.
pub fn case(row: &Value) -> Case {
    let text = read_to_string(format!("{MEASURED}/kernels/{HEADER}")).unwrap();
    let launch = Case(Scenario::cuda(&source(row)))
        .cuda(|it| it.headers.push(Header { name: HEADER.into(), text }))
        .counted_as_written()
        .with(|it| (it.grid, it.block) = (field(row, "grid"), field(row, "block")))
        .cuda(|it| (it.kernel, it.shared) = (field(row, "kernel"), field(row, "shared")));
    row["params"].as_array().unwrap().iter().fold(launch, |launch, parameter| {
        let name: String = field(parameter, "name");
        match parameter["count"].as_u64() {
            Some(count) => launch.buffer(&name, count, &field::<String>(parameter, "fill")),
            None => launch.arg(&name, &parameter["value"]),
        }
    })
}

/// The counters that differ from the H100's, as `name: ours, theirs`.
pub fn wrong_counters(row: &Value, report: &Report, spared: &[String]) -> Vec<String> {
    let totals = serde_json::to_value(&report.totals).unwrap();
    let counters =
        row["h100"].as_object().unwrap().iter().filter(|(name, _)| !spared.contains(name));
    let wrong = counters.filter_map(|(name, measured)| {
        let (group, figure) = name.rsplit_once('_').unwrap();
        let ours = &totals[group][figure];
        (ours != measured).then(|| format!("{} {name}: {ours}, {measured}", row["name"]))
    });
    wrong.collect()
}

pub fn wrong_digests(row: &Value, report: &Report) -> Vec<String> {
    let wrong = row["digests"].as_object().unwrap().iter().filter_map(|(name, measured)| {
        let weighted = values(report, name).into_iter().enumerate();
        let ours: f64 = weighted.map(|(at, value)| (at % 251 + 1) as f64 * value).sum();
        let measured = measured.as_f64().unwrap();
        let close = (ours - measured).abs() <= 1e-4 * measured.abs();
        (!close).then(|| format!("{} {name}: {ours}, {measured}", row["name"]))
    });
    wrong.collect()
}

/// None of them has a race, so no reordering may change what it computes.
#[test]
fn launches_give_the_same_buffers_under_the_weak_schedule() {
    for (seed, row) in (0..3).cycle().zip(&rows("kernels.jsonl")) {
        let report = case(row).under(warplens_sim::Schedule::Weak).with(|it| it.seed = seed).run();
        assert_eq!((wrong_digests(row, &report), verdicts(&report)), (vec![], vec![]));
    }
}

#[test]
fn launches_match_and_have_no_false_findings() {
    let (rows, mut wrong) = (rows("kernels.jsonl"), Vec::new());
    assert_eq!(rows.len(), 51);
    for row in &rows {
        let report = case(row).run();
        wrong.extend(wrong_counters(
            row,
            &report,
            &field::<Vec<String>>(row, "changed_by_compiler"),
        ));
        wrong.extend(wrong_digests(row, &report));
        if !report.complete || !verdicts(&report).is_empty() {
            wrong.push(format!("{}: {:?}", row["name"], report.findings));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// With `--nocapture` it prints the table that `docs/coherence.md` sums up.
#[test]
fn l1_hits_are_within_5_percent_on_9_launches_in_10() {
    let rows = rows("kernels.jsonl");
    let close = rows.iter().filter(|row| {
        let (caches, measured) = (case(row).run().caches, &row["h100_caches"]);
        let (ours, theirs) = (caches.l1.hits, field::<u64>(measured, "l1_load_hit_sectors"));
        let reads = (caches.l2.bytes_read / 32, &measured["l2_read_sectors"]);
        println!("{}: L1 hits {ours}, {theirs}; L2 reads {}, {}", row["name"], reads.0, reads.1);
        20 * ours.abs_diff(theirs) <= theirs
    });
    assert!(10 * close.count() >= 9 * rows.len());
}

/// The rules have a test of every row. This takes a share of them through the whole pipeline.
#[test]
fn single_requests_match() {
    for row in rows("lanes.jsonl").iter().step_by(7) {
        let lanes = Lanes {
            offsets: field(row, "offsets"),
            width: field(row, "width"),
            space: field(row, "space"),
            op: field(row, "op"),
        };
        let sites = simulate(&Program::Lanes(lanes).into()).unwrap().sites;
        let figures = serde_json::to_value(sites[0].figures).unwrap();
        for name in ["sectors", "wavefronts", "conflicts"] {
            assert!(row[name].is_null() || row[name] == figures[name], "{name} of {row}");
        }
    }
}
