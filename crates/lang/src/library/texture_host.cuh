/* cudaCreateChannelDesc cudaMallocArray cudaMalloc3DArray make_cudaExtent cudaMemcpy2D
   cudaCreateTextureObject cudaCreateSurfaceObject cudaBindTextureToArray cudaBindTexture2D */
// For the evaluator of host code, in which a value grows the fields that are asked of it. An array or
// a texture is its `texels` and the settings that texture_arrays.cuh reads.
struct __any;
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
struct cudaChannelFormatDesc { int x, y, z, w, f; };
__host__ __any make_cudaExtent(__any w, __any h, __any d) { return cudaExtent{w, h, d}; }
__host__ __any make_cudaPitchedPtr(__any p, __any pitch, __any w, __any h) { return cudaPitchedPtr{p, pitch, w, h}; }
__host__ __any cudaCreateChannelDesc(__any x, __any y, __any z, __any w, __any f) { return cudaChannelFormatDesc{x, y, z, w, f}; }
template <class T> __host__ __any cudaCreateChannelDesc() {
  int __n = __texel<T>::__channels, __b = __texel<T>::__bits;
  return cudaChannelFormatDesc{__b, __b * (__n > 1), __b * (__n > 2), __b * (__n > 3), __texel<T>::__kind};
}

__host__ void __describe(__any& t, __any texels, __any f, __any w, __any h, __any d, __any pitch) {
  // The pointer's type tells whether what the host copied in were such channels.
  t.texels = texels;
  if (f.x) t.texels = f.x == 8 ? (char*)texels : f.x == 16 ? (short*)texels : f.f == 2 ? (float*)texels : (int*)texels;
  t.width = w, t.height = h + !h, t.depth = d + !d, t.pitch = pitch;
  t.channels = 1 + !!f.y + !!f.z + !!f.w, t.bits = f.x, t.kind = f.f;
}
__host__ void __view(__any& t, __any a) { __describe(t, a.texels, a.format, a.width, a.height, a.depth, a.pitch); }
// A pitch that is not known must not be taken for a CUDA array's 0.
__host__ void __pitched(__any& t, __any p, __any f, __any w, __any h, __any pitch) {
  __describe(t, p, f, w, h, 1, -1);
  if (pitch) t.pitch = pitch;
}

__host__ int cudaMalloc3DArray(__any out, __any f, __any e, __any flags) {
  __any __a;
  __a.format = *f, __a.width = e.width, __a.height = e.height, __a.depth = e.depth, __a.pitch = 0;
  __a.row = e.width * (f->x + f->y + f->z + f->w) / 8;
  *out = __a;
  return cudaMalloc(&out->texels, __a.row * (e.height + !e.height) * (e.depth + !e.depth));
}
__host__ int cudaMallocArray(__any out, __any f, __any w, __any h = 0, __any flags) {
  return cudaMalloc3DArray(out, f, cudaExtent{w, h, 0});
}

// Contents are followed only if the rows lie end to end. `__unknown` is not declared.
__host__ int cudaMemcpy2D(__any to, __any pitch, __any from, __any step, __any w, __any h, __any kind, __any stream) {
  if (pitch == step && pitch == w) return cudaMemcpy(to, from, w * h);
  __unknown(to);
  return 0;
}
__host__ int cudaMemcpy2DToArray(__any a, __any x, __any y, __any from, __any step, __any w, __any h, __any kind) {
  if (!x && step == w && a.row == w) return cudaMemcpy((char*)a.texels + y * w, from, w * h);
  return cudaMemcpy(a.texels, __unknown, __unknown);
}
__host__ int cudaMemcpyToArray(__any a, __any x, __any y, __any from, __any bytes, __any kind) {
  return cudaMemcpy((char*)a.texels + (y ? y * a.row + x : x), from, bytes);
}
__host__ int cudaMemcpy3D(__any p) {
  __any __a = p->dstArray, __e = p->extent, __from;
  if (p->srcPtr.pitch == __a.row && p->srcPtr.ysize == __a.height && __e.width == __a.width && __e.height == __a.height && __e.depth == __a.depth)
    __from = p->srcPtr.ptr;
  if (p->srcPos.x || p->srcPos.y || p->srcPos.z) __from = __unknown;
  return cudaMemcpy(__a.texels, __from, __unknown);
}

__host__ int cudaCreateSurfaceObject(__any out, __any r) {
  __any __t, __p = r->res.pitch2D;
  if (r->resType == cudaResourceTypePitch2D) __pitched(__t, __p.devPtr, __p.desc, __p.width, __p.height, __p.pitchInBytes);
  else if (r->resType == cudaResourceTypeLinear || r->res.linear.devPtr) __t = r->res.linear.devPtr;
  else __view(__t, r->res.array.array);
  *out = __t;
  return 0;
}
__host__ int cudaCreateTextureObject(__any out, __any r, __any s, __any view = 0) {
  if (r->resType == cudaResourceTypeLinear && (s->readMode || r->res.linear.desc.f == 2 && r->res.linear.desc.x == 16)) {
    // tex1Dfetch would take the texels for the floats that they become, so the planner refuses this.
    out->converts = 1;
    return 0;
  }
  cudaCreateSurfaceObject(out, r);
  out->normalized = s->normalizedCoords, out->filterMode = s->filterMode, out->readMode = s->readMode;
  out->addressMode[0] = s->addressMode[0], out->addressMode[1] = s->addressMode[1], out->addressMode[2] = s->addressMode[2];
  // No format has this kind, so a fetch is refused.
  if (view || s->sRGB || s->seamlessCubemap || s->borderColor[0] || s->borderColor[1] || s->borderColor[2] || s->borderColor[3]) out->kind = -1;
  return 0;
}
__host__ int cudaBindTextureToArray(__any& t, __any a, __any f) {
  __view(t, a);
  return cudaBindTexture(0, t, a.texels);
}
__host__ int cudaBindTexture2D(__any offset, __any& t, __any p, __any f, __any w, __any h, __any pitch = 0) {
  // The format may be left out.
  if (pitch == 0) __pitched(t, p, __unknown, f, w, h);
  else __pitched(t, p, f, w, h, pitch);
  return cudaBindTexture(0, t, p);
}
