/* is_same* is_integral* is_floating_point* is_arithmetic* is_signed* is_unsigned* is_pointer* is_const*
   enable_if* conditional* integral_constant bool_constant true_type false_type remove_* decay*
   make_unsigned* make_signed* common_type* void_t declval type_identity* alignment_of* */
namespace std {
template <class T, T V> struct integral_constant {
  static constexpr T value = V;
  using value_type = T;
  using type = integral_constant;
  constexpr operator T() const { return V; }
  constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <class T> T&& declval();

template <class T> struct type_identity { using type = T; };
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool, class T, class F> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;

#define __STRIPS(name, pattern) template <class T> struct name<pattern> { using type = T; };
#define __TRANSFORM(name, ...) \
  template <class T> struct name { using type = __VA_ARGS__; }; \
  template <class T> using name##_t = typename name<T>::type;
template <class T> using type_identity_t = typename type_identity<T>::type;
__TRANSFORM(remove_const, T) __STRIPS(remove_const, const T)
__TRANSFORM(remove_volatile, T) __STRIPS(remove_volatile, volatile T)
__TRANSFORM(remove_reference, T) __STRIPS(remove_reference, T&) __STRIPS(remove_reference, T&&)
__TRANSFORM(remove_pointer, T) __STRIPS(remove_pointer, T*) __STRIPS(remove_pointer, T* const)
__STRIPS(remove_pointer, T* volatile) __STRIPS(remove_pointer, T* const volatile)
__TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
__TRANSFORM(remove_cvref, remove_cv_t<remove_reference_t<T>>)
template <class T> T __decayed(T);
__TRANSFORM(decay, decltype(__decayed(declval<T>())))
template <int Size, class A, class B, class C, class D>
using __by_size = conditional_t<Size == 1, A, conditional_t<Size == 2, B, conditional_t<Size == 4, C, D>>>;
__TRANSFORM(make_unsigned, __by_size<sizeof(T), uint8_t, uint16_t, uint32_t, decltype(T() + 0ul)>)
__TRANSFORM(make_signed, __by_size<sizeof(T), int8_t, int16_t, int32_t, int64_t>)
template <> struct make_signed<long long> { using type = long long; };
template <> struct make_signed<unsigned long long> : make_signed<long long> {};
template <class A, class B> struct common_type { using type = decay_t<decltype(true ? declval<A>() : declval<B>())>; };
template <class A, class B> using common_type_t = typename common_type<A, B>::type;

template <class A, class B> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <class T, class... Any> constexpr bool __is_any = (is_same_v<remove_cv_t<T>, Any> || ...);
#define __PREDICATE(name, ...) \
  template <class T> constexpr bool name##_v = __VA_ARGS__; \
  template <class T> struct name : bool_constant<name##_v<T>> {};
__PREDICATE(is_floating_point, __is_any<T, float, double>)
__PREDICATE(is_unsigned, __is_any<T, bool, uint8_t, uint16_t, uint32_t, uint64_t, unsigned long long>)
__PREDICATE(is_signed, __is_any<T, char, int8_t, int16_t, int32_t, int64_t, long long, float, double>)
__PREDICATE(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
__PREDICATE(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
__PREDICATE(is_pointer, !is_same_v<remove_cv_t<T>, remove_pointer_t<remove_cv_t<T>>>)
__PREDICATE(is_const, !is_same_v<T, remove_const_t<T>>)
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> constexpr size_t alignment_of_v = alignof(T);
}
namespace cuda { namespace std = ::std; }
