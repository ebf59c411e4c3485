//! Tensor copies, against what `box_probe.cu` saw them do on an H100. Each map is written on the
//! device, field by field, as Triton writes its own.

use serde_json::Value;
use warplens_sim::Kind;

use super::{assert_says, on_hopper, rows};
use crate::support::{Case, found, values};

fn list(row: &Value, name: &str) -> Vec<i64> {
    serde_json::from_value(row[name].clone()).unwrap()
}

/// The statements that make the row's map at `map`.
fn fields(row: &Value) -> String {
    // The instruction numbers three types otherwise than the driver does.
    let element =
        [0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 8, 11, 12][row["type"].as_u64().unwrap() as usize];
    let rank = list(row, "extents").len() - 1;
    let mut fields = vec![
        ("global_address", 64, "%1".into()),
        ("rank", 32, rank.to_string()),
        ("elemtype", 32, element.to_string()),
        ("swizzle_mode", 32, row["swizzle"].to_string()),
        ("fill_mode", 32, row["fill"].to_string()),
    ];
    for (field, bits, name) in [
        ("global_dim", 32, "extents"),
        ("global_stride", 64, "strides"),
        ("box_dim", 32, "box"),
        ("element_stride", 32, "steps"),
    ] {
        fields.extend(
            list(row, name)
                .iter()
                .enumerate()
                .map(|(axis, it)| (field, bits, format!("{axis}, {it}"))),
        );
    }
    let replace = |(field, bits, value)| {
        format!("tensormap.replace.tile.{field}.shared::cta.b1024.b{bits} [%0], {value};")
    };
    fields.into_iter().map(replace).collect()
}

fn case(row: &Value) -> Case {
    let corner = Vec::from_iter(list(row, "corner").iter().map(i64::to_string));
    let (rank, tensor) = (corner.len(), format!("[%1, {{{}}}]", corner.join(", ")));
    let copy = match row["action"].as_str().unwrap() {
        "load" => format!(
            "cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], {tensor}, [%2];"
        ),
        "store" => {
            format!("cp.async.bulk.tensor.{rank}d.global.shared::cta.bulk_group {tensor}, [%0];")
        }
        op => format!(
            "cp.reduce.async.bulk.tensor.{rank}d.global.shared::cta.{op}.bulk_group {tensor}, [%0];"
        ),
    };
    let (fields, offset) = (fields(row), &row["offset"]);
    let bytes = row["bytes"].as_u64().filter(|_| row["action"] == "load").unwrap_or(0);
    let source = format!(
        r#"__global__ void move(unsigned* out, unsigned* data, unsigned* map) {{
          __shared__ alignas(1024) unsigned words[4096], draft[32];
          __shared__ unsigned long long full;
          for (unsigned at = threadIdx.x; at < 4096; at += 32) words[at] = (at + 1) * 0x85ebca6bu, data[at] = (at + 1) * 0x9e3779b1u;
          draft[threadIdx.x] = 0;
          asm volatile("fence.proxy.async;" ::: "memory");
          __syncwarp();
          if (threadIdx.x == 0) asm volatile("{fields}" :: "r"(offset_of(draft)), "l"(data) : "memory");
          asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
                       "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" :: "l"(map), "r"(offset_of(draft)) : "memory");
          if (threadIdx.x == 0) {{
            initialise(offset_of(&full), 1), arrive_expecting(offset_of(&full), {bytes});
            asm volatile("{copy}" :: "r"(offset_of(words) + {offset}), "l"(map), "r"(offset_of(&full)) : "memory");
            commit_stores(), wait_until_written<0>(), wait(offset_of(&full), 0);
          }}
          __syncwarp();
          for (unsigned at = threadIdx.x; at < 4096; at += 32) out[at] = words[at];
        }}"#
    );
    on_hopper(&source, 1, 32).buffer("out", 4096, "").buffer("data", 4096, "").buffer("map", 32, "")
}

#[test]
fn boxes_move_what_they_move_on_an_h100() {
    let mut wrong = Vec::new();
    for row in rows("boxes.jsonl").iter().filter(|row| row.get("digest").is_some()) {
        // The probe expected fewer bytes where it gave a step along axis 0, which the card ignores.
        let mut whole = row.clone();
        if row["completes"] == false {
            assert!(found(&case(row).run(), Kind::Deadlock).is_some(), "{row}");
            whole["bytes"] = (row["bytes"].as_i64().unwrap() * list(row, "steps")[0]).into();
        }
        let report = case(&whole).run();
        let words = values(&report, if row["action"] == "load" { "out" } else { "data" });
        let digest: u64 = (0..).zip(words).map(|(at, word)| (at % 251 + 1) * word as u64).sum();
        let is_sound = report.complete && found(&report, Kind::Race).is_none();
        if row["digest"] != digest || !is_sound {
            wrong.push(format!("{row}: {digest}, {:?}", report.findings));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_the_h100_or_its_driver_refuses_is_an_error() {
    for row in rows("boxes.jsonl") {
        let cause = match row["error"].as_str() {
            None => continue,
            Some("cuTensorMapEncodeTiled") => "copies by the tensor map in map, which ",
            Some("cudaErrorMisalignedAddress") => "not a multiple of 128",
            Some(_) => "thread 0 of block 0 ",
        };
        let error = case(&row).error();
        assert_says(&error.message, cause);
        assert_eq!(error.place.line, 14, "{row}");
    }
}
