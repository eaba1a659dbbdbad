#include "sim/check/load_windows.h"

#include <algorithm>

namespace ascsim::check {
namespace {

// A window costs time in proportion to its length, so it must first be earned by slow loads. A line that walks out
// of its window gets a longer one.
constexpr uint64_t kLeastLoads = 32, kElementsPerLoad = 4096, kLeastElements = 1 << 18, kGrowth = 4;

}  // namespace

void LoadWindows::consider(isa::GlobalWindows& windows, const isa::Record& record, const Reach& reach, Region& region,
                           Tick tick, const Knowledge& known) {
  if (evidence_ == nullptr) evidence_ = std::make_unique<decltype(evidence_)::element_type>();
  const uint64_t bytes = reach.extent(), offset = reach.begin - region.begin;
  Evidence& seen = (*evidence_)[(record.site.line + 11 * region.number) % evidence_->size()];
  seen.lowest = std::min(seen.lowest, offset);
  seen.highest = std::max(seen.highest, offset + bytes);
  const uint64_t span = seen.highest - seen.lowest, margin = span / 4;
  const uint64_t wanted =
      std::min(region.bytes, std::max({span + 2 * margin, kLeastElements * bytes, kGrowth * seen.last_bytes}));
  if (++seen.loads < kLeastLoads ||
      (seen.loads * kElementsPerLoad * bytes < wanted && wanted > kGrowth * seen.last_bytes))
    return;
  // Most loops go forwards.
  const uint64_t before = offset == seen.lowest ? wanted - span : margin;
  const uint64_t first = std::min(seen.lowest - std::min(seen.lowest, before), region.bytes - wanted) / bytes * bytes;
  seen = {0, first, first + wanted, wanted};
  if (region.written || !region.all_defined || cache_.has_been_stale() || offset % bytes != 0) return;
  const uint64_t key = isa::GlobalWindows::key_of(record.site.line, bytes);
  auto& ways = windows.loads[static_cast<uint32_t>(record.site.line) % isa::GlobalWindows::kLines];
  const auto outgrown =
      std::ranges::find_if(open_, [&](const Open& open) { return open.region == &region && open.window->key == key; });
  if (outgrown != open_.end()) {
    if (outgrown->window->bytes == region.bytes / bytes * bytes) return;
    close(*outgrown, false);
    open_.erase(outgrown);
  }
  auto* const window = std::ranges::find(ways, uint64_t{0}, &isa::GlobalWindows::Loads::key);
  if (window == std::end(ways)) return;
  const uint64_t elements = wanted / bytes, words = isa::divide_up(elements, 64);
  if (!log_.charge(static_cast<int64_t>(8 * words))) {
    log_.charge(-static_cast<int64_t>(8 * words));
    return;
  }
  const auto reads = std::make_shared<Scattered>();
  reads->marks.resize(words);
  reads->marks_begin = region.begin + first;
  reads->element_bytes = static_cast<uint32_t>(bytes);
  *window = {key, reinterpret_cast<uintptr_t>(reads->marks_begin), elements * bytes, reads->marks.data()};
  open_.push_back({window, record, &region, reach.raw, tick, known, reads});
}

bool LoadWindows::covers(const Region& region) const { return std::ranges::count(open_, &region, &Open::region) > 0; }

void LoadWindows::close(bool for_good) {
  for (Open& open : std::exchange(open_, {})) close(open, for_good);
}

void LoadWindows::close(Open& open, bool for_good) {
  *open.window = {};
  const std::vector<uint64_t>& marks = open.reads->marks;
  const auto is_set = [](uint64_t word) { return word != 0; };
  const auto first = std::ranges::find_if(marks, is_set);
  if (first == marks.end()) return;
  const auto last = std::find_if(marks.rbegin(), marks.rend(), is_set);
  const auto at = [&](ptrdiff_t element) { return open.reads->marks_begin + element * open.reads->element_bytes; };
  const Reach around = {at(64 * (first - marks.begin()) + std::countr_zero(*first)),
                        at(64 * (marks.rend() - last) - std::countl_zero(*last)), isa::Use::read, open.raw};
  if (!for_good) cache_.load_all(open.record, *open.reads, *open.region, open.known);
  // With the tick of the first load, so that they invent no race.
  log_.add_scattered(open.record, around, *open.region, {open.tick, 0, GlobalTouch::Role::data, open.known, open.known},
                     std::move(open.reads));
}

}  // namespace ascsim::check
