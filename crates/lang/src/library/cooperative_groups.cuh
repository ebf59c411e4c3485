/* cooperative_groups */
namespace cooperative_groups {
unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
unsigned __block_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
unsigned __tile_lanes(unsigned size) { return ~0u >> (32 - size) << (__builtin_lane() & ~(size - 1)); }

// A block, which has no lanes, or some lanes of one warp.
struct thread_group {
  unsigned __lanes;
  unsigned size() const { return __lanes ? __builtin_popc(__lanes) : __block_size(); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return __lanes ? __builtin_popc(__lanes & ((1u << __builtin_lane()) - 1)) : __block_rank(); }
  void sync() const { if (__lanes) __builtin_syncwarp(__lanes); else __builtin_barrier(); }
};

struct thread_block : thread_group {
  thread_block() { __lanes = 0; }
  static void sync() { __builtin_barrier(); }
  static unsigned size() { return __block_size(); }
  static unsigned num_threads() { return __block_size(); }
  static unsigned thread_rank() { return __block_rank(); }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_index() { return blockIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  // As in CUDA, it is the wait that does it all.
  struct arrival_token {};
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token) { sync(); }
};
thread_block this_thread_block() { return thread_block(); }
template <unsigned Threads = 1024> struct block_tile_memory { long __unused; };
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads>&) { return thread_block(); }

struct grid_group {
  static bool is_valid() { return true; }
  static void sync() { __builtin_since(60); __builtin_grid_barrier(); }
  static size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }
  static size_t block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + (size_t)gridDim.y * blockIdx.z); }
  static size_t size() { return num_blocks() * __block_size(); }
  static size_t num_threads() { return size(); }
  static size_t thread_rank() { return block_rank() * __block_size() + __block_rank(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static dim3 cluster_index() { return __clusterIdx(); }
  static size_t num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
  static size_t cluster_rank() {
    const dim3 all = dim_clusters(), own = cluster_index();
    return own.x + all.x * (own.y + (size_t)all.y * own.z);
  }
};
grid_group this_grid() { return grid_group(); }

struct cluster_group {
  struct arrival_token {};
  static arrival_token barrier_arrive() { __cluster_barrier_arrive(); return {}; }
  static void barrier_wait() { __cluster_barrier_wait(); }
  static void barrier_wait(arrival_token) { __cluster_barrier_wait(); }
  static void sync() { __cluster_barrier_arrive(), __cluster_barrier_wait(); }
  static unsigned query_shared_rank(const void* p) { return __cluster_query_shared_rank(p); }
  template <class T> static T* map_shared_rank(T* p, int rank) { return (T*)__cluster_map_shared_rank(p, rank); }
  static dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static dim3 dim_blocks() { return __clusterDim(); }
  static unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static dim3 thread_index() {
    const dim3 block = block_index();
    return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z);
  }
  static unsigned thread_rank() { return block_rank() * __block_size() + __block_rank(); }
  static dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
  }
  static unsigned num_threads() { return num_blocks() * __block_size(); }
  static unsigned size() { return num_threads(); }
};
cluster_group this_cluster() { __builtin_since(90); return cluster_group(); }

struct __warp_group : thread_group {
  unsigned __place, __siblings;
  unsigned meta_group_rank() const { return __place; }
  unsigned meta_group_size() const { return __siblings; }
  void sync() const { __builtin_syncwarp(__lanes); }
  int any(int predicate) const { return __any_sync(__lanes, predicate); }
  int all(int predicate) const { return __all_sync(__lanes, predicate); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : __warp_group {
  static_assert(Size <= 32, "a tile of more than one warp is supported only as `auto`");
  thread_block_tile() { __lanes = __tile_lanes(Size); }
  template <class Other> thread_block_tile(thread_block_tile<Size, Other> tile) {
    __lanes = tile.__lanes, __place = tile.__place, __siblings = tile.__siblings;
  }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return __builtin_lane() & (Size - 1); }
  template <class T> T shfl(T x, int rank) const { return __shfl_sync(__lanes, x, rank, Size); }
  template <class T> T shfl_up(T x, int by) const { return __shfl_up_sync(__lanes, x, by, Size); }
  template <class T> T shfl_down(T x, int by) const { return __shfl_down_sync(__lanes, x, by, Size); }
  template <class T> T shfl_xor(T x, int by) const { return __shfl_xor_sync(__lanes, x, by, Size); }
  static unsigned __ranks(unsigned lanes) { return lanes >> (__builtin_lane() & ~(Size - 1)); }
  unsigned ballot(int predicate) const { return __ranks(__ballot_sync(__lanes, predicate)); }
  template <class T> unsigned match_any(T x) const { return __ranks(__match_any_sync(__lanes, x)); }
  template <class T> unsigned match_all(T x, int& alike) const { return __ranks(__match_all_sync(__lanes, x, &alike)); }
};
template <unsigned Size> struct __wide_tile {
  unsigned __place, __siblings;
  unsigned meta_group_rank() const { return __place; }
  unsigned meta_group_size() const { return __siblings; }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return __block_rank() % Size; }
  static void sync() {
    __builtin_note("a tile of several warps waits for the whole block, and reduces through `__warp_results`, whose accesses stand in for CUDA's own");
    __builtin_barrier();
  }
};
template <unsigned Size, bool IsWide = (Size > 32)> struct __tile { using type = thread_block_tile<Size>; };
template <unsigned Size> struct __tile<Size, true> { using type = __wide_tile<Size>; };
template <unsigned Size, class Parent> typename __tile<Size>::type tiled_partition(const Parent& parent) {
  typename __tile<Size>::type tile;
  tile.__place = parent.thread_rank() / Size;
  tile.__siblings = (parent.size() + Size - 1) / Size;
  return tile;
}
thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

struct coalesced_group : __warp_group {
  coalesced_group(unsigned lanes, unsigned place = 0, unsigned siblings = 1) { __lanes = lanes, __place = place, __siblings = siblings; }
  template <class T> T shfl(T x, unsigned rank) const {
    unsigned later = __lanes;
    for (; rank && later; rank--) later &= later - 1;
    return __shfl_sync(__lanes, x, later ? __builtin_popc(~later & (later - 1)) : __builtin_lane());
  }
  template <class T> T shfl_up(T x, unsigned by) const { return shfl(x, thread_rank() - by); }
  template <class T> T shfl_down(T x, unsigned by) const { return shfl(x, thread_rank() + by); }
  unsigned __ranks(unsigned lanes) const {
    unsigned ranks = 0, bit = 1;
    for (unsigned left = __lanes; left; left &= left - 1, bit *= 2) if (lanes & left & -left) ranks |= bit;
    return ranks;
  }
  unsigned ballot(int predicate) const { return __ranks(__ballot_sync(__lanes, predicate)); }
  template <class T> unsigned match_any(T x) const { return __ranks(__match_any_sync(__lanes, x)); }
};
coalesced_group coalesced_threads() { return coalesced_group(__builtin_activemask()); }
template <class Label> coalesced_group labeled_partition(__warp_group parent, Label label) {
  return coalesced_group(__match_any_sync(parent.__lanes, label));
}
coalesced_group binary_partition(__warp_group parent, bool side) {
  return coalesced_group(__builtin_match(parent.__lanes, (int)side), side, 2);
}
coalesced_group tiled_partition(thread_group parent, unsigned size) {
  if (size > 32) __builtin_trap("a tile of more than one warp is not supported");
  unsigned place = parent.thread_rank() / size;
  unsigned lanes = parent.__lanes ? __builtin_match(parent.__lanes, place) : __tile_lanes(size);
  return coalesced_group(lanes, place, (parent.size() + size - 1) / size);
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> void synchronize(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }
template <class Group, class F, class... A> void invoke_one(const Group& group, F f, A... arguments) {
  if (group.thread_rank() == 0) f(arguments...);
}

#define __FUNCTOR(name, ...) template <class T> struct name { T operator()(T a, T b) const { return __VA_ARGS__; } };
__FUNCTOR(plus, a + b) __FUNCTOR(less, b < a ? b : a) __FUNCTOR(greater, a < b ? b : a)
__FUNCTOR(bit_and, a & b) __FUNCTOR(bit_or, a | b) __FUNCTOR(bit_xor, a ^ b)

// The result's type keeps these from hiding a file's own `reduce(group, shared, value)`.
template <class T, class Op> auto reduce(coalesced_group group, T x, Op op) -> decltype(T(op(x, x))) { return __fold_lanes(group.__lanes, x, op); }
template <unsigned Size, class Parent, class T, class Op> auto reduce(thread_block_tile<Size, Parent> tile, T x, Op op) -> decltype(T(op(x, x))) {
  for (int by = Size / 2; by > 0; by /= 2) x = op(x, tile.shfl_xor(x, by));
  return x;
}
template <unsigned Size, class T, class Op> auto reduce(__wide_tile<Size> tile, T x, Op op) -> decltype(T(op(x, x))) {
  __shared__ T __warp_results[32];
  x = reduce(thread_block_tile<32>(), x, op);
  if (__builtin_lane() == 0) __warp_results[__block_rank() / 32] = x;
  tile.sync();
  x = reduce(thread_block_tile<Size / 32>(), __warp_results[__block_rank() / Size * (Size / 32) + __builtin_lane() % (Size / 32)], op);
  tile.sync();
  return x;
}
template <class Group, class T, class Op> T inclusive_scan(const Group& group, T x, Op op) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    T before = group.shfl_up(x, by);
    if (group.thread_rank() >= by) x = op(x, before);
  }
  return x;
}
template <class Group, class T, class Op> T exclusive_scan(const Group& group, T x, Op op) {
  T before = group.shfl_up(inclusive_scan(group, x, op), 1);
  return group.thread_rank() ? before : T();
}
template <class Group, class T> T inclusive_scan(const Group& group, T x) { return inclusive_scan(group, x, plus<T>()); }
template <class Group, class T> T exclusive_scan(const Group& group, T x) { return exclusive_scan(group, x, plus<T>()); }
}
