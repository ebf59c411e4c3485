//! Bulk copies, and what each missing wait or fence is called.

use warplens_sim::{BulkKind, EventKind, Kind, Replay, Severity, Simulation};

use super::{
    LOAD, STORE, assert_says, caused_by, changed, header_line, in_clusters, on_hopper, sound,
};
use crate::support::{Case, found, values};

/// Twice, a block loads 256 numbers, adds 1 to each in place, and stores them.
const ROUND_TRIP: &str = "__global__ void add_one(int* out, const int* in) {
  __shared__ alignas(16) int tile[256];
  __shared__ unsigned long long full;
  if (threadIdx.x == 0) initialise(offset_of(&full), 1);
  __syncthreads();
  for (int turn = 0; turn < 2; turn++) {
    int first = 512 * blockIdx.x + 256 * turn;
    if (threadIdx.x == 0) {
      arrive_expecting(offset_of(&full), 1024);
      bulk_load(offset_of(tile), in + first, 1024, offset_of(&full));
    }
    wait(offset_of(&full), turn);
    for (int at = threadIdx.x; at < 256; at += 64) tile[at] += 1;
    proxy_fence();
    __syncthreads(); // written
    if (threadIdx.x == 0) {
      bulk_store(out + first, offset_of(tile), 1024);
      commit_stores();
      wait_until_read<0>();
    }
  }
}";

const ADD: &str = r#"asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 1024;"
    :: "l"(out), "r"(offset_of(tile)) : "memory");"#;

fn round_trip(source: &str) -> Case {
    on_hopper(source, 2, 64).buffer("in", 1024, "i").buffer("out", 1024, "0")
}

fn with(old: &str, new: &str) -> Case {
    round_trip(&changed(ROUND_TRIP, old, new))
}

#[test]
fn copies_move_their_bytes_and_are_counted_apart_from_requests() {
    let report = sound(&round_trip(ROUND_TRIP));
    assert_eq!(values(&report, "out"), Vec::from_iter((1..=1024).map(f64::from)));
    for (copy, kind, line) in [(0, BulkKind::Load, LOAD), (1, BulkKind::Store, STORE)] {
        let (copy, all) = (&report.bulk_copies[copy], report.totals.bulk[&kind]);
        assert_eq!((copy.kind, copy.figures), (kind, all));
        assert_says(&header_line(&copy.place), line);
        assert_eq!([all.copies, all.shared_bytes, all.lines, all.sectors], [4, 4096, 32, 128]);
    }
    let caches = &report.caches;
    assert_eq!(
        [caches.l2.bytes_read, caches.dram_bytes_read, caches.dram_bytes_written],
        [4096; 3]
    );
    assert_eq!(report.totals.global_load.requests + report.totals.global_store.requests, 0);
}

#[test]
fn a_load_that_is_not_awaited_has_not_arrived() {
    let case = with("wait(offset_of(&full), turn);", "__syncthreads();");
    let finding = caused_by(&case, "not-awaited");
    assert_eq!(finding.place.line, 14);
    assert_says(&header_line(&finding.other.unwrap()), LOAD);
    assert_ne!(values(&case.run(), "out")[7], 8.0);
    let by_one = "if (threadIdx.x == 0) wait(offset_of(&full), turn);";
    caused_by(&with("wait(offset_of(&full), turn);", by_one), "not-awaited");
    sound(&with("wait(offset_of(&full), turn);", &format!("{by_one} __syncthreads();")));
    caused_by(
        &with("arrive_expecting(offset_of(&full), 1024)", "arrive(offset_of(&full))"),
        "not-awaited",
    );
}

#[test]
fn a_barrier_that_expects_other_bytes_than_come_never_completes() {
    for (bytes, cause) in [(2048, "still expects 1,024 bytes"), (1008, "brought 16 bytes more")] {
        let report = with("&full), 1024)", &format!("&full), {bytes})")).run();
        assert_says(&found(&report, Kind::Deadlock).unwrap().message, cause);
    }
}

#[test]
fn a_source_that_is_overwritten_too_soon_is_sent_wrong() {
    for case in [
        with("wait_until_read<0>();", ""),
        with("commit_stores();", ""),
        with("read<0>", "read<1>"),
    ] {
        let finding = caused_by(&case, "source-overwritten");
        assert_says(&finding.cure.unwrap(), "cp.async.bulk.wait_group.read");
        assert_eq!(values(&case.run(), "out")[0], 257.0);
        assert_eq!(caused_by(&case, "absent-block").severity, Severity::Warning);
    }
}

#[test]
fn a_store_needs_a_barrier_and_a_proxy_fence_after_the_writes() {
    let finding = caused_by(&with("proxy_fence();", ""), "proxy-fence");
    assert_says(&header_line(&finding.place), STORE);
    assert_eq!(finding.other.unwrap().line, 14);
    caused_by(&with("proxy_fence();", "if (threadIdx.x == 0) proxy_fence();"), "proxy-fence");
    caused_by(
        &with("proxy_fence();", r#"asm volatile("fence.proxy.async.global;");"#),
        "proxy-fence",
    );
    caused_by(&with("__syncthreads(); // written", ""), "issued-too-early");
    // The fence may stand anywhere on the way from the write to the copy.
    let after = changed(
        &changed(ROUND_TRIP, "proxy_fence();", ""),
        "bulk_store(",
        "proxy_fence(), bulk_store(",
    );
    sound(&round_trip(&after));
}

#[test]
fn what_a_store_wrote_is_there_only_after_a_full_wait() {
    let check = |wait| with("wait_until_read<0>();", &format!("{wait}<0>(); out[first] += 1000;"));
    assert_says(
        &caused_by(&check("wait_until_read"), "not-awaited").cure.unwrap(),
        "without .read",
    );
    assert_eq!(values(&sound(&check("wait_until_written")), "out")[256], 1257.0);
}

#[test]
fn stores_of_different_blocks_race_and_reductions_do_not() {
    let source = changed(ROUND_TRIP, "out + first", "out + 256 * turn");
    assert!(found(&round_trip(&source).run(), Kind::Race).is_some());
    let report = sound(&with("bulk_store(out + first, offset_of(tile), 1024);", ADD));
    assert_eq!(values(&report, "out")[2], f64::from(3 + 259 + 515 + 771));
}

/// nvcc 13.0's machine code has one instruction for the stores, and a loop over the lanes for the sums.
#[test]
fn lanes_that_store_alike_make_one_copy_and_lanes_that_add_do_not() {
    let source = changed(ROUND_TRIP, "== 0) {\n      bulk_store", "< 32) { bulk_store");
    let report = sound(&round_trip(&source));
    assert_eq!(
        (report.totals.bulk[&BulkKind::Store].copies, values(&report, "out")[600]),
        (4, 601.0)
    );
    let source = changed(&source, "bulk_store(out + first, offset_of(tile), 1024);", ADD);
    let report = sound(&round_trip(&changed(
        &source,
        "commit_stores();",
        "commit_stores(); wait_until_read<0>(); __syncwarp();",
    )));
    assert_eq!(values(&report, "out")[2], f64::from(32 * (3 + 259 + 515 + 771)));
}

#[test]
fn each_lane_may_copy_what_it_wrote_itself() {
    let source = "__global__ void k(int* out) {
      __shared__ alignas(16) int rows[32][4];
      for (int at = 0; at < 4; at++) rows[threadIdx.x][at] = threadIdx.x;
      proxy_fence();
      bulk_store(out + 4 * (31 - threadIdx.x), offset_of(rows[threadIdx.x]), 16);
      commit_stores(), wait_until_read<0>();
      rows[threadIdx.x][0] = 0;
    }";
    let report = sound(&on_hopper(source, 1, 32).buffer("out", 128, ""));
    assert_eq!(values(&report, "out"), Vec::from_iter((0..128).map(|at| f64::from(31 - at / 4))));
}

#[test]
fn copies_reach_other_blocks_of_the_cluster() {
    let source = r#"__global__ void k(int* out, const int* in) {
      __shared__ alignas(16) int common[32], own[32], theirs[32];
      __shared__ unsigned long long full;
      unsigned barrier = offset_of(&full), next = (rank_in_cluster() + 1) % 3;
      own[threadIdx.x] = 1000 * blockIdx.x;
      if (threadIdx.x == 0) initialise(barrier, 1), arrive_expecting(barrier, 256);
      proxy_fence();
      cluster_sync();
      if (threadIdx.x == 0 && next == 0)
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 128, [%2], 7;"
                     :: "r"(offset_of(common)), "l"(in), "r"(barrier) : "memory");
      if (threadIdx.x == 0)
        asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 128, [%2];"
                     :: "r"(in_block(offset_of(theirs), next)), "r"(offset_of(own)), "r"(in_block(barrier, next)) : "memory");
      wait(barrier, 0);
      out[32 * blockIdx.x + threadIdx.x] = common[threadIdx.x] + theirs[threadIdx.x];
      cluster_sync(); // received
    }"#;
    let case = |source: &str| {
        in_clusters(on_hopper(source, 3, 32), 3).buffer("in", 32, "i").buffer("out", 96, "")
    };
    let report = sound(&case(source));
    let (out, load) = (values(&report, "out"), report.totals.bulk[&BulkKind::Load]);
    assert_eq!([out[1], out[34], out[67]], [2001.0, 2.0, 1003.0]);
    assert_eq!([load.shared_bytes, load.sectors, report.caches.l2.bytes_read], [384, 4, 128]);
    caused_by(&case(&changed(source, "cluster_sync(); // received", "")), "absent-block");
    assert_says(&case(&changed(source, "[%2], 7;", "[%2], 9;")).error().message, "the mask 0x9");
    assert_says(
        &case(&changed(source, "in_block(barrier, next)", "barrier")).error().message,
        "an mbarrier of another block",
    );
}

#[test]
fn what_the_hardware_faults_on_is_an_error_at_its_line() {
    for (old, new, cause) in [
        ("in + first, 1024", "in + first, 1000", "1000 bytes, which is not a multiple of 16"),
        ("in + first, 1024", "in + first, 1 << 30", "at once"),
        ("in + first,", "in + first + 1,", "starts at byte 4 of in"),
        ("in + first,", "nullptr,", "lies in no array"),
        ("bulk_load(offset_of(tile),", "bulk_load(offset_of(tile + 2),", "not a multiple of 16"),
    ] {
        let error = with(old, new).error();
        assert_says(&error.message, cause);
        assert_says(&header_line(&error.place), LOAD);
    }
    let report = with("in + first,", "in + first + 4,").run();
    assert_says(&found(&report, Kind::OutOfBounds).unwrap().message, "in[1024], past the end");
    let report = with("tile[256]", "tile[252]").run();
    assert_says(&found(&report, Kind::OutOfBounds).unwrap().message, "tile[252], past the end");
}

#[test]
fn a_large_launch_is_estimated_with_all_its_traffic() {
    let report = on_hopper(ROUND_TRIP, 1 << 20, 64).run();
    let (bytes, estimate) = (2048 << 20, report.launches[0].estimate.unwrap());
    assert!(report.complete && estimate.exact_counts && estimate.blocks_run < 20, "{estimate:?}");
    assert_eq!(report.totals.bulk[&BulkKind::Store].bytes_used, bytes);
    assert_eq!([report.caches.dram_bytes_read, report.caches.dram_bytes_written], [bytes; 2]);
}

#[test]
fn a_replay_takes_the_same_steps() {
    let mut simulation = Simulation::new(&round_trip(ROUND_TRIP).0).unwrap();
    simulation.run(u64::MAX).unwrap();
    let (steps, mut replay) = (simulation.report().steps, Replay::new(&simulation));
    let events = replay.events(1, 1000);
    assert_eq!(events.len() as u64, steps);
    assert_eq!(events.iter().filter(|it| it.kind == EventKind::BulkCopy).count(), 8);
    assert!(!replay.frame(steps).lines.is_empty());
}
