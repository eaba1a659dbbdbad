#include "tools/test/compare.h"
#include "tools/test/spread.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace ascsim::test {
namespace {

constexpr uint64_t kChunk = 1024, kSampled = 4096;
// An element is ill-conditioned if rounding alone may move it by this share of its size.
constexpr double kIllConditioned = 0.1;

struct Precision {
  double tolerance = 0;
  double at_one = 0;    // The error of a good approximation, or of a few roundings, near 1.
  double smallest = 0;  // Below this, results are subnormal or too coarse to compare.
};

Precision precision_of(ge::DataType dtype) {
  switch (dtype) {
    case ge::DT_FLOAT16:
      return {1e-3, 4e-3, 0x1p-23};
    case ge::DT_BF16:
      return {8e-3, 3e-2, 0x1p-126};
    case ge::DT_FLOAT8_E4M3FN:
      return {0x1p-3, 0x1p-3, 0x1p-9};
    case ge::DT_FLOAT8_E5M2:
      return {0x1p-2, 0x1p-2, 0x1p-16};
    case ge::DT_FLOAT:
      return {1e-4, 1e-5, 0x1p-126};
    case ge::DT_DOUBLE:
      return {1e-9, 1e-14, 0x1p-1022};
    default:
      return {};
  }
}

// All the values, or some thousands at a prime stride, which falls in with no row's length.
std::vector<double> sample_of(const op::Tensor& tensor) {
  const Scalars scalars(tensor);
  std::vector<double> sample(std::min(scalars.count(), kSampled));
  for (uint64_t i = 0; i < sample.size(); ++i)
    scalars.read(scalars.count() <= kSampled ? i : i * 2'654'435'761 % scalars.count(), {&sample[i], 1});
  return sample;
}

// The rule for the elements of one output.
class Judge {
 public:
  Judge(const op::Tensor& expected, const Tolerance& tolerance, const Leeway& leeway)
      : leeway_(leeway), is_float_(Scalars(expected).is_float()), size_(leeway.size) {
    const Precision precision = precision_of(Scalars(expected).dtype());
    if (size_ == 0 && is_float_) {
      Magnitudes magnitudes;
      magnitudes.add(expected);
      size_ = magnitudes.size();
    }
    relative_ = tolerance.relative.value_or(precision.tolerance);
    if (tolerance.absolute) {
      absolute_ = *tolerance.absolute * (leeway.far_from_one ? std::max(size_, 1.0) : 1);
    } else {
      const double least = leeway.rounding_at_one ? precision.at_one : precision.smallest;
      absolute_ = std::max(precision.tolerance * size_, least);
      below_one_ = precision.tolerance;
    }
  }

  // A double cannot tell all 64-bit integers apart.
  bool goes_by_bits() const { return !is_float_ && relative_ == 0 && absolute_ == 0; }
  double allowed(double wanted, double spread = 0) const {
    const double size = std::abs(wanted);
    // An element that stands out among small ones has a size of its own.
    const double absolute = std::max(absolute_, below_one_ * std::min(2 * size, 1.0));
    return std::isfinite(wanted) ? absolute + std::max(relative_ * size, spread) : 0;
  }
  bool is_close(double got, double wanted, double spread = 0) const {
    return std::abs(got - wanted) <= allowed(wanted, spread) || got == wanted ||
           (std::isnan(got) && std::isnan(wanted));
  }

  bool is_forgiven(uint64_t index, double got, double wanted) const {
    if (leeway_.saturates && !std::isfinite(wanted)) return true;
    if (leeway_.exact == nullptr) return false;
    const double exact = leeway_.exact[index], spread = leeway_.spread[index];
    if (!is_float_) return spread > 0 || (got == exact && exact != wanted);
    return std::isinf(spread) || spread > kIllConditioned * (std::abs(wanted) + size_) ||
           is_close(got, wanted, spread) || (relative_ > 0 && is_close(got, exact, spread));
  }

 private:
  const Leeway& leeway_;
  bool is_float_;
  double size_, relative_, absolute_, below_one_ = 0;
};

}  // namespace

void Magnitudes::add(const op::Tensor& tensor) {
  for (const double value : sample_of(tensor)) {
    if (std::isfinite(value) && value != 0) sample_.push_back(std::abs(value));
  }
}

double Magnitudes::size() {
  if (sample_.empty()) return 0;
  std::ranges::sort(sample_);
  return std::max(std::min(sample_[sample_.size() * 9 / 10], 1.0), sample_[(sample_.size() - 1) / 2]);
}

std::optional<Mismatch> compare(const op::Tensor& actual, const op::Tensor& expected, const Tolerance& tolerance,
                                const Leeway& leeway) {
  const Scalars ours(actual), theirs(expected);
  std::optional<Judge> judge;  // Most outputs never need one.
  Mismatch mismatch;
  mismatch.total = ours.count();
  Spread spread(actual.shape);
  double got[kChunk], wanted[kChunk];
  for (uint64_t first = 0; first < ours.count(); first += kChunk) {
    const uint64_t count = std::min(kChunk, ours.count() - first);
    if (std::memcmp(ours.at(first), theirs.at(first), count * ours.size()) == 0) continue;
    if (!judge) judge.emplace(expected, tolerance, leeway);
    ours.read(first, {got, count});
    theirs.read(first, {wanted, count});
    for (uint64_t i = 0; i < count; ++i) {
      const bool right = judge->goes_by_bits() ? std::memcmp(ours.at(first + i), theirs.at(first + i), ours.size()) == 0
                                               : judge->is_close(got[i], wanted[i]);
      if (right || judge->is_forgiven(first + i, got[i], wanted[i])) continue;
      const uint64_t element = (first + i) * actual.elements() / ours.count();
      spread.add(element, std::abs(got[i] - wanted[i]));
      if (mismatch.wrong++ > 0) continue;
      mismatch.first_byte = (first + i) * ours.size();
      mismatch.index = index_of(element, actual.shape);
      mismatch.actual = ours.text(first + i);
      mismatch.expected = theirs.text(first + i);
      mismatch.allowed = judge->allowed(wanted[i]);
    }
  }
  if (mismatch.wrong > 1) mismatch.spread = spread.text();
  return mismatch.wrong == 0 ? std::nullopt : std::optional(mismatch);
}

bool is_dull(const op::Tensor& expected) {
  const std::vector<double> sample = sample_of(expected);
  std::map<double, size_t> counts;
  size_t not_numbers = 0, commonest = 0;
  for (const double value : sample) {
    std::isnan(value) ? ++not_numbers : commonest = std::max(commonest, ++counts[value]);
  }
  return not_numbers * 100 > sample.size() * 60 || (sample.size() > 1 && commonest * 100 > sample.size() * 98);
}

}  // namespace ascsim::test
