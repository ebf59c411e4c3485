//! Correct locks, queues, scans and barriers have no race and one result. With any fence taken out they
//! have a race, and a run that gives another result.

use super::*;

const FENCE: &str = "__threadfence();";

#[track_caller]
fn assert_right(scenario: &Scenario, expected: &[i64]) {
    for schedule in [Schedule::RoundRobin, Schedule::InOrder, Schedule::Reversed, Schedule::Seeded]
    {
        let report = warplens_sim::simulate(&Scenario { schedule, ..scenario.clone() }).unwrap();
        let errors: Vec<_> =
            report.findings.iter().filter(|it| it.severity == Severity::Error).collect();
        assert!(report.complete && errors.is_empty(), "{schedule:?}: {errors:#?}");
    }
    for seed in 1..=4 {
        let report = warplens_sim::simulate(&Scenario {
            schedule: Schedule::Weak,
            seed,
            ..scenario.clone()
        })
        .unwrap();
        assert_eq!(
            values(&Outcome { buffers: report.buffers, ..Outcome::default() }),
            expected,
            "seed {seed}"
        );
    }
}

#[track_caller]
fn check(source: &str, blocks: u32, threads: u32, expected: &[i64]) {
    let launch = |source: &str| dumping(source, blocks, threads, expected.len() as u64);
    assert_right(&launch(source), expected);
    for (at, _) in source.match_indices(FENCE) {
        let broken = launch(&[&source[..at], &source[at + FENCE.len()..]].concat());
        let report = warplens_sim::simulate(&broken).unwrap();
        assert!(!first(&report, Kind::Race).missing.is_empty(), "the fence at byte {at}");
        let is_wrong = |seed| {
            let weak = Scenario { schedule: Schedule::Weak, seed, ..broken.clone() };
            let buffers = warplens_sim::simulate(&weak).unwrap().buffers;
            values(&Outcome { buffers, ..Outcome::default() }) != expected
        };
        assert!((1..=40).any(is_wrong), "the fence at byte {at}");
    }
}

#[test]
fn a_spin_lock_taken_by_every_lane() {
    let source = "__global__ void k(int* lock, int* out) {
        while (atomicCAS(lock, 0, 1)) {}
        __threadfence();
        *out += 1;
        __threadfence();
        atomicExch(lock, 0);
    }";
    check(source, 3, 5, &[15]);
}

#[test]
fn a_ticket_lock_that_one_thread_takes_for_its_block() {
    let source = "__global__ void k(int* tickets, volatile int* serving, int* out) {
        int ticket;
        if (threadIdx.x == 0) { ticket = atomicAdd(tickets, 1); while (*serving != ticket) {} __threadfence(); }
        __syncthreads();
        if (threadIdx.x % 32 == 1) out[threadIdx.x / 32] += 1;
        __syncthreads();
        if (threadIdx.x == 0) { __threadfence(); *serving = ticket + 1; }
    }";
    check(source, 5, 64, &[5, 5]);
}

#[test]
fn a_lock_of_acquires_and_releases() {
    let source = "#include <cuda/atomic>
    __global__ void k(int* word, int* out) {
        cuda::atomic_ref<int, cuda::thread_scope_device> lock(*word);
        while (lock.exchange(1, cuda::memory_order_acquire)) {}
        *out += 1;
        lock.store(0, cuda::memory_order_release);
    }";
    check(source, 3, 3, &[9]);
}

#[test]
fn petersons_lock() {
    let with = |fence: &str| {
        let source = format!(
            "__global__ void k(volatile int* wants, volatile int* turn, int* out) {{
                int own = blockIdx.x;
                wants[own] = 1;
                {fence}
                *turn = 1 - own;
                {fence}
                while (wants[1 - own] && *turn != own) {{}}
                __threadfence();
                *out += 1;
                __threadfence();
                wants[own] = 0;
            }}"
        );
        dumping(&source, 2, 1, 1)
    };
    assert_right(&with(FENCE), &[2]);
    let results = |fence| search(&with(fence)).outcomes.iter().map(values).collect::<BTreeSet<_>>();
    assert_eq!(results(FENCE), [vec![2]].into());
    // Each thread's load may pass its own store, so that both get in.
    assert_eq!(results(""), [vec![1], vec![2]].into());
}

#[test]
fn a_ring_between_a_producer_and_a_consumer() {
    let source = "__global__ void k(int* ring, volatile int* head, volatile int* tail, int* out) {
        for (int i = 0; i < 6; i++) {
            if (blockIdx.x == 0) {
                while (i - *tail == 2) {}
                __threadfence ();
                ring[i % 2] = i + 1;
                __threadfence();
                *head = i + 1;
            } else {
                while (*head == i) {}
                __threadfence();
                *out = 10 * *out + ring[i % 2];
                __threadfence ();
                *tail = i + 1;
            }
        }
    }";
    // The two fences that are spelled apart guard a slot against its reuse, which no seed need show.
    check(source, 2, 1, &[123_456]);
}

#[test]
fn a_queue_with_many_producers_and_consumers() {
    let source = "__global__ void k(int* items, volatile int* ready, int* ends, int* out) {
        int mine = atomicAdd(&ends[0], 1);
        items[mine] = 1 + threadIdx.x + blockDim.x * blockIdx.x;
        __threadfence();
        ready[mine] = 1;
        int taken = blockDim.x * gridDim.x - 1 - atomicAdd(&ends[1], 1);
        while (!ready[taken]) {}
        __threadfence();
        atomicAdd(out, items[taken]);
    }";
    check(source, 3, 8, &[24 * 25 / 2]);
}

#[test]
fn a_scan_that_looks_back_a_warp_at_a_time() {
    let source = "__global__ void k(int* sums, volatile int* status, int* next, int* out) {
        int lane = threadIdx.x, tile = 0;
        if (lane == 0) tile = atomicAdd(next, 1);
        tile = __shfl_sync(~0u, tile, 0);
        if (lane == 0) { sums[tile] = tile + 1; __threadfence(); status[tile] = 1; }
        int before = tile - 1 - lane;
        while (__any_sync(~0u, before >= 0 && status[before] == 0)) {}
        __threadfence();
        int sum = __reduce_add_sync(~0u, before >= 0 ? sums[before] : 0);
        if (lane == 0) out[tile] = sum;
    }";
    check(source, 6, 32, &[0, 1, 3, 6, 10, 15]);
}

#[test]
fn a_barrier_of_the_grid_that_is_used_twice() {
    let source = "__device__ void meet(volatile int* arrived, int goal) {
        __syncthreads();
        if (threadIdx.x == 0) { __threadfence(); atomicAdd((int*)arrived, 1); while (*arrived < goal) {} __threadfence(); }
        __syncthreads();
    }
    __global__ void k(int* cells, int* arrived, int* out) {
        int own = blockIdx.x, next = (own + 1) % 3, seen = 0;
        for (int round = 1; round <= 2; round++) {
            if (threadIdx.x == 33) cells[own] = round * 10 + own;
            meet(arrived, 6 * round - 3);
            if (threadIdx.x == 1) seen += cells[next];
            meet(arrived, 6 * round);
        }
        if (threadIdx.x == 1) out[own] = seen;
    }";
    check(source, 3, 64, &[32, 34, 30]);
}

/// In the shape of the programming guide's, which has no fence on the side of the last block.
fn last_block_sum(fence: &str) -> Scenario {
    let source = format!(
        "__device__ unsigned count = 0;
        __shared__ bool is_last;
        __global__ void k(volatile int* out) {{
            if (threadIdx.x == 0) {{
                out[blockIdx.x] = blockIdx.x + 1;
                __threadfence();
                is_last = atomicInc(&count, gridDim.x) == gridDim.x - 1;
                {fence}
            }}
            __syncthreads();
            if (is_last) {{
                int total = __reduce_add_sync(~0u, threadIdx.x < gridDim.x ? out[threadIdx.x] : 0);
                __syncthreads();
                if (threadIdx.x == 0) {{ out[0] = total; count = 0; }}
            }}
        }}"
    );
    dumping(&source, 4, 32, 4)
}

#[test]
fn the_last_block_sum_has_one_finding_and_none_with_its_second_fence() {
    assert_right(&last_block_sum(FENCE), &[10, 2, 3, 4]);
    let report = last_block_sum("").report();
    let errors: Vec<_> =
        report.findings.iter().filter(|it| it.severity == Severity::Error).collect();
    let [race] = errors[..] else { panic!("{errors:#?}") };
    let missing: Vec<_> = race.missing.iter().map(|it| (it.kind, it.place.line)).collect();
    assert_eq!(missing, [(MissingKind::Acquire, 7)]);
    assert!(race.fix.is_some());
}

#[test]
fn a_fence_serves_only_its_own_lane() {
    let with = |barrier: &str| {
        let source = format!(
            "__global__ void k(int* data, volatile int* flag, int* out) {{
                int t = threadIdx.x;
                if (blockIdx.x == 0) {{ data[t] = t; {barrier} if (t == 0) {{ __threadfence(); *flag = 1; }} }}
                else if (t == 0) {{ while (!*flag) {{}} __threadfence(); *out = data[5]; }}
            }}"
        );
        dumping(&source, 2, 32, 1)
    };
    assert_right(&with("__syncwarp();"), &[5]);
    assert_eq!(first(&with("").report(), Kind::Race).missing[0].kind, MissingKind::Barrier);
    // Before Volta a warp fences as one.
    assert_right(&with("").on("pascal"), &[5]);
}
