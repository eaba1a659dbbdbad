// The tensor API's layouts and the algebra on them (data_structure_TensorAPI/layout_structure).
#pragma once

#include "ascsim/api/memory/layout.h"

namespace AscendC::Te {

using AscendC::Coord, AscendC::Layout, AscendC::Shape, AscendC::Stride;
using AscendC::Crd2Idx, AscendC::MakeCoord, AscendC::MakeLayout, AscendC::MakeShape, AscendC::MakeStride;

using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _3 = Std::Int<3>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;
using _512 = Std::Int<512>;
inline constexpr Std::ignore_t _;

template <typename T>
inline constexpr size_t C0_ELEMENT = 256 / lower_::kBits<T>;

template <typename T, typename C0>
struct LayoutTrait {
  static constexpr C0 C0_ELEMENT{};
};
template <typename T = uint16_t, size_t C0 = C0_ELEMENT<T>>
using LayoutTraitDefault = LayoutTrait<T, Std::Int<C0>>;

}  // namespace AscendC::Te

namespace ascsim::lowering::te {

using AscendC::MakeShape;
using AscendC::Std::Int;

// A trait may be a constant, a struct with C0_ELEMENT, or an element type.
template <typename Trait, typename = void>
inline constexpr size_t kC0 = AscendC::Te::C0_ELEMENT<Trait>;
template <typename Trait>
inline constexpr size_t kC0<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = Trait::C0_ELEMENT;
template <typename Number, Number kValue>
inline constexpr size_t kC0<std::integral_constant<Number, kValue>> = kValue;

constexpr int64_t pieces(int64_t length, int64_t unit) { return (length + unit - 1) / unit; }

// A matrix of fractals of kRows x kColumns, each dense.
template <size_t kRows, size_t kColumns, bool kRowsInside, bool kRowsOutside>
constexpr auto fractals(int64_t rows, int64_t columns) {
  constexpr size_t kFractal = kRows * kColumns;
  const int64_t down = pieces(rows, kRows), across = pieces(columns, kColumns);
  const auto shape = MakeShape(MakeShape(Int<kRows>(), down), MakeShape(Int<kColumns>(), across));
  const Int<kFractal == 1 ? 0 : kRowsInside ? kColumns : 1> row;
  const Int<kFractal == 1 ? 0 : kRowsInside ? 1 : kRows> column;
  if constexpr (kRowsOutside) {
    return MakeShape(shape, MakeShape(MakeShape(row, across * int64_t{kFractal}), MakeShape(column, Int<kFractal>())));
  } else {
    return MakeShape(shape, MakeShape(MakeShape(row, Int<kFractal>()), MakeShape(column, down * int64_t{kFractal})));
  }
}

// Dense, in the order of the pattern's name.
struct ImagePattern {
  template <size_t, typename... Lengths>
  static constexpr auto make(Lengths... lengths) {
    const auto shape = MakeShape(lengths...);
    return MakeShape(shape, nested::dense_strides(shape));
  }
};

template <typename Layout>
struct InfoOf;
template <typename Shape, typename Stride, typename Given>
struct InfoOf<AscendC::Layout<Shape, Stride, Given>> {
  using Info = Given;
};

// A layout of the same pattern.
template <typename Original, typename Shape, typename Stride>
constexpr auto like(const Shape& shape, const Stride& stride) {
  return AscendC::Layout<Shape, Stride, typename InfoOf<Original>::Info>(shape, stride);
}

// What is left of `shape` from `coord` on, and at most `wanted`. Fractals stay whole.
template <typename Shape, typename Coord, typename Wanted>
constexpr auto sliced(const Shape& shape, const Coord& coord, const Wanted& wanted) {
  using nested::get;
  if constexpr (nested::is_tuple_v<Coord>) {
    return nested::with_indices<Shape>([&](auto... i) {
      return MakeShape(sliced(get<i.value>(shape), get<i.value>(coord), get<i.value>(wanted))...);
    });
  } else {
    const int64_t length = AscendC::Std::min(nested::size(wanted), nested::size(shape) - static_cast<int64_t>(coord));
    if constexpr (nested::is_tuple_v<Shape>) {
      return MakeShape(get<0>(shape), pieces(length, get<0>(shape)));
    } else {
      return length;
    }
  }
}

template <typename T>
inline constexpr bool kMayBeOne = std::is_integral_v<T> || std::is_same_v<T, Int<1>>;

template <typename... As, typename... Bs>
constexpr auto operator+(const nested::tuple<As...>& a, const nested::tuple<Bs...>& b) {
  return nested::with_indices<nested::tuple<As...>>([&](auto... i) {
    return nested::with_indices<nested::tuple<Bs...>>(
        [&](auto... j) { return MakeShape(nested::get<i.value>(a)..., nested::get<j.value>(b)...); });
  });
}

// `values` without the dimensions of `Shape` that `Marks` marks with _1. A lone tuple that is left takes its parent's
// place.
template <typename Shape, typename Marks, typename Values>
constexpr auto squeezed(const Values& values) {
  const auto keep = [&](auto i) {
    using Length = std::tuple_element_t<i.value, Shape>;
    using Mark = std::tuple_element_t<i.value, Marks>;
    if constexpr (nested::is_tuple_v<Mark>) {
      return MakeShape(squeezed<Length, Mark>(nested::get<i.value>(values)));
    } else if constexpr (std::is_same_v<Mark, Int<1>> && kMayBeOne<Length>) {
      return nested::tuple<>();
    } else {
      return nested::tuple<std::tuple_element_t<i.value, Values>>(nested::get<i.value>(values));
    }
  };
  const auto kept = nested::with_indices<Shape>([&](auto... i) { return (nested::tuple<>() + ... + keep(i)); });
  using Kept = std::remove_const_t<decltype(kept)>;
  if constexpr (nested::kRank<Kept> == 1 && nested::kDepth < Kept >> 1) {
    return nested::get<0>(kept);
  } else {
    return kept;
  }
}

}  // namespace ascsim::lowering::te

namespace AscendC::Te {

// Each pattern makes a shape and its strides.
#define ASCSIM_TE_PATTERN(Name, ...)                            \
  struct Name {                                                 \
    template <size_t kC0>                                       \
    static constexpr auto make(int64_t rows, int64_t columns) { \
      return __VA_ARGS__;                                       \
    }                                                           \
  }
ASCSIM_TE_PATTERN(NZLayoutPtn, lower_::te::fractals<16, kC0, true, false>(rows, columns));
ASCSIM_TE_PATTERN(ZZLayoutPtn, lower_::te::fractals<16, kC0, true, true>(rows, columns));
ASCSIM_TE_PATTERN(ZNLayoutPtn, lower_::te::fractals<kC0, 16, false, true>(rows, columns));
ASCSIM_TE_PATTERN(NNLayoutPtn, lower_::te::fractals<kC0, 16, false, false>(rows, columns));
ASCSIM_TE_PATTERN(NDExtLayoutPtn, lower_::te::fractals<1, 1, true, true>(rows, columns));
ASCSIM_TE_PATTERN(DNExtLayoutPtn, lower_::te::fractals<1, 1, false, false>(rows, columns));
ASCSIM_TE_PATTERN(NDLayoutPtn, Std::make_tuple(MakeShape(rows, columns), MakeStride(columns, _1())));
ASCSIM_TE_PATTERN(DNLayoutPtn, Std::make_tuple(MakeShape(rows, columns), MakeStride(_1(), rows)));
// The scales of the MX formats go in pairs along k.
ASCSIM_TE_PATTERN(ScaleANDLayoutPtn, NDExtLayoutPtn::make<kC0>(rows, columns));
ASCSIM_TE_PATTERN(ScaleBDNLayoutPtn, DNExtLayoutPtn::make<kC0>(rows, columns));
ASCSIM_TE_PATTERN(ScaleADNLayoutPtn, Std::make_tuple(MakeShape(MakeShape(_1(), rows), MakeShape(_2(), columns / 2)),
                                                     MakeStride(MakeStride(_0(), _2()), MakeStride(_1(), 2 * rows))));
ASCSIM_TE_PATTERN(ScaleBNDLayoutPtn,
                  Std::make_tuple(MakeShape(MakeShape(_2(), rows / 2), MakeShape(_1(), columns)),
                                  MakeStride(MakeStride(_1(), 2 * columns), MakeStride(_0(), _2()))));
#undef ASCSIM_TE_PATTERN
struct NCHWLayoutPtn : lower_::te::ImagePattern {};
struct NHWCLayoutPtn : lower_::te::ImagePattern {};
struct NC1HWC0LayoutPtn : lower_::te::ImagePattern {};

template <typename LayoutPattern, typename TraitType, typename ShapeType, typename StrideType>
constexpr auto MakePatternLayout(const ShapeType& shape, const StrideType& stride) {
  using Trait = LayoutTrait<Std::ignore_t, Std::Int<lower_::te::kC0<TraitType>>>;
  return Layout<ShapeType, StrideType, Std::tuple<LayoutPattern, Trait>>(shape, stride);
}

template <typename LayoutPattern, typename TraitType = LayoutTraitDefault<>, typename First, typename... Rest>
constexpr auto MakeFrameLayout(const First& first, const Rest&... rest) {
  constexpr size_t kC0 = lower_::te::kC0<TraitType>;
  if constexpr (sizeof...(Rest) == 2) {
    const auto matrix = MakeFrameLayout<LayoutPattern, TraitType>(rest...);
    return MakePatternLayout<LayoutPattern, TraitType>(MakeShape(static_cast<int64_t>(first), matrix.Shape()),
                                                       MakeStride(matrix.Size(), matrix.Stride()));
  } else {
    const auto parts = LayoutPattern::template make<kC0>(static_cast<int64_t>(first), static_cast<int64_t>(rest)...);
    return MakePatternLayout<LayoutPattern, TraitType>(Std::get<0>(parts), Std::get<1>(parts));
  }
}
template <typename LayoutPattern, size_t C0, typename... Args>
constexpr auto MakeFrameLayout(const Args&... args) {
  return MakeFrameLayout<LayoutPattern, Std::Int<C0>>(args...);
}

template <typename LayoutPattern, typename TraitType = LayoutTraitDefault<>>
struct FrameLayoutFormat {
  template <typename... Args>
  constexpr auto operator()(const Args&... args) const {
    return MakeFrameLayout<LayoutPattern, TraitType>(args...);
  }
};

template <typename T>
struct GetPattern {
  using type = Std::ignore_t;
};
template <typename ShapeType, typename StrideType, typename LayoutPattern, typename TraitType>
struct GetPattern<Layout<ShapeType, StrideType, Std::tuple<LayoutPattern, TraitType>>> {
  using type = LayoutPattern;
};
template <typename Rows, typename Columns, typename Down, typename Across>
struct GetPattern<Layout<Shape<Rows, Columns>, Stride<Down, Across>>> {
  using type = Std::conditional_t<Std::is_same_v<Across, _1>, NDLayoutPtn,
                                  Std::conditional_t<Std::is_same_v<Down, _1>, DNLayoutPtn, Std::ignore_t>>;
};
template <typename T>
using GetLayoutPattern = typename GetPattern<Std::remove_cvref_t<T>>::type;

template <size_t... Is, typename... Ts>
constexpr auto Get(const Std::tuple<Ts...>& t) {
  return lower_::nested::descend<Is...>(t);
}
template <size_t... Is, typename... Parts>
constexpr auto Get(const Layout<Parts...>& layout) {
  return MakeLayout(Get<Is...>(layout.Shape()), Get<Is...>(layout.Stride()));
}
template <size_t... Is, typename... Parts>
constexpr auto Select(const Layout<Parts...>& layout) {
  return MakeLayout(MakeShape(layout.template Shape<Is>()...), MakeStride(layout.template Stride<Is>()...));
}

#define ASCSIM_TE_QUERY(Name)                           \
  template <size_t... Is, typename... Parts>            \
  constexpr auto Name(const Layout<Parts...>& layout) { \
    return layout.template Name<Is...>();               \
  }
ASCSIM_TE_QUERY(GetShape)
ASCSIM_TE_QUERY(GetStride)
ASCSIM_TE_QUERY(Rank)
ASCSIM_TE_QUERY(Size)
ASCSIM_TE_QUERY(Capacity)
#undef ASCSIM_TE_QUERY

template <size_t... Is, typename... Parts>
constexpr int64_t Coshape(const Layout<Parts...>& layout) {
  int64_t end = 1;
  lower_::nested::for_each_dimension(GetShape<Is...>(layout), GetStride<Is...>(layout),
                                     [&](int64_t length, int64_t step) { end += (length - 1) * step; });
  return end;
}
template <size_t... Is, typename... Parts>
constexpr int64_t Cosize(const Layout<Parts...>& layout) {
  return Coshape<Is...>(layout);
}

template <typename Pattern, typename ShapeType, typename... Parts>
constexpr auto Squeeze(const Layout<ShapeType, Parts...>& x, const Pattern& /*pattern*/) {
  return lower_::te::like<Layout<ShapeType, Parts...>>(lower_::te::squeezed<ShapeType, Pattern>(x.Shape()),
                                                       lower_::te::squeezed<ShapeType, Pattern>(x.Stride()));
}
template <size_t... SqueezeDims, typename ShapeType, typename... Parts>
constexpr auto Squeeze(const Layout<ShapeType, Parts...>& x) {
  constexpr size_t kChosen = (size_t{0} | ... | (size_t{1} << SqueezeDims));
  return Squeeze(x, lower_::nested::with_indices<ShapeType>(
                        [](auto... i) { return MakeCoord(Std::Int<(kChosen >> i.value) % 2>()...); }));
}

}  // namespace AscendC::Te
