use warplens_source::FileId;

use crate::{check_body, parse};

#[test]
fn operators_group_as_in_c() {
    check_body("", "a = b += c ? d : e ? f : g, h;", "((a = (b += (c ? d : (e ? f : g)))) , h)");
    check_body("", "a || b && c | d ^ e & f == 1;", "(a || (b && (c | (d ^ (e & (f == 1))))))");
    check_body(
        "",
        "r = a - b - c * d % e >> 1 >= 2;",
        "(r = ((((a - b) - ((c * d) % e)) >> 1) >= 2))",
    );
    check_body("", "*p++ = -a[1].x;", "((Dereference (PostIncrement p)) = (Negate a[1].x))");
}

#[test]
fn literals_get_the_types_of_c() {
    check_body(
        "",
        "f(2147483648, 0xffffffff, 017, 0b11u, 1'000ull);",
        "f(2147483648:Long, 4294967295:UnsignedInt, 15, 3:UnsignedInt, 1000:UnsignedLongLong)",
    );
    check_body("", "f(1e-2, .5f, 0x1.8p1, 2.F);", "f(0.01:Double, 0.5:Float, 3:Double, 2:Float)");
    check_body("", r#"f('\n', '\xff', "a\101" R"x(\)x");"#, r#"f(10:Char, -1:Char, "aA\\")"#);
    check_body("", "f(09);", "?[`09` is not a valid number]");
}

#[test]
fn casts_are_told_from_parentheses() {
    let before = "typedef int T; int n;";
    check_body(before, "f((T)-1, (n)-1, (N)-1);", "f(((Negate 1) as T), (n - 1), (N - 1))");
    check_body(
        before,
        "f((U*)p, (U)x, (size_t)*p);",
        "f((p as *U), (x as U), ((Dereference p) as size_t))",
    );
    check_body(
        before,
        "f((float (*)[4])p, (float(n) + 1));",
        "f((p as *[4]Float), (Float{n} + 1))",
    );
    check_body(before, "int T; f((T)-1);", "T: Int; f((T - 1))");
    check_body(before, "f(sizeof(T*), sizeof n + 1);", "f(sizeof<*T>, (sizeof n + 1))");
}

#[test]
fn templates_are_told_from_comparisons() {
    let before = "template <int> int g(); template <class> struct V; int n;";
    check_body(before, "f(n < 1, 2 > (3));", "f((n < 1), (2 > 3))");
    check_body(
        before,
        "f(N < n && n > (1), N < n >> (1));",
        "f(((N < n) && (n > 1)), (N < (n >> 1)))",
    );
    check_body(before, "g<(1 > 2)>(); V<V<int>> v;", "g<(1 > 2)>(); v: V<V<Int>>");
    check_body(
        before,
        "unknown<float, 4>(n); t.template get<0>();",
        "unknown<Float, 4>(n); t.get<0>()",
    );
    check_body(before, "f(V<int>::size * n, V<int>{1});", "f((V<Int>::size * n), V<Int>{1})");
}

#[test]
fn launches_take_any_spacing() {
    check_body("", "k<float, 1><<<n >> 1, 32>>>(a);", "k<Float, 1><<<(n >> 1), 32>>>(a)");
    check_body("", "k << <g, b >> > (a); k < < < g, b > > >();", "k<<<g, b>>>(a); k<<<g, b>>>()");
}

#[test]
fn lambdas_folds_and_lists() {
    check_body(
        "",
        "f([&, n] __device__ (int i) -> int { return i; });",
        "f([n](Int) -> Int {return i})",
    );
    check_body(
        "",
        "f((xs + ...), (... && xs), (0 + ... + xs), xs...);",
        "f(fold(xs + ), fold( && xs), fold(0 + xs), xs...)",
    );
    check_body("", "v = {.x = 1, {2, 3},};", "(v = {.x=1, {2, 3}})");
}

#[test]
fn statements() {
    check_body("", "if (int n = f()) a; else b;", "{n: Int = f(); if n a else b}");
    check_body("", "if (N * a[0]) b;", "if (N * a[0]) b");
    check_body("", "for (auto& [a, b] : v) ;", "for([a, b]: &auto in v) Empty");
    check_body("#define U 4", "\n#pragma unroll U\nfor (;;) break;", "unroll 4 for(||) Break");
    check_body("", "switch (n) { case 1: default: f(); }", "switch n {case 1; Default; f()}");
    check_body("", r#"asm volatile("a" "b" :: "r"(x), "n"(1) : "memory");"#, "asm(ab||r x, n 1)");
}

#[test]
fn an_error_spoils_one_statement() {
    check_body(
        "",
        "a = ; for (+) { b; } c;",
        "?[expected an expression, found `;`]; ?[expected an expression, found `)`]; c",
    );
    check_body("", "CHECK(a)\nb;", "?[expected `;`, found `b`]; b");
    check_body("", "f(a; b;", "?[expected `)`, found `;`]; b");
}

#[test]
fn fragments_use_the_files_macros() {
    let tree = parse("#define N 4\ntemplate <class, int> __global__ void k();");
    let error = tree.expression("N +", FileId(7)).unwrap_err();
    assert_eq!((error.span.file, error.span.start), (FileId(7), 3));
    assert_eq!(tree.kernel_name("k<float,N>").unwrap().last().arguments.as_ref().unwrap().len(), 2);
}

#[test]
fn declarations_in_a_while_and_members_of_a_decltype() {
    check_body("", "while (int j = f()) g(j);", "for(||) {j: Int = f(); if j g(j) else Break}");
    check_body(
        "",
        "decltype(a)::T b = decltype(a)::n * 2; decltype(a)::f(b);",
        "b: __type<decltype a>::T = (__type<decltype a>::n * 2); __type<decltype a>::f(b)",
    );
}
