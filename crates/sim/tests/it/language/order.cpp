struct Box { int x; };
struct Boxed { Box box; int later; };
struct Referring { int& x; int later; };
struct Built { int x, later; __device__ Built(int x, int later) : x(x), later(later) {} };
__device__ int bump(int& x) { return ++x; }
template <class... T> __device__ int expanded(int x, T... all) {
    int seen[] = {(bump(x), all, x)...};
    return seen[0] * 100 + seen[1];
}
constexpr __device__ int grown(int& x) { return ++x; }
constexpr __device__ int in_a_constant() { int x = 1, seen[] = {x, grown(x), x}; return seen[0] * 10 + seen[2]; }

__device__ Box operator<<(Box box, int digit) { return {box.x * 100 + digit}; }
__device__ Box& operator+=(Box& to, Box box) { to.x += box.x; return to; }

// It counts its own end.
struct Guard {
    int& ends;
    __device__ ~Guard() { ends++; }
    __device__ int one() const { return 1; }
};
struct Holding { const Guard& guard; };
struct Members { int first, second; __device__ Members(int& ends) : first(Guard{ends}.one()), second(ends) {} };
__device__ int& first(int& x, const Guard&) { return x; }

__device__ void check(int t, Out& out) {
    int x = t;
    int flat[] = {x, bump(x), 2 * x++, x}; PUT(flat[0]); PUT(flat[2]);
    int rows[2][2] = {{x, x}, {bump(x), x}}; PUT(rows[0][1]);
    Box box{t}; Boxed boxed{box, bump(box.x)}; PUT(boxed.box.x);
    Built built{x, bump(x)}; PUT(built.x);
    Referring referring{x, bump(x)}; x = 7; PUT(referring.x);
    PUT(expanded(t, 0, 0));
    constexpr int constant = in_a_constant(); PUT(constant);
    PUT((box << bump(box.x)).x);
    (box += box) += box; PUT(box.x);

    int ends = 0;
    PUT(({ Guard guard{ends}; 1; }) && ends == 1);
    switch (Guard{ends}.one()) { case 1: PUT(ends); }
    int& unbound = first(ends, Guard{ends}); PUT(unbound);
    { const Guard& bound = Guard{ends}; Holding holding{Guard{ends}}; PUT(ends); }
    PUT(ends); PUT(Members(ends).second);
    for (int i = 0; i < 3; i++) {
        ends = 0;
        bool is_alive = (t >> i & 1) && Guard{ends}.one() && ends == 0;
        PUT(is_alive); PUT(ends);
    }
}
