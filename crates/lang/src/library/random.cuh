/* curand curand_* curandState* curandDirectionVectors* */
// cuRAND's device generators, with states of the real layout.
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

typedef struct curandStateXORWOW {
  unsigned d;
  __bits160 v;
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t, curandState, curandState_t;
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
template <class State> float curand_uniform(State* s) {
  auto x = curand(s);
  return (unsigned)(x >> 8 * sizeof x - 32) * 0x1p-32f + 0x1p-33f;
}
template <class State> double curand_uniform_double(State* s) { return (curand(s) + 1.0) * 0x1p-32; }
double curand_uniform_double(curandState* s) {
  unsigned long low = curand(s);
  return __uniform53(low ^ (unsigned long)curand(s) << 21);
}
double curand_uniform_double(curandStateSobol64* s) { return __uniform53(curand(s) >> 11); }

// Box and Muller's transform gives two numbers, and the state keeps the second.
#define __NORMAL(T, suffix) \
  T##2 curand_normal2##suffix(curandState* s) { \
    T radius = __builtin_sqrt(-2 * __builtin_log(curand_uniform##suffix(s))), angle = curand_uniform##suffix(s) * 6.283185307179586; \
    return {radius * __builtin_sin(angle), radius * __builtin_cos(angle)}; \
  } \
  T curand_normal##suffix(curandState* s) { \
    if (!(s->boxmuller_flag##suffix ^= 1)) return s->boxmuller_extra##suffix; \
    T##2 pair = curand_normal2##suffix(s); \
    s->boxmuller_extra##suffix = pair.y; \
    return pair.x; \
  }
__NORMAL(float, ) __NORMAL(double, _double)
