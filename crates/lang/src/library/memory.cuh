/* __ldg __ldca __ldcg __ldcs __ldlu __ldcv __stwb __stcg __stcs __stwt __cvta_* __isShared __isCtaShared __isClusterShared */
template <class T> struct __stored { using type = T; };
// The numbers are positions in the IR's CacheOp.
#define __LOAD(name, cache, cc) \
  template <class T> T name(const T* p) { __builtin_since(cc); return __builtin_load(p, cache); }
#define __STORE(name, cache) \
  template <class T> void name(T* p, typename __stored<T>::type x) { __builtin_since(20); __builtin_store(p, x, cache); }
__LOAD(__ldca, 1, 20) __LOAD(__ldcg, 2, 20) __LOAD(__ldcs, 3, 20) __LOAD(__ldlu, 3, 20)
__LOAD(__ldcv, 4, 20) __LOAD(__ldg, 5, 35)
__STORE(__stwb, 1) __STORE(__stcg, 2) __STORE(__stcs, 3) __STORE(__stwt, 4)

size_t __cvta_generic_to_shared(const volatile void* p) { return (unsigned)(size_t)p; }
size_t __cvta_generic_to_global(const volatile void* p) { return (size_t)p; }
void* __cvta_shared_to_generic(size_t offset) { return __builtin_shared_pointer((unsigned)offset); }
void* __cvta_global_to_generic(size_t address) { return (void*)address; }
unsigned __isShared(const volatile void* p) {
  unsigned shared;
  asm("isspacep.shared %0, %1;" : "=r"(shared) : "l"(p));
  return shared;
}
unsigned __isCtaShared(const volatile void* p) { return __isShared(p); }
unsigned __isClusterShared(const volatile void* p) { return __builtin_is_shared(p); }
