#include <cmath>
#include <limits>

#include "support/kernel_test.h"

// A kernel's own helper of the same name.
static constexpr int64_t AlignUp(int64_t /*value*/, int64_t /*unit*/) { return -1; }
using namespace AscendC;
static_assert(AlignUp(1U, 32U) == -1 && AscendC::AlignUp(33, 32) == 64);

namespace ascsim::testing {
namespace {

using Std::Int;

TEST(Scalar, CountsBitsAsThePagesExamplesDo) {
  EXPECT_EQ(CountBitsCntSameAsSignBit(0x0100000000000020), 6);
  EXPECT_EQ(CountBitsCntSameAsSignBit(-1), -1);
  EXPECT_EQ(CountLeadingZero(0x0100000000000020), 7);
  EXPECT_EQ(ScalarCountLeadingZero(0), 64);
  EXPECT_EQ(GetSFFValue<1>(0x1000000000000100), 8);
  EXPECT_EQ(ScalarGetSFFValue<0>(~uint64_t{0}), -1);
  EXPECT_EQ(GetBitCount<0>(0xff), 56);
  EXPECT_EQ(CeilDivision(INT32_MAX, 2), 1 << 30);
  EXPECT_EQ(CeilDivision(5, 0), 0);
}

TEST(Scalar, CastRoundsInEachMode) {
  EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_RINT>(2.5F)), 2);
  EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F)), -3);
  EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_FLOOR>(-0.5F)), -1);
  EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(1e20F)), INT32_MAX);
  const auto odd = [](float value) { return Cast<float, half, RoundMode::CAST_ODD>(value).bits; };
  EXPECT_EQ(odd(1), 0x3c00);
  EXPECT_EQ(odd(1.0001F), 0x3c01);
  EXPECT_EQ(odd(-0.9999F), 0xbbff);
  EXPECT_EQ(odd(1e9F), 0x7bff);
  EXPECT_EQ(Cast(Cast(257.0F)), 256.0F);
}

TEST(Scalar, UncachedAccessesPassAValueBetweenCores) {
  Chip chip;
  const auto words = chip.input<int32_t>({0, 0});
  chip.run(
      [&] {
        if (GetBlockIdx() == 1) return WriteGmByPassDCache(words.GetPhyAddr(), 7);
        while (ReadGmByPassDCache(words.GetPhyAddr()) == 0) continue;
        WriteGmByPassDCache(words.GetPhyAddr(1), ReadGmByPassDCache(words.GetPhyAddr()) + 1);
      },
      2);
  EXPECT_EQ(chip.read(words), (std::vector{7, 8}));
}

TEST(NumericLimits, AgreeWithTheFormats) {
  using Float = std::numeric_limits<float>;
  static_assert(NumericLimits<float>::Max() == Float::max() && NumericLimits<float>::Min() == Float::min());
  static_assert(NumericLimits<float>::DeNormMin() == Float::denorm_min());
  static_assert(NumericLimits<int16_t>::Min() == INT16_MIN && NumericLimits<int8_t>::Max() == INT8_MAX);
  static_assert(NumericLimits<uint32_t>::Max() == UINT32_MAX && NumericLimits<uint8_t>::Lowest() == 0);
  EXPECT_EQ(NumericLimits<half>::Lowest(), -65504.0F);
  EXPECT_EQ(NumericLimits<half>::SignalingNaN().bits, 0x7d00);
  EXPECT_EQ(NumericLimits<bfloat16_t>::QuietNaN().bits, 0x7fc0);
  EXPECT_CLEAN(Chip().run([] {
    const LocalTensor<float> tensor(TPosition::VECCALC, 0, 8);
    NumericLimits<float>::NegativeInfinity(tensor, 8);
    EXPECT_EQ(tensor.GetValue(7), -Float::infinity());
  }));
}

TEST(Std, TuplesHoldNestAndUnpack) {
  auto tuple = Std::make_tuple(1, 2.5F, Std::make_tuple(Std::make_tuple(3)));
  Std::get<0>(tuple) = 4;
  const auto [first, second, inner] = tuple;
  EXPECT_EQ(first + second + Std::get<0>(Std::get<0>(inner)), 9.5F);
  static_assert(Std::is_same_v<Std::tuple_element<1, decltype(tuple)>::type, float>);
}

TEST(Scalar, MinAndMaxNeedNoNamespaceAndYieldToOthers) {
  EXPECT_EQ(::min(7U, uint64_t{3}), 3U);
  EXPECT_EQ(::max(-1, 0.5F), 0.5F);
  using ::max;
  using std::max;
  static_assert(std::is_same_v<decltype(max(1, 2)), const int&>);
}

TEST(Std, Arithmetic) {
  EXPECT_EQ(Std::sqrt(int64_t{3037000499} * 3037000499 - 1), 3037000498);
  EXPECT_EQ(Std::sqrt(2.25F), 1.5F);
  EXPECT_FALSE(std::signbit(Std::abs(-0.0F)));
  static_assert(Std::min(2, 3) == 2 && Std::ceil_align(17, 16) == 32 && Std::is_floating_point_v<const half>);
}

TEST(Layout, IndexesAsThePagesExamplesDo) {
  EXPECT_EQ(MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1))(MakeCoord(1, 2, 3)), 33);
  const auto shape = MakeShape(MakeShape(Int<2>{}, Int<4>{}), MakeShape(Int<3>{}, Int<5>{}));
  const auto stride = MakeStride(MakeStride(Int<3>{}, Int<6>{}), MakeStride(Int<1>{}, Int<24>{}));
  EXPECT_EQ(Crd2Idx(MakeCoord(Int<11>{}, Int<12>{}), shape, stride), 129);
  EXPECT_EQ(Crd2Idx(MakeCoord(11, 12), MakeLayout(shape, stride)), 129);
}

TEST(TensorTrait, GivesATensorItsPlaceAndSize) {
  using Trait = TensorTrait<float, TPosition::VECIN, Layout<Shape<Int<4>, Int<2>>, Stride<Int<2>, Int<1>>>>;
  static_assert(is_tensorTrait<Trait>::value);
  static_assert(is_layout<Trait::LiteLayoutType>::value);
  EXPECT_CLEAN(Chip().run([] { EXPECT_EQ(LocalTensor<Trait>(0).GetSize(), 8U); }));
}

TEST(ListTensorDesc, ReadsTensorsOfDifferentRanks) {
  float data[2];
  uint64_t words[] = {48, 2, 8, 16, 1 | uint64_t{1} << 32, 5, uintptr_t(data), uintptr_t(data + 1)};
  uint64_t shape[8];
  TensorDesc<float> desc;
  desc.SetShapeAddr(shape);
  EXPECT_CLEAN(Chip().run([&] { ListTensorDesc(words, sizeof(words), 2).GetDesc(desc, 1); }));
  EXPECT_EQ(desc.GetDim(), 1U);
  EXPECT_EQ(desc.GetIndex(), 1U);
  EXPECT_EQ(desc.GetShape(0), 5U);
  EXPECT_EQ(desc.GetDataPtr(), data + 1);
}

TEST(Control, IsAViewOfTheCoresModes) {
  Chip chip("3510");
  EXPECT_CLEAN(chip.run([] {
    SetCtrlSpr<48, 48>(0);
    EXPECT_TRUE(GetSaturationFlag<SaturationMode::FLOAT>());
    SetCtrlSpr<9, 10>(1);
    SetCtrlSpr<6, 8>(2);
    EXPECT_EQ(isa::core().atomic, isa::AtomicOp::max);
    EXPECT_EQ(isa::core().atomic_type, isa::DType::f16);
    SetAtomicMin<int32_t>();
    EXPECT_EQ((GetCtrlSpr<6, 10>()), 0b10'100);
    ResetCtrlSpr<6, 8>();
    EXPECT_EQ(isa::core().atomic, isa::AtomicOp::none);
  }));
  EXPECT_CLEAN(chip.run([] { EXPECT_FALSE(GetSaturationFlag<SaturationMode::FLOAT>()); }));
  EXPECT_CLEAN(chip.run([] {
    ResetCtrlSpr<48, 48>();
    EXPECT_TRUE(GetSaturationFlag<SaturationMode::FLOAT>());
  }));
  EXPECT_CLEAN(chip.run([] {
    SetCtrlSpr<45, 45>(1);
    EXPECT_EQ((GetCtrlSpr<45, 45>()), 1);
  }));
  EXPECT_FINDING(not_implemented, chip.run([] {
    ascsim::lowering::write_control({40, 40}, 1, ascsim::isa::Site::here());
  }));
}

void count(int* calls) { __atomic_fetch_add(calls, 1, __ATOMIC_RELAXED); }

TEST(Async, RunsOnOneKindOfCore) {
  int cubes = 0, vectors = 0;
  Chip().run(
      [&] {
        Async<EngineType::AIC, count>(&cubes);
        Async<EngineType::AIV, count>(&vectors);
      },
      3, kMixedCores);
  EXPECT_EQ(cubes, 3);
  EXPECT_EQ(vectors, 6);
}

}  // namespace
}  // namespace ascsim::testing
