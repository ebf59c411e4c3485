//! Cures for races. What each needs follows from the memory consistency model of the PTX manual.

use warplens_advice::*;

use crate::support::*;

/// The text after the first race's fix, which must leave no race.
#[track_caller]
fn cured(source: &str, blocks: u32, threads: u32) -> String {
    let scenario = Scenario::cuda(source).launch([blocks, 1], [threads, 1]);
    let report = scenario.report();
    let race = first(&report, Kind::Race);
    let fix = race.fix.as_ref().unwrap_or_else(|| panic!("no fix for {race:#?}"));
    assert!(scenario.fixed(fix).report().findings.iter().all(|it| it.kind != Kind::Race));
    fix.source.clone()
}

fn passing(send: &str, receive: &str) -> String {
    format!(
        "#include <cuda/atomic>
__global__ void k(int* data, int* flag, int* out) {{
    cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
    if (threadIdx.x % 32) return;
    if (blockIdx.x + threadIdx.x == 0) {{ *data = 1; {send} }}
    else {{ {receive} *out = *data; }}
}}"
    )
}

const SET: &str = "atomicExch(flag, 1);";
const WAIT: &str = "while (!atomicAdd(flag, 0)) {}";

#[test]
fn only_the_side_that_lacks_a_fence_gets_one() {
    let (set, wait) = (format!("__threadfence(); {SET}"), format!("{WAIT} __threadfence();"));
    for (send, receive) in [(SET, WAIT), (&set, WAIT), (SET, &wait)] {
        assert_eq!(cured(&passing(send, receive), 2, 1), passing(&set, &wait));
    }
}

#[test]
fn threads_of_one_block_get_the_fence_of_a_block() {
    let expected = passing(
        &format!("__threadfence_block(); {SET}"),
        &format!("{WAIT} __threadfence_block();"),
    );
    assert_eq!(cured(&passing(SET, WAIT), 1, 64), expected);
}

#[test]
fn a_relaxed_flag_gets_an_order_and_no_fence() {
    let with = |store: &str, load: &str| {
        passing(
            &format!("ready.store(1, cuda::memory_order_{store});"),
            &format!("while (!ready.load(cuda::memory_order_{load})) {{}}"),
        )
    };
    assert_eq!(cured(&with("relaxed", "relaxed"), 2, 1), with("release", "acquire"));
    let in_ptx = |order: &str| {
        let store = format!(r#"asm volatile("st.{order}.s32 [%0], 1;" :: "l"(flag) : "memory");"#);
        passing(&store, "while (!ready.load(cuda::memory_order_acquire)) {}")
    };
    assert_eq!(cured(&in_ptx("relaxed.gpu"), 2, 1), in_ptx("release.gpu"));
    assert_eq!(cured(&in_ptx("release.cta"), 2, 1), in_ptx("release.gpu"));
}

#[test]
fn a_narrow_scope_is_widened() {
    let with = |scope: &str| {
        passing(
            &format!("__threadfence{scope}(); {SET}"),
            &format!("{WAIT} __threadfence{scope}();"),
        )
    };
    assert_eq!(cured(&with("_block"), 2, 1), with(""));
    let count = |call: &str| format!("__global__ void k(int* n) {{ {call}(n, 1); }}");
    assert_eq!(cured(&count("atomicAdd_block"), 2, 32), count("atomicAdd"));
    let typed = passing("ready.store(1);", "while (!ready.load()) {}");
    assert_eq!(cured(&typed.replace("scope_device", "scope_block"), 2, 1), typed);
}

#[test]
fn a_lock_gets_a_fence_on_each_side_of_what_it_guards() {
    let with = |fence: &str| {
        format!(
            "__global__ void k(int* lock, int* total) {{
    while (atomicCAS(lock, 0, 1) != 0);{fence}
    *total += 1;{fence}
    atomicExch(lock, 0);
}}"
        )
    };
    assert_eq!(cured(&with(""), 3, 1), with("\n    __threadfence();"));
}

#[test]
fn a_barrier_goes_where_every_thread_reaches_it() {
    let with = |step: &str| {
        format!(
            "__global__ void k(int* out) {{
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = t;
    __syncthreads();
    for (int gap = 64; gap > 0; gap /= 2) {step}
    if (t == 0) *out = s[0];
}}"
        )
    };
    let step = "if (t < gap) s[t] += s[t + gap];";
    assert_eq!(cured(&with(step), 1, 128), with(&format!("{{ __syncthreads(); {step} }}")));
}

#[test]
fn lanes_of_one_warp_get_the_barrier_of_a_warp() {
    let with = |barrier: &str| {
        format!(
            "__global__ void k(int* out) {{ __shared__ int s[32]; int t = threadIdx.x; s[t] = t; {barrier}out[t] = s[t ^ 1]; }}"
        )
    };
    assert_eq!(cured(&with(""), 1, 32), with("__syncwarp(); "));
}

#[test]
fn a_tile_that_is_used_again_gets_both_its_barriers() {
    let with = |barrier: &str| {
        format!(
            "__global__ void k(int* out) {{
    __shared__ int s[64];
    int t = threadIdx.x, sum = 0;
    for (int i = 0; i < 3; i++) {{ {barrier}s[t] = t + i; {barrier}sum += s[63 - t]; }}
    out[t] = sum;
}}"
        )
    };
    assert_eq!(cured(&with(""), 1, 64), with("__syncthreads(); "));
}

#[test]
fn an_update_that_races_with_itself_becomes_an_atomic() {
    let with =
        |update: &str| format!("__global__ void k(int* bins) {{ if (threadIdx.x) {update}; }}");
    assert_eq!(
        cured(&with("bins[threadIdx.x % 2]++"), 2, 8),
        with("atomicAdd(&bins[threadIdx.x % 2], 1)")
    );
    assert_eq!(
        cured(&with("*bins += 2 * threadIdx.x"), 2, 8),
        with("atomicAdd(bins, 2 * threadIdx.x)")
    );
}

/// Alglave et al. saw old data on a Tesla C2075 whatever the fences, when the load went through L1.
#[test]
fn fermi_is_not_offered_fences_alone() {
    let report = Scenario::cuda(&passing(SET, WAIT)).launch([2, 1], [1, 1]).on("fermi").report();
    assert_eq!(first(&report, Kind::Race).fix, None);
}

#[test]
fn a_race_that_only_another_order_of_the_lock_has_is_named_by_the_schedules() {
    let source = "__global__ void k(int* lock, int* data) {
        while (atomicCAS(lock, 0, 1)) {}
        if (blockIdx.x) __threadfence();
        *data = blockIdx.x + 1;
        __threadfence();
        atomicExch(lock, 0);
    }";
    let found = crate::weak::search(&Scenario::cuda(source).launch([2, 1], [1, 1]));
    assert!(
        found.summary.contains("reversed has a race that the default one hides"),
        "{}",
        found.summary
    );
}

#[test]
fn a_barrier_does_not_part_a_pragma_from_its_loop() {
    let with = |barrier: &str| {
        format!(
            "__global__ void k(int* out) {{
    __shared__ int s[64];
    s[threadIdx.x] = 1;{barrier}
    #pragma unroll
    for (int i = 0; i < 64; i += 32) out[threadIdx.x] += s[i];
}}"
        )
    };
    assert_eq!(cured(&with(""), 1, 64), with("\n    __syncthreads();"));
}
