/* __mbarrier_* __pipeline_arrive_on */
// A barrier in eight bytes. From CC 8.0 one in shared memory is PTX's `mbarrier`. Any other is a
// word that atomics change: its top bit is the phase, the rest of its upper half counts up to that
// bit, and its lower half is where that count starts in each phase.
typedef uint64_t __mbarrier_t, __mbarrier_token_t;

constexpr uint64_t __mbarrier_word(uint64_t expected) { return ((1ul << 31) - expected) * ((1ul << 32) + 1); }
#if __CUDA_ARCH__ >= 800
#define __IF_NATIVE(...) if (Scope == 0 && __builtin_is_shared(b)) { __VA_ARGS__; }
#else
#define __IF_NATIVE(...)
#endif
#define __OFFSET(p) "r"((unsigned)(size_t)(p))

template <int Scope> void __mbarrier_start(__mbarrier_t* b, unsigned expected) {
  __builtin_since(70);
  __IF_NATIVE(asm("mbarrier.init.shared.b64 [%0], %1;" :: __OFFSET(b), "r"(expected)); return)
  *b = __mbarrier_word(expected);
}
template <int Scope> __mbarrier_token_t __mbarrier_count(__mbarrier_t* b, unsigned arrivals) {
  __builtin_since(70);
  __IF_NATIVE(uint64_t token; asm("mbarrier.arrive.shared.b64 %0, [%1], %2;" : "=l"(token) : __OFFSET(b), "r"(arrivals)); return token)
  const uint64_t step = (uint64_t)arrivals << 32, before = __builtin_atomic(Scope, 3, 0, b, step);
  if ((before ^ (before + step)) >> 63) __builtin_atomic(Scope, 0, 0, b, before << 32);
  return before >> 63 << 63;
}
template <int Scope> __mbarrier_token_t __mbarrier_leave(__mbarrier_t* b) {
  __IF_NATIVE(uint64_t token; asm("mbarrier.arrive_drop.shared.b64 %0, [%1];" : "=l"(token) : __OFFSET(b)); return token)
  __builtin_atomic(Scope, 0, 0, b, 1);
  return __mbarrier_count<Scope>(b, 1);
}
#define __ASK(instruction, ...) \
  unsigned answer; \
  asm("{ .reg .pred p; " instruction " p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(answer) : __OFFSET(b), __VA_ARGS__); \
  return answer
template <int Scope> bool __mbarrier_is_past_parity(const __mbarrier_t* b, bool parity) {
  __builtin_since(70);
  __IF_NATIVE(__ASK("mbarrier.test_wait.parity.shared.b64", "r"((unsigned)parity)))
  return __builtin_atomic_load(Scope, 1, b) >> 63 != parity;
}
template <int Scope> bool __mbarrier_is_past(const __mbarrier_t* b, __mbarrier_token_t token) {
  __IF_NATIVE(__ASK("mbarrier.test_wait.shared.b64", "l"(token)))
  return __mbarrier_is_past_parity<Scope>(b, token >> 63);
}
// The barrier's phase does not end before this thread's copies have landed.
template <int Scope> void __mbarrier_await_copies(__mbarrier_t* b) {
#if __CUDA_ARCH__ >= 800
  __IF_NATIVE(asm("cp.async.mbarrier.arrive.shared.b64 [%0];" :: __OFFSET(b)); return)
  asm("cp.async.wait_all;");
#endif
}

uint32_t __mbarrier_maximum_count() { return (1 << 14) - 1; }
void __mbarrier_init(__mbarrier_t* b, uint32_t expected) { __mbarrier_start<0>(b, expected); }
void __mbarrier_inval(__mbarrier_t*) {}
__mbarrier_token_t __mbarrier_arrive(__mbarrier_t* b) { return __mbarrier_count<0>(b, 1); }
__mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* b) { return __mbarrier_leave<0>(b); }
bool __mbarrier_test_wait(__mbarrier_t* b, __mbarrier_token_t token) { return __mbarrier_is_past<0>(b, token); }
bool __mbarrier_test_wait_parity(__mbarrier_t* b, bool parity) { return __mbarrier_is_past_parity<0>(b, parity); }
bool __mbarrier_try_wait(__mbarrier_t* b, __mbarrier_token_t token, uint32_t) { return __mbarrier_is_past<0>(b, token); }
bool __mbarrier_try_wait_parity(__mbarrier_t* b, bool parity, uint32_t) { return __mbarrier_is_past_parity<0>(b, parity); }
void __pipeline_arrive_on(__mbarrier_t* b) { __mbarrier_await_copies<0>(b); }
