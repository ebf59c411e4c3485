/* numeric_limits */
namespace std {
template <class T> struct numeric_limits {
  static constexpr bool is_signed = T(-1) < T(0), is_integer = true, has_infinity = false;
  static constexpr int digits = T(2) == T(1) ? 1 : 8 * sizeof(T) - is_signed;
  static constexpr T max() { return T(~0ull >> (64 - digits)); }
  static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
  static constexpr T lowest() { return min(); }
  static constexpr T epsilon() { return 0; }
  static constexpr T infinity() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
template <class T> struct numeric_limits<volatile T> : numeric_limits<T> {};
#define __FLOAT_LIMITS(T, DIGITS, LEAST, MOST) \
  template <> struct numeric_limits<T> { \
    static constexpr bool is_signed = true, is_integer = false, has_infinity = true; \
    static constexpr int digits = DIGITS; \
    static constexpr T min() { return LEAST; } \
    static constexpr T max() { return MOST; } \
    static constexpr T lowest() { return -MOST; } \
    static constexpr T epsilon() { return 2.0 / (1ll << DIGITS); } \
    static constexpr T infinity() { return INFINITY; } \
    static constexpr T quiet_NaN() { return NAN; } \
  };
__FLOAT_LIMITS(float, 24, FLT_MIN, FLT_MAX)
__FLOAT_LIMITS(double, 53, DBL_MIN, DBL_MAX)
__FLOAT_LIMITS(__half, 11, 6.103515625e-5, 65504)
__FLOAT_LIMITS(__nv_bfloat16, 8, FLT_MIN, 3.3895313892515355e38)
}
namespace cuda { namespace std = ::std; }
