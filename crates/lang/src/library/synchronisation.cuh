/* __syncthreads_* __syncwarp __threadfence* __activemask clock clock64 __nanosleep __trap __brkpt */
int __syncthreads_count(int predicate) { __builtin_since(20); return __builtin_barrier_count(predicate); }
int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
void __syncwarp(unsigned mask = ~0u) { __builtin_since(30); __builtin_syncwarp(mask); }
// The scope (block, device, system or cluster), and the order of `fence.sc`.
void __threadfence_block() { __builtin_fence(0, 4); }
void __threadfence() { __builtin_fence(1, 4); }
void __threadfence_system() { __builtin_since(20); __builtin_fence(2, 4); }
void __threadfence_cluster() { __builtin_since(90); __builtin_fence(3, 4); }
unsigned __activemask() { __builtin_since(30); return __builtin_activemask(); }
using clock_t = long;
clock_t clock() { return __builtin_clock(); }
long clock64() { __builtin_since(20); return __builtin_clock(); }
void __nanosleep(unsigned) { __builtin_since(70); }
void __trap() { __builtin_trap("the kernel called __trap"); }
void __brkpt() { __builtin_trap("the kernel called __brkpt"); }
