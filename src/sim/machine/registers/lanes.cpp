#include "sim/machine/registers/lanes.h"
#include <utility>

namespace ascsim::isa::reg {
namespace {

// Each bit as a byte of all ones.
constexpr auto kByteMasks = [] {
  std::array<uint64_t, 256> masks = {};
  for (uint32_t bits = 0; bits < masks.size(); ++bits) {
    for (uint32_t i = 0; i < 8; ++i) masks[bits] |= (bits >> i & 1) * (uint64_t{0xff} << 8 * i);
  }
  return masks;
}();
constexpr uint64_t kLowBits = 0x0101010101010101;

uint64_t byte_mask(const Bits& bits, uint32_t word) { return kByteMasks[bits.words[word / 8] >> word % 8 * 8 & 0xff]; }
uint64_t word_at(const uint8_t* bytes, uint32_t word) {
  uint64_t value;
  std::memcpy(&value, bytes + 8 * word, 8);
  return value;
}
// The low bit of each byte.
uint64_t gathered(uint64_t bytes) { return (bytes & kLowBits) * 0x0102040810204080 >> 56; }

}  // namespace

void blend(Vector& dst, const Vector& src, const Bits& chosen, bool merges) {
  const uint64_t kept = merges ? ~uint64_t{0} : 0;
  for (uint32_t word = 0; word < kRepeatBytes / 8; ++word) {
    const uint64_t mask = byte_mask(chosen, word);
    const uint64_t value = (word_at(src.bytes, word) & mask) | (word_at(dst.bytes, word) & ~mask & kept);
    std::memcpy(dst.bytes + 8 * word, &value, 8);
  }
  for (Bits Taint::*plane : {&Taint::undefined, &Taint::stale}) {
    for (int i = 0; i < 4; ++i) {
      uint64_t& word = (dst.taint.*plane).words[i];
      word = ((src.taint.*plane).words[i] & chosen.words[i]) | (word & ~chosen.words[i] & kept);
    }
  }
  dst.taint.suspects = src.taint.suspects | (dst.taint.suspects & kept);
  dst.taint.loads = src.taint.loads | (dst.taint.loads & kept);
}

void Lanes::start_marking() {
  if (!std::exchange(is_marked, true)) std::memset(marks(), 0, kMostBytes);
}

void Lanes::take(const Vector& part, uint32_t offset) {
  std::memcpy(planes[0] + offset, part.bytes, kRepeatBytes);
  suspects |= part.taint.suspects;
  loads |= part.taint.loads;
  if (!is_tainted(part.taint)) return;
  start_marking();
  for (uint32_t word = 0; word < kRepeatBytes / 8; ++word) {
    const uint64_t value = (byte_mask(part.taint.undefined, word) & kLowBits * kUndefined) |
                           (byte_mask(part.taint.stale, word) & kLowBits * kStale);
    std::memcpy(marks() + offset + 8 * word, &value, 8);
  }
}

void Lanes::give(Vector& part, uint32_t offset) const {
  std::memcpy(part.bytes, planes[0] + offset, kRepeatBytes);
  part.taint = {{}, {}, suspects, loads};
  for (uint32_t word = 0; word < kRepeatBytes / 8 && is_marked; ++word) {
    const uint64_t value = word_at(planes[1] + offset, word);
    part.taint.undefined.words[word / 8] |= gathered(value / kUndefined) << word % 8 * 8;
    part.taint.stale.words[word / 8] |= gathered(value / kStale) << word % 8 * 8;
  }
}

Lanes::Lanes(const Operand& from) {
  for (uint32_t part = 0; part < from.count; ++part) take(from.parts[part], part * kRepeatBytes);
  if (from.count == 1) return;
  with_size(from.element_bytes() / 2, [&]<typename Half>(Half) {
    constexpr uint32_t kLanes = kRepeatBytes / sizeof(Half);
    *this = moved<Half>([](Half* dst, const Half* src) {
      for (uint32_t i = 0; i < 2 * kLanes; ++i) dst[i] = src[i % 2 * kLanes + i / 2];
    });
  });
}

void Lanes::store(const Operand& to) const {
  if (to.count == 1) return give(to.parts[0], 0);
  with_size(to.element_bytes() / 2, [&]<typename Half>(Half) {
    constexpr uint32_t kLanes = kRepeatBytes / sizeof(Half);
    const Lanes halves = moved<Half>([](Half* dst, const Half* src) {
      for (uint32_t i = 0; i < 2 * kLanes; ++i) dst[i % 2 * kLanes + i / 2] = src[i];
    });
    for (uint32_t part = 0; part < 2; ++part) halves.give(to.parts[part], part * kRepeatBytes);
  });
}

// In a pair of registers each half of an element lies where its bits of the mask do.
void Lanes::store(const Operand& to, const Bits& mask, bool merges) const {
  if (is_full(mask, to.mask_stride())) return store(to);
  Vector whole[2];
  store({whole, to.type, to.count});
  for (uint32_t part = 0; part < to.count; ++part)
    blend(to.parts[part], whole[part], widened(mask, to.mask_stride()), merges);
}

void Lanes::mark_from(uint32_t offset, uint32_t count, const Lanes& source, uint32_t source_offset,
                      uint32_t source_count) {
  if (!source.is_marked) return;
  start_marking();
  uint8_t all = 0;
  for (uint32_t i = 0; i < source_count; ++i) all |= source.planes[1][source_offset + i];
  for (uint32_t i = 0; i < count; ++i) marks()[offset + i] |= all;
}

}  // namespace ascsim::isa::reg
