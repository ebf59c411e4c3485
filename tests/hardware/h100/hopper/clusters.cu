// Clusters, and the shared memory of their other blocks.
#include "program.cuh"

template <class... Parameters, class... Arguments>
void launch_in_clusters(void (*kernel)(Parameters...), dim3 grid, dim3 block, dim3 cluster, size_t shared, Arguments... arguments) {
  cudaLaunchAttribute shape;
  shape.id = cudaLaunchAttributeClusterDimension;
  shape.val.clusterDim.x = cluster.x, shape.val.clusterDim.y = cluster.y, shape.val.clusterDim.z = cluster.z;
  cudaLaunchConfig_t config = {0};
  config.gridDim = grid, config.blockDim = block, config.dynamicSmemBytes = shared;
  config.attrs = &shape, config.numAttrs = 1;
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

__global__ void tell_ranks(int* out) {
  cg::cluster_group cluster = cg::this_cluster();
  cg::grid_group grid = cg::this_grid();
  __shared__ int cell;
  const dim3 place = cluster.block_index(), shape = cluster.dim_blocks(), own = grid.cluster_index();
  const unsigned facts[] = {cluster.block_rank(), cluster.num_blocks(), place.x, place.y, shape.x, shape.y, own.x, own.y,
                            cluster.thread_rank(), (unsigned)grid.cluster_rank(), (unsigned)grid.num_clusters(),
                            cluster.query_shared_rank(&cell), cluster.query_shared_rank(cluster.map_shared_rank(&cell, 1)),
                            __isShared(cluster.map_shared_rank(&cell, 1)), __clusterDimIsSpecified(), cluster.thread_index().y};
  if (threadIdx.x == 3) {
#pragma unroll
    for (int i = 0; i < 16; i++) out[grid.block_rank() * 16 + i] = facts[i];
  }
}
void ranks_in_a_cluster() {
  BUFFER(int, out, 24 * 16, 0);
  launch_in_clusters(tell_ranks, dim3(4, 6), 32, dim3(2, 3), 0, out);
}

__global__ void count_across_blocks(int* bins, const int* in, int values, int bins_each) {
  extern __shared__ int own[];
  cg::cluster_group cluster = cg::this_cluster();
  for (int i = threadIdx.x; i < bins_each; i += blockDim.x) own[i] = 0;
  cluster.sync();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < values; i += gridDim.x * blockDim.x) {
    int bin = in[i];
    atomicAdd(cluster.map_shared_rank(own, bin / bins_each) + bin % bins_each, 1);
  }
  cluster.sync();
  for (int i = threadIdx.x; i < bins_each; i += blockDim.x) atomicAdd(&bins[cluster.block_rank() * bins_each + i], own[i]);
}
void histogram_across_blocks() {
  BUFFER(int, bins, 256, 0);
  BUFFER(int, in, 4096, (i * 37 + i / 5) % 256);
  launch_in_clusters(count_across_blocks, 8, 128, 4, 64 * sizeof(int), bins, in, 4096, 64);
}

// Each thread reads or writes one element of the block that is `distance` further on.
template <class T, bool Writes>
__global__ void __cluster_dims__(2, 1, 1) visit(float* out, int stride, int distance) {
  __shared__ alignas(16) float room[4096];
  cg::cluster_group cluster = cg::this_cluster();
  for (int i = threadIdx.x; i < 4096; i += blockDim.x) room[i] = i + 5000 * blockIdx.x;
  cluster.sync();
  T* other = (T*)cluster.map_shared_rank(room, (cluster.block_rank() + distance) % 2) + threadIdx.x * stride;
  T value = {};
  if (Writes) *other = value;
  else value = *other;
  cluster.sync();
  float sum = room[threadIdx.x];
  for (int i = 0; i < sizeof(T) / 4; i++) sum += ((float*)&value)[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
template <class T, bool Writes> void visits(int stride, int distance) {
  BUFFER(float, out, 4 * 64, 0);
  visit<T, Writes><<<4, 64>>>(out, stride, distance);
}
void read_from_a_neighbour() { visits<float, false>(1, 1); }
void read_from_a_neighbour_by_twos() { visits<float, false>(2, 1); }
void read_from_a_neighbour_in_one_bank() { visits<float, false>(32, 1); }
void read_vectors_from_a_neighbour() { visits<float4, false>(1, 1); }
void read_own_memory_by_rank() { visits<float, false>(32, 0); }
void write_to_a_neighbour() { visits<float, true>(1, 1); }
void write_to_a_neighbour_in_one_bank() { visits<float, true>(32, 1); }

// Each block fetches a quarter of the tile for all four.
template <bool IsTensor>
__global__ void __cluster_dims__(4) share_a_tile(float* out, const float* in, const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) float tile[32][64];
  __shared__ uint64_t landed;
  cg::cluster_group cluster = cg::this_cluster();
  prepare(&landed);
  ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  cluster.sync();
  if (threadIdx.x == 0) {
    const int32_t quarter = 8 * cluster.block_rank(), row = 8 * blockIdx.x;
    const uint16_t everyone = 15;
    expect(&landed, sizeof tile);
    if (IsTensor) ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile[quarter], &map, {0, row}, &landed, everyone);
    else ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile[quarter], in + 64 * row, sizeof tile / 4, &landed, everyone);
  }
  await(&landed);
  float sum = 0;
  for (int row = 0; row < 32; row++) sum += tile[row][threadIdx.x] * (row + blockIdx.x);
  out[blockIdx.x * 64 + threadIdx.x] = sum;
  cluster.sync();
}
template <bool IsTensor> void multicast() {
  BUFFER(float, out, 16 * 64, 0);
  BUFFER(float, in, 128 * 64, i % 23);
  share_a_tile<IsTensor><<<16, 64>>>(out, in, matrix_map(in, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 64, 128, 64, 8));
}
void multicast_in_bulk() { multicast<false>(); }
void multicast_of_a_tensor() { multicast<true>(); }

enum class Way { Bulk, BulkSum, Stores, Sums };
template <Way How> __global__ void __cluster_dims__(4) pass_round(int* out) {
  __shared__ alignas(16) int sent[128], received[128];
  __shared__ uint64_t landed;
  cg::cluster_group cluster = cg::this_cluster();
  sent[threadIdx.x] = 1000 * blockIdx.x + threadIdx.x, received[threadIdx.x] = 7;
  prepare(&landed);
  if (threadIdx.x == 0) expect(&landed, sizeof received);
  cluster.sync();
  const int next = (cluster.block_rank() + 1) % 4, value = 3 * threadIdx.x + blockIdx.x;
  int* there = cluster.map_shared_rank(received, next);
  uint64_t* signal = cluster.map_shared_rank(&landed, next);
  if (How == Way::Stores) ptx::st_async(there + 127 - threadIdx.x, value, signal);
  else if (How == Way::Sums) ptx::red_async(ptx::op_add, there + threadIdx.x / 2, value, signal);
  else if (threadIdx.x == 0 && How == Way::Bulk) ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, there, sent, sizeof sent, signal);
  else if (threadIdx.x == 0) ptx::cp_reduce_async_bulk(ptx::space_cluster, ptx::space_shared, ptx::op_add, there, sent, sizeof sent, signal);
  await(&landed);
  out[blockIdx.x * 128 + threadIdx.x] = received[threadIdx.x];
  cluster.sync();
}
template <Way How> void ring() {
  BUFFER(int, out, 8 * 128, 0);
  pass_round<How><<<8, 128>>>(out);
}
void ring_of_bulk_copies() { ring<Way::Bulk>(); }
void ring_of_bulk_sums() { ring<Way::BulkSum>(); }
void ring_of_stores() { ring<Way::Stores>(); }
void ring_of_sums() { ring<Way::Sums>(); }
