//! Barriers, latches, semaphores and atomic objects. Each result follows from counting by hand.

use warplens_sim::{Kind, Report, Scenario};

use crate::support::{Case, SCHEDULES, found, kernel, values, verdicts};

/// Under every schedule, and with and without `mbarrier`, `out` ends as this and nothing is found.
#[track_caller]
fn check(case: &Case, expected: &[i32]) {
    for arch in ["volta", "ampere", "hopper"] {
        for schedule in SCHEDULES {
            let launch = case.clone().on(arch).under(schedule);
            let report = launch.buffer("out", expected.len() as u64, "0").run();
            assert!(report.complete, "{arch}: {:?}", report.findings);
            assert_eq!(verdicts(&report), [], "{arch}: {:?}", report.findings);
            let out: Vec<i32> = values(&report, "out").into_iter().map(|it| it as i32).collect();
            assert_eq!(out, expected, "{arch} {schedule:?}");
        }
    }
}

fn program(source: &str) -> Case {
    Case(Scenario::cuda(source))
}

fn line_of(report: &Report, kind: Kind) -> u32 {
    let finding = found(report, kind).unwrap_or_else(|| panic!("{:?}", report.findings));
    finding.place.line
}

#[test]
fn a_barrier_may_hold_a_part_of_the_block_through_several_phases() {
    let source = "__global__ void k(int* out) {
        __shared__ cuda::barrier<cuda::thread_scope_block> met;
        __shared__ int cell[2];
        if (threadIdx.x == 0) init(&met, 2);
        __syncthreads();
        if (threadIdx.x % 40) return;
        int own = threadIdx.x / 40, sum = 0;
        for (int turn = 1; turn <= 3; turn++) {
            cell[own] = turn * (own + 1);
            met.arrive_and_wait();
            sum += cell[1 - own];
            met.wait(met.arrive());
        }
        out[own] = sum;
    }";
    check(&kernel(source, 1, 64), &[12, 6]);
}

#[test]
fn what_lies_between_arrive_and_wait_is_not_ordered() {
    let source = "__global__ void k(int* out) {
        __shared__ cuda::barrier<cuda::thread_scope_block> met;
        __shared__ int cell[64];
        if (threadIdx.x == 0) init(&met, 64);
        __syncthreads();
        auto token = met.arrive();
        cell[threadIdx.x] = 1;
        met.wait(cuda::std::move(token));
        out[threadIdx.x] = cell[63 - threadIdx.x];
    }";
    for arch in ["volta", "hopper"] {
        let line = line_of(&kernel(source, 1, 64).on(arch).run(), Kind::Race);
        assert!([7, 9].contains(&line), "{arch}: {line}");
    }
}

#[test]
fn a_thread_that_drops_out_is_not_awaited_again() {
    let source = "__global__ void k(int* out) {
        __shared__ cuda::barrier<cuda::thread_scope_block> met;
        __shared__ int cell[64];
        if (threadIdx.x == 0) new (&met) cuda::barrier<cuda::thread_scope_block>(64);
        __syncthreads();
        cell[threadIdx.x] = threadIdx.x;
        if (threadIdx.x >= 2) return met.arrive_and_drop();
        (void)met.arrive();
        met.wait_parity(false);
        cell[threadIdx.x] += cell[63 - threadIdx.x];
        (void)met.arrive();
        met.wait_parity(true);
        out[threadIdx.x] = cell[1 - threadIdx.x];
    }";
    check(&kernel(source, 1, 64), &[63, 63]);
}

#[test]
fn the_completion_function_runs_once_between_the_arrivals_and_the_waits() {
    let source = "__global__ void k(int* out) {
        __shared__ int cell[64];
        auto add_up = [&] { for (int i = 0; i < 64; i++) *out += cell[i]; };
        using Barrier = cuda::barrier<cuda::thread_scope_block, decltype(add_up)>;
        __shared__ alignas(16) char room[128];
        Barrier* met = (Barrier*)room;
        if (threadIdx.x == 0) new (met) Barrier{64, add_up};
        __syncthreads();
        for (int turn = 1; turn <= 2; turn++) cell[threadIdx.x] = turn, met->arrive_and_wait();
    }";
    check(&kernel(source, 1, 64), &[192]);
}

#[test]
fn a_barrier_in_global_memory_joins_blocks_unless_its_scope_is_one_block() {
    let source = |scope| {
        format!(
            "using Barrier = cuda::barrier<cuda::thread_scope_{scope}>;
            __global__ void k(Barrier* met, int* cell, int* out) {{
                cell[blockIdx.x] = blockIdx.x + 5;
                met->arrive_and_wait();
                out[blockIdx.x] = cell[2 - blockIdx.x];
            }}
            int main() {{
                Barrier* met;
                int *cell, *out;
                cudaMallocManaged(&met, sizeof(Barrier));
                cudaMalloc(&cell, 12), cudaMalloc(&out, 12);
                new (met) Barrier(3);
                k<<<3, 1>>>(met, cell, out);
            }}"
        )
    };
    check(&program(&source("device")), &[7, 6, 5]);
    check(&program(&source("system")), &[7, 6, 5]);
}

#[test]
fn a_latch_opens_when_all_have_counted_down() {
    let source = "__device__ cuda::latch<cuda::thread_scope_device> done(3);
    __device__ int cell[3];
    __global__ void k(int* out) {
        if (blockIdx.x) cell[blockIdx.x - 1] = blockIdx.x, done.count_down();
        else done.wait(), *out = cell[0] + cell[1] + cell[2];
    }";
    check(&kernel(source, 4, 1), &[6]);
}

#[test]
fn semaphores_and_flags_make_locks() {
    for (lock, take, give) in [
        (
            "cuda::binary_semaphore<cuda::thread_scope_device> lock(1)",
            "lock.acquire()",
            "lock.release()",
        ),
        ("cuda::std::counting_semaphore<4> lock{1}", "lock.acquire()", "lock.release()"),
        (
            "cuda::std::atomic_flag lock = ATOMIC_FLAG_INIT",
            "while (lock.test_and_set(cuda::std::memory_order_acquire)) lock.wait(true)",
            "lock.clear(cuda::std::memory_order_release)",
        ),
    ] {
        let source = format!(
            "__device__ {lock}; __global__ void k(int* out) {{ {take}; *out += 1; {give}; }}"
        );
        check(&kernel(&source, 3, 2), &[6]);
    }
}

#[test]
fn atomic_objects_hold_small_values_structs_and_pointers() {
    let source = "struct alignas(8) Pair { int count; float sum; };
    __device__ cuda::atomic<unsigned char> small{250};
    __device__ cuda::atomic<Pair> pair;
    __device__ cuda::atomic<float> largest{-1};
    __global__ void k(int* out) {
        small += 10;
        unsigned char four = 4;
        out[0] = small.compare_exchange_strong(four, 7) + 10 * small + 100 * sizeof small;
        Pair seen{1, 0};
        while (!pair.compare_exchange_weak(seen, Pair{seen.count + 2, seen.sum + 3})) {}
        out[1] = pair.load().count + 10 * pair.load().sum;
        largest.fetch_max(8), largest.fetch_max(5);
        out[2] = largest;
        int* next = out;
        cuda::atomic_ref<int*, cuda::thread_scope_block> cursor(next);
        cursor += 4;
        *--cursor = 9;
    }";
    check(&kernel(source, 1, 1), &[471, 32, 8, 9]);
}

#[test]
fn a_block_shares_out_a_copy_and_a_pipeline() {
    let source = "namespace cg = cooperative_groups;
    __global__ void k(const int* in, int* out) {
        __shared__ int tile[2][128];
        __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
        auto block = cg::this_thread_block();
        auto stages = cuda::make_pipeline(block, &state);
        int sum = 0;
        for (int used = 0, fetched = 0; used < 5; used++) {
            for (; fetched < 5 && fetched < used + 2; fetched++) {
                stages.producer_acquire();
                cuda::memcpy_async(block, tile[fetched % 2], in + 128 * fetched, sizeof tile[0], stages);
                stages.producer_commit();
            }
            stages.consumer_wait();
            sum += tile[used % 2][127 - threadIdx.x];
            stages.consumer_release();
        }
        block.sync();
        cg::memcpy_async(block, tile[0], in, sizeof tile[0]);
        cg::wait(block);
        if (threadIdx.x < 2) out[threadIdx.x] = sum + tile[0][100];
    }";
    check(&kernel(source, 1, 64).buffer("in", 640, "i"), &[5 * 127 + 1380, 5 * 126 + 1380]);
}

#[test]
fn a_files_own_names_go_before_the_librarys() {
    let source = "using namespace std;
    __device__ int latch = 2;
    __device__ void barrier() { __syncthreads(); }
    __device__ int init(int* p, int n) { return *p = n; }
    template <int N> struct Stage { int count = N; };
    __global__ void k(int* out) {
        enum class Role { Stage };
        Stage<1> stage;
        int ptx = latch * stage.count;
        barrier(), init(out, ptx);
    }";
    check(&kernel(source, 1, 1), &[2]);
}
