/* curand curand4 curand_* curandState* curandDirectionVectors* */
// cuRAND's device generators, with states of the real layout.
#define __NORMALS int boxmuller_flag, boxmuller_flag_double; float boxmuller_extra; double boxmuller_extra_double;
#define __NOTE __builtin_note("cuRAND's integers are exact, and its reals close. Its accesses to a state in memory are not nvcc's, and those to its own tables are not counted")

// XORWOW is linear over 160 bits, so n steps are x^n modulo its characteristic polynomial.
struct __bits160 {
  unsigned a, b, c, d, e;
  void add(__bits160 o, unsigned mask) { a ^= o.a & mask, b ^= o.b & mask, c ^= o.c & mask, d ^= o.d & mask, e ^= o.e & mask; }
  unsigned shift() {
    unsigned out = (int)e >> 31;
    e = e << 1 | d >> 31, d = d << 1 | c >> 31, c = c << 1 | b >> 31, b = b << 1 | a >> 31, a <<= 1;
    return out;
  }
  void step() { unsigned t = a ^ a >> 2; a = b, b = c, c = d, d = e, e ^= e << 4 ^ t ^ t << 1; }
};
__bits160 __jump(__bits160 state, __bits160 power, unsigned long n) {
#pragma unroll 1
  for (; n; n >>= 1) {
    __bits160 moved = {}, square = {}, left = power;
#pragma unroll 1
    for (int i = 0; i < 160; i++) {
      unsigned bit = left.shift();
      moved.step(), moved.add(state, bit);
      square.add({0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e}, square.shift()), square.add(power, bit);
    }
    if (n & 1) state = moved;
    power = square;
  }
  return state;
}

typedef struct curandStateXORWOW { unsigned d; __bits160 v; __NORMALS } curandStateXORWOW_t, curandState, curandState_t;
unsigned curand(curandState* s) {
  __NOTE;
  auto v = s->v;
  v.step(), s->v = v;
  return v.e + (s->d += 362437);
}
void skipahead(unsigned long n, curandState* s) { s->v = __jump(s->v, {2}, n), s->d += 362437 * n; }
// A subsequence is 2^67 steps.
void skipahead_sequence(unsigned long n, curandState* s) { s->v = __jump(s->v, {0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}, n); }
void curand_init(unsigned long seed, unsigned long sequence, unsigned long offset, curandState* out) {
  __NOTE;
  unsigned a = 1099087573 * (seed ^ 0xaad26b49), b = 2591861531 * (seed >> 32 ^ 0xf7dcefdd);
  curandState s = {6615241 + a + b, {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a}};
  skipahead_sequence(sequence, &s), skipahead(offset, &s);
  *out = s;
}

typedef struct curandStatePhilox4_32_10 { uint4 ctr, output; uint2 key; unsigned STATE; __NORMALS } curandStatePhilox4_32_10_t;
void __advance(curandStatePhilox4_32_10* s, unsigned long low, unsigned long high) {
  auto counter = __builtin_as<ulong2>(s->ctr);
  counter.x += low, counter.y += high + (counter.x < low);
  uint4 c = __builtin_as<uint4>(counter);
  uint2 key = s->key;
  s->ctr = c;
#pragma unroll 1
  for (int i = 0; i < 10; i++, key.x += 0x9e3779b9, key.y += 0xbb67ae85)
    c = {__builtin_mulhi(0xcd9e8d57, c.z) ^ c.y ^ key.x, 0xcd9e8d57 * c.z, __builtin_mulhi(0xd2511f53, c.x) ^ c.w ^ key.y, 0xd2511f53 * c.x};
  s->output = c;
}
unsigned curand(curandStatePhilox4_32_10* s) {
  __NOTE;
  unsigned at = s->STATE, x = at == 0 ? s->output.x : at == 1 ? s->output.y : at == 2 ? s->output.z : s->output.w;
  s->STATE = at + 1 & 3;
  if (at == 3) __advance(s, 1, 0);
  return x;
}
uint4 curand4(curandStatePhilox4_32_10* s) { return {curand(s), curand(s), curand(s), curand(s)}; }
void skipahead(unsigned long n, curandStatePhilox4_32_10* s) {
  unsigned at = s->STATE + (n & 3);
  s->STATE = at & 3, __advance(s, n / 4 + at / 4, 0);
}
void skipahead_sequence(unsigned long n, curandStatePhilox4_32_10* s) { __advance(s, 0, n); }
void curand_init(unsigned long seed, unsigned long sequence, unsigned long offset, curandStatePhilox4_32_10* out) {
  __NOTE;
  curandStatePhilox4_32_10 s = {{}, {}, __builtin_as<uint2>(seed), offset & 3};
  __advance(&s, offset / 4, sequence);
  *out = s;
}

template <class T> struct __sobol { T i, x, c, direction_vectors[8 * sizeof(T)]; };
typedef __sobol<unsigned> curandStateSobol32, curandStateSobol32_t;
typedef __sobol<unsigned long> curandStateSobol64, curandStateSobol64_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long curandDirectionVectors64_t[64];
template <class T> T curand(__sobol<T>* s) {
  __NOTE;
  T x = s->x, i = s->i;
  s->x = x ^ s->direction_vectors[__builtin_popc(i & ~(i + 1)) % (8 * sizeof(T))], s->i = i + 1;
  return x;
}
template <class T> void curand_init(const T* directions, unsigned long offset, __sobol<T>* s) {
  __NOTE;
  T i = offset, x = 0;
  for (int k = 0; k < 8 * sizeof(T); k++) {
    T direction = directions[k];
    s->direction_vectors[k] = direction;
    if ((i ^ i >> 1) >> k & 1) x ^= direction;
  }
  s->i = i, s->x = x, s->c = 0;
}

double __uniform53(unsigned long bits) { return (bits + 0.5) * 0x1p-53; }
template <class State> double __uniform_pair(State* s) {
  unsigned long low = curand(s);
  return __uniform53(low ^ (unsigned long)curand(s) << 21);
}
template <class State> float curand_uniform(State* s) {
  auto x = curand(s);
  return (unsigned)(x >> 8 * sizeof x - 32) * 0x1p-32f + 0x1p-33f;
}
template <class State> double curand_uniform_double(State* s) { return (curand(s) + 1.0) * 0x1p-32; }
double curand_uniform_double(curandState* s) { return __uniform_pair(s); }
double curand_uniform_double(curandStateSobol64* s) { return __uniform53(curand(s) >> 11); }
float4 curand_uniform4(curandStatePhilox4_32_10* s) { return {curand_uniform(s), curand_uniform(s), curand_uniform(s), curand_uniform(s)}; }

// Box and Muller's transform gives two numbers, and the state keeps the second.
template <class Pair, class T> Pair __box_muller(T u, T v) {
  T radius = __builtin_sqrt(-2 * __builtin_log(u)), angle = v * (T)6.283185307179586;
  return {radius * __builtin_sin(angle), radius * __builtin_cos(angle)};
}
#define __NORMAL(T, suffix, uniform) \
  template <class State> T##2 curand_normal2##suffix(State* s) { \
    static_assert(sizeof(State) <= 64, "normal numbers from a Sobol state are not supported"); \
    T u = uniform(s); \
    return __box_muller<T##2>(u, uniform(s)); \
  } \
  template <class State, class F> T __kept##suffix(State* s, int flag, F f) { \
    static_assert(sizeof(State) <= 64, "normal numbers from a Sobol state are not supported"); \
    if (s->boxmuller_flag##suffix == flag) return s->boxmuller_flag##suffix = 0, s->boxmuller_extra##suffix; \
    T##2 pair = curand_normal2##suffix(s); \
    s->boxmuller_flag##suffix = flag, s->boxmuller_extra##suffix = f(pair.y); \
    return f(pair.x); \
  } \
  template <class State> T curand_normal##suffix(State* s) { return __kept##suffix(s, 1, [](T x) { return x; }); } \
  template <class State> T curand_log_normal##suffix(State* s, T mean, T deviation) { \
    return __kept##suffix(s, 2, [=](T x) { return __builtin_exp(mean + deviation * x); }); \
  }
__NORMAL(float, , curand_uniform)
__NORMAL(double, _double, __uniform_pair)
float4 curand_normal4(curandStatePhilox4_32_10* s) {
  float2 a = curand_normal2(s), b = curand_normal2(s);
  return {a.x, a.y, b.x, b.y};
}
