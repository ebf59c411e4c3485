/* memcpy_async memcpy_async_tx aligned_size_t make_pipeline pipeline_shared_state pipeline_role wait_prior */
// A group shares out a copy as CUDA's does: each thread takes every `size()`th piece.
template <size_t Bytes> struct alignas(Bytes) __piece { unsigned words[Bytes / 4]; };
template <> struct __piece<2> { unsigned short half_word; };
template <> struct __piece<1> { unsigned char byte; };

template <size_t Alignment, class Group> void __copy_in_pieces(const Group& group, void* to, const void* from, size_t size) {
  using Piece = __piece<(Alignment < 16 ? Alignment : 16)>;
  const unsigned first = group.thread_rank() * sizeof(Piece), step = group.size() * sizeof(Piece);
#if __CUDA_ARCH__ >= 800
  if constexpr (Alignment >= 4) {
    if (__isShared(to) && !__builtin_is_shared(from)) {
      for (size_t at = first; at < size; at += step) __pipeline_memcpy_async((char*)to + at, (const char*)from + at, sizeof(Piece));
      return;
    }
  }
#endif
  for (size_t at = first; at < size; at += step) *(Piece*)((char*)to + at) = *(const Piece*)((const char*)from + at);
}
struct __one_thread {
  static constexpr unsigned size() { return 1; }
  static constexpr unsigned thread_rank() { return 0; }
};

namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  constexpr operator size_t() const { return value; }
};
template <class Size> struct __promised { static constexpr size_t value = 1; };
template <size_t Alignment> struct __promised<aligned_size_t<Alignment>> { static constexpr size_t value = Alignment; };
// What is known of a copy's alignment. Pointers to two types tell nothing, since they become `void*`.
template <class To, class From, class Size> constexpr size_t __copy_alignment() {
  if constexpr (!std::is_same_v<To, std::remove_cv_t<From>> || std::is_same_v<To, void>) return __promised<Size>::value;
  else return alignof(To) > __promised<Size>::value ? alignof(To) : __promised<Size>::value;
}
enum class async_contract_fulfillment { none, async };

enum class pipeline_role { producer, consumer };
template <thread_scope Scope> struct __stage { barrier<Scope> produced, consumed; };
template <thread_scope Scope, uint8_t Stages> struct pipeline_shared_state {
  __stage<Scope> stages[Stages];
  atomic<unsigned, Scope> users;
};

template <thread_scope Scope> struct pipeline {
  __stage<Scope>* __stages;
  atomic<unsigned, Scope>* __users;
  unsigned __count, __committed, __released;
  // A stage is free from the start, so its first turn waits for the phase before the first.
  void producer_acquire() { __stages[__committed % __count].consumed.wait_parity(~(__committed / __count) & 1); }
  void producer_commit() {
    barrier<Scope>& produced = __stages[__committed++ % __count].produced;
    produced.__await_copies(), produced.arrive();
  }
  void consumer_wait() { __stages[__released % __count].produced.wait_parity(__released / __count & 1); }
  void consumer_release() { __stages[__released++ % __count].consumed.arrive(); }
  bool quit() { return __users->fetch_sub(1) == 1; }
};
template <> struct pipeline<thread_scope_thread> {
  unsigned __in_flight;
  void producer_acquire() {}
  void producer_commit() { __pipeline_commit(), __in_flight++; }
  void consumer_wait() { if (__in_flight) __pipeline_wait_prior(--__in_flight); }
  void consumer_release() {}
  bool quit() { return true; }
};
using __own_pipeline = pipeline<thread_scope_thread>;
__own_pipeline make_pipeline() { return {0}; }
template <int InFlight> void pipeline_consumer_wait_prior(__own_pipeline& own) {
  __pipeline_wait_prior(InFlight);
  if (own.__in_flight > InFlight) own.__in_flight = InFlight;
}
template <thread_scope Scope> void pipeline_producer_commit(__own_pipeline&, barrier<Scope>& b) { b.__await_copies(); }

#define __MAKE_PIPELINE(name, ...) \
  template <class Group, thread_scope Scope, uint8_t Stages> \
  pipeline<Scope> name(const Group& group, pipeline_shared_state<Scope, Stages>* state, ##__VA_ARGS__)
__MAKE_PIPELINE(__start_pipeline, unsigned producers, unsigned consumers) {
  if (group.thread_rank() == 0) {
    for (int stage = 0; stage < Stages; stage++) init(&state->stages[stage].consumed, consumers), init(&state->stages[stage].produced, producers);
    state->users.store(group.size(), memory_order_relaxed);
  }
  group.sync();
  return {state->stages, &state->users, Stages, 0, 0};
}
__MAKE_PIPELINE(make_pipeline) { return __start_pipeline(group, state, group.size(), group.size()); }
__MAKE_PIPELINE(make_pipeline, size_t producers) { return __start_pipeline(group, state, producers, group.size() - producers); }
__MAKE_PIPELINE(make_pipeline, pipeline_role role) {
  const bool is_first = group.thread_rank() == 0;
  if (is_first) state->users.store(0, memory_order_relaxed);
  group.sync();
  if (role == pipeline_role::producer) state->users.fetch_add(1, memory_order_relaxed);
  group.sync();
  const unsigned producers = is_first ? state->users.load(memory_order_relaxed) : 0;
  return __start_pipeline(group, state, producers, group.size() - producers);
}

namespace device {
template <class T, size_t Alignment>
async_contract_fulfillment memcpy_async_tx(T* to, const T* from, aligned_size_t<Alignment> size, __block_barrier& b) {
  static_assert(Alignment >= 16, "`memcpy_async_tx` needs an alignment of 16 bytes");
  __builtin_since(90);
  asm("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :: __OFFSET(to), "l"(from), "r"((unsigned)size.value), __OFFSET(&b));
  return async_contract_fulfillment::async;
}
}

template <class Group, class To, class From, class Size, thread_scope Scope>
async_contract_fulfillment memcpy_async(const Group& group, To* to, From* from, Size size, pipeline<Scope>&) {
  __builtin_since(70);
  __copy_in_pieces<__copy_alignment<To, From, Size>()>(group, to, from, size);
  return async_contract_fulfillment::async;
}
template <class Group, class To, class From, class Size, thread_scope Scope, class Completion>
async_contract_fulfillment memcpy_async(const Group& group, To* to, From* from, Size size, barrier<Scope, Completion>& b) {
  __builtin_since(70);
  constexpr size_t alignment = __copy_alignment<To, From, Size>();
#if __CUDA_ARCH__ >= 900
  // From CC 9.0, one thread hands the whole of it to the copy engine.
  if constexpr (alignment >= 16 && std::is_same_v<barrier<Scope, Completion>, __block_barrier>) {
    if (b.__is_native() && __isShared(to) && !__builtin_is_shared(from)) {
      if (group.thread_rank() == 0) {
        device::memcpy_async_tx((char*)to, (const char*)from, aligned_size_t<16>(size), b);
        device::barrier_expect_tx(b, size);
      }
      return async_contract_fulfillment::async;
    }
  }
#endif
  __copy_in_pieces<alignment>(group, to, from, size);
  if (alignment >= 4) b.__await_copies();
  return async_contract_fulfillment::async;
}
template <class To, class From, class Size, class Waiter> async_contract_fulfillment memcpy_async(To* to, From* from, Size size, Waiter& waiter) {
  return cuda::memcpy_async(__one_thread(), to, from, size, waiter);
}
}

namespace cooperative_groups {
// Bytes of less alignment than 4 go in the widest pieces that suit both pointers, with single bytes at the ends.
template <size_t Piece, class Group> void __copy_with_ends(const Group& group, char* to, const char* from, size_t size) {
  const size_t head = -(size_t)from % Piece, body = (size - head) / Piece * Piece;
  __copy_in_pieces<1>(group, to, from, head);
  __copy_in_pieces<Piece>(group, to + head, from + head, body);
  __copy_in_pieces<1>(group, to + head + body, from + head + body, size - head - body);
}
template <size_t Alignment, class Group> void __copy_and_commit(const Group& group, char* to, const char* from, size_t size) {
  if constexpr (Alignment >= 4) __copy_in_pieces<Alignment>(group, to, from, size);
  else {
    const size_t apart = (size_t)to ^ (size_t)from | 16, widest = apart & -apart, piece = size < widest ? Alignment : widest;
    if (piece == 16) __copy_with_ends<16>(group, to, from, size);
    else if (piece == 8) __copy_with_ends<8>(group, to, from, size);
    else if (piece == 4) __copy_with_ends<4>(group, to, from, size);
    else if (piece == 2) __copy_with_ends<2>(group, to, from, size);
    else __copy_in_pieces<1>(group, to, from, size);
  }
  __pipeline_commit();
}
template <class Group, class T, class Size> void memcpy_async(const Group& group, T* to, const T* from, Size size) {
  constexpr size_t promised = cuda::__promised<Size>::value;
  __copy_and_commit<(promised > 1 ? promised : cuda::__copy_alignment<T, T, Size>())>(group, (char*)to, (const char*)from, size);
}
template <class Group, class T, class Room, class Count> void memcpy_async(const Group& group, T* to, Room room, const T* from, Count count) {
  const size_t elements = (size_t)room < (size_t)count ? (size_t)room : (size_t)count;
  __copy_and_commit<cuda::__copy_alignment<T, T, Room>()>(group, (char*)to, (const char*)from, elements * sizeof(T));
}
template <unsigned InFlight, class Group> void wait_prior(const Group& group) { __pipeline_wait_prior(InFlight), group.sync(); }
template <class Group> void wait(const Group& group) { wait_prior<0>(group); }
}
