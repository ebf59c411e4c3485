//! The reader alone. What its kernels compute is tested in `warplens-sim`, against hardware.

use std::fs;

use warplens_ir::Kernel;
use warplens_passes::{Accesses, optimise};
use warplens_ptx::{File, is_ptx};
use warplens_source::{Diagnostic, FileId, Sources};

const MEASURED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hardware/h100/ptx");

fn kernels(text: &str) -> Result<Vec<Kernel>, Diagnostic> {
    let mut sources = Sources::default();
    sources.add("k.ptx", text);
    let file = File::parse(&sources, FileId::MAIN)?;
    let lower = |position| {
        let mut kernel = file.lower(position)?;
        optimise(&mut kernel, Accesses::Compiled).map(|()| kernel)
    };
    (0..file.entries().len()).map(lower).collect()
}

fn entry(body: &str) -> String {
    format!(
        ".version 8.0\n.target sm_90\n.entry k(.param .u64 p) {{
            .reg .pred %p<4>; .reg .b32 %r<9>; .reg .b64 %rd<9>; ld.param.u64 %rd1, [p]; {body} }}"
    )
}

#[test]
fn ptx_is_told_from_cpp_by_its_first_token() {
    for text in [
        "//\n// Generated\n.version 9.0",
        "\u{feff}```ptx\r\n.visible .entry k(",
        "/* a */ .target sm_90",
    ] {
        assert!(is_ptx(text), "{text}");
    }
    for text in [
        "",
        "...",
        ".5f",
        "// .version 8.0\n__global__ void k() {}",
        "auto s = R\"(\n.version 8.0\n)\";",
    ] {
        assert!(!is_ptx(text), "{text}");
    }
}

#[test]
fn what_is_not_modelled_is_refused_by_name_at_its_place() {
    for (statement, named) in [
        (
            "tex.1d.v4.f32.s32 {%r1, %r2, %r3, %r4}, [%rd1, {%r1}]",
            "`tex.1d.v4.f32.s32` is not supported",
        ),
        (
            "cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group [%rd1, {0, 0, 0}], [%r1]",
            "has `.im2col_no_offs`",
        ),
        (
            "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%rd1, {0}], [%r1]",
            "2 coordinates",
        ),
        (
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.min.f32 [%rd1], [%r1], 16",
            "is not supported",
        ),
        (
            "wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {%r1}, %rd1, %rd1, 1",
            "e4m3` is not supported",
        ),
        (
            "wgmma.mma_async.sp.sync.aligned.m64n8k32.f32.f16.f16 {%r1}, %rd1, %rd1, 1",
            "is not supported",
        ),
        (
            "tcgen05.fence::before_thread_sync",
            "`tcgen05.fence::before_thread_sync` is not supported",
        ),
        ("add.odd.u32 %r1, %r1, 1", "has `.odd`"),
        ("add.u32 %r1, %r9, 1", "uses `%r9`"),
        ("mov.u32 %r1, %gridid", "uses `%gridid`"),
        ("call (%r1), malloc, (%r2)", "calls `malloc`"),
        ("bra nowhere", "`nowhere`, which is no label"),
        ("ld.param.u32 %r1, [p+8]", "past the end of a parameter"),
        ("ld.global.v8.f32 {%r1}, [%rd1]", "more than 16 bytes"),
    ] {
        let text = entry(&format!("{statement};"));
        let error = kernels(&text).unwrap_err();
        assert!(error.message.contains(named), "{statement}: {}", error.message);
        assert_eq!(&text[error.span.start as usize..error.span.end as usize], statement);
    }
}

#[test]
fn limits_and_tangles_are_refused() {
    let doubling = |level| format!(".func f{level} {{ call f{0}; call f{0}; }}\n", level + 1);
    let doubling = (0..30).map(doubling).collect::<String>() + ".func f30 { ret; }";
    for (text, named) in [
        (entry("@%p1 bra b; a: add.u32 %r1, %r1, 1; b: @%p2 bra a;"), "more than one way in"),
        (entry("call f;") + ".func f { call f; }", "recursively"),
        (entry("call f0;") + &doubling, "limit of 1000000 operations"),
        (entry(&"{".repeat(100)), "limit of 64"),
        (entry(&format!("mov.u32 %r1, {}1;", "1+".repeat(100))), "limit of 64"),
        (entry(&"@%p1 ret;".repeat(50_000)), "limit of 20000 jumps"),
    ] {
        let message = kernels(&text).unwrap_err().message;
        assert!(message.contains(named), "{named}: {message}");
    }
}

#[test]
fn long_runs_of_anything_take_no_stack() {
    for run in [" ", "\u{a0}", "// é\n", "/**/", "a", "1", ".a", "::a", "%=", "\"é", "@", "("] {
        let ended = kernels(&entry(&format!("mov.a{} %r1, 1;", run.repeat(100_000))));
        assert!(ended.is_err(), "{run}");
    }
}

#[test]
fn names_are_demangled() {
    let text = fs::read_to_string(format!("{MEASURED}/programs.ptx")).unwrap();
    assert!(kernels(&text).unwrap().iter().any(|kernel| kernel.name == "shapes::columns<3>"));
    let text = fs::read_to_string(format!("{MEASURED}/numba_flip.ptx")).unwrap();
    assert_eq!(kernels(&text).unwrap()[0].name, "numba_kernels::flip");
}

#[test]
fn a_damaged_file_is_an_error_or_well_formed() {
    let whole = fs::read_to_string(format!("{MEASURED}/triton_count.ptx")).unwrap();
    for at in (0..whole.len()).step_by(29) {
        let middle = ["", "é", ",", "}", ".", "%", "9", "["][at % 8];
        let damaged = format!("{}{middle}{}", &whole[..at], &whole[at + 1..]);
        match kernels(&damaged) {
            Ok(kernels) => {
                kernels.iter().for_each(|it| assert_eq!(warplens_passes::verify(it), Ok(())))
            }
            Err(error) => {
                assert!(damaged.get(error.span.start as usize..error.span.end as usize).is_some())
            }
        }
    }
}
