//! The types, constants and macros that every CUDA file may use. Functions are in `library`.

use warplens_syntax::BuiltIn;

const ALWAYS: &str = r#"
typedef unsigned long size_t, uintptr_t, uint64_t, ulong;
typedef long ptrdiff_t, intptr_t, ssize_t, int64_t;
typedef signed char int8_t;
typedef unsigned char uint8_t, uchar;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned uint32_t, uint;
namespace std {}
struct __half; struct __nv_bfloat16; struct cudaTextureObject_t;
typedef __half half;
typedef __nv_bfloat16 nv_bfloat16;
struct uint3 { unsigned x, y, z; };
struct dim3 {
unsigned x, y, z;
constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
constexpr operator uint3() const { return {x, y, z}; }
};
template <class T> using __type = T;
constexpr int warpSize = 32;
void __syncthreads() { __builtin_barrier(); }
#define NULL nullptr
"#;

const ASSERT: &str = r#"
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) (__builtin_since(20, "assert"), (__VA_ARGS__) ? (void)0 : __builtin_trap("assertion failed: " #__VA_ARGS__))
#endif
"#;

const BYTES: &str = r"
void* memcpy(void* to, const void* from, size_t n) {
for (size_t i = 0; i < n; i++) __builtin_store_byte((char*)to + i, __builtin_load_byte((const char*)from + i));
return to;
}
void* memset(void* to, int value, size_t n) {
if (__builtin_are_local_words(to, n)) {
#pragma unroll
for (size_t i = 0; i < n / 4; i++) ((unsigned*)to)[i] = (unsigned char)value * 0x01010101u;
} else for (size_t i = 0; i < n; i++) __builtin_store_byte((char*)to + i, value);
return to;
}
#define offsetof(type, member) ((size_t)&((type*)0)->member)
";

const TYPEOF: &str = r"
template <class T> struct __referent { using type = T; };
template <class T> struct __referent<T&> { using type = T; };
template <class T> struct __referent<T&&> { using type = T; };
template <class T> using __referent_t = typename __referent<T>::type;
#define __typeof__(...) __referent_t<decltype(__VA_ARGS__)>
#define __typeof __typeof__
#define typeof __typeof__
";

const LIMITS: &str = r"
#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295u
#define LONG_MIN (-9223372036854775807l - 1)
#define LONG_MAX 9223372036854775807l
#define ULONG_MAX 18446744073709551615ul
#define LLONG_MIN (LONG_MIN + 0ll)
#define LLONG_MAX 9223372036854775807ll
#define ULLONG_MAX 18446744073709551615ull
#define SIZE_MAX ULONG_MAX
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e+38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
";

/// The vectors of one scalar, with the alignments of those of two and four.
macro_rules! vectors {
    ($name:literal, $scalar:literal, $two:literal, $four:literal) => {
        vectors!(
            $name,
            $scalar,
            $two,
            $four,
            concat!($name, "3"),
            concat!("struct ", $name, "3 { ", $scalar, " x, y, z; };")
        )
    };
    ($name:literal, $scalar:literal, $two:literal, $four:literal, $third:expr, $three:expr) => {
        BuiltIn {
            names: concat!($name, "1 ", $name, "2 ", $name, "4 ", $third),
            text: concat!(
                concat!("struct ", $name, "1 { ", $scalar, " x; };"),
                concat!("struct __align__(", $two, ") ", $name, "2 { ", $scalar, " x, y; };"),
                $three,
                concat!(
                    "struct __align__(",
                    $four,
                    ") ",
                    $name,
                    "4 { ",
                    $scalar,
                    " x, y, z, w; };"
                ),
            ),
        }
    };
}

pub(crate) const PRELUDE: &[BuiltIn] = &[
    BuiltIn { names: "", text: ALWAYS },
    BuiltIn { names: "typeof __typeof*", text: TYPEOF },
    BuiltIn { names: "assert", text: ASSERT },
    BuiltIn { names: "memcpy memset offsetof", text: BYTES },
    BuiltIn {
        names: "CHAR_* SCHAR_* UCHAR_* SHRT_* USHRT_* INT* UINT* LONG_* ULONG_* LLONG_* ULLONG_* \
                SIZE_MAX FLT_* DBL_* INFINITY NAN",
        text: LIMITS,
    },
    vectors!("char", "signed char", 2, 4),
    vectors!("uchar", "unsigned char", 2, 4),
    vectors!("short", "short", 4, 8),
    vectors!("ushort", "unsigned short", 4, 8),
    vectors!("int", "int", 8, 16),
    // `uint3` is always there, and must not bring the others with it.
    vectors!("uint", "unsigned", 8, 16, "", ""),
    vectors!("long", "long", 16, 16),
    vectors!("ulong", "unsigned long", 16, 16),
    vectors!("longlong", "long long", 16, 16),
    vectors!("ulonglong", "unsigned long long", 16, 16),
    vectors!("float", "float", 8, 16),
    vectors!("double", "double", 16, 16),
];
