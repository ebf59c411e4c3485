/* sqrt sqrtf rsqrt rsqrtf cbrt cbrtf exp expf exp2 exp2f expm1 expm1f log logf log2 log2f log10
   log10f log1p log1pf sin sinf cos cosf tan tanf asin asinf acos acosf atan atanf sinh sinhf cosh
   coshf tanh tanhf erf erff erfc erfcf floor floorf ceil ceilf trunc truncf round roundf rint rintf
   fabs fabsf pow powf atan2 atan2f fmod fmodf fmin fminf fmax fmaxf fma fmaf copysign copysignf
   isnan isinf isfinite signbit */
// An integer argument takes the later overload, which is the one for double.
#define __REAL(name, parameters, ...) \
  float name##f parameters(float) { return __VA_ARGS__; } \
  float name parameters(float) { return __VA_ARGS__; } \
  double name parameters(double) { return __VA_ARGS__; }
// With several arguments, only floats alone give a float.
template <class T> struct __all_floats {};
template <> struct __all_floats<float> { using type = float; };
#define __REALS(name, parameters, ...) \
  float name##f parameters(float) { return __VA_ARGS__; } \
  template <class T> typename __all_floats<T>::type name parameters(T) { return __VA_ARGS__; } \
  double name parameters(double) { return __VA_ARGS__; }
#define __X(T) (T x)
#define __XY(T) (T x, T y)
#define __XYZ(T) (T x, T y, T z)
#define __LIBM(name) __REAL(name, __X, __builtin_##name(x))
__LIBM(sqrt) __LIBM(cbrt) __LIBM(exp) __LIBM(exp2) __LIBM(expm1) __LIBM(log) __LIBM(log2)
__LIBM(log10) __LIBM(log1p) __LIBM(sin) __LIBM(cos) __LIBM(tan) __LIBM(asin) __LIBM(acos)
__LIBM(atan) __LIBM(sinh) __LIBM(cosh) __LIBM(tanh) __LIBM(erf) __LIBM(erfc) __LIBM(floor)
__LIBM(ceil) __LIBM(trunc) __LIBM(round) __LIBM(rint)
__REAL(rsqrt, __X, 1 / __builtin_sqrt(x))
__REAL(fabs, __X, __builtin_abs(x))
__REALS(pow, __XY, __builtin_pow(x, y))
__REALS(atan2, __XY, __builtin_atan2(x, y))
__REALS(fmod, __XY, __builtin_fmod(x, y))
__REALS(fmin, __XY, __builtin_min(x, y))
__REALS(fmax, __XY, __builtin_max(x, y))
__REALS(fma, __XYZ, __builtin_fma(x, y, z))
bool signbit(float x) { return __builtin_as<int>(x) < 0; }
bool signbit(double x) { return __builtin_as<long>(x) < 0; }
__REALS(copysign, __XY, signbit(x) == signbit(y) ? x : -x)
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return __builtin_abs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return __builtin_abs(x) < INFINITY; }
