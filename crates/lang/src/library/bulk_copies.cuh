/* cp_async_bulk_* fence_proxy_async_shared_cta */
namespace cuda { namespace device { namespace experimental {
void cp_async_bulk_global_to_shared(void* to, const void* from, uint32_t size, barrier<thread_scope_block>& b) {
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, size, &b.__state);
}
void cp_async_bulk_shared_to_global(void* to, const void* from, uint32_t size) {
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, to, from, size);
}
#define __LIST(...) __VA_ARGS__
#define __TILE_COPIES(rank, parameters, ...) \
  void cp_async_bulk_tensor_##rank##d_global_to_shared(void* to, const CUtensorMap* map, __LIST parameters, barrier<thread_scope_block>& b) { \
    const int32_t at[] = {__VA_ARGS__}; \
    ptx::__load_tile<rank>(to, map, at, &b.__state); \
  } \
  void cp_async_bulk_tensor_##rank##d_shared_to_global(const CUtensorMap* map, __LIST parameters, const void* from) { \
    const int32_t at[] = {__VA_ARGS__}; \
    ptx::__store_tile<rank>(map, at, from); \
  }
__TILE_COPIES(1, (int x), x)
__TILE_COPIES(2, (int x, int y), x, y)
__TILE_COPIES(3, (int x, int y, int z), x, y, z)
__TILE_COPIES(4, (int x, int y, int z, int u), x, y, z, u)
__TILE_COPIES(5, (int x, int y, int z, int u, int v), x, y, z, u, v)
void fence_proxy_async_shared_cta() { ptx::fence_proxy_async(ptx::space_shared); }
void cp_async_bulk_commit_group() { ptx::cp_async_bulk_commit_group(); }
template <int InFlight> void cp_async_bulk_wait_group_read() { ptx::cp_async_bulk_wait_group_read(ptx::n32_t<InFlight>()); }
} } }
