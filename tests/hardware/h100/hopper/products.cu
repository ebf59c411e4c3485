// C = A times the transpose of B, by `wgmma` on tiles that tensor copies bring with a swizzle.
#include "program.cuh"

constexpr int TILE = 64, STAGES = 2;

struct alignas(1024) Stage { __half a[TILE * TILE], b[TILE * TILE]; };

// Rows of 128 bytes in groups of eight, with the swizzle of 128 bytes.
__device__ inline uint64_t describe(const __half* tile) {
  uint64_t address = __cvta_generic_to_shared(tile);
  return (address & 0x3ffff) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62;
}

#define EIGHT(d, at) "+f"(d[at]), "+f"(d[at + 1]), "+f"(d[at + 2]), "+f"(d[at + 3]), "+f"(d[at + 4]), "+f"(d[at + 5]), "+f"(d[at + 6]), "+f"(d[at + 7])
__device__ inline void multiply(float (&sums)[32], const Stage& stage) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int k = 0; k < TILE; k += 16) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, 1, 1, 1, 0, 0;"
        : EIGHT(sums, 0), EIGHT(sums, 8), EIGHT(sums, 16), EIGHT(sums, 24)
        : "l"(describe(stage.a + k)), "l"(describe(stage.b + k)));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" : EIGHT(sums, 0), EIGHT(sums, 8), EIGHT(sums, 16), EIGHT(sums, 24) :: "memory");
}

__device__ inline void write_tile(float* c, int n, const float (&sums)[32]) {
  int thread = threadIdx.x % 128, row = blockIdx.x * TILE + thread / 32 * 16 + thread % 32 / 4, column = blockIdx.y * TILE + thread % 4 * 2;
#pragma unroll
  for (int i = 0; i < 32; i += 2) *(float2*)&c[(row + i / 2 % 2 * 8) * n + column + i / 4 * 8] = make_float2(sums[i], sums[i + 1]);
}

__global__ void product_in_turns(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, int n, int k) {
  __shared__ Stage stage;
  __shared__ uint64_t landed;
  prepare(&landed);
  float sums[32] = {};
  for (int at = 0; at < k; at += TILE) {
    if (threadIdx.x == 0) {
      expect(&landed, sizeof stage);
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stage.a, &a, {at, int(blockIdx.x * TILE)}, &landed);
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stage.b, &b, {at, int(blockIdx.y * TILE)}, &landed);
    }
    await(&landed, at / TILE & 1);
    multiply(sums, stage);
    __syncthreads();
  }
  write_tile(c, n, sums);
}

// One warpgroup fetches and one multiplies. The two blocks of a cluster share B, which the first fetches.
__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(256)
    product_in_roles(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, int n, int k) {
  __shared__ Stage stages[STAGES];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x < STAGES) ptx::mbarrier_init(&full[threadIdx.x], 1), ptx::mbarrier_init(&empty[threadIdx.x], 8);
  ptx::fence_proxy_async();
  cluster.sync();
  if (threadIdx.x == 0) {
    for (int turn = 0; turn < k / TILE; turn++) {
      const int at = turn % STAGES;
      await(&empty[at], ~(turn / STAGES) & 1);
      expect(&full[at], sizeof(Stage));
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stages[at].a, &a, {turn * TILE, int(blockIdx.x * TILE)}, &full[at]);
      if (cluster.block_rank() == 0)
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stages[at].b, &b, {turn * TILE, int(blockIdx.y * TILE)}, &full[at], uint16_t(3));
    }
  } else if (threadIdx.x >= 128) {
    float sums[32] = {};
    for (int turn = 0; turn < k / TILE; turn++) {
      await(&full[turn % STAGES], turn / STAGES & 1);
      multiply(sums, stages[turn % STAGES]);
      __syncwarp();
      if (threadIdx.x % 32 < 2)
        ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, cluster.map_shared_rank(&empty[turn % STAGES], threadIdx.x % 32));
    }
    write_tile(c, n, sums);
  }
  __syncwarp();
  cluster.sync();
}

template <class Kernel> void product(Kernel kernel, int threads) {
  constexpr int M = 128, N = 128, K = 256;
  BUFFER(float, c, M * N, 0);
  BUFFER(__half, a, M * K, i % 7);
  BUFFER(__half, b, N * K, i % 11);
  kernel<<<dim3(M / TILE, N / TILE), threads>>>(c, matrix_map(a, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, K, M, TILE, TILE, CU_TENSOR_MAP_SWIZZLE_128B),
                                                matrix_map(b, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, K, N, TILE, TILE, CU_TENSOR_MAP_SWIZZLE_128B), N, K);
}
void product_with_one_stage() { product(product_in_turns, 128); }
void product_with_roles_and_multicast() { product(product_in_roles, 256); }
