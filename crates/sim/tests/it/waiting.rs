//! Spin-waits make progress, and waits that cannot end are deadlocks with a cause.

use warplens_sim::Kind;

use crate::support::{Case, SCHEDULES, found, kernel, values};

#[track_caller]
fn deadlock(case: &Case) -> String {
    let report = case.run();
    assert!(!report.complete);
    found(&report, Kind::Deadlock).unwrap().message.clone()
}

const LOCK_IN_A_WARP: &str = "__global__ void k(int *lock, volatile int *count) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}";

#[test]
fn a_lock_within_a_warp_works_from_volta_and_hangs_before() {
    for schedule in SCHEDULES {
        let case = kernel(LOCK_IN_A_WARP, 2, 64).under(schedule).buffer("count", 1, "");
        let report = case.clone().on("volta").run();
        assert_eq!(values(&report, "count"), [128.0]);
        assert!(found(&report, Kind::Race).is_none(), "{:#?}", report.findings);
        assert!(deadlock(&case.on("pascal")).contains("before Volta"));
    }
}

#[test]
fn releasing_the_lock_inside_the_loop_works_everywhere() {
    let source = "__global__ void k(int *lock, volatile int *count) {
        for (bool done = false; !done;)
            if (atomicCAS(lock, 0, 1) == 0) { *count = *count + 1; atomicExch(lock, 0); done = true; }
    }";
    for arch in ["cc1.3", "fermi", "hopper"] {
        assert_eq!(
            values(&kernel(source, 2, 64).on(arch).buffer("count", 1, "").run(), "count"),
            [128.0]
        );
    }
}

#[test]
fn a_warp_can_wait_for_another_through_shared_memory() {
    let source = "__global__ void k(int *out) {
        __shared__ volatile int turn;
        if (threadIdx.x == 0) turn = 3;
        __syncthreads();
        int warp = threadIdx.x / 32, spins = 0;
        if (threadIdx.x % 32 == 0) {
            while (turn != warp) spins++;
            out[atomicAdd(out + 4, 1)] = warp + 0 * spins;
            turn = warp - 1;
        }
    }";
    for schedule in SCHEDULES {
        let report = kernel(source, 1, 128).under(schedule).buffer("out", 5, "").run();
        assert_eq!(values(&report, "out"), [3.0, 2.0, 1.0, 0.0, 4.0]);
    }
}

#[test]
fn polling_through_l1_never_sees_the_flag() {
    let source = "__global__ void k(int *flag, int *ready) {
        if (blockIdx.x == 0) { atomicExch(ready, 1 + *flag); while (*flag == 0) {} }
        else { while (!atomicAdd(ready, 0)) {} *flag = 1; }
    }";
    assert!(deadlock(&kernel(source, 2, 1).on("fermi")).contains("stale line"));
    assert!(kernel(source, 2, 1).on("kepler").run().complete);
}

#[test]
fn waiting_for_a_block_that_has_no_room_is_a_deadlock() {
    let source = "__global__ void k(unsigned *arrived) {
        if (threadIdx.x == 0) { atomicAdd(arrived, 1); while (atomicAdd(arrived, 0) < gridDim.x) {} }
        __syncthreads();
    }";
    // A GTX 480 has 15 SMs, and each holds 8 blocks.
    assert!(kernel(source, 120, 64).on("fermi").run().complete);
    let sample = kernel(source, 120, 64).with(|it| it.sample = Some(2));
    assert!(deadlock(&sample).contains("only a sample"));
    assert!(deadlock(&kernel(source, 121, 64).on("fermi")).contains("not resident"));
}

#[test]
fn a_loop_that_changes_nothing_is_reported_at_once() {
    let message = deadlock(&kernel("__global__ void k() {\n while (true) {}\n}", 1, 32));
    assert!(message.contains("loop on line 2"), "{message}");
}

#[test]
fn a_grid_barrier_orders_all_blocks_if_all_are_resident() {
    let source = "__global__ void k(int *a, int *out) {
        int before = a[gridDim.x - 1 - blockIdx.x];
        cooperative_groups::this_grid().sync();
        a[blockIdx.x] = blockIdx.x;
        cooperative_groups::this_grid().sync();
        out[blockIdx.x] = before + a[gridDim.x - 1 - blockIdx.x];
    }";
    let report = kernel(source, 3, 1).buffer("out", 3, "").run();
    assert_eq!(values(&report, "out"), [2.0, 1.0, 0.0]);
    assert!(found(&report, Kind::Race).is_none());
    assert!(deadlock(&kernel(source, 33, 1).with(|it| it.sms = Some(1))).contains("not resident"));
}

#[test]
fn thousands_of_blocks_pass_a_lock_or_a_sum_along_within_the_budget() {
    let lock = "__global__ void k(int *lock, int *out) {
        if (threadIdx.x) return;
        while (atomicCAS(lock, 0, 1)) {}
        __threadfence(); *out += 1; __threadfence();
        atomicExch(lock, 0);
    }";
    let chain = "__global__ void k(volatile int *done, int *sums, int *out) {
        int b = blockIdx.x;
        if (threadIdx.x == 0) {
            while (b > 0 && !done[b - 1]) {}
            __threadfence(); *out = sums[b] = (b ? sums[b - 1] : 0) + 1; __threadfence();
            done[b] = 1;
        }
        __syncthreads();
    }";
    for source in [lock, chain] {
        let case = kernel(source, 2000, 64).with(|it| it.budget.instructions = Some(20_000_000));
        let report = case.buffer("out", 1, "").run();
        assert!(report.complete && found(&report, Kind::Race).is_none(), "{:?}", report.stopped);
        assert_eq!(values(&report, "out"), [2000.0]);
    }
}
