// Where each piece of a Permute comes from. Execution, footprints and flows all use these walks.
#pragma once

#include <cstring>

#include "ascsim/isa/permute.h"
#include "sim/isa/walk.h"

namespace ascsim::isa {

// Whether an operand's first `bytes` may be read before its bounds have been checked.
inline bool readable(const Address& at, uint64_t bytes, const CoreState& core) {
  const auto space = static_cast<int>(at.space);
  const uint64_t offset = reinterpret_cast<uintptr_t>(at.ptr) - reinterpret_cast<uintptr_t>(core.memory[space]);
  return offset <= core.capacity[space] && bytes <= core.capacity[space] - offset;
}

// The side of a gather or scatter that the table points into, and the size of what it points at.
inline const Address& indexed_side(const Permute& permute) {
  return permute.op == Permute::Op::scatter ? permute.dst.at : permute.src.at;
}
inline bool indexes_elements(const Permute& permute) {
  return permute.op == Permute::Op::gather || permute.op == Permute::Op::scatter;
}
inline uint32_t indexed_bytes(const Permute& permute) {
  return indexes_elements(permute) ? permute.element_bytes() : kBlockBytes;
}
inline uint32_t terms_of(const Permute& permute) {
  return permute.op == Permute::Op::interpolate ? permute.interpolation.terms : 1;
}

// The table as an operand of the instruction's own lanes, when it indexes elements.
inline VectorOperand table_lanes(const Permute& permute) {
  return VectorOperand::dense(permute.table, 32, permute.per_repeat());
}

// The bytes of the table up to the end of the last entry used.
inline uint64_t table_extent(const Permute& permute) {
  if (!indexes_elements(permute)) return permute.repeats() * terms_of(permute) * kBlocksPerRepeat * sizeof(uint32_t);
  uint64_t end = 0;
  const uint32_t per_repeat = permute.per_repeat();
  for_each_rectangle(permute.lanes, per_repeat, per_repeat,
                     [&](uint64_t first, uint64_t repeats, uint32_t lane, uint32_t count) {
                       end = std::max(end, (first + repeats - 1) * per_repeat + lane + count);
                     });
  return end * sizeof(uint32_t);
}

// Calls visit(entry, plain, offset) for each entry of the table that is used. `plain` is its place on the side that is
// not indexed. `offset` counts from the start of the memory, wraps at 32 bits and may be misaligned.
template <typename Visit>
void for_each_entry(const Permute& permute, Visit&& visit) {
  const uint8_t* const table = permute.table.ptr;
  const uint32_t origin = indexed_side(permute).offset() + (indexes_elements(permute) ? permute.base : 0);
  const auto offset = [table, origin](uint64_t entry) {
    uint32_t value;
    std::memcpy(&value, table + entry * sizeof(value), sizeof(value));
    return origin + value;
  };
  const uint32_t per_repeat = permute.per_repeat(), size = permute.element_bytes();
  if (!indexes_elements(permute)) {
    const uint64_t per_result = kBlocksPerRepeat * terms_of(permute), entries = permute.repeats() * per_result;
    for (uint64_t entry = 0; entry < entries; ++entry) {
      visit(entry, permute.dst.lane(entry / per_result, entry % kBlocksPerRepeat * (kBlockBytes / size)),
            offset(entry));
    }
    return;
  }
  const VectorOperand& plain = permute.op == Permute::Op::scatter ? permute.src : permute.dst;
  for_each_run(permute.lanes, {&plain, 1}, per_repeat, [&](uint64_t repeat, uint32_t lane, uint64_t count) {
    uint8_t* const start = plain.lane(repeat, lane);
    const uint64_t first = repeat * per_repeat + lane;
    for (uint64_t i = 0; i < count; ++i) visit(first + i, start + i * size, offset(first + i));
  });
}

// Calls visit(repeat, lanes) for the repeats of a compression.
template <typename Visit>
void for_each_compressed_repeat(const Permute::Compression& compression, Visit&& visit) {
  for (uint64_t repeat = 0, left = compression.total; left > 0; ++repeat) {
    const auto lanes = static_cast<uint32_t>(std::min<uint64_t>(left, compression.width));
    visit(repeat, lanes);
    left -= lanes;
  }
}

// Calls visit(src) for each element that a compression keeps, in order.
template <typename Visit>
void for_each_kept(const Permute& permute, Visit&& visit) {
  const Permute::Compression compression = permute.compression;
  const VectorOperand src = permute.src;
  const uint32_t size = permute.element_bytes();
  for_each_compressed_repeat(compression, [&](uint64_t repeat, uint32_t lanes) {
    for (uint32_t first = 0; first < lanes; first += 64) {
      const uint32_t count = std::min(lanes - first, 64U);
      uint64_t word = compression.fixed * uint64_t{0x0101010101010101};
      if (compression.fixed == 0) {
        std::memcpy(&word, permute.table.ptr + repeat * compression.table_stride * kBlockBytes + first / 8,
                    divide_up(count, 8));
      }
      const uint8_t* const start = src.lane(repeat, first);
      for (word &= ~uint64_t{0} >> (64 - count); word != 0; word &= word - 1) {
        const uint32_t lane = std::countr_zero(word);
        visit(src.block_stride == 1 ? start + lane * size : src.lane(repeat, first + lane));
      }
    }
  });
}

// Calls visit(dst, src) for each element that a mirroring writes. A null source is a zero.
template <typename Visit>
void for_each_mirrored(const Permute& permute, Visit&& visit) {
  using Mode = Permute::Mirroring::Mode;
  const auto [mode, right] = permute.mirroring;
  const uint32_t per_repeat = permute.per_repeat(), last = per_repeat / kBlocksPerRepeat - 1;
  for_each_run(permute.lanes, {&permute.dst, 1}, per_repeat, [&](uint64_t first, uint32_t start, uint64_t count) {
    for (uint64_t at = start; at < start + count; ++at) {
      const uint64_t repeat = first + at / per_repeat;
      const auto lane = static_cast<uint32_t>(at % per_repeat);
      uint32_t from = mode == Mode::edge ? (right ? last : 0) : last - (lane & last);
      if (mode == Mode::reflect) from = right ? from - 1 : from + 1;
      visit(permute.dst.lane(repeat, lane), from > last ? nullptr : permute.src.lane(repeat, (lane & ~last) + from));
    }
  });
}

// Calls visit(dst, src) for each innermost loop of a rearrangement.
template <typename Visit>
void for_each_line(const Permute& permute, Visit&& visit) {
  const Copy::Loop middle = permute.rearrangement.loops[1], outer = permute.rearrangement.loops[2];
  for (uint64_t k = 0; k < outer.count; ++k) {
    for (uint64_t j = 0; j < middle.count; ++j) {
      visit(permute.dst.at.ptr + k * outer.dst_stride + j * middle.dst_stride,
            permute.src.at.ptr + k * outer.src_stride + j * middle.src_stride);
    }
  }
}

// Bytes of each block that a transposition reads or writes.
inline uint32_t block_share(const BlockTranspose& transpose) {
  return transpose.element_bytes() == 1 ? kBlockBytes / 2 : kBlockBytes;
}

}  // namespace ascsim::isa
