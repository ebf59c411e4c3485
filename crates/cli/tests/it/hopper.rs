//! Clusters and tensor maps, from the flags to the printed report.

use crate::{Folder, assert_has};

/// Each block fetches 32 floats, and reads every other one of its neighbour's.
const PAIR: &str = "namespace ptx = cuda::ptx;
__global__ void k(float* out, const __grid_constant__ CUtensorMap map) {
    __shared__ alignas(128) float tile[32];
    __shared__ uint64_t landed;
    auto cluster = cooperative_groups::this_cluster();
    if (threadIdx.x == 0) {
        ptx::mbarrier_init(&landed, 1);
        ptx::fence_proxy_async();
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &landed, 128);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, {int(32 * blockIdx.x)}, &landed);
        while (!ptx::mbarrier_try_wait_parity(&landed, 0)) {}
    }
    cluster.sync();
    out[blockIdx.x * 16 + threadIdx.x] = cluster.map_shared_rank(tile, 1 - blockIdx.x)[2 * threadIdx.x];
    cluster.sync();
}";

const RUN: &str = "run pair.cu --grid 2 --block 16 --cluster 2";

#[test]
fn the_report_has_the_cluster_its_copies_and_its_remote_accesses() {
    let folder = Folder::new().with("pair.cu", PAIR);
    let flags = "--tensor-map map=in:float:64:box=32 --fill in=i --buffer out=32 --dump out";
    let text = folder.text(&format!("{RUN} {flags} --verbose"));
    assert_has(
        &text,
        &["cluster 2x1x1", "remote shared load", "bulk load", "100% of 256 bytes used"],
    );
    let report = folder.json(&format!("{RUN} {flags}"));
    assert_eq!(
        (&report["buffers"]["out"][1], &report["buffers"]["out"][17]),
        (&34.0.into(), &2.0.into())
    );
}

#[test]
fn a_missing_or_wrong_map_says_what_to_give() {
    let folder = Folder::new().with("pair.cu", PAIR);
    for (flags, words) in [
        ("", ["pair.cu:2", "map=in:float:"]),
        ("--tensor-map map=in:float:64:box=3", ["the tensor map `map`", "not a multiple of 16"]),
    ] {
        let outcome = folder.run(&format!("{RUN} {flags}"));
        assert_eq!(outcome.status, 2);
        assert_has(&outcome.stderr, &words);
    }
}
