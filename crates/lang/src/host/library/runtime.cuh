// A parameter list that ends in `...` takes the kinds, flags and streams that make no difference here.
#define RAND_MAX 2147483647
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

void* malloc(size_t bytes) { return __builtin_allocate<void>(bytes); }
void* aligned_alloc(size_t, size_t bytes) { return malloc(bytes); }
int posix_memalign(void** out, size_t, size_t bytes) { *out = malloc(bytes); return 0; }
void* calloc(size_t count, size_t size) { return __builtin_set(malloc(count * size), 0, count * size); }
void* realloc(void* old, size_t bytes) { return old ? __builtin_copy(malloc(bytes), old, bytes) : malloc(bytes); }
void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_copy(to, from, bytes); }
void* memmove(void* to, const void* from, size_t bytes) { return __builtin_copy(to, from, bytes); }
void* memset(void* to, int byte, size_t bytes) { return __builtin_set(to, byte, bytes); }
size_t strlen(const char* text) { size_t n = 0; while (text[n]) n++; return n; }
void free(const void*) {}
int printf(const char*, ...) { return __builtin_unknown<int>(); }
int fprintf(const void*, const char*, ...) { return __builtin_unknown<int>(); }
size_t fwrite(const void*, size_t, size_t count, ...) { return count; }
void exit(int) { __builtin_exit(); }
void abort() { __builtin_exit(); }
int getopt(int argc, ...) { return argc > 1 ? __builtin_unknown<int>() : -1; }
int getopt_long(int argc, ...) { return getopt(argc); }

unsigned __rand_seed = 1;
size_t __rand_calls = 0;
void srand(unsigned seed) { __rand_seed = __builtin_seed(seed), __rand_calls = 0; }
int rand() { return __builtin_random(__rand_seed, &__rand_calls); }

// Helpers that programs take from headers which are seldom at hand.
template <class A, class B> auto MIN(A a, B b) { return a < b ? a : b; }
template <class A, class B> auto MAX(A a, B b) { return a > b ? a : b; }
template <class A, class B> auto ceil_div(A a, B b) { return (a + b - 1) / b; }
namespace cuda { using ::ceil_div; }

namespace std {
// `__anything` is not declared, so a variable of this type takes the type of its value.
template <class Signature> using function = __anything;
template <class T> struct initializer_list {
  const T* __first;
  size_t __size;
  const T* begin() const { return __first; }
  const T* end() const { return __first + __size; }
  size_t size() const { return __size; }
};
}

typedef int cudaError_t;
constexpr cudaError_t cudaSuccess = 0;
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
cudaPitchedPtr make_cudaPitchedPtr(void* ptr, size_t pitch, size_t x, size_t y) { return {ptr, pitch, x, y}; }

#define __ALLOCATOR(name) \
  cudaError_t name(void* out, size_t bytes, ...) { *(void**)out = malloc(bytes); return cudaSuccess; } \
  template <class T> cudaError_t name(T** out, size_t bytes, ...) { *out = __builtin_allocate<T>(bytes); return cudaSuccess; }
__ALLOCATOR(cudaMalloc) __ALLOCATOR(cudaMallocAsync) __ALLOCATOR(cudaMallocFromPoolAsync)
__ALLOCATOR(cudaMallocManaged) __ALLOCATOR(cudaMallocHost) __ALLOCATOR(cudaHostAlloc)
// All devices since Fermi round a row up to 512 bytes.
cudaError_t cudaMallocPitch(void* out, size_t* pitch, size_t width, size_t height) {
  *pitch = width + 511 & -512;
  return cudaMalloc(out, *pitch * height);
}
cudaError_t cudaMalloc3D(cudaPitchedPtr* out, cudaExtent extent) {
  out->xsize = extent.width, out->ysize = extent.height;
  return cudaMallocPitch(&out->ptr, &out->pitch, extent.width, extent.height * extent.depth);
}
cudaError_t cudaHostGetDevicePointer(void* out, void* host, ...) { *(void**)out = host; return cudaSuccess; }
template <class T> cudaError_t cudaGetSymbolAddress(void* out, T& symbol) { return cudaHostGetDevicePointer(out, (void*)&symbol); }

template <class T> void __copy_rows(char* to, size_t pitch, const char* from, size_t step, size_t width, size_t height) {
  for (size_t y = 0; y < height; y++)
    for (size_t x = 0; x < width; x += sizeof(T)) *(T*)(to + y * pitch + x) = *(const T*)(from + y * step + x);
}
void __copy_2d(void* to, size_t pitch, const void* from, size_t step, size_t width, size_t height) {
  if (pitch == width && step == width) memcpy(to, from, width * height);
  else if ((pitch | step | width) % 4 == 0) __copy_rows<int>((char*)to, pitch, (const char*)from, step, width, height);
  else __copy_rows<char>((char*)to, pitch, (const char*)from, step, width, height);
}
#define __TRANSFERS(suffix) \
  cudaError_t cudaMemcpy##suffix(void* to, const void* from, size_t bytes, ...) { memcpy(to, from, bytes); return cudaSuccess; } \
  cudaError_t cudaMemcpyPeer##suffix(void* to, int, const void* from, int, size_t bytes, ...) { return cudaMemcpy(to, from, bytes); } \
  cudaError_t cudaMemset##suffix(void* to, int byte, size_t bytes, ...) { memset(to, byte, bytes); return cudaSuccess; } \
  cudaError_t cudaMemcpy2D##suffix(void* to, size_t pitch, const void* from, size_t step, size_t width, size_t height, ...) { \
    __copy_2d(to, pitch, from, step, width, height); \
    return cudaSuccess; \
  } \
  cudaError_t cudaMemset2D##suffix(void* to, size_t pitch, int byte, size_t width, size_t height, ...) { \
    for (size_t y = 0; y < height; y++) for (size_t x = 0; x < width; x++) ((char*)to)[y * pitch + x] = byte; \
    return cudaSuccess; \
  } \
  cudaError_t cudaMemcpyToSymbol##suffix(const void* to, const void* from, size_t bytes, size_t offset = 0, ...) { \
    return cudaMemcpy((char*)to + offset, from, bytes); \
  } \
  template <class T> cudaError_t cudaMemcpyToSymbol##suffix(T& to, const void* from, size_t bytes, size_t offset = 0, ...) { \
    return cudaMemcpy((char*)&to + offset, from, bytes); \
  } \
  template <class T> cudaError_t cudaMemcpyFromSymbol##suffix(void* to, T&, size_t bytes, ...) { \
    return cudaMemcpy(to, __builtin_unknown<void*>(), bytes); \
  }
__TRANSFERS() __TRANSFERS(Async)

template <class K> cudaError_t cudaLaunchKernel(K kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0, ...) {
  __builtin_launch(kernel, grid, block, shared, dim3(0, 0, 0), arguments);
  return cudaSuccess;
}
template <class K> cudaError_t cudaLaunchCooperativeKernel(K kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0, ...) {
  __builtin_launch(kernel, grid, block, shared, dim3(0, 0, 0), arguments);
  return cudaSuccess;
}

enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig width) { __builtin_bank_width(4 * width); return cudaSuccess; }
template <class K> cudaError_t cudaFuncSetSharedMemConfig(K kernel, cudaSharedMemConfig width) {
  __builtin_bank_width(4 * width, kernel);
  return cudaSuccess;
}

// The numbers are those of CUDA's driver_types.h.
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrWarpSize = 10, cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39, cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor
};
cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr attribute, ...) {
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: *out = __builtin_device().maxThreadsPerBlock; break;
    case cudaDevAttrWarpSize: *out = warpSize; break;
    case cudaDevAttrMultiProcessorCount: *out = __builtin_device().multiProcessorCount; break;
    case cudaDevAttrMaxThreadsPerMultiProcessor: *out = __builtin_device().maxThreadsPerMultiProcessor; break;
    case cudaDevAttrComputeCapabilityMajor: *out = __builtin_device().major; break;
    case cudaDevAttrComputeCapabilityMinor: *out = __builtin_device().minor; break;
    default: *out = __builtin_unknown<int>();
  }
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* out) { *out = 1; return cudaSuccess; }
cudaError_t cudaGetDevice(int* out) { *out = 0; return cudaSuccess; }
