// Executes isa::Sort.
#include "ascsim/isa/reduce.h"
#include "sim/isa/sort_walk.h"
#include "sim/machine/issue.h"

namespace ascsim::machine {
namespace {

using isa::Sort;

void merge(const Sort& sort) {
  const uint32_t bytes = sort.item_bytes();
  for (uint64_t repeat = 0; repeat < sort.repeats; ++repeat) {
    const auto taken = isa::for_each_merged(sort, repeat, [bytes](uint8_t* dst, const uint8_t* src) {
      for (uint32_t at = 0; at < bytes; at += Sort::kPairBytes) std::memmove(dst + at, src + at, Sort::kPairBytes);
    });
    std::ranges::copy(taken, isa::registers<isa::VectorResults>().merged);
  }
}

void execute(const Sort& sort) {
  if (sort.op == Sort::Op::merge) return merge(sort);
  const uint32_t bytes = sort.item_bytes(), size = sort.score_bytes();
  const uint64_t count = sort.items_per_repeat();
  for (uint64_t repeat = 0; repeat < sort.repeats; ++repeat) {
    uint8_t sorted[Sort::kProposalsPerRepeat * isa::kBlockBytes];
    isa::for_each_ranked(sort, repeat, [&](uint64_t item, uint64_t place) {
      uint8_t* const dst = sorted + (place - repeat * count) * bytes;
      if (sort.of_proposals) {
        std::memcpy(dst, sort.src[0].ptr + item * bytes, bytes);
        return;
      }
      uint32_t score = 0;
      size == 2 ? std::memcpy(&score, sort.src[0].ptr + item * 2, 2)
                : std::memcpy(&score, sort.src[0].ptr + item * 4, 4);
      std::memcpy(dst, &score, 4);
      std::memcpy(dst + 4, sort.src[1].ptr + item * 4, 4);
    });
    std::memcpy(sort.dst.ptr + repeat * count * bytes, sorted, count * bytes);
  }
}

}  // namespace
}  // namespace ascsim::machine

void ascsim::isa::issue(const Sort& sort) { machine::issue_with<machine::execute>(sort); }
