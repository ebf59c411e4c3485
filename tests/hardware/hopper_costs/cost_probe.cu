// What Hopper's own operations cost, as JSON lines. Cycles are read from an SM's clock (median of 5).
//   nvcc -std=c++17 -gencode=arch=compute_90a,code=sm_90a cost_probe.cu && ./a.out
// An argument chooses one part: products, barriers, copies, clusters or pipelines.
#include <cuda_fp16.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "host.cuh"
#include "pipelines.cu"

constexpr int TURNS = 256;
__managed__ long long elapsed;
__device__ unsigned sink;
extern __shared__ __align__(1024) char memory[];

DEVICE void report(long long start) {
  long long cycles = clock64() - start;
  if (threadIdx.x == 0 && blockIdx.x == 0) elapsed = cycles;
}

#define PRODUCT(NAME, SUMS, TEXT) \
  struct NAME { \
    static DEVICE void run(float* d, unsigned long long matrix, unsigned a) { \
      asm volatile("wgmma.mma_async.sync.aligned." TEXT : SUMS_##SUMS(d, 0) : "l"(matrix), "l"(matrix + 512), "r"(a)); \
    } \
    static constexpr int sums = SUMS; \
  };
#define HALVES(N, SUMS, A, B, R) \
  PRODUCT(Shared##N, SUMS, "m64n" #N "k16.f32.f16.f16 {" FIRST_##SUMS "}, %" #A ", %" #B ", 1, 1, 1, 0, 0;") \
  PRODUCT(Registers##N, SUMS, "m64n" #N "k16.f32.f16.f16 {" FIRST_##SUMS "}, {%" #R ", %" #R ", %" #R ", %" #R "}, %" #B ", 1, 1, 1, 0;")
HALVES(8, 4, 4, 5, 6)
HALVES(32, 16, 16, 17, 18)
HALVES(64, 32, 32, 33, 34)
HALVES(128, 64, 64, 65, 66)
HALVES(256, 128, 128, 129, 130)
PRODUCT(Tf32, 64, "m64n128k8.f32.tf32.tf32 {" FIRST_64 "}, %64, %65, 1, 1, 1;")

// Each turn makes BATCH products and waits for them.
template <typename Product, int BATCH>
__global__ void __launch_bounds__(256, 1) products(unsigned long long layout) {
  for (int at = threadIdx.x; at < 48 * 256; at += blockDim.x) ((unsigned*)memory)[at] = 0;
  proxy_fence();
  __syncthreads();
  float d[Product::sums] = {};
  unsigned long long matrix = offset_of(memory) >> 4 | layout;
  unsigned a = sink;
  long long start = clock64();
#pragma unroll 1
  for (int turn = 0; turn < TURNS; turn++) {
    product_fence();
#pragma unroll
    for (int each = 0; each < BATCH; each++) Product::run(d, matrix, a);
    commit_products();
    wait_for_products<0>();
  }
  __syncthreads();
  report(start);
  float sum = 0;
  for (float each : d) sum += each;
  if (sum == 1) sink = 1;
}

enum Step { ARRIVE, TEST, ARRIVE_AND_WAIT, PROXY_FENCE, CLUSTER_BARRIER, RELAXED_CLUSTER_BARRIER };
template <Step STEP>
__global__ void steps() {
  __shared__ unsigned long long state;
  unsigned barrier = offset_of(&state), parity = 1;
  if (threadIdx.x == 0) initialise(barrier, blockDim.x);
  __syncthreads();
  long long start = clock64();
#pragma unroll 8
  for (int turn = 0; turn < TURNS; turn++) {
    if (STEP == ARRIVE || STEP == ARRIVE_AND_WAIT) arrive(barrier);
    if (STEP == ARRIVE_AND_WAIT) wait(barrier, turn % 2);
    if (STEP == TEST) wait(barrier, parity);
    if (STEP == PROXY_FENCE) ((volatile unsigned*)memory)[threadIdx.x] = turn, proxy_fence();
    if (STEP == CLUSTER_BARRIER) cluster_sync();
    if (STEP == RELAXED_CLUSTER_BARRIER) asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  }
  __syncthreads();
  report(start);
}

// One thread of each block keeps `depth` copies of `bytes` in flight. A box has 64 rows.
enum Copy { LOAD, STORE_READ, STORE_WRITTEN, BOX_LOAD, BOX_MULTICAST, BOX_STORE };
template <Copy COPY>
__global__ void copies(char* data, const __grid_constant__ CUtensorMap map, unsigned bytes, unsigned depth, unsigned pieces) {
  __shared__ unsigned long long full[16];
  for (int at = 0; at < 16; at++) initialise(offset_of(full + at), 1);
  proxy_fence();
  if (COPY == BOX_MULTICAST) cluster_sync();
  unsigned pitch = max(bytes, 128), block = COPY == BOX_MULTICAST ? blockIdx.x / 2 : blockIdx.x;
  long long start = clock64();
#pragma unroll 1
  for (int turn = 0; turn < TURNS; turn += depth) {
    unsigned barrier = offset_of(full + turn / depth % 16);
    if (COPY == LOAD || COPY == BOX_LOAD || COPY == BOX_MULTICAST) arrive_expecting(barrier, bytes * depth);
#pragma unroll 4
    for (unsigned each = 0; each < depth; each++) {
      unsigned piece = (block * (TURNS + 17) + turn + each) & (pieces - 1), own = offset_of(memory) + each * pitch;
      if (COPY == LOAD) bulk_load(own, data + (size_t)piece * pitch, bytes, barrier);
      if (COPY == BOX_LOAD) tile_load(own, &map, 0, piece * 64, barrier);
      if (COPY == BOX_MULTICAST && each % 2 == blockIdx.x % 2) tile_multicast(own, &map, 0, piece * 64, barrier, 3);
      if (COPY == BOX_STORE) tile_store(&map, 0, piece * 64, own);
      if (COPY == STORE_READ || COPY == STORE_WRITTEN) bulk_store(data + (size_t)piece * pitch, own, bytes);
    }
    if (COPY == STORE_READ) commit_stores(), wait_until_read<0>();
    else if (COPY == STORE_WRITTEN || COPY == BOX_STORE) commit_stores(), wait_until_written<0>();
    else wait(barrier, turn / depth / 16 % 2);
  }
  report(start);
  wait_until_written<0>();
  if (COPY == BOX_MULTICAST) cluster_sync();
}

// Each block goes to the shared memory of the block `away` ranks on, with its lanes `pitch` bytes apart.
enum Remote { CHASE, READ_4, READ_16, WRITE_4, WRITE_16, ADD };
template <Remote REMOTE>
__global__ void remote(unsigned away, unsigned pitch) {
  for (int at = threadIdx.x; at < 8192; at += blockDim.x) ((unsigned*)memory)[at] = 0;
  cluster_sync();
  unsigned at = in_block(offset_of(memory), (rank_in_cluster() + away) % 2) + threadIdx.x % 32 * pitch, sum = 0;
  long long start = clock64();
#pragma unroll 8
  for (int turn = 0; turn < TURNS; turn++) {
    unsigned a = 0, b = 0, c = 0, d = 0, here = at + turn % 8 * 4096;
    if (REMOTE == CHASE) asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(a) : "r"(at + sum));
    if (REMOTE == READ_4) asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(a) : "r"(here));
    if (REMOTE == READ_16)
      asm volatile("ld.volatile.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(here));
    if (REMOTE == WRITE_4) asm volatile("st.volatile.shared::cluster.u32 [%0], %0;" ::"r"(here));
    if (REMOTE == WRITE_16) asm volatile("st.volatile.shared::cluster.v4.u32 [%0], {%0, %0, %0, %0};" ::"r"(here));
    if (REMOTE == ADD) asm volatile("red.shared::cluster.add.u32 [%0], %0;" ::"r"(here));
    sum += a + b + c + d;
  }
  if (sum == 1) sink = 1;
  if (REMOTE != CHASE) cluster_sync();
  report(start);
  cluster_sync();
}

__global__ void nothing() {}

char* data;
constexpr size_t DATA_BYTES = 1 << 30, L2_FILL = 256 << 20;

template <typename Measure>
double median(int count, Measure measure) {
  std::vector<double> all(count);
  std::generate(all.begin(), all.end(), measure);
  std::sort(all.begin(), all.end());
  return all[count / 2];
}

void flush_l2() { cudaMemsetAsync(data + DATA_BYTES - L2_FILL, 0, L2_FILL); }

void check(cudaError_t error) {
  if (!error) error = cudaDeviceSynchronize();
  if (error) printf("{\"name\":\"error\",\"error\":\"%s\"}\n", cudaGetErrorName(error)), exit(1);
}

template <typename Kernel, typename... Arguments>
double cycles_each(Kernel kernel, Shape shape, Arguments... arguments) {
  allow_shared(kernel, shape.shared);
  return median(5, [&] { return check(launch(kernel, shape, arguments...)), (double)elapsed / TURNS; });
}

template <typename Product>
void time_product(const char* input, const char* a, int n, bool is_swizzled = true) {
  unsigned long long layout = is_swizzled ? 1ull << 16 | 64ull << 32 | 1ull << 62 : 8ull << 16 | 16ull << 32;
  printf("{\"name\":\"wgmma\",\"input\":\"%s\",\"a\":\"%s\",\"n\":%d,\"swizzled\":%d,\"alone\":%.1f,\"one_group\":%.1f,\"two_groups\":%.1f}\n",
         input, a, n, is_swizzled, cycles_each(products<Product, 1>, {1, 128, 49152}, layout),
         cycles_each(products<Product, 16>, {1, 128, 49152}, layout) / 16, cycles_each(products<Product, 16>, {1, 256, 49152}, layout) / 32);
}

void time_products() {
#define BOTH(N) time_product<Shared##N>("f16", "shared", N), time_product<Registers##N>("f16", "registers", N)
  BOTH(8), BOTH(32), BOTH(64), BOTH(128), BOTH(256);
  time_product<Shared128>("f16", "shared", 128, false);
  time_product<Tf32>("tf32", "shared", 128);
}

void time_barriers() {
  for (unsigned threads : {1, 32, 128, 1024}) {
    Shape shape = {1, threads, 4096};
    printf("{\"name\":\"mbarrier\",\"threads\":%u,\"arrive\":%.1f,\"test\":%.1f,\"arrive_and_wait\":%.1f,\"store_and_proxy_fence\":%.1f}\n",
           threads, cycles_each(steps<ARRIVE>, shape), cycles_each(steps<TEST>, shape), cycles_each(steps<ARRIVE_AND_WAIT>, shape),
           cycles_each(steps<PROXY_FENCE>, shape));
  }
  for (unsigned blocks : {2, 4, 8}) for (unsigned threads : {32, 256, 1024}) {
    Shape shape = {blocks, threads, 0, blocks};
    printf("{\"name\":\"cluster_barrier\",\"blocks\":%u,\"threads\":%u,\"cycles\":%.1f,\"relaxed\":%.1f}\n", blocks, threads,
           cycles_each(steps<CLUSTER_BARRIER>, shape), cycles_each(steps<RELAXED_CLUSTER_BARRIER>, shape));
  }
}

CUtensorMap matrix_map(void* start, cuuint64_t columns, cuuint64_t rows, cuuint32_t box_columns, int swizzle) {
  CUtensorMap map;
  cuuint64_t extents[] = {columns, rows}, pitch = 2 * columns;
  cuuint32_t box[] = {box_columns, 64}, steps[] = {1, 1};
  if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, start, extents, &pitch, box, steps, swizzle, 0)) exit(2);
  return map;
}

// What is not from DRAM goes round 8 MB, which L2 keeps.
template <Copy COPY>
void time_copy(const char* name, unsigned blocks, unsigned bytes, unsigned depth, bool from_dram = false) {
  unsigned pitch = COPY >= BOX_LOAD ? 64 * 256 : std::max(bytes, 128u), pieces = (from_dram ? 512 << 20 : 8 << 20) / pitch;
  CUtensorMap map = matrix_map(data, 128, 1 << 21, COPY >= BOX_LOAD ? bytes / 128 : 8, 0);
  Shape shape = {blocks, 1, 200 << 10, COPY == BOX_MULTICAST ? 2u : 0u};
  allow_shared(copies<COPY>, shape.shared);
  double cycles = median(5, [&] {
    if (from_dram) flush_l2();
    return check(launch(copies<COPY>, shape, data, map, bytes, depth, pieces)), (double)elapsed / TURNS;
  });
  printf("{\"name\":\"%s\",\"blocks\":%u,\"bytes\":%u,\"in_flight\":%u,\"from_dram\":%d,\"cycles\":%.1f}\n", name, blocks, bytes,
         depth, from_dram, cycles);
}

void time_copies() {
  for (unsigned bytes : {16, 1024, 4096, 16384}) {
    time_copy<LOAD>("bulk_load", 1, bytes, 1), time_copy<LOAD>("bulk_load", 1, bytes, 1, true);
    time_copy<STORE_READ>("bulk_store_read", 1, bytes, 1), time_copy<STORE_WRITTEN>("bulk_store", 1, bytes, 1);
    for (unsigned blocks : {1, 132}) {
      unsigned depth = bytes > 1024 ? 131072 / bytes : 128;
      time_copy<LOAD>("bulk_load", blocks, bytes, depth), time_copy<STORE_WRITTEN>("bulk_store", blocks, bytes, depth);
    }
  }
  time_copy<LOAD>("bulk_load", 132, 16384, 8, true);
  for (unsigned row : {16, 32, 64, 128, 256}) {
    unsigned bytes = 64 * row, depth = 131072 / bytes;
    time_copy<BOX_LOAD>("box_load", 1, bytes, 1), time_copy<BOX_LOAD>("box_load", 1, bytes, depth);
    time_copy<BOX_LOAD>("box_load", 132, bytes, depth), time_copy<BOX_STORE>("box_store", 1, bytes, depth);
  }
  time_copy<BOX_MULTICAST>("box_multicast", 2, 8192, 16), time_copy<BOX_MULTICAST>("box_multicast", 132, 8192, 16);
}

template <Remote REMOTE>
void time_remote(const char* name, unsigned threads, unsigned pitch) {
  Shape shape = {2, threads, 128 << 10, 2};
  printf("{\"name\":\"%s\",\"pitch\":%u,\"own\":%.2f,\"other\":%.2f}\n", name, pitch,
         cycles_each(remote<REMOTE>, shape, 0u, pitch) / (threads / 32), cycles_each(remote<REMOTE>, shape, 1u, pitch) / (threads / 32));
}

template <typename Launch>
double microseconds(Launch run) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  return median(9, [&] {
    float milliseconds;
    flush_l2(), cudaEventRecord(start);
    cudaError_t error = run();
    cudaEventRecord(stop), check(error), cudaEventElapsedTime(&milliseconds, start, stop);
    return 1000.0 * milliseconds;
  });
}

void time_clusters() {
  time_remote<CHASE>("remote_latency", 32, 4);
  for (unsigned pitch : {0, 4, 8, 32, 128}) {
    time_remote<READ_4>("remote_load_4", 1024, pitch), time_remote<WRITE_4>("remote_store_4", 1024, pitch);
    time_remote<ADD>("remote_add_4", 1024, pitch);
  }
  time_remote<READ_16>("remote_load_16", 1024, 16), time_remote<WRITE_16>("remote_store_16", 1024, 16);
  allow_shared(nothing, 200 << 10);
  for (int is_allowed : {0, 1}) {
    cudaFuncSetAttribute(nothing, cudaFuncAttributeNonPortableClusterSizeAllowed, is_allowed);
    for (unsigned blocks : {1, 2, 3, 4, 8, 9, 16, 17}) {
      if (is_allowed && blocks <= 8) continue;
      cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
      cluster.val.clusterDim = {blocks, 1, 1};
      cudaLaunchConfig_t config = {blocks * 64, 128, 200 << 10, nullptr, &cluster, 1};
      int resident = 0;
      cudaOccupancyMaxActiveClusters(&resident, nothing, &config);
      auto run = [&] { return launch(nothing, {blocks * 8192, 128, 0, blocks}); };
      cudaError_t error = run();
      cudaGetLastError();
      printf("{\"name\":\"cluster\",\"blocks\":%u,\"non_portable\":%d,\"launch\":\"%s\",\"resident_with_one_on_each_sm\":%d,\"ns_for_each_block\":%.3f}\n",
             blocks, is_allowed, cudaGetErrorName(error), resident, error ? 0 : 1000 * microseconds(run) / (blocks * 8192));
    }
  }
}

template <typename T>
__global__ void count_to(T* to, size_t count, int period) {
  for (size_t at = blockIdx.x * 256 + threadIdx.x; at < count; at += 256 * gridDim.x) to[at] = (float)(at % period);
}

// The sum of (position % 251 + 1) * value over the first values of a buffer.
template <typename T>
double digest(const T* buffer, size_t count) {
  std::vector<T> values(std::min(count, size_t{1} << 18));
  cudaMemcpy(values.data(), buffer, values.size() * sizeof(T), cudaMemcpyDeviceToHost);
  double sum = 0;
  for (size_t at = 0; at < values.size(); at++) sum += (at % 251 + 1) * (double)values[at];
  return sum;
}

void time_pipelines() {
  float *out = (float*)data, *in = (float*)(data + (256 << 20));
  count_to<<<1024, 256>>>(in, 64 << 20, 7);
  for (auto [blocks, turns] : {std::pair{2u, 5}, {132u, 256}, {1056u, 32}, {65536u, 1}}) {
    double time = microseconds([&, blocks = blocks, turns = turns] { return launch(doubled, {blocks, 128}, out, in, turns); });
    printf("{\"name\":\"doubled\",\"blocks\":%u,\"turns\":%d,\"microseconds\":%.1f,\"digest\":%.0f}\n", blocks, turns, time,
           digest(out, 1024ull * blocks * turns));
  }
  __half *a = (__half*)in, *b = a + (64 << 20);
  count_to<<<1024, 256>>>(a, 64 << 20, 7), count_to<<<1024, 256>>>(b, 64 << 20, 5);
  for (auto [n, k] : {std::pair{256, 384}, {1024, 8192}, {4096, 256}, {4096, 4096}}) for (bool is_paired : {false, true}) {
    auto kernel = is_paired ? paired_product : product;
    Shape shape = {dim3(n / 128, n / 128), 288, 2 * STAGES * TILE_BYTES};
    CUtensorMap left = matrix_map(a, k, n, 64, 3), right = matrix_map(b, k, n, 64, 3);
    allow_shared(kernel, shape.shared);
    cudaMemset(out, 0, 1 << 20);
    double time = microseconds([&, n = n, k = k] { return launch(kernel, shape, out, left, right, n, k); });
    printf("{\"name\":\"%s\",\"n\":%d,\"k\":%d,\"microseconds\":%.1f,\"digest\":%.0f}\n", is_paired ? "paired_product" : "product", n, k,
           time, digest(out, (size_t)n * n));
  }
  for (auto [blocks, turns] : {std::pair{8u, 3}, {128u, 200}, {4096u, 50}}) {
    double time = microseconds([&, blocks = blocks, turns = turns] { return launch(ring, {blocks, 256}, (int*)out, turns); });
    printf("{\"name\":\"ring\",\"blocks\":%u,\"turns\":%d,\"microseconds\":%.1f,\"digest\":%.0f}\n", blocks, turns, time,
           digest((int*)out, 256 * blocks));
  }
}

int main(int count, char** arguments) {
  print_card();
  check(cudaMalloc(&data, DATA_BYTES));
  std::pair<const char*, void (*)()> parts[] = {{"products", time_products}, {"barriers", time_barriers},
      {"pipelines", time_pipelines}, {"clusters", time_clusters}, {"copies", time_copies}};
  for (auto [name, run] : parts) if (count < 2 || !strcmp(name, arguments[1])) run();
}
