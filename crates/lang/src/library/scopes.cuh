/* atomic_thread_fence atomic_signal_fence thread_scope* memory_order* */
namespace cuda {
namespace std = ::std;
enum class memory_order { relaxed, consume, acquire, release, acq_rel, seq_cst };
constexpr memory_order memory_order_relaxed = memory_order::relaxed, memory_order_consume = memory_order::consume,
                       memory_order_acquire = memory_order::acquire, memory_order_release = memory_order::release,
                       memory_order_acq_rel = memory_order::acq_rel, memory_order_seq_cst = memory_order::seq_cst;
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_cluster, thread_scope_thread = 10 };

// As the built-in functions number it. PTX has no scope of one thread, so libcu++ takes the block's.
template <thread_scope Scope>
constexpr int __scope_number = Scope == thread_scope_system ? 2 : Scope == thread_scope_cluster ? 3 : Scope == thread_scope_device;

template <thread_scope Scope> void __fence(const memory_order order) {
  if (order == memory_order_seq_cst) __builtin_fence(__scope_number<Scope>, 4);
  else if (order != memory_order_relaxed) __builtin_fence(__scope_number<Scope>, 3);
}
// A fence for the thread alone is no instruction.
void atomic_thread_fence(const memory_order order, const thread_scope scope = thread_scope_system) {
  if (scope == thread_scope_system) __fence<thread_scope_system>(order);
  else if (scope == thread_scope_device) __fence<thread_scope_device>(order);
  else if (scope == thread_scope_cluster) __fence<thread_scope_cluster>(order);
  else if (scope == thread_scope_block) __fence<thread_scope_block>(order);
}
void atomic_signal_fence(memory_order) {}
}
namespace std {
#define __EXPORT(name) using cuda::name;
__EXPORT(atomic_thread_fence) __EXPORT(atomic_signal_fence) __EXPORT(memory_order)
__EXPORT(memory_order_relaxed) __EXPORT(memory_order_consume) __EXPORT(memory_order_acquire)
__EXPORT(memory_order_release) __EXPORT(memory_order_acq_rel) __EXPORT(memory_order_seq_cst)
}
