// Layout, which maps nested coordinates to offsets, and TensorTrait. The tensor API shares them.
#pragma once

#include "ascsim/api/language/std.h"
#include "ascsim/api/memory/position.h"

namespace ascsim::lowering::nested {

using AscendC::Std::get;
using AscendC::Std::is_tuple_v;
using AscendC::Std::tuple;

template <typename T>
inline constexpr size_t kRank = 1;
template <typename... Ts>
inline constexpr size_t kRank<tuple<Ts...>> = sizeof...(Ts);

constexpr size_t larger(size_t a, size_t b) { return a > b ? a : b; }
template <typename T>
inline constexpr size_t kDepth = 0;
template <typename... Ts>
inline constexpr size_t kDepth<tuple<Ts...>> = [] {
  size_t deepest = 0;
  ((deepest = larger(deepest, kDepth<Ts>)), ...);
  return deepest + 1;
}();

// Calls visit(0, 1, ...) with the indices as types.
template <typename Visit, size_t... kIndices>
constexpr auto with_indices(Visit visit, std::index_sequence<kIndices...> /*indices*/) {
  return visit(AscendC::Std::Int<kIndices>()...);
}
template <typename Tuple, typename Visit>
constexpr auto with_indices(Visit visit) {
  return with_indices(visit, std::make_index_sequence<kRank<Tuple>>());
}

// Descends one level for each index.
template <typename T>
constexpr const T& descend(const T& node) {
  return node;
}
template <size_t kFirst, size_t... kRest, typename T>
constexpr const auto& descend(const T& node) {
  if constexpr (sizeof...(kRest) == 0) {
    return get<kFirst>(node);
  } else {
    return descend<kRest...>(get<kFirst>(node));
  }
}

// No index gives everything, one an element, and several a tuple of elements.
template <size_t... kIndices, typename T>
constexpr auto pick(const T& node) {
  if constexpr (sizeof...(kIndices) == 0) {
    return node;
  } else if constexpr (sizeof...(kIndices) == 1) {
    return get<kIndices...>(node);
  } else {
    return AscendC::Std::make_tuple(get<kIndices>(node)...);
  }
}

// Calls visit(length, stride) for every innermost dimension.
template <typename Shape, typename Stride, typename Visit>
constexpr void for_each_dimension(const Shape& shape, const Stride& stride, Visit&& visit) {
  if constexpr (is_tuple_v<Shape>) {
    with_indices<Shape>(
        [&](auto... i) { (for_each_dimension(get<i.value>(shape), get<i.value>(stride), visit), ...); });
  } else {
    visit(static_cast<int64_t>(shape), static_cast<int64_t>(stride));
  }
}

template <typename Shape>
constexpr int64_t size(const Shape& shape) {
  int64_t product = 1;
  for_each_dimension(shape, shape, [&](int64_t length, int64_t) { product *= length; });
  return product;
}

template <typename Shape, typename Stride>
constexpr int64_t capacity(const Shape& shape, const Stride& stride) {
  int64_t largest = 0;
  for_each_dimension(shape, stride, [&](int64_t length, int64_t step) { largest = larger(largest, length * step); });
  return largest;
}

// A number given for a nested dimension counts along the first of its parts fastest.
template <typename Coord, typename Shape, typename Stride>
constexpr int64_t offset(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (is_tuple_v<Coord>) {
    static_assert(kRank<Coord> == kRank<Shape>, "the coordinate and the shape differ in their number of dimensions");
    return with_indices<Coord>([&](auto... i) {
      return (int64_t{0} + ... + offset(get<i.value>(coord), get<i.value>(shape), get<i.value>(stride)));
    });
  } else {
    int64_t rest = static_cast<int64_t>(coord), sum = 0, last_length = 1, last_step = 0;
    for_each_dimension(shape, stride, [&](int64_t length, int64_t step) {
      sum += rest % last_length * last_step;
      rest /= last_length;
      last_length = length;
      last_step = step;
    });
    return sum + rest * last_step;
  }
}

// The strides of a dense array. Flat dimensions are row-major; those of two levels are fractals of rows, in rows.
template <typename Shape>
constexpr auto dense_strides(const Shape& shape) {
  if constexpr (kDepth<Shape> == 2 && kRank<Shape> == 2 && is_tuple_v<decltype(get<0>(shape))>) {
    const int64_t across = descend<1, 0>(shape), fractal = descend<0, 0>(shape) * across;
    using Pair = tuple<int64_t, int64_t>;
    return tuple<Pair, Pair>({across, fractal * descend<1, 1>(shape)}, {1, fractal});
  } else {
    static_assert(kDepth<Shape> == 1, "ascsim does not deduce the strides of this nested shape: pass them");
    return with_indices<Shape>([&](auto... i) {
      const auto stride = [&](auto dimension) {
        if constexpr (dimension.value + 1 == kRank<Shape>) {
          return AscendC::Std::Int<1>();
        } else {
          return (int64_t{1} * ... * (i.value > dimension.value ? size(get<i.value>(shape)) : 1));
        }
      };
      return AscendC::Std::make_tuple(stride(i)...);
    });
  }
}

}  // namespace ascsim::lowering::nested

namespace AscendC {

template <typename... Ts>
using Shape = Std::tuple<Ts...>;
template <typename... Ts>
using Stride = Std::tuple<Ts...>;
template <typename... Ts>
using Coord = Std::tuple<Ts...>;

template <typename... Ts>
constexpr Shape<Ts...> MakeShape(const Ts&... t) {
  return {t...};
}
template <typename... Ts>
constexpr Stride<Ts...> MakeStride(const Ts&... t) {
  return {t...};
}
template <typename... Ts>
constexpr Coord<Ts...> MakeCoord(const Ts&... t) {
  return {t...};
}

// `Info` carries the tensor API's pattern and trait.
template <typename ShapeType, typename StrideType, typename Info = Std::ignore_t>
class Layout {
 public:
  static constexpr size_t depth = lower_::nested::kDepth<ShapeType>, rank = lower_::nested::kRank<ShapeType>;

  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : parts_(shape, stride) {}

  constexpr const Layout& layout() const { return *this; }
  template <size_t... I>
  constexpr auto Shape() const {
    return lower_::nested::pick<I...>(Std::get<0>(parts_));
  }
  template <size_t... I>
  constexpr auto Stride() const {
    return lower_::nested::pick<I...>(Std::get<1>(parts_));
  }
  template <size_t... I>
  constexpr auto GetShape() const {
    return Shape<I...>();
  }
  template <size_t... I>
  constexpr auto GetStride() const {
    return Stride<I...>();
  }
  template <size_t... I>
  constexpr auto Get() const {
    return lower_::nested::descend<I...>(parts_);
  }
  template <size_t... I>
  constexpr size_t Rank() const {
    return lower_::nested::kRank<decltype(Shape<I...>())>;
  }
  template <size_t... I>
  constexpr int64_t Size() const {
    return lower_::nested::size(Shape<I...>());
  }
  constexpr int64_t GetSize() const { return Size(); }
  template <size_t... I>
  constexpr int64_t Capacity() const {
    return lower_::nested::capacity(Shape<I...>(), Stride<I...>());
  }
  template <typename CoordType>
  constexpr int64_t operator()(const CoordType& coord) const {
    return lower_::nested::offset(coord, Shape(), Stride());
  }

 private:
  Std::tuple<ShapeType, StrideType> parts_;
};

template <typename ShapeType, typename StrideType>
constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return Layout<ShapeType, StrideType>(shape, stride);
}
template <typename ShapeType>
constexpr auto MakeLayout(const ShapeType& shape) {
  return MakeLayout(shape, lower_::nested::dense_strides(shape));
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return lower_::nested::offset(coord, shape, stride);
}
template <typename CoordType, typename... Parts>
constexpr int64_t Crd2Idx(const CoordType& coord, const Layout<Parts...>& layout) {
  return layout(coord);
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename... Parts>
struct is_layout<Layout<Parts...>> : Std::true_type {};

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = pos;

  constexpr TensorTrait(const LayoutType& t = {}) : layout_(t) {}
  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& t) { layout_ = t; }
  constexpr auto GetShape() const { return layout_.GetShape(); }
  constexpr auto GetStride() const { return layout_.GetStride(); }

 private:
  LayoutType layout_;
};

template <typename T, TPosition pos, typename LayoutType>
constexpr auto MakeTensorTrait(const LayoutType& t) {
  return TensorTrait<T, pos, LayoutType>(t);
}

template <typename T>
struct is_tensorTrait : Std::false_type {};
template <typename T, TPosition pos, typename LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : Std::true_type {};

}  // namespace AscendC
