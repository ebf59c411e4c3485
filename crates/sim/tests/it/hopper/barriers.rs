//! `mbarrier`, and the stores that complete on one.

use warplens_sim::Kind;

use super::{assert_says, caused_by, changed, in_clusters, on_hopper, sound};
use crate::support::{Case, found, values};

/// One thread hands five numbers through one slot to the threads from 32 on.
const RELAY: &str = "__global__ void relay(int* out) {
  __shared__ unsigned long long full, empty;
  __shared__ int slot;
  if (threadIdx.x == 0) initialise(offset_of(&full), 1), initialise(offset_of(&empty), 32);
  __syncthreads();
  int sum = 0;
  if (threadIdx.x == 0) {
    for (int turn = 0; turn < 5; turn++) {
      wait(offset_of(&empty), (turn + 1) % 2);
      slot = turn + 1;
      arrive(offset_of(&full));
    }
  } else if (threadIdx.x >= 32) {
    for (int turn = 0; turn < 5; turn++) {
      wait(offset_of(&full), turn % 2);
      sum += slot;
      arrive(offset_of(&empty));
    }
  }
  out[threadIdx.x] = sum;
}";

fn relay(source: &str) -> Case {
    on_hopper(source, 1, 64).buffer("out", 64, "")
}

#[test]
fn phases_hand_data_on_in_both_directions() {
    assert_eq!(values(&sound(&relay(RELAY)), "out")[32..], [15.0; 32]);
}

#[test]
fn lanes_of_one_warp_may_wait_for_each_other() {
    let source = changed(RELAY, "threadIdx.x >= 32", "threadIdx.x <= 32");
    assert_eq!(values(&sound(&relay(&source)), "out")[1..33], [15.0; 32]);
}

#[test]
fn a_read_after_the_arrival_races_with_the_next_write() {
    let source = changed(
        &changed(RELAY, "sum += slot;", ""),
        "arrive(offset_of(&empty));",
        "arrive(offset_of(&empty)); sum += slot;",
    );
    assert!(found(&relay(&source).run(), Kind::Race).is_some());
}

#[test]
fn a_barrier_that_lacks_arrivals_is_a_deadlock() {
    let report = relay(&changed(RELAY, "&empty), 32", "&empty), 33")).run();
    assert_says(&found(&report, Kind::Deadlock).unwrap().message, "lacks 1 of its 33 arrivals");
}

#[test]
fn a_barrier_must_be_known_to_be_initialised() {
    caused_by(&relay(&changed(RELAY, "__syncthreads();", "")), "unready-mbarrier");
    let error = relay(&changed(RELAY, "&full), 1)", "&full), 0)")).error();
    assert_says(&error.message, "for 0 arrivals");
    let error =
        relay(&changed(RELAY, "arrive(offset_of(&full))", "arrive(offset_of(&full) + 4)")).error();
    assert_says(&error.message, "not a multiple of 8");
}

#[test]
fn a_test_fails_without_waiting_and_a_bounded_wait_gives_up() {
    let source = r#"__global__ void k(int* out) {
      __shared__ unsigned long long barrier;
      unsigned at = offset_of(&barrier), tries = 0;
      unsigned long long state;
      initialise(at, 3);
      asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(at));
      asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[0]) : "l"(state));
      while (!try_wait(at, 0) && tries < 200) tries++;
      out[1] = tries;
      asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" :: "r"(at));
      out[2] = try_wait(at, 0);
      arrive(at), arrive(at);
      out[3] = try_wait(at, 1);
    }"#;
    let report = sound(&on_hopper(source, 1, 1).buffer("out", 4, ""));
    assert_eq!(values(&report, "out"), [3.0, 200.0, 1.0, 1.0]);
}

#[test]
fn asynchronous_stores_and_sums_reach_another_block() {
    let source = r#"__global__ void k(int* out) {
      __shared__ alignas(8) int got[65];
      __shared__ unsigned long long full;
      if (threadIdx.x == 0) initialise(offset_of(&full), 1), arrive_expecting(offset_of(&full), 32 * 12), got[64] = 7;
      cluster_sync();
      unsigned other = 1 - rank_in_cluster(), barrier = in_block(offset_of(&full), other), own = 100 * blockIdx.x + threadIdx.x;
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, 1}, [%2];"
                   :: "r"(in_block(offset_of(got + 2 * threadIdx.x), other)), "r"(own), "r"(barrier) : "memory");
      asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];"
                   :: "r"(in_block(offset_of(got + 64), other)), "r"(own), "r"(barrier) : "memory");
      wait(offset_of(&full), 0);
      out[32 * blockIdx.x + threadIdx.x] = got[2 * threadIdx.x] + got[2 * threadIdx.x + 1] + got[64];
    }"#;
    let case = |source: &str| in_clusters(on_hopper(source, 2, 32), 2).buffer("out", 64, "");
    let out = values(&sound(&case(source)), "out");
    assert_eq!([out[5], out[37]], [105 + 1 + 7 + 3200 + 496, 5 + 1 + 7 + 496].map(f64::from));
    caused_by(
        &case(&changed(source, "wait(offset_of(&full), 0);", "cluster_sync();")),
        "not-awaited",
    );
}
