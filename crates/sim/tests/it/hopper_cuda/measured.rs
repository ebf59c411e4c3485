//! Whole programs and Triton's PTX, against what they did on Hopper.

use std::fs::read_to_string;

use serde_json::Value;
use warplens_sim::{
    Buffer, BulkKind, Header, Kind, Report, Scenario, Setting, TensorMap, simulate,
};

use crate::{
    h100::{rows, wrong_counters},
    support::{Case, values, verdicts},
};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hardware/h100/hopper");
const HEADER: &str = "program.cuh";

fn text(file: &str) -> String {
    read_to_string(format!("{FOLDER}/{file}")).unwrap()
}

fn parsed<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

/// A program is given nothing but which of its functions `main` calls.
fn program(row: &Value, source: &str) -> Case {
    Case(Scenario::cuda(source)).cuda(|it| {
        it.headers.push(Header { name: HEADER.into(), text: text(HEADER) });
        it.defines.push(Setting::new("PROGRAM", row["name"].as_str().unwrap()));
        let dump = |name: &String| Buffer { name: name.clone(), dump: true, ..Buffer::default() };
        it.buffers.extend(row["digests"].as_object().unwrap().keys().map(dump));
    })
}

fn ptx(row: &Value, source: &str) -> Case {
    let mut launch = Case(Scenario::cuda(source))
        .with(|it| it.grid = parsed(&row["grid"]))
        .cuda(|it| it.shared = parsed(&row["shared"]));
    for (position, parameter) in row["params"].as_array().unwrap().iter().enumerate() {
        let (name, map) = (position.to_string(), &parameter["map"]);
        if parameter["count"].is_null() {
            launch = launch.arg(&name, &parameter["value"]);
            continue;
        }
        let buffer = Buffer {
            name: if map.is_null() { name.clone() } else { format!("b{name}") },
            count: parsed(&parameter["count"]),
            element: parsed(&parameter["scalar"]),
            fill: parsed(&parameter["fill"]),
            dump: true,
            ..Buffer::default()
        };
        let map = map.is_object().then(|| TensorMap {
            name,
            buffer: buffer.name.clone(),
            element: parsed(&parameter["scalar"]),
            ..parsed(map)
        });
        launch = launch.cuda(|it| it.buffers.push(buffer)).cuda(|it| it.tensor_maps.extend(map));
    }
    launch
}

/// Every value is a small integer or a short sum of them, so nothing depends on rounding.
fn wrong_digests(row: &Value, report: &Report) -> Vec<String> {
    let wrong = row["digests"].as_object().unwrap().iter().filter_map(|(name, measured)| {
        let dumped = if report.buffers.contains_key(name) { name } else { &name[1..] };
        let weighted = values(report, dumped).into_iter().enumerate();
        let ours: f64 = weighted.map(|(at, value)| (at % 251 + 1) as f64 * value).sum();
        (Some(ours) != measured.as_f64())
            .then(|| format!("{} {name}: {ours}, {measured}", row["name"]))
    });
    wrong.collect()
}

/// What the copy engine moved, and the requests to other blocks.
fn wrong_traffic(row: &Value, report: &Report) -> Vec<String> {
    let (totals, measured) = (&report.totals, &row["traffic"]);
    let bulk = |kind| totals.bulk.get(&kind).copied().unwrap_or_default();
    let (loaded, is_multicast) = (bulk(BulkKind::Load), row["multicast"] == true);
    let mut figures = vec![
        // The counter is of what reaches the SMs.
        ("copy_load_bytes", if is_multicast { loaded.shared_bytes } else { 32 * loaded.sectors }),
        ("copy_store_bytes", 32 * bulk(BulkKind::Store).sectors),
        ("copy_reduce_bytes", 32 * bulk(BulkKind::Reduction).sectors),
        ("remote_load_requests", totals.remote_load.requests),
    ];
    // The profiler counts `st.async` among the stores, and the report among the copies.
    if bulk(BulkKind::Cluster).copies == 0 {
        figures.push(("remote_store_requests", totals.remote_store.requests));
    }
    figures.retain(|&(name, ours)| measured.is_object() && measured[name] != ours);
    let describe = |(name, ours)| format!("{} {name}: {ours}, {}", row["name"], measured[name]);
    figures.into_iter().map(describe).collect()
}

/// Every launch has the GPU's buffers and no finding, and its counters unless it is one of the
/// `misses`, which `docs/hopper.md` explains.
fn check(file: &str, misses: &[&str]) {
    let mut wrong = Vec::new();
    for row in rows(file) {
        let (name, source) = (row["name"].as_str().unwrap(), text(row["file"].as_str().unwrap()));
        let case =
            if row["params"].is_null() { program(&row, &source) } else { ptx(&row, &source) };
        let report = match simulate(&case.0) {
            Ok(report) => report,
            Err(failure) => {
                wrong.push(format!("{name}: {failure:?}"));
                continue;
            }
        };
        let counters = [wrong_counters(&row, &report, &[]), wrong_traffic(&row, &report)].concat();
        if !misses.contains(&name) {
            wrong.extend(counters);
        } else if counters.is_empty() {
            wrong.push(format!("{name} is no longer a miss"));
        }
        wrong.extend(wrong_digests(&row, &report));
        // Triton lets several threads store one value on purpose.
        let is_false = |&kind: &Kind| kind != Kind::SameValueWrite || row["params"].is_null();
        if !report.complete || verdicts(&report).iter().any(is_false) {
            wrong.push(format!("{name}: {:?}", report.findings));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn copies_clusters_and_products_match() {
    check(
        "hopper/first.jsonl",
        &["box_past_the_end", "map_changed_on_the_device", "triton_flipped"],
    );
}

#[test]
fn launches_that_were_held_out_match() {
    let past_an_edge = ["stencil_with_a_halo", "triton_largest_of_rows", "triton_doubled_in_fours"];
    let misses = [&past_an_edge[..], &["all_to_all", "triton_persistent_product"]].concat();
    check("hopper/held_out.jsonl", &misses);
}

#[test]
fn a_guessed_grid_is_not_blamed_on_a_kernel_that_makes_its_own_maps() {
    assert_eq!(verdicts(&Case(Scenario::cuda(&text("triton_flipped.ptx"))).run()), []);
}
