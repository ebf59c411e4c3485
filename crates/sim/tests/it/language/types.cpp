template <class A, class B> constexpr bool same = false;
template <class T> constexpr bool same<T, T> = true;
__device__ int twin(long) { return 1; }
__device__ int twin(long long) { return 2; }
__device__ int twin(unsigned long) { return 3; }
__device__ int twin(unsigned long long) { return 4; }
__device__ int twin(char) { return 5; }
__device__ int twin(signed char) { return 6; }
template <class T> __device__ int pair(T, T) { return 1; }
template <class A, class B> __device__ int pair(A, B) { return 2; }

struct Holder { int& reference; int value; alignas(16) char aligned; };
__device__ int declared(int& left, int&& right) { return same<decltype(left), int&> + same<decltype(right), int&&>; }
__device__ decltype(auto) element(int* all) { return all[0]; }
__device__ decltype(auto) parenthesised(int& x) { return (x); }
#define SWAP(a, b) do { __typeof__(a) old = (a); (a) = (b); (b) = old; } while (0)

struct Bits { unsigned low : 4; char high : 3; };
struct Pair { int a, b; };
struct Defaulted { int x = 4; __device__ Defaulted(); };
__device__ Defaulted::Defaulted() = default;

#if 0x80000000u > -1 || (1 ? -1 : 0u) < 0 || 0x80000000 < -1
#error The signs of these operands are wrong.
#endif

// Only a base that is not plain old data lends its padding.
struct Old { int i; char c; };
struct Made { int i; char c; __device__ Made() {} };
struct Filled { int i = 0; char c; };
class Hidden { int i; char c; };
struct Unmade { int i; char c; Unmade() = default; };
struct Empty {};
struct Middle : Made {};
template <class Base> struct After : Base { char last; };
struct Twice : Empty { Empty member; int i; };
struct [[gnu::packed]] Packed { char c; int i; };

__device__ void check(int t, Out& out) {
    int row[] = {t, 2};
    PUT(twin(1l + t)); PUT(twin(1ll + 1l)); PUT(twin(sizeof t * 2)); PUT(twin(1ul + 1ll));
    PUT(twin(row + 1 - row)); PUT(twin(1l << 2ll)); PUT(twin(t ? 1l : 2)); PUT(twin('a'));
    PUT(twin((signed char)t)); PUT(pair(1l, 1ll));
    long double wide = t; PUT(wide * 1.5);

    int x = t, &alias = x;
    const Holder holder{x};
    decltype(alias) a = x; decltype((x)) b = x; decltype(x = 1) c = x; decltype(holder.reference) d = x;
    a++, b++, c++, d++; PUT(x);
    PUT(same<decltype(holder.value), int>); PUT(declared(x, 1));
    decltype(auto) kept = element(row); decltype(auto) copied = x;
    kept = 9, copied = 9, parenthesised(x)++; PUT(row[0]); PUT(x);
    SWAP(row[0], alias); PUT(row[0]); PUT(x);

    Bits bits{};
    auto low = bits.low; PUT(low - 1); PUT(sizeof(decltype(bits.high)));
    alignas(32) int aligned; PUT(__alignof__(aligned)); PUT(__alignof__(holder.aligned));
    Bits of_bits[] = {1, 2, 3, 0}; Pair mixed[] = {{1, 2}, 3, 4, Pair{5, 6}}; char text[] = {"abc"};
    PUT(sizeof of_bits); PUT(sizeof mixed); PUT(sizeof text); PUT(Defaulted().x);

    PUT(sizeof(After<Old>)); PUT(sizeof(After<Made>)); PUT(sizeof(After<Filled>));
    PUT(sizeof(After<Hidden>)); PUT(sizeof(After<Unmade>)); PUT(sizeof(Twice)); PUT(sizeof(Packed));
    After<Middle> after; Made made; made.i = made.c = 1;
    after.last = t; static_cast<Made&>(after) = made; PUT(after.last);
}
