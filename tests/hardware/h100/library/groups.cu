#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include "results.cuh"
namespace cg = cooperative_groups;

KERNEL(warps) {
  START;
  unsigned a = MIXED(1), all = ~0u, odd = 0xaaaaaaaa;
  int alike;
  EXACT(__shfl_sync(all, a, 5)); EXACT(__shfl_sync(all, a, t * 3, 8)); EXACT(__shfl_up_sync(all, a, 3));
  EXACT(__shfl_up_sync(all, a, 3, 8)); EXACT(__shfl_down_sync(all, a, 5)); EXACT(__shfl_down_sync(all, a, 2, 4));
  EXACT(__shfl_xor_sync(all, a, 9)); EXACT(__shfl_xor_sync(all, a, 12, 8)); CLOSE(__shfl_down_sync(all, t / 3.0, 1));
  CLOSE(__shfl_xor_sync(all, __floats2half2_rn(t, -t), 1).y);
  EXACT(__ballot_sync(all, a & 16)); EXACT(__any_sync(all, t == 40)); EXACT(__all_sync(all, t != 40));
  EXACT(__uni_sync(all, t > 40)); EXACT(__match_any_sync(all, a % 5)); EXACT(__match_all_sync(all, t / 40, &alike));
  EXACT(alike); EXACT(__reduce_add_sync(all, a)); EXACT(__reduce_min_sync(all, (int)a)); EXACT(__reduce_max_sync(all, a));
  EXACT(__reduce_xor_sync(all, a)); EXACT(t % 2 ? __reduce_add_sync(odd, t) : 0); EXACT(t % 2 ? __ballot_sync(odd, 1) : 0);
  __syncwarp();
  EXACT(__syncthreads_count(t % 3)); EXACT(__syncthreads_and(t)); EXACT(__syncthreads_and(1)); EXACT(__syncthreads_or(t == 9));
}

__device__ int sum_in(cg::thread_group group, int* room, int x) {
  for (int i = group.size() / 2; i > 0; i /= 2) {
    room[group.thread_rank()] = x;
    group.sync();
    if (group.thread_rank() < i) x += room[group.thread_rank() + i];
    group.sync();
  }
  return x;
}

KERNEL(cooperative) {
  START;
  __shared__ int room[64];
  int a = MIXED(1) % 1000;
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto tile = cg::tiled_partition<8>(warp);
  EXACT(block.size()); EXACT(block.thread_rank()); EXACT(block.group_dim().x); EXACT(cg::this_grid().thread_rank());
  EXACT(warp.meta_group_rank()); EXACT(warp.meta_group_size()); EXACT(tile.meta_group_rank()); EXACT(tile.meta_group_size());
  EXACT(tile.thread_rank()); EXACT(tile.shfl(a, 3)); EXACT(tile.shfl_down(a, 3)); EXACT(tile.shfl_up(a, 1));
  EXACT(tile.ballot(a & 1)); EXACT(tile.any(t == 9)); EXACT(tile.all(t != 9)); EXACT(tile.match_any(a % 3));
  EXACT(cg::reduce(warp, a, cg::plus<int>())); CLOSE(cg::reduce(tile, a / 7.0f, cg::greater<float>()));
  EXACT(cg::reduce(tile, a, cg::less<int>())); EXACT(cg::inclusive_scan(tile, a)); EXACT(cg::exclusive_scan(warp, a));
  EXACT(sum_in(block, room, a));
  cg::sync(block);
  EXACT(sum_in(cg::tiled_partition(block, 16), room + t / 16 * 16, a));
  cg::coalesced_group alike = cg::labeled_partition(warp, a % 3);
  EXACT(alike.size()); EXACT(alike.thread_rank()); EXACT(alike.shfl(a, 1)); EXACT(alike.ballot(a & 4));
  EXACT(cg::reduce(alike, a, cg::plus<int>())); EXACT(cg::inclusive_scan(alike, a));
  EXACT(cg::binary_partition(tile, a > 500).size());
}

KERNEL(atomics) {
  START;
  __shared__ unsigned count;
  unsigned a = MIXED(1), *own = memory + 8 * t;
  EXACT(atomicExch(own, a)); EXACT(atomicAdd(own, 5)); EXACT(atomicSub(own, t)); EXACT(atomicMin((int*)own, 9));
  EXACT(atomicMax(own, 1u << 31)); EXACT(atomicAnd(own, ~48)); EXACT(atomicOr(own, 3)); EXACT(atomicXor_block(own, t));
  EXACT(atomicCAS(own, t % 2 ? *own : 0, t)); EXACT(atomicInc(own, 30)); EXACT(atomicDec_system(own, 20)); EXACT(__ldcg(own));
  atomicAdd((float*)own + 1, t * 0.5f); CLOSE(atomicAdd((float*)own + 1, 1));
  atomicAdd((double*)own + 1, t * 0.25); CLOSE(atomicAdd((double*)own + 1, 1));
  atomicAdd((unsigned long long*)own + 2, 1ull << t); EXACT(atomicMax((unsigned long long*)own + 2, 77));
  atomicAdd((half*)own + 13, __int2half_rn(t)); atomicAdd((half2*)own + 6, __floats2half2_rn(1, 2)); EXACT(__ldcv(own + 6));
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> reference(own[7]);
  reference.store(t, cuda::memory_order_release); EXACT(reference.fetch_add(3)); EXACT(reference.fetch_sub(1));
  unsigned expected = 9;
  EXACT(reference.compare_exchange_strong(expected, 100)); EXACT(expected); EXACT(++reference);
  EXACT(reference.load(cuda::memory_order_acquire));
  if (t == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, t);
  __syncthreads();
  EXACT(count);
}

KERNEL(copies) {
  START;
  __shared__ uint4 tile[64];
  uint4* own = (uint4*)memory + t;
  __stcg(own, make_uint4(t, MIXED(1), MIXED(2), 4));
  __syncthreads();
  EXACT(__ldca(own).y); EXACT(__ldcs(&own->z)); EXACT(__isShared(tile)); EXACT(__isShared(own));
  __pipeline_memcpy_async(tile + t, own, 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXACT(tile[t].z); EXACT(tile[t].w);
  cuda::pipeline<cuda::thread_scope_thread> stages = cuda::make_pipeline();
  stages.producer_acquire();
  cuda::memcpy_async(&tile[t].z, &own->x, cuda::aligned_size_t<8>(8), stages);
  stages.producer_commit();
  stages.consumer_wait();
  EXACT(tile[t].w);
  stages.consumer_release();
  EXACT(((uint4*)__cvta_shared_to_generic(__cvta_generic_to_shared(tile) + 16 * t))->x);
}

KERNEL(wide_groups) {
  START;
  __shared__ cg::block_tile_memory<64> scratch;
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int room[64];
  auto block = cg::this_thread_block(scratch);
  auto tile = cg::tiled_partition<64>(block);
  EXACT(sizeof scratch); EXACT(sizeof(cg::block_tile_memory<256>)); EXACT(sizeof(cg::block_tile_memory<>));
  EXACT(tile.thread_rank()); EXACT(tile.size()); EXACT(tile.meta_group_rank()); EXACT(tile.meta_group_size());
  EXACT(cg::reduce(tile, MIXED(1), cg::plus<unsigned>())); CLOSE(cg::reduce(tile, t / 3.0, cg::greater<double>()));
  if (t == 0) init(&barrier, 64);
  tile.sync();
  room[t] = MIXED(2);
  auto token = barrier.arrive();
  barrier.wait(cuda::std::move(token));
  EXACT(room[63 - t]);
}
