// The functions that need double to give a good float, a lane at a time.
#include <cmath>
#include <cstring>
#include <numbers>

#include "sim/numeric/map.h"

namespace ascsim::numeric {
namespace {

template <typename T>
T read(const uint8_t* tensor, uint64_t index, const uint64_t& scalar) {
  T value;
  std::memcpy(&value, tensor != nullptr ? static_cast<const void*>(tensor + index * sizeof(T)) : &scalar, sizeof(T));
  return value;
}

template <double (*function)(double, double)>
void in_double(const MapCall& call) {
  for (uint64_t i = 0; i < call.count; ++i) {
    const auto result =
        static_cast<float>(function(read<float>(call.a, i, call.scalar), read<float>(call.b, i, call.scalar)));
    const uint32_t bits = std::isnan(result) ? 0x7fffffff : __builtin_bit_cast(uint32_t, result);
    std::memcpy(call.dst + i * sizeof(bits), &bits, sizeof(bits));
  }
}

double float_remainder(double a, double b) {
  // Of two floats, a quotient this small has an exact integer part, and an exact product with b.
  const double quotient = a / b;
  if (!(std::abs(quotient) < 0x1p24) || std::isinf(b)) return std::fmod(a, b);
  return std::copysign(a - static_cast<int32_t>(quotient) * b, a);
}

double hypotenuse(double a, double b) { return std::isinf(a) || std::isinf(b) ? INFINITY : std::sqrt(a * a + b * b); }

double log_gamma(double x, double /*unused*/) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double digamma(double x, double /*unused*/) {
  if (x == 0) return -1 / x;
  if (x < 0) {
    const double fraction = x - std::round(x);
    if (fraction == 0 || std::isinf(x)) return NAN;
    return digamma(1 - x, 0) - std::numbers::pi / std::tan(std::numbers::pi * fraction);
  }
  // Step up to where the asymptotic series holds.
  double sum = 0;
  while (x < 12) sum -= 1 / x++;
  const double z = 1 / (x * x);
  return sum + std::log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z * (1.0 / 240 - z / 132))));
}

// It wraps around. A negative exponent gives the quotient, cut to an integer.
template <typename T>
void integer_power(const MapCall& call) {
  for (uint64_t i = 0; i < call.count; ++i) {
    const T base = read<T>(call.a, i, call.scalar), exponent = read<T>(call.b, i, call.scalar);
    uint64_t result = int64_t{exponent} >= 0 || std::abs(int64_t{base}) == 1;
    auto square = static_cast<uint64_t>(int64_t{base});
    for (auto bits = static_cast<std::make_unsigned_t<T>>(exponent); bits != 0; bits >>= 1, square *= square) {
      if ((bits & 1) != 0) result *= square;
    }
    std::memcpy(call.dst + i * sizeof(T), &result, sizeof(T));
  }
}

void any_integer_power(const MapCall& call) {
  using isa::DType;
  switch (call.type) {
    case DType::s8:
      return integer_power<int8_t>(call);
    case DType::u8:
      return integer_power<uint8_t>(call);
    case DType::s16:
      return integer_power<int16_t>(call);
    case DType::u16:
      return integer_power<uint16_t>(call);
    case DType::s32:
      return integer_power<int32_t>(call);
    default:
      return integer_power<uint32_t>(call);
  }
}

}  // namespace

void list_special_routines(MapRoutines& routines) {
  using isa::Function;
  routines.function(Function::digamma) = in_double<digamma>;
  routines.function(Function::fmod) = in_double<float_remainder>;
  routines.function(Function::hypot) = in_double<hypotenuse>;
  routines.function(Function::lgamma) = in_double<log_gamma>;
  routines.function(Function::integer_power) = any_integer_power;
}

}  // namespace ascsim::numeric
