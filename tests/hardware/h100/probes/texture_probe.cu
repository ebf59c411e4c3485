// Reads the rows of textures.jsonl as words, makes each row's fetch and prints its values.
#include <cuda_fp16.h>
#include <iostream>
#include <string>
#include <vector>
#include "../library/textures.cu"

using Kernel = void (*)(cudaTextureObject_t, double*, int, float3, float3, float3);

template <class T> Kernel kernel(int shape) {
  Kernel all[] = {fetch<0, T>, fetch<1, T>, fetch<2, T>, fetch<3, T>, fetch<4, T>, fetch<5, T>, fetch<6, T>, fetch<7, T>, fetch<8, T>};
  return all[shape];
}

void check(cudaError_t error) {
  if (error) fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(1);
}

std::istream& operator>>(std::istream& in, float3& v) { return in >> v.x >> v.y >> v.z; }

int main() {
  double* out;
  check(cudaMallocHost(&out, 32 * sizeof *out));
  std::string type;
  int shape, lanes, columns, channels, bits, kind, read, normalized, filter, address;
  size_t width, height, depth, pitch;
  float3 start, along, down;
  while (std::cin >> shape >> type >> width >> height >> depth >> pitch >> channels >> bits >> kind >> read >> normalized >>
         filter >> address >> lanes >> columns >> start >> along >> down) {
    size_t row = pitch ? pitch : width * channels * bits / 8;
    std::vector<char> host(row * height * depth);
    for (size_t i = 0; i < host.size() * 8 / bits; i++) {
      int n = (i * i + 37 * i) % 251 - (kind == cudaChannelFormatKindSigned ? 128 : 0);
      float single = n;
      __half half = single;
      memcpy(&host[i * bits / 8], kind != cudaChannelFormatKindFloat ? (void*)&n : bits == 32 ? (void*)&single : &half, bits / 8);
    }
    auto format = cudaCreateChannelDesc(bits, bits * (channels > 1), bits * (channels > 2), bits * (channels > 2), (cudaChannelFormatKind)kind);
    cudaResourceDesc resource = {};
    if (pitch) {
      resource.resType = cudaResourceTypePitch2D;
      resource.res.pitch2D = {nullptr, format, width, height, pitch};
      check(cudaMalloc(&resource.res.pitch2D.devPtr, host.size()));
      check(cudaMemcpy(resource.res.pitch2D.devPtr, host.data(), host.size(), cudaMemcpyHostToDevice));
    } else {
      bool is_layered = shape == Lines || shape == Planes || shape == SurfacePlanes;
      bool is_flat = shape == Line || shape == Plane || shape == SurfacePlane;
      int flags = is_layered * cudaArrayLayered | (shape == Cube) * cudaArrayCubemap | (shape > Cube) * cudaArraySurfaceLoadStore;
      cudaExtent extent = {width, shape == Line || shape == Lines ? 0 : height, is_flat ? 0 : depth};
      check(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
      cudaMemcpy3DParms copy = {};
      copy.srcPtr = {host.data(), row, width, height};
      copy.dstArray = resource.res.array.array;
      copy.extent = {width, height, depth};
      copy.kind = cudaMemcpyHostToDevice;
      check(cudaMemcpy3D(&copy));
    }
    cudaTextureDesc sampler = {};
    sampler.addressMode[0] = sampler.addressMode[1] = sampler.addressMode[2] = (cudaTextureAddressMode)address;
    sampler.filterMode = (cudaTextureFilterMode)filter;
    sampler.readMode = (cudaTextureReadMode)read;
    sampler.normalizedCoords = normalized;
    cudaTextureObject_t tex;
    check(shape > Cube ? cudaCreateSurfaceObject(&tex, &resource) : cudaCreateTextureObject(&tex, &resource, &sampler, nullptr));
    Kernel chosen = type == "float" ? kernel<float>(shape) : type == "float2" ? kernel<float2>(shape) : type == "float4" ? kernel<float4>(shape)
      : type == "uint8_t" ? kernel<unsigned char>(shape) : type == "uchar4" ? kernel<uchar4>(shape)
      : type == "short" ? kernel<short>(shape) : kernel<int>(shape);
    chosen<<<1, lanes>>>(tex, out, columns, start, along, down);
    check(cudaDeviceSynchronize());
    for (int lane = 0; lane < lanes; lane++) printf(lane ? ",%.7g" : "{\"values\":[%.7g", out[lane]);
    printf("]}\n");
    check(shape > Cube ? cudaDestroySurfaceObject(tex) : cudaDestroyTextureObject(tex));
    check(pitch ? cudaFree(resource.res.pitch2D.devPtr) : cudaFreeArray(resource.res.array.array));
  }
}
