// What the instructions on registers share: a value with its elements in order, and masks as bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "ascsim/isa/registers.h"

namespace ascsim::isa::reg {

inline constexpr uint32_t kMostBytes = 2 * kRepeatBytes;

// Calls visit with an unsigned integer of that size.
template <typename Visit>
[[gnu::always_inline]] inline void with_size(uint32_t bytes, Visit&& visit) {
  if (bytes == 4) return visit(uint32_t{});
  if (bytes == 2) return visit(uint16_t{});
  return bytes == 1 ? visit(uint8_t{}) : visit(uint64_t{});
}

inline bool is_empty(const Bits& bits) { return (bits.words[0] | bits.words[1] | bits.words[2] | bits.words[3]) == 0; }
inline bool bit_at(const Bits& bits, uint32_t index) { return (bits.words[index / 64] >> index % 64 & 1) != 0; }
inline void put_bit(Bits& bits, uint32_t index, bool value) { bits.words[index / 64] |= uint64_t{value} << index % 64; }
inline bool is_tainted(const Taint& taint) { return !is_empty(taint.undefined) || !is_empty(taint.stale); }

// Every bit of each element that the mask selects.
inline Bits widened(Bits mask, uint32_t stride) {
  for (uint64_t& word : mask.words) word = (word & lowest_bits(stride)) * ((uint64_t{1} << stride) - 1);
  return mask;
}

// Where `chosen` is set, `dst` takes the bytes of `src`. Elsewhere it becomes zero, unless it `merges`.
void blend(Vector& dst, const Vector& src, const Bits& chosen, bool merges);

// Up to two registers' bytes. An instruction that moves lanes is written once, over plain arrays, and runs again on the
// marks if there are any.
struct Lanes {
  static constexpr uint8_t kUndefined = 1, kStale = 2;

  Lanes() {}  // NOLINT(modernize-use-equals-default): the arrays stay unset.
  explicit Lanes(const Operand& from);
  // The register's bytes go to `offset`.
  void take(const Vector& part, uint32_t offset);
  void give(Vector& part, uint32_t offset) const;
  void store(const Operand& to) const;
  void store(const Operand& to, const Bits& mask, bool merges) const;

  // Calls move(dst, src) on zeros.
  template <typename T, typename Move>
  [[gnu::always_inline]] Lanes moved(Move&& move) const {
    Lanes result;
    result.suspects = suspects;
    result.loads = loads;
    result.is_marked = is_marked;
    for (int plane = 0; plane <= static_cast<int>(is_marked); ++plane) {
      std::memset(result.planes[plane], 0, kMostBytes);
      move(result.as<T>(plane), as<T>(plane));
    }
    return result;
  }

  template <typename T>
  T* as(int plane = 0) const {
    return std::launder(reinterpret_cast<T*>(const_cast<uint8_t*>(planes[plane])));
  }
  uint8_t* marks() { return planes[1]; }
  // Makes marks() valid.
  void start_marking();
  // For a computation: gives the `count` bytes at `offset` every mark of those bytes of the source.
  void mark_from(uint32_t offset, uint32_t count, const Lanes& source, uint32_t source_offset, uint32_t source_count);

  alignas(64) uint8_t planes[2][kMostBytes];  // Values, and marks.
  bool is_marked = false;
  uint64_t suspects = 0, loads = 0;
};

inline bool selects(const Bits& mask, const Operand& of, uint32_t lane) {
  return bit_at(mask, lane * of.mask_stride());
}

// 64-bit and complex elements are handled by sequences of instructions (附录/Reg矢量计算接口软仿情况汇总.md).
inline uint32_t instructions_for(const Operand& operand) {
  return (operand.element_bytes() == 8 || is_complex(operand.type) ? 4 : 1) * operand.count;
}
inline RegisterWork& work() { return core().function.work; }

}  // namespace ascsim::isa::reg
