/* CUtensorMap* CU_TENSOR_MAP_* cuuint32_t cuuint64_t */
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
// CUDA keeps the layout to itself. This one is that of the IR's `tensor_map`.
struct alignas(128) CUtensorMap {
  void* __address;
  uint64_t __strides[5];
  unsigned __extents[5], __box[5], __steps[5], __last_axis, __type, __interleave, __swizzle, __fill;
};
typedef CUtensorMap CUtensorMap_st;

// The numbers are those of CUDA's cuda.h.
enum CUtensorMapDataType {
  CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32, CU_TENSOR_MAP_DATA_TYPE_INT32,
  CU_TENSOR_MAP_DATA_TYPE_UINT64, CU_TENSOR_MAP_DATA_TYPE_INT64, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT64, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ,
  CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ
};
enum CUtensorMapInterleave { CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_INTERLEAVE_16B, CU_TENSOR_MAP_INTERLEAVE_32B };
enum CUtensorMapSwizzle { CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_128B };
enum CUtensorMapL2promotion {
  CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_64B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B
};
enum CUtensorMapFloatOOBfill { CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA };
typedef CUtensorMapDataType CUtensorMapDataType_enum;
typedef CUtensorMapInterleave CUtensorMapInterleave_enum;
typedef CUtensorMapSwizzle CUtensorMapSwizzle_enum;
typedef CUtensorMapL2promotion CUtensorMapL2promotion_enum;
typedef CUtensorMapFloatOOBfill CUtensorMapFloatOOBfill_enum;
