// What tensor copies do to memory, as JSON lines: each case with a digest of what it wrote to.
//   nvcc -std=c++17 -gencode=arch=compute_90a,code=sm_90a box_probe.cu && ./a.out
// A fault ends the process, so `./a.out N` runs the Nth of the cases that may fault. WORDS=1 lists what changed.
#include <string>
#include <vector>

#include "hopper.cuh"
#include "host.cuh"

// Word i of global memory starts as (i + 1) * GLOBAL_STEP, and of shared memory as (i + 1) * SHARED_STEP.
constexpr unsigned WORDS = 4096, GLOBAL_STEP = 0x9e3779b1, SHARED_STEP = 0x85ebca6b;
enum Action { LOAD, STORE, ADD, MIN, INC, XOR };
const char* const ACTIONS[] = {"load", "store", "add", "min", "inc", "xor"};
// In the order of CUtensorMapDataType.
enum Type { U8, U16, U32, I32, U64, I64, F16, F32, F64, BF16, F32_FTZ, TF32, TF32_FTZ };
const unsigned SIZES[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

struct Case {
  Action action;
  Type type;
  std::vector<int> extents, strides, box, corner;
  int swizzle = 0, offset = 0, fill = 0;
  std::vector<int> steps = {1, 1, 1, 1, 1};
};

struct Corner {
  int at[5];
};

#define OPERANDS ::"r"(own), "l"(&map), "r"(barrier), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4]) : "memory"
#define COPY(RANK, AT) \
  if (rank == RANK && action == LOAD) \
    asm volatile("cp.async.bulk.tensor." #RANK "d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" AT "}], [%2];" OPERANDS); \
  if (rank == RANK && action == STORE) \
    asm volatile("cp.async.bulk.tensor." #RANK "d.global.shared::cta.bulk_group [%1, {" AT "}], [%0];" OPERANDS);
#define REDUCE(ACTION, NAME) \
  if (action == ACTION) asm volatile("cp.reduce.async.bulk.tensor.2d.global.shared::cta." NAME ".bulk_group [%1, {%3, %4}], [%0];" OPERANDS);

// `out` gets shared memory, and then whether the barrier was brought just `bytes`.
__global__ void move(unsigned* out, const __grid_constant__ CUtensorMap map, Action action, int rank, Corner corner, int offset, int bytes) {
  __shared__ alignas(1024) unsigned words[WORDS];
  __shared__ unsigned long long state;
  unsigned own = offset_of(words) + offset, barrier = offset_of(&state), is_over = action != LOAD;
  const int* at = corner.at;
  for (unsigned word = 0; word < WORDS; word++) words[word] = (word + 1) * SHARED_STEP;
  initialise(barrier, 1);
  proxy_fence();
  COPY(1, "%3") COPY(2, "%3, %4") COPY(3, "%3, %4, %5") COPY(4, "%3, %4, %5, %6") COPY(5, "%3, %4, %5, %6, %7")
  REDUCE(ADD, "add") REDUCE(MIN, "min") REDUCE(INC, "inc") REDUCE(XOR, "xor")
  commit_stores();
  wait_until_written<0>();
  for (long long start = clock64(); clock64() - start < 2000000;) {}
  if (action == LOAD) arrive_expecting(barrier, bytes), is_over = try_wait(barrier, 0);
  for (unsigned word = 0; word < WORDS; word++) out[word] = words[word];
  out[WORDS] = is_over;
}

std::string listed(const std::vector<int>& numbers, size_t most = 5) {
  std::string text;
  for (size_t at = 0; at < std::min(most, numbers.size()); at++) text += (at ? "," : "") + std::to_string(numbers[at]);
  return "[" + text + "]";
}

void run(const Case& it) {
  unsigned *data, *out, rank = it.extents.size(), bytes = SIZES[it.type];
  std::vector<unsigned> words(WORDS + 1, 1);
  for (unsigned word = 0; word < WORDS; word++) words[word] = (word + 1) * GLOBAL_STEP;
  cudaMalloc(&data, 4 * WORDS), cudaMalloc(&out, 4 * WORDS + 4);
  cudaMemcpy(data, words.data(), 4 * WORDS, cudaMemcpyHostToDevice);
  cuuint64_t extents[5] = {}, strides[5] = {};
  cuuint32_t box[5] = {}, steps[5] = {};
  Corner corner = {};
  for (unsigned axis = 0; axis < rank; axis++) {
    extents[axis] = it.extents[axis], box[axis] = it.box[axis], steps[axis] = it.steps[axis], corner.at[axis] = it.corner[axis];
    if (axis) strides[axis - 1] = it.strides[axis - 1];
    bytes *= (box[axis] + steps[axis] - 1) / steps[axis];
  }
  CUtensorMap map;
  const char* error = "cuTensorMapEncodeTiled";
  if (!encode(&map, (CUtensorMapDataType)it.type, rank, data, extents, strides, box, steps, it.swizzle, it.fill)) {
    move<<<1, 1>>>(out, map, it.action, rank, corner, it.offset, bytes);
    cudaError_t result = cudaDeviceSynchronize();
    error = result ? cudaGetErrorName(result) : nullptr;
  }
  printf("{\"action\":\"%s\",\"type\":%d,\"extents\":%s,\"strides\":%s,\"box\":%s,\"steps\":%s,\"corner\":%s,\"swizzle\":%d,\"offset\":%d,\"fill\":%d",
         ACTIONS[it.action], it.type, listed(it.extents).c_str(), listed(it.strides).c_str(), listed(it.box).c_str(),
         listed(it.steps, rank).c_str(), listed(it.corner).c_str(), it.swizzle, it.offset, it.fill);
  if (error) return (void)printf(",\"error\":\"%s\"}\n", error);
  cudaMemcpy(words.data(), it.action == LOAD ? out : data, 4 * WORDS + 4 * (it.action == LOAD), cudaMemcpyDeviceToHost);
  unsigned long long digest = 0;
  std::string changed;
  for (unsigned word = 0; word < WORDS; word++) {
    unsigned value = words[word];
    digest += (word % 251 + 1ull) * value;
    if (value != (word + 1) * (it.action == LOAD ? SHARED_STEP : GLOBAL_STEP))
      changed += (changed.empty() ? "[" : ",[") + std::to_string(word) + "," + std::to_string(value) + "]";
  }
  if (getenv("WORDS")) printf(",\"changed\":[%s]", changed.c_str());
  printf(",\"bytes\":%u,\"completes\":%s,\"digest\":%llu}\n", bytes, words[WORDS] ? "true" : "false", digest);
}

int main(int count, char** arguments) {
  std::vector<int> wide = {64, 40}, pitch = {256};
  Case faulty[] = {
      {LOAD, U32, wide, pitch, {8, 4}, {0, 0}, 0, 64},     {LOAD, U32, wide, pitch, {8, 4}, {1, 0}},
      {STORE, U32, wide, pitch, {8, 4}, {0, -1}},          {STORE, U32, wide, pitch, {8, 4}, {-4, 0}},
      {STORE, U32, wide, pitch, {8, 4}, {2, 0}},           {XOR, F32, wide, pitch, {8, 4}, {0, 0}},
      {MIN, F32, wide, pitch, {8, 4}, {0, 0}},             {ADD, U8, wide, pitch, {16, 4}, {0, 0}},
      {ADD, F64, {32, 40}, pitch, {8, 4}, {0, 0}},         {ADD, I64, {32, 40}, pitch, {8, 4}, {0, 0}},
      {LOAD, U32, wide, pitch, {16, 6}, {4, 1}, 0, 0, 0, {2, 1}}, {STORE, U32, wide, pitch, {8, 6}, {4, 1}, 0, 0, 0, {1, 2}},
      {LOAD, U32, wide, pitch, {24, 6}, {48, 1}, 0, 0, 0, {3, 2}}, {STORE, U32, wide, pitch, {16, 6}, {4, 1}, 0, 0, 0, {2, 1}},
  };
  if (count > 1) return run(faulty[atoi(arguments[1]) % std::size(faulty)]), 0;
  print_card();
  for (Action action : {LOAD, STORE}) {
    run({action, U32, {1000}, {}, {64}, {980}});
    run({action, U32, {1001}, {}, {64}, {980}});
    run({action, U8, {200, 30}, {208}, {48, 5}, {160, 27}});
    run({action, U32, {61, 40}, pitch, {8, 4}, {56, 38}});
    run({action, F16, {40, 6, 5}, {96, 640}, {16, 3, 2}, {32, 4, 1}});
    run({action, F64, {6, 5, 4, 3}, {64, 320, 1280}, {4, 2, 3, 2}, {4, 1, 2, 1}});
    run({action, U16, {16, 3, 4, 3, 4}, {32, 96, 384, 1152}, {8, 2, 2, 3, 2}, {8, 2, 1, 1, 3}});
    for (int swizzle : {1, 2, 3}) {
      run({action, U32, wide, pitch, {4 << swizzle, 12}, {8, 3}, swizzle});
      run({action, U32, wide, pitch, {4 << swizzle, 9}, {60, 35}, swizzle, 384});
      run({action, U32, wide, pitch, {2 << swizzle, 11}, {8, 3}, swizzle});
    }
    run({action, U32, wide, pitch, {12, 9}, {8, 3}, 2});
  }
  run({LOAD, U32, wide, pitch, {16, 6}, {-4, -2}});
  run({LOAD, U32, wide, pitch, {16, 6}, {128, 50}});
  run({LOAD, U32, wide, pitch, {8, 7}, {4, 35}, 0, 0, 0, {1, 3}});
  for (Type type : {F16, BF16, F32, F64, TF32, F32_FTZ, TF32_FTZ}) run({LOAD, type, {30, 40}, pitch, {32, 40}, {0, 1}, 0, 0, 1});
  run({STORE, TF32, wide, pitch, {32, 8}, {0, 0}});
  for (Type type : {U32, I32, U64, F16, BF16, F32, F32_FTZ}) run({ADD, type, {30, 40}, pitch, {32, 40}, {0, 1}});
  for (Type type : {U32, I32, I64, F16, BF16}) run({MIN, type, {30, 40}, pitch, {32, 8}, {0, 1}});
  run({INC, U32, wide, pitch, {32, 8}, {0, 1}}), run({XOR, U64, {30, 40}, pitch, {16, 8}, {0, 1}, 3});
  run({LOAD, U32, wide, pitch, {3, 4}, {0, 0}}), run({LOAD, U32, wide, pitch, {16, 4}, {0, 0}, 1});
  run({LOAD, U32, wide, {260}, {8, 4}, {0, 0}}), run({LOAD, U32, wide, pitch, {8, 257}, {0, 0}});
  run({LOAD, U32, wide, pitch, {8, 4}, {0, 0}, 0, 0, 1}), run({LOAD, U32, wide, {128}, {8, 4}, {0, 0}});
}
