#include <curand_kernel.h>
#include "results.cuh"

template <class State> __device__ void draw(Results& results, State& state) {
  EXACT(sizeof(State)); EXACT(alignof(State));
  for (int i = 0; i < 6; i++) EXACT(curand(&state));
  CLOSE(curand_uniform(&state)); CLOSE(curand_uniform_double(&state)); EXACT(curand(&state));
}

// The normal numbers are moved off 0, where a sum has no digits to compare.
template <class State> __device__ void draw_normal(Results& results, State& state) {
  for (int i = 0; i < 3; i++) CLOSE(9 + curand_normal(&state)), CLOSE(9 + curand_normal_double(&state));
  float2 pair = curand_normal2(&state);
  CLOSE(9 + pair.x); CLOSE(9 + pair.y); CLOSE(curand_log_normal(&state, 1, 0.5f)); EXACT(curand(&state));
  CLOSE(curand_log_normal(&state, 2, 0.25f)); CLOSE(curand_log_normal_double(&state, 1, 0.5)); EXACT(curand(&state));
}

KERNEL(xorwow) {
  START;
  curandState state;
  curand_init(1234 + t, 0, 0, &state); draw(results, state);
  curand_init(0x123456789abcdefull, t, 0, &state); draw(results, state); draw_normal(results, state);
  curand_init(7, (unsigned long long)MIXED(1) << 9, MIXED(2), &state); draw(results, state);
  skipahead(t, &state); EXACT(curand(&state)); skipahead_sequence(t, &state); EXACT(curand(&state));
}

KERNEL(philox) {
  START;
  curandStatePhilox4_32_10_t state;
  curand_init(0x123456789abcdefull, t, 0, &state); draw(results, state); draw_normal(results, state);
  curand_init(t, (unsigned long long)MIXED(1) << 9, (unsigned long long)MIXED(2) << 20 | t, &state); draw(results, state);
  uint4 bits = curand4(&state);
  float4 uniform = curand_uniform4(&state), normal = curand_normal4(&state);
  EXACT(bits.x); EXACT(bits.y); EXACT(bits.z); EXACT(bits.w); CLOSE(uniform.x); CLOSE(uniform.w); CLOSE(9 + normal.y); CLOSE(9 + normal.z);
  skipahead(t, &state); EXACT(curand(&state)); skipahead_sequence(t, &state); EXACT(curand(&state));
}

KERNEL(sobol) {
  START;
  curandDirectionVectors32_t narrow;
  curandDirectionVectors64_t wide;
  for (int i = 0; i < 64; i++) narrow[i / 2] = MIXED(i), wide[i] = MIXED(i) * 0x9e3779b97f4a7c15ull;
  curandStateSobol32 first;
  curandStateSobol64 second;
  curand_init(narrow, MIXED(3), &first); draw(results, first);
  curand_init(wide, t * 1001, &second); draw(results, second);
}
