#include <algorithm>

#include "check/core_races.h"

namespace ascsim::check {
namespace {

auto identity(const GlobalTouch& touch) {
  return std::tuple(touch.region, touch.site.line, touch.site.file, touch.use, touch.begin, touch.end,
                    touch.pattern.bytes);
}

}  // namespace

void GlobalLog::add(const isa::Record& record, const isa::Access& access, uint64_t extent, Region& region,
                    const Stamp& stamp, const Knowledge& knowledge) {
  uint32_t& latest = latest_[(record.site.line + region.number * 11) % latest_.size()];
  if (latest >= open_from_ && latest < touches_.size()) {
    GlobalTouch& touch = touches_[latest];
    if (touch.region == &region && same(touch.site, record.site) && touch.use == access.use &&
        touch.role == stamp.role && touch.absorb(access, extent)) {
      touch.last_step = access.first();
      touch.last_tick = stamp.tick;
      touch.write_back = stamp.write_back;
      touch.checksum += stamp.checksum;
      return;
    }
  }
  if (touches_.size() >= compact_at_) compact();
  latest = touches_.size();
  GlobalTouch& touch = touches_.emplace_back();
  touch.set(record, access, extent, stamp.tick);
  touch.region = &region;
  touch.last_step = touch.begin;
  touch.last_tick = stamp.tick;
  touch.knowledge = knowledge;
  touch.rank = isa::rank_of(core_);
  touch.checksum = stamp.checksum;
  touch.write_back = stamp.write_back;
  touch.core_number = core_.block * core_.sub_blocks + core_.sub_block;
  touch.unit = core_.unit;
  touch.pipe = record.pipe;
  touch.role = stamp.role;
}

void GlobalLog::compact() {
  std::ranges::stable_sort(touches_, {}, identity);
  size_t kept = 0;
  for (size_t i = 0; i < touches_.size(); ++i) {
    GlobalTouch& touch = touches_[i];
    // A loop over the same bytes shows any race in its last two passes.
    if (i + 2 < touches_.size() && identity(touch) == identity(touches_[i + 2])) continue;
    if (kept > 0) {
      GlobalTouch& before = touches_[kept - 1];
      if (before.region == touch.region && same(before.site, touch.site) && before.use == touch.use &&
          before.knowledge == touch.knowledge && before.pattern.depth + touch.pattern.depth == 0 &&
          touch.begin <= before.end) {
        // The earlier tick: the join may hide a race, but invents none.
        before.end = std::max(before.end, touch.end);
        before.pattern.bytes = before.end - before.begin;
        before.tick = before.last_tick = std::min(before.tick, touch.tick);
        before.write_back = std::min(before.write_back, touch.write_back);
        before.checksum += touch.checksum;
        continue;
      }
    }
    if (kept++ != i) touches_[kept - 1] = std::move(touch);
  }
  touches_.resize(kept);
  if (kept > limit_) {
    std::ranges::stable_partition(touches_, [](const GlobalTouch& touch) { return isa::writes(touch.use); });
    touches_.resize(limit_ / 2);
  }
  compact_at_ = std::max(compact_at_, std::min(2 * touches_.size(), limit_ + limit_ / 2));
  cut();
}

}  // namespace ascsim::check
