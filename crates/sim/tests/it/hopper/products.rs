//! What `wgmma` may still be reading and writing.

use warplens_sim::Severity;

use super::{assert_says, caused_by, changed, on_hopper, sound};
use crate::support::{Case, values};

/// In each turn A and B are all `turn + 1`, so each sum grows by 16 times its square.
const SQUARES: &str = r#"#include <cuda_fp16.h>
__global__ void squares(float* out, int turns) {
  __shared__ alignas(1024) __half tile[64 * 64];
  float d[4] = {};
  unsigned long long matrix = swizzled_matrix(offset_of(tile));
  for (int turn = 0; turn < turns; turn++) {
    for (int at = threadIdx.x; at < 64 * 64; at += blockDim.x) tile[at] = __float2half(turn + 1);
    proxy_fence();
    __syncthreads(); // written
    product_fence();
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {" FIRST_4 "}, %4, %4, 1, 1, 1, 0, 0;" : SUMS_4(d, 0) : "l"(matrix));
    commit_products();
    wait_for_products<0>();
  }
  out[threadIdx.x] = d[0] + d[3];
}"#;

fn squares(source: &str, threads: u32) -> Case {
    on_hopper(source, 1, threads).arg("turns", 3).buffer("out", threads.into(), "")
}

fn with(old: &str, new: &str) -> Case {
    squares(&changed(SQUARES, old, new), 128)
}

#[test]
fn a_wait_covers_its_whole_warpgroup_and_no_other() {
    assert_eq!(values(&sound(&squares(SQUARES, 128)), "out"), [2.0 * 16.0 * 14.0; 128]);
    caused_by(&squares(SQUARES, 256), "source-overwritten");
    sound(&squares(&changed(SQUARES, "products<0>();", "products<0>(); __syncthreads();"), 256));
}

#[test]
fn an_operand_is_overwritten_before_its_product_is_awaited() {
    let late = changed(
        SQUARES,
        "wait_for_products<0>();\n  }",
        "__syncthreads(); } wait_for_products<0>();",
    );
    let finding = caused_by(&squares(&late, 128), "source-overwritten");
    assert_eq!((finding.place.line, finding.other.unwrap().line), (8, 12));
    assert_says(&finding.cure.unwrap(), "wgmma.wait_group");
}

#[test]
fn an_accumulator_is_read_before_its_product_is_awaited() {
    let finding = caused_by(&with("products<0>", "products<1>"), "early-accumulator");
    assert_eq!((finding.place.line, finding.other.unwrap().line), (16, 12));
    let finding = caused_by(&with("commit_products();", ""), "early-accumulator");
    assert_says(&finding.cure.unwrap(), "wgmma.commit_group");
    sound(&with("float d[4] = {};", "float d[4]; memset(d, 0, sizeof d);"));
    // The code has a path with no wait, which no warp takes.
    sound(&with("wait_for_products<0>();", "if (turns > 1) wait_for_products<0>();"));
}

#[test]
fn each_fence_is_missed() {
    caused_by(&with("proxy_fence();", ""), "proxy-fence");
    caused_by(&with("__syncthreads(); // written", ""), "issued-too-early");
    assert_eq!(caused_by(&with("product_fence();", ""), "wgmma-fence").severity, Severity::Warning);
    let once = "if (turn == 0) product_fence();";
    sound(&with("product_fence();", once));
    caused_by(&with("product_fence();", &format!("d[1] *= 0.5f; {once}")), "wgmma-fence");
}

#[test]
fn a_product_needs_a_whole_warpgroup() {
    assert_says(&squares(SQUARES, 96).error().message, "a warpgroup of 128 threads");
    let error = with("product_fence();", "if (threadIdx.x == 5) return; product_fence();").error();
    assert_says(&error.message, "all 32 lanes");
}
