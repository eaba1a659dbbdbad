#include "sim/check/load_windows.h"

#include <algorithm>

namespace ascsim::check {
namespace {

// A window costs time in proportion to its allocation, so it must first be earned by slow loads.
constexpr uint64_t kLeastLoads = 32, kElementsPerLoad = 2048;

}  // namespace

void LoadWindows::consider(isa::GlobalWindows& windows, const isa::Record& record, const Reach& reach, Region& region,
                           Tick tick, const Knowledge& known) {
  const uint64_t bytes = reach.extent();
  uint32_t& loads = loads_[(record.site.line + 11 * region.number) % loads_.size()];
  if (++loads < kLeastLoads || loads * kElementsPerLoad * bytes < region.bytes) return;
  loads = 0;
  auto& ways = windows.loads[static_cast<uint32_t>(record.site.line) % isa::GlobalWindows::kLines];
  auto* const window = std::ranges::find(ways, uint64_t{0}, &isa::GlobalWindows::Loads::key);
  if (window == std::end(ways) || region.written || !region.all_defined || cache_.has_been_stale() ||
      (reach.begin - region.begin) % bytes != 0)
    return;
  const uint64_t elements = region.bytes / bytes, words = isa::divide_up(elements, 64);
  if (!log_.charge(static_cast<int64_t>(8 * words))) {
    log_.charge(-static_cast<int64_t>(8 * words));
    return;
  }
  const auto reads = std::make_shared<Scattered>();
  reads->marks.resize(words);
  reads->marks_begin = region.begin;
  reads->element_bytes = static_cast<uint32_t>(bytes);
  *window = {isa::GlobalWindows::key_of(record.site.line, bytes), reinterpret_cast<uintptr_t>(region.begin),
             elements * bytes, reads->marks.data()};
  open_.push_back({window, record, &region, reach.raw, tick, known, reads});
}

bool LoadWindows::covers(const Region& region) const { return std::ranges::count(open_, &region, &Open::region) > 0; }

void LoadWindows::close(bool for_good) {
  for (Open& open : std::exchange(open_, {})) {
    *open.window = {};
    const std::vector<uint64_t>& marks = open.reads->marks;
    const auto is_set = [](uint64_t word) { return word != 0; };
    const auto first = std::ranges::find_if(marks, is_set);
    if (first == marks.end()) continue;
    const auto last = std::find_if(marks.rbegin(), marks.rend(), is_set);
    const auto at = [&](ptrdiff_t element) { return open.region->begin + element * open.reads->element_bytes; };
    const Reach around = {at(64 * (first - marks.begin()) + std::countr_zero(*first)),
                          at(64 * (marks.rend() - last) - std::countl_zero(*last)), isa::Use::read, open.raw};
    if (!for_good) cache_.load_all(open.record, *open.reads, *open.region, open.known);
    // With the tick of the first load, so that they invent no race.
    log_.add_scattered(open.record, around, *open.region,
                       {open.tick, 0, GlobalTouch::Role::data, open.known, open.known}, std::move(open.reads));
  }
}

}  // namespace ascsim::check
