/* swap move forward array pair make_pair clamp bit_cast */
namespace std {
template <class T> void swap(T& a, T& b) { T old = (T&&)a; a = (T&&)b; b = (T&&)old; }
template <class T, size_t N> void swap(T (&a)[N], T (&b)[N]) { for (size_t i = 0; i < N; i++) swap(a[i], b[i]); }
template <class T> T&& move(T& x) { return (T&&)x; }
template <class T, class U> T&& forward(U&& x) { return (T&&)x; }
template <class T> T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }
template <class To, class From> To bit_cast(From x) { return __builtin_as<To>(x); }
template <class A, class B> struct pair { A first; B second; };
template <class A, class B> pair<A, B> make_pair(A a, B b) { return {a, b}; }
template <class T, size_t N> struct array {
  T __elements[N];
  T& operator[](size_t i) { return __elements[i]; }
  const T& operator[](size_t i) const { return __elements[i]; }
  T* data() { return __elements; }
  const T* data() const { return __elements; }
  T* begin() { return __elements; }
  T* end() { return __elements + N; }
  void fill(T x) { for (size_t i = 0; i < N; i++) __elements[i] = x; }
  static constexpr size_t size() { return N; }
};
}
namespace cuda { namespace std = ::std; }
