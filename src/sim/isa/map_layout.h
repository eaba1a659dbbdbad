// Where the parts of a Map lie, for those that execute, describe or check one.
#pragma once

#include <cstring>

#include "ascsim/isa/map.h"
#include "sim/isa/walk.h"

namespace ascsim::isa {

inline constexpr uint32_t kQuantizeLanes = 16;  // In a block, and in a table of descriptors.

// The bits of a comparison or a selection. Call it only as the record executes: it may read the register.
inline Address bits_address(const Map& map) {
  if (map.bits_at == BitsAt::memory) return map.bits;
  uint8_t* const mask = registers<CompareMask>().bytes;
  if (map.bits_at == BitsAt::compare_mask) return {mask, kUnknownRoom, kNoBuffer, Space::ub, 0};
  uint32_t offset;
  std::memcpy(&offset, mask, sizeof(offset));
  return {core().memory[static_cast<int>(Space::ub)] + offset, kUnknownRoom, kNoBuffer, Space::ub, 0};
}

// MapOp::quantize writes 16 bytes into one half of each block of the destination.
inline uint64_t quantized_offset(const Map& map, uint64_t repeat, uint32_t lane) {
  const uint32_t within = lane % kQuantizeLanes;
  return map.dst().offset(repeat, lane - within) + map.variant * kQuantizeLanes + within;
}

// A bit for each lane of a repeat.
struct LaneSet {
  uint64_t words[4];

  static LaneSet first(uint32_t count) {
    LaneSet set = {};
    for (uint32_t i = 0; 64 * i < count; ++i) set.words[i] = ~uint64_t{0} >> (64 - std::min(count - 64 * i, 64U));
    return set;
  }
  // One past the last lane.
  uint32_t end() const {
    uint32_t word = 3;
    while (word > 0 && words[word] == 0) --word;
    return 64 * word + std::bit_width(words[word]);
  }
  bool operator==(const LaneSet&) const = default;
};

// Calls visit(first_repeat, repeats, set) for the one or two groups of repeats that have the same active lanes.
template <typename Visit>
void for_each_group(const Lanes& lanes, uint32_t per_repeat, Visit&& visit) {
  LaneSet set = LaneSet::first(per_repeat);
  if (!lanes.counted) {
    for (uint32_t i = 0; i < 4; ++i) set.words[i] &= lanes.mask[i % 2];
    if (lanes.repeats != 0 && set.end() != 0) visit(uint64_t{0}, uint64_t{lanes.repeats}, set);
    return;
  }
  const uint64_t whole = lanes.mask[0] / per_repeat, tail = lanes.mask[0] % per_repeat;
  if (whole != 0) visit(uint64_t{0}, whole, set);
  if (tail != 0) visit(whole, uint64_t{1}, LaneSet::first(tail));
}

// One past the last active lane of any repeat.
inline uint32_t lanes_in_use(const Map& map) {
  if (map.lanes.counted) return std::min<uint64_t>(map.lanes.mask[0], map.per_repeat);
  const uint64_t* const mask = map.lanes.mask;
  const uint32_t end = mask[1] != 0 ? 64 + std::bit_width(mask[1]) : std::bit_width(mask[0]);
  return map.per_repeat > 128 ? 128 + end : std::min<uint32_t>(end, map.per_repeat);
}

// For each block that an operand has in one repeat, a bit for each byte of an active lane.
struct BlockMasks {
  uint32_t bytes[kBlocksPerRepeat];
  uint32_t blocks;  // Up to the last one in use.

  BlockMasks(const LaneSet& set, uint32_t bits) : blocks(divide_up(set.end() * bits, 8 * kBlockBytes)) {
    const uint32_t per_block = 8 * kBlockBytes / bits;
    const uint64_t all = ~uint64_t{0} >> (64 - per_block);
    const uint32_t one_lane = (1U << divide_up(bits, 8)) - 1;
    for (uint32_t block = 0; block < blocks; ++block) {
      uint64_t active = set.words[block * per_block / 64] >> (block * per_block % 64) & all;
      bytes[block] = active == all ? ~0U : 0;
      for (; active != all && active != 0; active &= active - 1) {
        bytes[block] |= one_lane << (std::countr_zero(active) * bits / 8);
      }
    }
  }
};

// An upper bound on the bytes from an operand's start to the end of its last lane.
inline uint64_t reach(const Map& map, const VectorOperand& operand) {
  if (map.dense != 0) return divide_up(map.dense * operand.bits, 8);
  const uint64_t repeats = map.lanes.repeat_count(map.per_repeat);
  const uint32_t lanes = lanes_in_use(map);
  return repeats == 0 || lanes == 0 ? 0 : round_up(operand.offset(repeats - 1, lanes - 1) + 1, kBlockBytes);
}

inline bool may_overlap(const Map& map, const VectorOperand& a, const VectorOperand& b) {
  return a.at.ptr <= b.at.ptr ? b.at.ptr < a.at.ptr + reach(map, a) : a.at.ptr < b.at.ptr + reach(map, b);
}

// Whether no two repeats can share a block, among their first `lanes` lanes: each follows the last, or they interleave.
inline bool repeats_are_apart(const VectorOperand& operand, uint32_t lanes, uint64_t repeats) {
  const uint64_t blocks = divide_up(lanes * operand.bits, 8 * kBlockBytes);
  return repeats == 1 || operand.repeat_stride > (blocks - 1) * operand.block_stride ||
         (operand.repeat_stride != 0 && operand.block_stride > (repeats - 1) * operand.repeat_stride);
}

inline bool same_layout(const VectorOperand& a, const VectorOperand& b) {
  return a.at.ptr == b.at.ptr && a.bits == b.bits && a.block_stride == b.block_stride &&
         a.repeat_stride == b.repeat_stride;
}

}  // namespace ascsim::isa
