/* barrier barrier_native_handle barrier_arrive_tx barrier_expect_tx */
namespace cuda {
struct __no_completion { void operator()() const {} };

// With a function to call, the last thread to arrive ends the phase, once it has called it.
template <thread_scope Scope, class Completion = __no_completion> struct barrier {
  atomic<ptrdiff_t, Scope> __expected, __pending;
  Completion __completion;
  atomic<bool, Scope> __phase;
  using arrival_token = bool;
  barrier() = default;
  constexpr barrier(ptrdiff_t expected, Completion completion = Completion())
      : __expected(expected), __pending(expected), __completion(completion), __phase(false) {}
  static constexpr ptrdiff_t max() { return ~0ul >> 1; }
  arrival_token arrive(ptrdiff_t arrivals = 1) {
    __builtin_since(70);
    const bool phase = __phase.load(memory_order_relaxed);
    const bool is_last = __pending.fetch_sub(arrivals, memory_order_acq_rel) == arrivals;
    const ptrdiff_t expected = __expected.load(memory_order_relaxed);
    if (is_last) {
      __completion();
      __pending.store(expected, memory_order_relaxed);
      __phase.store(!phase, memory_order_release);
    }
    return phase;
  }
  bool try_wait(arrival_token token) const { return __phase.load(memory_order_acquire) != token; }
  bool try_wait_parity(bool parity) const { return try_wait(parity); }
  void wait(arrival_token token) const { __phase.wait(token, memory_order_acquire); }
  void wait_parity(bool parity) const { wait(parity); }
  void arrive_and_wait() { wait(arrive()); }
  void arrive_and_drop() { __expected.fetch_sub(1, memory_order_relaxed), arrive(); }
  bool __is_native() const { return false; }
  void __await_copies() { __mbarrier_await_copies<1>(nullptr); }
};
template <thread_scope Scope, class Completion>
void init(barrier<Scope, Completion>* b, ptrdiff_t expected, std::type_identity_t<Completion> completion = Completion()) {
  b->__expected.value = expected, b->__pending.value = expected, b->__phase.value = false;
  new (&b->__completion) Completion(completion);
}

template <thread_scope Scope> struct barrier<Scope, __no_completion> {
  static constexpr int __scope = __scope_number<Scope>;
  __mbarrier_t __state;
  using arrival_token = __mbarrier_token_t;
  barrier() = default;
  constexpr barrier(ptrdiff_t expected) { __mbarrier_start<__scope>(&__state, expected); }
  static constexpr ptrdiff_t max() { return Scope == thread_scope_block ? (1 << 20) - 1 : ~0u >> 1; }
  arrival_token arrive(ptrdiff_t arrivals = 1) { return __mbarrier_count<__scope>(&__state, arrivals); }
  bool try_wait(arrival_token token) const { return __mbarrier_is_past<__scope>(&__state, token); }
  bool try_wait_parity(bool parity) const { return __mbarrier_is_past_parity<__scope>(&__state, parity); }
  void wait(arrival_token token) const { while (!try_wait(token)) {} }
  void wait_parity(bool parity) const { while (!try_wait_parity(parity)) {} }
  void arrive_and_wait() { wait(arrive()); }
  void arrive_and_drop() { __mbarrier_leave<__scope>(&__state); }
  bool __is_native() const { return __scope == 0 && __builtin_is_shared(this); }
  void __await_copies() { __mbarrier_await_copies<__scope>(&__state); }
};
template <thread_scope Scope> void init(barrier<Scope, __no_completion>* b, ptrdiff_t expected) {
  __mbarrier_start<__scope_number<Scope>>(&b->__state, expected);
}

using __block_barrier = barrier<thread_scope_block>;
namespace device {
uint64_t* barrier_native_handle(__block_barrier& b) { return &b.__state; }
void barrier_expect_tx(__block_barrier& b, ptrdiff_t bytes) {
  __builtin_since(90);
  asm("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" :: __OFFSET(&b), "r"((unsigned)bytes));
}
uint64_t barrier_arrive_tx(__block_barrier& b, ptrdiff_t arrivals, ptrdiff_t bytes) {
  __builtin_since(90);
  if (arrivals != 1) return barrier_expect_tx(b, bytes), b.arrive(arrivals);
  uint64_t token;
  asm("mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 %0, [%1], %2;" : "=l"(token) : __OFFSET(&b), "r"((unsigned)bytes));
  return token;
}
}
}
namespace std {
template <class Completion = cuda::__no_completion> using barrier = cuda::barrier<cuda::thread_scope_system, Completion>;
}
