// Each element-wise name stands for its documented formula. dav-3510 has every one of them.
#define __NPU_ARCH__ 3510  // NOLINT(bugprone-reserved-identifier)
#include "vector/lanewise.h"

namespace ascsim::testing::twin {
namespace {

using namespace AscendC;

constexpr int32_t n = kLanes;
constexpr uint32_t kSpare = 0xc000;
constexpr uint8_t kTerms = 10;

template <typename T>
LocalTensor<T> whole_of(uint32_t offset) {
  return tensor<T>(offset, kLanes);
}
Real normal(Real x) { return std::abs(in_float(x)) < 0x1p-126L ? x * 0 : x; }
constexpr DivConfig kWholeDiv = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr ExpConfig kWholeExp = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr SqrtConfig kFastSqrt = {SqrtAlgo::FAST_INVERSE}, kWholeSqrt = {SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr RsqrtConfig kFastRsqrt = {RsqrtAlgo::FAST_INVERSE};
constexpr SinConfig kAnySin = {SinAlgo::RADIAN_REDUCTION};
constexpr TanhConfig kFineTanh = {TanhAlgo::SUBSECTION_COMPENSATION};
constexpr PowerConfig kFinePower = {PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr FmodConfig kFineFmod = {FmodAlgo::ITERATION_COMPENSATION};
uint32_t bits(Real x) { return static_cast<uint32_t>(x); }

#define CASE(...) LANEWISE(whole_of, __VA_ARGS__)
#define FLOAT(...) CASE(float, float, __VA_ARGS__)
#define BITS(call, exact) CASE(uint16_t, uint16_t, call, (exact)&0xffff)

const Lanewise kCases[] = {
    FLOAT(Abs(y, a, n), std::abs(a)),
    FLOAT(AbsSub(y, a, b, n), std::abs(a - b)),
    FLOAT(Add(y, a, b, n), a + b),
    FLOAT(AddRelu(y, a, b, n), larger(a + b, 0)),
    FLOAT(Adds(y, a, 3.0F, n), a + 3),
    FLOAT(Axpy(y, a, 3.0F, n), in_float(a * 3) + old),
    FLOAT(Clamp(y, a, -2.0F, 3.0F, n), smaller(larger(a, -2), 3)),
    FLOAT(Div(y, a, b, n), normal(normal(a) / normal(b))),
    FLOAT(Divs(y, a, 3.0F, n), normal(a / 3)),
    FLOAT(Exp(y, a, n), normal(std::exp(a)), 1),
    FLOAT((Exp<float, kTerms>(y, a, n)), std::exp(a), 1),
    FLOAT(ExpSub(y, a, b, n), std::exp(in_float(a - b)), 1),
    FLOAT(FusedMulAdd(y, a, b, n), in_float(a* old) + b),
    FLOAT(FusedMulAddRelu(y, a, b, n), larger(in_float(a* old) + b, 0)),
    FLOAT(Hypot(y, a, b, n), std::hypot(a, b), 1),
    FLOAT(LeakyRelu(y, a, 0.25F, n), a > 0 ? a : a / 4),
    FLOAT(Ln(y, a, n), std::log(normal(a)), 1),
    FLOAT(Max(y, a, b, n), larger(a, b)),
    FLOAT(Maxs(y, a, 3.0F, n), larger(a, 3)),
    FLOAT(Min(y, a, b, n), smaller(a, b)),
    FLOAT(Mins(y, a, 3.0F, n), smaller(a, 3)),
    FLOAT(Mul(y, a, b, n), a* b),
    FLOAT(MulAddDst(y, a, b, n), in_float(a* b) + old),
    FLOAT(MulAddRelu(y, a, b, n), larger(in_float(a* old) + b, 0)),
    FLOAT(Muls(y, a, 3.0F, n), a * 3),
    FLOAT(Neg(y, a, n), -a),
    FLOAT(Prelu(y, a, b, n), a >= 0 ? a : a * b),
    FLOAT(Reciprocal(y, a, n), normal(1 / normal(a))),
    FLOAT(Relu(y, a, n), larger(a, 0)),
    FLOAT(Rint(y, a, n), std::nearbyint(a)),
    FLOAT(Rsqrt(y, a, n), 1 / std::sqrt(normal(a)), 1),
    FLOAT((Rsqrt<float, kFastRsqrt>(y, a, n)), a > 0x1p126L ? INFINITY : 1 / std::sqrt(a), 1),
    FLOAT(SinCos(y, whole_of<float>(kSpare), a, n), std::sin(a), 2),
    FLOAT(SinCos(whole_of<float>(kSpare), y, a, n), std::cos(a), 2),
    FLOAT(Sqrt(y, a, n), std::sqrt(normal(a))),
    FLOAT((Sqrt<float, kFastSqrt>(y, a, n)), a > 0x1p126L ? 0 : std::sqrt(a)),
    FLOAT((Sqrt<float, kWholeSqrt>(y, a, n)), std::sqrt(normal(a))),
    CASE(half, half, (Sqrt<half, true, kWholeSqrt>(y, a, 128, n / 128, {1, 1, 8, 8})), std::sqrt(a)),
    FLOAT((Div<float, kWholeDiv>(y, a, b, n)), a / b),
    FLOAT((Exp<float, kWholeExp>(y, a, n)), std::exp(a), 1),
    FLOAT((Sin<float, false, kAnySin>(y, a, n)), std::sin(a), 2),
    FLOAT((Tanh<float, false, kFineTanh>(y, a, n)), std::tanh(a), 3),
    FLOAT((Power<float, false, kFinePower>(y, a, b, n)), std::pow(a, b), 1),
    FLOAT((Fmod<float, false, kFineFmod>(y, a, b, n)), std::fmod(a, b)),
    FLOAT(Sub(y, a, b, n), a - b),
    FLOAT(SubRelu(y, a, b, n), larger(a - b, 0)),
    FLOAT(Subs(y, a, 3.0F, n), a - 3),
    FLOAT((Truncate<float, RoundMode::CAST_FLOOR>(y, a, n)), std::floor(a)),
    CASE(half, float, AddReluCast(y, a, b, n), in_float(larger(a + b, 0))),
    CASE(half, float, SubReluCast(y, a, b, n), in_float(larger(a - b, 0))),
    CASE(half, float, MulsCast(y, a, 3.0F, n), in_float(a * 3), 0, Rounding::nearest_away),
    CASE(int8_t, half, MulCast(y, a, b, n), in_half(a* b)),
    CASE(int16_t, int16_t, ShiftRight(y, a, 3, n), std::floor(a / 8)),
    CASE(uint32_t, uint32_t, Mull(y, whole_of<uint32_t>(kSpare), a, b, n), std::fmod(a* b, 0x1p32L)),
    CASE(uint32_t, uint32_t, Mull(whole_of<uint32_t>(kSpare), y, a, b, n), std::floor(a* b / 0x1p32L)),
    BITS(And(y, a, b, n), bits(a) & bits(b)),
    BITS(Ands(y, a, 0x1234, n), bits(a) & 0x1234),
    BITS(BitwiseAnd(y, a, b, n), bits(a) & bits(b)),
    BITS(BitwiseNot(y, a, n), ~bits(a)),
    BITS(BitwiseOr(y, a, b, n), bits(a) | bits(b)),
    BITS(BitwiseXor(y, a, b, n), bits(a) ^ bits(b)),
    BITS(Not(y, a, n), ~bits(a)),
    BITS(Or(y, a, b, n), bits(a) | bits(b)),
    BITS(Ors(y, a, 0x1234, n), bits(a) | 0x1234),
    BITS(ShiftLeft(y, a, 3, n), bits(a) << 3),
    FLOAT((Compares(whole_of<uint8_t>(kSpare), a, 1.0F, CMPMODE::LE, n),
           Select(y, whole_of<uint8_t>(kSpare), a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, n), Adds(y, y, 0.0F, n)),
          a <= 1 ? a : b),
};

TEST(MapNames, EachIsWithinItsStatedError) {
  EXPECT_CLEAN(Chip("dav-3510", {.threads = 1, .checks = false}).run([] {
    for (const Lanewise& test : kCases) expect_lanes(test);
  }));
}

TEST(MapNames, TheDefaultTanhAndPowerGoThroughExp) {
  EXPECT_CLEAN(Chip("dav-3510", {.threads = 1, .checks = false}).run([] {
    const auto y = whole_of<float>(0), x = whole_of<float>(kFirstSource);
    for (const auto& [index, value] : {std::pair(0, 1e-9F), {1, 0.5F}, {2, 1e30F}, {3, -3.0F}})
      x.SetValue(index, value);
    Tanh(y, x, 4);
    EXPECT_EQ(y.GetValue(0), 0);
    EXPECT_NEAR(y.GetValue(1), std::tanh(0.5), 1e-7);
    EXPECT_EQ(y.GetValue(2), 1);
    Power(y, x, 3.0F, 4);
    EXPECT_NEAR(y.GetValue(0), 1e-27, 1e-32);
    EXPECT_GT(std::abs(y.GetValue(0) - 1e-27), 3e-34);
    EXPECT_NEAR(y.GetValue(3), -27, 1e-5);
  }));
}

}  // namespace
}  // namespace ascsim::testing::twin
