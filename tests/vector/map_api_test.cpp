// The element-wise APIs as users spell them, and what the checker says of them.
#include "vector/map_twin.h"

namespace ascsim::testing::twin {
namespace {

using namespace AscendC;

// Tensors in the Unified Buffer, of which x counts from 0 and y holds 10.
struct Floats {
  Floats() {
    CreateVecIndex(x, 0.0F, 256);
    Duplicate(y, 10.0F, 256);
    Duplicate<float>(z, -1, 256);
  }
  LocalTensor<float> x = tensor<float>(0), y = tensor<float>(1024), z = tensor<float>(2048);
  LocalTensor<uint8_t> bits = tensor<uint8_t>(3072, 32);
};

Result run(const std::function<void(Floats&)>& body, const char* soc = "Ascend910B1") {
  return Chip(soc, {.threads = 1}).run([&] {
    Floats t;
    body(t);
  });
}

TEST(MapApi, EveryCallForm) {
  EXPECT_CLEAN(run([](Floats& t) {
    Add(t.z, t.x, t.y, 3);
    EXPECT_EQ(t.z.GetValue(2), 12);
    EXPECT_EQ(t.z.GetValue(3), -1);
    Sub<float>(t.z, t.x, t.y, 2, 2, {1, 1, 1, 8, 16, 0});
    EXPECT_EQ(t.z.GetValue(65), 119);
    uint64_t mask[1] = {0b100000};
    Muls<float, float>(t.z, t.x, 3, mask, 1, {});
    EXPECT_EQ(t.z.GetValue(5), 15);
    EXPECT_EQ(t.z.GetValue(4), -1);
    SetVectorMask<float>(7);
    Adds<float, false>(t.z, t.x, 1, 1);
    EXPECT_EQ(t.z.GetValue(6), 7);
    EXPECT_EQ(t.z.GetValue(7), -1);
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(130);
    Sqrt<float, false>(t.z, t.x, MASK_PLACEHOLDER, 1, {});
    SetMaskNorm();
    ResetMask();
    EXPECT_EQ(t.z.GetValue(121), 11);
    EXPECT_EQ(t.z.GetValue(130), -1);
    t.z = t.x * t.y;
    Axpy(t.z, t.x, 0.5F, 256);
    EXPECT_EQ(t.z.GetValue(254), 2667);
  }));
}

TEST(MapApi, SelectTakesItsBitsAndScalarFromTheCompareMask) {
  EXPECT_CLEAN(run([](Floats& t) {
    t.bits = t.x < t.y;
    EXPECT_EQ(t.bits.GetValue(1), 0b11);
    Select(t.z, t.bits, t.x, 99.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 256);
    EXPECT_EQ(t.z.GetValue(9), 9);
    EXPECT_EQ(t.z.GetValue(64), 99);
    SetCmpMask(t.y);
    Select(t.z, t.bits, t.x, 2, {});
    EXPECT_EQ(t.z.GetValue(64), 10);

    Compare(t.x, t.y, CMPMODE::GE, 16, {});
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(t.z, t.x, t.y, 2, {});
    EXPECT_EQ(t.z.GetValue(64 + 9), 10);
    EXPECT_EQ(t.z.GetValue(64 + 15), 79);
    GetCmpMask(t.bits);
    EXPECT_EQ(t.bits.ReinterpretCast<uint32_t>().GetValue(0), 0x4120fc00U);  // Above the mask, the bits of 10.0F.

    CompareScalar<float, uint8_t>(t.bits, t.x, 70, CMPMODE::EQ, 128);
    const auto address = tensor<uint32_t>(4096, 8);
    Duplicate(address, static_cast<uint32_t>(t.bits.GetPhyAddr()), 8);
    SetCmpMask(address);
    Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(t.z, t.x, t.y, 2, {});
    EXPECT_EQ(t.z.GetValue(70), 70);
    EXPECT_EQ(t.z.GetValue(71), 10);
  }));
}

TEST(MapApi, ScalesComeFromTheRegister) {
  EXPECT_CLEAN(run([](Floats& /*t*/) {
    const auto wide = tensor<int32_t>(4096);
    const auto halves = tensor<half>(5120);
    CreateVecIndex(wide, -2, 64);
    SetDeqScale(half(0.5));
    Cast(halves, wide, RoundMode::CAST_NONE, 64);
    EXPECT_EQ(halves.GetValue(1), -0.5);
    AddDeqRelu<true>(halves, wide, wide, 64, 1, {1, 1, 1, 4, 8, 8});
    EXPECT_EQ(halves.GetValue(1), 0);
    EXPECT_EQ(halves.GetValue(9), 7);

    const auto shorts = tensor<int16_t>(6144);
    const auto bytes = tensor<int8_t>(7168);
    CreateVecIndex(shorts, 0, 128);
    SetDeqScale(2.0F, -5, true);
    CastDeq<int8_t, int16_t, false, false>(bytes, shorts, 128);
    VdeqInfo info;
    info.vdeqScale[1] = -1;
    info.vdeqSignMode[1] = true;
    SetDeqScale(tensor<uint64_t>(8192, 16), info);
    CastDequant(bytes, shorts, 128);
    EXPECT_EQ(bytes.GetValue(33), 29);
    EXPECT_EQ(bytes.GetValue(49), -17);
    EXPECT_EQ(bytes.GetValue(239), 127);
  }));
}

TEST(MapApi, CopyCountsEachRepeatInCounterMode) {
  EXPECT_CLEAN(run([](Floats& t) {
    SetMaskCount();
    Copy(t.z, t.x, 72, 2, {1, 1, 10, 16});
    SetMaskNorm();
    ResetMask();
    EXPECT_EQ(t.z.GetValue(71), 71);
    EXPECT_EQ(t.z.GetValue(72), -1);
    EXPECT_EQ(t.z.GetValue(80 + 71), 128 + 71);
  }));
}

TEST(MapApi, LogicOnInt32CountsHalfElements) {
  EXPECT_CLEAN(run([](Floats& t) {
    And(t.z.ReinterpretCast<int32_t>(), t.z.ReinterpretCast<int32_t>(), t.y.ReinterpretCast<int32_t>(), 16);
    EXPECT_EQ(t.z.ReinterpretCast<uint32_t>().GetValue(7), 0xbf800000U & 0x41200000U);
    EXPECT_EQ(t.z.GetValue(8), -1);
  }));
}

TEST(MapChecks, OverlapThatTheChipAllows) {
  EXPECT_CLEAN(run([](Floats& t) {
    Add(t.x, t.x, t.x[128], 128);
    Add(t.y, t.x, t.y, 64, 4, {1, 1, 1, 0, 8, 0});
    Mul(t.x, t.x, t.y, 8, 8, {1, 1, 1, 1, 1, 0});
    Add(t.x, t.x, t.x[32], 32, 4, {});
    Cast(t.x.ReinterpretCast<half>(), t.x, RoundMode::CAST_NONE, 256);
    Cast(t.x, t.x.ReinterpretCast<half>()[256], RoundMode::CAST_NONE, 256);
  }));
}

TEST(MapChecks, OverlapThatLosesData) {
  EXPECT_FINDING(overlap, run([](Floats& t) { Muls(t.x[8], t.x, 2.0F, 128); }));
  EXPECT_FINDING(overlap, run([](Floats& t) { Abs(t.x[8], t.x, 64, 1, {}); }));
  EXPECT_FINDING(overlap, run([](Floats& t) { Cast(t.x, t.x.ReinterpretCast<half>(), RoundMode::CAST_NONE, 128); }));
  const Result downward = run([](Floats& t) { Abs(t.x, t.x[8], 128); });
  EXPECT_TRUE(downward.find(isa::Rule::overlap) != nullptr && !downward.has_error(isa::Rule::overlap)) << downward;
}

TEST(MapChecks, ParametersAndTypes) {
  const auto ints = [](const LocalTensor<float>& floats) { return floats.ReinterpretCast<int32_t>(); };
  EXPECT_FINDING(parameter_range, run([&](Floats& t) { Cast(ints(t.z), t.x, RoundMode::CAST_NONE, 64); }));
  EXPECT_FINDING(parameter_range, run([&](Floats& t) { ShiftLeft(ints(t.z), ints(t.x), 33, 64); }));
  EXPECT_FINDING(parameter_range, run([](Floats& t) { Compare(t.bits, t.x, t.y, CMPMODE::LT, 72); }));
  EXPECT_FINDING(unsupported_type, run([&](Floats& t) { Compare(t.bits, ints(t.x), ints(t.y), CMPMODE::LT, 64); }));
  EXPECT_FINDING(unsupported_type, run([&](Floats& t) { Abs(ints(t.z), ints(t.x), 64); }));
}

TEST(MapChecks, UndefinedValuesFollowOnlyWhatMatters) {
  const auto garbage = [] { return tensor<float>(8192); };
  const auto shorts = [](const LocalTensor<float>& floats) { return floats.ReinterpretCast<int16_t>(); };
  const auto select = [&](Floats& t, uint32_t index) {
    t.bits = t.x < t.y;
    Select(t.z, t.bits, t.x, garbage(), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
    t.z.GetValue(index);
  };
  EXPECT_CLEAN(run([&](Floats& t) { select(t, 9); }));
  EXPECT_FINDING(uninitialized_read, run([&](Floats& t) { select(t, 10); }));
  EXPECT_CLEAN(run([&](Floats& t) {
    Sub(shorts(t.z), shorts(garbage()), shorts(garbage()), 16);
    EXPECT_EQ(t.z.GetValue(0), 0);
    And(shorts(t.z), shorts(garbage()), shorts(t.x), 16);
    EXPECT_EQ(t.z.GetValue(0), 0);
  }));
  EXPECT_FINDING(uninitialized_read, run([&](Floats& t) {
                   MulAddDst(garbage(), t.x, t.y, 64);
                   garbage().GetValue(0);
                 }));
}

}  // namespace
}  // namespace ascsim::testing::twin
