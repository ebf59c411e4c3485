/* atomic atomic_ref */
namespace cuda {
// One instruction serves for both outcomes of a comparison, so it takes what either order asks.
constexpr int __either_order(const memory_order success, const memory_order failure) {
  if (success == memory_order_release && failure != memory_order_relaxed && failure != memory_order_seq_cst) return 4;
  return success < failure ? (int)failure : (int)success;
}
template <class T> struct __step { using type = T; };
template <class T> struct __step<T*> { using type = ptrdiff_t; };

// The holder gives the address of what is stored, which may be wider than a `T`.
#define __ORDER const memory_order order = memory_order_seq_cst
#define __TARGET(order) (__builtin_since(60), __scope_number<Scope>), (int)order, this->__address()
template <class T, thread_scope Scope, class Holder> struct __atomic_operations : Holder {
  using value_type = T;
  using difference_type = typename __step<T>::type;
  using __stored = typename Holder::__stored;
  static constexpr bool is_always_lock_free = true;
  static constexpr size_t required_alignment = sizeof(T);
  bool is_lock_free() const { return true; }

  T load(__ORDER) const { return __builtin_as<T>(__ordered_load(__TARGET(order))); }
  void store(T x, __ORDER) const { __ordered_store(__TARGET(order), __builtin_as<__stored>(x)); }
  T exchange(T x, __ORDER) const { return __builtin_as<T>(__ordered_exchange(__TARGET(order), __builtin_as<__stored>(x))); }
  bool compare_exchange_strong(T& expected, T x, __ORDER, const memory_order failure = memory_order_relaxed) const {
    if constexpr (sizeof(T) == sizeof(__stored)) return __ordered_replace(__TARGET(__either_order(order, failure)), expected, x);
    else {
      // A sum may have carried into the bytes above the value.
      __stored seen = __builtin_as<__stored>(expected);
      const __stored wanted = seen, mask = (1 << 8 * sizeof(T)) - 1;
      while (!__ordered_replace(__TARGET(__either_order(order, failure)), seen, __builtin_as<__stored>(x)))
        if ((seen ^ wanted) & mask) return expected = __builtin_as<T>(seen), false;
      return true;
    }
  }
  bool compare_exchange_weak(T& expected, T x, __ORDER, const memory_order failure = memory_order_relaxed) const {
    return compare_exchange_strong(expected, x, order, failure);
  }
  void wait(T old, __ORDER) const {
    using Word = typename __ordered_word<T>::type;
    while (__builtin_as<Word>(load(order)) == __builtin_as<Word>(old)) {}
  }
  void notify_one() const {}
  void notify_all() const {}

  T fetch_add(difference_type x, __ORDER) const {
    if constexpr (std::is_pointer_v<T>) {
      return (T)__ordered_apply<0>((__builtin_since(60), __scope_number<Scope>), (int)order, (size_t*)this->__address(), x * sizeof(*T()));
    } else return __ordered_apply<0>(__TARGET(order), x);
  }
  T fetch_sub(difference_type x, __ORDER) const { return fetch_add(-x, order); }
  template <bool IsMax> T __fetch_extreme(T x, const memory_order order) const {
    if constexpr (sizeof(T) == sizeof(__stored)) return __ordered_extreme<IsMax>(__TARGET(order), x);
    else {
      T old = load(memory_order_relaxed);
      while (!compare_exchange_strong(old, (IsMax ? old < x : x < old) ? x : old, order)) {}
      return old;
    }
  }
  T fetch_min(T x, __ORDER) const { return __fetch_extreme<false>(x, order); }
  T fetch_max(T x, __ORDER) const { return __fetch_extreme<true>(x, order); }
#define __BITWISE(name, op, sign) \
  T fetch_##name(T x, __ORDER) const { return __ordered_apply<op>(__TARGET(order), x); } \
  T operator sign##=(T x) const { return fetch_##name(x) sign x; }
  __BITWISE(and, 4, &) __BITWISE(or, 5, |) __BITWISE(xor, 6, ^)

  operator T() const { return load(); }
  T operator+=(difference_type x) const { return fetch_add(x) + x; }
  T operator-=(difference_type x) const { return fetch_sub(x) - x; }
  T operator++() const { return fetch_add(1) + 1; }
  T operator--() const { return fetch_sub(1) - 1; }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
};
template <class T> struct __borrowed {
  using __stored = T;
  T* pointer;
  T* __address() const { return pointer; }
};
// libcu++ keeps a value of one or two bytes in a word.
template <class T> struct __owned {
  using __stored = std::conditional_t<(sizeof(T) < 4), unsigned, T>;
  alignas(sizeof(__stored)) __stored value;
  __stored* __address() const { return (__stored*)&value; }
};

template <class T, thread_scope Scope = thread_scope_system>
struct atomic_ref : __atomic_operations<std::remove_cv_t<T>, Scope, __borrowed<std::remove_cv_t<T>>> {
  atomic_ref(T& target) { this->pointer = (std::remove_cv_t<T>*)&target; }
  T operator=(T x) const { this->store(x); return x; }
};
template <class T, thread_scope Scope = thread_scope_system>
struct atomic : __atomic_operations<T, Scope, __owned<T>> {
  atomic() = default;
  constexpr atomic(T x) { this->value = __builtin_as<typename __owned<T>::__stored>(x); }
  T operator=(T x) { this->store(x); return x; }
};
}
namespace std { __EXPORT(atomic) __EXPORT(atomic_ref) }
