// Programs that were measured only after the others matched.
#include "program.cuh"

__global__ void blur_with_halo(float* out, const __grid_constant__ CUtensorMap image, int width) {
  __shared__ alignas(128) float tile[10][40];
  __shared__ uint64_t landed;
  prepare(&landed);
  if (threadIdx.x == 0) {
    expect(&landed, sizeof tile);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &image, {int(32 * blockIdx.x) - 4, int(8 * blockIdx.y) - 1}, &landed);
  }
  await(&landed);
  const int x = threadIdx.x % 32, y = threadIdx.x / 32;
  out[(8 * blockIdx.y + y) * width + 32 * blockIdx.x + x] = tile[y][x + 4] + tile[y + 2][x + 4] + tile[y + 1][x + 3] + tile[y + 1][x + 5];
}
void stencil_with_a_halo() {
  BUFFER(float, out, 96 * 32, 0);
  BUFFER(float, in, 96 * 32, i % 53);
  blur_with_halo<<<dim3(3, 4), 256>>>(out, matrix_map(in, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 96, 32, 40, 10), 96);
}

__global__ void gather_rows(float* out, const float* table, const int* rows) {
  __shared__ alignas(16) float fetched[32][36];
  __shared__ BlockBarrier landed;
  if (threadIdx.x == 0) init(&landed, 32), bulk::fence_proxy_async_shared_cta();
  __syncwarp();
  cuda::device::memcpy_async_tx(fetched[threadIdx.x], table + 32 * rows[32 * blockIdx.x + threadIdx.x], cuda::aligned_size_t<16>(128), landed);
  landed.wait(cuda::device::barrier_arrive_tx(landed, 1, 128));
  float sum = 0;
  for (int i = 0; i < 32; i++) sum += fetched[i][threadIdx.x] + fetched[threadIdx.x][i];
  out[32 * blockIdx.x + threadIdx.x] = sum;
}
void rows_gathered_in_bulk() {
  BUFFER(float, out, 128, 0);
  BUFFER(float, table, 200 * 32, i % 41);
  BUFFER(int, rows, 128, i * 67 % 200);
  gather_rows<<<4, 32>>>(out, table, rows);
}

__global__ void __cluster_dims__(8) scan_across_blocks(int* out, const int* in) {
  __shared__ int warps[4], total;
  cg::cluster_group cluster = cg::this_cluster();
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int at = blockIdx.x * 128 + threadIdx.x;
  int sum = in[at];
  for (int by = 1; by < 32; by *= 2) {
    int before = warp.shfl_up(sum, by);
    if (warp.thread_rank() >= by) sum += before;
  }
  if (warp.thread_rank() == 31) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  for (int earlier = 0; earlier < threadIdx.x / 32; earlier++) sum += warps[earlier];
  if (threadIdx.x == 127) total = sum;
  cluster.sync();
  for (int rank = 0; rank < cluster.block_rank(); rank++) sum += *cluster.map_shared_rank(&total, rank);
  auto token = cluster.barrier_arrive();
  out[at] = sum;
  cluster.barrier_wait(std::move(token));
}
void scan_over_a_cluster() {
  BUFFER(int, out, 2048, 0);
  BUFFER(int, in, 2048, i % 9);
  scan_across_blocks<<<16, 128>>>(out, in);
}

__global__ void __cluster_dims__(4) exchange_with_all(float* out, const float* in) {
  __shared__ float2 inbox[4][32];
  cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  float2 own = ((const float2*)in)[blockIdx.x * 128 + threadIdx.x];
  cluster.map_shared_rank(inbox[cluster.block_rank()], threadIdx.x / 32)[threadIdx.x % 32] = own;
  cluster.sync();
  float2 got = inbox[threadIdx.x % 4][threadIdx.x / 4];
  out[blockIdx.x * 128 + threadIdx.x] = got.x * 2 + got.y;
}
void all_to_all() {
  BUFFER(float, out, 1024, 0);
  BUFFER(float, in, 2048, i % 211);
  exchange_with_all<<<8, 128>>>(out, in);
}

// Blocks in one row share their tile of A, and those in one column their tile of B.
__global__ void __cluster_dims__(2, 2) product_by_multicast(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, int n, int k) {
  __shared__ alignas(128) float left[16][16], right[16][16];
  __shared__ uint64_t landed;
  cg::cluster_group cluster = cg::this_cluster();
  const dim3 place = cluster.block_index();
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  prepare(&landed);
  float sum = 0;
  for (int at = 0; at < k; at += 16) {
    cluster.sync();
    if (threadIdx.x == 0) {
      expect(&landed, sizeof left + sizeof right);
      if (place.x == 0) ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, left, &a, {at, int(16 * blockIdx.y)}, &landed, uint16_t(3 << 2 * place.y));
      if (place.y == 0) ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, right, &b, {int(16 * blockIdx.x), at}, &landed, uint16_t(5 << place.x));
    }
    await(&landed, at / 16 & 1);
    for (int i = 0; i < 16; i++) sum += left[y][i] * right[i][x];
  }
  c[(16 * blockIdx.y + y) * n + 16 * blockIdx.x + x] = sum;
  cluster.sync();
}
void multicast_along_both_axes() {
  BUFFER(float, c, 32 * 64, 0);
  BUFFER(float, a, 32 * 48, i % 7);
  BUFFER(float, b, 48 * 64, i % 5);
  product_by_multicast<<<dim3(4, 2), 256>>>(c, matrix_map(a, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 48, 32, 16, 16),
                                            matrix_map(b, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 64, 48, 16, 16), 64, 48);
}

// Transposes 64 by 64 halves, with `ldmatrix` and `stmatrix` on swizzled tiles.
__global__ void flip_halves(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to) {
  __shared__ alignas(1024) __half tile[64][64], flipped[64][64];
  __shared__ uint64_t landed;
  prepare(&landed);
  if (threadIdx.x == 0) {
    expect(&landed, sizeof tile);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &from, {int(64 * blockIdx.x), 0}, &landed);
  }
  await(&landed);
  const int line = threadIdx.x % 8, piece = threadIdx.x / 8 % 8;
  for (int band = threadIdx.x / 64; band < 8; band += 2) {
    unsigned source = __cvta_generic_to_shared(&tile[8 * band + line][8 * (piece ^ line)]);
    unsigned target = __cvta_generic_to_shared(&flipped[8 * piece + line][8 * (band ^ line)]), r[4];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(source));
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" :: "r"(target), "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]));
  }
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &to, {0, int(64 * blockIdx.x)}, flipped), finish_stores();
}
void halves_flipped_by_matrices() {
  BUFFER(__half, out, 64 * 192, 0);
  BUFFER(__half, in, 64 * 192, i % 1021);
  flip_halves<<<3, 128>>>(matrix_map(in, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 192, 64, 64, 64, CU_TENSOR_MAP_SWIZZLE_128B),
                          matrix_map(out, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 64, 192, 64, 64, CU_TENSOR_MAP_SWIZZLE_128B));
}

template <class T> __global__ void keep_least(const __grid_constant__ CUtensorMap least, const __grid_constant__ CUtensorMap in) {
  __shared__ alignas(1024) T tile[8][64 / sizeof(T)];
  __shared__ uint64_t landed;
  prepare(&landed);
  expect(&landed, sizeof tile);
  ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &in, {0, int(8 * blockIdx.x)}, &landed);
  await(&landed);
  ptx::cp_reduce_async_bulk_tensor(ptx::space_global, ptx::space_shared, ptx::op_min, &least, {0, 0}, tile);
  finish_stores();
}
template <class T> void least_of_tiles(CUtensorMapDataType type) {
  constexpr int WIDTH = 64 / sizeof(T);
  BUFFER(T, least, 8 * WIDTH, 500);
  BUFFER(T, in, 40 * WIDTH, i * 13 % 601 - 50);
  keep_least<T><<<5, 1>>>(matrix_map(least, type, WIDTH, 8, WIDTH, 8), matrix_map(in, type, WIDTH, 40, WIDTH, 8, CU_TENSOR_MAP_SWIZZLE_64B));
}
void least_halves() { least_of_tiles<__half>(CU_TENSOR_MAP_DATA_TYPE_FLOAT16); }
void least_longs() { least_of_tiles<int64_t>(CU_TENSOR_MAP_DATA_TYPE_INT64); }

__global__ void stream_out(int* out, int tiles) {
  __shared__ alignas(16) int tile[2][256];
  for (int at = 0; at < tiles; at++) {
    if (threadIdx.x == 0) bulk::cp_async_bulk_wait_group_read<1>();
    __syncthreads();
    ((int2*)tile[at % 2])[threadIdx.x] = make_int2(at + blockIdx.x, threadIdx.x);
    bulk::fence_proxy_async_shared_cta();
    __syncthreads();
    if (threadIdx.x == 0) {
      bulk::cp_async_bulk_shared_to_global(out + 256 * (blockIdx.x * tiles + at), tile[at % 2], sizeof tile[0]);
      bulk::cp_async_bulk_commit_group();
    }
  }
  if (threadIdx.x == 0) bulk::cp_async_bulk_wait_group_read<0>();
}
void stores_from_two_buffers() {
  BUFFER(int, out, 3 * 7 * 256, 0);
  stream_out<<<3, 128>>>(out, 7);
}

__global__ void fetch_or_add(float* out, const float2* in, int tiles) {
  __shared__ float2 tile[3][96];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 3> state;
  auto block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  auto stages = cuda::make_pipeline(block, &state, 32);
  float sum = 0;
  for (int at = 0; at < tiles; at++) {
    if (threadIdx.x < 32) {
      stages.producer_acquire();
      cuda::memcpy_async(warp, tile[at % 3], in + 96 * at, sizeof tile[0], stages);
      stages.producer_commit();
    } else {
      stages.consumer_wait();
      sum += tile[at % 3][threadIdx.x - 32].x;
      stages.consumer_release();
    }
  }
  out[threadIdx.x] = sum;
}
void pipeline_with_roles() {
  BUFFER(float, out, 128, 0);
  BUFFER(float, in, 2 * 96 * 8, i % 19);
  fetch_or_add<<<1, 128>>>(out, (const float2*)in, 8);
}
