//! CUDA's library, inline PTX and the tensor cores, against what an H100 computed and counted.

use serde_json::Value;
use warplens_sim::{Accesses, Kind};

use crate::h100::{case, rows, wrong_counters, wrong_digests};
use crate::support::{found, kernel, values, verdicts};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hardware/h100/library");
const THREADS: usize = 64;
const PLACES: usize = 256;

fn read(file: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{file}")).unwrap()
}

/// Each place's weighted sum over the threads, as `library_probe.cu` takes it.
fn sums(values: &[f64]) -> impl Iterator<Item = f64> {
    let weighted = |(value, t): (&f64, u32)| value * f64::from(2 * t + 1);
    values.chunks(THREADS).map(move |place| place.iter().zip(0..).map(weighted).sum())
}

fn wrong_values(row: &Value, accesses: Accesses) -> Vec<String> {
    let name = row["kernel"].as_str().unwrap();
    let source = read("results.cuh") + &read(row["file"].as_str().unwrap());
    let count = (PLACES * THREADS) as u64;
    let report = kernel(&source, 1, THREADS as u32)
        .cuda(|it| it.kernel = Some(name.into()))
        .with(|it| it.accesses = accesses)
        .buffer("exact", count, "0")
        .buffer("close", count, "0")
        .buffer("memory", count, "0")
        .run();
    let mut wrong = Vec::new();
    for list in ["exact", "close"] {
        for (place, ours) in sums(&values(&report, list)).enumerate() {
            let measured = row[list][place].as_f64().unwrap_or(0.0);
            let agrees = match list {
                "exact" => ours % 2f64.powi(32) == measured,
                _ => (ours - measured).abs() <= 1e-5 * measured.abs(),
            };
            if !agrees {
                wrong.push(format!("{name} {list}[{place}]: {ours}, {measured}"));
            }
        }
    }
    let serious = [Kind::Race, Kind::StaleRead, Kind::OutOfBounds, Kind::BarrierDivergence];
    wrong.extend(
        serious
            .iter()
            .filter_map(|&kind| found(&report, kind))
            .map(|it| format!("{name}: {}", it.message)),
    );
    wrong
}

/// The sizes are those that nvcc 13.0 gave.
#[test]
fn maths_on_mixed_arguments_is_in_double() {
    let source = r#"__global__ void k(float f, int i, unsigned u) {
        printf("%d %d %d %d ", (int)sizeof(pow(f, f)), (int)sizeof(powf(f, i)), (int)sizeof(ldexp(f, i)), (int)sizeof(pow(f, i)));
        printf("%d %d %d %d", (int)sizeof(pow(f, u)), (int)sizeof(fmin(f, i)), (int)sizeof(fma(f, f, i)), (int)sizeof(hypot(f, i)));
    }"#;
    assert_eq!(kernel(source, 1, 1).run().stdout, "4 4 4 8 8 8 8 8");
}

#[test]
fn functions_compute_what_the_h100_does() {
    let mut wrong = Vec::new();
    for row in rows("library.jsonl") {
        wrong.extend(wrong_values(&row, Accesses::Written));
        wrong.extend(wrong_values(&row, Accesses::Compiled));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn wmma_and_padded_copies_have_the_h100s_fragments_and_requests() {
    let mut wrong = Vec::new();
    for row in rows("tensor.jsonl") {
        let report = case(&row).run();
        wrong.extend(wrong_counters(&row, &report, &[]));
        wrong.extend(wrong_digests(&row, &report));
        wrong.extend(verdicts(&report).iter().map(|kind| format!("{}: {kind:?}", row["name"])));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn helper_math_stands_in_for_a_missing_header() {
    for include in ["<helper_math.h>", "\"helper_math.h\""] {
        let source = format!("#include {include}\n")
            + "
            __global__ void k(float4* out) {
                float3 a = make_float3(1, 2, 2), b = 2 * a - make_float3(1.0f);
                b += 1; b /= make_float3(make_float2(make_int2(1, 2)), 4);
                out[0] = make_float4(b, length(a));
                out[1] = make_float4(cross(a, b), dot(a, b));
                out[2] = clamp(-make_float4(make_int3(-9, -1, 5)), 0.5f, 2);
                out[3] = lerp(out[0], fmaxf(out[1], out[2]), 0.5f);
            }";
        let expected = [2., 2., 1., 3., -2., 3., -2., 8., 2., 1., 0.5, 0.5, 2., 2.5, 0.75, 5.5];
        assert_eq!(values(&kernel(&source, 1, 1).buffer("out", 4, "").run(), "out"), expected);
    }
}

#[test]
fn both_styles_of_texture_fetch_their_buffers() {
    let source = "texture<float2, cudaTextureType1D, cudaReadModeElementType> pairs;
        __global__ void k(cudaTextureObject_t table, float* out) {
            out[threadIdx.x] = tex1Dfetch<int>(table, threadIdx.x + 1) + tex1Dfetch(pairs, threadIdx.x).y;
        }";
    let case = kernel(source, 1, 3).buffer("table", 4, "100 * i").buffer("pairs", 3, "i");
    let report = case.buffer("out", 3, "").on("kepler").run();
    assert_eq!(values(&report, "out"), [101.0, 203.0, 305.0]);
    assert_eq!(report.totals.global_load.requests, 0);
}

#[test]
fn a_grid_sync_orders_the_blocks() {
    let source = "__global__ void k(int* a, int* b) {
        auto grid = cooperative_groups::this_grid();
        a[grid.thread_rank()] = grid.block_rank();
        grid.sync();
        b[grid.thread_rank()] = a[grid.size() - 1 - grid.thread_rank()];
    }";
    let report = kernel(source, 3, 2).buffer("a", 6, "9").buffer("b", 6, "").run();
    assert_eq!(values(&report, "b"), [2.0, 2.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(verdicts(&report), []);
}

#[test]
fn release_and_acquire_pass_a_message() {
    let source = "__global__ void k(int* data, int* flag) {
        cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
        if (blockIdx.x == 1) { data[0] = 7; ready.store(1, cuda::std::memory_order_release); return; }
        while (!ready.load(cuda::memory_order_acquire)) __nanosleep(20);
        data[1] = data[0];
    }";
    let run =
        |source: &str| kernel(source, 2, 1).buffer("data", 2, "0").buffer("flag", 1, "0").run();
    assert_eq!(values(&run(source), "data"), [7.0, 7.0]);
    assert_eq!(verdicts(&run(source)), []);
    assert!(found(&run(&source.replace("acquire", "relaxed")), Kind::Race).is_some());
}

#[test]
fn a_barrier_of_the_block_waits_for_the_copies_tied_to_it() {
    let source = "__global__ void k(const int* in, int* out) {
        __shared__ int tile[4];
        __shared__ cuda::barrier<cuda::thread_scope::thread_scope_block> copied;
        if (threadIdx.x == 0) init(&copied, 4);
        __syncthreads();
        cuda::memcpy_async(tile + threadIdx.x, in + threadIdx.x, sizeof(int), copied);
        copied.arrive_and_wait();
        out[threadIdx.x] = tile[3 - threadIdx.x];
    }";
    let run = |threads| kernel(source, 1, threads).buffer("in", 4, "i").buffer("out", 4, "").run();
    assert_eq!(values(&run(4), "out"), [3.0, 2.0, 1.0, 0.0]);
    assert_eq!(verdicts(&run(4)), []);
    assert!(!run(2).complete);
}

#[test]
fn functions_that_were_not_measured() {
    let source = "__global__ void k(float2* out) {
        cuComplex a = make_cuComplex(3, 4), product = cuCmulf(a, make_cuComplex(0, 2));
        out[0] = product;
        out[1] = cuCdivf(product, cuConjf(make_cuComplex(0, -2)));
        out[2] = {cuCabsf(a), (__fdiv_ru(1, 3) - __fdiv_rd(1, 3)) * (1 << 25)};
        out[3] = {__fadd_ru(1 << 24, 1), __fsub_rz(-(1 << 24), 3)};
        half two = __half_raw{0x4000};
        out[4] = {two, saturate(two)};
    }";
    let expected = [-8.0, 6.0, 3.0, 4.0, 5.0, 1.0, 16_777_218.0, -16_777_218.0, 2.0, 1.0];
    assert_eq!(values(&kernel(source, 1, 1).buffer("out", 5, "").run(), "out"), expected);
}

#[test]
fn a_files_own_reduce_is_not_hidden_by_the_librarys() {
    let source = "using namespace cooperative_groups;
    __device__ int reduce(thread_group group, int* scratch, int value) { return value + 100; }
    __global__ void k(int* out) {
        __shared__ int scratch[32];
        auto tile = tiled_partition<32>(this_thread_block());
        int own = reduce(tiled_partition(this_thread_block(), 16), scratch, 1);
        int sum = reduce(tile, (int)threadIdx.x, [](auto a, auto b) { return a + b; });
        if (threadIdx.x == 0) out[0] = own, out[1] = sum;
    }";
    let report = kernel(source, 1, 32).buffer("out", 2, "").run();
    assert_eq!(values(&report, "out"), [101.0, 496.0]);
}
