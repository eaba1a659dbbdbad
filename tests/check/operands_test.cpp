// The rules that need to know an operator's inputs and outputs.
#include "sim/isa/operands.h"

#include "sim/isa/poison.h"
#include "support/kernel_test.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;
using isa::Rule;

std::span<uint8_t> span_of(const GlobalTensor<float>& tensor, size_t count) {
  return {tensor.address().ptr, count * sizeof(float)};
}

void store_ones(const GlobalTensor<float>& to, uint32_t count) {
  const LocalTensor<float> ones(TPosition::VECCALC, 0, count);
  Duplicate(ones, 1.0F, static_cast<int32_t>(count));
  PipeBarrier<PIPE_ALL>();
  DataCopy(to, ones, count);
}
constexpr int kStoreLine = __LINE__ - 2;

TEST(Operands, AStoreToAnInputIsFoundAtAnySizeByAnyMeans) {
  for (const bool checks : {true, false}) {
    Chip chip("Ascend910B1", {.checks = checks});
    for (const size_t count : {64, 100'000}) {
      // The input lies amid other memory, which is the kernel's to write.
      const auto memory = chip.input(std::vector<float>(count + 16));
      const isa::Operands operands = {{{"x", span_of(memory[8], count)}}, {}, {}};
      for (const size_t at : {size_t{0}, size_t{8}, count / 2, count, count + 8}) {
        for (const bool raw : {false, true}) {
          chip.device().fill(memory.address().ptr, 0, memory.GetSize() * sizeof(float));
          const Result result = chip.run([&] { raw ? void(*memory.GetPhyAddr(at) = 1) : store_ones(memory[at], 8); }, 1,
                                         {.raw_global_stores = raw}, &operands);
          EXPECT_EQ(chip.read(memory)[at], 1);
          const bool inside = at >= 8 && at < count + 8;
          ASSERT_EQ(result.findings.size(), inside) << result;
          EXPECT_TRUE(result.completed && result.has_error(Rule::input_modified) == inside) << result;
          if (inside && !raw && checks) {
            EXPECT_EQ(result.findings[0].location.line, kStoreLine);
          }
        }
      }
    }
  }
}

isa::Operands with_output(const GlobalTensor<float>& y, bool preset = false) {
  return {{},
          {{"y", [y] { return span_of(y, y.GetSize()); }, preset, sizeof(float),
            [](uint64_t offset) { return std::to_string(offset / sizeof(float)); }}},
          {}};
}

TEST(Operands, EarlierValuesAreNoResultUnlessTheOutputIsPreset) {
  Chip chip;
  const auto y = chip.input(std::vector<float>(64));
  const isa::Operands plain = with_output(y), preset = with_output(y, true);
  EXPECT_CLEAN(chip.run([&] { store_ones(y, 64); }, 1, {}, &plain));
  EXPECT_FINDING(unwritten_output, chip.run([&] { store_ones(y, 56); }, 1, {}, &plain));
  EXPECT_CLEAN(chip.run([&] { store_ones(y, 56); }, 1, {}, &preset));
  EXPECT_CLEAN(chip.run(
      [&] {
        for (int i = 0; i < 64; ++i) y(i) = 1;
      },
      1, {}, &plain));
}

TEST(Operands, PoisonShowsWhatARawPointerLeftOut) {
  Chip chip;
  const auto run = [&](const std::function<void(const GlobalTensor<float>&)>& kernel) {
    const auto y = chip.output<float>(64);
    isa::Operands operands = with_output(y);
    isa::fill_with_poison(operands.poisoned.emplace_back(span_of(y, 64)));
    return chip.run([&] { kernel(y); }, 1, {.raw_global_stores = true}, &operands);
  };
  const auto add_to = [](const GlobalTensor<float>& y) {
    SetAtomicAdd<float>();
    store_ones(y, 64);
    SetAtomicNone();
  };
  EXPECT_CLEAN(run([](auto& y) { std::fill_n(y.GetPhyAddr(), 64, 0.0F); }));
  EXPECT_FINDING(unwritten_output, run([](auto& y) { std::fill_n(y.GetPhyAddr(), 63, 0.0F); }));
  EXPECT_FINDING(uninitialized_read, run(add_to));
  EXPECT_CLEAN(run([&](auto& y) {
    std::fill_n(y.GetPhyAddr(), 64, 0.0F);
    add_to(y);
  }));
}

}  // namespace
}  // namespace ascsim::testing
