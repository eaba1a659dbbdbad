// Vector instructions that move elements between lanes.
#pragma once

#include "ascsim/isa/lanes.h"
#include "ascsim/isa/movement.h"

namespace ascsim::isa {

struct Permute : Record {
  enum class Op : uint8_t {
    spread,            // Each of 8 elements a repeat fills a block.
    gather,            // dst[i] = the element `table[i]` + `base` bytes into src.
    scatter,           // The reverse.
    gather_blocks,     // Block i of dst = the block `table[i]` bytes into src.
    interpolate,       // A repeat is the sum of `terms` such gathers, each multiplied by `weights`.
    compress,          // The lanes that a pattern selects, packed together.
    mirror,            // Within each block.
    rearrange,         // Pieces, placed by nested loops. It stands for a routine of about repeats() repeats.
    transpose_blocks,  // The record is a BlockTranspose.
  };
  struct Interpolation {
    Address weights;
    uint32_t terms;
    bool weight_per_block;  // Rather than one for all 8.
  };
  // Bit i of the pattern selects lane i of a repeat. It is `fixed` repeated, or if that is 0, it is in `table`.
  struct Compression {
    uint64_t total;         // Lanes in all.
    uint32_t width;         // Lanes in a repeat, which may span any number of blocks.
    uint32_t table_stride;  // Blocks.
    uint8_t fixed;
  };
  struct Mirroring {
    enum class Mode : uint8_t { edge, symmetric, reflect };
    Mode mode;
    bool right;
  };
  struct Rearrangement {
    Copy::Loop loops[3];  // Innermost first.
    uint32_t bytes;       // Of a piece.
    uint32_t alignment;   // Of dst and src.
  };

  Op op;
  VectorOperand dst, src;
  Lanes lanes = {};
  Address table = {};  // Byte offsets of 32 bits, or a pattern.
  Address work = {};   // Scratch that the chip's routine overwrites.
  uint32_t work_bytes = 0;
  union {
    uint32_t base = 0;
    Interpolation interpolation;
    Compression compression;
    Mirroring mirroring;
    Rearrangement rearrangement;
  };

  uint32_t element_bytes() const { return dst.bits / 8; }
  // A gather or scatter of bytes takes half a repeat at a time.
  uint32_t per_repeat() const { return kRepeatBytes / (dst.bits < 16 ? 2 : element_bytes()); }
  uint64_t repeats() const { return lanes.repeat_count(per_repeat()); }
};
void issue(const Permute& permute);

// Each repeat transposes 16 blocks: the ith elements of all of them make the ith row of the result. Of `dst` and `src`
// only the widths and repeat strides count.
struct BlockTranspose : Permute {
  static constexpr uint32_t kRows = 16;
  Address dst_blocks[kRows], src_blocks[kRows];
  uint32_t dst_skip, src_skip;  // Bytes go by half blocks: 0 for the lower, 16 for the upper.
};
void issue(const BlockTranspose& transpose);

}  // namespace ascsim::isa
