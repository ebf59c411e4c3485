/* tex1D tex1DLayered tex2D tex2DLayered tex3D texCubemap surf1D* surf2D* surf3D* */
// A setting is a parameter of the kernel. The planner reads the extents and the format too.
#define __SETTING(name, assumed) __builtin_setting(t, "." #name, assumed)

// Axes is a bit for each of x, y and z that the texture has, and 8 for a cube.
template <class T, int Axes> struct __image {
  int width, height, depth, pitch, channels, bits, kind;
  __image(cudaTextureObject_t t) {
    __builtin_note("A texture's settings are arguments, numbered as in CUDA's enums. A pitch of -1 assumes cudaMallocPitch's, and 0 is a CUDA array, "
      "whose offsets run through sectors of 16 bytes by 2 rows: measured on the H100, assumed elsewhere. "
      "A fetch counts the warp's distinct sectors, where the profiler counts every 4 lanes apart.");
    width = __SETTING(width, Axes & 8 ? 256 : -1);
    height = 1, depth = 1;
    if constexpr (Axes & 2) height = __SETTING(height, Axes & 8 ? 256 : -1);
    if constexpr (Axes & 4) depth = __SETTING(depth, Axes & 8 ? 6 : 16);
    pitch = __SETTING(pitch, 0);
    channels = __SETTING(channels, __texel<T>::__channels);
    bits = __SETTING(bits, __texel<T>::__bits);
    kind = __SETTING(kind, __texel<T>::__kind);
    if (pitch < 0) pitch = row() + 511 & -512;
  }
  int row() const { return width * channels * bits / 8; }
  // x is in bytes. A sector is 16 bytes by 2 rows, a line 32 by 4, and a tile 64 by 8.
  char* __texel_at(cudaTextureObject_t t, int x, int y, int z) const {
    y += z * (height + 7 & -8);
    long tile = (long)(y >> 3) * (row() + 63 >> 6) + (x >> 6);
    return __builtin_as<char*>(t) + (pitch ? (long)y * pitch + x : tile * 512 + ((x & 32) << 3 | (y & 4) << 5 | (x & 16) << 2 | (y & 3) << 4 | x & 15));
  }
};

template <class S, int N> struct alignas(sizeof(S) * N) __channels_of { S of[N]; };
#define __EACH_CHANNEL _Pragma("unroll") for (int c = 0; c < N; c++)
template <class S, int N> void __load_channels(char* at, unsigned (&raw)[N]) {
  auto texel = __builtin_load((__channels_of<S, N>*)at, 6);
  __EACH_CHANNEL raw[c] = texel.of[c];
}

// One coordinate: the texel at or before it, and the next one's share in 256ths. The roundings here
// are those that fit an H100's values.
struct __axis {
  int size, mode, first, share;
  __axis(float x, int size, int wanted, int normalized, int linear) : size(size), mode(normalized || wanted == 3 ? wanted : 1) {
    double texels = normalized ? __builtin_floor(x * 0x1p21) * 0x1p-21 * size : x;
    double fixed = __builtin_floor(texels * 256 - 127.5 * linear), far = 0x1p38;
    long at = __builtin_min(__builtin_max(fixed, mode == 1 ? 0 : -far), mode == 1 ? size * 256 - 256 : far);
    first = at >> 8, share = at & 255 * linear;
  }
  int split(int weight, int next, int rounding) const {
    int part = weight * share + rounding >> 8;
    return next ? part : weight - part;
  }
  // The border's zeros still cost a read of the edge.
  int texel(int next, bool& is_border) const {
    int i = first + next;
    if (mode & 1) {
      int inside = __builtin_max(0, __builtin_min(i, size - 1));
      is_border |= mode == 3 && inside != i;
      return inside;
    }
    int period = mode ? 2 * size : size;
    i = (i % period + period) % period;
    return i < size ? i : period - 1 - i;
  }
};

template <class T, int Axes, bool IsLayered> T __sample(cudaTextureObject_t t, float x, float y, float z) {
  using S = typename __texel<T>::__channel;
  constexpr int N = __texel<T>::__channels, is_float = __texel<T>::__kind == 2;
  __image<T, Axes | 4 * IsLayered> image(t);
  if (image.channels != N) __builtin_trap("a fetch of another number of channels than the texture has is not supported");
  int normalized = 1, linear = 0, scales = 0, modes[3] = {1, 1, 1};
  if constexpr (is_float) linear = __SETTING(filterMode, 0) != 0, scales = __SETTING(readMode, 0);
  if constexpr (!(Axes & 8)) normalized = __SETTING(normalized, 0);
  modes[0] = __SETTING(addressMode.x, 1);
  if constexpr (Axes & 2 || !IsLayered) modes[1] = __SETTING(addressMode.y, 1);
  if constexpr (Axes & 4) modes[2] = __SETTING(addressMode.z, 1);
  __axis across(x, image.width, modes[0], normalized, linear);
  __axis down(y, image.height, modes[1], normalized, Axes & 2 && linear);
  __axis deep(z, image.depth, modes[2], !IsLayered && normalized, Axes & 4 && linear);
  __channels_of<S, N> sum = {};
#pragma unroll 1
  for (int corner = 0; corner <= (Axes & 7) * linear; corner++) {
    int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
    if (i > across.share || j > down.share || k > deep.share) continue;
    int weight = down.split(across.split(deep.split(256, k, 0), i, 128), j, 127 + i);
    bool is_border = false;
    i = across.texel(i, is_border), j = down.texel(j, is_border), k = deep.texel(k, is_border);
    char* at = image.__texel_at(t, i * N * image.bits / 8, j, k);
    // A 1D texture is one row of a 2D one, read at y = 0.
    if (Axes == 1 && modes[1] == 3) weight = weight + (corner & 1) >> linear;
    unsigned raw[N];
    if (image.bits == 8) __load_channels<unsigned char>(at, raw);
    else if (image.bits == 16) __load_channels<unsigned short>(at, raw);
    else __load_channels<unsigned>(at, raw);
    if (is_border) continue;
    int spare = 32 - image.bits;
    __EACH_CHANNEL {
      int whole = image.kind ? raw[c] : (int)(raw[c] << spare) >> spare;
      S value = whole;
      if constexpr (is_float) {
        value = __builtin_as<float>(whole);
        if (spare && image.kind == 2) value = __builtin_as<__half>((short)whole);
        else if (spare && scales) value = __builtin_max(whole / (float)(~0u >> spare + !image.kind), -1.0f);
        if (linear) value = sum.of[c] + value * (weight / 256.0f);
      }
      sum.of[c] = value;
    }
  }
  return __builtin_as<T>(sum);
}

// The longest coordinate picks the face.
template <class T> T __sample_cube(cudaTextureObject_t t, float x, float y, float z) {
  float a = __builtin_abs(x), b = __builtin_abs(y), c = __builtin_abs(z), u, v, longest;
  int face;
  if (c >= a && c >= b) face = 4 + (z < 0), longest = c, u = z < 0 ? -x : x, v = -y;
  else if (b >= a) face = 2 + (y < 0), longest = b, u = x, v = y < 0 ? -z : z;
  else face = x < 0, longest = a, u = x < 0 ? z : -z, v = -y;
  return __sample<T, 11, true>(t, (u / longest + 1) / 2, (v / longest + 1) / 2, face);
}

template <class T, int Mode, int N = __texel<T>::__channels> struct __fetched { using type = T; };
template <class T> struct __fetched<T, 1, 1> { using type = float; };
template <class T> struct __fetched<T, 1, 2> { using type = float2; };
template <class T> struct __fetched<T, 1, 4> { using type = float4; };

// A reference's type tells its format, and the first use of a setting decides what is assumed.
#define __FETCH(name, axes, call, ...) \
  template <class T> T name(cudaTextureObject_t t, __VA_ARGS__) { __builtin_since(30); return call; } \
  template <class T, class... A> void name(T* result, A... a) { *result = name<T>(a...); } \
  template <class Stored, int D, int Mode, class T = typename __fetched<Stored, Mode>::type> \
  T name(const texture<Stored, D, Mode>& reference, __VA_ARGS__) { \
    const cudaTextureObject_t t = __builtin_setting(reference, "", 0); \
    __image<Stored, axes> image(t); \
    if constexpr (Mode) __SETTING(readMode, Mode); \
    return call; \
  }
__FETCH(tex1D, 1, (__sample<T, 1, false>(t, x, 0, 0)), float x)
__FETCH(tex2D, 3, (__sample<T, 3, false>(t, x, y, 0)), float x, float y)
__FETCH(tex3D, 7, (__sample<T, 7, false>(t, x, y, z)), float x, float y, float z)
__FETCH(tex1DLayered, 5, (__sample<T, 1, true>(t, x, 0, layer & 65535)), float x, int layer)
__FETCH(tex2DLayered, 7, (__sample<T, 3, true>(t, x, y, layer & 65535)), float x, float y, int layer)
__FETCH(texCubemap, 15, __sample_cube<T>(t, x, y, z), float x, float y, float z)

// Null for an access that is dropped.
template <class T, int Axes> T* __surface_at(cudaTextureObject_t t, int x, int y, int z, int mode) {
  __builtin_since(30);
  __image<T, Axes> image(t);
  int i = __builtin_max(0, __builtin_min(x, image.row() - (int)sizeof(T)));
  int j = __builtin_max(0, __builtin_min(y, image.height - 1)), k = __builtin_max(0, __builtin_min(z, image.depth - 1));
  bool is_outside = i != x || j != y || k != z;
  if (is_outside && mode == cudaBoundaryModeTrap) __builtin_trap("this lies outside the surface");
  return is_outside && mode == cudaBoundaryModeZero ? nullptr : (T*)image.__texel_at(t, i, j, k);
}
#define __SURFACE(name, axes, y_, z_, ...) \
  template <class T> T name##read(cudaSurfaceObject_t t, __VA_ARGS__, int mode = 2) { \
    T* at = __surface_at<T, axes>(t, x, y_, z_, mode); \
    return at ? __builtin_load(at, 6) : T(); \
  } \
  template <class T, class... A> void name##read(T* result, A... a) { *result = name##read<T>(a...); } \
  template <class T> void name##write(T value, cudaSurfaceObject_t t, __VA_ARGS__, int mode = 2) { \
    __builtin_note("a write to a surface is counted as a global store, and assumed to cost the same"); \
    if (T* at = __surface_at<T, axes>(t, x, y_, z_, mode)) *at = value; \
  }
__SURFACE(surf1D, 1, 0, 0, int x)
__SURFACE(surf2D, 3, y, 0, int x, int y)
__SURFACE(surf3D, 7, y, z, int x, int y, int z)
__SURFACE(surf1DLayered, 5, 0, z, int x, int z)
__SURFACE(surf2DLayered, 7, y, z, int x, int y, int z)
