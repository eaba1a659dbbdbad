// The value of every element-wise operation, against long double, on every Highway target.
#include <map>

#include "vector/map_twin.h"

namespace ascsim::testing::twin {
namespace {

using isa::Input;
using isa::MapOp;
using enum isa::DType;

// Not a multiple of any vector, and more than a chain's chunk.
constexpr uint32_t kCount = 1130, kA = 0x4000, kB = 0x8000;

struct Case {
  MapOp op;
  DType to, from;
  Rounding rounding = Rounding::none;
  Input a = Input::tensor, b = Input::tensor;
  isa::Overflow overflow = {};
};
using Expected = std::function<uint64_t(uint64_t a, uint64_t b, uint64_t d)>;

void expect_lanes(const Case& test, const Expected& expected, uint64_t ulps = 0) {
  SCOPED_TRACE(::testing::Message() << "operation " << int(test.op) << " from " << isa::name_of(test.from) << " to "
                                    << isa::name_of(test.to) << ", rounding " << int(test.rounding));
  std::mt19937_64 random(int(test.op) * 1000 + int(test.from));
  std::vector<uint8_t> before(kB + 8 * kCount), first_result;
  std::vector<uint64_t> wanted(kCount);
  const uint64_t scalar = bits_of(3, test.from);
  for (uint32_t i = 0; i < kCount; ++i) {
    const uint64_t a = sample(random, test.from), b = sample(random, test.from), d = sample(random, test.to);
    put(&before[kA], i, test.from, a);
    put(&before[kB], i, test.from, b);
    put(before.data(), i, test.to, d);
    wanted[i] = expected(test.a == Input::scalar ? scalar : a, test.b == Input::scalar ? scalar : b, d);
  }
  uint8_t* const memory = unified_buffer();
  on_every_target([&] {
    std::memcpy(memory, before.data(), before.size());
    isa::core().overflow = test.overflow;
    lowering::map({"Test", test.op, test.to, test.from, static_cast<uint8_t>(test.rounding)}, at(0),
                  {{test.a, at(kA), test.a == Input::scalar ? scalar : 0},
                   {test.b, at(kB), test.b == Input::scalar ? scalar : 0}},
                  lowering::Form::first(kCount), isa::Site::here());
    for (uint32_t i = 0; i < kCount; ++i) {
      const uint64_t got = get(memory, i, test.to);
      if (ulps_apart(got, wanted[i], test.to) <= ulps) continue;
      FAIL() << std::hex << "a " << get(&before[kA], i, test.from) << ", b " << get(&before[kB], i, test.from)
             << ": got " << got << ", wanted " << wanted[i];
    }
    const uint32_t end = kCount * isa::bits_of(test.to) / 8;
    EXPECT_EQ(std::memcmp(memory + end, &before[end], before.size() - end), 0);
    if (first_result.empty()) first_result.assign(memory, memory + end);
    EXPECT_EQ(std::memcmp(memory, first_result.data(), end), 0) << "the targets differ";
  });
}

void in_kernel(const std::function<void()>& body) {
  EXPECT_CLEAN(Chip("dav-3510", {.threads = 1, .checks = false}).run(body));
}

Real relu(Real x) { return x <= 0 ? 0 : x; }
Real greater(Real a, Real b) {
  return std::isnan(a) || std::isnan(b) ? NAN : a > b || (a == b && !std::signbit(a)) ? a : b;
}

Real float_result(MapOp op, DType type, Real a, Real b, Real d) {
  // Only half has a rounded product of its own; the chips that take bfloat16_t do not round it.
  const auto product = [&](Real x, Real y) { return rounded(x * y, type == f16 ? f16 : f32); };
  switch (op) {
    case MapOp::add:
      return a + b;
    case MapOp::sub:
      return a - b;
    case MapOp::mul:
      return a * b;
    case MapOp::div:
      return a / b;
    case MapOp::max:
      return greater(a, b);
    case MapOp::min:
      return -greater(-a, -b);
    case MapOp::abs:
      return std::abs(a);
    case MapOp::neg:
      return -a;
    case MapOp::relu:
      return relu(a);
    case MapOp::leaky_relu:
      return std::signbit(a) ? a * b : a;
    case MapOp::add_relu:
      return relu(a + b);
    case MapOp::sub_relu:
      return relu(a - b);
    case MapOp::abs_sub:
      return std::abs(a - b);
    case MapOp::mul_add_dst:
      return rounded(product(a, b) + d, f32);
    case MapOp::dst_mul_add:
      return rounded(product(a, d) + b, f32);
    case MapOp::dst_mul_add_relu:
      return relu(rounded(product(a, d) + b, f32));
    case MapOp::fused_add_dst:
      return std::fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(d));
    case MapOp::fused_dst_add:
      return std::fmaf(static_cast<float>(a), static_cast<float>(d), static_cast<float>(b));
    case MapOp::exp:
      return std::exp(a);
    case MapOp::exp_sub:
      return std::exp(rounded(a - b, f32));
    case MapOp::ln:
      return std::log(a);
    case MapOp::reciprocal:
      return 1 / a;
    case MapOp::sqrt:
      return std::sqrt(a);
    default:
      return 1 / std::sqrt(a);
  }
}

Expected float_twin(const Case& test) {
  return [=](uint64_t a, uint64_t b, uint64_t d) {
    const Real exact =
        float_result(test.op, test.to, value_of(a, test.from), value_of(b, test.from), value_of(d, test.to));
    return bits_of(isa::is_float(test.to) || !isa::is_float(test.from) ? exact : rounded(exact, test.from), test.to);
  };
}

TEST(MapValues, FloatArithmetic) {
  in_kernel([] {
    for (const DType type : {f32, f16, bf16}) {
      for (int index = int(MapOp::add); index <= int(MapOp::rsqrt); ++index) {
        const Case test = {MapOp(index), type, type};
        if (test.op == MapOp::mul_high) continue;
        const bool approximate = test.op >= MapOp::exp && test.op != MapOp::reciprocal && test.op != MapOp::sqrt;
        expect_lanes(test, float_twin(test), approximate ? 1 : 0);
      }
      for (const Case& test : {Case{MapOp::sub, type, type, {}, Input::tensor, Input::scalar},
                               Case{MapOp::div, type, type, {}, Input::scalar, Input::tensor}}) {
        expect_lanes(test, float_twin(test));
      }
    }
  });
}

TEST(MapValues, MixedTypes) {
  in_kernel([] {
    for (const Case& test :
         {Case{MapOp::mul_add_dst, f32, f16}, Case{MapOp::mul_add_dst, f32, f16, {}, Input::tensor, Input::scalar},
          Case{MapOp::mul, s8, f16}, Case{MapOp::mul, u8, f16}, Case{MapOp::add_relu, s8, f16},
          Case{MapOp::sub_relu, s8, s16}}) {
      expect_lanes(test, float_twin(test));
    }
    expect_lanes({MapOp::add_relu, f16, f32}, [](uint64_t a, uint64_t b, uint64_t) {
      return bits_of(relu(rounded(value_of(a, f32) + value_of(b, f32), f32)), f16);
    });
  });
}

__int128_t integer_result(MapOp op, DType type, __int128_t a, __int128_t b, __int128_t d) {
  const int width = isa::bits_of(type);
  const auto wrapped = [&](__int128_t x) {
    return static_cast<__int128_t>(value_of(static_cast<uint64_t>(x) & all_ones(type), type));
  };
  const auto times = [](__int128_t x, __int128_t y) { return static_cast<uint64_t>(x) * static_cast<uint64_t>(y); };
  const int by = b < 0 || b > 100 ? 100 : static_cast<int>(b);
  switch (op) {
    case MapOp::add:
      return a + b;
    case MapOp::sub:
      return a - b;
    case MapOp::mul:
      return times(a, b);
    case MapOp::mul_high:
      return a * b >> 32;
    case MapOp::div:
      return b == 0 ? -1 : a / b;
    case MapOp::max:
      return std::max(a, b);
    case MapOp::min:
      return std::min(a, b);
    case MapOp::abs:
      return a < 0 ? -a : a;
    case MapOp::neg:
      return -a;
    case MapOp::relu:
      return a < 0 ? 0 : a;
    case MapOp::add_relu:
      return std::max<__int128_t>(wrapped(a + b), 0);
    case MapOp::sub_relu:
      return std::max<__int128_t>(wrapped(a - b), 0);
    case MapOp::mul_add_dst:
      return times(a, b) + d;
    case MapOp::dst_mul_add:
      return times(a, d) + b;
    case MapOp::bit_and:
      return a & b;
    case MapOp::bit_or:
      return a | b;
    case MapOp::bit_xor:
      return a ^ b;
    case MapOp::bit_not:
      return -1 - a;
    case MapOp::shift_left:
      return by >= width ? 0 : static_cast<uint64_t>(a) << by;
    case MapOp::shift_right:
      return a >> by;
    default:
      return is_unsigned(type) || by == 0 ? a >> by : (a + (__int128_t{1} << (by - 1))) >> by;
  }
}

TEST(MapValues, IntegerArithmeticAndLogic) {
  in_kernel([] {
    for (const DType type : {s8, u8, s16, u16, s32, u32, s64, u64}) {
      for (int index = int(MapOp::add); index <= int(MapOp::shift_right_round); ++index) {
        const auto op = MapOp(index);
        if (op == MapOp::leaky_relu || op == MapOp::abs_sub || (op >= MapOp::dst_mul_add_relu && op <= MapOp::index))
          continue;
        if ((op >= MapOp::abs && op <= MapOp::relu && is_unsigned(type)) ||
            (op == MapOp::mul_high && isa::bits_of(type) != 32))
          continue;
        const auto expected = [&](uint64_t a, uint64_t b, uint64_t d) {
          return static_cast<uint64_t>(
                     integer_result(op, type, value_of(a, type), value_of(b, type), value_of(d, type))) &
                 all_ones(type);
        };
        expect_lanes({op, type, type}, expected);
        if (op == MapOp::add || op == MapOp::shift_right)
          expect_lanes({op, type, type, {}, Input::tensor, Input::scalar}, expected);
      }
    }
  });
}

TEST(MapValues, CastsInEveryRoundingMode) {
  const std::multimap<DType, std::vector<DType>> targets = {{s4, {s16, f16, bf16}},
                                                            {s8, {s16, s32, f16}},
                                                            {u8, {u16, u32, f16}},
                                                            {s16, {s4, u8, s32, u32, f16, f32}},
                                                            {u16, {u8, u32}},
                                                            {u32, {u8, s16}},
                                                            {s32, {u8, s16, u16, s64, f32}},
                                                            {s64, {s32, f32, f64}},
                                                            {bf16, {s32, f16, bf16, f32}},
                                                            {f16, {s4, s8, u8, s16, s32, f16, bf16, f32}},
                                                            {f32, {s16, s32, s64, f16, bf16, f32}},
                                                            {f64, {s32, s64, bf16, f32}}};
  in_kernel([&] {
    for (const auto& [source, list] : targets) {
      for (const DType to : list) {
        const DType from = source;
        const bool exact = !isa::is_float(from) && (!isa::is_float(to) || isa::bits_of(from) <= 8);
        for (int mode = 0; mode <= (exact ? 0 : int(Rounding::odd)); ++mode) {
          expect_lanes({MapOp::cast, to, from, Rounding(mode), Input::tensor, Input::none},
                       [&](uint64_t a, uint64_t, uint64_t) {
                         const Real x = value_of(a, from);
                         return bits_of(to == from ? whole(x == 0 ? 0 : x, Rounding(mode)) : x, to, Rounding(mode));
                       });
        }
      }
    }
  });
}

TEST(MapValues, OverflowModes) {
  in_kernel([] {
    const auto finite = [](Real x) { return bits_of(std::isnan(x) ? 0 : std::clamp<Real>(x, -65504, 65504), f16); };
    expect_lanes({MapOp::mul, f16, f16, {}, Input::tensor, Input::tensor, {true, false, false}},
                 [&](uint64_t a, uint64_t b, uint64_t) { return finite(value_of(a, f16) * value_of(b, f16)); });
    expect_lanes({MapOp::cast, f16, f32, {}, Input::tensor, Input::none, {true, false, false}},
                 [&](uint64_t a, uint64_t, uint64_t) { return finite(value_of(a, f32)); });
    expect_lanes({MapOp::sub, s16, s16, {}, Input::tensor, Input::tensor, {false, true, false}},
                 [](uint64_t a, uint64_t b, uint64_t) { return bits_of(value_of(a, s16) - value_of(b, s16), s16); });
    expect_lanes({MapOp::cast, s16, s32, {}, Input::tensor, Input::none, {false, false, true}},
                 [](uint64_t a, uint64_t, uint64_t) { return a & 0xffff; });
  });
}

TEST(MapValues, ExpAndLnAreWithinOneUlpOverAllOfFloat) {
  in_kernel([] {
    isa::core().overflow.algorithm = isa::Algorithm::precise;
    constexpr uint32_t kBatch = 16384;
    auto *const results = reinterpret_cast<float*>(unified_buffer()), *const inputs = results + kBatch;
    for (uint32_t batch = 0; batch < 32; ++batch) {
      for (uint32_t i = 0; i < kBatch; ++i) inputs[i] = std::bit_cast<float>((batch * kBatch + i) * 8191U);
      for (const bool is_exp : {true, false}) {
        lowering::map_tensor(lowering::operation<float>("Test", is_exp ? MapOp::exp : MapOp::ln), at(0), at(4 * kBatch),
                             kBatch, isa::Site::here());
        for (uint32_t i = 0; i < kBatch; ++i) {
          const auto wanted = static_cast<float>(is_exp ? std::exp(double{inputs[i]}) : std::log(double{inputs[i]}));
          if (std::isnan(wanted) && std::isnan(results[i])) continue;
          ASSERT_LE(ulps_apart(std::bit_cast<uint32_t>(wanted), std::bit_cast<uint32_t>(results[i]), f32), 1U)
              << inputs[i];
        }
      }
    }
  });
}

TEST(MapValues, ComparisonsAndSelections) {
  for (const char* chip : {"Ascend910B1", "dav-3510"}) {
    EXPECT_CLEAN(Chip(chip, {.threads = 1, .checks = false}).run([] {
      const bool whole_repeats = isa::core().arch == 2201;
      const uint32_t count = whole_repeats ? 512 : 333;
      std::mt19937_64 random(1);
      uint8_t* const memory = unified_buffer();
      const isa::Address bits = at(0x2000);
      const lowering::Sources sources = {{Input::tensor, at(kA)}, {Input::tensor, at(kB)}};
      for (const DType type : {f32, f16, bf16, f64, s8, u16, s32, u64}) {
        for (uint32_t i = 0; i < count; ++i) {
          put(memory + kA, i, type, sample(random, type));
          put(memory + kB, i, type, i % 5 == 0 ? get(memory + kA, i, type) : sample(random, type));
        }
        for (uint8_t mode = 0; mode < 6; ++mode) {
          on_every_target([&] {
            std::memset(memory, 0x5a, kA);
            lowering::compare({"Test", MapOp::compare, type, type, mode}, &bits, sources, lowering::Form::first(count),
                              isa::Site::here());
            lowering::select({"Test", MapOp::select, type, type, 2}, at(0), &bits, sources,
                             lowering::Form::first(count), isa::Site::here());
            for (uint32_t i = 0; i < count; ++i) {
              const Real a = value_of(get(memory + kA, i, type), type), b = value_of(get(memory + kB, i, type), type);
              const bool truths[] = {a<b, a> b, a == b, a <= b, a >= b, whole_repeats ? a < b || a > b : a != b};
              ASSERT_EQ(bits.ptr[i / 8] >> i % 8 & 1, truths[mode]) << isa::name_of(type) << ' ' << a << ' ' << b;
              ASSERT_EQ(get(memory, i, type), get(memory + (truths[mode] ? kA : kB), i, type));
            }
            EXPECT_EQ(bits.ptr[(count + 7) / 8], 0x5a);
            EXPECT_EQ(memory[count * isa::bits_of(type) / 8], 0x5a);
          });
        }
      }
    }));
  }
}

}  // namespace
}  // namespace ascsim::testing::twin
