/* atomic_init atomic_load* atomic_store* atomic_exchange* atomic_compare_exchange_* atomic_fetch_* atomic_wait* atomic_notify_*
   atomic_flag* ATOMIC_FLAG_INIT ATOMIC_VAR_INIT atomic_bool atomic_int atomic_uint atomic_long atomic_ulong atomic_llong
   atomic_ullong atomic_size_t atomic_int32_t atomic_uint32_t atomic_int64_t atomic_uint64_t */
#define ATOMIC_FLAG_INIT {false}
#define ATOMIC_VAR_INIT(value) {value}
namespace std {
using atomic_bool = atomic<bool>; using atomic_int = atomic<int>; using atomic_uint = atomic<unsigned>;
using atomic_long = atomic<long>; using atomic_ulong = atomic<unsigned long>; using atomic_size_t = atomic<size_t>;
using atomic_llong = atomic<long long>; using atomic_ullong = atomic<unsigned long long>;
using atomic_int32_t = atomic<int32_t>; using atomic_uint32_t = atomic<uint32_t>;
using atomic_int64_t = atomic<int64_t>; using atomic_uint64_t = atomic<uint64_t>;

struct atomic_flag {
  atomic<bool> __set;
  atomic_flag() = default;
  constexpr atomic_flag(bool is_set) : __set(is_set) {}
  bool test(__ORDER) const { return __set.load(order); }
  bool test_and_set(__ORDER) { return __set.exchange(true, order); }
  void clear(__ORDER) { __set.store(false, order); }
  void wait(bool old, __ORDER) const { __set.wait(old, order); }
  void notify_one() {}
  void notify_all() {}
};

// Each takes the address of an atomic object, and then what its method takes.
#define __AS_FUNCTION(name, method) \
  template <class A, class... Rest> auto name(A* a, const Rest... rest) -> decltype(a->method(rest...)) { return a->method(rest...); } \
  template <class A, class... Rest> auto name##_explicit(A* a, const Rest... rest) -> decltype(a->method(rest...)) { return a->method(rest...); }
#define __AS_FUNCTIONS(method) __AS_FUNCTION(atomic_##method, method)
__AS_FUNCTIONS(load) __AS_FUNCTIONS(store) __AS_FUNCTIONS(exchange) __AS_FUNCTIONS(wait) __AS_FUNCTIONS(notify_one)
__AS_FUNCTIONS(notify_all) __AS_FUNCTIONS(fetch_add) __AS_FUNCTIONS(fetch_sub) __AS_FUNCTIONS(fetch_and)
__AS_FUNCTIONS(fetch_or) __AS_FUNCTIONS(fetch_xor)
__AS_FUNCTION(atomic_flag_test, test) __AS_FUNCTION(atomic_flag_test_and_set, test_and_set) __AS_FUNCTION(atomic_flag_clear, clear)
#define __AS_COMPARISON(name) \
  template <class A, class... Orders> bool name(A* a, typename A::value_type* expected, typename A::value_type x, const Orders... orders) { \
    return a->compare_exchange_strong(*expected, x, orders...); \
  }
__AS_COMPARISON(atomic_compare_exchange_strong) __AS_COMPARISON(atomic_compare_exchange_strong_explicit)
__AS_COMPARISON(atomic_compare_exchange_weak) __AS_COMPARISON(atomic_compare_exchange_weak_explicit)
template <class A> void atomic_init(A* a, typename A::value_type x) { a->value = __builtin_as<typename A::__stored>(x); }
}
