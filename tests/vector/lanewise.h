// Holds an element-wise call to a formula in long double, on special values and random ones.
#pragma once

#include "vector/map_twin.h"

namespace ascsim::testing::twin {

// The operands of a call: 256 bytes of the wider type make one repeat.
inline constexpr uint32_t kLanes = 1024, kFirstSource = 0x4000, kSecondSource = 0x8000;

struct Lanewise {
  const char* name;
  DType type, source_type;
  void (*call)();
  Real (*exact)(Real a, Real b, Real old);
  uint64_t ulps = 0;
  Rounding rounding = Rounding::none;
};

// Call it in a kernel that runs unchecked.
inline void expect_lanes(const Lanewise& test) {
  std::mt19937_64 random(1);
  uint8_t* const memory = unified_buffer();
  const auto draw = [&](uint32_t offset, uint32_t lane, DType type) {
    put(memory + offset, lane, type, sample(random, type));
    return value_of(get(memory + offset, lane, type), type);
  };
  std::vector<Real> exact;
  for (uint32_t i = 0; i < kLanes; ++i) {
    const Real a = draw(kFirstSource, i, test.source_type), b = draw(kSecondSource, i, test.source_type);
    exact.push_back(test.exact(a, b, draw(0, i, test.type)));
  }
  test.call();
  for (uint32_t i = 0; i < kLanes; ++i) {
    const uint64_t got = get(memory, i, test.type), wanted = bits_of(exact[i], test.type, test.rounding);
    if (ulps_apart(got, wanted, test.type) <= test.ulps || value_of(got, test.type) == value_of(wanted, test.type))
      continue;
    FAIL() << test.name << " gave " << value_of(got, test.type) << " for " << exact[i] << " in lane " << i;
  }
}

// A NaN wins.
inline Real larger(Real a, Real b) { return std::isnan(a) || a > b ? a : b; }
inline Real smaller(Real a, Real b) { return -larger(-a, -b); }
inline Real in_float(Real x) { return rounded(x, DType::f32); }
inline Real in_half(Real x) { return rounded(x, DType::f16); }

}  // namespace ascsim::testing::twin

// `call` sees the tensors or pointers y, a and b that `operand` makes; `exact` sees the numbers a, b and old.
#define LANEWISE(operand, T, U, call, exact, ...)                                                        \
  Lanewise {                                                                                             \
#call, lowering::kDType<T>, lowering::kDType<U>,                                                       \
        [] {                                                                                           \
          [[maybe_unused]] const auto y = operand<T>(0);                                               \
          [[maybe_unused]] const auto a = operand<U>(kFirstSource), b = operand<U>(kSecondSource);     \
          call;                                                                                        \
        },                                                                                             \
        []([[maybe_unused]] Real a, [[maybe_unused]] Real b, [[maybe_unused]] Real old) -> Real { return exact; }, \
        __VA_ARGS__ \
  }
