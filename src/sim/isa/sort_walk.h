// Where each item of a Sort goes. Execution, footprints and flows all use these walks.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "ascsim/isa/sort.h"

namespace ascsim::isa {

// An integer that compares as the half or float at `score` does, with every NaN above infinity.
inline int32_t sort_key(const uint8_t* score, uint32_t bytes) {
  uint32_t bits;
  if (bytes == 2) {
    uint16_t narrow;
    std::memcpy(&narrow, score, 2);
    bits = uint32_t{narrow} << 16;
  } else {
    std::memcpy(&bits, score, 4);
  }
  const auto magnitude = static_cast<int32_t>(bits & 0x7fffffff);
  if (magnitude > (bytes == 2 ? 0x7c000000 : 0x7f800000)) return INT32_MAX;
  return bits >> 31 != 0 ? -magnitude : magnitude;
}

// The place of each of a repeat's items in the result.
template <int32_t kCount>
std::array<int32_t, kCount> ranks_of(const uint8_t* scores, uint32_t stride, uint32_t bytes) {
  std::array<int32_t, kCount> keys, ranks = {};
  for (int32_t i = 0; i < kCount; ++i) keys[i] = sort_key(scores + i * stride, bytes);
  for (int32_t other = 0; other < kCount; ++other) {
    const int32_t key = keys[other];
    // An earlier item also goes first on a tie.
    for (int32_t i = 0; i < kCount; ++i) ranks[i] += key > keys[i] - (other < i);
  }
  return ranks;
}

// Calls visit(item, place) for a Sort that is no merge. Both count items from the start of the operands.
template <typename Visit>
void for_each_ranked(const Sort& sort, uint64_t repeat, Visit&& visit) {
  const uint64_t first = repeat * sort.items_per_repeat();
  const auto each = [&](const auto& ranks) {
    for (size_t i = 0; i < ranks.size(); ++i) visit(first + i, first + ranks[i]);
  };
  const uint32_t size = sort.score_bytes(), stride = sort.of_proposals ? sort.item_bytes() : size;
  const uint8_t* const scores = sort.src[0].ptr + first * stride + sort.score_offset();
  if (sort.of_proposals) return each(ranks_of<Sort::kProposalsPerRepeat>(scores, stride, size));
  each(ranks_of<Sort::kPairsPerRepeat>(scores, stride, size));
}

// Calls visit(dst, src) for each item of one repeat of a merge, in order. Returns how many each list gave.
template <typename Visit>
std::array<uint32_t, Sort::kLists> for_each_merged(const Sort& sort, uint64_t repeat, Visit&& visit) {
  constexpr int64_t kEmpty = INT64_MIN;
  const uint32_t bytes = sort.item_bytes(), size = sort.score_bytes(), score = sort.score_offset();
  const uint64_t skipped = repeat * sort.items_per_repeat() * bytes;
  const bool stops_early = sort.stops_early;
  std::array<uint32_t, Sort::kLists> taken = {};
  const uint8_t *next[Sort::kLists], *end[Sort::kLists];
  // The low bits name the list, and let the earlier win a tie.
  const auto head = [&](uint32_t list) {
    return next[list] == end[list] ? kEmpty : int64_t{sort_key(next[list] + score, size)} * 4 + (3 - list);
  };
  int64_t heads[Sort::kLists];
  for (uint32_t list = 0; list < Sort::kLists; ++list) {
    next[list] = sort.lengths[list] == 0 ? nullptr : sort.src[list].ptr + skipped;
    end[list] = next[list] + uint64_t{sort.lengths[list]} * bytes;
    heads[list] = head(list);
  }
  for (uint8_t* dst = sort.dst.ptr + skipped;; dst += bytes) {
    const int64_t best = std::max(std::max(heads[0], heads[1]), std::max(heads[2], heads[3]));
    if (best == kEmpty) break;
    const uint32_t list = 3 - (best & 3);
    visit(dst, next[list]);
    next[list] += bytes;
    ++taken[list];
    heads[list] = head(list);
    if (stops_early && heads[list] == kEmpty) break;
  }
  return taken;
}

}  // namespace ascsim::isa
