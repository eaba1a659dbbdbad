#include "sim/check/pipe_races.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "ascsim/isa/scalar.h"
#include "sim/check/constraints.h"

namespace ascsim::check {
namespace {

// Of a list, which is searched from end to end.
constexpr uint32_t kAlwaysKept = 8, kLeastTouches = 64, kMostLocalTouches = 4096, kMostGlobalTouches = 256;
constexpr size_t kMostOlderTouches = 1 << 22;  // Some 600 MB.
// A list starts this short, since most blocks of a small launch need no more. It drops nothing before kLeastTouches.
constexpr uint32_t kFirstTouches = 4;

// Of equal ranges from one line only the latest matters.
std::span<Touch> without_repeats(std::span<Touch> touches) {
  std::vector<uint32_t> by_range(touches.size());
  std::iota(by_range.begin(), by_range.end(), 0);
  const auto range = [&](uint32_t i) {
    return std::tuple(touches[i].begin, touches[i].end, touches[i].pattern.bytes, touches[i].site.line);
  };
  std::ranges::stable_sort(by_range, {}, range);
  for (size_t i = 0; i + 1 < by_range.size(); ++i) {
    if (range(by_range[i]) == range(by_range[i + 1])) touches[by_range[i]].api = nullptr;
  }
  return touches.first(std::ranges::remove(touches, nullptr, &Touch::api).begin() - touches.begin());
}

}  // namespace

PipeRaces::PipeRaces(PipeOrder& order, Reporter& reporter, const soc::Soc& soc, isa::AutoSync auto_sync)
    : order_(order),
      reporter_(reporter),
      vector_in_order_(soc.vector_pipe_in_order),
      auto_sync_(auto_sync),
      vector_ordered_(vector_in_order_ || auto_sync.orders(Pipe::vector, Pipe::vector)) {}

// A list is full. This drops the entries that can no longer race, and lengthens the list if too few could go.
void PipeRaces::make_room(Memory& memory, List& list, Pipe pipe, bool global) {
  const uint32_t bit = 1U << (&list - memory.lists.data());
  memory.in_use |= bit;
  const size_t capacity = list.limit - list.first;
  if (capacity == 0) list.begin = reinterpret_cast<const uint8_t*>(~uintptr_t{0});
  std::span<Touch> live(list.next - capacity, capacity);

  // What every pipe that uses this memory knows to be complete can race with nothing. But a pipe may yet start to use
  // it, so the latest stay in any case, and stores to global memory until loads know of them.
  const bool young = capacity < kLeastTouches;
  Tick settled = young ? 0 : list.newest;
  for (int index = 1; index < isa::kPipes && !young; ++index) {
    const auto other = static_cast<Pipe>(index);
    const bool in_order = other == pipe && pipe == Pipe::vector && vector_ordered_;
    const bool uses = (memory.in_use & lists_of(other)) != 0 || (global && other == Pipe::mte2);
    if (uses && !in_order) settled = std::min(settled, order_.known(other)[pipe]);
  }
  if ((memory.spilled & bit) != 0 && older_[&list].newest <= settled) {
    older_.erase(&list);
    memory.spilled &= ~bit;
  }
  const size_t done = std::ranges::upper_bound(live, settled, {}, &Touch::tick) - live.begin();
  live = live.subspan(std::min(done, capacity - std::min<size_t>(capacity, kAlwaysKept)));
  if (live.size() > capacity / 2 && !global && !young) live = without_repeats(live);

  const bool crowded = live.size() > capacity / 2 || young;
  if (crowded && capacity >= (global ? kMostGlobalTouches : kMostLocalTouches)) {
    spill(memory, list, live.first(live.size() - capacity / 2));
    live = live.last(capacity / 2);
  } else if (crowded) {
    const size_t larger = capacity == 0 ? kFirstTouches : std::max<size_t>(kLeastTouches, 2 * capacity);
    Touch* const sentinel = std::pmr::polymorphic_allocator(&storage_).allocate_object<Touch>(1 + larger);
    std::uninitialized_value_construct_n(sentinel, 1 + larger);
    sentinel->tick = 0;
    list.first = sentinel + 1;
    list.limit = list.first + larger;
  }
  list.next = list.first + live.size();
  if (!live.empty()) std::memmove(list.first, live.data(), live.size_bytes());
}

void PipeRaces::spill(Memory& memory, const List& list, std::span<const Touch> touches) {
  memory.spilled |= 1U << (&list - memory.lists.data());
  Older& older = older_[&list];
  if (older.touches.size() > kMostOlderTouches) {
    reporter_.warning(Rule::pipe_race, touches[0].site, [] {
      return Message{fmt::format("more than {} accesses of one pipe may be under way, and the checker forgets them; "
                                 "it may miss a race with one",
                                 kMostOlderTouches),
                     {{{}, "check a smaller shape too"}}};
    });
    older.touches = {};
  }
  for (const Touch& touch : touches) {
    if (!older.touches.extend(touch)) older.touches.add(touch);
    older.newest = std::max(older.newest, touch.tick);
  }
}

template <typename Visit>
void PipeRaces::for_each_rival(const List& list, Tick done, const uint8_t* begin, const uint8_t* end,
                               Visit&& visit) const {
  if (begin >= list.end || list.begin >= end) return;
  for (const Touch* touch = list.next - 1; touch->tick > done; --touch) {
    if (touch->end > begin && end > touch->begin && !visit(*touch)) return;
  }
  const auto older = older_.find(&list);
  if (older == older_.end() || older->second.newest <= done) return;
  // The newest goes first here too, so that the findings do not depend on when the list spilled.
  std::vector<const Touch*> near;
  older->second.touches.for_each_near(begin, end, [&](const Touch& touch) {
    if (touch.tick > done) near.push_back(&touch);
  });
  std::ranges::stable_sort(near, std::greater(), &Touch::tick);
  std::ranges::find_if_not(near, [&](const Touch* touch) { return visit(*touch); });
}

bool PipeRaces::meets_older(const List& list, Tick done, const uint8_t* begin, const uint8_t* end) const {
  Older& older = older_[&list];
  bool meets = false;
  if (older.newest > done)
    older.touches.for_each_near(begin, end, [&](const Touch& touch) { meets |= touch.tick > done; });
  return meets;
}

const Touch* PipeRaces::store_under_way(const uint8_t* begin, uint64_t bytes, bool raw) const {
  const Memory& memory = memories_[static_cast<int>(isa::Space::gm)];
  const Touch* found = nullptr;
  for (uint32_t lists = memory.in_use & kWriteLists & ~lists_of(Pipe::scalar); lists != 0; lists &= lists - 1) {
    const auto pipe = static_cast<Pipe>(std::countr_zero(lists) / 2);
    if (auto_sync_.orders(pipe, Pipe::scalar, raw)) continue;
    for_each_rival(memory.lists[std::countr_zero(lists)], order_.known(Pipe::scalar)[pipe], begin, begin + bytes,
                   [&](const Touch& touch) {
                     if (intersect(begin, isa::Pattern(bytes), touch.begin, touch.pattern)) found = &touch;
                     return found == nullptr;
                   });
  }
  return found;
}

void PipeRaces::take_over(const isa::Record& record, const Reach& reach, Tick tick) {
  Memory& memory = memories_[static_cast<int>(isa::Space::ub)];
  List& list = memory.lists[2 * static_cast<int>(record.pipe) + isa::writes(reach.use)];
  if (list.next == list.limit) make_room(memory, list, record.pipe, false);
  list.begin = std::min(list.begin, reach.begin);
  list.end = std::max(list.end, reach.end);
  list.newest = std::max(list.newest, tick);
  Touch* place = list.next++;
  for (; place[-1].tick > tick; --place) *place = place[-1];
  place->set(record, reach, tick);
}

void PipeRaces::check(const isa::Record& record, const isa::Access& access, const Reach& reach) {
  const Memory& memory = memories_[static_cast<int>(access.base.space)];
  for (uint32_t lists = rivals(memory, record.pipe, reach); lists != 0; lists &= lists - 1) {
    const List& list = memory.lists[std::countr_zero(lists)];
    const auto earlier = static_cast<Pipe>(std::countr_zero(lists) / 2);
    const Touch* racer = nullptr;
    for_each_rival(list, order_.known(record.pipe)[earlier], reach.begin, reach.end, [&](const Touch& touch) {
      if ((touch.interlocked && reach.interlocked) ||
          (touch.use == isa::Use::atomic && reach.use == isa::Use::atomic) ||
          !intersect(reach.begin, access.pattern, touch.begin, touch.pattern))
        return true;
      if (racer == nullptr && auto_sync_.orders(earlier, record.pipe, touch.raw || reach.raw)) {
        order_.order(earlier, record.pipe);
        return false;
      }
      // The order of a scalar loop's stores is not kept, so of those the first in the source is named.
      if (racer == nullptr || touch.site.line < racer->site.line) racer = &touch;
      return earlier == Pipe::scalar;
    });
    if (racer != nullptr) report(record, access, *racer, earlier);
  }
}

void PipeRaces::report(const isa::Record& record, const isa::Access& access, const Touch& touch, Pipe earlier) {
  // Mmad.md asks for a barrier between small Mmads into one result, and the vendor's own example has none.
  const Severity severity = record.pipe == Pipe::cube && earlier == Pipe::cube ? Severity::warning : Severity::error;
  reporter_.add(Rule::pipe_race, severity, record.site, touch.site, [&] {
    const char* const now = isa::name_of(record.pipe);
    const char* const before = isa::name_of(earlier);
    // The stores of a scalar loop are kept as one entry or as several, so the message does not go by their extent.
    const bool whole = earlier == Pipe::scalar;
    const uint8_t *const begin = access.first(), *const end = begin + access.pattern.extent();
    const uint8_t* const first = whole ? begin : std::max(begin, touch.begin);
    const uint64_t bytes = (whole ? end : std::min(end, touch.end)) - first;
    const std::string place =
        access.base.space == isa::Space::gm
            ? fmt::format("{} bytes of global memory, {} bytes into {}", bytes, first - access.base.ptr, access.operand)
            : fmt::format("{} bytes at offset {} of the {} ({})", bytes,
                          access.base.offset() + (first - access.base.ptr), isa::name_of(access.base.space),
                          access.operand);
    const std::string repair =
        earlier == record.pipe
            ? fmt::format("put PipeBarrier<PIPE_{}>() between the two", now)
            : fmt::format(
                  "put SetFlag<HardEvent::{0}_{1}> and WaitFlag<HardEvent::{0}_{1}> between the two, or pass the "
                  "tensor through a queue that goes from {0} to {1}",
                  before, now);
    return Message{fmt::format("{} on pipe {} {} {}, while {} on pipe {} may still be {} {}them", record.api, now,
                               isa::writes(access.use) ? "writes" : "reads", place, touch.api, before,
                               isa::writes(touch.use) ? "writing" : "reading", whole ? "some of " : ""),
                   {{touch.site, fmt::format("that {} is here", touch.api)}, {{}, repair}}};
  });
}

}  // namespace ascsim::check
