#include "tools/test/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <numeric>

namespace ascsim::test {
namespace {

constexpr uint64_t kFilledAtOnce = 1024;

// SplitMix64, whose values are the same with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) { state_ = bits(); }

  // At least 0, and below 1.
  double next() { return static_cast<double>(static_cast<int64_t>(bits() >> 11)) * 0x1p-53; }

 private:
  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
  }

  uint64_t state_;
};

// A place in the range, from 0 to 1. Unbounded distributions are centred on it and clipped to it.
double draw(Distribution distribution, Random& random) {
  const double first = random.next();
  if (distribution == Distribution::uniform || distribution >= Distribution::relu) return first;
  const double second = random.next();
  double place = (first + second) / 2;
  if (distribution == Distribution::normal) {
    place = 0.5 + std::sqrt(-2 * std::log1p(-first)) * std::cos(2 * std::numbers::pi * second) / 6;
  } else if (distribution == Distribution::laplace) {
    place = 0.5 + (std::log1p(-first) - std::log1p(-second)) / 12;
  } else if (distribution == Distribution::beta) {  // The median of three is Beta(2, 2).
    place = std::clamp(random.next(), std::min(first, second), std::max(first, second));
  }
  return std::clamp(place, 0.0, 1 - 0x1p-40);
}

void activate(Distribution distribution, std::span<double> row) {
  if (distribution == Distribution::softmax) {
    const double top = *std::ranges::max_element(row);
    for (double& value : row) value = std::exp(value - top);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row) value /= sum;
  } else if (distribution == Distribution::relu) {
    for (double& value : row) value = std::max(value, 0.0);
  } else if (distribution == Distribution::sigmoid) {
    for (double& value : row) value = 1 / (1 + std::exp(-value));
  } else if (distribution == Distribution::tanh) {
    for (double& value : row) value = std::tanh(value);
  }
}

// Its low end is above its high end if the fill's range leaves nothing of the kind's.
ValueRange range_within(const Scalars& scalars, const InputValues& fill, ValueKind kind) {
  ValueRange range = range_of(kind, scalars).value_or(ValueRange{1, 0});
  if (fill.range && (kind == ValueKind::ordinary || kind == ValueKind::zeros)) {
    range = *fill.range;
  } else if (fill.range) {
    range = {std::max(range.low, fill.range->low), std::min(range.high, fill.range->high)};
  }
  if (scalars.is_float()) return range;
  if (!scalars.is_signed() || fill.no_negatives) range.low = std::max(range.low, 0.0);
  if (scalars.dtype() == ge::DT_BOOL) range = {std::min(std::floor(range.low), 1.0), std::min(range.high, 1.0)};
  return {std::ceil(range.low), std::floor(range.high)};
}

// The elements of one tensor, in order.
class Source {
 public:
  Source(const op::Tensor& tensor, const InputValues& fill, uint64_t seed)
      : fill_(fill), integer_(!Scalars(tensor).is_float()), random_(seed), own_place_(Random(~seed).next()) {
    const auto [low, high] = range_within(Scalars(tensor), fill, fill.kind);
    range_ = {low, std::max(low, high)};
    row_ = std::max<int64_t>(tensor.shape.size() > 1 ? tensor.shape.back() : std::min(tensor.elements(), kFlatRow), 1);
  }

  void fill(uint64_t first, std::span<double> values) {
    // For integers the top is excluded, because Scalars::write() rounds down.
    const double width = range_.high - range_.low + (integer_ ? 1 : 0);
    for (double& value : values) value = range_.low + width * draw(fill_.distribution, random_);
    activate(fill_.distribution, values);
    if (fill_.kind != ValueKind::ordinary) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = of_kind(first + i, values[i]);
    }
    if (fill_.no_zeros)
      std::ranges::replace_if(
          values, [](double value) { return std::floor(value) == 0; }, 1);
  }

 private:
  // What counts as a row in a tensor of one axis.
  static constexpr int64_t kFlatRow = 64;

  double of_kind(uint64_t index, double drawn) {
    switch (fill_.kind) {
      case ValueKind::zeros:
        return index / row_ % 3 == 0 ? 0 : drawn;
      case ValueKind::nan:
        return is_special(index) ? NAN : drawn;
      case ValueKind::infinite:
        return is_special(index) ? std::copysign(INFINITY, random_.next() - 0.5) : drawn;
      case ValueKind::ties:
        return random_.next() < 0.5 ? one_of({-1, 0, 1}) : within(integer_ ? drawn : std::floor(2 * drawn + 0.5) / 2);
      case ValueKind::extremes:
        return random_.next() < 0.5 ? one_of({range_.low, range_.low + 1, -1, 0, 1, range_.high - 1, range_.high})
                                    : drawn;
      default:
        return drawn;
    }
  }

  // A reduction needs rows with one special element and rows with none, and a binary operator needs them to meet.
  bool is_special(uint64_t index) {
    const uint64_t row = index / row_, column = index % row_;
    if (row % 4 == 3) return random_.next() < 1.0 / 3;
    const double place = row % 4 == 0 ? Random(row).next() : std::fmod(own_place_ + Random(row).next(), 1);
    return row % 4 != 1 && column == static_cast<uint64_t>(place * static_cast<double>(row_));
  }

  double within(double value) const { return std::clamp(value, range_.low, range_.high); }
  double one_of(std::initializer_list<double> values) {
    return within(values.begin()[static_cast<size_t>(random_.next() * static_cast<double>(values.size()))]);
  }

  const InputValues& fill_;
  bool integer_;
  Random random_;
  double own_place_;  // From 0 to 1: how far this tensor's special elements are from those of the others.
  ValueRange range_;
  uint64_t row_;  // Its length.
};

void read_file(const op::Tensor& tensor, const fs::path& path) {
  std::error_code error;
  const uint64_t bytes = fs::file_size(path, error);
  if (error) throw Error(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (bytes != tensor.bytes()) {
    throw Error(fmt::format("{} has {} bytes, and a {} tensor of shape [{}] has {}", path.string(), bytes,
                            name_of(tensor.dtype), to_text(tensor.shape), tensor.bytes()));
  }
  if (!std::ifstream(path, std::ios::binary)
           .read(static_cast<char*>(tensor.data), static_cast<std::streamsize>(bytes))) {
    throw Error(fmt::format("cannot read {}", path.string()));
  }
}

}  // namespace

bool can_vary(const op::Tensor& tensor, const InputValues& fill, ValueKind kind) {
  const Scalars scalars(tensor);
  // The bytes of a type that NumPy lacks are not its values.
  const bool opaque = !scalars.is_float() && scalars.dtype() != tensor.dtype;
  if (opaque || !fill.values.empty() || !fill.file.empty() || !range_of(kind, scalars)) return false;
  const ValueRange range = range_within(scalars, fill, kind);
  if (kind == ValueKind::zeros) return !fill.no_zeros && range.low <= 0 && range.high >= 0;
  if (fill.range && (!is_finite(kind) || kind == ValueKind::extremes)) return false;
  return range.low < range.high && (kind == ValueKind::ties || range != fill.range);
}

void fill_tensor(const op::Tensor& tensor, const InputValues& fill, uint64_t seed) {
  if (!fill.file.empty()) return read_file(tensor, fill.file);
  const Scalars scalars(tensor);
  const bool by_rows = fill.distribution == Distribution::softmax && !tensor.shape.empty();
  Source source(tensor, fill, seed);
  std::vector<double> chunk(by_rows ? tensor.shape.back() : kFilledAtOnce);
  for (uint64_t first = 0; first < scalars.count(); first += chunk.size()) {
    chunk.resize(std::min<uint64_t>(chunk.size(), scalars.count() - first));
    if (fill.values.empty()) {
      source.fill(first, chunk);
    } else {
      for (size_t i = 0; i < chunk.size(); ++i) chunk[i] = fill.values[(first + i) % fill.values.size()];
    }
    scalars.write(first, chunk);
  }
}

}  // namespace ascsim::test
