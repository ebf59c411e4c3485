/* ptx */
// `cuda::ptx`: PTX's instructions as functions, whose first arguments stand for the modifiers.
namespace cuda { namespace ptx {
#define __TAG(name) enum class name##_t {}; constexpr name##_t name = name##_t();
__TAG(sem_acquire) __TAG(sem_release) __TAG(sem_acq_rel) __TAG(sem_relaxed) __TAG(sem_sc)
__TAG(scope_cta) __TAG(scope_cluster) __TAG(scope_gpu) __TAG(scope_sys)
__TAG(space_global) __TAG(space_shared) __TAG(space_cluster)
__TAG(op_add) __TAG(op_min) __TAG(op_max) __TAG(op_inc) __TAG(op_dec) __TAG(op_and_op) __TAG(op_or_op) __TAG(op_xor_op)
template <int N> using n32_t = std::integral_constant<int, N>;

#define __AT(p) "r"((unsigned)(size_t)(p))
#define __HOPPER(...) __builtin_since(90); asm(__VA_ARGS__)
#define __EACH_SCOPE(macro, ...) macro(cta, __VA_ARGS__) macro(cluster, __VA_ARGS__) macro(gpu, __VA_ARGS__) macro(sys, __VA_ARGS__)

// Fences
#define __FENCE(scope, sem) void fence(sem_##sem##_t, scope_##scope##_t) { asm("fence." #sem "." #scope ";"); }
__EACH_SCOPE(__FENCE, sc) __EACH_SCOPE(__FENCE, acq_rel) __EACH_SCOPE(__FENCE, acquire) __EACH_SCOPE(__FENCE, release)
void fence_mbarrier_init(sem_release_t, scope_cluster_t) { __HOPPER("fence.mbarrier_init.release.cluster;"); }
void fence_proxy_alias() { asm("fence.proxy.alias;"); }
void fence_proxy_async() { __HOPPER("fence.proxy.async;"); }
void fence_proxy_async(space_global_t) { __HOPPER("fence.proxy.async.global;"); }
void fence_proxy_async(space_shared_t) { __HOPPER("fence.proxy.async.shared::cta;"); }
void fence_proxy_async(space_cluster_t) { __HOPPER("fence.proxy.async.shared::cluster;"); }
void fence_sync_restrict(sem_acquire_t, space_cluster_t, scope_cluster_t) { __HOPPER("fence.acquire.sync_restrict::shared::cluster.cluster;"); }
void fence_sync_restrict(sem_release_t, space_shared_t, scope_cluster_t) { __HOPPER("fence.release.sync_restrict::shared::cta.cluster;"); }

// Clusters
void barrier_cluster_arrive() { __HOPPER("barrier.cluster.arrive;"); }
void barrier_cluster_arrive(sem_release_t) { __HOPPER("barrier.cluster.arrive.release;"); }
void barrier_cluster_arrive(sem_relaxed_t) { __HOPPER("barrier.cluster.arrive.relaxed;"); }
void barrier_cluster_wait() { __HOPPER("barrier.cluster.wait;"); }
void barrier_cluster_wait(sem_acquire_t) { __HOPPER("barrier.cluster.wait.acquire;"); }
uint32_t getctarank(space_cluster_t, const void* p) {
  uint32_t rank;
  __HOPPER("getctarank.shared::cluster.u32 %0, %1;" : "=r"(rank) : __AT(p));
  return rank;
}

// mbarrier
#define __ARRIVE(modifiers, count) \
  uint64_t state; \
  asm("mbarrier.arrive" modifiers ".b64 %0, [%1], %2;" : "=l"(state) : __AT(b), "r"(count)); \
  return state;
#define __TEST(instruction, ...) \
  unsigned answer; \
  asm("{ .reg .pred p; mbarrier." instruction ".shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(answer) : __AT(b), __VA_ARGS__); \
  return answer;
#define __TESTS(modifiers, ...) \
  bool mbarrier_test_wait(__VA_ARGS__ b, uint64_t state) { __TEST("test_wait" modifiers, "l"(state)) } \
  bool mbarrier_test_wait_parity(__VA_ARGS__ b, uint32_t parity) { __TEST("test_wait.parity" modifiers, "r"(parity)) } \
  bool mbarrier_try_wait(__VA_ARGS__ b, uint64_t state, uint32_t = 0) { __TEST("try_wait" modifiers, "l"(state)) } \
  bool mbarrier_try_wait_parity(__VA_ARGS__ b, uint32_t parity, uint32_t = 0) { __TEST("try_wait.parity" modifiers, "r"(parity)) }
#define __ARRIVALS(sem, scope) \
  uint64_t mbarrier_arrive(sem_##sem##_t, scope_##scope##_t, space_shared_t, uint64_t* b, uint32_t count = 1) { \
    __ARRIVE("." #sem "." #scope ".shared::cta", count) \
  } \
  uint64_t mbarrier_arrive_expect_tx(sem_##sem##_t, scope_##scope##_t, space_shared_t, uint64_t* b, uint32_t bytes) { \
    __builtin_since(90); \
    __ARRIVE(".expect_tx." #sem "." #scope ".shared::cta", bytes) \
  }
#define __REMOTE_ARRIVALS(sem) \
  void mbarrier_arrive(sem_##sem##_t, scope_cluster_t, space_cluster_t, uint64_t* b, uint32_t count = 1) { \
    __HOPPER("mbarrier.arrive." #sem ".cluster.shared::cluster.b64 _, [%0], %1;" :: __AT(b), "r"(count)); \
  } \
  void mbarrier_arrive_expect_tx(sem_##sem##_t, scope_cluster_t, space_cluster_t, uint64_t* b, uint32_t bytes) { \
    __HOPPER("mbarrier.arrive.expect_tx." #sem ".cluster.shared::cluster.b64 _, [%0], %1;" :: __AT(b), "r"(bytes)); \
  }
#define __EXPECT(scope, space, spelling) \
  void mbarrier_expect_tx(sem_relaxed_t, scope_##scope##_t, space_##space##_t, uint64_t* b, uint32_t bytes) { \
    __HOPPER("mbarrier.expect_tx.relaxed." #scope ".shared::" spelling ".b64 [%0], %1;" :: __AT(b), "r"(bytes)); \
  }
#define __SCOPED_MBARRIER(scope) \
  __ARRIVALS(release, scope) __ARRIVALS(relaxed, scope) __EXPECT(scope, shared, "cta") __EXPECT(scope, cluster, "cluster") \
  __TESTS(".acquire." #scope, sem_acquire_t, scope_##scope##_t, uint64_t*) __TESTS(".relaxed." #scope, sem_relaxed_t, scope_##scope##_t, uint64_t*)
void mbarrier_init(uint64_t* b, uint32_t count) { __builtin_since(80); asm("mbarrier.init.shared.b64 [%0], %1;" :: __AT(b), "r"(count)); }
uint64_t mbarrier_arrive(uint64_t* b, uint32_t count = 1) { __ARRIVE(".shared", count) }
uint64_t mbarrier_arrive_no_complete(uint64_t* b, uint32_t count) { __ARRIVE(".noComplete.shared", count) }
__TESTS("", uint64_t*) __SCOPED_MBARRIER(cta) __SCOPED_MBARRIER(cluster) __REMOTE_ARRIVALS(release) __REMOTE_ARRIVALS(relaxed)
void cp_async_mbarrier_arrive(uint64_t* b) { asm("cp.async.mbarrier.arrive.shared.b64 [%0];" :: __AT(b)); }
void cp_async_mbarrier_arrive_noinc(uint64_t* b) { asm("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: __AT(b)); }

// Bulk copies
#define __COMPLETES ".mbarrier::complete_tx::bytes"
void cp_async_bulk_commit_group() { __HOPPER("cp.async.bulk.commit_group;"); }
template <int N> void cp_async_bulk_wait_group(std::integral_constant<int, N>) { __HOPPER("cp.async.bulk.wait_group %0;" :: "n"(N)); }
template <int N> void cp_async_bulk_wait_group_read(std::integral_constant<int, N>) { __HOPPER("cp.async.bulk.wait_group.read %0;" :: "n"(N)); }
#define __BULK_LOAD(space, spelling) \
  void cp_async_bulk(space_##space##_t, space_global_t, void* to, const void* from, uint32_t size, uint64_t* b) { \
    __HOPPER("cp.async.bulk.shared::" spelling ".global" __COMPLETES " [%0], [%1], %2, [%3];" :: __AT(to), "l"(from), "r"(size), __AT(b)); \
  }
__BULK_LOAD(cluster, "cluster") __BULK_LOAD(shared, "cta")
void cp_async_bulk(space_cluster_t, space_global_t, void* to, const void* from, uint32_t size, uint64_t* b, uint16_t blocks) {
  __HOPPER("cp.async.bulk.shared::cluster.global" __COMPLETES ".multicast::cluster [%0], [%1], %2, [%3], %4;"
           :: __AT(to), "l"(from), "r"(size), __AT(b), "h"(blocks));
}
void cp_async_bulk(space_cluster_t, space_shared_t, void* to, const void* from, uint32_t size, uint64_t* b) {
  __HOPPER("cp.async.bulk.shared::cluster.shared::cta" __COMPLETES " [%0], [%1], %2, [%3];" :: __AT(to), __AT(from), "r"(size), __AT(b));
}
void cp_async_bulk(space_global_t, space_shared_t, void* to, const void* from, uint32_t size) {
  __HOPPER("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" :: "l"(to), __AT(from), "r"(size));
}

// The instruction that suits `T`, between two texts. Bits have no sign, and a sum of integers needs none.
#define __NUMBERS(before, after, ...) \
  if constexpr (std::is_same_v<T, float>) asm(before ".f32" after :: __VA_ARGS__); \
  else if constexpr (std::is_same_v<T, double>) asm(before ".f64" after :: __VA_ARGS__); \
  else if constexpr (std::is_same_v<T, __half>) asm(before ".f16" after :: __VA_ARGS__); \
  else if constexpr (sizeof(T) == 2) asm(before ".bf16" after :: __VA_ARGS__); \
  else if constexpr (sizeof(T) == 4 && std::is_signed_v<T>) asm(before ".s32" after :: __VA_ARGS__); \
  else if constexpr (sizeof(T) == 4) asm(before ".u32" after :: __VA_ARGS__); \
  else if constexpr (std::is_signed_v<T>) asm(before ".s64" after :: __VA_ARGS__); \
  else asm(before ".u64" after :: __VA_ARGS__);
#define __BITS(before, after, ...) \
  if constexpr (sizeof(T) == 4) asm(before ".b32" after :: __VA_ARGS__); \
  else asm(before ".b64" after :: __VA_ARGS__);
#define __REDUCTIONS(tag, op, typed) \
  template <class T> void cp_reduce_async_bulk(space_global_t, space_shared_t, tag##_t, T* to, const T* from, uint32_t size) { \
    __builtin_since(90); \
    typed("cp.reduce.async.bulk.global.shared::cta.bulk_group." op, " [%0], [%1], %2;", "l"(to), __AT(from), "r"(size)) \
  } \
  template <class T> void cp_reduce_async_bulk(space_cluster_t, space_shared_t, tag##_t, T* to, const T* from, uint32_t size, uint64_t* b) { \
    __builtin_since(90); \
    typed("cp.reduce.async.bulk.shared::cluster.shared::cta" __COMPLETES "." op, " [%0], [%1], %2, [%3];", __AT(to), __AT(from), "r"(size), __AT(b)) \
  } \
  template <class T> void red_async(tag##_t, T* to, std::type_identity_t<T> x, void* b) { \
    __builtin_since(90); \
    typed("red.async.relaxed.cluster.shared::cluster" __COMPLETES "." op, " [%0], %1, [%2];", __AT(to), "r"(x), __AT(b)) \
  } \
  template <int Rank> void __reduce_tile(tag##_t, const void* map, const int32_t* at, const void* from) { \
    __BY_RANK("cp.reduce.async.bulk.tensor", ".global.shared::cta." op ".tile.bulk_group [%5, ", "], [%6];", "l"(map), __AT(from)) \
  }

// Tensor copies. The coordinates are the first five operands.
#define __OF_RANK(instruction, rest, ...) \
  asm(instruction rest :: "r"(at[0]), "r"(Rank > 1 ? at[1] : 0), "r"(Rank > 2 ? at[2] : 0), "r"(Rank > 3 ? at[3] : 0), "r"(Rank > 4 ? at[4] : 0), __VA_ARGS__);
#define __BY_RANK(instruction, before, after, ...) \
  __builtin_since(90); \
  if constexpr (Rank == 1) __OF_RANK(instruction ".1d", before "{%0}" after, __VA_ARGS__) \
  else if constexpr (Rank == 2) __OF_RANK(instruction ".2d", before "{%0, %1}" after, __VA_ARGS__) \
  else if constexpr (Rank == 3) __OF_RANK(instruction ".3d", before "{%0, %1, %2}" after, __VA_ARGS__) \
  else if constexpr (Rank == 4) __OF_RANK(instruction ".4d", before "{%0, %1, %2, %3}" after, __VA_ARGS__) \
  else __OF_RANK(instruction ".5d", before "{%0, %1, %2, %3, %4}" after, __VA_ARGS__)
template <int Rank> void __load_tile(void* to, const void* map, const int32_t* at, uint64_t* b) {
  __BY_RANK("cp.async.bulk.tensor", ".shared::cluster.global.tile" __COMPLETES " [%5], [%6, ", "], [%7];", __AT(to), "l"(map), __AT(b))
}
template <int Rank> void __load_tile(void* to, const void* map, const int32_t* at, uint64_t* b, uint16_t blocks) {
  __BY_RANK("cp.async.bulk.tensor", ".shared::cluster.global.tile" __COMPLETES ".multicast::cluster [%5], [%6, ", "], [%7], %8;",
            __AT(to), "l"(map), __AT(b), "h"(blocks))
}
template <int Rank> void __store_tile(const void* map, const int32_t* at, const void* from) {
  __BY_RANK("cp.async.bulk.tensor", ".global.shared::cta.tile.bulk_group [%5, ", "], [%6];", "l"(map), __AT(from))
}
__REDUCTIONS(op_add, "add", __NUMBERS) __REDUCTIONS(op_min, "min", __NUMBERS) __REDUCTIONS(op_max, "max", __NUMBERS)
__REDUCTIONS(op_inc, "inc", __NUMBERS) __REDUCTIONS(op_dec, "dec", __NUMBERS)
__REDUCTIONS(op_and_op, "and", __BITS) __REDUCTIONS(op_or_op, "or", __BITS) __REDUCTIONS(op_xor_op, "xor", __BITS)
#define __TENSOR_COPIES(rank) \
  template <class Space, class... Blocks> \
  void cp_async_bulk_tensor(Space, space_global_t, void* to, const void* map, const int32_t (&at)[rank], uint64_t* b, Blocks... blocks) { \
    __load_tile<rank>(to, map, at, b, blocks...); \
  } \
  void cp_async_bulk_tensor(space_global_t, space_shared_t, const void* map, const int32_t (&at)[rank], const void* from) { \
    __store_tile<rank>(map, at, from); \
  } \
  template <class Op> void cp_reduce_async_bulk_tensor(space_global_t, space_shared_t, Op op, const void* map, const int32_t (&at)[rank], const void* from) { \
    __reduce_tile<rank>(op, map, at, from); \
  }
__TENSOR_COPIES(5) __TENSOR_COPIES(4) __TENSOR_COPIES(3) __TENSOR_COPIES(2) __TENSOR_COPIES(1)

#define __STORE_ASYNC "st.async.weak.shared::cluster" __COMPLETES
template <class T> void st_async(T* to, const T& x, uint64_t* b) {
  __builtin_since(90);
  __BITS(__STORE_ASYNC, " [%0], %1, [%2];", __AT(to), "r"(x), __AT(b))
}
template <class T> void st_async(T* to, const T (&x)[4], uint64_t* b) {
  __HOPPER(__STORE_ASYNC ".v4.b32 [%0], {%1, %2, %3, %4}, [%5];" :: __AT(to), "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), __AT(b));
}
template <class T> void st_async(T* to, const T (&x)[2], uint64_t* b) {
  __builtin_since(90);
  __BITS(__STORE_ASYNC ".v2", " [%0], {%1, %2}, [%3];", __AT(to), "r"(x[0]), "r"(x[1]), __AT(b))
}

// Changes to a tensor map
#define __REPLACE(field, bits, operands, ...) \
  __builtin_since(90); \
  if constexpr (std::is_same_v<Space, space_global_t>) asm("tensormap.replace.tile." #field ".global.b1024." bits " [%0], " operands ";" :: "l"(map), __VA_ARGS__); \
  else asm("tensormap.replace.tile." #field ".shared::cta.b1024." bits " [%0], " operands ";" :: __AT(map), __VA_ARGS__);
#define __REPLACE_AXIS(name, field, bits) \
  template <class Space, int Axis, class T> void tensormap_replace_##name(Space, void* map, std::integral_constant<int, Axis>, T x) { \
    __REPLACE(field, bits, "%1, %2", "n"(Axis), "r"(x)) \
  }
#define __REPLACE_CHOICE(field) \
  template <class Space, int N> void tensormap_replace_##field(Space, void* map, std::integral_constant<int, N>) { __REPLACE(field, "b32", "%1", "n"(N)) }
template <class Space, class T> void tensormap_replace_global_address(Space, void* map, T address) { __REPLACE(global_address, "b64", "%1", "l"(address)) }
template <class Space, class T> void tensormap_replace_rank(Space, void* map, T last_axis) { __REPLACE(rank, "b32", "%1", "r"(last_axis)) }
__REPLACE_AXIS(box_dim, box_dim, "b32") __REPLACE_AXIS(global_dim, global_dim, "b32") __REPLACE_AXIS(global_stride, global_stride, "b64")
__REPLACE_AXIS(element_stride, element_stride, "b32") __REPLACE_AXIS(element_size, element_stride, "b32")
__REPLACE_CHOICE(elemtype) __REPLACE_CHOICE(interleave_layout) __REPLACE_CHOICE(swizzle_mode) __REPLACE_CHOICE(fill_mode)
#define __MAP_FENCES(scope, ...) \
  void fence_proxy_tensormap_generic(sem_release_t, scope_##scope##_t) { __HOPPER("fence.proxy.tensormap::generic.release." #scope ";"); } \
  void fence_proxy_tensormap_generic(sem_acquire_t, scope_##scope##_t, const void* map, n32_t<128>) { \
    __HOPPER("fence.proxy.tensormap::generic.acquire." #scope " [%0], 128;" :: "l"(map)); \
  } \
  void tensormap_cp_fenceproxy(sem_release_t, scope_##scope##_t, void* to, const void* from, n32_t<128>) { \
    __HOPPER("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release." #scope ".sync.aligned [%0], [%1], 128;" :: "l"(to), __AT(from)); \
  }
__EACH_SCOPE(__MAP_FENCES)

// Special registers
#define __SPECIAL(name, spelling) uint32_t get_sreg_##name() { uint32_t x; asm("mov.u32 %0, %%" spelling ";" : "=r"(x)); return x; }
#define __SPECIAL_WORD(name) __SPECIAL(name, #name)
#define __SPECIAL_AXES(name) __SPECIAL(name##_x, #name ".x") __SPECIAL(name##_y, #name ".y") __SPECIAL(name##_z, #name ".z")
__SPECIAL_AXES(tid) __SPECIAL_AXES(ntid) __SPECIAL_AXES(ctaid) __SPECIAL_AXES(nctaid) __SPECIAL_AXES(clusterid)
__SPECIAL_AXES(nclusterid) __SPECIAL_AXES(cluster_ctaid) __SPECIAL_AXES(cluster_nctaid)
__SPECIAL_WORD(laneid) __SPECIAL_WORD(warpid) __SPECIAL_WORD(smid) __SPECIAL_WORD(cluster_ctarank) __SPECIAL_WORD(cluster_nctarank)
__SPECIAL_WORD(is_explicit_cluster) __SPECIAL_WORD(dynamic_smem_size) __SPECIAL_WORD(lanemask_eq) __SPECIAL_WORD(lanemask_lt)
__SPECIAL_WORD(lanemask_le) __SPECIAL_WORD(lanemask_gt) __SPECIAL_WORD(lanemask_ge)

bool elect_sync(uint32_t lanes) {
  unsigned is_chosen;
  __HOPPER("{ .reg .pred p; elect.sync _|p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is_chosen) : "r"(lanes));
  return is_chosen;
}
} }
