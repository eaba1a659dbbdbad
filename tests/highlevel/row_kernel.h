// Runs a high-level API with checks on and automatic synchronisation off, against a reference in double.
#pragma once

#include <cmath>
#include <random>

#include "ascsim/host/tiling/row_tilings.h"
#include "support/kernel_test.h"

namespace ascsim::testing {

using Reals = std::vector<double>;

// The stated error: this much of the expected value, plus this much of 1.
template <typename T>
inline constexpr double kError = std::is_same_v<T, float>        ? 1e-5
                                 : std::is_same_v<T, half>       ? 1e-3
                                 : std::is_same_v<T, bfloat16_t> ? 8e-3
                                                                 : 0;

// Buffers of exactly the size asked for, so that the checker sees any overrun.
class Buffers {
 public:
  // Values that T holds exactly.
  template <typename T>
  Reals random(size_t count, double low = -2, double high = 2) {
    Reals values(count);
    for (double& value : values) value = static_cast<T>(low + (high - low) * 0x1p-32 * static_cast<double>(random_()));
    return values;
  }
  template <typename T>
  AscendC::LocalTensor<T> empty(size_t count) {
    return memory_.Alloc<T>(count);
  }
  // Rows of `columns` values, each `copies` times, padded to `pitch` with elements that nothing has written.
  template <typename T>
  AscendC::LocalTensor<T> holding(const Reals& values, size_t columns = 0, size_t pitch = 0, size_t copies = 1) {
    if (columns == 0) columns = pitch = values.size();
    const AscendC::LocalTensor<T> tensor = empty<T>(values.size() / columns * pitch);
    for (size_t i = 0; i < values.size() * copies; ++i) {
      tensor.SetValue(i / (columns * copies) * pitch + i % (columns * copies), static_cast<T>(values[i / copies]));
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    return tensor;
  }
  // A block of copies for each value.
  template <typename T>
  AscendC::LocalTensor<T> blocks(const Reals& values) {
    return holding<T>(values, 1, 32 / sizeof(T), 32 / sizeof(T));
  }

 private:
  AscendC::LocalMemAllocator<> memory_;
  std::mt19937 random_{1};
};

template <typename T>
::testing::AssertionResult holds(const AscendC::LocalTensor<T>& tensor, const Reals& expected, size_t columns = 1,
                                 size_t pitch = 1, double error = kError<T>) {
  AscendC::PipeBarrier<PIPE_ALL>();
  for (size_t i = 0; i < expected.size(); ++i) {
    const double actual = tensor.GetValue(i / columns * pitch + i % columns), wanted = expected[i];
    if (actual == wanted || (std::isnan(actual) && std::isnan(wanted))) continue;
    if (std::isfinite(wanted) && std::abs(actual - wanted) <= error * (1 + std::abs(wanted))) continue;
    return ::testing::AssertionFailure() << "element " << i << " is " << actual << ", not " << wanted;
  }
  return ::testing::AssertionSuccess();
}

template <typename T>
::testing::AssertionResult holds_blocks(const AscendC::LocalTensor<T>& tensor, const Reals& expected) {
  Reals copies;
  for (const double value : expected) copies.insert(copies.end(), 32 / sizeof(T), value);
  return holds(tensor, copies);
}

template <typename Value>
Reals table(size_t rows, size_t columns, Value&& value) {
  Reals values;
  for (size_t i = 0; i < rows * columns; ++i) values.push_back(value(i / columns, i % columns));
  return values;
}

template <typename Term>
Reals row_sums(size_t rows, size_t columns, Term&& term) {
  Reals sums(rows);
  for (size_t i = 0; i < rows * columns; ++i) sums[i / columns] += term(i / columns, i % columns);
  return sums;
}

template <typename T>
uint32_t padded(uint32_t columns) {
  return isa::round_up(columns, 32 / sizeof(T));
}

inline ge::Shape shape_of(const std::vector<int64_t>& dims) { return ge::Shape(dims); }

inline Result run_rows(const std::function<void(Buffers&)>& kernel, const char* soc = "Ascend910B1") {
  return Chip(soc).run(
      [&] {
        Buffers buffers;
        kernel(buffers);
      },
      1, isa::Kernel{.name = "kernel", .auto_sync = false});
}

// One case of an API: a shape, and whether it gets the least scratch or the most.
struct RowCase {
  uint32_t rows, columns;
  bool tight;

  uint32_t max = 0, min = 0;  // For the size function to set.
  AscendC::LocalTensor<uint8_t> scratch(Buffers& buffers) const { return buffers.empty<uint8_t>(tight ? min : max); }
};

// Tall and wide, ragged and whole, and on either side of a repeat.
inline void for_each_case(void (*kernel)(Buffers&, RowCase)) {
  for (const RowCase& shape : {RowCase{1, 1, true}, RowCase{19, 5, false}, RowCase{9, 64, true},
                               RowCase{11, 150, false}, RowCase{2, 291, true}, RowCase{2, 320, false}}) {
    SCOPED_TRACE(std::to_string(shape.rows) + " x " + std::to_string(shape.columns));
    EXPECT_CLEAN(run_rows([&](Buffers& buffers) { kernel(buffers, shape); }));
  }
}

}  // namespace ascsim::testing
