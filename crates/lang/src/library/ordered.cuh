/* __ordered_* */
// Accesses with one of C++'s orders, as nvcc turns them into PTX. An order is 0 for relaxed, 1 for
// consume, 2 for acquire, 3 for release, 4 for both and 5 for sequential. A scope is a constant: 0
// for the block, 1 for the device, 2 for the system and 3 for the cluster. The built-in functions
// number their own orders as relaxed, acquire, release, both and sequential.

// PTX has no sequentially consistent access: it is `fence.sc`, and then an access that acquires.
void __ordered_begin(const int scope, const int order) { if (order == 5) __builtin_fence(scope, 4); }

template <int Op, class T, class... Operands> T __ordered_apply(const int scope, const int order, T* p, Operands... operands) {
  __ordered_begin(scope, order);
  if (order == 0) return __builtin_atomic(scope, 0, Op, p, operands...);
  if (order == 3) return __builtin_atomic(scope, 2, Op, p, operands...);
  if (order == 4) return __builtin_atomic(scope, 3, Op, p, operands...);
  return __builtin_atomic(scope, 1, Op, p, operands...);
}

// Whatever is only moved or compared goes as its bits, so that structs and NaNs work.
template <class T, int Size = sizeof(T)> struct __ordered_word {
  static_assert(Size == 0, "an atomic object of other than 1, 2, 4 or 8 bytes is not supported");
};
template <class T> struct __ordered_word<T, 1> { using type = unsigned char; };
template <class T> struct __ordered_word<T, 2> { using type = unsigned short; };
template <class T> struct __ordered_word<T, 4> { using type = unsigned; };
template <class T> struct __ordered_word<T, 8> { using type = unsigned long; };
template <> struct __ordered_word<int, 4> { using type = int; };
#define __WORD typename __ordered_word<T>::type

template <class T> T __ordered_load(const int scope, const int order, const volatile T* p) {
  __ordered_begin(scope, order);
  if (order == 0) return __builtin_as<T>(__builtin_atomic_load(scope, 0, (__WORD*)p));
  return __builtin_as<T>(__builtin_atomic_load(scope, 1, (__WORD*)p));
}
template <class T> void __ordered_store(const int scope, const int order, volatile T* p, T x) {
  __ordered_begin(scope, order);
  if (order == 0 || order == 5) __builtin_atomic_store(scope, 0, (__WORD*)p, __builtin_as<__WORD>(x));
  else __builtin_atomic_store(scope, 2, (__WORD*)p, __builtin_as<__WORD>(x));
}
template <class T> T __ordered_exchange(const int scope, const int order, volatile T* p, T x) {
  return __builtin_as<T>(__ordered_apply<7>(scope, order, (__WORD*)p, __builtin_as<__WORD>(x)));
}
template <class T> bool __ordered_replace(const int scope, const int order, volatile T* p, T& expected, T x) {
  const __WORD wanted = __builtin_as<__WORD>(expected);
  const __WORD found = __ordered_apply<8>(scope, order, (__WORD*)p, wanted, __builtin_as<__WORD>(x));
  if (found != wanted) expected = __builtin_as<T>(found);
  return found == wanted;
}
template <class T> void __ordered_wait(const int scope, const int order, const volatile T* p, T old) {
  while (__ordered_load(scope, order, (__WORD*)p) == __builtin_as<__WORD>(old)) {}
}
// PTX has no atomic minimum or maximum of floats.
template <bool IsMax, class T> T __ordered_extreme(const int scope, const int order, T* p, T x) {
  if constexpr (std::is_integral_v<T>) return __ordered_apply<2 + IsMax>(scope, order, p, x);
  else {
    T old = __ordered_load(scope, 0, p);
    while (!__ordered_replace(scope, order, p, old, (IsMax ? old < x : x < old) ? x : old)) {}
    return old;
  }
}
