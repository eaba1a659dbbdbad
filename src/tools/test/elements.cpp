#include "tools/test/elements.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cmath>
#include <limits>

#include "ascsim/base/small_floats.h"

namespace ascsim::test {
namespace {

// Calls visitor(T{}) with the C++ type of a scalar, and returns that scalar's dtype.
template <typename Visitor>
ge::DataType visit_scalar(ge::DataType dtype, Visitor&& visitor) {
  switch (dtype) {
    case ge::DT_FLOAT16:
    case ge::DT_COMPLEX32:
      return visitor(half{}), ge::DT_FLOAT16;
    case ge::DT_BF16:
      return visitor(bfloat16_t{}), dtype;
    case ge::DT_FLOAT8_E5M2:
      return visitor(SmallFloat<SmallFormat::e5m2>{}), dtype;
    case ge::DT_FLOAT8_E4M3FN:
      return visitor(SmallFloat<SmallFormat::e4m3>{}), dtype;
    case ge::DT_FLOAT:
    case ge::DT_COMPLEX64:
      return visitor(float{}), ge::DT_FLOAT;
    case ge::DT_DOUBLE:
    case ge::DT_COMPLEX128:
      return visitor(double{}), ge::DT_DOUBLE;
    case ge::DT_INT8:
    case ge::DT_QINT8:
      return visitor(int8_t{}), ge::DT_INT8;
    case ge::DT_INT16:
    case ge::DT_QINT16:
      return visitor(int16_t{}), ge::DT_INT16;
    case ge::DT_INT32:
    case ge::DT_QINT32:
      return visitor(int32_t{}), ge::DT_INT32;
    case ge::DT_INT64:
      return visitor(int64_t{}), dtype;
    case ge::DT_UINT16:
    case ge::DT_QUINT16:
      return visitor(uint16_t{}), ge::DT_UINT16;
    case ge::DT_UINT32:
      return visitor(uint32_t{}), dtype;
    case ge::DT_UINT64:
      return visitor(uint64_t{}), dtype;
    default:
      return visitor(uint8_t{}), dtype == ge::DT_BOOL ? dtype : ge::DT_UINT8;
  }
}

template <typename T>
T narrowed(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    if (!(value > static_cast<double>(Limits::min()))) return Limits::min();
    const auto truncated = static_cast<T>(value);
    return truncated - (static_cast<double>(truncated) > value);
  } else if constexpr (std::is_same_v<T, double>) {
    return value;
  } else {
    return static_cast<float>(value);
  }
}

}  // namespace

void HostCall::allocate(op::Tensor& tensor, bool shared) {
  const uint64_t bytes = std::max<uint64_t>(tensor.bytes(), 1);
  void* const data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | (shared ? MAP_SHARED : MAP_PRIVATE), -1, 0);
  if (data == MAP_FAILED) throw Error(fmt::format("out of memory for a tensor of {} bytes", bytes));
  madvise(data, bytes, MADV_HUGEPAGE);
  memory_.emplace_back(data, [bytes](void* mapping) { munmap(mapping, bytes); });
  tensor.data = data;
}

Scalars::Scalars(const op::Tensor& tensor) : data_(static_cast<uint8_t*>(tensor.data)) {
  dtype_ = visit_scalar(tensor.dtype, [&](auto scalar) { size_ = sizeof(scalar); });
  count_ = tensor.bytes() / size_;
}

bool Scalars::is_float() const {
  bool is_integer = false;
  visit_scalar(dtype_, [&]<typename T>(T) { is_integer = std::is_integral_v<T>; });
  return !is_integer;
}

bool Scalars::is_signed() const {
  bool is_unsigned = false;
  visit_scalar(dtype_, [&]<typename T>(T) { is_unsigned = std::is_unsigned_v<T>; });
  return !is_unsigned;
}

void Scalars::read(uint64_t first, std::span<double> values) const {
  visit_scalar(dtype_, [&]<typename T>(T) {
    const T* const source = reinterpret_cast<const T*>(at(first));
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(source[i]);
  });
}

void Scalars::write(uint64_t first, std::span<const double> values) const {
  visit_scalar(dtype_, [&]<typename T>(T) {
    T* const target = reinterpret_cast<T*>(at(first));
    for (size_t i = 0; i < values.size(); ++i) target[i] = narrowed<T>(values[i]);
  });
}

std::string Scalars::text(uint64_t index) const {
  std::string text;
  visit_scalar(dtype_, [&]<typename T>(T) {
    const T value = *reinterpret_cast<const T*>(at(index));
    if constexpr (std::is_arithmetic_v<T>) {
      text = fmt::format("{}", +value);
    } else {
      text = fmt::format("{:.5}", static_cast<float>(value));
    }
  });
  return text;
}

int64_t elements_of(const std::vector<std::vector<op::Tensor>>& side) {
  int64_t elements = 0;
  for (const auto& tensors : side) {
    for (const op::Tensor& tensor : tensors) elements += tensor.elements();
  }
  return elements;
}

std::string to_text(const op::Shape& shape) { return fmt::format("{}", fmt::join(shape, ",")); }

}  // namespace ascsim::test
