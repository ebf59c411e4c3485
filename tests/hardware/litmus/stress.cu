// Runs the litmus tests of web/litmus under stress, and prints a row of counts for each.
//
//   cargo run -p warplens-litmus --example stress_table > table.cuh
//   nvcc -std=c++17 -arch=sm_90 -I. tests/hardware/litmus/stress.cu -o stress
//   ./stress SECONDS [SEED [PREFIX]] > litmus.jsonl
//
// A launch runs tens of thousands of instances of one test. A team has a warp for each of the test's
// threads, and each of its lanes runs an instance of its own. The other warps load the memory system.
// Each launch draws anew where the teams sit, how the words are laid out, and what the stress is.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

// An outcome, with a byte for each register and then for each final value.
using Key = unsigned long long;
using Body = Key (*)(unsigned*, unsigned*, unsigned*);

constexpr int THREADS = 4, LOCATIONS = 3;

struct Test {
    int threads;
    struct {
        int body, block;
    } seats[THREADS];
    bool clustered;
    int registers;
    // A bit for each location whose final value is part of the outcome.
    unsigned finals;
};

struct NamedTest {
    const char* name;
    Test test;
};

__device__ inline Key byte(unsigned value) { return min(value, 255u); }

#include "table.cuh"

constexpr int WARPS = 16, MOST_BLOCKS = 256, ROUNDS = 4, LINE_WORDS = 32;
constexpr int MOST_MEETINGS = MOST_BLOCKS * WARPS / THREADS * ROUNDS, MOST_INSTANCES = MOST_MEETINGS * 32;
constexpr int SCRATCH_LINES = 1 << 16, SLOTS = 256;
constexpr int GATE_POLLS = 400, STRESS_CYCLES = 100000;
constexpr Key EMPTY = ~0ull;

enum Stress { NONE, STORE_AND_LOAD_PATCHES, ADD_TO_PATCHES, SCATTERED_STORES, SCATTERED_LOADS, STRESSES };

// What is drawn for a launch. The counts are powers of two.
struct Setup {
    unsigned seed, blocks, block_multiplier;
    // The sets of four warps of a block that run tests, and the lanes of each warp that do.
    unsigned quartets, lanes;
    // The words between one instance's location and the next one's.
    unsigned stride;
    unsigned longest_delay, patches;
    Stress stress;
    bool warms, crowds;

    __host__ __device__ unsigned instances() const { return blocks * quartets * ROUNDS * lanes; }
    __host__ __device__ size_t words() const { return size_t(instances()) * LOCATIONS * stride; }
};

struct Memory {
    unsigned *words, *gates, *finished, *scratch;
    Key *registers, *keys, *counts;
};

__device__ unsigned mix(unsigned a, unsigned b) {
    unsigned h = a * 0x9e3779b1u + b;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

// Each location has a region of its own, in which an odd multiplier shuffles the instances.
__device__ unsigned* word_of(const Setup& setup, const Memory& memory, unsigned instance, int location) {
    unsigned multiplier = setup.seed & 1 ? mix(setup.seed, location) | 1 : 1;
    unsigned place = instance * multiplier % setup.instances();
    return memory.words + (size_t(location) * setup.instances() + place) * setup.stride;
}

__device__ unsigned peek(const unsigned* word) { return *(const volatile unsigned*)word; }

__device__ void stress(const Setup& setup, const Memory& memory, unsigned testers) {
    if (setup.stress == NONE) return;
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    long long end = clock64() + STRESS_CYCLES;
    for (unsigned turn = 0; clock64() < end && (turn % 8 != 7 || peek(memory.finished) < testers); turn++) {
        unsigned patch = mix(setup.seed, mix(thread / 32, turn) % setup.patches) % SCRATCH_LINES;
        unsigned* near = memory.scratch + patch * LINE_WORDS + thread % 32;
        unsigned* far = memory.scratch + mix(thread, turn) % SCRATCH_LINES * LINE_WORDS;
        switch (setup.stress) {
            case STORE_AND_LOAD_PATCHES: __stcg(near, turn), sum += peek(near); break;
            case ADD_TO_PATCHES: atomicAdd(near, 1); break;
            case SCATTERED_STORES: __stcg(far, turn); break;
            default: sum += peek(far);
        }
    }
    if (sum == 1) *memory.scratch = sum;
}

// Waits a while for the rest of the team. It has no fence, which would empty L1.
__device__ void meet(unsigned* gate, unsigned threads) {
    atomicAdd(gate, 1);
    for (int poll = 0; poll < GATE_POLLS && peek(gate) < threads; poll++) {}
}

// A load whose value is dropped allows no further outcome. It leaves the line in L1 or in the near half of L2.
__device__ unsigned warm(const unsigned* word, unsigned choice) {
    unsigned value = 0;
    if (choice == 0 || choice == 1) asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    if (choice == 2) asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

__device__ void run_thread(const Test& test, const Setup& setup, const Memory& memory, unsigned team, int thread) {
    unsigned lane = threadIdx.x % 32;
    if (lane >= setup.lanes) return;
    unsigned lanes = setup.lanes == 32 ? ~0u : (1u << setup.lanes) - 1;
    Body body = BODIES[test.seats[thread].body];
    for (unsigned meeting = team * ROUNDS; meeting < (team + 1) * ROUNDS; meeting++) {
        unsigned instance = meeting * setup.lanes + lane, luck = mix(setup.seed + thread, meeting), sum = 0;
        unsigned* words[LOCATIONS];
        for (int at = 0; at < LOCATIONS; at++) {
            words[at] = word_of(setup, memory, instance, at);
            if (setup.warms) sum += warm(words[at], mix(luck, at) % 5);
        }
        if (sum == ~0u) *memory.scratch = sum;
        if (lane == 0) meet(memory.gates + meeting * 8, test.threads);
        __syncwarp(lanes);
        for (long long end = clock64() + luck % setup.longest_delay; clock64() < end;) {}
        __syncwarp(lanes);
        // Traffic to the next word holds up one location, and lets the others pass.
        if (setup.crowds && setup.stride > 1) {
            unsigned crowded = mix(luck, 7) % LOCATIONS;
            unsigned* next = (crowded == 0 ? words[0] : crowded == 1 ? words[1] : words[2]) + 1;
            for (unsigned times = mix(luck, 8) % 8; times > 0; times--) atomicAdd(next, 1);
        }
        memory.registers[instance * THREADS + thread] = body(words[0], words[1], words[2]);
    }
}

// Four blocks share their teams. They are a cluster if the test wants one, and else lie anywhere.
__global__ void __launch_bounds__(WARPS * 32, 2) run(const __grid_constant__ Test test, Setup setup, Memory memory) {
    unsigned block = test.clustered ? blockIdx.x : blockIdx.x * setup.block_multiplier % setup.blocks;
    unsigned warp = (threadIdx.x / 32 + mix(setup.seed, block)) % WARPS;
    unsigned quartet = warp / THREADS, thread = warp % THREADS;
    if (quartet >= setup.quartets || thread >= test.threads) {
        return stress(setup, memory, setup.blocks * setup.quartets * test.threads);
    }
    unsigned rotation = (block + THREADS - test.seats[thread].block) % THREADS;
    run_thread(test, setup, memory, (block / THREADS * setup.quartets + quartet) * THREADS + rotation, thread);
    if (threadIdx.x % 32 == 0) atomicAdd(memory.finished, 1);
}

// Adds each instance's outcome to a hash table.
__global__ void tally(Test test, Setup setup, Memory memory) {
    unsigned instance = blockIdx.x * blockDim.x + threadIdx.x;
    Key key = 0;
    for (int thread = 0; thread < test.threads; thread++) key |= memory.registers[instance * THREADS + thread];
    for (int at = 0, position = test.registers; at < LOCATIONS; at++) {
        if (test.finals >> at & 1) key |= byte(*word_of(setup, memory, instance, at)) << 8 * position++;
    }
    unsigned alike = __match_any_sync(~0u, key);
    if (threadIdx.x % 32 != __ffs(alike) - 1) return;
    for (unsigned probe = 0; probe < SLOTS; probe++) {
        unsigned slot = (mix(key, key >> 32) + probe) % SLOTS;
        Key held = atomicCAS(memory.keys + slot, EMPTY, key);
        if (held == EMPTY || held == key) return void(atomicAdd(memory.counts + slot, Key(__popc(alike))));
    }
    __trap();
}

void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
}

template <class T>
T* allocate(size_t count) {
    T* pointer;
    check(cudaMalloc(&pointer, count * sizeof(T)));
    return pointer;
}

Setup draw(std::mt19937& random, unsigned most_blocks) {
    auto power = [&](int least, int most) { return 1u << (least + random() % (most - least + 1)); };
    Setup setup;
    setup.seed = random();
    setup.blocks = std::max(most_blocks / power(0, 1), 32u);
    setup.block_multiplier = random() | 1;
    setup.quartets = power(0, 2);
    setup.lanes = std::min(power(1, 7), 32u);
    setup.stride = random() % 4 == 0 ? 1 : random() % 3 == 0 ? 8 : LINE_WORDS;
    setup.longest_delay = power(4, 12);
    setup.patches = power(0, 6);
    setup.stress = Stress(random() % STRESSES);
    setup.warms = random() % 3 != 0;
    setup.crowds = random() % 2 == 0;
    return setup;
}

void launch(const Test& test, const Setup& setup, const Memory& memory) {
    check(cudaMemsetAsync(memory.words, 0, setup.words() * sizeof(unsigned)));
    check(cudaMemsetAsync(memory.gates, 0, (MOST_MEETINGS + 1) * 8 * sizeof(unsigned)));
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim.x = THREADS, cluster.val.clusterDim.y = cluster.val.clusterDim.z = 1;
    cudaLaunchConfig_t config = {};
    config.gridDim = setup.blocks, config.blockDim = WARPS * 32;
    config.attrs = &cluster, config.numAttrs = test.clustered;
    check(cudaLaunchKernelEx(&config, run, test, setup, memory));
    tally<<<setup.instances() / 128, 128>>>(test, setup, memory);
    check(cudaGetLastError());
}

void print_row(const NamedTest& named, const char* card, int launches, const Memory& memory) {
    Key keys[SLOTS], counts[SLOTS];
    check(cudaMemcpy(keys, memory.keys, sizeof keys, cudaMemcpyDeviceToHost));
    check(cudaMemcpy(counts, memory.counts, sizeof counts, cudaMemcpyDeviceToHost));
    std::vector<std::pair<Key, Key>> seen;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (keys[slot] != EMPTY) seen.push_back({keys[slot], counts[slot]});
    }
    std::sort(seen.begin(), seen.end());
    printf("{\"test\":\"%s\",\"card\":\"%s\",\"launches\":%d,\"counts\":{", named.name, card, launches);
    int values = named.test.registers + __builtin_popcount(named.test.finals);
    for (auto [key, count] : seen) {
        printf(key == seen[0].first ? "\"" : ",\"");
        for (int at = 0; at < values; at++) printf(at ? " %d" : "%d", int(key >> 8 * at & 255));
        printf("\":%llu", count);
    }
    printf("}}\n");
    fflush(stdout);
}

int main(int count, char** arguments) {
    if (count < 2 || atof(arguments[1]) <= 0) return fprintf(stderr, "Usage: stress SECONDS [SEED [PREFIX]]\n"), 2;
    const char* prefix = count > 3 ? arguments[3] : "";
    std::mt19937 random(count > 2 ? atoi(arguments[2]) : 1);
    std::vector<NamedTest> tests;
    for (const NamedTest& test : TESTS) {
        if (strncmp(test.name, prefix, strlen(prefix)) == 0) tests.push_back(test);
    }

    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    unsigned most_blocks = MOST_BLOCKS;
    while (most_blocks > 2u * device.multiProcessorCount) most_blocks /= 2;
    Memory memory;
    memory.words = allocate<unsigned>(size_t(MOST_INSTANCES) * LOCATIONS * LINE_WORDS);
    memory.gates = allocate<unsigned>((MOST_MEETINGS + 1) * 8);
    memory.finished = memory.gates + MOST_MEETINGS * 8;
    memory.scratch = allocate<unsigned>(SCRATCH_LINES * LINE_WORDS);
    memory.registers = allocate<Key>(MOST_INSTANCES * THREADS);
    memory.keys = allocate<Key>(SLOTS);
    memory.counts = allocate<Key>(SLOTS);

    using Clock = std::chrono::steady_clock;
    auto end = Clock::now() + std::chrono::duration<double>(atof(arguments[1]));
    for (size_t at = 0; at < tests.size(); at++) {
        // The tests that are left share the time that is left.
        auto until = Clock::now() + (end - Clock::now()) / double(tests.size() - at);
        check(cudaMemsetAsync(memory.keys, 0xff, SLOTS * sizeof(Key)));
        check(cudaMemsetAsync(memory.counts, 0, SLOTS * sizeof(Key)));
        int launches = 0;
        do {
            for (int batch = 0; batch < 4; batch++, launches++) launch(tests[at].test, draw(random, most_blocks), memory);
            check(cudaDeviceSynchronize());
        } while (Clock::now() < until);
        print_row(tests[at], device.name, launches, memory);
    }
}
