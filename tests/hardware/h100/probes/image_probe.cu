// Sets up textures and surfaces in the usual ways, and prints images.jsonl. The tests run this file
// as it is, so what it checks is how the host code is read.
#include <cstdio>
#include <cstring>

const int W = 21, H = 10, D = 3;

#define REPORT(name, ...) \
  __global__ void name(cudaTextureObject_t t) { \
    double sum = 0; \
    for (int i = 0; i < 200; i++) { \
      float x = i * 0.1875f - 6, y = i % 17 * 0.875f - 2; \
      sum += (i + 1.0) * (__VA_ARGS__); \
    } \
    printf("{\"name\":\"" #name "\",\"sum\":%.5g}\n", sum); \
  }
REPORT(mirrored, tex2D<float>(t, x / 16, y / 8))
REPORT(clamped, tex2D<float>(t, x, y))
REPORT(pitched, tex2D<int>(t, x, y))
REPORT(volume, tex3D<float>(t, x / 16, y / 8, i / 64.0f))
REPORT(layers, tex2DLayered<float>(t, x, y, i % D))
REPORT(painted, tex2D<float4>(t, x, y).y)

// Some threads lie outside the surface.
__global__ void paint(cudaSurfaceObject_t s) {
  int x = threadIdx.x, y = threadIdx.y;
  surf2Dwrite(make_uchar4(x, 7 * x + y, y, 0), s, 4 * x, y, cudaBoundaryModeZero);
}

cudaTextureObject_t over(cudaArray_t array, cudaTextureDesc sampler) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureObject_t made = 0;
  cudaCreateTextureObject(&made, &resource, &sampler, NULL);
  return made;
}

template <class T> cudaArray_t deep(T* host, unsigned flags) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray* array = nullptr;
  cudaMalloc3DArray(&array, &format, make_cudaExtent(W, H, D), flags);
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(host, W * sizeof(T), W, H);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(W, H, D);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  return array;
}

int main() {
  float reals[W * H * D];
  unsigned char bytes[W * H * D];
  int wholes[128 * H], *rows;
  for (int i = 0; i < W * H * D; i++) reals[i] = i * i % 97, bytes[i] = i * 7 % 256;
  for (int i = 0; i < 128 * H; i++) wholes[i] = i * 5 % 1001;

  cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
  cudaArray_t plane, canvas;
  cudaMallocArray(&plane, &format, W, H);
  cudaMemcpy2DToArray(plane, 0, 0, reals, W * 4, W * 4, H, cudaMemcpyHostToDevice);
  cudaTextureDesc sampler;
  memset(&sampler, 0, sizeof sampler);
  sampler.normalizedCoords = true;
  sampler.filterMode = cudaFilterModeLinear;
  sampler.addressMode[0] = cudaAddressModeMirror;
  mirrored<<<1, 1>>>(over(plane, sampler));
  sampler.readMode = cudaReadModeNormalizedFloat;
  sampler.filterMode = cudaFilterModePoint;
  volume<<<1, 1>>>(over(deep(bytes, 0), sampler));
  memset(&sampler, 0, sizeof sampler);
  clamped<<<1, 1>>>(over(plane, sampler));
  sampler.addressMode[1] = cudaAddressModeBorder;
  layers<<<1, 1>>>(over(deep(reals, cudaArrayLayered), sampler));

  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 512, H);
  cudaMemcpy2D(rows, pitch, wholes, 512, 512, H, cudaMemcpyHostToDevice);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D.devPtr = rows;
  resource.res.pitch2D.desc = cudaCreateChannelDesc<int>();
  resource.res.pitch2D.width = W;
  resource.res.pitch2D.height = H;
  resource.res.pitch2D.pitchInBytes = pitch;
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
  pitched<<<1, 1>>>(texture);

  format = cudaCreateChannelDesc<uchar4>();
  cudaMallocArray(&canvas, &format, W, H, cudaArraySurfaceLoadStore);
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = canvas;
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  paint<<<1, dim3(32, 16)>>>(surface);
  sampler.readMode = cudaReadModeNormalizedFloat;
  painted<<<1, 1>>>(over(canvas, sampler));
  return cudaDeviceSynchronize();
}
