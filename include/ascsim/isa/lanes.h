// Which elements a vector instruction works on, and where they lie.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

// The mask and repeat count as they stood at issue.
struct Lanes {
  uint64_t mask[2];  // Normal mode: a bit for each lane of every repeat. Counter mode: mask[0] elements in all.
  uint32_t repeats;  // Ignored in counter mode.
  bool counted;

  static Lanes first(uint64_t count) { return {{count, 0}, 0, true}; }
  uint64_t repeat_count(uint32_t per_repeat) const { return counted ? divide_up(mask[0], per_repeat) : repeats; }
};

// Strides are in 32-byte blocks. Lane i of a repeat lies i * bits into the repeat's blocks.
struct VectorOperand {
  Address at;
  uint32_t block_stride, repeat_stride;
  uint32_t bits;

  // The layout of the count form, in which the widest operand has `per_repeat` lanes in 256 bytes.
  static VectorOperand dense(const Address& at, uint32_t bits, uint32_t per_repeat) {
    return {at, 1, per_repeat * bits / (8 * kBlockBytes), bits};
  }
  uint64_t offset(uint64_t repeat, uint32_t lane) const {
    const uint32_t byte = lane * bits / 8;
    return (repeat * repeat_stride + uint64_t{byte / kBlockBytes} * block_stride) * kBlockBytes + byte % kBlockBytes;
  }
  uint8_t* lane(uint64_t repeat, uint32_t index) const { return at.ptr + offset(repeat, index); }
};

}  // namespace ascsim::isa
