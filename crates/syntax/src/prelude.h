#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 13000
#define CUDA_VERSION 13000
#define __linux__ 1
#define __x86_64__ 1
#define __LP64__ 1
#define __align__(n) alignas(n)
#define __builtin_align__(n) alignas(n)
#define __maxnreg__(registers)
#define __forceinline__ inline
#define __forceinline inline
#define __inline__ inline
#define __inline inline
#define __grid_constant__
#define __device_builtin__
#define __extension__
#define __cdecl
#define register
#define consteval constexpr
#define __restrict __restrict__
#define restrict __restrict__
#define __const__ const
#define __volatile__ volatile
#define __volatile volatile
#define __asm__ asm
#define __asm asm
#define __alignof__ alignof
#define __alignof alignof
#define _Static_assert static_assert
#define and &&
#define or ||
#define not !
#define xor ^
