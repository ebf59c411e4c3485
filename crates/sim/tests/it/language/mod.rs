//! The language against g++. Each program defines `check(t, out)`, which records values with `PUT`.
//! g++ runs it for one `t` after another, and the simulator for all as the lanes of a warp.

mod random;

use std::{fs, path::Path, process::Command};

use warplens_sim::{Accesses, Number};

use crate::support::kernel;

const THREADS: u32 = 32;

const RECORDER: &str = "struct Out { long long* at; };
#define PUT(...) (out.at[1] = (long long)(__VA_ARGS__), out.at[0] = __LINE__, out.at += 2)
";

/// For each thread in turn, a line number and a value for each `PUT`, and then zeros.
fn from_gcc(name: &str, source: &str, room: u32) -> Vec<i64> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (file, program) = (folder.join(format!("{name}.cpp")), folder.join(name));
    let main = format!(
        r#"long long all[{THREADS} * {room}];
        int main() {{
            for (int t = 0; t < {THREADS}; t++) {{ Out out{{all + t * {room}}}; check(t, out); }}
            for (long long value : all) printf("%lld\n", value);
        }}"#
    );
    fs::write(&file, format!("{source}{main}")).unwrap();
    let flags = "-std=c++17 -w -fwrapv -fsigned-char -ffp-contract=off -D__device__= -D__constant__= \
                 -include stddef.h -include stdio.h -include string.h -include utility -o";
    let mut gcc = Command::new("g++");
    let status = gcc.args(flags.split(' ')).args([&program, &file]).status();
    assert!(status.expect("these tests need g++").success(), "g++ refused {}", file.display());
    let output = Command::new(&program).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

/// `room` is how many numbers a thread may record.
fn agrees_with_gcc(name: &str, program: &str, room: u32) {
    let source = format!("{RECORDER}{program}\n");
    let expected = from_gcc(name, &source, room);
    assert_ne!(expected[0], 0, "nothing was recorded");
    // With a constant `t`, the front end and the passes compute what the simulator otherwise does.
    let runs = [
        ("threadIdx.x", THREADS, Accesses::Written),
        ("threadIdx.x", THREADS, Accesses::Compiled),
        ("13", 1, Accesses::Written),
    ];
    for (t, threads, accesses) in runs {
        let text = format!(
            "{source}__global__ void k(long long* all) {{ Out out{{all + {t} * {room}}}; check({t}, out); }}"
        );
        let case = kernel(&text, 1, threads).buffer("all", (THREADS * room).into(), "");
        let report = case.with(|it| it.accesses = accesses).run();
        let first = t.parse().unwrap_or(0) * room as usize;
        for at in first..first + (threads * room) as usize {
            let line = source.lines().nth((expected[at & !1] as usize).saturating_sub(1)).unwrap();
            let (thread, put) = (at / room as usize, at % room as usize / 2);
            let actual = report.buffers["all"][at];
            assert_eq!(
                actual,
                Number::Signed(expected[at]),
                "PUT {put} of thread {thread}: {line}"
            );
        }
    }
}

#[test]
fn control_flow() {
    agrees_with_gcc("control", include_str!("control.cpp"), 128);
}

#[test]
fn data_and_constants() {
    agrees_with_gcc("data", include_str!("data.cpp"), 256);
}

#[test]
fn classes() {
    agrees_with_gcc("classes", include_str!("classes.cpp"), 256);
}

#[test]
fn templates_and_lambdas() {
    agrees_with_gcc("templates", include_str!("templates.cpp"), 256);
}

#[test]
fn corners_of_the_language() {
    agrees_with_gcc("corners", include_str!("corners.cpp"), 128);
}

#[test]
fn what_a_name_means_where_it_stands() {
    agrees_with_gcc("lookup", include_str!("lookup.cpp"), 64);
}

#[test]
fn references_copies_and_moves() {
    agrees_with_gcc("copies", include_str!("copies.cpp"), 96);
}

#[test]
fn order_of_evaluation_and_lifetimes() {
    agrees_with_gcc("order", include_str!("order.cpp"), 64);
}

#[test]
fn the_choice_among_overloads() {
    agrees_with_gcc("overloads", include_str!("overloads.cpp"), 96);
}

#[test]
fn exact_types_and_layouts() {
    agrees_with_gcc("types", include_str!("types.cpp"), 128);
}
