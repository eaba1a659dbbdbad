#include <algorithm>

#include "sim/check/core_races.h"

namespace ascsim::check {
namespace {

auto identity(const GlobalTouch& touch) {
  return std::tuple(touch.region, touch.site.line, touch.site.file, touch.use, touch.begin, touch.end,
                    touch.pattern.bytes);
}

}  // namespace

std::string GlobalTouch::core_name() const {
  isa::CoreState core{};
  core.unit = unit;
  core.sub_block = core_number;
  return isa::name_of(core);
}

GlobalTouch& GlobalLog::append(const isa::Record& record, const Reach& reach, Region& region, Tick tick,
                               GlobalTouch::Role role, const Knowledge& knowledge) {
  if (touches_.size() >= compact_at_ && record.sequence != storing_sequence_) compact();
  if (touches_.size() == touches_.capacity()) {
    std::vector<GlobalTouch> larger;
    larger.reserve(2 * touches_.size() + 4);
    std::ranges::move(touches_, std::back_inserter(larger));
    const auto follow = [&](GlobalTouch*& entry) {
      if (entry != nullptr) entry = larger.data() + (entry - touches_.data());
    };
    std::ranges::for_each(latest_, follow);
    std::ranges::for_each(storing_, follow);
    touches_ = std::move(larger);
  }
  GlobalTouch& touch = touches_.emplace_back();
  touch.set(record, reach, tick);
  touch.region = &region;
  touch.knowledge = knowledge;
  touch.rank = isa::rank_of(core_);
  touch.digest = {};
  touch.history = 0;
  touch.core_number = core_.block * core_.sub_blocks + core_.sub_block;
  touch.unit = core_.unit;
  touch.pipe = record.pipe;
  touch.role = role;
  return touch;
}

void GlobalLog::compact() {
  settle();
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
        before.add_values(touch.digest, touch.history);
        continue;
      }
    }
    if (kept++ != i) touches_[kept - 1] = std::move(touch);
  }
  touches_.resize(kept);
  if (kept > limit_) {
    std::ranges::stable_partition(touches_, [](const GlobalTouch& touch) { return isa::writes(touch.use); });
    touches_.resize(limit_ / 2);
    dropped_ = true;
  }
  compact_at_ = std::max(compact_at_, std::min(2 * touches_.size(), limit_ + limit_ / 2));
  cut();
}

}  // namespace ascsim::check
