// A name does not see what is declared after it.
const int LIMIT = 1;
typedef char Word;
namespace inner {
__device__ int limit() { return LIMIT; }
struct Cell { Word word; };
const int LIMIT = 2;
typedef int Word;
}

struct Tag {};
enum Bit { ONE = 1, TWO = 2 };
__device__ int pick(double) { return 1; }
template <class T> __device__ int tagged(T) { return 1; }
__device__ int early() { return pick(0) * 100 + tagged(Tag{}) * 10 + (ONE | TWO); }
// A template finds later functions, but only beside the classes of its arguments.
template <class T> __device__ int picked(T x) { return pick(x); }
template <class T> __device__ int found(T x) { return tagged(x); }
__device__ int announced() { __device__ int pick(int); return pick(0); }
__device__ int pick(int) { return 2; }
__device__ int tagged(Tag) { return 2; }
__device__ int operator|(Bit, Bit) { return 9; }

namespace wide { __device__ int both(double) { return 1; } }
namespace exact {
__device__ int both(int) { return 2; }
__device__ int open(int) { return 2; }
template <class T> __device__ int special(T) { return 1; }
template <> __device__ int special(int) { return 2; }
}
using wide::both;
__device__ int open(double) { return 1; }
__device__ int before_using() { return both(0) * 10 + open(0); }
using exact::both;
using exact::special;
using namespace exact;

// A call sees only the prototypes, which differ in their results alone.
template <bool> struct When {};
template <> struct When<true> { using Int = int; };
template <class T> __device__ typename When<sizeof(T) == 4>::Int sized(T);
template <class T> __device__ typename When<sizeof(T) != 4>::Int sized(T);
__device__ int both_sizes() { return sized(1) * 10 + sized(1.0); }
template <class T> __device__ typename When<sizeof(T) == 4>::Int sized(T) { return 1; }
template <class T> __device__ typename When<sizeof(T) != 4>::Int sized(T) { return 2; }

// A base that depends on a parameter is not searched.
struct Base { static const int LIMIT = 3; };
template <class T> struct Dependent : T { __device__ int get() { return LIMIT * 10 + this->LIMIT; } };
template <class T> struct Fixed : Base { __device__ int get() { return LIMIT; } };

namespace home { struct Guest {}; __device__ int greet(Guest) { return 1; } }
template <class T> __device__ int greet(T) { return 2; }

template <class T> struct Table {
    __device__ static int at(int i) { static const int sizes[] = {sizeof(T), 2 * sizeof(T)}; return sizes[i]; }
    __device__ static int next(int t) { static int calls[32]; return ++calls[t]; }
};

template <int N> constexpr int factorial = N * factorial<N - 1>;
template <> constexpr int factorial<1> = 1;
template <> constexpr int factorial<0> = factorial<1>;

__device__ void check(int t, Out& out) {
    PUT(inner::limit()); PUT(sizeof(inner::Cell)); PUT(early()); PUT(picked(0)); PUT(found(Tag{}));
    PUT(announced()); PUT(before_using()); PUT(both(0)); PUT(special(0)); PUT(both_sizes());
    PUT(Dependent<Base>().get()); PUT(Fixed<int>().get());
    PUT(factorial<5>); PUT(factorial<0>); PUT(greet(home::Guest{})); PUT((greet)(home::Guest{}));

    auto word = [] { return sizeof(Word); };
    enum { COPIED = LIMIT };
    typedef long Word;
    const int LIMIT = 5;
    PUT(word()); PUT(COPIED); PUT(__func__[t % 5]);

    PUT(Table<int>::at(t % 2)); PUT(Table<char>::at(t % 2));
    PUT(Table<int>::next(t)); PUT(Table<char>::next(t));
}
