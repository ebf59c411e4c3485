/* texture cudaSurfaceObject_t CUtexObject CUsurfObject cudaAddressMode* cudaFilterMode* cudaReadMode*
   cudaBoundaryMode* cudaChannelFormat* cudaResourceType* __texel */
typedef cudaTextureObject_t cudaSurfaceObject_t, CUtexObject, CUsurfObject;
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaChannelFormatKind { cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat };
enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeLinear = 2, cudaResourceTypePitch2D };
enum {
  cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D, cudaTextureTypeCubemap = 12,
  cudaTextureType1DLayered = 241, cudaTextureType2DLayered
};
template <class T, int Dimensions = 1, int Mode = 0> struct texture {};

// The format whose texels are a number or a vector.
template <class T> T __channel_of(T, long);
template <class T> auto __channel_of(T v, int) -> decltype(v.x);
template <class T> struct __texel {
  using __channel = decltype(__channel_of(T(), 0));
  static constexpr int __channels = sizeof(T) / sizeof(__channel), __bits = 8 * sizeof(__channel);
  static constexpr int __kind = __channel(0.5) ? 2 : __channel(-1) > 0;
};
