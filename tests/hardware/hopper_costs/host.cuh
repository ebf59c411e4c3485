// What the probes do on the host.
#pragma once
#include <cuda.h>

#include <cstdio>
#include <cstdlib>

inline CUresult encode(CUtensorMap* map, CUtensorMapDataType type, int rank, void* data, const cuuint64_t* extents,
                       const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* steps, int swizzle, int fill) {
  void* function;
  cudaDriverEntryPointQueryResult found;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault, &found);
  return ((decltype(&cuTensorMapEncodeTiled))function)(map, type, rank, data, extents, strides, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, (CUtensorMapSwizzle)swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, (CUtensorMapFloatOOBfill)fill);
}

struct Shape {
  dim3 grid;
  unsigned threads, shared = 0, cluster = 0;
};

template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), Shape shape, Arguments... arguments) {
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {shape.cluster, 1, 1};
  cudaLaunchConfig_t config = {shape.grid, shape.threads, shape.shared, nullptr, &cluster, shape.cluster ? 1u : 0u};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <typename Kernel>
void allow_shared(Kernel kernel, int bytes) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

inline void print_card() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  printf("{\"name\":\"card\",\"card\":\"%s\",\"sms\":%d}\n", card.name, card.multiProcessorCount);
}
