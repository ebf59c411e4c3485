//! Where the scenario's options meet the host code.

use std::time::Instant;

use warplens_sim::{Kind, Origin, Scenario, Setting};

use crate::support::{Case, verdicts};

fn file(source: &str) -> Case {
    Case(Scenario::cuda(source))
}

#[test]
fn only_an_argument_that_overrides_the_host_drops_its_sizes() {
    let case = file(
        "__global__ void k(float* a, int n, int shift) { if (threadIdx.x < n) a[threadIdx.x + shift] = 1; }
        int main() { float* d; cudaMalloc(&d, 16 * sizeof(float)); k<<<1, 64>>>(d, 16, ask()); }",
    );
    for kept in [case.clone().arg("shift", 1), case.clone().arg("shift", 1).arg("n", 16)] {
        assert_eq!(verdicts(&kept.run()), [Kind::OutOfBounds]);
    }
    let report = case.clone().arg("n", 64).run();
    assert_eq!((verdicts(&report), report.arrays[0].bytes), (vec![], None));
    assert_eq!(report.launches[0].arguments[0].origin, Origin::Assumed);
    assert_eq!(verdicts(&case.arg("n", 64).buffer("a", 16, "").run()), [Kind::OutOfBounds]);
}

#[test]
fn an_argument_that_only_the_host_uses_sizes_the_launch_and_the_buffer() {
    let case = file(
        "__global__ void k(float* a) { a[blockIdx.x * 32 + threadIdx.x] = 1; }
        void go(int n) { float* d; cudaMalloc(&d, n * sizeof(float)); k<<<(n + 31) / 32, 32>>>(d); }",
    );
    let report = case.clone().arg("n", 70).run();
    assert_eq!((report.launches[0].grid[0], verdicts(&report)), (3, vec![Kind::OutOfBounds]));
    assert!(case.arg("m", 70).error().message.contains("`m`"));
}

/// Reading it again for each of 40 arguments would take 40 times as long.
#[test]
fn host_code_is_not_read_again_for_arguments_that_a_kernel_takes() {
    let names: Vec<String> = (0..40).map(|at| format!("p{at}")).collect();
    let source = format!(
        "__global__ void k(int {}) {{}} int twice(int n) {{ return n ? twice(n - 1) + twice(n - 1) : 1; }}
        int main() {{ twice(12); k<<<1, 1>>>(); }}",
        names.join(", int ")
    );
    let time = |case: &Case| {
        let start = Instant::now();
        case.run();
        start.elapsed()
    };
    let (none, all) = (file(&source), names.iter().fold(file(&source), |it, name| it.arg(name, 1)));
    assert!((0..3).any(|_| time(&all) < 10 * time(&none)));
}

#[test]
fn the_host_is_told_the_chosen_number_of_sms() {
    let case = file(
        "__global__ void k() {}
        int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); k<<<2 * p.multiProcessorCount, 32>>>(); }",
    );
    assert_eq!(case.run().launches[0].grid[0], 2 * 132);
    assert_eq!(case.with(|it| it.sms = Some(3)).run().launches[0].grid[0], 6);
}

#[test]
fn a_class_s_explicit_instance_gives_its_kernels_their_types() {
    let report = file(
        "template <bool, class A, class B> struct Pick { typedef A type; };
        typedef unsigned Row[8];
        template <class Real, class R> __global__ void k(Real* a, R* rows) { *a = rows[1][2]; }
        template <class Real> struct Job { void run(); };
        template <class Real> void Job<Real>::run() {
            typedef typename Pick<true, Row, int>::type Rows; Real* a; Rows* rows; k<<<1, 1>>>(a, rows);
        }
        template class Job<double>;",
    )
    .run();
    assert_eq!(Vec::from_iter(report.sites.iter().map(|it| it.width).filter(|&it| it == 8)), [8]);
}

#[test]
fn a_group_s_rank_does_not_make_the_assumed_block_a_cube() {
    let source = "__global__ void k(int* a) { a[cooperative_groups::this_grid().thread_rank()] = threadIdx.x; }";
    assert_eq!(file(source).run().launches[0].block, [256, 1, 1]);
}

#[test]
fn assumed_sizes_are_small_enough_to_multiply() {
    let report = file(
        "__global__ void k(float* a, int N, int C, int H, int W) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < N * C * H * W) a[i] = 1;
        }",
    )
    .run();
    assert_eq!(report.sites[0].figures.requests, 4 * 256 / 32);
}

#[test]
fn a_launch_gives_template_arguments_by_alias_tag_and_function() {
    let report = file(
        "#include <type_traits>
        template <class T> using In = const T* __restrict__;
        __device__ int one() { return 1; }
        template <class T> __global__ void typed(In<T> a) { a[0]; }
        template <bool On> __global__ void tagged(std::bool_constant<On>) {}
        template <int N> __global__ void sized() {}
        template <int F()> __global__ void calling() { F(); }
        template <int F()> void call() { calling<F><<<1, 1>>>(); }
        int main() {
            double* d; cudaMalloc(&d, 8); typed<<<1, 1>>>(d);
            tagged<<<1, 1>>>(std::bool_constant<true>{});
            auto launch = [](auto size) { sized<size.value><<<1, size.value>>>(); };
            launch(std::integral_constant<int, 64>{});
            call<one>();
        }",
    )
    .run();
    let kernels = Vec::from_iter(report.launches.iter().map(|launch| &*launch.kernel));
    assert_eq!(kernels, ["typed<double>", "tagged<true>", "sized<64>", "calling<one>"]);
    assert_eq!(report.launches[2].block, [64, 1, 1]);
}

#[test]
fn a_pytorch_extension_runs_on_floats_unless_told_otherwise() {
    let case = file(
        "template <typename scalar_t> __global__ void k(scalar_t* x) { x[threadIdx.x] = 1; }
        void go(torch::Tensor x) {
            AT_DISPATCH_FLOATING_TYPES(x.type(), \"go\", ([&] { k<scalar_t><<<2, 64>>>(x.data_ptr<scalar_t>()); }));
        }",
    );
    let report = case.run();
    assert_eq!((&*report.launches[0].kernel, report.launches[0].block), ("k<float>", [64, 1, 1]));
    assert!(report.findings.iter().any(|it| it.message.contains("assumed to be `float`")));
    let chosen = case.cuda(|file| file.defines.push(Setting::new("scalar_t", "double")));
    assert_eq!(chosen.run().sites[0].width, 8);
}
