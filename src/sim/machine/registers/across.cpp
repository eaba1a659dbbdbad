// The instructions on registers that move or combine lanes, and those on masks.
#include <cmath>
#include <limits>
#include <utility>

#include "ascsim/base/float16.h"
#include "sim/machine/registers/lanes.h"

namespace ascsim::isa::reg {
namespace {

// The even bits of a word, in its low half; and the reverse.
uint64_t even_bits(uint64_t word) {
  word &= 0x5555555555555555;
  word = (word | word >> 1) & 0x3333333333333333;
  word = (word | word >> 2) & 0x0f0f0f0f0f0f0f0f;
  word = (word | word >> 4) & 0x00ff00ff00ff00ff;
  word = (word | word >> 8) & 0x0000ffff0000ffff;
  return (word | word >> 16) & 0xffffffff;
}
uint64_t spaced_bits(uint64_t word) {
  word &= 0xffffffff;
  word = (word | word << 16) & 0x0000ffff0000ffff;
  word = (word | word << 8) & 0x00ff00ff00ff00ff;
  word = (word | word << 4) & 0x0f0f0f0f0f0f0f0f;
  word = (word | word << 2) & 0x3333333333333333;
  return (word | word << 1) & 0x5555555555555555;
}

// Calls visit with a value of the type, which a reduction takes.
template <typename Visit>
void with_number(DType type, Visit&& visit) {
  switch (type) {
    // clang-format off
    case DType::f32: return visit(float{});
    case DType::f16: return visit(half{});
    case DType::bf16: return visit(bfloat16_t{});
    case DType::s16: return visit(int16_t{});
    case DType::u16: return visit(uint16_t{});
    case DType::s32: return visit(int32_t{});
    case DType::u32: return visit(uint32_t{});
    case DType::s64: return visit(int64_t{});
    default: return visit(uint64_t{});
      // clang-format on
  }
}

// A result as the chip gives it: with the one NaN, and saturated if 16-bit floats do that.
template <typename T>
T settled(float value) {
  if constexpr (std::is_same_v<T, half>) {
    if (core().overflow.floats_saturate) return T(value == value ? std::clamp(value, -65504.0F, 65504.0F) : 0.0F);
  }
  return T(value == value ? value : std::bit_cast<float>(INT32_MAX));
}

// Neighbours are added in pairs, level by level, and a float is rounded at each.
template <typename T>
void sum_groups(uint32_t group_lanes, const Operand& dst, const Operand& src, const T* values, const Bits& mask,
                Lanes& result) {
  using Sum = std::conditional_t<std::is_integral_v<T>, uint64_t, float>;
  Sum sums[kRepeatBytes];
  const uint32_t lanes = src.lanes();
  std::copy_n(values, lanes, sums);
  for (uint32_t lane = 0; lane < lanes && !is_full(mask, src.mask_stride()); ++lane) {
    if (!selects(mask, src, lane)) sums[lane] = 0;
  }
  for (uint32_t left = lanes / 2; left >= lanes / group_lanes; left /= 2) {
    for (uint32_t i = 0; i < left; ++i) {
      sums[i] = sums[2 * i] + sums[2 * i + 1];
      if constexpr (std::is_class_v<T>) sums[i] = settled<T>(sums[i]);
    }
  }
  for (uint32_t group = 0; group < lanes / group_lanes; ++group) {
    if constexpr (std::is_integral_v<T>) {
      std::memcpy(result.as<uint8_t>() + group * dst.element_bytes(), &sums[group], dst.element_bytes());
    } else {
      result.as<T>()[group] = settled<T>(sums[group]);
    }
  }
}

// The first NaN wins, and -0 is less than +0. With no lane selected, it is the other end of the type's range.
template <typename T>
void find_extremes(bool greatest, uint32_t group_lanes, const Operand& src, const T* values, const Bits& mask,
                   Lanes& result) {
  using Value = std::conditional_t<std::is_integral_v<T>, T, float>;
  using Limits = std::numeric_limits<Value>;
  const Value least = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  const Value most = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const bool all = is_full(mask, src.mask_stride());
  for (uint32_t first = 0; first < src.lanes(); first += group_lanes) {
    Value best = greatest ? least : most;
    uint64_t index = 0;
    bool found = false;
    for (uint32_t lane = first; lane < first + group_lanes && !__builtin_isnan(static_cast<double>(best)); ++lane) {
      const Value value = values[lane];
      if ((found && (greatest ? value < best : value > best)) || (!all && !selects(mask, src, lane))) continue;
      const bool has_better_sign = value == 0 && std::signbit(best) == greatest && std::signbit(value) != greatest;
      if (std::exchange(found, true) && value == best && !has_better_sign) continue;
      best = value;
      index = lane;
    }
    if constexpr (std::is_integral_v<T>) {
      result.as<T>()[first / group_lanes] = best;
    } else {
      result.as<T>()[first / group_lanes] = settled<T>(best);
    }
    if (group_lanes == src.lanes()) std::memcpy(result.as<uint8_t>() + sizeof(T), &index, sizeof(T));
  }
}

}  // namespace

void reduce(MapOp op, uint32_t group_lanes, Operand dst, Operand src, const Bits& mask) {
  work().single += instructions_for(src);
  const Lanes source(src);
  Lanes result;
  std::memset(result.planes[0], 0, kMostBytes);
  result.suspects = source.suspects;
  result.loads = source.loads;
  with_number(src.type, [&]<typename T>(T) {
    if (op == MapOp::add) return sum_groups(group_lanes, dst, src, source.as<T>(), mask, result);
    find_extremes(op == MapOp::max, group_lanes, src, source.as<T>(), mask, result);
  });
  for (uint32_t lane = 0; lane < src.lanes() && source.is_marked; ++lane) {
    if (!selects(mask, src, lane)) continue;
    result.mark_from(lane / group_lanes * dst.element_bytes(), dst.element_bytes(), source, lane * src.element_bytes(),
                     src.element_bytes());
  }
  result.store(dst);
}

// Each register of a pair holds one half of every element, so they move alike.
void interleave(bool inverse, Operand dst0, Operand dst1, Operand a, Operand b) {
  work().single += 2 * a.count;
  for (uint32_t part = 0; part < a.count; ++part) {
    Lanes both;
    both.take(a.parts[part], 0);
    both.take(b.parts[part], kRepeatBytes);
    with_size(a.mask_stride(), [&]<typename T>(T) {
      constexpr uint32_t kLanes = kRepeatBytes / sizeof(T);
      const Lanes result = both.moved<T>([&](T* dst, const T* src) {
        for (uint32_t i = 0; i < kLanes && inverse; ++i) dst[i] = src[2 * i], dst[kLanes + i] = src[2 * i + 1];
        for (uint32_t i = 0; i < kLanes && !inverse; ++i) dst[2 * i] = src[i], dst[2 * i + 1] = src[kLanes + i];
      });
      result.give(dst0.parts[part], 0);
      result.give(dst1.parts[part], kRepeatBytes);
    });
  }
}

void pack(bool upper, Operand dst, Operand src) {
  ++work().single;
  with_size(src.element_bytes() / 2, [&]<typename Half>(Half) {
    const uint32_t lanes = src.lanes();
    Lanes(src)
        .moved<Half>([&](Half* to, const Half* from) {
          for (uint32_t i = 0; i < lanes; ++i) to[(upper ? lanes : 0) + i] = from[2 * i];
        })
        .store(dst);
  });
}

void unpack(bool upper, Operand dst, Operand src) {
  ++work().single;
  const bool is_signed = src.type == DType::s8 || src.type == DType::s16 || src.type == DType::s32;
  with_size(src.element_bytes(), [&]<typename Half>(Half) {
    const uint32_t lanes = dst.lanes();
    const Lanes result = Lanes(src).moved<Half>([&](Half* to, const Half* from) {
      for (uint32_t i = 0; i < lanes; ++i) to[2 * i] = from[(upper ? lanes : 0) + i];
    });
    Half* const halves = result.as<Half>();
    for (uint32_t i = 0; i < lanes && is_signed; ++i) halves[2 * i + 1] = 0 - (halves[2 * i] >> (8 * sizeof(Half) - 1));
    result.store(dst);
  });
}

void broadcast_first(bool merges, Operand dst, Operand src, const Bits& mask) {
  work().single += dst.count;
  with_size(src.element_bytes(), [&]<typename T>(T) {
    Lanes(src)
        .moved<T>([](T* to, const T* from) { std::fill_n(to, kMostBytes / sizeof(T), from[0]); })
        .store(dst, mask, merges);
  });
}

void gather_lanes(Operand dst, Operand src, Operand indices) {
  work().single += 4;
  const Lanes chosen(indices);
  with_size(src.element_bytes(), [&]<typename T>(T) {
    constexpr uint32_t kLanes = kRepeatBytes / sizeof(T);
    Lanes(src)
        .moved<T>([&](T* to, const T* from) {
          for (uint32_t i = 0; i < kLanes; ++i) to[i] = from[chosen.as<T>()[i] % kLanes];
        })
        .store(dst);
  });
}

void count_before(Operand dst, const Bits& mask) {
  work().single += 4;
  Lanes result;
  with_size(dst.element_bytes(), [&]<typename T>(T count) {
    for (uint32_t lane = 0; lane < dst.lanes(); count += selects(mask, dst, lane++)) result.as<T>()[lane] = count;
  });
  result.store(dst);
}

void count_values(bool upper, bool accumulates, Operand dst, Operand src, const Bits& mask) {
  work().single += 8;
  uint16_t counts[kRepeatBytes] = {};
  for (uint32_t lane = 0; lane < kRepeatBytes; ++lane) counts[src.parts->bytes[lane]] += bit_at(mask, lane);
  for (uint32_t value = 1; value < kRepeatBytes && accumulates; ++value) counts[value] += counts[value - 1];
  Lanes result(dst);
  for (uint32_t bin = 0; bin < dst.lanes(); ++bin)
    result.as<uint16_t>()[bin] += counts[(upper ? dst.lanes() : 0) + bin];
  result.loads |= src.parts->taint.loads;
  result.store(dst);
}

void interleave_masks(bool inverse, uint32_t stride, Bits& dst0, Bits& dst1, Bits a, Bits b) {
  ++work().single;
  Bits results[2] = {};
  const uint32_t groups = kRepeatBytes / stride;
  for (uint32_t bit = 0; bit < kMostBytes; ++bit) {
    const uint32_t group = bit / stride, apart = (group % 2 * groups + group / 2) * stride + bit % stride;
    const uint32_t from = inverse ? bit : apart, to = inverse ? apart : bit;
    put_bit(results[to / kRepeatBytes], to % kRepeatBytes, bit_at(from < kRepeatBytes ? a : b, from % kRepeatBytes));
  }
  dst0 = results[0];
  dst1 = results[1];
}

Bits pack_mask(bool upper, Bits mask) {
  Bits result = {};
  for (int i = 0; i < 4; ++i) result.words[2 * upper + i / 2] |= even_bits(mask.words[i]) << i % 2 * 32;
  return result;
}

Bits unpack_mask(bool upper, Bits mask) {
  Bits result;
  for (int i = 0; i < 4; ++i) result.words[i] = spaced_bits(mask.words[2 * upper + i / 2] >> i % 2 * 32);
  return result;
}

Bits spread_bits(const void* from, uint32_t stride) {
  Bits bits = {};
  std::memcpy(&bits, from, sizeof(bits) / stride);
  for (uint32_t spread = 1; spread < stride; spread *= 2) bits = unpack_mask(false, bits);
  return widened(bits, stride);
}

}  // namespace ascsim::isa::reg
