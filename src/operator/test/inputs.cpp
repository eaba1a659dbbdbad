#include "operator/test/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <numeric>

namespace ascsim::op {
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

// For integers the result's top is excluded, because Scalars::write() rounds down.
ValueRange range_to_draw(const Scalars& scalars, const std::optional<ValueRange>& wanted) {
  if (scalars.is_float()) return wanted.value_or(ValueRange{-2, 2});
  ValueRange range = wanted.value_or(scalars.is_signed() ? ValueRange{-50, 50} : ValueRange{0, 100});
  if (!scalars.is_signed()) range.low = std::max(range.low, 0.0);
  if (scalars.dtype() == ge::DT_BOOL) range = {std::min(std::floor(range.low), 1.0), std::min(range.high, 1.0)};
  const double low = std::ceil(range.low);
  return {low, std::max(std::floor(range.high), low) + 1};
}

void read_file(const Tensor& tensor, const std::filesystem::path& path) {
  std::error_code error;
  const uint64_t bytes = std::filesystem::file_size(path, error);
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

void fill_tensor(const Tensor& tensor, const Fill& fill, uint64_t seed) {
  if (!fill.file.empty()) return read_file(tensor, fill.file);
  const Scalars scalars(tensor);
  const auto [low, high] = range_to_draw(scalars, fill.range);
  const bool by_rows = fill.distribution == Distribution::softmax && !tensor.shape.empty();
  Random random(seed);
  std::vector<double> chunk(by_rows ? tensor.shape.back() : kFilledAtOnce);
  for (uint64_t first = 0; first < scalars.count(); first += chunk.size()) {
    chunk.resize(std::min<uint64_t>(chunk.size(), scalars.count() - first));
    if (fill.values.empty()) {
      for (double& value : chunk) value = low + (high - low) * draw(fill.distribution, random);
      activate(fill.distribution, chunk);
    } else {
      for (size_t i = 0; i < chunk.size(); ++i) chunk[i] = fill.values[(first + i) % fill.values.size()];
    }
    scalars.write(first, chunk);
  }
}

}  // namespace ascsim::op
