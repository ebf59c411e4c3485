/* __pipeline_memcpy_async __pipeline_commit __pipeline_wait_prior */
template <class Piece> void __copy_at_once(void* to, const void* from, size_t size, size_t zeros) {
#pragma unroll
  for (size_t at = 0; at < size / sizeof(Piece); at++) {
    Piece piece = {};
    if (at * sizeof(Piece) < size - zeros) piece = ((const Piece*)from)[at];
    ((Piece*)to)[at] = piece;
  }
}
// As in CUDA's cuda_pipeline_helpers.h: from CC 8.0, 16 bytes go past L1 and fewer through it. Older
// devices have no cp.async, and load and store pieces as wide as what is read.
void __pipeline_memcpy_async(void* to, const void* from, size_t size, size_t zeros = 0) {
  __builtin_since(70);
  if (size != 4 && size != 8 && size != 16) __builtin_trap("an asynchronous copy takes 4, 8 or 16 bytes");
#if __CUDA_ARCH__ >= 800
  else if (size == 16) __builtin_copy_async(to, from, 16, (unsigned)(16 - zeros), 2);
  else if (size == 8) __builtin_copy_async(to, from, 8, (unsigned)(8 - zeros), 1);
  else __builtin_copy_async(to, from, 4, (unsigned)(4 - zeros), 1);
#else
  size_t piece = zeros == size ? size : size - zeros;
  if (piece == 16) __copy_at_once<int4>(to, from, size, zeros);
  else if (piece == 8) __copy_at_once<int2>(to, from, size, zeros);
  else if (piece == 4) __copy_at_once<int>(to, from, size, zeros);
  else if (piece == 2) __copy_at_once<short>(to, from, size, zeros);
  else __copy_at_once<char>(to, from, size, zeros);
#endif
}
void __pipeline_commit() { __builtin_commit_copies(); }
void __pipeline_wait_prior(size_t in_flight) { __builtin_wait_copies((unsigned)in_flight); }
