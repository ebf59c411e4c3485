/* tex1Dfetch */
template <class T, int Dimensions, int Mode> T tex1Dfetch(const texture<T, Dimensions, Mode>& reference, int i) {
  static_assert(Mode == cudaReadModeElementType, "cudaReadModeNormalizedFloat is not supported");
  return __builtin_texture<T>(reference, i);
}
template <class T> T tex1Dfetch(cudaTextureObject_t object, int i) {
  __builtin_since(30);
  return __builtin_texture<T>(object, i);
}
template <class T> void tex1Dfetch(T* result, cudaTextureObject_t object, int i) { *result = tex1Dfetch<T>(object, i); }
