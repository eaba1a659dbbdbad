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

// The most accesses that one pipe is remembered to have under way. The chip's queues are far shorter.
constexpr uint32_t kAlwaysKept = 8, kLeastTouches = 64, kMostLocalTouches = 4096, kMostGlobalTouches = 256;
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
  memory.in_use |= 1U << (&list - memory.lists.data());
  const size_t capacity = list.limit - list.first;
  if (capacity == 0) list.begin = reinterpret_cast<const uint8_t*>(~uintptr_t{0});
  std::span<Touch> live(list.next - capacity, capacity);

  // What every pipe that uses this memory knows to be complete can race with nothing. But a pipe may yet start to use
  // it, so the latest stay in any case.
  const bool young = capacity < kLeastTouches;
  Tick settled = young ? 0 : list.newest;
  for (int index = 1; index < isa::kPipes && !young; ++index) {
    const auto other = static_cast<Pipe>(index);
    const bool in_order = other == pipe && pipe == Pipe::vector && vector_ordered_;
    if ((memory.in_use & lists_of(other)) != 0 && !in_order) settled = std::min(settled, order_.known(other)[pipe]);
  }
  const size_t done = std::ranges::upper_bound(live, settled, {}, &Touch::tick) - live.begin();
  live = live.subspan(std::min(done, capacity - std::min<size_t>(capacity, kAlwaysKept)));
  if (live.size() > capacity / 2 && !global && !young) live = without_repeats(live);

  const bool crowded = live.size() > capacity / 2 || young;
  if (crowded && capacity >= (global ? kMostGlobalTouches : kMostLocalTouches)) {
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
    if (reach.begin >= list.end || list.begin >= reach.end) continue;
    const Tick done = order_.known(record.pipe)[earlier];
    const Touch* racer = nullptr;
    for (const Touch* touch = list.next - 1; touch->tick > done; --touch) {
      if (touch->end <= reach.begin || reach.end <= touch->begin) continue;
      if (touch->interlocked && reach.interlocked) continue;
      if (touch->use == isa::Use::atomic && reach.use == isa::Use::atomic) continue;
      if (!intersect(reach.begin, access.pattern, touch->begin, touch->pattern)) continue;
      if (racer == nullptr && auto_sync_.orders(earlier, record.pipe, touch->raw || reach.raw)) {
        order_.order(earlier, record.pipe);
        break;
      }
      // The order of a scalar loop's stores is not kept, so of those the first in the source is named.
      if (racer == nullptr || touch->site.line < racer->site.line) racer = touch;
      if (earlier != Pipe::scalar) break;
    }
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
