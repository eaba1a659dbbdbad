#include "operator/test/compare.h"

#include <cmath>
#include <cstring>

namespace ascsim::op {
namespace {

constexpr uint64_t kChunk = 1024;

double default_tolerance(ge::DataType dtype) {
  switch (dtype) {
    case ge::DT_FLOAT16:
      return 1e-3;
    case ge::DT_BF16:
      return 8e-3;
    case ge::DT_FLOAT:
      return 1e-4;
    case ge::DT_DOUBLE:
      return 1e-9;
    default:
      return 0;
  }
}

std::string index_of(uint64_t element, const Shape& shape) {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    index[axis] = static_cast<int64_t>(element % shape[axis]);
  return to_text(index);
}

}  // namespace

std::optional<Mismatch> compare(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  const Scalars ours(actual), theirs(expected);
  const double relative = tolerance.relative.value_or(default_tolerance(ours.dtype()));
  const double absolute = tolerance.absolute.value_or(default_tolerance(ours.dtype()));
  // A double cannot tell all 64-bit integers apart.
  const bool by_bits = !ours.is_float() && relative == 0 && absolute == 0;
  Mismatch mismatch;
  mismatch.total = ours.count();
  double got[kChunk], wanted[kChunk];
  for (uint64_t first = 0; first < ours.count(); first += kChunk) {
    const uint64_t count = std::min(kChunk, ours.count() - first);
    if (std::memcmp(ours.at(first), theirs.at(first), count * ours.size()) == 0) continue;
    ours.read(first, {got, count});
    theirs.read(first, {wanted, count});
    for (uint64_t i = 0; i < count; ++i) {
      const double allowed = std::isfinite(wanted[i]) ? absolute + relative * std::abs(wanted[i]) : 0;
      const bool right = by_bits ? std::memcmp(ours.at(first + i), theirs.at(first + i), ours.size()) == 0
                                 : std::abs(got[i] - wanted[i]) <= allowed || got[i] == wanted[i] ||
                                       (std::isnan(got[i]) && std::isnan(wanted[i]));
      if (right || mismatch.wrong++ > 0) continue;
      mismatch.first_byte = (first + i) * ours.size();
      mismatch.index = index_of((first + i) * actual.elements() / ours.count(), actual.shape);
      mismatch.actual = ours.text(first + i);
      mismatch.expected = theirs.text(first + i);
      mismatch.allowed = allowed;
    }
  }
  return mismatch.wrong == 0 ? std::nullopt : std::optional(mismatch);
}

}  // namespace ascsim::op
