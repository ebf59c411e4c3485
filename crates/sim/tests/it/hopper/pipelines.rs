//! The kernels of `pipelines.cu`, as CUDA and as nvcc's PTX, against their runs on an H100.

use serde_json::Value;
use warplens_sim::{Buffer, BulkKind, Kind, Report, Scenario, TensorMap};

use super::{caused_by, changed, on_hopper, rows, sound, text};
use crate::support::{Case, found, values};

fn number(row: &Value, name: &str) -> u32 {
    row[name].as_u64().unwrap() as u32
}

fn typed(name: &str, count: u32, element: &str, fill: &str) -> Buffer {
    let (count, element, fill) = (Some(count.into()), Some(element.into()), Some(fill.into()));
    Buffer { name: name.into(), count, element, fill, ..Buffer::default() }
}

/// The launch of a row, with its parameters by position. Its output is parameter 0.
fn launch(row: &Value, case: Case) -> Case {
    let name = row["name"].as_str().unwrap();
    let case = case.on("H100").cuda(|it| it.kernel = Some(name.into()));
    if let Some(blocks) = row["blocks"].as_u64().map(|it| it as u32) {
        let turns = number(row, "turns");
        return match name {
            "ring" => case
                .launch(blocks, 256)
                .arg("1", turns)
                .cuda(|it| it.buffers.push(typed("0", 256 * blocks, "int", "0"))),
            _ => case.launch(blocks, 128).arg("2", turns).cuda(|it| {
                let count = 1024 * blocks * turns;
                it.buffers
                    .extend([typed("0", count, "float", "0"), typed("1", count, "float", "i % 7")]);
            }),
        };
    }
    let (n, k) = (number(row, "n"), number(row, "k"));
    let map = |name: &str, buffer: &str| TensorMap {
        name: name.into(),
        buffer: buffer.into(),
        element: "half".into(),
        extents: vec![k, n],
        box_extents: vec![64, 64],
        swizzle: 128,
        ..TensorMap::default()
    };
    let case =
        case.with(|it| (it.grid, it.block) = (Some([n / 128, n / 128, 1]), Some([288, 1, 1])));
    case.arg("3", n).arg("4", k).cuda(|it| {
        (it.shared, it.tensor_maps) = (Some(128 << 10), vec![map("1", "left"), map("2", "right")]);
        let inputs =
            [typed("left", n * k, "half", "i % 7"), typed("right", n * k, "half", "i % 5")];
        it.buffers.extend([typed("0", n * n, "float", "0")].into_iter().chain(inputs));
    })
}

fn measured(name: &str) -> Vec<Value> {
    rows("costs.jsonl").into_iter().filter(|row| row["name"] == name).collect()
}

fn ptx() -> Case {
    Case(Scenario::cuda(&text("pipelines.ptx")))
}

fn cuda(source: &str) -> Case {
    on_hopper(source, 1, 1)
}

fn digest(report: &Report) -> f64 {
    values(report, "0").iter().enumerate().map(|(at, value)| (at % 251 + 1) as f64 * value).sum()
}

#[test]
fn small_launches_give_the_h100s_buffers_and_no_finding() {
    for name in ["doubled", "product", "paired_product", "ring"] {
        let row = &measured(name)[0];
        for case in [ptx(), cuda(&text("pipelines.cu"))] {
            let report = sound(&launch(row, case).cuda(|it| it.buffers[0].dump = true));
            assert_eq!(Some(digest(&report)), row["digest"].as_f64(), "{name}");
        }
    }
}

#[test]
fn a_stage_that_is_given_back_too_soon_is_found() {
    for (name, old, new) in [
        ("product", "wait_for_products<1>();", "wait_for_products<2>();"),
        ("doubled", "wait_until_read<1>();", "wait_until_read<2>();"),
    ] {
        let source = changed(&text("pipelines.cu"), old, new);
        let report = launch(&measured(name)[0], cuda(&source)).run();
        assert!(
            report.findings.iter().any(|it| it.cause.as_deref() == Some("source-overwritten")),
            "{new}"
        );
    }
    let source = changed(&text("pipelines.cu"), "  if (PAIR) cluster_sync();\n}", "}");
    caused_by(&launch(&measured("paired_product")[0], cuda(&source)), "absent-block");
}

#[test]
fn large_products_are_estimated_with_the_traffic_of_their_tiles() {
    // A block loads 128 rows of each operand. A pair of blocks shares those of one.
    for (name, tiles_in_eighths) in [("product", 16), ("paired_product", 12)] {
        let row = measured(name).pop().unwrap();
        let (report, n, k) =
            (launch(&row, ptx()).run(), u64::from(number(&row, "n")), u64::from(number(&row, "k")));
        assert!(report.complete && found(&report, Kind::Race).is_none(), "{:?}", report.findings);
        let (load, tile) = (report.totals.bulk[&BulkKind::Load], (n / 128).pow(2) * 128 * k * 2);
        assert_eq!(
            [load.shared_bytes, load.bytes_used],
            [2 * tile, tile * tiles_in_eighths / 8],
            "{name}"
        );
        assert_eq!(report.launches[0].work.warpgroup_products, n * n * k);
        assert_eq!(report.caches.dram_bytes_written, 4 * n * n);
        assert!(
            (4 * n * k..16 * n * k).contains(&report.caches.dram_bytes_read),
            "{:?}",
            report.caches
        );
    }
}

/// Two groups of warps use one numbered barrier in turn, as in CUTLASS's ping-pong kernels.
#[test]
fn roles_that_take_turns_are_carried_forward_without_each_other() {
    let source = r#"__global__ void k(int* out, int turns) {
      __shared__ unsigned long long may_go[2];
      if (threadIdx.x < 2) initialise(offset_of(may_go + threadIdx.x), 64);
      __syncthreads();
      int group = threadIdx.x / 64;
      for (int turn = 0; turn < turns; turn++) {
        wait(offset_of(may_go + group), (turn + group + 1) % 2);
        asm volatile("bar.sync 1, 64;");
        out[128 * (size_t)(blockIdx.x * turns + turn) + threadIdx.x] = turn;
        arrive(offset_of(may_go + 1 - group));
      }
    }"#;
    sound(&on_hopper(source, 2, 128).arg("turns", 5));
    let report = on_hopper(source, 132, 128).arg("turns", 1_000_000).run();
    assert!(
        report.complete && report.launches[0].estimate.unwrap().loops_carried_forward,
        "{:?}",
        report.stopped
    );
    assert_eq!(report.totals.global_store.requests, 132 * 4 * 1_000_000);
}

/// CUTLASS's persistent kernels take their next tile like this.
#[test]
fn a_loop_that_ends_on_a_flag_is_not_endless() {
    let source = "__global__ void k(int* out, int tiles) {
      bool is_valid = true;
      for (int tile = blockIdx.x; is_valid;) {
        out[32 * tile + threadIdx.x] = 1;
        tile += gridDim.x;
        if (tile < tiles) out[32 * tile + threadIdx.x] = 2; else is_valid = false;
      }
    }";
    let report = on_hopper(source, 132, 32).arg("tiles", 132 * 50_000).run();
    assert!(report.complete, "{:?}", report.stopped);
    assert_eq!(report.totals.global_store.requests, 132 * (2 * 50_000 - 1));
}

/// The model's rates come from the other rows of the file. `docs/hopper.md` gives the errors.
#[test]
fn times_are_near_the_h100s() {
    let mut errors = Vec::new();
    for row in ["doubled", "product", "paired_product", "ring"].into_iter().flat_map(measured) {
        let case = launch(&row, ptx());
        let (report, gpu) = (case.run(), warplens_sim::gpu(&case.0).unwrap());
        let time = warplens_time::Demand::of(gpu, &case.0, &report, &report.launches[0]).time();
        let ratio = time.ns / 1000.0 / row["microseconds"].as_f64().unwrap();
        println!("{row}: {:.1} by {:?}, {:.0?}", time.ns / 1000.0, time.bound_by, time.limits);
        errors.push((ratio - 1.0).abs());
    }
    errors.sort_by(f64::total_cmp);
    println!("{errors:.2?}");
    assert!(errors[errors.len() / 2] < 0.25 && errors[errors.len() - 1] < 0.5);
}
