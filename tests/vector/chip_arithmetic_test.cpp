// The arithmetic in which the chips differ from IEEE 754, and from each other.
#include "vector/estimates_twin.h"

namespace ascsim::testing::twin {
namespace {

using namespace AscendC;

template <typename T>
LocalTensor<T> tensor_of(uint32_t offset, const std::vector<float>& values) {
  const LocalTensor<T> result = tensor<T>(offset, values.size());
  for (size_t i = 0; i < values.size(); ++i) result.SetValue(i, values[i]);
  return result;
}

void on_chip(const char* soc, const std::function<void()>& body) {
  SCOPED_TRACE(soc);
  EXPECT_CLEAN(Chip(soc, {.threads = 1, .checks = false}).run(body));
}

TEST(Estimates, GiveTheValuesOnThePages) {
  for (const char* soc : {"Ascend910B1", "Ascend310B1", "Ascend310P3", "Ascend910A"}) {
    on_chip(soc, [] {
      const auto y = tensor<half>(0);
      const auto expect = [&](std::initializer_list<float> values) {
        uint32_t i = 0;
        for (const float value : values) EXPECT_EQ(y.GetValue(i++).bits, half(value).bits) << value;
      };
      Reciprocal(y, tensor_of<half>(512, {-7.152, -7.24, 1.771, -1.339, 4.473, 65504}), 6);
      expect({-0.1396, -0.1382, 0.5645, -0.748, 0.2231, 0x1p-16});
      Rsqrt(y, tensor_of<half>(512, {0.8335, 2.2, 2.672, 2.312, 5.36, 65504}), 6, 1, {1, 1, 8, 8});
      expect({1.094, 0.676, 0.6113, 0.6562, 0.4316, 0.003906});
    });
  }
}

template <typename T>
void expect_estimates(uint32_t count, uint64_t (*input)(uint32_t index)) {
  constexpr DType kType = lowering::kDType<T>;
  const auto y = tensor<T>(0, count), x = tensor<T>(0x10000, count);
  for (uint32_t i = 0; i < count; ++i) put(x.address().ptr, i, kType, input(i));
  for (const bool root : {false, true}) {
    std::vector<uint8_t> wanted(count * sizeof(T));
    for (uint32_t i = 0; i < count; ++i) {
      const Real value = value_of(input(i), kType);
      put(wanted.data(), i, kType, bits_of(root ? estimated_rsqrt(value) : estimated_reciprocal(value), kType));
    }
    on_every_target([&] {
      root ? Rsqrt(y, x, count) : Reciprocal(y, x, count);
      for (uint32_t i = 0; i < count; ++i) {
        ASSERT_EQ(get(unified_buffer(), i, kType), get(wanted.data(), i, kType)) << root << std::hex << input(i);
      }
    });
  }
}

TEST(Estimates, MatchTheTwinInEveryInterval) {
  on_chip("Ascend910B1", [] {
    expect_estimates<half>(0x10000 / 3, [](uint32_t i) { return uint64_t{3} * i; });
    expect_estimates<float>(12 * 512, [](uint32_t i) {
      constexpr uint64_t kSignsAndExponents[] = {0, 1, 2, 126, 127, 128, 253, 254, 255, 256, 383, 511};
      return kSignsAndExponents[i / 512] << 23 | i % 512 << 14 | i % 512 * 31;
    });
  });
}

TEST(Subnormals, AreZeroOnDav3510Alone) {
  for (const bool flushes : {false, true}) {
    on_chip(flushes ? "dav-3510" : "dav-2201", [=] {
      const auto y = tensor<float>(0), x = tensor_of<float>(512, {0x1p-140F, -100, 1});
      Sqrt(y, x, 1);
      EXPECT_EQ(y.GetValue(0), flushes ? 0 : 0x1p-70F);
      Exp(y, x, 2);
      EXPECT_EQ(y.GetValue(1) == 0, flushes);
      Reciprocal(y, x, 3);
      EXPECT_EQ(y.GetValue(2), flushes ? 1 : 511.0F / 512);
      Add(y, x, x, 1);
      EXPECT_EQ(y.GetValue(0), 0x1p-139F);
      const auto z = tensor<half>(0), a = tensor_of<half>(512, {-0x1p-10F, 0x1p-20F});
      Div(z, a, tensor_of<half>(1024, {64, 0x1p-10F}), 2);
      EXPECT_EQ(z.GetValue(0).bits, half(flushes ? -0.0F : -0x1p-16F).bits);
      EXPECT_EQ(z.GetValue(1), flushes ? 0 : 0x1p-10F);
      Ln(z, a, 2);
      EXPECT_EQ(std::isinf(z.GetValue(1)), flushes);
    });
  }
}

TEST(Saturation, IsTheOnlyModeOfTheOlderChips) {
  for (const auto& [soc, saturating] :
       {std::pair("Ascend310B1", true), std::pair("Ascend310P3", true), std::pair("Ascend910A", true),
        std::pair("Ascend910B1", false), std::pair("dav-3510", false)}) {
    on_chip(soc, [saturates = saturating] {
      const float largest = saturates ? 65504 : INFINITY;
      const auto y = tensor<half>(0), x = tensor_of<half>(512, {300, -300, INFINITY});
      Muls(y, x, 300, 2);
      EXPECT_EQ(y.GetValue(1), -largest);
      Exp(y, x, 2);
      EXPECT_EQ(y.GetValue(0), largest);
      Cast(y, tensor_of<float>(1024, {1e6}), RoundMode::CAST_NONE, 1);
      EXPECT_EQ(y.GetValue(0), largest);
      Sinh(y, x, 2);
      EXPECT_EQ(y.GetValue(1), -largest);
      // The product saturates before the sum.
      Duplicate(y, -65504, 1);
      MulAddDst(y, x, x, 1);
      EXPECT_EQ(y.GetValue(0), saturates ? 0 : INFINITY);
      WholeReduceMax(y, x, 3, 1, 1, 1, 8);
      EXPECT_EQ(y.GetValue(0), largest);
      // So does each repeat's maximum, before they are compared.
      const auto many = tensor<half>(2048);
      Duplicate(many, 1, 256);
      many.SetValue(0, NAN);
      ReduceMax(y, many, tensor<half>(4096), 256);
      EXPECT_EQ(y.GetValue(0).bits, saturates ? half(1).bits : 0x7fff);
      // Moves and floats keep their infinities.
      Duplicate(y, INFINITY, 1);
      EXPECT_EQ(y.GetValue(0), INFINITY);
      Muls(tensor<float>(0), tensor_of<float>(1024, {1e30}), 1e30F, 1);
      EXPECT_EQ(tensor<float>(0).GetValue(0), INFINITY);
    });
  }
}

TEST(Saturation, HoldsInAtomicSums) {
  for (const bool saturates : {false, true}) {
    Chip chip(saturates ? "Ascend310P3" : "Ascend910B1", {.checks = false});
    const auto total = chip.input(std::vector<half>(16, half(0)));
    const auto add = [&] {
      Duplicate(tensor<half>(0), 30000, 16);
      SetAtomicAdd<half>();
      DataCopy(total, tensor<half>(0), 16);
      SetAtomicNone();
    };
    EXPECT_CLEAN(chip.run(add, 4));
    EXPECT_EQ(chip.read(total)[15], saturates ? 65504 : INFINITY);
  }
}

TEST(Scratch, OfAReductionLosesItsContents) {
  on_chip("Ascend910B1", [] {
    const auto x = tensor<float>(0), work = tensor<float>(1024);
    Duplicate(x, 2, 256);
    Duplicate(work, 5, 16);
    ReduceMax(work, x, work, 256);
    EXPECT_EQ(work.GetValue(0), 2);
    EXPECT_TRUE(std::isnan(work.GetValue(7)));
    EXPECT_EQ(work.GetValue(8), 5);
  });
}

}  // namespace
}  // namespace ascsim::testing::twin
