//! Expected launches are worked out by hand from what the C++ would do.

use alloc::{format, string::String, vec::Vec};

use warplens_source::Sources;
use warplens_syntax::{Options, ast};

use super::{HostArgument, HostPlan, Oracle};
use crate::library::HEADERS;

const KERNELS: &str = "typedef unsigned long size_t; typedef unsigned char uint8_t;
    __global__ void k(float* a, int n) {}
    __global__ void two(float* a, float* b) {}
    template <class T, int N = 1> __global__ void t(T* a) {}\n";

struct Silent;

impl Oracle for Silent {
    fn size_of(&mut self, _: &ast::Type) -> Option<u64> {
        None
    }

    fn constant(&mut self, _: &ast::Expr) -> Option<i64> {
        None
    }
}

fn plan_with(text: &str, given: &[(String, i64)], wanted: Option<&str>) -> HostPlan {
    let mut sources = Sources::default();
    sources.add("main.cu", &format!("{KERNELS}{text}"));
    super::infer(
        &warplens_syntax::parse(&sources, Options { defines: &[], built_ins: HEADERS }).unwrap(),
        &mut Silent,
        given,
        wanted,
    )
}

fn plan(text: &str) -> HostPlan {
    plan_with(text, &[], None)
}

fn describe(plan: &HostPlan, argument: &HostArgument) -> String {
    match argument {
        HostArgument::Integer(value) => format!("{value}"),
        HostArgument::Float(value) => format!("{value:?}"),
        HostArgument::Buffer { buffer, byte_offset } => {
            let buffer = &plan.buffers[*buffer];
            let bytes = buffer.bytes.map(|bytes| format!(":{bytes}")).unwrap_or_default();
            let offset = if *byte_offset == 0 { String::new() } else { format!("+{byte_offset}") };
            format!("{}{bytes}{offset}", buffer.name)
        }
        HostArgument::Fields(all) => {
            all.iter().map(|(name, value)| format!("{name}={}", describe(plan, value))).collect()
        }
    }
}

fn launches(plan: &HostPlan) -> Vec<String> {
    let extent = |extent: Option<[u32; 3]>| match extent {
        Some([x, 1, 1]) => format!("{x}"),
        Some([x, y, z]) => format!("{x}x{y}x{z}"),
        None => "?".into(),
    };
    let launch = |launch: &super::HostLaunch| {
        let each = |argument: &Option<_>| {
            argument.as_ref().map_or("?".into(), |known| describe(plan, known))
        };
        let arguments: Vec<_> = launch.arguments.iter().map(each).collect();
        format!(
            "{}<<<{},{}>>>({})",
            launch.kernel,
            extent(launch.grid),
            extent(launch.block),
            arguments.join(",")
        )
    };
    plan.launches.iter().map(launch).collect()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(launches(&plan(text)), expected);
}

/// Checks what a buffer of 64 floats holds after it is copied from `h`.
#[track_caller]
fn check_fill(statements: &str, expected: Option<&str>) {
    let plan = plan(&format!(
        "int main() {{ float *h = new float[64], *d; cudaMalloc(&d, 256); {statements}
         cudaMemcpy(d, h, 256, cudaMemcpyHostToDevice); k<<<1, 64>>>(d, 0); }}"
    ));
    assert_eq!(plan.buffers[0].fill.as_deref(), expected, "for {statements}");
}

#[test]
fn follows_constants_helpers_and_checking_macros() {
    check(
        "#define CHECK(call) do { int e = call; if (e != cudaSuccess) return 1; } while (0)
        const int SIDE = 1 << 7;
        int up(int a, int b) { return a % b ? a / b + 1 : a / b; }
        int main(int argc, char** argv) {
            int n = SIDE - 28;
            if (argc > 1) n = atoi(argv[1]);
            std::cout << thrust::anything(n) << std::endl;
            this is not C++;
            float* d;
            CHECK(cudaMalloc((void**)&d, n * n * sizeof(*d)));
            dim3 block(32, 8), grid;
            grid.x = up(n, block.x);
            grid.y = ceil(n / 8.0);
            k<<<grid, block>>>(d + 3, n);
        }",
        &["k<<<4x13x1,32x8x1>>>(d:40000+12,100)"],
    );
}

#[test]
fn follows_templates_lambdas_and_kernel_pointers() {
    check(
        "template <class T, int B> void run(int n) { T* d; cudaMalloc(&d, n * sizeof(T)); t<T, B / 2><<<n / B, B>>>(d); t<<<1, 1>>>(d); }
        template <class F> void time(F f) { f(); }
        int main() { run<double, 64>(128); auto p = k; time([&] { p<<<2, 3>>>(nullptr, 4); }); }",
        &["t<double,32><<<2,64>>>(d:1024)", "t<double><<<1,1>>>(d:1024)", "k<<<2,3>>>(0,4)"],
    );
}

#[test]
fn a_lambda_keeps_what_it_captured_by_value() {
    check(
        "int main() { int n = 3, m = 3; dim3 block(8);
            auto f = [=, &m, own = n + 1] { k<<<n, block>>>(a, m); k<<<own, 1>>>(a, 0); };
            n = m = block.x = 5; f(); }",
        &["k<<<3,8>>>(a,5)", "k<<<4,1>>>(a,0)"],
    );
}

#[test]
fn an_unknown_function_calls_its_lambda() {
    check("void f() { DISPATCH(type, [&] { k<<<2, 3>>>(a, 4); }); }", &["k<<<2,3>>>(a,4)"]);
}

#[test]
fn a_wrapper_that_nothing_calls_takes_given_values() {
    let text = "void wrap(float* x, int n) { k<<<(n + 255) / 256, 256>>>(x, n); }";
    check(text, &["k<<<?,256>>>(x,?)"]);
    assert_eq!(launches(&plan_with(text, &[("n".into(), 1000)], None)), ["k<<<4,256>>>(x,1000)"]);
}

#[test]
fn a_pasted_launch_block_shares_its_undeclared_buffers() {
    let plan = plan(
        "dim3 block(WARPSIZE, 4);\nk<<<32, block, 0, stream>>>(data, 1);\nk<<<BLOCKS, 1>>>(data, n);",
    );
    assert_eq!(launches(&plan), ["k<<<32,32x4x1>>>(data,1)", "k<<<?,1>>>(data,?)"]);
    assert_eq!(plan.buffers.len(), 1);
    let undefined: Vec<_> = plan.notes.iter().map(|note| note.undefined.as_deref()).collect();
    assert_eq!(undefined, [None, Some("BLOCKS")]);
}

#[test]
fn short_loops_are_followed_and_timing_loops_cut() {
    check(
        "int main() { float *a, *b; for (int n = 4096; n > 1; n /= 64) { two<<<n / 64, 64>>>(a, b); std::swap(a, b); } }",
        &["two<<<64,64>>>(a,b)", "two<<<1,64>>>(b,a)"],
    );
    check("int main() { for (int i = 0; i < 2; i++) k<<<1, 1>>>(a, 0); }", &["k<<<1,1>>>(a,0)"; 2]);
    for (header, count) in
        [("for (int i = 0; i < 100; i++)", 1), ("while (true)", 8), ("while (unknown())", 1)]
    {
        let plan = plan(&format!("int main() {{ {header} k<<<1, 1>>>(a, 0); }}"));
        assert_eq!((plan.launches.len(), plan.notes.len()), (count, 1), "{header}");
    }
}

#[test]
fn what_a_long_loop_changes_is_unknown() {
    check(
        "int main() { int n = 0; for (int i = 0; i < 1000; i++) n += i; k<<<1, 1>>>(a, n); }",
        &["k<<<1,1>>>(a,?)"],
    );
    check(
        "int main() { int n = 1; while (n < 100) n *= 2; k<<<1, n>>>(a, 0); }",
        &["k<<<1,128>>>(a,0)"],
    );
}

#[test]
fn structs_pitches_and_cooperative_launches() {
    check(
        "struct M { int w; float* p; }; __global__ void s(M m) {}
        int main() { M m = {5}; size_t pitch; cudaMallocPitch(&m.p, &pitch, 20, 3); s<<<1, 1>>>(m);
            void* list[] = {&m.p, &pitch}; cudaLaunchCooperativeKernel((void*)k, 2, dim3(4), list); }",
        &["s<<<1,1>>>(.w=5.p=m.p:1536)", "k<<<2,4>>>(m.p:1536,512)"],
    );
}

#[test]
fn fills_come_from_loops_and_elements() {
    check_fill("for (int i = 0; i < 64; i++) h[i] = 1.5f;", Some("1.5f"));
    check_fill("for (int i = 0; i < 64; i++) h[i] = i % 4;", Some("i % 4"));
    check_fill("for (int i = 2; i < 19; i++) h[i] = 1;", Some("i >= 2 && (i - 2) < 17 ? 1.0f : 0"));
    check_fill(
        "for (int c = 0; c < 16; c++) for (int r = 0; r < 4; r++) h[r * 16 + c] = r - c;",
        Some("(i / 16) - (i % 16)"),
    );
    check_fill("int g[64]; for (int i = 0; i < 64; i++) { g[i] = 7; h[i] = 2; }", Some("2.0f"));
    check_fill(
        "for (int i = 0; i < 32; i++) { h[i] = 1; h[i + 32] = 2; }",
        Some("i >= 32 ? 2.0f : (i < 32 ? 1.0f : 0)"),
    );
    check_fill("memset(h, 0, 256); h[3] = 2;", Some("i < 3 ? 0 : (i < 4 ? 2.0f : 0)"));
}

#[test]
fn fills_that_depend_on_order_are_unknown() {
    check_fill("int n = 0; for (int i = 0; i < 64; i++) h[i] = n++;", None);
    check_fill("h[0] = 1; for (int i = 1; i < 64; i++) h[i] = h[i - 1] * 2;", None);
    check_fill("memset(h, 0, 256); fread(h, 4, 64, file);", None);
    check_fill("for (int i = 0; i < 100; i++) { if (i == 64) break; h[i] = 1; }", None);
    check_fill("for (int i = 0; i < 99; i++) { h[i] = 1; i++; }", None);
    check_fill("int n = 99; for (int i = 0; i < n; i++) { h[i] = 1; n--; }", None);
    check_fill(
        "memset(h, 0, 256); for (int i = 0; i < 99; i++) switch (i % 2) { case 0: h[i] = 1; }",
        None,
    );
    check_fill("for (int i = 0; i < 99; i++) { static int n = 0; h[i] = n++; }", None);
    check_fill("for (int i = 0; i < 99; i++) i % 2 && (h[i] = 1);", None);
    check_fill("for (int i = 0; i < 99; i++) i % 2 ? h[i] = 1 : h[i] = 2;", None);
    check_fill("for (int i = 0; i < 63; i++) { h[i] = 1; h[i + 1] = 2; }", None);
    check_fill("for (int i = 0; i < 64; i++) { h[0] = 5; h[i] = 2; }", None);
    let counted = "for (int i = 0; i < 99; i++) h[i] = i;";
    check_fill(&format!("{counted} int& r = h[3]; r = 0;"), None);
    check_fill(&format!("{counted} std::swap(h[1], h[2]);"), None);
    let shuffle = "for (int i = 1; i < 99; i++) std::swap(h[i], h[rand() % i]);";
    check_fill(&format!("{counted} {shuffle}"), None);
}

#[test]
fn variables_keep_what_calls_and_loops_do_to_them() {
    let next = "int next() { static int n = 0; return ++n; }";
    check(
        &format!("{next} int main() {{ next(); k<<<next(), 1>>>(0, 0); }}"),
        &["k<<<2,1>>>(0,0)"],
    );
    check(
        "int main() { int i; for (i = 0; i < 99; i++) if (i == 7) break; k<<<i, 1>>>(0, 0); }",
        &["k<<<?,1>>>(0,0)"],
    );
    let fill = |before: &str, statements: &str| {
        plan(&format!("{before} int main() {{ int h[64]; {statements} t<<<1, 1>>>(h); }}"))
            .buffers
            .remove(0)
            .fill
    };
    assert_eq!(fill("int seed = 1;", "for (int i = 0; i < 64; i++) h[i] = seed++;"), None);
    let halves = fill("", "for (int i = 0; i < 64; i++) h[i] = i * 0.5f;");
    assert_eq!(halves.as_deref(), Some("(int)((float)i * 0.5f)"));
}

#[test]
fn overwriting_a_buffer_between_launches_starts_a_new_one() {
    let plan = plan(
        "int main() { float* d; cudaMalloc(&d, 4); k<<<1,1>>>(d, 0); cudaMemset(d, 0, 4); k<<<1,1>>>(d, 1); }",
    );
    assert_eq!(launches(&plan), ["k<<<1,1>>>(d#1:4,0)", "k<<<1,1>>>(d:4,1)"]);
    assert_eq!(plan.buffers[1].fill.as_deref(), Some("0"));
}

#[test]
fn symbols_and_textures() {
    let plan = plan(
        "__constant__ int table[2]; texture<float, 1> tex;
        int main() { int h[] = {4, 5}; cudaMemcpyToSymbol(table, h, sizeof h);
            float* d; cudaMalloc(&d, 8); cudaBindTexture(0, tex, d, 8);
            cudaResourceDesc r = {}; r.res.linear.devPtr = d;
            unsigned long long object; cudaCreateTextureObject(&object, &r, &t, 0); k<<<1, 1>>>(0, object); }",
    );
    assert_eq!(launches(&plan), ["k<<<1,1>>>(0,d:8)"]);
    assert_eq!(
        (&*plan.buffers[0].name, plan.buffers[0].fill.as_deref()),
        ("table", Some("i < 1 ? 4 : 5"))
    );
    assert_eq!(plan.buffers[1].textures, ["tex"]);
}

#[test]
fn endless_host_code_ends() {
    check(
        "int f(int n) { return f(n + 1); } int main() { f(0); for (;;) {} k<<<1, 1>>>(a, 0); }",
        &["k<<<1,1>>>(a,0)"],
    );
}

#[test]
fn input_and_device_properties_can_be_given() {
    let text = "int main(int argc, char** argv) { if (argc != 2) return 1;
        int n = atoi(argv[1]), m = 0, sms; std::cin >> m; cudaDeviceProp p;
        cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
        k<<<sms + p.multiProcessorCount, n>>>(a, m); }";
    let given = [("n".into(), 64), (".multiProcessorCount".into(), 10)];
    assert_eq!(launches(&plan_with(text, &given, None)), ["k<<<20,64>>>(a,?)"]);
}

#[test]
fn a_wanted_kernel_is_reached_through_its_wrapper() {
    let text = "template <class T> void run(int which, T* p) {
            switch (which) { case 0: k<<<1, 1>>>(0, 0); break; case 1: t<T, 4><<<2, 8>>>(p); } }
        template void run<short>(int, short*);";
    assert_eq!(launches(&plan_with(text, &[], Some("t"))), ["t<short,4><<<2,8>>>(p)"]);
}

#[test]
fn fills_come_from_the_standard_algorithms() {
    check_fill("std::fill_n(h, 64, 3);", Some("3.0f"));
    check_fill("std::iota(h, h + 64, 1);", Some("i + 1"));
    check_fill("std::generate(h, h + 64, [] { return 7; });", Some("7.0f"));
    check_fill("int n = 0; std::generate(h, h + 64, [&] { return n++; });", None);
    check_fill("std::generate(h, h + 64, [n = 0]() mutable { return n++; });", None);
}

#[test]
fn fills_come_from_ranges() {
    let fill = |statements: &str| {
        let text = format!("int main() {{ {statements} t<<<1, 1>>>(&h[0]); }}");
        plan(&text).buffers.remove(0).fill
    };
    let vector = "std::vector<int> h(99);";
    assert_eq!(fill(&format!("{vector} for (auto& x : h) x = 2.5;")).as_deref(), Some("2"));
    let generated = fill(&format!("{vector} generate(begin(h), end(h), [] {{ return 3; }});"));
    assert_eq!(generated.as_deref(), Some("3"));
    assert_eq!(fill(&format!("{vector} int n = 0; for (auto& x : h) x = n++;")), None);
    assert_eq!(fill(&format!("{vector} for (auto& x : h) {{ if (ask()) break; x = 1; }}")), None);
    assert_eq!(fill("std::vector<int> h(4, 2); h.resize(8);"), None);
    assert_eq!(fill("std::vector<int> h; h.resize(8, 2);").as_deref(), Some("2"));
    let by_value = "std::vector<int> h(8, 2); [](std::vector<int> own) { own[0] = 7; }(h);";
    assert_eq!(fill(by_value).as_deref(), Some("2"));
    assert_eq!(fill("int h[9][9]; for (auto& x : h[0]) x = 1;"), None);
}

#[test]
fn a_copy_of_a_vector_is_a_buffer_of_its_own() {
    let copies = [
        "device_vector<float> a = h, b = h;",
        "device_vector<float> a(h), b(h.begin(), h.end());",
        "device_vector<float> a(99), b; a = h; b = h;",
        "device_vector<float> a(99); thrust::copy(h.begin(), h.end(), a.begin()); auto b = a;",
    ];
    for copy in copies {
        let plan = plan(&format!(
            "int main() {{ std::vector<float> h(99, 2); {copy} two<<<1, 1>>>(&a[0], &b[0]); }}"
        ));
        assert_eq!(launches(&plan), ["two<<<1,1>>>(a:396,b:396)"], "{copy}");
        assert!(plan.buffers.iter().all(|it| it.fill.as_deref() == Some("2.0f")), "{copy}");
    }
    check(
        "int main() { vector<double> h(9); device_vector<float> a(9), b = h;
            float* p = a.data().get(); a = h; two<<<1, 1>>>(p, &a[0]); k<<<1, 1>>>(&b[0], 0); }",
        &["two<<<1,1>>>(a:36,a:36)", "k<<<1,1>>>(b:36,0)"],
    );
    check(
        "vector<int> sizes() { vector<int> all = {3, 5}; return all; }
        int main() { vector<int> moved = sizes(); k<<<moved[1], 1>>>(0, 0); }",
        &["k<<<5,1>>>(0,0)"],
    );
    check(
        "void each(vector<int> sizes) { for (int n : sizes) k<<<n, 1>>>(0, 0); }
        int main() { vector<int> sizes = {3, 5}; each(sizes); }",
        &["k<<<3,1>>>(0,0)", "k<<<5,1>>>(0,0)"],
    );
    check("int main() { vector<int> v; load(v); k<<<v.size(), 1>>>(0, 0); }", &["k<<<?,1>>>(0,0)"]);
}

#[test]
fn alias_templates_stand_for_their_types() {
    check(
        "template <class T> using Device = thrust::device_vector<T>;
        template <class T = short> using Pointer = T*;
        int main() { Device<double> v(5); Pointer<> p; cudaMalloc(&p, 3 * sizeof *p);
            t<<<1, 1>>>(v.data().get()); t<<<1, 1>>>(p + 1); }",
        &["t<double><<<1,1>>>(v:40)", "t<short><<<1,1>>>(p:6+2)"],
    );
}

#[test]
fn a_wanted_kernel_is_reached_from_main_by_another_case() {
    let choices = [
        "switch (which) { case 0: { k<<<1, 1>>>(p, n); break; } case 1: two<<<n / 8, 8>>>(p, p); }",
        "switch (which) { case 0: return; case 1: two<<<n / 8, 8>>>(p, p); }",
        "switch (which) { case 1: two<<<n / 8, 8>>>(p, p); }",
        "if (which == 0) k<<<1, 1>>>(p, n); else if (which == 1) two<<<n / 8, 8>>>(p, p);",
    ];
    for choice in choices {
        let text = format!(
            "void run(int which, float* p, int n) {{ {choice} }}
            int main() {{ float* d; cudaMalloc(&d, 320); run(0, d, 80); }}"
        );
        let plan = plan_with(&text, &[], Some("two"));
        assert_eq!(launches(&plan), ["two<<<10,8>>>(d:320,d:320)"], "{choice}");
        assert!(plan.notes.iter().any(|note| note.message.contains("another way")), "{choice}");
        let resized = plan_with(&text, &[("n".into(), 800)], Some("two"));
        assert_eq!(launches(&resized), ["two<<<100,8>>>(d,d)"], "{choice}");
    }
}

#[test]
fn an_undeclared_buffer_is_known_through_casts_and_accessors() {
    let text = "two<<<1, 1>>>((float*)v + 1, &v[2]); two<<<1, 1>>>(v.data(), v.data_ptr<float>());";
    check(text, &["two<<<1,1>>>(v+4,v+8)", "two<<<1,1>>>(v,v)"]);
}
