//! What the library and inline PTX accept, note and refuse. The simulator's tests check their values.

use warplens_ir::Storage;
use warplens_ptx::limits::ASM_BYTES;

use crate::{lower_with, optimised};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hardware/h100/library");

fn kernel(body: &str) -> String {
    format!("__global__ void k(int* p, float* f, half* h) {{ int x = p[0];\n{body}\n}}")
}

#[test]
fn fragments_stay_in_registers() {
    let text = std::fs::read_to_string(format!("{FOLDER}/tensor.cu")).unwrap();
    for arguments in [
        "16,16,16,half,row_major,col_major,true,true,half,float",
        "8,32,16,half,col_major,row_major,true,false,half,half",
        "32,8,16,signed char,col_major,col_major,false,true,signed char,int",
        "16,16,8,precision::tf32,row_major,row_major,true,true,float,float",
        "8,8,4,double,row_major,col_major,true,true,double,double",
    ] {
        let kernel = optimised(&text, &format!("product<{arguments}>"));
        assert!(kernel.variables.iter().all(|it| it.storage != Storage::Local), "{arguments}");
    }
}

#[test]
fn a_feature_is_noted_under_the_name_that_the_user_wrote() {
    for (body, name, since) in [
        ("*p = __shfl_down_sync(~0u, x, 1);", "__shfl_down_sync", 30),
        ("*p = __any(x);", "__any", 12),
        ("*f = __ldg(f + 1);", "__ldg", 35),
        ("atomicAdd(p, 1);", "atomicAdd", 11),
        ("atomicAdd(f, 1);", "atomicAdd", 20),
        ("atomicAdd((double*)f, 1);", "atomicAdd", 60),
        ("*h = __hfma(*h, *h, *h);", "__hfma", 53),
        ("asm(\"cp.async.commit_group;\");", "cp.async.commit_group", 80),
        (
            "using namespace nvcuda::wmma; fragment<matrix_a, 16, 16, 16, half, col_major> a; load_matrix_sync(a, h, 16);",
            "load_matrix_sync",
            70,
        ),
    ] {
        let features = optimised(&kernel(body), "k").features;
        let found: Vec<_> = features.iter().map(|it| (it.name.as_str(), it.since)).collect();
        assert_eq!(found, [(name, since)]);
    }
}

#[test]
fn what_is_not_modelled_is_refused_by_name_where_it_is_used() {
    for (body, named) in [
        ("*f = tex2DLod<float>(0, 1.0f, 2.0f, 0.0f);", "`tex2DLod`"),
        ("*f = tex2D<float>(*(cudaTextureObject_t*)p, 1.0f, 2.0f);", "not itself a parameter"),
        ("curandStateMRG32k3a state;", "`curandStateMRG32k3a`: it is not in the part"),
        ("curandStateSobol32 state; *f = curand_normal(&state);", "from a Sobol state"),
        (
            "cub::WarpMergeSort<int, 4> sorter;",
            "`cub::WarpMergeSort`: it is not in the part of CUDA's libraries",
        ),
        ("cuda::atomic_ref<int4> wide(*(int4*)p); wide.load();", "1, 2, 4 or 8 bytes"),
        ("atomicMax(f, 1.0f);", "no `atomicMax` for this type"),
        ("cooperative_groups::thread_block_tile<64> tile;", "more than one warp"),
        (r#"asm("tcgen05.fence::before_thread_sync;");"#, "tcgen05"),
        (r#"asm("bra away;");"#, "`away`, which is no label"),
        (r#"asm("add.odd.u32 %0, %0, 1;" : "+r"(x));"#, "`.odd`"),
        (r#"asm("mov.u32 %0, %7;" : "=r"(x));"#, "`%7`"),
        (r#"asm("mov.u32 %0, %%gridid;" : "=r"(x));"#, "gridid"),
        (r#"asm("add.u32 %0, %0;" : "+r"(x));"#, "lacks an operand"),
        (r#"asm("ld.global.u32 %0, %1;" : "=r"(x) : "l"(p));"#, "in brackets"),
        (r#"asm("ld.global.v4.u32 {%0, %0}, [%1];" : "=r"(x) : "l"(p));"#, "needs 4 registers"),
        (r#"asm("cp.async.cg.shared.global [%0], [%1], 8;" :: "r"(x), "l"(p));"#, "16 bytes"),
        (r#"asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 a, b, c, d;");"#, "m8n8k4"),
    ] {
        let text = kernel(body);
        let errors = lower_with(&text, "k", &[]).err().unwrap_or_else(|| panic!("{body} ran"));
        assert!(errors[0].message.contains(named), "{body}: {errors:?}");
        assert!(body.contains(&text[errors[0].span.start as usize..errors[0].span.end as usize]));
    }
}

#[test]
fn damaged_ptx_is_an_error_or_well_formed() {
    let whole = "{ .reg .pred q; .reg .b16 t<2>; setp.ne.u32 q, %0, 0x1; @!q ld.shared.v2.u16 {t0, t1}, [%0+4]; \
                 mov.b32 %0, {t1, t0}; cvt.rn.f16x2.f32 %0, 0f3F800000, -1.5; shfl.sync.up.b32 %0|q, %0, 1, 0, -1; }";
    for at in 0..whole.len() {
        for middle in ["", ["é", ",", "}", "."][at % 4]] {
            let damaged = format!("{}{middle}{}", &whole[..at], &whole[at + 1..]);
            let lowered =
                lower_with(&kernel(&format!("asm(\"{damaged}\" : \"+r\"(x)); *p = x;")), "k", &[]);
            assert!(
                lowered.is_ok() || lowered.is_err_and(|errors| errors[0].message.contains("PTX"))
            );
        }
    }
}

#[test]
fn the_users_names_and_macros_do_not_upset_the_library() {
    let text = "__device__ float max(float a, float b) { return a; } struct pair { int a; };
        __device__ float atomicAdd(float* p, float x) { return *p += x; }
        __global__ void k(float* p) { pair clock = {N}; int min = __popc(T); atomicAdd(p, max(1.0f, 2.0f) + min + clock.a); }";
    assert_eq!(lower_with(text, "k", &[("N", "3"), ("T", "5"), ("x", "y")]).unwrap().features, []);
}

#[test]
fn long_ptx_meets_a_limit_however_it_is_repeated() {
    let error = |spaces: usize| {
        let text = format!(
            "template <int N> __device__ void f() {{ asm(\"{}\"); if constexpr (N) {{ f<N - 1>(); f<N - 1>(); }} }}
            __global__ void k() {{ f<12>(); }}",
            " ".repeat(spaces)
        );
        lower_with(&text, "k", &[]).unwrap_err().remove(0).message
    };
    assert!(error(ASM_BYTES + 1).contains("limit of 16384 bytes"));
    assert!(error(ASM_BYTES).contains("too many steps"));
}
