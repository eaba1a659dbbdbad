// The element-wise high-level APIs, against long double.
#include <numbers>

#include "ascsim/host/tiling/elementwise_sizes.h"
#include "vector/map_twin.h"

namespace ascsim::testing::twin {
namespace {

using namespace AscendC;

constexpr uint32_t kCount = 3001, kA = 0x4000, kB = 0x8000, kScratch = 0xc000;

template <typename T>
using Call = void (*)(const LocalTensor<T>& y, const LocalTensor<T>& a, const LocalTensor<T>& b);

struct Case {
  const char* name;
  Call<float> in_float;
  Call<half> in_half;
  Real (*exact)(Real a, Real b);
  uint64_t ulps;   // Of float. Half is within 1.
  Real floor = 0;  // An absolute error up to this passes too.
};

#define CALL(call) [](auto& y, [[maybe_unused]] auto& a, [[maybe_unused]] auto& b) { call; }
#define EXACT(value) []([[maybe_unused]] Real a, [[maybe_unused]] Real b) -> Real { return value; }
#define CASE(call, exact, ...) \
  { "" #call, CALL(call), CALL(call), EXACT(exact), __VA_ARGS__ }

Real swish(Real x, Real slope) { return x / (1 + std::exp(-slope * x)); }
Real gelu(Real x) { return swish(x, std::sqrt(8 / std::numbers::pi_v<Real>) * (1 + 0.044715L * x * x)); }

Real gelu_by_square(Real x) {
  const Real clipped = std::abs(x) * 0.7071L > 1.769L ? 0 : std::abs(x) * 0.7071L - 1.769L;
  return x * (std::copysign(0.5L - 0.1444L * clipped * clipped, x) + 0.5L);
}

// The slope of lgamma.
Real digamma(Real x) {
  if (x == 0 || x == INFINITY) return x == 0 ? -1 / x : x;
  const Real pole = x > 0 ? x : std::abs(x - std::round(x));
  if (!(pole > 0)) return NAN;
  const Real step = std::ldexp(1.0L, std::ilogb(pole) - 18);
  return (std::lgamma(x + step) - std::lgamma(x - step)) / (2 * step);
}

Real limited(Real x) { return std::abs(x) > 65504 ? NAN : x; }

Real rounded_remainder(Real a, Real b) {
  const Real times = std::trunc(rounded(a / b, DType::f32));
  return times == 0 ? a : rounded(a - rounded(times * b, DType::f32), DType::f32);
}

// The first terms of the series, for the fraction alone.
Real rough_exp(Real x) {
  const Real rest = std::isinf(x) ? 0 : x - std::floor(x);
  return rounded(std::exp(std::floor(x)), DType::f32) * (1 + rest + rest * rest / 2);
}

const Case kCases[] = {
    CASE(Acos(y, a), std::acos(a), 2),
    CASE(Acosh(y, a), std::acosh(limited(a)), 3),
    CASE(Asin(y, a), std::asin(a), 3),
    CASE(Asinh(y, a), std::asinh(limited(a)), 3),
    CASE(Atan(y, a), std::atan(a), 2),
    CASE(Atanh(y, a), std::atanh(a), 3, 6e-8),
    CASE(Ceil(y, a, kCount), std::ceil(a + 0), 0),
    CASE(ClampMax(y, a, 2, kCount), a > 2 ? 2 : a, 0),
    CASE(ClampMin(y, a, -2, kCount), a < -2 ? -2 : a, 0),
    CASE(Cos(y, a), std::cos(limited(a)), 2),
    CASE(Cosh(y, a), std::cosh(a), 2),
    CASE(Digamma(y, a, kCount), digamma(a), 4, 1e-3),
    CASE(Erf(y, a), std::erf(a), 3),
    CASE(Erfc(y, a), std::erfc(a), 6),
    CASE((Exp<typename std::decay_t<decltype(y)>::PrimType, 2>(y, a, kCount)), rough_exp(a), 4, 1e-44),
    CASE(Floor(y, a, kCount), std::floor(a + 0), 0),
    CASE(Fmod(y, a, b), rounded_remainder(a, b), 0),
    CASE(Frac(y, a), a - std::trunc(a), 0),
    CASE(Lgamma(y, a, kCount), std::lgamma(a), 1),
    CASE(Log(y, a), std::log(a), 1),
    CASE(Log2(y, a), std::log2(a), 2),
    CASE(Log10(y, a), std::log10(a), 3),
    CASE(Power(y, a, b), std::pow(a, b), 1),
    CASE(Power(y, a, 2), std::pow(a, 2), 0),
    CASE(Power(y, a, 3, kCount), std::pow(a, 3), 1),
    CASE(Power(y, 1.5F, b), std::pow(1.5L, b), 1),
    CASE(Round(y, a, kCount), std::nearbyint(a + 0), 0),
    CASE(Sign(y, a), (a > 0) - (a < 0), 0),
    CASE(Sin(y, a), std::sin(limited(a)), 2),
    CASE(Sinh(y, a), std::sinh(a), 3),
    CASE(Tan(y, a), std::tan(limited(a)), 4),
    CASE(Tanh(y, a), std::tanh(a), 3),
    CASE(Trunc(y, a), std::trunc(a + 0), 0),
    CASE(Sigmoid(y, a), 1 / (1 + std::exp(-a)), 3, 1e-38),
    CASE(Silu(y, a, kCount), swish(a, 1), 3, 1e-36),
    CASE(Swish(y, a, kCount, 0.5F), swish(a, 0.5), 3, 1e-36),
    CASE(Gelu(y, a, kCount), gelu(a), 4, 1e-7),
    CASE(FasterGelu(y, a, kCount), swish(a, 1.702L), 4, 1e-7),
    CASE(FasterGeluV2(y, a, kCount), gelu_by_square(a), 4, 1e-7),
    CASE(ReGlu(y, a, b, kCount), a*(b <= 0 ? 0 : b), 0),
    CASE(SwiGLU(y, a, b, 2.0F), a* rounded(swish(b, 2), DType::f32), 4, 1e-7),
    CASE(GeGLU(y, a, b), a* rounded(gelu(b), DType::f32), 256, 1e-7),
};

template <typename T>
void expect_close(const Case& test, Call<T> call) {
  constexpr DType kType = lowering::kDType<T>;
  SCOPED_TRACE(std::string(test.name) + " in " + isa::name_of(kType));
  std::mt19937_64 random(1);
  uint8_t* const memory = unified_buffer();
  const bool gated = std::strstr(test.name, "GLU") != nullptr;
  std::vector<Real> exact(kCount);
  for (uint32_t i = 0; i < kCount; ++i) {
    // A huge factor would magnify the absolute error of a gate that has underflowed.
    put(memory + kA, i, kType,
        gated || i % 3 == 0 ? bits_of(random() % 30001 / 1e4L - 1.5L, kType) : sample(random, kType));
    put(memory + kB, i, kType, sample(random, kType));
    exact[i] = test.exact(value_of(get(memory + kA, i, kType), kType), value_of(get(memory + kB, i, kType), kType));
  }
  std::vector<uint8_t> first;
  on_every_target([&] {
    call(tensor<T>(0, kCount), tensor<T>(kA, kCount), tensor<T>(kB, kCount));
    if (!first.empty()) {
      EXPECT_EQ(std::memcmp(first.data(), memory, first.size()), 0) << "the targets differ";
      return;
    }
    first.assign(memory, memory + kCount * sizeof(T));
    for (uint32_t i = 0; i < kCount; ++i) {
      const uint64_t got = get(memory, i, kType), limit = kType == DType::f32 ? test.ulps : test.ulps != 0;
      if (ulps_apart(got, bits_of(exact[i], kType), kType) <= limit) continue;
      if (test.floor != 0 && std::abs(value_of(got, kType) - exact[i]) <= test.floor) continue;
      FAIL() << value_of(get(memory + kA, i, kType), kType) << ", " << value_of(get(memory + kB, i, kType), kType)
             << " gave " << value_of(got, kType) << ", " << ulps_apart(got, bits_of(exact[i], kType), kType)
             << " ulps from " << exact[i];
    }
  });
}

TEST(Elementwise, EveryFunctionIsWithinItsStatedError) {
  EXPECT_CLEAN(Chip("Ascend910B1", {.threads = 1, .checks = false}).run([] {
    for (const Case& test : kCases) {
      expect_close(test, test.in_float);
      expect_close(test, test.in_half);
    }
  }));
}

Result run(const std::function<void(LocalTensor<float> y, LocalTensor<float> x)>& body) {
  return Chip("Ascend910B1", {.threads = 1}).run([&] {
    CreateVecIndex(tensor<float>(kA), -2.0F, 256);
    body(tensor<float>(0), tensor<float>(kA));
  });
}

TEST(Elementwise, IntegersAndExplicitArguments) {
  EXPECT_CLEAN(run([](auto y, auto x) {
    const auto scratch = tensor<uint8_t>(kScratch, 4096);
    Exp<float, 10, false>(y, x, 256);
    Axpy<float, float>(y, x, 3.0F, scratch, 256);
    EXPECT_FLOAT_EQ(y.GetValue(3), 3 + std::numbers::e_v<float>);
    const auto ints = tensor<int32_t>(kB), powers = tensor<int32_t>(0);
    CreateVecIndex(ints, -2, 256);
    Power<int32_t, false>(powers, ints, 3, scratch);
    EXPECT_EQ(powers.GetValue(0), -8);
    Power(powers, -1, ints, scratch, 8);
    EXPECT_EQ(powers.GetValue(1), -1);
    Power(powers, 3, ints);
    EXPECT_EQ(powers.GetValue(1), 0);
    EXPECT_EQ(powers.GetValue(21), 1162261467);
    Xor(powers.ReinterpretCast<int16_t>(), ints.ReinterpretCast<int16_t>(), ints[8].ReinterpretCast<int16_t>(), scratch,
        16);
    EXPECT_EQ(powers.GetValue(7), 5 ^ 13);
  }));
}

TEST(Elementwise, TheHostsSmallestScratchSizeSuffices) {
  uint32_t most = 0, least = 0, tensors = 0, extra = 1;
  GetErfMaxMinTmpSize(ge::Shape({4, 64}), sizeof(float), false, most, least);
  GetErfTmpBufferFactorSize(sizeof(float), tensors, extra);
  EXPECT_EQ(most, tensors * 1024 + extra);
  EXPECT_CLEAN(run([&](auto y, auto x) { Erf(y, x, tensor<uint8_t>(kScratch, least)); }));
  EXPECT_NE(
      run([&](auto y, auto x) { Erf(y, x, tensor<uint8_t>(kScratch, least - 32)); }).find(isa::Rule::local_overflow),
      nullptr);
}

TEST(Elementwise, ScratchMemoryIsChecked) {
  const auto tanh_leaving = [](uint32_t free_bytes) {
    return Chip().run([=] {
      TPipe pipe;
      TBuf<TPosition::VECCALC> all;
      const isa::Arena& arena = isa::pipe_arena(isa::Space::ub);
      pipe.InitBuffer(all, arena.end - arena.next - free_bytes);
      Duplicate(all.Get<float>(), 1.0F, 64);
      Tanh(all.Get<float>()[64], all.Get<float>(), 64);
    });
  };
  EXPECT_FALSE(tanh_leaving(256).has_error(isa::Rule::local_overflow));
  EXPECT_FINDING(local_overflow, tanh_leaving(0));
  EXPECT_FINDING(overlap, run([](auto y, auto x) { Sigmoid(y, x, tensor<uint8_t>(kA, 1024)); }));
}

TEST(Elementwise, ScratchAndAReusedSourceLoseTheirContents) {
  EXPECT_CLEAN(run([](auto y, auto x) {
    const auto scratch = tensor<uint8_t>(kScratch, 4096);
    const auto lost = [](const LocalTensor<float>& values) { return std::isnan(values.GetValue(63)); };
    Duplicate(scratch.template ReinterpretCast<float>(), 1.0F, 64);
    Tanh<float, true>(y, x, scratch, 64);
    EXPECT_TRUE(lost(scratch.template ReinterpretCast<float>()));
    Sin<float, false>(y, x, scratch, 64);
    Sin<float, true>(y, y, scratch, 64);
    EXPECT_FALSE(lost(x) || lost(y));
    Sin<float, true>(y, x, scratch, 64);
    EXPECT_TRUE(lost(x) && !lost(y));
    EXPECT_EQ(x.GetValue(64), 62);
  }));
}

TEST(Elementwise, RoundingReachesOnlyAsFarAsInt32OnDav2002) {
  for (const bool limit : {false, true}) {
    EXPECT_CLEAN(Chip(limit ? "dav-2002" : "dav-2201", {.checks = false}).run([=] {
      const auto y = tensor<float>(0), x = tensor<float>(kA);
      x.SetValue(0, -1.5F);
      x.SetValue(1, 3e9F);
      Floor(y, x, tensor<uint8_t>(kScratch, 4096), 2);
      EXPECT_EQ(y.GetValue(0), -2);
      EXPECT_EQ(std::isnan(y.GetValue(1)), limit);
    }));
  }
}

TEST(Elementwise, InPlaceUseIsJudgedByTheApi) {
  EXPECT_CLEAN(run([](auto /*y*/, auto x) { Gelu(x, x, 256); }));
  EXPECT_FINDING(overlap, run([](auto /*y*/, auto x) { Silu(x, x, 256); }));
}

}  // namespace
}  // namespace ascsim::testing::twin
