// A tensor of the tensor API as the library sees it: numbers, with no trace of its layout's type.
#pragma once

#include "ascsim/api/cube/load_params.h"
#include "ascsim/api/cube/operand.h"
#include "ascsim/api/tensor/tensors.h"

namespace ascsim::lowering::te {

// Strides count elements.
struct Axis {
  int64_t inner, outer, inner_stride, outer_stride;

  int64_t size() const { return inner * outer; }
};

struct View {
  CubeOperand data;
  Axis rows, columns;
  int64_t batches = 1, batch_stride = 0;
  // An image is a matrix with a row for each pixel, whose lines need not follow each other.
  int64_t lines = 0, line_stride = 0;
};

template <typename Shape, typename Stride>
Axis axis_of(const Shape& shape, const Stride& stride) {
  const auto number = [](const auto& value) { return static_cast<int64_t>(value); };
  if constexpr (nested::is_tuple_v<Shape>) {
    using nested::get;
    return {number(get<0>(shape)), number(get<1>(shape)), number(get<0>(stride)), number(get<1>(stride))};
  } else {
    return {1, number(shape), 0, number(stride)};
  }
}

template <typename Shape, typename Stride>
View matrix_view(const CubeOperand& data, const Shape& shape, const Stride& stride) {
  using nested::get;
  static_assert(nested::kRank<Shape> == 2, "Copy and Mmad take a matrix, a batch of matrices, or an image");
  if constexpr (!nested::is_tuple_v<decltype(get<0>(shape))> && nested::is_tuple_v<decltype(get<1>(shape))>) {
    View view = matrix_view(data, get<1>(shape), get<1>(stride));
    view.batches = static_cast<int64_t>(get<0>(shape));
    view.batch_stride = static_cast<int64_t>(get<0>(stride));
    return view;
  } else {
    return {data, axis_of(get<0>(shape), get<0>(stride)), axis_of(get<1>(shape), get<1>(stride))};
  }
}

template <typename Attribute>
View view_of(const AscendC::Te::BaseTensor<Attribute>& tensor) {
  using namespace AscendC::Te;
  using T = typename BaseTensor<Attribute>::valueType;
  using Pattern = GetLayoutPattern<decltype(tensor.Layout())>;
  const CubeOperand data(address_of(tensor.Data().Get()), kDType<T>, kBits<T>);
  const auto& layout = tensor.Layout();
  if constexpr (std::is_base_of_v<ImagePattern, Pattern>) {
    constexpr bool kChannelsLast = std::is_same_v<Pattern, NHWCLayoutPtn>;
    const auto dimension = [&](auto i) { return axis_of(GetShape<i.value>(layout), GetStride<i.value>(layout)); };
    const Axis images = dimension(_0()), height = dimension(Int < kChannelsLast ? 1 : 2 > ());
    Axis pixels = dimension(Int < kChannelsLast ? 2 : 3 > ()), channels = dimension(Int < kChannelsLast ? 3 : 1 > ());
    pixels.outer *= height.outer;
    if constexpr (std::is_same_v<Pattern, NC1HWC0LayoutPtn>) {
      channels.inner = dimension(_4()).outer;
      channels.inner_stride = 1;
      pixels.inner_stride = pixels.outer_stride;
    }
    return {data, pixels, channels, images.outer, images.outer_stride, height.outer, height.outer_stride};
  } else {
    return matrix_view(data, layout.Shape(), layout.Stride());
  }
}

// How a result leaves L0C.
struct Drain {
  bool relu = false, split = false;
  uint8_t halves = 0, unit_flag = 0;
  bool sub_block = false;
  const uint64_t* word = nullptr;
  const View* words = nullptr;
};

// The path is that of the two memories. Each dimension is the smaller of the two views'.
void copy(const View& dst, const View& src, const Drain& drain, Site site);
void unfold(const View& dst, const View& src, const uint8_t* pads, uint32_t pad_pattern, const FilterFields& filter,
            WindowFields window, Site site);
// Stops the kernel unless the views lie where the operation says.
void expect_path(const char* operation, isa::Space to, isa::Space from, const View& dst, const View& src, Site site);

}  // namespace ascsim::lowering::te
