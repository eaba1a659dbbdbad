// The one walk over masks, repeats and strides. Execution, footprints and flows all use it.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "ascsim/isa/footprint.h"
#include "ascsim/isa/lanes.h"

namespace ascsim::isa {

// Calls visit(lane, count) for every stretch of set bits among the first `per_repeat` (at most 256), cut at multiples
// of `piece`. Past lane 128, which only 8-bit elements reach, the mask repeats.
template <typename Visit>
void for_each_stretch(const uint64_t (&mask)[2], uint32_t per_repeat, uint32_t piece, Visit&& visit) {
  const auto bits_from = [&](uint32_t lane) { return mask[lane / 64 % 2] >> (lane % 64); };
  for (uint32_t lane = 0; lane < per_repeat;) {
    if ((bits_from(lane) & 1) == 0) {
      lane += std::min<uint32_t>(std::countr_zero(bits_from(lane)), 64 - lane % 64);
      continue;
    }
    const uint32_t limit = std::min(per_repeat, (lane / piece + 1) * piece);
    uint32_t end = lane;
    while (end < limit && (bits_from(end) & 1) != 0) end += std::countr_one(bits_from(end));
    end = std::min(end, limit);
    visit(lane, end - lane);
    lane = end;
  }
}

// Calls visit(first_repeat, repeats, lane, count) for rectangles that together hold every active lane once.
template <typename Visit>
void for_each_rectangle(const Lanes& lanes, uint32_t per_repeat, uint32_t piece, Visit&& visit) {
  if (!lanes.counted) {
    if (lanes.repeats == 0) return;
    return for_each_stretch(lanes.mask, per_repeat, piece,
                            [&](uint32_t lane, uint32_t count) { visit(uint64_t{0}, lanes.repeats, lane, count); });
  }
  const uint64_t whole = lanes.mask[0] / per_repeat;
  const auto tail = static_cast<uint32_t>(lanes.mask[0] % per_repeat);
  for (uint32_t lane = 0; whole > 0 && lane < per_repeat; lane += piece) visit(uint64_t{0}, whole, lane, piece);
  for (uint32_t lane = 0; lane < tail; lane += piece) visit(whole, uint64_t{1}, lane, std::min(piece, tail - lane));
}

// The most lanes that are contiguous in every operand.
inline uint32_t contiguous_lanes(std::span<const VectorOperand> operands, uint32_t per_repeat) {
  uint32_t piece = per_repeat;
  for (const VectorOperand& operand : operands) {
    if (operand.block_stride != 1) piece = std::min(piece, 8 * kBlockBytes / operand.bits);
  }
  return piece;
}

// The number of elements if the instruction covers one unbroken range of every operand, and otherwise 0.
inline uint64_t dense_count(const Lanes& lanes, std::span<const VectorOperand> operands, uint32_t per_repeat) {
  for (const VectorOperand& operand : operands) {
    if (operand.block_stride != 1 || operand.repeat_stride * 8 * kBlockBytes != per_repeat * operand.bits) return 0;
  }
  if (lanes.counted) return lanes.mask[0];
  const uint32_t low = std::countr_one(lanes.mask[0]);
  const bool full = per_repeat <= 64 ? low >= per_repeat : (lanes.mask[0] & lanes.mask[1]) == ~uint64_t{0};
  if (full) return uint64_t{lanes.repeats} * per_repeat;
  if (lanes.repeats != 1 || per_repeat > 128) return 0;
  const uint32_t leading = low < 64 ? low : 64 + std::countr_one(lanes.mask[1]);
  const uint32_t end = lanes.mask[1] != 0 ? 64 + std::bit_width(lanes.mask[1]) : std::bit_width(lanes.mask[0]);
  return leading == end ? leading : 0;
}

// Calls visit(repeat, lane, count) for runs that are contiguous in every operand, in order of execution.
// A run passes the end of its repeat only when the whole instruction is dense.
template <typename Visit>
void for_each_run(const Lanes& lanes, std::span<const VectorOperand> operands, uint32_t per_repeat, Visit&& visit) {
  if (const uint64_t count = dense_count(lanes, operands, per_repeat)) return visit(uint64_t{0}, 0U, count);
  const uint32_t piece = contiguous_lanes(operands, per_repeat);
  if (lanes.counted) {
    for (uint64_t done = 0; done < lanes.mask[0]; done += piece) {
      visit(done / per_repeat, static_cast<uint32_t>(done % per_repeat),
            std::min<uint64_t>(piece, lanes.mask[0] - done));
    }
    return;
  }
  struct Stretch {
    uint16_t lane, count;
  } stretches[256];
  uint32_t size = 0;
  for_each_stretch(lanes.mask, per_repeat, piece, [&](uint32_t lane, uint32_t count) {
    stretches[size++] = {static_cast<uint16_t>(lane), static_cast<uint16_t>(count)};
  });
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    for (uint32_t i = 0; i < size; ++i) visit(repeat, uint32_t{stretches[i].lane}, uint64_t{stretches[i].count});
  }
}

// Adds the bytes of one operand's active lanes.
inline void add_lanes(Footprint& out, const char* name, const VectorOperand& operand, Use use, const Lanes& lanes,
                      uint32_t per_repeat) {
  if (const uint64_t count = dense_count(lanes, {&operand, 1}, per_repeat)) {
    out.add(name, operand.at, use, kBlockBytes, Pattern(divide_up(count * operand.bits, 8)));
    return;
  }
  const uint32_t piece = contiguous_lanes({&operand, 1}, per_repeat);
  for_each_rectangle(lanes, per_repeat, per_repeat,
                     [&](uint64_t repeat, uint64_t repeats, uint32_t lane, uint32_t count) {
                       // A stretch is part of a piece, then whole pieces, then part of one.
                       for (const uint32_t end = lane + count; lane < end;) {
                         const uint32_t run = std::min(piece - lane % piece, end - lane),
                                        runs = run == piece ? (end - lane) / piece : 1;
                         Pattern pattern(divide_up(uint64_t{run} * operand.bits, 8));
                         pattern.repeat(runs, uint64_t{operand.block_stride} * kBlockBytes);
                         pattern.repeat(repeats, uint64_t{operand.repeat_stride} * kBlockBytes);
                         out.add(name, operand.at, use, kBlockBytes, pattern, operand.offset(repeat, lane));
                         lane += run * runs;
                       }
                     });
}

}  // namespace ascsim::isa
