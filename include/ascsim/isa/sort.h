// The sorting instructions. They order items by falling score and are stable; a NaN is the highest score.
#pragma once

#include "ascsim/isa/core.h"

namespace ascsim::isa {

struct Sort : Record {
  enum class Op : uint8_t {
    pairs,      // Each repeat makes 32 sorted items from the scores in src[0] and the 32-bit indices in src[1].
    proposals,  // Each repeat sorts 16 items of src[0].
    merge,      // Each repeat merges the lists, and then skips their joint length.
  };
  static constexpr uint32_t kLists = 4, kPairBytes = 8, kPairsPerRepeat = 32, kProposalsPerRepeat = 16;

  Op op;
  // Items are region proposals of 8 elements with the score fifth, rather than 8 bytes of score and index.
  bool of_proposals;
  uint32_t repeats;
  Address dst, src[kLists];
  uint32_t lengths[kLists] = {};  // Items.
  bool stops_early = false;       // Once a list runs out.

  uint32_t score_bytes() const { return bits_of(type) / 8; }
  uint32_t item_bytes() const { return of_proposals ? 8 * score_bytes() : kPairBytes; }
  uint32_t score_offset() const { return of_proposals ? 4 * score_bytes() : 0; }
  uint64_t items_per_repeat() const {
    if (op == Op::merge) return uint64_t{lengths[0]} + lengths[1] + lengths[2] + lengths[3];
    return op == Op::pairs ? kPairsPerRepeat : kProposalsPerRepeat;
  }
};
void issue(const Sort& sort);

}  // namespace ascsim::isa
