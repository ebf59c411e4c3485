// Copies of plain ranges, and the barriers and pipelines that wait for them.
#include "program.cuh"

__global__ void add_one_in_bulk(int* data) {
  __shared__ alignas(16) int tile[512];
  __shared__ BlockBarrier landed;
  if (threadIdx.x == 0) init(&landed, blockDim.x), bulk::fence_proxy_async_shared_cta();
  __syncthreads();
  int* own = data + 512 * blockIdx.x;
  cuda::memcpy_async(cg::this_thread_block(), tile, own, cuda::aligned_size_t<16>(sizeof tile), landed);
  landed.arrive_and_wait();
  for (int i = threadIdx.x; i < 512; i += blockDim.x) tile[i] += 1;
  bulk::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x == 0) {
    bulk::cp_async_bulk_shared_to_global(own, tile, sizeof tile);
    bulk::cp_async_bulk_commit_group();
    bulk::cp_async_bulk_wait_group_read<0>();
  }
}
void bulk_round_trip() {
  BUFFER(int, data, 4096, i % 97);
  add_one_in_bulk<<<8, 128>>>(data);
}

__global__ void copy_between_sectors(float* out, const float* in) {
  __shared__ alignas(16) float tile[260];
  __shared__ uint64_t landed;
  prepare(&landed);
  if (threadIdx.x == 0) {
    expect(&landed, sizeof tile);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + 4 + 512 * blockIdx.x, sizeof tile, &landed);
    await(&landed);
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + 12 + 512 * blockIdx.x, tile, sizeof tile);
    finish_stores();
  }
}
void bulk_between_sectors() {
  BUFFER(float, out, 8192, 0);
  BUFFER(float, in, 8192, i % 89);
  copy_between_sectors<<<16, 32>>>(out, in);
}

__global__ void reduce_in_bulk(float* sums, int* largest, const float* in) {
  __shared__ alignas(16) float values[128];
  __shared__ alignas(16) int integers[128];
  float value = in[blockIdx.x * 128 + threadIdx.x];
  values[threadIdx.x] = value, integers[threadIdx.x] = int(value) - 20;
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, sums, values, sizeof values);
    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_max, largest, integers, sizeof integers);
    finish_stores();
  }
}
void bulk_reductions() {
  BUFFER(float, sums, 128, i);
  BUFFER(int, largest, 128, -5);
  BUFFER(float, in, 768, i * 7 % 31);
  reduce_in_bulk<<<6, 128>>>(sums, largest, in);
}

// The first warp fetches, and the other four add.
__global__ void sum_through_stages(float* out, const float* in, int tiles) {
  constexpr int STAGES = 3;
  __shared__ alignas(128) float tile[STAGES][256];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  if (threadIdx.x < STAGES) ptx::mbarrier_init(&full[threadIdx.x], 1), ptx::mbarrier_init(&empty[threadIdx.x], 128);
  ptx::fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int at = 0; at < tiles; at++) {
      int stage = at % STAGES;
      if (at >= STAGES) await(&empty[stage], (at / STAGES - 1) & 1);
      expect(&full[stage], sizeof tile[0]);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile[stage], in + (blockIdx.x * tiles + at) * 256, sizeof tile[0], &full[stage]);
    }
  } else if (threadIdx.x >= 32) {
    float sum = 0;
    for (int at = 0, own = threadIdx.x - 32; at < tiles; at++) {
      await(&full[at % STAGES], at / STAGES & 1);
      sum += tile[at % STAGES][own] * tile[at % STAGES][255 - own];
      ptx::mbarrier_arrive(&empty[at % STAGES]);
    }
    out[blockIdx.x * 128 + threadIdx.x - 32] = sum;
  }
}
void bulk_pipeline() {
  BUFFER(float, out, 512, 0);
  BUFFER(float, in, 10240, i % 13);
  sum_through_stages<<<4, 160>>>(out, in, 10);
}

__global__ void reverse_after_barrier(int* out, const int* in) {
  __shared__ int tile[256];
  __shared__ BlockBarrier landed;
  auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&landed, block.size());
  block.sync();
  cuda::memcpy_async(block, tile, in + 256 * blockIdx.x, sizeof tile, landed);
  landed.arrive_and_wait();
  out[128 * blockIdx.x + threadIdx.x] = tile[255 - 2 * threadIdx.x];
}
void words_with_a_barrier() {
  BUFFER(int, out, 512, 0);
  BUFFER(int, in, 1024, i * 3 % 101);
  reverse_after_barrier<<<4, 128>>>(out, in);
}

__global__ void sum_through_pipeline(float* out, const float4* in, int tiles) {
  __shared__ float4 tile[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  auto stages = cuda::make_pipeline(block, &state);
  float sum = 0;
  for (int used = 0, fetched = 0; used < tiles; used++) {
    for (; fetched < tiles && fetched < used + 2; fetched++) {
      stages.producer_acquire();
      cuda::memcpy_async(block, tile[fetched % 2], in + 64 * (blockIdx.x * tiles + fetched), sizeof tile[0], stages);
      stages.producer_commit();
    }
    stages.consumer_wait();
    sum += tile[used % 2][63 - threadIdx.x].y;
    stages.consumer_release();
  }
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}
void pipeline_of_a_block() {
  BUFFER(float, out, 128, 0);
  BUFFER(float, in, 2560, i % 17);
  sum_through_pipeline<<<2, 64>>>(out, (const float4*)in, 5);
}

__global__ void copy_odd_bytes(int* out, const unsigned char* in, int start, int bytes) {
  __shared__ alignas(16) unsigned char text[1024];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, text + start, in + start, bytes);
  cg::wait(block);
  out[threadIdx.x] = text[start + threadIdx.x * 11 % bytes];
}
void bytes_by_a_group() {
  BUFFER(int, out, 64, 0);
  BUFFER(uint8_t, in, 1024, i * 5 % 251);
  copy_odd_bytes<<<1, 64>>>(out, in, 5, 700);
}
