typedef int CUresult;
constexpr CUresult CUDA_SUCCESS = 0;

// A map that breaks the driver's rules is made all the same, and the copy that uses it says which.
CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address, const cuuint64_t* extents,
                                const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill fill) {
  memset(map, 0, sizeof *map);
  map->__address = address, map->__last_axis = rank - 1, map->__interleave = interleave, map->__swizzle = swizzle, map->__fill = fill;
  // PTX numbers three of the types in another order than the driver does.
  map->__type = type == CU_TENSOR_MAP_DATA_TYPE_FLOAT64 ? 9 : type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 ? 10 : type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ ? 8 : type;
#define __ENCODE_AXIS(axis) \
  if (axis < rank) { \
    map->__extents[axis] = extents[axis] - (extents[axis] >> 32 == 1), map->__box[axis] = box[axis], map->__steps[axis] = steps[axis]; \
    if (axis + 1 < rank) map->__strides[axis] = strides[axis]; \
  }
  __ENCODE_AXIS(0) __ENCODE_AXIS(1) __ENCODE_AXIS(2) __ENCODE_AXIS(3) __ENCODE_AXIS(4)
  return CUDA_SUCCESS;
}
CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) { map->__address = address; return CUDA_SUCCESS; }

// Programs that do not link the driver ask for it by name.
typedef CUresult (*PFN_cuTensorMapEncodeTiled)(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*, const cuuint64_t*,
                                               const cuuint32_t*, const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
                                               CUtensorMapL2promotion, CUtensorMapFloatOOBfill);
typedef PFN_cuTensorMapEncodeTiled PFN_cuTensorMapEncodeTiled_v12000;
enum cudaDriverEntryPointQueryResult { cudaDriverEntryPointSuccess, cudaDriverEntryPointSymbolNotFound, cudaDriverEntryPointVersionNotSufficent };
enum CUdriverProcAddressQueryResult { CU_GET_PROC_ADDRESS_SUCCESS, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT };
typedef CUresult (*PFN_cuGetProcAddress)(const char*, void**, int, cuuint64_t, CUdriverProcAddressQueryResult*);
typedef PFN_cuGetProcAddress PFN_cuGetProcAddress_v12000;

bool __is_named(const char* name, const char* known) {
  while (*known && *name == *known) name++, known++;
  return *name == *known;
}
CUresult cuGetProcAddress(const char* name, void** out, int, cuuint64_t, CUdriverProcAddressQueryResult* status = nullptr) {
  *out = __is_named(name, "cuTensorMapEncodeTiled") ? (void*)(PFN_cuTensorMapEncodeTiled)cuTensorMapEncodeTiled : __builtin_unknown<void*>();
  if (status) *status = CU_GET_PROC_ADDRESS_SUCCESS;
  return CUDA_SUCCESS;
}
void* dlsym(void*, const char* name) {
  void* found = (void*)(PFN_cuGetProcAddress)cuGetProcAddress;
  if (!__is_named(name, "cuGetProcAddress")) cuGetProcAddress(name, &found, 0, 0);
  return found;
}
cudaError_t cudaGetDriverEntryPoint(const char* name, void** out, unsigned long long, cudaDriverEntryPointQueryResult* status = nullptr) {
  *out = dlsym(nullptr, name);
  if (status) *status = cudaDriverEntryPointSuccess;
  return cudaSuccess;
}
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** out, unsigned, unsigned long long, cudaDriverEntryPointQueryResult* status = nullptr) {
  return cudaGetDriverEntryPoint(name, out, 0, status);
}
