/* __nv_atomic_* __NV_ATOMIC_* __NV_THREAD_SCOPE_* */
enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };

// Before CC 9.0 nvcc widens a cluster's scope to the device.
#if __CUDA_ARCH__ >= 900
#define __NV_SCOPE (__builtin_since(60), scope == 4 ? 2 : scope == 3 ? 1 : scope == 2 ? 3 : 0)
#else
#define __NV_SCOPE (__builtin_since(60), scope == 4 ? 2 : scope >= 2)
#endif
#define __NV_ORDER const int order, const int scope = __NV_THREAD_SCOPE_SYSTEM
#define __NV_VALUE std::remove_cv_t<T>
#define __NV_TARGET __NV_SCOPE, order, (__NV_VALUE*)p

// nvcc 13.0 makes `fence.sc` of every order.
void __nv_atomic_thread_fence(__NV_ORDER) { __builtin_fence(__NV_SCOPE, 4); }

template <class T> __NV_VALUE __nv_atomic_load_n(T* p, __NV_ORDER) { return __ordered_load(__NV_TARGET); }
template <class T> void __nv_atomic_load(T* p, __NV_VALUE* out, __NV_ORDER) { *out = __ordered_load(__NV_TARGET); }
template <class T> void __nv_atomic_store_n(T* p, __NV_VALUE x, __NV_ORDER) { __ordered_store(__NV_TARGET, x); }
template <class T> void __nv_atomic_store(T* p, const __NV_VALUE* x, __NV_ORDER) { __ordered_store(__NV_TARGET, *x); }
template <class T> __NV_VALUE __nv_atomic_exchange_n(T* p, __NV_VALUE x, __NV_ORDER) { return __ordered_exchange(__NV_TARGET, x); }
template <class T> void __nv_atomic_exchange(T* p, const __NV_VALUE* x, __NV_VALUE* out, __NV_ORDER) {
  *out = __ordered_exchange(__NV_TARGET, *x);
}
// Unlike libcu++, these pass over the order for a failure.
template <class T>
bool __nv_atomic_compare_exchange_n(T* p, __NV_VALUE* expected, __NV_VALUE x, bool, const int order, int, const int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __ordered_replace(__NV_TARGET, *expected, x);
}
template <class T>
bool __nv_atomic_compare_exchange(T* p, __NV_VALUE* expected, const __NV_VALUE* x, bool, const int order, int, const int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __ordered_replace(__NV_TARGET, *expected, *x);
}

#define __NV_UPDATE(name, function, operand) \
  template <class T> __NV_VALUE __nv_atomic_fetch_##name(T* p, __NV_VALUE x, __NV_ORDER) { return function(__NV_TARGET, operand); } \
  template <class T> void __nv_atomic_##name(T* p, __NV_VALUE x, __NV_ORDER) { function(__NV_TARGET, operand); }
__NV_UPDATE(add, __ordered_apply<0>, x) __NV_UPDATE(sub, __ordered_apply<0>, -x)
__NV_UPDATE(min, __ordered_extreme<false>, x) __NV_UPDATE(max, __ordered_extreme<true>, x)
__NV_UPDATE(and, __ordered_apply<4>, x) __NV_UPDATE(or, __ordered_apply<5>, x) __NV_UPDATE(xor, __ordered_apply<6>, x)
