// Whole kernels in the styles that Hopper's operations are used in. cost_probe.cu checks and times them.
#include "hopper.cuh"

// out = 2 * in, with each block taking `turns` pieces of 4 KB through two stages of shared memory.
extern "C" __global__ void __launch_bounds__(128) doubled(float* out, const float* in, int turns) {
  __shared__ alignas(128) float loaded[2][1024], results[2][1024];
  __shared__ unsigned long long full[2];
  size_t first = (size_t)blockIdx.x * turns;
  auto load = [&](int turn) {
    arrive_expecting(offset_of(full + turn % 2), 4096);
    bulk_load(offset_of(loaded[turn % 2]), in + (first + turn) * 1024, 4096, offset_of(full + turn % 2));
  };
  if (threadIdx.x == 0) {
    initialise(offset_of(full), 1), initialise(offset_of(full + 1), 1);
    proxy_fence();
    load(0);
  }
  __syncthreads();
#pragma unroll 1
  for (int turn = 0; turn < turns; turn++) {
    if (threadIdx.x == 0) {
      if (turn + 1 < turns) load(turn + 1);
      wait_until_read<1>();
    }
    __syncthreads();
    wait(offset_of(full + turn % 2), turn / 2 % 2);
    for (int at = threadIdx.x; at < 1024; at += 128) results[turn % 2][at] = 2 * loaded[turn % 2][at];
    proxy_fence();
    __syncthreads();
    if (threadIdx.x == 0) {
      bulk_store(out + (first + turn) * 1024, offset_of(results[turn % 2]), 4096);
      commit_stores();
    }
  }
  if (threadIdx.x == 0) wait_until_written<0>();
}

// c = a * transposed(b), of halves whose rows run along k, in tiles of 128 by 128. One warp loads, and
// two warpgroups multiply. In a PAIR of blocks, each loads half of their common tile of b for both.
constexpr int STAGES = 4, TILE_BYTES = 128 * 128;
template <bool PAIR>
DEVICE void multiply(float* c, const CUtensorMap* a, const CUtensorMap* b, int n, int k) {
  extern __shared__ __align__(1024) char tiles[];
  __shared__ unsigned long long full[STAGES], empty[STAGES];
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < STAGES; stage++) {
      initialise(offset_of(full + stage), 1);
      initialise(offset_of(empty + stage), PAIR ? 4 : 2);
    }
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  if (PAIR) cluster_sync(); else __syncthreads();
  int row = 128 * blockIdx.x, column = 128 * blockIdx.y;
  if (threadIdx.x == 256) {
#pragma unroll 1
    for (int turn = 0; turn < k / 64; turn++) {
      unsigned stage = turn % STAGES, to = offset_of(tiles) + 2 * TILE_BYTES * stage, barrier = offset_of(full + stage);
      wait(offset_of(empty + stage), (turn / STAGES + 1) % 2);
      arrive_expecting(barrier, 2 * TILE_BYTES);
      for (int half = 0; half < 2; half++) {
        unsigned part = to + half * TILE_BYTES / 2;
        tile_load(part, a, 64 * turn, row + 64 * half, barrier);
        if (!PAIR) tile_load(part + TILE_BYTES, b, 64 * turn, column + 64 * half, barrier);
        else if (half == rank_in_cluster()) tile_multicast(part + TILE_BYTES, b, 64 * turn, column + 64 * half, barrier, 3);
      }
    }
  } else if (threadIdx.x < 256) {
    float d[64] = {};
    int group = threadIdx.x / 128, thread = threadIdx.x % 128;
#pragma unroll 1
    for (int turn = 0; turn < k / 64; turn++) {
      unsigned stage = turn % STAGES, from = offset_of(tiles) + 2 * TILE_BYTES * stage;
      wait(offset_of(full + stage), turn / STAGES % 2);
      product_fence();
      for (int deep = 0; deep < 128; deep += 32) {
        asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" FIRST_64 "}, %64, %65, 1, 1, 1, 0, 0;"
                     : SUMS_64(d, 0)
                     : "l"(swizzled_matrix(from + group * TILE_BYTES / 2 + deep)), "l"(swizzled_matrix(from + TILE_BYTES + deep)));
      }
      commit_products();
      wait_for_products<1>();
      unsigned before = offset_of(empty + (turn + STAGES - 1) % STAGES);
      if (PAIR && turn > 0 && thread < 2) arrive_in_cluster(in_block(before, thread));
      if (!PAIR && turn > 0 && thread == 0) arrive(before);
    }
    wait_for_products<0>();
    asm volatile("" : SUMS_64(d, 0)::"memory");
    float* corner = c + (size_t)(row + 64 * group + thread / 32 * 16 + thread % 32 / 4) * n + column + thread % 4 * 2;
#pragma unroll
    for (int at = 0; at < 64; at += 2) *(float2*)(corner + at / 2 % 2 * 8 * n + at / 4 * 8) = {d[at], d[at + 1]};
  }
  if (PAIR) cluster_sync();
}

extern "C" __global__ void __launch_bounds__(288, 1)
    product(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, int n, int k) {
  multiply<false>(c, &a, &b, n, k);
}

extern "C" __global__ void __launch_bounds__(288, 1) __cluster_dims__(2)
    paired_product(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, int n, int k) {
  multiply<true>(c, &a, &b, n, k);
}

// Each turn, every block adds what the next block of its cluster of four holds to its own.
extern "C" __global__ void __cluster_dims__(4) ring(int* out, int turns) {
  __shared__ int held[2][1024];
  for (int at = threadIdx.x; at < 1024; at += blockDim.x) held[0][at] = blockIdx.x + at;
  cluster_sync();
  unsigned next = in_block(offset_of(held), (rank_in_cluster() + 1) % 4);
#pragma unroll 1
  for (int turn = 0; turn < turns; turn++) {
#pragma unroll 4
    for (int at = threadIdx.x; at < 1024; at += 256) {
      int theirs;
      asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(theirs) : "r"(next + 4 * (turn % 2 * 1024 + at)));
      held[(turn + 1) % 2][at] = (held[turn % 2][at] + theirs) & 0xffff;
    }
    cluster_sync();
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = held[turns % 2][threadIdx.x];
}
