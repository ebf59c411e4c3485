// Copies through tensor maps. Most write out shared memory as it lies, so that its layout shows.
#include "program.cuh"

constexpr auto FLOATS = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
constexpr int ROOM = 1024;

template <int Rank> struct Corner { int32_t at[Rank]; };

// What the copy does not write stays -1, and a NaN comes out as -2.
template <int Rank>
__device__ void show_box(float* out, const CUtensorMap* map, Corner<Rank> corner, int bytes, int start = 0) {
  __shared__ alignas(1024) float room[ROOM];
  __shared__ uint64_t landed;
  for (int i = threadIdx.x; i < ROOM; i += blockDim.x) room[i] = -1;
  prepare(&landed);
  if (threadIdx.x == 0) {
    expect(&landed, bytes);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, room + start, map, corner.at, &landed);
  }
  await(&landed);
  for (int i = threadIdx.x; i < ROOM; i += blockDim.x) out[blockIdx.x * ROOM + i] = isnan(room[i]) ? -2 : room[i];
}

template <int Rank>
__global__ void show(float* out, const __grid_constant__ CUtensorMap map, Corner<Rank> corner, int bytes, int start) {
  corner.at[Rank - 1] += 16 * blockIdx.x;
  show_box(out, &map, corner, bytes, start);
}

void show_matrix(int width, int x, int y, CUtensorMapSwizzle swizzle, int start = 0,
                 CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) {
  BUFFER(float, out, 4 * ROOM, 0);
  BUFFER(float, in, 100 * 70, i % 1009);
  show<2><<<4, 128>>>(out, matrix_map(in, FLOATS, 100, 70, width, 16, swizzle, fill), {{x, y}}, width * 16 * 4, start);
}
void box_plain() { show_matrix(24, 8, 2, CU_TENSOR_MAP_SWIZZLE_NONE); }
void box_swizzled_32() { show_matrix(8, 4, 1, CU_TENSOR_MAP_SWIZZLE_32B); }
void box_swizzled_64() { show_matrix(16, 16, 0, CU_TENSOR_MAP_SWIZZLE_64B); }
void box_swizzled_128() { show_matrix(32, 32, 3, CU_TENSOR_MAP_SWIZZLE_128B); }
void box_swizzled_from_a_later_row() { show_matrix(32, 0, 0, CU_TENSOR_MAP_SWIZZLE_128B, 96); }
void box_narrower_than_its_swizzle() { show_matrix(16, 0, 0, CU_TENSOR_MAP_SWIZZLE_128B); }
void box_before_the_start() { show_matrix(32, -8, -5, CU_TENSOR_MAP_SWIZZLE_NONE); }
void box_past_the_end() { show_matrix(32, 80, 28, CU_TENSOR_MAP_SWIZZLE_128B); }
void box_filled_with_nan() {
  show_matrix(32, 88, 12, CU_TENSOR_MAP_SWIZZLE_NONE, 0, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
}

void box_of_tf32() {
  BUFFER(float, out, ROOM, 0);
  BUFFER(float, in, 32 * 16, 8192 + i * 3);
  show<2><<<1, 128>>>(out, matrix_map(in, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, 32, 16, 32, 16), {{0, 0}}, 2048, 0);
}

template <int Rank> struct Layout {
  uint64_t extents[Rank], strides[Rank];
  uint32_t box[Rank], steps[Rank];
};
template <int Rank> void show_tensor(Layout<Rank> layout, Corner<Rank> corner, int bytes) {
  BUFFER(float, out, ROOM, 0);
  BUFFER(float, in, 8192, i % 1009);
  CUtensorMap map;
  map_encoder()(&map, FLOATS, Rank, in + 4, layout.extents, layout.strides, layout.box, layout.steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  show<Rank><<<1, 128>>>(out, map, corner, bytes, 0);
}
void box_of_one_axis() { show_tensor<1>({{1000}, {0}, {256}, {1}}, {{900}}, 1024); }
void box_with_steps() { show_tensor<3>({{32, 20, 9}, {160, 3200}, {16, 7, 6}, {1, 2, 3}}, {{4, 3, 1}}, 16 * 4 * 2 * 4); }
void box_of_five_axes() {
  show_tensor<5>({{8, 3, 4, 5, 6}, {32, 96, 384, 1920}, {4, 2, 3, 2, 4}, {1, 1, 1, 1, 1}}, {{4, 2, 0, 1, 3}}, 4 * 2 * 3 * 2 * 4 * 4);
}

__global__ void show_through_pointer(float* out, const CUtensorMap* maps) {
  if (threadIdx.x == 0) ptx::fence_proxy_tensormap_generic(ptx::sem_acquire, ptx::scope_sys, maps + blockIdx.x, ptx::n32_t<128>());
  show_box<2>(out, maps + blockIdx.x, {{0, 8}}, 2048);
}
void maps_in_global_memory() {
  BUFFER(float, out, 2 * ROOM, 0);
  BUFFER(float, in, 64 * 64, i % 1009);
  CUtensorMap both[] = {matrix_map(in, FLOATS, 64, 64, 32, 16), matrix_map(in + 64, FLOATS, 64, 60, 16, 32)}, *maps;
  cudaMalloc(&maps, sizeof both);
  cudaMemcpy(maps, both, sizeof both, cudaMemcpyHostToDevice);
  show_through_pointer<<<2, 128>>>(out, maps);
}

__constant__ CUtensorMap constant_map;
__global__ void show_through_constant(float* out) { show_box<2>(out, &constant_map, {{16, 4}}, 2048); }
void map_in_constant_memory() {
  BUFFER(float, out, ROOM, 0);
  BUFFER(float, in, 64 * 64, i % 1009);
  CUtensorMap map = matrix_map(in, FLOATS, 64, 64, 32, 16);
  cudaMemcpyToSymbol(constant_map, &map, sizeof map);
  show_through_constant<<<1, 128>>>(out);
}

struct Job {
  float* out;
  CUtensorMap map;
  int row;
};
__global__ void show_job(const __grid_constant__ Job job) { show_box<2>(job.out, &job.map, {{0, job.row}}, 2048); }
void map_in_a_struct() {
  BUFFER(float, out, ROOM, 0);
  BUFFER(float, in, 64 * 64, i % 1009);
  show_job<<<1, 128>>>(Job{out, matrix_map(in, FLOATS, 64, 64, 32, 16), 9});
}

__global__ void show_changed_map(float* out, const __grid_constant__ CUtensorMap model, CUtensorMap* changed, const float* other) {
  __shared__ CUtensorMap draft;
  if (threadIdx.x == 0) {
    draft = model;
    ptx::tensormap_replace_global_address(ptx::space_shared, &draft, other);
    ptx::tensormap_replace_global_dim(ptx::space_shared, &draft, ptx::n32_t<0>(), 20);
    ptx::tensormap_replace_global_stride(ptx::space_shared, &draft, ptx::n32_t<0>(), uint64_t(80));
    ptx::tensormap_replace_box_dim(ptx::space_shared, &draft, ptx::n32_t<1>(), 8);
  }
  __syncwarp();
  ptx::tensormap_cp_fenceproxy(ptx::sem_release, ptx::scope_gpu, changed, &draft, ptx::n32_t<128>());
  __syncwarp();
  ptx::fence_proxy_tensormap_generic(ptx::sem_acquire, ptx::scope_gpu, changed, ptx::n32_t<128>());
  show_box<2>(out, changed, {{0, 1}}, 1024);
}
void map_changed_on_the_device() {
  BUFFER(float, out, ROOM, 0);
  BUFFER(float, in, 64 * 64, 7);
  BUFFER(float, other, 20 * 64, i % 1009);
  CUtensorMap* changed;
  cudaMalloc(&changed, sizeof(CUtensorMap));
  show_changed_map<<<1, 32>>>(out, matrix_map(in, FLOATS, 64, 64, 32, 16), changed, other);
}

template <bool Adds> __global__ void store_boxes(const __grid_constant__ CUtensorMap map, int step) {
  __shared__ alignas(1024) float tile[16 * 32];
  for (int i = threadIdx.x; i < 16 * 32; i += blockDim.x) tile[i] = i + blockIdx.x;
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    const int32_t x = 32 * blockIdx.x, y = step * blockIdx.y;
    if (Adds) ptx::cp_reduce_async_bulk_tensor(ptx::space_global, ptx::space_shared, ptx::op_add, &map, {x, y}, tile);
    else ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &map, {x, y}, tile);
    finish_stores();
  }
}
void boxes_stored_over_the_edge() {
  BUFFER(float, out, 76 * 44, -1);
  store_boxes<false><<<dim3(3, 3), 128>>>(matrix_map(out, FLOATS, 76, 40, 32, 16, CU_TENSOR_MAP_SWIZZLE_128B), 16);
}
void boxes_added_where_they_overlap() {
  BUFFER(float, out, 64 * 32, i % 5);
  store_boxes<true><<<dim3(2, 4), 128>>>(matrix_map(out, FLOATS, 64, 32, 32, 16), 6);
}

// Transposes tiles of 8 by 8 pieces of 16 bytes.
template <bool Swizzled> __global__ void flip_pieces(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to) {
  __shared__ alignas(1024) float4 tile[8][8], flipped[8][8];
  __shared__ BlockBarrier landed;
  if (threadIdx.x == 0) init(&landed, blockDim.x), bulk::fence_proxy_async_shared_cta();
  __syncthreads();
  BlockBarrier::arrival_token token;
  if (threadIdx.x == 0) {
    bulk::cp_async_bulk_tensor_2d_global_to_shared(tile, &from, 32 * blockIdx.x, 8 * blockIdx.y, landed);
    token = cuda::device::barrier_arrive_tx(landed, 1, sizeof tile);
  } else {
    token = landed.arrive();
  }
  landed.wait(std::move(token));
  int row = threadIdx.x / 8, column = threadIdx.x % 8;
  flipped[column][Swizzled ? row ^ column : row] = tile[row][Swizzled ? row ^ column : column];
  bulk::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x == 0) {
    bulk::cp_async_bulk_tensor_2d_shared_to_global(&to, 32 * blockIdx.y, 8 * blockIdx.x, flipped);
    bulk::cp_async_bulk_commit_group();
    bulk::cp_async_bulk_wait_group_read<0>();
    landed.~BlockBarrier();
  }
}
template <CUtensorMapSwizzle Swizzle> void flip() {
  BUFFER(float, out, 128 * 32, 0);
  BUFFER(float, in, 128 * 32, i % 1009);
  flip_pieces<Swizzle != CU_TENSOR_MAP_SWIZZLE_NONE>
      <<<dim3(4, 4), 64>>>(matrix_map(in, FLOATS, 128, 32, 32, 8, Swizzle), matrix_map(out, FLOATS, 128, 32, 32, 8, Swizzle));
}
void flip_plain() { flip<CU_TENSOR_MAP_SWIZZLE_NONE>(); }
void flip_swizzled() { flip<CU_TENSOR_MAP_SWIZZLE_128B>(); }
