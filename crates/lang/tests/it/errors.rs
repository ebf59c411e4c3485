//! What is refused, and where.

use crate::{error, lower_with, optimised};

#[test]
fn what_would_differ_from_nvcc_is_refused() {
    let before = "struct Itself { int x, *p; __device__ Itself() : p(&x) {} };
        struct Holder { Itself inner; __device__ Holder() : inner(Itself()) {} };
        struct View { const int& x; };
        struct Listed { __device__ Listed(std::initializer_list<int>); __device__ Listed(int, int) {} };
        typedef struct { float x, y, z; } Loose __attribute__((aligned(16)));
        struct Tight { [[no_unique_address]] View v; }; __device__ void gone(int) = delete;";
    let cases = [
        ("{ int n = n + 1; }", "n", "`n` in its own initialiser"),
        ("auto f = [n] {}; n = sizeof f;", "sizeof f", "the size of a lambda"),
        ("Holder h;", "Itself()", "a temporary that points into itself"),
        ("int m = 0; View v{n ? n : m};", "n ? n : m", "a member that is a reference"),
        ("Listed l{1, 2};", "{1, 2}", "`std::initializer_list`"),
        ("auto l = {1};", "{1}", "`std::initializer_list`"),
        ("Loose l;", "16", "aligns 12 bytes to 16"),
        ("Tight t;", "no_unique_address", "`no_unique_address` is not supported"),
        ("long double wide[2];", "wide", "`long double` in memory"),
        ("gone(n);", "gone(n)", "may not be called"),
    ];
    for (statement, place, cause) in cases {
        let text = format!("{before} __global__ void k(int n) {{ {statement} }}");
        let (found, message) = error(&text);
        assert!(found == place && message.contains(cause), "{statement}: `{found}`: {message}");
    }
}

#[test]
fn an_error_names_its_place_and_its_cause() {
    let before = "int host = 1; struct S { int x; }; struct V { virtual int f(); }; struct Open;
        __device__ int declared(int); __device__ int two(int, int) { return 0; }
        __device__ int (*hook)(int); extern const int ELSEWHERE; __device__ float array[2]; struct Itself { Itself inner; };
        template <int N> struct Checked { static_assert(N > 0, \"N is too small\"); };
        __device__ int broken() { return 1 +; } __device__ float* address = array;";
    let cases = [
        ("b[0] = 1;", "b", "unknown name `b`"),
        ("sum = 1;", "sum", "unknown name `sum`"),
        ("nothing(a.b);", "nothing", "unknown name `nothing`"),
        ("thrust::sort(a);", "thrust::sort", "unknown name `thrust::sort`"),
        ("Missing m;", "Missing", "unknown name `Missing`"),
        ("a[0] = host;", "host", "host variable"),
        ("a[1.5f] = 0;", "1.5f", "an index must be an integer"),
        ("n[0] = 0;", "n", "needs an array or a pointer"),
        ("a[0] % 2;", "a[0] % 2", "no `%` for `(float, int)`"),
        ("int* p = a;", "a", "cannot convert `float*` to `int*`"),
        ("const int c = 1; c = 2;", "c", "`const int`"),
        ("n + 1 = 2;", "n + 1", "cannot be assigned"),
        ("S s; s.y = 1;", "s.y", "`S` has no member `y`"),
        ("S s = {1, 2};", "2", "too many values"),
        ("two(1);", "two(1)", "no `two` takes the arguments `(int)`"),
        ("declared(1);", "declared(1)", "declared but not defined"),
        ("Open o;", "o", "declared but not defined"),
        ("Itself i;", "Itself inner", "cannot contain itself"),
        ("broken();", ";", "expected an expression"),
        ("__shared__ float s[n];", "n", "must be a constant"),
        ("__shared__ float s[blockDim.x];", "blockDim.x", "must be a constant"),
        ("float s[1 - 2];", "1 - 2", "cannot have -1 elements"),
        ("float s[1 / 0];", "1 / 0", "divides by zero"),
        ("__shared__ int s = 1;", "s", "cannot have an initialiser"),
        ("Checked<0> c;", "static_assert(N > 0, \"N is too small\")", "N is too small"),
        ("a[0] = sizeof L\"ab\";", "L\"ab\"", "is not supported"),
        ("break;", "break", "not inside a loop"),
        ("goto nowhere;", "goto nowhere", "cannot reach a label `nowhere`"),
        ("atomicMin(a, 1);", "atomicMin(a, 1)", "no `atomicMin` for this type"),
        ("V v;", "virtual int f()", "a virtual function is not supported"),
        ("new int;", "new int", "`new` in device code is not supported"),
        ("k<<<1, 1>>>(a, n);", "k<<<1, 1>>>(a, n)", "a launch from device code is not supported"),
        ("hook(1);", "hook(1)", "leads to no function"),
        ("a[0] = *address;", "address", "an address in a constant initialiser"),
        ("a[0] = ELSEWHERE;", "ELSEWHERE", "declared but not defined"),
        (
            "switch (n) { case 0: while (n) { case 1: n--; } }",
            "case 1",
            "not directly in its `switch`",
        ),
        (
            "switch (n) { case 0: if (0) { case 1: n--; } }",
            "case 1",
            "not directly in its `switch`",
        ),
        ("if (n) goto in; while (n) { in: n--; }", "goto in", "into a loop"),
    ];
    for (body, place, cause) in cases {
        let text = format!("{before} __global__ void k(float* a, int n) {{ {body} }}");
        let (at, message) = error(&text);
        assert!(message.contains(cause), "{body}: {message}");
        assert_eq!(at.trim_end_matches([';', ':']), place.trim_end_matches(';'), "{body}");
    }
}

#[test]
fn errors_that_the_kernel_does_not_reach_do_not_count() {
    let text = "#include <vector>
        using namespace std; using thrust::device_vector;
        std::vector<int> table = load(); struct Host { std::string name; virtual ~Host(); };
        struct Log { static_assert(LEVEL > 1); static int lines; }; int Log::lines = 0;
        void f(std::vector<float>& v) { throw 1; }
        __device__ int f(int v) { return v; }
        __device__ int unused() { return missing + ; }
        __global__ void other() { nonsense(); }
        template <class T> __global__ void k(T* a) {
            if constexpr (sizeof(T) == 16) a->w = 1; else *a = f(2);
        }";
    assert_eq!(optimised(text, "k<int>").name, "k<int>");
}

#[test]
fn all_undefined_constants_are_reported_at_once() {
    let text = "__global__ void k(float* a) {
        __shared__ float tile[ROWS][COLUMNS + 1];
        static_assert(ROWS == 8);
        for (int i = 0; i < ROWS; i += STEP) a[i * WARP_SIZE] = tile[i][0] * alpha;
    }";
    let errors = lower_with(text, "k", &[]).unwrap_err();
    let names: Vec<_> = errors.iter().map(|it| it.undefined.as_deref().unwrap()).collect();
    assert_eq!(names, ["ROWS", "COLUMNS", "STEP", "alpha"]);
    let defines = [("ROWS", "8"), ("COLUMNS", "4"), ("STEP", "1"), ("alpha", "0.5f")];
    let notes = lower_with(text, "k", &defines).unwrap().notes;
    assert_eq!(notes[0].message, "`WARP_SIZE` is not defined, and is assumed to be 32");
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    for (body, meant) in [
        ("input[threadidx.x] = 0;", "threadIdx"),
        ("inptu[0] = 0;", "input"),
        ("__syncthread();", "__syncthreads"),
        ("input[widht] = 0;", "width"),
    ] {
        let text = format!("__global__ void k(float* input, int width) {{ {body} }}");
        let hint = lower_with(&text, "k", &[]).unwrap_err().remove(0).hint;
        assert_eq!(hint, Some(format!("did you mean `{meant}`?")));
    }
}
