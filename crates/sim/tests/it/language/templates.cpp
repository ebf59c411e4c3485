// Templates of functions, classes, aliases and variables; packs; lambdas and functors.
template <class T> __device__ T twice(T v) { return v + v; }
template <> __device__ float twice<float>(float v) { return v * 3; }
template <class T> __device__ int shape(T) { return 1; }
template <class T> __device__ int shape(T*) { return 2; }
template <class T> __device__ int shape(const T*) { return 3; }
__device__ int shape(short) { return 4; }
template <class T, int N> __device__ int length(T (&)[N]) { return N * sizeof(T); }
template <int A, int B = A * 2, class T = char> __device__ int defaults() { return A + B * 10 + sizeof(T) * 100; }
template <class To, class From> __device__ To as(From v) { return static_cast<To>(v); }
template <class A, class B> __device__ auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <class T> __device__ const T& larger(const T& a, const T& b) { return a < b ? b : a; }
template <int N> __device__ int countdown(int v) { if constexpr (N == 0) return v; else return countdown<N - 1>(v * 2 + N); }
template <int N> __device__ int stepped(int v) { return stepped<N - 1>(v) + N; }
template <> __device__ int stepped<0>(int v) { return v; }

template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { enum { value = 1 }; };
template <class A, class B> struct Same { static constexpr bool value = false; };
template <class A> struct Same<A, A> { static constexpr bool value = true; };
template <class A, class B> constexpr bool same = Same<A, B>::value;
template <class T> struct Strip { using type = T; static constexpr int level = 0; };
template <class T> struct Strip<T*> { using type = typename Strip<T>::type; static constexpr int level = Strip<T>::level + 1; };
template <class T> struct Strip<const T> : Strip<T> {};
template <bool, class T = void> struct EnableIf {};
template <class T> struct EnableIf<true, T> { typedef T type; };
template <bool C, class T = void> using Enable = typename EnableIf<C, T>::type;
template <class T> __device__ Enable<sizeof(T) == 4, int> sized(T) { return 4; }
template <class T> __device__ Enable<sizeof(T) != 4, int> sized(T) { return -1; }
template <class T, Enable<same<T, int>, int> = 0> __device__ int only(T) { return 1; }
template <class T, Enable<!same<T, int>, int> = 0> __device__ int only(T) { return 2; }
template <class...> using Void = void;
template <class T, class = void> struct HasType { static constexpr int value = 0; };
template <class T> struct HasType<T, Void<typename T::type>> { static constexpr int value = 1; };

template <class T, int N = 2> struct Array {
    T items[N];
    __device__ T& operator[](int at) { return items[at]; }
    __device__ T sum() const;
    template <int At> __device__ T get() const { return items[At]; }
    template <class U> __device__ Array<U, N> cast() const;
    __device__ static constexpr int size() { return N; }
};
template <class T, int N> __device__ T Array<T, N>::sum() const { T all = T(); for (T v : items) all += v; return all; }
template <class T, int N> template <class U> __device__ Array<U, N> Array<T, N>::cast() const {
    Array<U, N> result;
    for (int i = 0; i < N; i++) result[i] = U(items[i]);
    return result;
}
template <class T, int N> __device__ Array<T, N> operator*(Array<T, N> a, T k) { for (auto& v : a.items) v *= k; return a; }
template <class A> __device__ int last_of(const A& a) { return a.template get<A::size() - 1>(); }
template <template <class, int> class C, class T, int N> __device__ int count_of(C<T, N>) { return N; }
template <class Derived> struct Base { __device__ int call() { return static_cast<Derived*>(this)->own() + 1; } };
struct Leaf : Base<Leaf> { int v; __device__ int own() { return v; } };
template <int V> struct Int { static constexpr int value = V; __device__ constexpr operator int() const { return V; } };
template <class T> struct Box { T value; __device__ Box(T value) : value(value) {} };

__device__ int total() { return 0; }
template <class First, class... Rest> __device__ int total(First first, Rest... rest) { return first + 2 * total(rest...); }
template <class... T> __device__ int folded(T... v) { return (v - ...) * 1000 + (... - v) + (100 + ... + v) + sizeof...(T); }
template <class... T> __device__ bool every(T... v) { return (v && ...); }
template <int... I> struct Sequence {};
template <int N, int... I> struct Make : Make<N - 1, N - 1, I...> {};
template <int... I> struct Make<0, I...> { using type = Sequence<I...>; };
template <class F, int... I> __device__ void each(F&& f, Sequence<I...>) { (f(Int<I>{}), ...); }
template <int... I> __device__ int nth(int at) { int table[] = {(I * I)...}; return table[at]; }
template <class... T> struct Tuple {};
template <class H, class... T> struct Tuple<H, T...> : Tuple<T...> { H head; __device__ Tuple(H h, T... t) : Tuple<T...>(t...), head(h) {} };
template <class H, class... T> __device__ const Tuple<T...>& tail(const Tuple<H, T...>& all) { return all; }
template <class T> __device__ void increment(T&& v) { v += 1; }

struct Plus { template <class T> __device__ T operator()(T a, T b) const { return a + b; } };
__device__ int times(int a, int b) { return a * b; }
template <class Op> __device__ int reduce(const int* v, int n, Op op = Op()) { int r = v[0]; for (int i = 1; i < n; i++) r = op(r, v[i]); return r; }
template <int (*Op)(int, int)> __device__ int with_three(int v) { return Op(v, 3); }
__device__ int through(int (*op)(int, int), int v) { for (int i = 0; i < 2; i++) v = (*op)(v, 2); return v; }
__device__ int minus(int a, int b) { return a - b; }
__device__ int (*const operations[])(int, int) = {times, minus};
template <class T> struct Special { __device__ int id() { return 1; } };
template <> __device__ int Special<float>::id() { return 2; }
__device__ auto adder(int by) { return [by](int v) { return v + by; }; }
struct Scale { int k; __device__ int apply(int v) { auto f = [this](int x) { return x * k; }; k++; return f(v); } };

template <class T> using Writable = T* __restrict__;
template <class T> using Readable = const T* __restrict__;
template <class T> using Viewed = const T&;
template <class T> using Itself = T;
template <class T> using Triple = Array<T, 3>;
template <int N, class T> using Swapped = Array<Itself<T>, N>;
template <class... T> using Row = Tuple<int, T...>;
template <class T> __device__ int aliased(Readable<T> p) { return 100 + sizeof(T) + *p; }
template <class T> __device__ int aliased(Writable<T> p) { return 200 + sizeof(T) + *p; }
template <class T> __device__ int aliased(Itself<T>) { return 300 + sizeof(T); }
template <class T> __device__ int viewed(Viewed<T>) { return sizeof(T); }
template <class T> __device__ int triple(const Triple<T>&) { return sizeof(T); }
template <class T, int N> __device__ int swapped(Swapped<N, T>) { return N * 10 + sizeof(T); }
template <class... T> __device__ int row(Row<T...>) { return sizeof...(T); }
template <class T> struct Pointed { static const int size = 0; };
template <class T> struct Pointed<Triple<T>> { static const int size = sizeof(T); };

__device__ void check(int t, Out& out) {
    int v[4] = {t, 2, 3, 4};
    const int* fixed = v;
    PUT(twice(t)); PUT(twice(t * 1.f)); PUT(twice<unsigned char>(t + 120));
    PUT(shape(t)); PUT(shape(v)); PUT(shape(fixed)); PUT(shape(short(1))); PUT(length(v));
    PUT(defaults<1>()); PUT((defaults<1, 5, double>())); PUT(as<char>(t * 10)); PUT(add(t, 0.5) * 2); PUT(larger(t, 9));
    PUT(countdown<4>(t)); PUT(stepped<5>(t)); PUT(Factorial<6>::value);
    PUT((same<Strip<const int**>::type, int>)); PUT(Strip<float* const*>::level); PUT((same<decltype(v[0]), int&>));
    PUT(sized(t)); PUT(sized(1.0)); PUT(only(t)); PUT(only('c')); PUT(HasType<Strip<int>>::value); PUT(HasType<int>::value);
    Array<int, 3> a = {{t, 5, 70}}; Array<float> b{1.5f, 2};
    PUT((a * 2).sum()); PUT(b.sum() * 2); PUT(a.get<1>()); PUT(last_of(a)); PUT(count_of(b)); PUT((a * 4).cast<char>().sum());
    Leaf leaf; leaf.v = t; PUT(leaf.call());
    Box box(t * 0.5); PUT(sizeof box); PUT(box.value * 2); PUT(Box{'c'}.value);
    PUT(total(t, 'a', 2.0)); PUT(folded(t, 3, 4)); PUT(every()); PUT(every(t, t > 4)); PUT((nth<1, 2, 3>(t % 3)));
    int sum = 0;
    each([&](auto i) { sum = sum * 3 + v[i] + a.get<decltype(i)::value>(); char sized[i + 1]; sum += sizeof sized; }, Make<3>::type{});
    PUT(sum);
    Tuple<int, char, long> tuple(t, 'x', 9); PUT(tuple.head + tail(tuple).head + tail(tail(tuple)).head);
    PUT(aliased(v)); PUT(aliased(fixed)); PUT(aliased(1.0)); PUT(viewed(v)); PUT(triple(a)); PUT(swapped(b)); PUT(row(tuple));
    PUT(Pointed<decltype(a)>::size); PUT(Pointed<decltype(b)>::size);
    increment(sum); increment(5); PUT(sum);

    PUT(reduce<Plus>(v, 4)); PUT(reduce(v, 4, times)); PUT(reduce(v, 4, [](int a, int b) { return a - b; }));
    PUT(with_three<times>(t)); PUT(with_three<&times>(t)); PUT(through(times, t));
    PUT(through([](int a, int b) { return a - b; }, t));
    int (*chosen)(int, int) = t % 3 ? times : minus;
    PUT(chosen(t, 5)); PUT(operations[t & 1](t, 7)); PUT(chosen == &minus);
    PUT(Special<int>().id()); PUT(Special<float>().id());
    int seen = t;
    auto by_value = [=] { return seen + v[0]; };
    auto by_reference = [&]() -> int& { return seen; };
    auto counter = [count = t]() mutable { return ++count; };
    seen += 100; v[0] = 0; by_reference()++;
    PUT(by_value()); PUT(seen); counter(); for (int i = 0; i < 2; i++) PUT(counter());
    auto add_t = adder(t), add_one = adder(1); PUT(add_t(add_one(5)));
    PUT([&](auto... x) { return (seen + ... + x); }(1, 2.0));
    PUT([=](int x) { return [&](int y) { return x * y + t; }(3); }(4));
    PUT(Scale{t}.apply(3));
}
