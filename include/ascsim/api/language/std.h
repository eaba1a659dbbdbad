// AscendC::Std (api/Utils-API/CPP标准库). The tuple is our own, because <tuple> is slow to compile.
#pragma once

#include <utility>

#include "ascsim/api/language/types.h"

namespace ascsim::lowering {

template <size_t kIndex, typename T>
struct TupleLeaf {
  T value;
};

template <typename Indices, typename... Ts>
struct TupleLeaves;
template <size_t... kIndices, typename... Ts>
struct TupleLeaves<std::index_sequence<kIndices...>, Ts...> : TupleLeaf<kIndices, Ts>... {
  constexpr TupleLeaves() : TupleLeaf<kIndices, Ts>{}... {}
  template <typename... Us>
  constexpr TupleLeaves(std::in_place_t /*tag*/, Us&&... values)
      : TupleLeaf<kIndices, Ts>{static_cast<Ts>(std::forward<Us>(values))}... {}
  template <typename... Us>
  constexpr TupleLeaves(const TupleLeaves<std::index_sequence<kIndices...>, Us...>& other)
      : TupleLeaves(std::in_place, static_cast<const TupleLeaf<kIndices, Us>&>(other).value...) {}
};

template <size_t kIndex, typename T>
constexpr TupleLeaf<kIndex, T>& leaf(TupleLeaf<kIndex, T>& found) {
  return found;
}
template <size_t kIndex, typename T>
constexpr const TupleLeaf<kIndex, T>& leaf(const TupleLeaf<kIndex, T>& found) {
  return found;
}

}  // namespace ascsim::lowering

namespace AscendC::Std {

using std::add_const, std::add_cv, std::add_lvalue_reference, std::add_pointer, std::add_rvalue_reference,
    std::add_volatile;
using std::add_const_t, std::add_cv_t, std::add_lvalue_reference_t, std::add_pointer_t, std::add_rvalue_reference_t,
    std::add_volatile_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::decay, std::decay_t, std::enable_if, std::enable_if_t, std::void_t;
using std::declval, std::forward, std::move;
using std::index_sequence, std::integer_sequence, std::make_index_sequence;
using std::is_array, std::is_base_of, std::is_const, std::is_convertible, std::is_integral, std::is_pointer,
    std::is_reference, std::is_same, std::is_void;
using std::is_array_v, std::is_base_of_v, std::is_const_v, std::is_convertible_v, std::is_integral_v, std::is_pointer_v,
    std::is_reference_v, std::is_same_v, std::is_void_v;
using std::remove_const, std::remove_cv, std::remove_pointer, std::remove_reference, std::remove_volatile;
using std::remove_const_t, std::remove_cv_t, std::remove_pointer_t, std::remove_reference_t, std::remove_volatile_t;
using std::tuple_element, std::tuple_element_t, std::tuple_size;

template <size_t value>
using Int = integral_constant<size_t, value>;
template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <typename T, typename... Candidates>
inline constexpr bool is_one_of_v = (is_same_v<T, Candidates> || ...);
template <typename T>
inline constexpr bool is_floating_point_v = is_one_of_v<remove_cv_t<T>, half, float, double, long double>;
template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};
struct ignore_t {};

template <typename... Ts>
class tuple : public lower_::TupleLeaves<std::index_sequence_for<Ts...>, Ts...> {
  using Leaves = lower_::TupleLeaves<std::index_sequence_for<Ts...>, Ts...>;

 public:
  constexpr tuple() = default;
  template <bool kAny = (sizeof...(Ts) > 0), enable_if_t<kAny, int> = 0>
  constexpr tuple(const Ts&... values) : Leaves(std::in_place, values...) {}
  template <typename... Us, enable_if_t<sizeof...(Us) == sizeof...(Ts), int> = 0>
  constexpr tuple(const tuple<Us...>& other) : Leaves(other) {}
};

template <size_t index, typename... Ts>
constexpr auto& get(tuple<Ts...>& from) {
  return lower_::leaf<index>(from).value;
}
template <size_t index, typename... Ts>
constexpr const auto& get(const tuple<Ts...>& from) {
  return lower_::leaf<index>(from).value;
}

template <typename... Ts>
constexpr tuple<decay_t<Ts>...> make_tuple(Ts&&... args) {
  return {args...};
}

template <typename T>
struct is_tuple : false_type {};
template <typename... Ts>
struct is_tuple<tuple<Ts...>> : true_type {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;
template <typename T>
inline constexpr size_t tuple_size_v = tuple_size<remove_cvref_t<T>>::value;

template <typename T, typename U>
constexpr auto max(const T& src0, const U& src1) {
  return src0 > src1 ? src0 : src1;
}
template <typename T, typename U>
constexpr auto min(const T& src0, const U& src1) {
  return src0 < src1 ? src0 : src1;
}
template <typename T>
constexpr T abs(const T src) {
  return src <= 0 ? static_cast<T>(0 - src) : src;
}
template <typename T>
T sqrt(const T src) {
  return static_cast<T>(__builtin_sqrtl(src));
}
template <typename T, typename U>
constexpr auto ceil_division(const T& value, const U& unit) {
  return (value + unit - 1) / unit;
}
template <typename T, typename U>
constexpr auto ceil_align(const T& value, const U& unit) {
  return ceil_division(value, unit) * unit;
}

}  // namespace AscendC::Std

template <typename... Ts>
struct std::tuple_size<AscendC::Std::tuple<Ts...>> : std::integral_constant<size_t, sizeof...(Ts)> {};
template <size_t kIndex, typename... Ts>
struct std::tuple_element<kIndex, AscendC::Std::tuple<Ts...>> {
  using type = decltype(ascsim::lowering::leaf<kIndex>(std::declval<AscendC::Std::tuple<Ts...>&>()).value);
};
