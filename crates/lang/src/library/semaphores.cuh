/* latch counting_semaphore binary_semaphore */
// Each makes the kinds of access that libcu++'s does: it polls with relaxed loads, and acquires once.
namespace cuda {
template <thread_scope Scope> struct latch {
  atomic<ptrdiff_t, Scope> __left;
  constexpr latch(ptrdiff_t expected) : __left(expected) {}
  static constexpr ptrdiff_t max() { return ~0ul >> 1; }
  void count_down(ptrdiff_t arrivals = 1) { __left.fetch_sub(arrivals, memory_order_release); }
  bool try_wait() const { return __left.load(memory_order_acquire) == 0; }
  void wait() const {
    while (const ptrdiff_t left = __left.load(memory_order_acquire)) __left.wait(left, memory_order_relaxed);
  }
  void arrive_and_wait(ptrdiff_t arrivals = 1) { count_down(arrivals), wait(); }
};

template <thread_scope Scope, ptrdiff_t Most = 2147483647> struct counting_semaphore {
  atomic<ptrdiff_t, Scope> __free;
  constexpr counting_semaphore(ptrdiff_t free = 0) : __free(free) {}
  static constexpr ptrdiff_t max() { return ~0ul >> 1; }
  void release(ptrdiff_t count = 1) { __free.fetch_add(count, memory_order_release); }
  bool try_acquire() {
    for (ptrdiff_t free = __free.load(memory_order_acquire); free;)
      if (__free.compare_exchange_weak(free, free - 1, memory_order_acquire)) return true;
    return false;
  }
  void acquire() { while (!try_acquire()) __free.wait(0, memory_order_relaxed); }
};
template <thread_scope Scope> struct counting_semaphore<Scope, 1> {
  atomic<int, Scope> __free;
  constexpr counting_semaphore(ptrdiff_t free = 0) : __free(free) {}
  static constexpr ptrdiff_t max() { return 1; }
  void release(ptrdiff_t = 1) { __free.store(1, memory_order_release); }
  bool try_acquire() { return __free.exchange(0, memory_order_acquire) == 1; }
  void acquire() { while (!try_acquire()) __free.wait(0, memory_order_relaxed); }
};
template <thread_scope Scope> using binary_semaphore = counting_semaphore<Scope, 1>;
}
namespace std {
using latch = cuda::latch<cuda::thread_scope_system>;
template <ptrdiff_t Most = 2147483647> using counting_semaphore = cuda::counting_semaphore<cuda::thread_scope_system, Most>;
using binary_semaphore = counting_semaphore<1>;
}
