//! Ways of writing that published Hopper programs have.

use crate::support::{kernel, values, verdicts};

#[test]
fn sums_that_memset_cleared_are_not_used_by_the_next_product() {
    let source = r#"struct Room { struct Tile { half data[64 * 16]; } tile; __device__ int bytes() { return sizeof(Tile::data); } };
    __global__ void k(float* out) {
        __shared__ alignas(128) Room room;
        for (int i = threadIdx.x; i < room.bytes() / 2; i += 128) room.tile.data[i] = 1;
        cuda::ptx::fence_proxy_async();
        __syncthreads();
        float d[4];
        memset(d, 0, sizeof d);
        uint64_t tile = __cvta_generic_to_shared(&room) >> 4 | 8 << 16 | 16ull << 32;
        asm volatile("wgmma.fence.sync.aligned;");
        for (int turn = 0; turn < 2; turn++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
                : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(tile));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
        out[threadIdx.x] = d[0] + d[3];
    }"#;
    let report = kernel(source, 1, 128).buffer("out", 128, "").run();
    assert_eq!((values(&report, "out"), verdicts(&report)), (vec![64.0; 128], vec![]));
}

#[test]
fn the_encoder_may_be_found_through_the_drivers_own_finder() {
    let source = r#"namespace ptx = cuda::ptx;
    __global__ void k(const __grid_constant__ CUtensorMap map) {
        __shared__ alignas(128) int tile[4];
        for (int i = 0; i < 4; i++) tile[i] = i + 1;
        ptx::fence_proxy_async();
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &map, {4}, tile);
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group(ptx::n32_t<0>{});
    }
    int main() {
        void *finder, *encoder;
        cudaGetDriverEntryPoint("cuGetProcAddress", &finder, cudaEnableDefault);
        CUdriverProcAddressQueryResult status;
        ((PFN_cuGetProcAddress_v12000)finder)("cuTensorMapEncodeTiled", &encoder, 12000, CU_GET_PROC_ADDRESS_DEFAULT, &status);
        int *other, *out;
        cudaMalloc(&other, 32), cudaMalloc(&out, 32), cudaMemset(out, 0, 32);
        CUtensorMap map;
        cuuint64_t extent = 8;
        cuuint32_t box = 4, step = 1;
        ((decltype(&cuTensorMapEncodeTiled))encoder)(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, other, &extent, nullptr, &box, &step,
            CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
        cuTensorMapReplaceAddress(&map, out);
        k<<<1, 1>>>(map);
    }"#;
    let report = kernel(source, 1, 1).buffer("out", 8, "").run();
    assert_eq!(values(&report, "out"), [0, 0, 0, 0, 1, 2, 3, 4].map(f64::from));
}
