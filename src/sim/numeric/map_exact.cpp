// Conversions a lane at a time, for the types and modes that have no vector routine.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "ascsim/base/float16.h"
#include "sim/numeric/map.h"

namespace ascsim::numeric {
namespace {

using isa::DType;
using isa::Rounding;
using Wide = __int128_t;

// (-1)^negative * magnitude * 2^exponent
struct Number {
  enum class Class : uint8_t { finite, infinite, nan } kind;
  bool negative;
  int exponent;
  uint64_t magnitude;
};

struct Format {
  int fraction_bits, exponent_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  int least_exponent() const { return 1 - bias() - fraction_bits; }
  uint64_t infinity() const { return ((uint64_t{1} << exponent_bits) - 1) << fraction_bits; }
  uint64_t sign() const { return uint64_t{1} << (fraction_bits + exponent_bits); }
};

Format format_of(DType type) {
  constexpr Format kFormats[] = {{10, 5}, {7, 8}, {23, 8}, {52, 11}};
  return kFormats[static_cast<int>(type) - static_cast<int>(DType::f16)];
}

bool is_signed(DType type) {
  return type == DType::s4 || type == DType::s8 || type == DType::s16 || type == DType::s32 || type == DType::s64;
}

template <typename T>
uint64_t read_as(const uint8_t* elements, uint64_t index) {
  T value;
  std::memcpy(&value, elements + index * sizeof(T), sizeof(T));
  return value;
}

uint64_t read(const uint8_t* elements, uint64_t index, uint32_t bits) {
  if (bits == 4) return elements[index / 2] >> (index % 2 * 4) & 15U;
  if (bits == 8) return elements[index];
  if (bits == 16) return read_as<uint16_t>(elements, index);
  return bits == 32 ? read_as<uint32_t>(elements, index) : read_as<uint64_t>(elements, index);
}

void write(uint8_t* elements, uint64_t index, uint32_t bits, uint64_t value) {
  if (bits == 4) {
    const unsigned shift = index % 2 * 4;
    elements[index / 2] = (elements[index / 2] & (0xf0U >> shift)) | (value & 15U) << shift;
  } else if (bits == 8) {
    elements[index] = value;
  } else if (bits == 16) {
    std::memcpy(elements + 2 * index, &value, 2);
  } else if (bits == 32) {
    std::memcpy(elements + 4 * index, &value, 4);
  } else {
    std::memcpy(elements + 8 * index, &value, 8);
  }
}

Number decode(uint64_t bits, DType type) {
  if (!isa::is_float(type)) {
    const uint32_t unused = 64 - isa::bits_of(type);
    const int64_t value = static_cast<int64_t>(bits << unused) >> unused;
    const bool negative = is_signed(type) && value < 0;
    return {Number::Class::finite, negative, 0, negative ? 0 - static_cast<uint64_t>(value) : bits};
  }
  const Format format = format_of(type);
  const bool negative = (bits & format.sign()) != 0;
  const uint64_t rest = bits & (format.sign() - 1), implicit = uint64_t{1} << format.fraction_bits;
  if (rest >= format.infinity()) {
    return {rest == format.infinity() ? Number::Class::infinite : Number::Class::nan, negative, 0, 0};
  }
  const auto field = static_cast<int>(rest >> format.fraction_bits);
  return {Number::Class::finite, negative, format.least_exponent() + std::max(field - 1, 0),
          rest % implicit + (field != 0 ? implicit : 0)};
}

// The magnitude in units of 2^exponent, which is not below the number's own.
uint64_t round_to_unit(const Number& x, int exponent, Rounding rounding) {
  const int shift = std::min(exponent - x.exponent, 65);
  if (shift == 0) return x.magnitude;
  const auto kept = static_cast<uint64_t>(Wide{x.magnitude} >> shift);
  const Wide lost = x.magnitude - (Wide{kept} << shift), half_unit = Wide{1} << (shift - 1);
  switch (rounding) {
    case Rounding::down:
      return kept + (lost != 0 && x.negative);
    case Rounding::up:
      return kept + (lost != 0 && !x.negative);
    case Rounding::nearest_away:
      return kept + (lost >= half_unit);
    case Rounding::toward_zero:
      return kept;
    case Rounding::odd:
      return kept | (lost != 0);
    default:
      return kept + (lost + (kept & 1) > half_unit);
  }
}

uint64_t encode_integer(const Number& x, DType type, Rounding rounding, bool wrap) {
  if (x.kind == Number::Class::nan) return 0;
  const uint32_t bits = isa::bits_of(type);
  const Wide high = (Wide{1} << (bits - is_signed(type))) - 1, low = is_signed(type) ? -high - 1 : 0;
  if (x.kind == Number::Class::infinite) return static_cast<uint64_t>(x.negative ? low : high);
  // A float's magnitude has at most 53 bits, so the shift cannot overflow.
  const Wide magnitude =
      x.exponent >= 0 ? Wide{x.magnitude} << std::min(x.exponent, 64) : round_to_unit(x, 0, rounding);
  const Wide value = x.negative ? -magnitude : magnitude;
  return static_cast<uint64_t>(wrap ? value : std::clamp(value, low, high));
}

uint64_t encode_float(const Number& x, DType type, Rounding rounding) {
  const Format format = format_of(type);
  const uint64_t sign = x.negative ? format.sign() : 0;
  if (x.kind == Number::Class::nan) return format.sign() - 1;
  if (x.kind == Number::Class::infinite) return sign | format.infinity();
  if (x.magnitude == 0) return sign;
  const int top = x.exponent + static_cast<int>(std::bit_width(x.magnitude)) - 1;
  const int unit = std::max(top - format.fraction_bits, format.least_exponent());
  const uint64_t units = unit < x.exponent ? x.magnitude << (x.exponent - unit) : round_to_unit(x, unit, rounding);
  // The implicit bit, and any carry, add themselves to the exponent field.
  const uint64_t rest = (static_cast<uint64_t>(unit - format.least_exponent()) << format.fraction_bits) + units;
  if (rest < format.infinity()) return sign | rest;
  const bool inward = rounding == Rounding::toward_zero || rounding == Rounding::odd ||
                      rounding == (x.negative ? Rounding::up : Rounding::down);
  return sign | (format.infinity() - inward);
}

}  // namespace

void cast_exactly(const MapCall& call) {
  const DType to = call.type, from = call.source_type;
  const uint32_t to_bits = isa::bits_of(to), from_bits = isa::bits_of(from);
  for (uint64_t i = 0; i < call.count; ++i) {
    Number x = decode(read(call.a, i, from_bits), from);
    if (to == from && x.exponent < 0) {
      x = {x.kind, x.negative && x.magnitude != 0, 0, round_to_unit(x, 0, call.rounding)};
    }
    write(call.dst, i, to_bits,
          isa::is_float(to) ? encode_float(x, to, call.rounding)
                            : encode_integer(x, to, call.rounding, call.overflow.casts_wrap));
  }
}

uint8_t quantize(int16_t value, uint64_t descriptor) {
  const auto scale = std::bit_cast<float>(static_cast<uint32_t>(descriptor) & 0xffffe000U);
  const int64_t offset = static_cast<int64_t>(descriptor << 18) >> 55;
  const bool is_signed = (descriptor >> 46 & 1) != 0;
  const float product = std::nearbyint(static_cast<float>(value) * scale);
  const float sum = (std::isnan(product) ? 0 : product) + static_cast<float>(offset);
  return static_cast<uint8_t>(
      static_cast<int>(is_signed ? std::clamp(sum, -128.0F, 127.0F) : std::clamp(sum, 0.0F, 255.0F)));
}

}  // namespace ascsim::numeric
