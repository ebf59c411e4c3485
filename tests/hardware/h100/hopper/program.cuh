// What the programs in this folder share. Each is a function that makes its buffers and one launch.
// `-DPROGRAM=NAME` runs one by itself, and measure_hopper.py runs them all.
#pragma once
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_fp16.h>

#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <vector>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
namespace bulk = cuda::device::experimental;
using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

#ifndef RECORD
#define RECORD(name, count)
#endif

#define BUFFER(T, name, count, fill)                                          \
  T* name;                                                                    \
  {                                                                           \
    std::vector<T> host(count);                                               \
    for (int i = 0; i < count; i++) host[i] = T(float(fill));                 \
    cudaMalloc((void**)&name, sizeof(T) * count);                             \
    cudaMemcpy(name, host.data(), sizeof(T) * count, cudaMemcpyHostToDevice); \
    RECORD(name, count);                                                      \
  }

inline PFN_cuTensorMapEncodeTiled_v12000 map_encoder() {
  void* function = nullptr;
  cudaDriverEntryPointQueryResult status;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault, &status);
  return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
}

template <class T>
CUtensorMap matrix_map(T* data, CUtensorMapDataType type, uint64_t width, uint64_t height, uint32_t box_width, uint32_t box_height,
                       CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE,
                       CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) {
  CUtensorMap map{};
  uint64_t extents[] = {width, height}, strides[] = {width * sizeof(T)};
  uint32_t box[] = {box_width, box_height}, steps[] = {1, 1};
  map_encoder()(&map, type, 2, data, extents, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                CU_TENSOR_MAP_L2_PROMOTION_NONE, fill);
  return map;
}

// Readies a barrier for one arrival, and shows it and all earlier stores to the copy engine.
__device__ inline void prepare(uint64_t* barrier) {
  if (threadIdx.x == 0) ptx::mbarrier_init(barrier, 1);
  ptx::fence_proxy_async();
  __syncthreads();
}

__device__ inline void expect(uint64_t* barrier, uint32_t bytes) {
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, barrier, bytes);
}

__device__ inline void await(uint64_t* barrier, uint32_t parity = 0) {
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, barrier, parity)) {}
}

__device__ inline void finish_stores() {
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

#ifdef PROGRAM
void PROGRAM();
int main() { PROGRAM(); }
#endif
