// Which lanes of a reduction are active, and which of its results exist.
#pragma once

#include "ascsim/isa/reduce.h"
#include "sim/isa/walk.h"

namespace ascsim::isa {

// Consecutive repeats that share a mask, which is never empty.
struct ReducePart {
  uint64_t first, repeats;
  uint64_t mask[2];

  bool active(uint32_t lane) const { return (mask[lane / 64] >> lane % 64 & 1) != 0; }
  uint32_t active_lanes() const { return std::popcount(mask[0]) + std::popcount(mask[1]); }
  uint32_t first_lane() const { return mask[0] != 0 ? std::countr_zero(mask[0]) : 64 + std::countr_zero(mask[1]); }
};

constexpr uint64_t ones(uint64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// Calls visit(part) for the whole repeats, and then for a counter's last.
template <typename Visit>
void for_each_part(const Reduce& reduce, Visit&& visit) {
  const auto leading = [](uint64_t first, uint64_t repeats, uint64_t lanes) {
    return ReducePart{first, repeats, {ones(lanes), ones(lanes > 64 ? lanes - 64 : 0)}};
  };
  const Lanes& lanes = reduce.lanes;
  const uint32_t per_repeat = reduce.per_repeat();
  const uint64_t whole = lanes.counted ? lanes.mask[0] / per_repeat : lanes.repeats;
  ReducePart parts[2] = {leading(0, whole, per_repeat),
                         leading(whole, 1, lanes.counted ? lanes.mask[0] % per_repeat : 0)};
  if (!lanes.counted) {
    parts[0].mask[0] &= lanes.mask[0];
    parts[0].mask[1] &= lanes.mask[1];
  }
  for (const ReducePart& part : parts) {
    if (part.repeats != 0 && (part.mask[0] | part.mask[1]) != 0) visit(part);
  }
}

// A bit for each result of a repeat that has an active lane.
inline uint64_t busy_results(const Reduce& reduce, const ReducePart& part) {
  const uint32_t group = reduce.group(), results = reduce.per_repeat() / group;
  if (results == 1 || part.active_lanes() == reduce.per_repeat()) return ones(results);
  uint64_t busy = 0;
  for (uint32_t i = 0; i < results; ++i) {
    busy |= uint64_t{(part.mask[i * group / 64] >> (i * group % 64) & ones(group)) != 0} << i;
  }
  return busy;
}

}  // namespace ascsim::isa
