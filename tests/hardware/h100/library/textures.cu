// One warp makes one fetch. The lanes stand in rows of `columns`, on a lattice of coordinates.
enum Shape { Line, Plane, Volume, Lines, Planes, Cube, SurfacePlane, SurfaceVolume, SurfacePlanes };

template <class T> __device__ double folded(T v) { return v; }
__device__ double folded(float2 v) { return v.x + 2.0 * v.y; }
__device__ double folded(float4 v) { return v.x + 2.0 * v.y + 3.0 * v.z + 4.0 * v.w; }
__device__ double folded(uchar4 v) { return v.x + 2.0 * v.y + 3.0 * v.z + 4.0 * v.w; }

template <int S, class T>
__global__ void fetch(cudaTextureObject_t tex, double* out, int columns, float3 start, float3 along, float3 down) {
  float i = threadIdx.x % columns, j = threadIdx.x / columns;
  float x = fmaf(i, along.x, fmaf(j, down.x, start.x));
  float y = fmaf(i, along.y, fmaf(j, down.y, start.y));
  float z = fmaf(i, along.z, fmaf(j, down.z, start.z));
  T v;
  if constexpr (S == Line) v = tex1D<T>(tex, x);
  if constexpr (S == Plane) v = tex2D<T>(tex, x, y);
  if constexpr (S == Volume) v = tex3D<T>(tex, x, y, z);
  if constexpr (S == Lines) v = tex1DLayered<T>(tex, x, (int)z);
  if constexpr (S == Planes) v = tex2DLayered<T>(tex, x, y, (int)z);
  if constexpr (S == Cube) v = texCubemap<T>(tex, x, y, z);
  if constexpr (S == SurfacePlane) v = surf2Dread<T>(tex, (int)x * (int)sizeof(T), (int)y, cudaBoundaryModeClamp);
  if constexpr (S == SurfaceVolume) v = surf3Dread<T>(tex, (int)x * (int)sizeof(T), (int)y, (int)z, cudaBoundaryModeZero);
  if constexpr (S == SurfacePlanes) v = surf2DLayeredread<T>(tex, (int)x * (int)sizeof(T), (int)y, (int)z, cudaBoundaryModeZero);
  out[threadIdx.x] = folded(v);
}
