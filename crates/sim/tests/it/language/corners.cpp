enum Natural { N0, N1, N2, N3 };
enum Mixed { BELOW = -1, ABOVE = 0x80000000 };
enum Stated : unsigned long long { LOW = 1, HIGH = LOW << 40 };
enum Byte : unsigned char { ONLY };
enum { ALL = ~0ull };
enum { UNIT = 1ull, SHIFTED = UNIT << 40, AFTER };
enum { LAST_INT = 0x7fffffff, PAST_INT, DOUBLED = PAST_INT / 2 };
struct Fields { Natural natural : 2; unsigned long long word : 32; long long signed_word : 32; };
__device__ int taken(unsigned char) { return 1; }
__device__ int taken(int) { return 2; }

struct Cell {
    int x, row[2];
    __device__ void bump() { x++; }
    __device__ int& operator[](int i) { return row[i]; }
};
struct One { int x; };
__device__ void set(int& to) { to = 9; }

struct Base { int b; };
struct Derived : Base {
    int own;
    __device__ Derived(const Base& base) : Base(base), own(0) {}
    __device__ Derived& operator=(const Base& base) { b = base.b; return *this; }
};
struct Both : One, Base {};

struct Either { __device__ operator int() const; __device__ operator float() const; };
__device__ Either::operator int() const { return 1; }
__device__ Either::operator float() const { return 20; }

struct Far {};
struct Near : Far {};
struct Tag : Near {};
__device__ int rank(Near) { return 1; }
__device__ int rank(Far) { return 2; }
__device__ int rank(const Near*) { return 3; }
__device__ int rank(const Far*) { return 4; }

union Made { int i; float f; Made() = default; __device__ Made(int i) : i(i) {} };
union Given { char c; int i = 1; __device__ Given(char c) : c(c) {} };
typedef struct { char c; int i; } NotPacked __attribute__((packed));
struct OnePacked { char c; int i __attribute__((packed)); short s; };
enum __attribute__((packed)) Small { FEW = 200 };
enum Signed { LESS = -200 } __attribute__((packed));
template <int N> __device__ int next(int t) { static int calls[32]; return ++calls[t]; }
template <class T> __device__ T each_type[32];

#define SAVED 1
#pragma push_macro("SAVED")
#undef SAVED
#define SAVED 2
#pragma pop_macro("SAVED")

__device__ void check(int t, Out& out) {
    Fields fields{Natural(t % 4), 0, 0};
    PUT(fields.natural); PUT(fields.word - t); PUT(fields.signed_word - t);
    PUT(BELOW); PUT(sizeof(Mixed)); PUT(HIGH); PUT(ALL >> 60); PUT(AFTER); PUT(DOUBLED); PUT(taken(ONLY));

    // `?:` of two objects is one of them, and no copy.
    Cell a{1, {2, 3}}, b{4, {5, 6}};
    (t & 1 ? a : b).x = 10; (t & 2 ? a : b).bump(); (t & 4 ? a : b)[1] = 20; PUT(a.x); PUT(b.row[1]);
    for (int& each : (t & 1 ? a : b).row) each++;
    set((t & 8 ? a : b).x); PUT(a.x); PUT(a.row[0]); PUT((t & 2 ? a : b).row[1]); PUT((t & 1 ? a : Cell{7}).x);
    One first{1}, second{2};
    auto& [bound] = t & 1 ? first : second; bound = 7; PUT(first.x);
    auto&& either = t & 2 ? first.x : second.x; either = 8; PUT(first.x);

    const unsigned char bytes[] = "\xff\x80" "\001\303"; PUT(sizeof bytes); PUT(bytes[t % 5]);
    int counter = t, in_order[] = {counter, 0, counter++}; PUT(in_order[0]);
    auto reads = [row = a.row] { return row[0]; }; a.row[0] = t; PUT(reads());

    Derived original(Base{t}); original.own = 5;
    Derived copy = original; PUT(copy.own); original.own = 6; copy = original; PUT(copy.own);
    Both both, *maybe = t & 1 ? &both : nullptr; Base* base = maybe;
    PUT(base == nullptr); PUT(base == &both); PUT(&both == base);

    Either converts; int whole = converts; float real = converts; PUT(whole); PUT(real);
    Tag tag; PUT(rank(tag)); PUT(rank(&tag));
    int sum = 0; for (int i = 0; i < t; i++) { Made made{}; sum += made.i; made.i = 5; } PUT(sum);
    PUT(Given(t).c); PUT(sizeof(NotPacked));
    OnePacked packed{1, t, 3}; PUT(sizeof packed); PUT(packed.i); PUT(sizeof(Small)); PUT(sizeof(Signed));
    Small few = FEW; Signed less = LESS; PUT(few + t); PUT(less + t); PUT(SAVED);
    next<1>(t); PUT(next<2>(t)); PUT(each_type<int>[t] = 3); PUT(each_type<unsigned>[t]);
}
