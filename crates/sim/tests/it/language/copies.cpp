template <class T> __device__ const T& larger(const T& a, const T& b) { return a < b ? b : a; }
__device__ int read_after_write(const int& read, int& written) { written = 7; return read; }

// `how` tells each way of copying from the others.
struct Traced {
    int how;
    __device__ Traced(int how) : how(how) {}
    __device__ Traced(const Traced& from) : how(from.how + 10) {}
    __device__ Traced(Traced&& from) : how(from.how + 100) {}
};
__device__ Traced parameter(Traced own) { return own; }
__device__ Traced referent(Traced& other) { return other; }

struct Greedy {
    int how;
    __device__ Greedy(int how) : how(how) {}
    template <class T> __device__ Greedy(T&&) : how(20) {}
    template <class T> __device__ Greedy& operator=(T&&) { how = 30; return *this; }
};
struct MovesPlainly {
    int how = 1;
    __device__ MovesPlainly() {}
    __device__ MovesPlainly(const MovesPlainly&) : how(2) {}
    MovesPlainly(MovesPlainly&&) = default;
};
struct Child;
struct Parent { int how = 1; __device__ Parent() {} __device__ Parent(const Child&) : how(5) {} };
struct Child : Parent {};
struct Plain { int x; };
struct More : Plain { int y; };

struct Anchored {
    int value, *at;
    __device__ Anchored() : value(1), at(&value) {}
    __device__ Anchored(const Anchored& from) : value(from.value), at(&value) {}
};
__device__ Anchored anchored() { return Anchored(); }

struct Proxy {
    int value;
    const int* source;
    __device__ operator int&() { return value; }
    __device__ void operator=(const int& from) { source = &from; }
    __device__ void operator>>(int& to) { to = value; }
};
__device__ void operator<<(int& to, const Proxy& from) { to += from.value; }
struct Counted { mutable int calls; __device__ int call() const { return ++calls; } };

struct Guard { int* ends; __device__ ~Guard() { ++*ends; } };
template <class... T> __device__ auto counters(T... all) { return [=]() mutable { return (++all + ...); }; }

__device__ void check(int t, Out& out) {
    int a = t, b = 16;
    const int& either = t & 1 ? a : b;
    const int& most = larger(a, b);
    const int& assigned = (a += 1);
    a += 100, b += 200;
    PUT(either); PUT(most); PUT(&most == &b); PUT(assigned); PUT(larger(larger(a, b), 120));
    PUT(read_after_write(t & 2 ? a : b, a));
    typedef int& Alias;
    Alias alias = t & 4 ? a : b; alias = 3; PUT(a);

    Traced traced(1);
    PUT(parameter(Traced(1)).how); PUT(referent(traced).how);
    Greedy greedy(1), other(2); const Greedy fixed(3);
    Greedy from_mutable = greedy, direct(greedy), from_const = fixed;
    PUT(from_mutable.how); PUT(direct.how); PUT(from_const.how);
    other = greedy; PUT(other.how); other = fixed; PUT(other.how);
    MovesPlainly source, moved = static_cast<MovesPlainly&&>(source), copied = source;
    PUT(moved.how); PUT(copied.how);
    Child child; Parent parent = child; PUT(parent.how);
    More more{{t}, 2}; Plain sliced{more}; PUT(sliced.x);
    Anchored returned = anchored(); returned.value = t; PUT(*returned.at);

    Proxy proxy{t};
    int& through = proxy; through++; PUT(proxy.value);
    proxy = b; b++; PUT(*proxy.source);
    proxy >> a; a << proxy; PUT(a);
    const Counted counted{t}; counted.call(); PUT(counted.calls);

    auto next = [t, step = 2]() mutable { return t += step; };
    auto twin = next; twin(); PUT(twin()); PUT(next()); PUT(t);
    auto several = counters(t, 'a'), others = several; several(); PUT(several()); PUT(others());
    auto tracer = [traced] { return traced.how; }; auto again = tracer; PUT(again());
    int ends = 0;
    { Guard guard{&ends}; { auto keeper = [guard] {}; PUT(ends); } PUT(ends); }
}
