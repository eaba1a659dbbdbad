// Conversions a lane at a time, for the types and modes that have no vector routine.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "ascsim/isa/dtype_of.h"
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
  int fraction_bits, exponent_bits, bias;
  uint64_t largest;  // The bits of the largest number. Above lie infinity if there is one, and then NaN.
  bool has_infinity;

  int least_exponent() const { return 1 - bias - fraction_bits; }
  uint64_t sign() const { return uint64_t{1} << (fraction_bits + exponent_bits); }
  bool has_nan() const { return largest + 1 < sign(); }
};

// Of half to fp4x2_e1m2_t.
const Format& format_of(DType type) {
  static constexpr Format kFormats[] = {{10, 5, 15, 0x7bff, true},
                                        {7, 8, 127, 0x7f7f, true},
                                        {23, 8, 127, 0x7f7fffff, true},
                                        {52, 11, 1023, 0x7fefffffffffffff, true},
                                        {2, 5, 15, 0x7b, true},
                                        {3, 4, 7, 0x7e, false},
                                        {1, 2, 1, 7, false},
                                        {2, 1, 1, 7, false}};
  return kFormats[static_cast<int>(type) - static_cast<int>(DType::f16)];
}

// HiFloat8 has a sign, a prefix that tells how many bits the exponent has, the exponent as a sign and a magnitude
// without its leading one, and a fraction in what is left. Where the prefix is 0000, the last three bits are a power of
// two.
constexpr uint64_t kHif8Sign = 0x80, kHif8Nan = 0x80, kHif8Infinity = 0x6f;
constexpr int kHif8Tiny = -23;  // The exponent that those three bits are added to.
struct Hif8Range {
  uint64_t prefix;
  int fraction_bits;
};
constexpr Hif8Range kHif8Ranges[] = {{0x08, 3}, {0x10, 3}, {0x20, 3}, {0x40, 2}, {0x60, 1}};  // By bits of exponent.

Number decode_hif8(uint64_t bits) {
  const bool negative = bits > kHif8Sign;
  const uint64_t rest = bits % kHif8Sign;
  if (bits == kHif8Nan) return {Number::Class::nan, false, 0, 0};
  if (rest == kHif8Infinity) return {Number::Class::infinite, negative, 0, 0};
  if (rest < kHif8Ranges[0].prefix)
    return {Number::Class::finite, negative, kHif8Tiny + static_cast<int>(rest), rest != 0};
  int width = 4;
  while (rest < kHif8Ranges[width].prefix) --width;
  const auto [prefix, fraction_bits] = kHif8Ranges[width];
  const int field = static_cast<int>((rest - prefix) >> fraction_bits), leading = (1 << width) / 2;
  const int exponent = field < leading ? leading + field : -field;
  return {Number::Class::finite, negative, exponent - fraction_bits,
          rest % (1U << fraction_bits) + (1U << fraction_bits)};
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
  if (type == DType::hif8) return decode_hif8(bits);
  if (type == DType::e8m0)
    return {bits == 0xff ? Number::Class::nan : Number::Class::finite, false, static_cast<int>(bits) - 127, 1};
  const Format& format = format_of(type);
  const bool negative = (bits & format.sign()) != 0;
  const uint64_t rest = bits & (format.sign() - 1), implicit = uint64_t{1} << format.fraction_bits;
  if (rest > format.largest) {
    const bool is_infinite = format.has_infinity && rest == format.largest + 1;
    return {is_infinite ? Number::Class::infinite : Number::Class::nan, negative, 0, 0};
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

int top_exponent(const Number& x) { return x.exponent + static_cast<int>(std::bit_width(x.magnitude)) - 1; }

uint64_t in_units(const Number& x, int unit, Rounding rounding) {
  return unit < x.exponent ? x.magnitude << (x.exponent - unit) : round_to_unit(x, unit, rounding);
}

// Reg矢量计算/类型转换/Cast.md. Hybrid rounding holds the first bits that are lost against the source's last bits.
uint64_t encode_hif8(const Number& x, const MapCall& call, uint64_t source_bits) {
  const bool saturates = call.overflow.floats_saturate;
  const uint64_t sign = x.negative ? kHif8Sign : 0, too_large = sign | (kHif8Infinity - saturates);
  if (x.kind != Number::Class::finite) return x.kind == Number::Class::infinite ? too_large : saturates ? 0 : kHif8Nan;
  int exponent = top_exponent(x);
  if (x.magnitude == 0 || exponent < kHif8Tiny) return 0;
  const auto width_of = [](int of) { return static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(of)))); };
  const int fraction_bits = width_of(exponent) > 4 ? 0 : kHif8Ranges[width_of(exponent)].fraction_bits;
  const int unit = exponent == kHif8Tiny ? exponent + 1 : exponent - fraction_bits;
  uint64_t units = in_units(x, unit, Rounding::nearest_away);
  if (call.rounding == Rounding::hybrid && width_of(exponent) > 2) {
    const int compared = call.source_type == DType::f16 ? 2 : 14;
    const uint64_t threshold = compared == 2 ? source_bits % 2 * 2 + 1 : source_bits % (1U << compared);
    const uint64_t finer = in_units(x, unit - compared, Rounding::toward_zero);
    units = (finer >> compared) + (finer % (1U << compared) >= threshold);
  }
  if (units == 0) return 0;
  exponent = unit + static_cast<int>(std::bit_width(units)) - 1;
  if (exponent < -15) return sign | (exponent - kHif8Tiny);
  if (exponent > 15) return too_large;
  const int width = width_of(exponent), field = exponent > 0 ? exponent - (1 << width) / 2 : -exponent;
  const uint64_t rest =
      kHif8Ranges[width].prefix + (field << kHif8Ranges[width].fraction_bits) + units % (1U << fraction_bits);
  return rest == kHif8Infinity ? too_large : sign | rest;
}

// A scale keeps the exponent alone.
uint64_t encode_e8m0(const Number& x) {
  if (x.kind != Number::Class::finite) return x.kind == Number::Class::nan ? 0xff : 0xfe;
  return x.magnitude == 0 ? 0 : std::clamp(top_exponent(x) + 127, 0, 0xfe);
}

// The 16-bit floats saturate in a step of their own. A format with no NaN always does.
uint64_t encode_float(const Number& x, const MapCall& call) {
  const Format& format = format_of(call.type);
  const Rounding rounding = call.rounding;
  const uint64_t sign = x.negative ? format.sign() : 0;
  const bool saturates = !format.has_nan() || (isa::is_small_float(call.type) && call.overflow.floats_saturate);
  if (x.kind == Number::Class::nan)
    return !saturates || (format.has_nan() && call.overflow.nan_survives) ? format.sign() - 1 : 0;
  if (x.kind == Number::Class::infinite) return sign | (format.largest + !saturates);
  if (x.magnitude == 0) return sign;
  const int unit = std::max(top_exponent(x) - format.fraction_bits, format.least_exponent());
  // The implicit bit, and any carry, add themselves to the exponent field.
  const uint64_t rest =
      (static_cast<uint64_t>(unit - format.least_exponent()) << format.fraction_bits) + in_units(x, unit, rounding);
  if (rest <= format.largest) return sign | rest;
  const bool inward = saturates || rounding == Rounding::toward_zero || rounding == Rounding::odd ||
                      rounding == (x.negative ? Rounding::up : Rounding::down);
  return sign | (format.largest + !inward);
}

uint64_t cast_one(uint64_t bits, const MapCall& call) {
  Number x = decode(bits, call.source_type);
  if (call.type == call.source_type && x.exponent < 0)
    x = {x.kind, x.negative && x.magnitude != 0, 0, round_to_unit(x, 0, call.rounding)};
  if (!isa::is_float(call.type)) return encode_integer(x, call.type, call.rounding, call.overflow.casts_wrap);
  if (call.type == DType::hif8) return encode_hif8(x, call, bits);
  return call.type == DType::e8m0 ? encode_e8m0(x) : encode_float(x, call);
}

// A small float widens exactly, so a table of all its values serves every mode.
template <DType kTo, DType kFrom>
void widen_small(const MapCall& call) {
  static const auto table = [] {
    std::array<uint32_t, 256> values;
    for (uint32_t bits = 0; bits < values.size(); ++bits)
      values[bits] = isa::convert(bits % (1U << isa::bits_of(kFrom)), kTo, kFrom);
    return values;
  }();
  for (uint64_t i = 0; i < call.count; ++i)
    write(call.dst, i, isa::bits_of(kTo), table[read(call.a, i, isa::bits_of(kFrom))]);
}

template <DType... kFrom>
void list_widenings(MapRoutines& routines) {
  ((routines.cast(DType::f32, kFrom) = widen_small<DType::f32, kFrom>), ...);
  ((routines.cast(DType::bf16, kFrom) = widen_small<DType::bf16, kFrom>), ...);
}

}  // namespace

void list_small_float_routines(MapRoutines& routines) {
  list_widenings<DType::e5m2, DType::e4m3, DType::e2m1, DType::e1m2, DType::e8m0, DType::hif8>(routines);
}

void cast_exactly(const MapCall& call) {
  const uint32_t to_bits = isa::bits_of(call.type), from_bits = isa::bits_of(call.source_type);
  for (uint64_t i = 0; i < call.count; ++i) write(call.dst, i, to_bits, cast_one(read(call.a, i, from_bits), call));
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

namespace ascsim {

uint64_t isa::convert(uint64_t bits, DType to, DType from, Rounding rounding, bool saturates) {
  numeric::MapCall call = {};
  call.type = to;
  call.source_type = from;
  call.rounding = rounding;
  call.overflow.floats_saturate = saturates;
  uint64_t result = numeric::cast_one(bits, call);
  if (saturates && numeric::can_saturate(to))
    numeric::map_routines.saturate(reinterpret_cast<uint8_t*>(&result), 1, to);
  return result;
}

uint8_t narrow_to(SmallFormat format, float value) {
  return isa::convert(std::bit_cast<uint32_t>(value), isa::dtype_of(format), isa::DType::f32);
}

float widen_from(SmallFormat format, uint8_t bits) {
  const isa::DType type = isa::dtype_of(format);
  return std::bit_cast<float>(
      static_cast<uint32_t>(isa::convert(bits % (1U << isa::bits_of(type)), isa::DType::f32, type)));
}

}  // namespace ascsim
