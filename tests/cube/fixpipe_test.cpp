#include <algorithm>
#include <bit>
#include <cmath>

#include "cube/cube_kernel.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr uint16_t kRows = 70, kColumns = 304, kDepth = 8, kRoom = 80;

// A product in L0C, to be drained in different ways.
template <typename Sum, typename T>
struct Drained {
  explicit Drained(const char* soc = "Ascend910B1") : chip(soc) {}

  template <typename Out, typename Store>
  std::vector<Out> run(Store store, std::vector<Out> before = std::vector<Out>(kRows * kColumns)) {
    const auto a_gm = chip.input(a), b_gm = chip.input(b);
    const auto out = chip.input(before);
    EXPECT_CLEAN(chip.run(
        [&] {
          multiply<Sum>(a_gm, b_gm, shape_of(kRows, kColumns, kDepth)), store(out, memory<Sum>(TPosition::CO1)),
              finish_all();
        },
        1, kCubeCores));
    return chip.read(out);
  }

  template <typename Out, typename Convert>
  std::vector<Out> converted(Convert convert) const {
    std::vector<Out> result;
    for (size_t i = 0; i < sums.size(); ++i) result.push_back(convert(sums[i], i % kColumns));
    return result;
  }

  Chip chip;
  Random random{1};
  std::vector<T> a = random.values<T>(kRows * kDepth), b = random.values<T>(kColumns * kDepth);
  std::vector<Sum> sums = triple_loop<Sum>(a, b, kRows, kColumns, kDepth);
};

template <typename T>
std::vector<T> in_strips(const std::vector<T>& rows, size_t width) {
  std::vector<T> strips;
  for (size_t first = 0; first < kColumns; first += width) {
    for (size_t row = 0; row < kRows; ++row) {
      strips.insert(strips.end(), &rows[row * kColumns + first],
                    &rows[row * kColumns] + std::min<size_t>(kColumns, first + width));
    }
  }
  return strips;
}

FixpipeParamsV220 whole(uint32_t dst_stride, QuantMode_t mode, uint64_t word = 0, bool relu = false) {
  return {kColumns, kRows, kRoom, dst_stride, relu, mode, word, 1, 0, 0, 0};
}

TEST(Fixpipe, RoundsToSixteenBitsAfterRelu) {
  Drained<float, half> product;
  for_each_target([&] {
    EXPECT_TRUE(
        same_bits(product.run<half>([](auto out, auto l0c) { Fixpipe(out, l0c, whole(kColumns, F322F16, 0, true)); }),
                  product.converted<half>([](float sum, size_t) { return std::max(sum, 0.0F); })));
    EXPECT_TRUE(
        same_bits(product.run<bfloat16_t>([](auto out, auto l0c) { Fixpipe(out, l0c, whole(kColumns, F322BF16)); }),
                  product.converted<bfloat16_t>([](float sum, size_t) { return sum; })));
  });
}

TEST(Fixpipe, KeepsOrSplitsStrips) {
  Drained<float, half> product;
  for (const bool split : {false, true}) {
    FixpipeParamsV220 params = whole(split ? kRows : 2 * kRows, NoQuant);
    params.isChannelSplit = split;
    EXPECT_EQ(product.run<float>([&](auto out, auto l0c) { Fixpipe<float, float, CFG_NZ>(out, l0c, params); }),
              in_strips(product.sums, split ? 8 : 16));
  }
}

TEST(Fixpipe, QuantisesByColumnAndMergesStripsOfBytes) {
  Drained<int32_t, int8_t> product;
  const auto scale = [](size_t column) { return static_cast<float>(column % 7 + 1) / 512; };
  const auto offset = [](size_t column) { return static_cast<int>(column % 11) - 5; };
  std::vector<uint64_t> words;
  for (size_t i = 0; i < kColumns; ++i) {
    // The low 13 bits of the scale do not count.
    words.push_back(std::bit_cast<uint32_t>(scale(i)) | 0x1fff | uint64_t(offset(i) & 511) << 37 | uint64_t{1} << 46);
  }
  const auto words_gm = product.chip.input(words);
  const auto expected = product.converted<int8_t>([&](int32_t sum, size_t column) {
    return std::clamp<float>(std::nearbyint(static_cast<float>(sum) * scale(column)) + offset(column), -128, 127);
  });
  for_each_target([&] {
    EXPECT_EQ(product.run<int8_t>([&](auto out, auto l0c) {
      DataCopy(memory<uint64_t>(TPosition::A1), words_gm, kColumns);
      finish_all();
      Fixpipe<int8_t, int32_t, CFG_NZ>(out, l0c, memory<uint64_t>(TPosition::A1), whole(kRows, VREQ8));
    }),
              in_strips(expected, 32));
  });
}

TEST(Fixpipe, MayOverwriteItsOwnQuantisationTensor) {
  Drained<int32_t, int8_t> product;
  const auto words_gm = product.chip.input(std::vector<uint64_t>(kColumns, std::bit_cast<uint32_t>(0.25F)));
  const auto strips = product.run<half>([&](auto out, auto l0c) {
    DataCopy(memory<uint64_t>(TPosition::A1), words_gm, kColumns);
    finish_all();
    Fixpipe<half, int32_t, CFG_NZ>(memory<half>(TPosition::A1), l0c, memory<uint64_t>(TPosition::A1),
                                   whole(kRows, VDEQF16));
    finish_all();
    DataCopy(out, memory<half>(TPosition::A1), kRows * kColumns);
  });
  EXPECT_TRUE(same_bits(strips, in_strips(product.converted<half>([](int32_t sum, size_t) { return sum / 4.0; }), 16)));
}

TEST(Fixpipe, SaturatesOnlyWhenAsked) {
  Drained<int32_t, int8_t> product;
  for (const bool saturate : {false, true}) {
    const float largest = saturate ? 65504 : INFINITY;
    EXPECT_TRUE(same_bits(
        product.run<half>([&](auto out, auto l0c) {
          SetSaturationFlag<SaturationMode::FLOAT>(saturate);
          Fixpipe(out, l0c, whole(kColumns, DEQF16, std::bit_cast<uint32_t>(8.0F)));
        }),
        product.converted<half>([&](int32_t sum, size_t) { return std::clamp<float>(sum * 8, -largest, largest); })));
  }
}

TEST(Fixpipe, DequantisesThroughDataCopy) {
  Drained<int32_t, int8_t> product;
  EXPECT_TRUE(same_bits(product.run<half>([](auto out, auto l0c) {
    SetFixpipeNz2ndFlag(1, 0, 0);
    SetFixpipePreQuantFlag(std::bit_cast<uint32_t>(0.375F));
    DataCopy(out, l0c, DataCopyCO12DstParams(kColumns, kRows, kColumns, kRoom, DEQF16, 0, false, true));
  }),
                        product.converted<half>([](int32_t sum, size_t) { return static_cast<float>(sum) * 0.375F; })));
}

TEST(Fixpipe, AddsAtomically) {
  Drained<float, half> product;
  const auto add = [](auto out, auto l0c) {
    SetAtomicAdd<float>();
    Fixpipe(out, l0c, whole(kColumns, NoQuant));
    SetAtomicNone();
  };
  EXPECT_EQ(product.run<float>(add, std::vector<float>(kRows * kColumns, 5)),
            product.converted<float>([](float sum, size_t) { return sum + 5; }));
}

TEST(Fixpipe, WritesColumnMajorOn3510) {
  // With one fractal along k, this chip's order of L0A is that of the others.
  Drained<float, half> product("dav-3510");
  FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(kColumns, kRows, kRoom, kRows);
  params.params.srcNzC0Stride = 1;
  EXPECT_EQ(product.run<float>([&](auto out, auto l0c) { Fixpipe<float, float, CFG_COLUMN_MAJOR>(out, l0c, params); }),
            transposed(product.sums, kRows, kColumns));
}

TEST(Fixpipe, SharesAResultBetweenTwoVectorCores) {
  static constexpr FixpipeConfig kToVectors = {CO2Layout::ROW_MAJOR, true};
  Drained<float, half> product("dav-3510");
  const auto a = product.chip.input(product.a), b = product.chip.input(product.b);
  const auto out = product.chip.output<float>(kRows * kColumns);
  EXPECT_CLEAN(product.chip.run(
      [&] {
        const LocalTensor<float> ub(TPosition::VECCALC, 0, kRows / 2 * kColumns);
        if (isa::core().has(isa::Unit::cube)) {
          multiply<float>(a, b, shape_of(kRows, kColumns, kDepth));
          FixpipeParamsArch3510<> params(kColumns, kRows, kRoom, kColumns);
          params.dualDstCtl = 1;
          Fixpipe<float, float, kToVectors>(ub, memory<float>(TPosition::CO1), params);
          CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
          CrossCoreWaitFlag<2, PIPE_MTE3>(0);
          DataCopy(out[isa::core().sub_block * ub.GetSize()], ub, ub.GetSize());
        }
      },
      1, kMixedCores));
  EXPECT_EQ(product.chip.read(out), product.sums);
  EXPECT_CLEAN(Chip::findings());
}

TEST(Fixpipe, FirstGenerationsDrainIntoTheUnifiedBuffer) {
  Drained<float, half> product("Ascend310P3");
  const auto padded_strips = product.run<half>([](auto out, auto l0c) {
    DataCopyEnhancedParams enhanced;
    enhanced.blockMode = BlockMode::BLOCK_MODE_MATRIX;
    DataCopy(memory<half>(TPosition::VECOUT), l0c, {kColumns / 16, kRoom / 16, 0, 0}, enhanced);
    finish_all();
    DataCopy(out, memory<half>(TPosition::VECOUT), Nz2NdParamsFull(1, kRows, kColumns, 1, kRoom, kColumns, 1));
  });
  EXPECT_TRUE(same_bits(padded_strips, product.converted<half>([](float sum, size_t) { return sum; })));
}

TEST(Fixpipe, NamesTheModeThatTheTypesNeed) {
  Chip chip;
  const auto out = chip.output<half>(kRows * kColumns);
  const Result result =
      chip.run([&] { Fixpipe(out, memory<float>(TPosition::CO1), whole(kColumns, NoQuant)); }, 1, kCubeCores);
  ASSERT_TRUE(result.has_error(isa::Rule::parameter_range)) << result;
  EXPECT_NE(result.findings[0].notes.at(0).message.find("F322F16"), std::string::npos) << result;
}

}  // namespace
}  // namespace ascsim::testing
