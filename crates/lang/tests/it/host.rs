//! Expected launches are worked out by hand from what the C++ would do.

use warplens_lang::{HostArgument, HostBuffer, HostLaunch, HostPlan, Options, Unit};
use warplens_source::Sources;

const KERNELS: &str = "
    __global__ void k(float* a, int n) {}
    __global__ void two(float* a, float* b) {}
    template <class T, int N = 1> __global__ void t(T* a) {}\n";

fn plan_with(text: &str, given: &[(String, i64)], wanted: Option<&str>) -> HostPlan {
    let mut sources = Sources::default();
    sources.add("main.cu", &format!("{KERNELS}{text}"));
    let options = Options { compute_capability: 90, ..Options::default() };
    Unit::parse(&sources, &options).unwrap().host_plan(given, wanted)
}

fn fill_of(buffer: &HostBuffer) -> Option<String> {
    let contents = buffer.contents.as_ref().filter(|_| !buffer.has_unknown_values)?;
    Some(contents.describe(buffer.element.as_ref()?, buffer.bytes))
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
        HostArgument::Map(map) => format!("a map of {}", plan.buffers[map.buffer].name),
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
    let launch = |launch: &HostLaunch| {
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
    assert_eq!(fill_of(&plan.buffers[0]).as_deref(), expected, "for {statements}");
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
        &["t<double,32><<<2,64>>>(d:1024)", "t<double,1><<<1,1>>>(d:1024)", "k<<<2,3>>>(0,4)"],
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
    check(
        "int main() { for (int i = 0; i < 100; i++) k<<<1, 1>>>(a, 0); }",
        &["k<<<1,1>>>(a,0)"; 100],
    );
    for (header, count) in
        [("for (int i = 0; i < 1000; i++)", 1), ("while (true)", 8), ("while (unknown())", 1)]
    {
        let plan = plan(&format!("int main() {{ {header} k<<<1, 1>>>(a, 0); }}"));
        assert_eq!((plan.launches.len(), plan.notes.len()), (count, 1), "{header}");
        assert!(plan.has_launches_left_out);
    }
}

#[test]
fn what_cannot_be_known_is_left_open() {
    for statements in [
        "for (long i = 0; i < 1l << 40; i++) n = n * 3 + 1;",
        "while (more()) n++;",
        "scanf(\"%d\", &n);",
        "std::cin >> n;",
        "n = ask() ? 3 : 4;",
        "n += Unknown(3).size();",
        "n = sizeof(Unknown);",
        "for (auto x : unknown) n++;",
        "each(all, [&](int x) { n++; });",
        "std::vector<int> v; while (more()) v.push_back(1); n = v.size();",
    ] {
        let plan = plan(&format!("int main() {{ int n = 0; {statements} k<<<1, 1>>>(a, n); }}"));
        assert_eq!(launches(&plan), ["k<<<1,1>>>(a,?)"], "{statements}");
    }
}

#[test]
fn what_a_kernel_may_have_written_is_never_guessed() {
    check(
        "int main() { int n = 0, *d; cudaMalloc(&d, 4); cudaMemset(d, 0, 4); t<<<1, 1>>>(d);
            cudaMemcpy(&n, d, 4, cudaMemcpyDeviceToHost); if (n > 0) n = 1; else n = 2; k<<<1, 1>>>(0, n); }",
        &["t<int,1><<<1,1>>>(d:4)", "k<<<1,1>>>(0,?)"],
    );
}

#[test]
fn only_a_guess_that_reaches_a_launch_is_made_and_told() {
    let plan = plan(
        "int size() { if (is_large()) return 9; return 3; }
        int main() { int n = 1, other = 0;
            if (has_flag()) n = 2;
            if (is_verbose()) other = 1;
            k<<<size(), 1>>>(a, n); }",
    );
    assert_eq!(launches(&plan), ["k<<<3,1>>>(a,1)"]);
    assert_eq!(plan.notes.len(), 2);
}

#[test]
fn a_guess_never_gives_an_empty_launch() {
    check(
        "int main() { int n = 0; if (has_input()) n = 64; k<<<n, 32>>>(a, 0); }",
        &["k<<<?,32>>>(a,0)"],
    );
    check("int main() { int n = 0; k<<<n, 32>>>(a, 0); }", &["k<<<0,32>>>(a,0)"]);
}

#[test]
fn the_turns_of_a_cut_loop_still_count() {
    check(
        "int main() { int n = 0; for (int i = 0; i < 1000; i++, n += 2) k<<<1, 1>>>(a, 0); k<<<2, 1>>>(a, n); }",
        &["k<<<1,1>>>(a,0)", "k<<<2,1>>>(a,2000)"],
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
    check_fill("for (int i = 2; i < 19; i++) h[i] = 1;", Some("i >= 2 && i < 19 ? 1.0f : 0"));
    check_fill(
        "for (int c = 0; c < 16; c++) for (int r = 0; r < 4; r++) h[r * 16 + c] = r - c;",
        Some("(i / 16) - (i % 16)"),
    );
    check_fill("for (int i = 63; i >= 0; i--) h[i] = 2 * i;", Some("2 * i"));
    check_fill("int n = 5; for (float* p = h; p != h + 64;) *p++ = n++;", Some("i + 5"));
    check_fill("for (int i = 0; i < 64; i++) h[i] = rand() % 10;", Some("rand() % 10"));
    check_fill("memset(h, 0, 256); h[3] = 2;", Some("i == 3 ? 2.0f : 0"));
    check_fill(
        "h[0] = 1; for (int i = 1; i < 64; i++) h[i] = h[i - 1] * 2;",
        Some("{1.0f, 2.0f, 4.0f, 8.0f, 16.0f, 32.0f, 64.0f, 128.0f, ...}"),
    );
    check_fill("memset(h, 0, 256); fread(h, 4, 64, file);", None);
}

#[test]
fn overwriting_a_buffer_between_launches_starts_a_new_one() {
    let plan = plan(
        "int main() { float* d; cudaMalloc(&d, 4); k<<<1,1>>>(d, 0); cudaMemset(d, 0, 4); k<<<1,1>>>(d, 1); }",
    );
    assert_eq!(launches(&plan), ["k<<<1,1>>>(d#1:4,0)", "k<<<1,1>>>(d:4,1)"]);
    assert_eq!(fill_of(&plan.buffers[1]).as_deref(), Some("0"));
}

#[test]
fn what_a_kernel_only_read_is_still_the_hosts() {
    let plan = plan(
        "__global__ void r(const int* a) {}
        int main() { int h[64] = {}, *d; cudaMalloc(&d, 256);
            for (int i = 0; i < 2; i++) { cudaMemcpy(d, h, 256, cudaMemcpyHostToDevice); r<<<1, 1>>>(d); }
            cudaMemset(d + 1, 1, 4); r<<<1, 1>>>(d);
            load(d); r<<<1, 1>>>(d); }",
    );
    assert_eq!(
        launches(&plan),
        ["d#1", "d#1", "d#2", "d"].map(|it| format!("r<<<1,1>>>({it}:256)"))
    );
    assert_eq!(plan.buffers[1].contents.as_ref().unwrap().bits(4, 4), 0x0101_0101);
    assert!(plan.buffers[2].has_unknown_values);
}

#[test]
fn symbols_and_textures() {
    let plan = plan(
        "__constant__ int table[2]; texture<float, 1> tex; __global__ void fetch(cudaTextureObject_t) {}
        int main() { int h[] = {4, 5}; cudaMemcpyToSymbol(table, h, sizeof h);
            float* d; cudaMalloc(&d, 8); cudaBindTexture(0, tex, d, 8);
            cudaResourceDesc r = {}; r.res.linear.devPtr = d;
            cudaTextureObject_t object; cudaCreateTextureObject(&object, &r, &s, 0); fetch<<<1, 1>>>(object); }",
    );
    assert_eq!(launches(&plan), ["fetch<<<1,1>>>(.texels=d:8)"]);
    assert_eq!(
        (&*plan.buffers[1].name, fill_of(&plan.buffers[1]).as_deref()),
        ("table", Some("{4, 5}"))
    );
    assert_eq!(plan.buffers[0].textures, ["tex"]);
}

#[test]
fn endless_host_code_ends() {
    check(
        "int f(int n) { return f(n + 1); } int main() { f(0); k<<<1, 1>>>(a, 0); for (;;) {} }",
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
    check_fill("std::generate(h, h + 64, [n = 0]() mutable { return n++; });", Some("i"));
}

#[test]
fn a_copy_of_a_vector_is_a_buffer_of_its_own() {
    let copies = [
        "thrust::device_vector<float> a = h, b = h;",
        "thrust::device_vector<float> a(h), b(h.begin(), h.end());",
        "thrust::device_vector<float> a(99), b; a = h; b = h;",
        "thrust::device_vector<float> a(99); thrust::copy(h.begin(), h.end(), a.begin()); auto b = a;",
    ];
    for copy in copies {
        let plan = plan(&format!(
            "int main() {{ std::vector<float> h(99, 2); {copy} two<<<1, 1>>>(&a[0], &b[0]); }}"
        ));
        assert_eq!(launches(&plan), ["two<<<1,1>>>(a:396,b:396)"], "{copy}");
        assert!(plan.buffers.iter().all(|it| fill_of(it).as_deref() == Some("2.0f")), "{copy}");
    }
    check(
        "int main() { std::vector<double> h(9); thrust::device_vector<float> a(9), b = h;
            float* p = a.data().get(); a = h; two<<<1, 1>>>(p, &a[0]); k<<<1, 1>>>(&b[0], 0); }",
        &["two<<<1,1>>>(a:36,a:36)", "k<<<1,1>>>(b:36,0)"],
    );
    check(
        "using namespace std; vector<int> sizes() { vector<int> all = {3, 5}; return all; }
        int main() { vector<int> moved = sizes(); k<<<moved[1], 1>>>(0, 0); }",
        &["k<<<5,1>>>(0,0)"],
    );
    check(
        "using namespace std; void each(vector<int> sizes) { for (int n : sizes) k<<<n, 1>>>(0, 0); }
        int main() { vector<int> sizes = {3, 5}; each(sizes); }",
        &["k<<<3,1>>>(0,0)", "k<<<5,1>>>(0,0)"],
    );
    check(
        "int main() { std::vector<int> v; load(v); k<<<v.size(), 1>>>(0, 0); }",
        &["k<<<?,1>>>(0,0)"],
    );
}

#[test]
fn alias_templates_stand_for_their_types() {
    check(
        "template <class T> using Device = thrust::device_vector<T>;
        template <class T = short> using Pointer = T*;
        int main() { Device<double> v(5); Pointer<> p; cudaMalloc(&p, 3 * sizeof *p);
            t<<<1, 1>>>(v.data().get()); t<<<1, 1>>>(p + 1); }",
        &["t<double,1><<<1,1>>>(v:40)", "t<short,1><<<1,1>>>(p:6+2)"],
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
