//! Programs that would never end are refused, and large honest ones are not.

use crate::{error, lower_with, optimised};

/// Unoptimised frames are several times the size of those in a release.
fn with_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

fn doubling(first: &str, each: &str) -> String {
    let step = |n: u32| each.replace("NEW", &n.to_string()).replace("OLD", &(n - 1).to_string());
    first.to_owned() + &(1..=40).map(step).collect::<String>()
}

#[test]
fn each_limit_is_named() {
    with_a_large_stack(|| {
        let calls =
            doubling("void f0(int* a) { ++*a; }", "void fNEW(int* a) { fOLD(a); fOLD(a); }");
        let structs = doubling("struct S0 { char c; };", "struct SNEW { SOLD a, b; };");
        let cases = [
            ("int f(int n) { return n ? f(n - 1) + 1 : 0; }", "*a = f(*a);", "recursion of `f`"),
            ("template <int N> int f() { return f<N + 1>(); }", "f<0>();", "recursion of `f`"),
            (
                "template <int N> struct S { enum { v = S<N + 1>::v }; };",
                "*a = S<0>::v;",
                "nested too deeply",
            ),
            ("template <class T> struct S : S<T*> {};", "S<int> s;", "nested too deeply"),
            ("struct S { S operator->() { return {}; } };", "S s; s->x;", "nested too deeply"),
            ("constexpr int f() { for (;;); }", "int b[f()];", "too many steps"),
            (&calls, "f40(a);", "too many instructions"),
            (&structs, "S40 s;", "too many bytes"),
            (&structs, "S20 s, t = s;", "too many scalars"),
            (
                "struct S { char c[1 << 30]; int last = 1; }; __device__ S s{};",
                "*a = s.last;",
                "too many bytes",
            ),
        ];
        for (before, body, cause) in cases {
            let (_, message) = error(&format!("{before} __global__ void k(int* a) {{ {body} }}"));
            assert!(message.contains(cause) && message.contains("limit"), "{body}: {message}");
        }
    });
}

#[test]
fn long_lists_of_parameters_and_of_unknown_names_are_cut_short() {
    let parameters: String = (0..5000).map(|n| format!("int p{n}, ")).collect();
    let errors =
        lower_with(&format!("__global__ void k({parameters} int* a) {{}}"), "k", &[]).unwrap_err();
    assert!(errors[0].message.contains("too many parameters"), "{}", errors[0].message);
    let uses: String = (0..5000).map(|n| format!("*a = U{n};")).collect();
    let errors =
        lower_with(&format!("__global__ void k(int* a) {{ {uses} }}"), "k", &[]).unwrap_err();
    assert_eq!((errors.len(), errors[0].undefined.as_deref()), (64, Some("U0")));
}

#[test]
fn deep_and_long_programs_of_a_real_size_are_lowered() {
    with_a_large_stack(|| {
        let text = format!(
            "template <int N> struct Sum {{ static constexpr int value = N + Sum<N - 1>::value; }};
            template <> struct Sum<0> {{ static constexpr int value = 0; }};
            constexpr int sum(int n) {{ return n ? n + sum(n - 1) : 0; }}
            constexpr int counted(int n) {{ int all = 0; while (n) all += n--; return all; }}
            __device__ float zeros[1 << 26] = {{0}};
            struct Planes {{ float x[1 << 22], y[1 << 22]; }};
            __global__ void k(int* a, Planes* planes) {{
                static_assert(Sum<100>::value == 5050 && sum(80) == 3240 && counted(4000) == 8002000);
                *a = {} planes->y[*a] + zeros[*a];
                {} *a = 0;
            }}",
            "a[1] + ".repeat(400),
            "if (*a == 1) ++*a; else ".repeat(200),
        );
        assert_eq!(optimised(&text, "k").variables[0].size(), 4 << 26);
    });
}
