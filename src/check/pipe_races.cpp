#include "check/pipe_races.h"

#include <algorithm>
#include <numeric>

#include "ascsim/isa/scalar.h"
#include "check/constraints.h"

namespace ascsim::check {
namespace {

// The most accesses that one pipe is remembered to have under way. The chip's queues are far shorter.
constexpr uint32_t kFirstTouches = 32, kMostLocalTouches = 4096, kMostGlobalTouches = 256;
constexpr uint32_t kAbsorbers = 2;

bool is_vector_side(Pipe pipe) { return pipe == Pipe::vector || pipe == Pipe::mte2 || pipe == Pipe::mte3; }

}  // namespace

PipeRaces::PipeRaces(PipeOrder& order, Reporter& reporter, const soc::Soc& soc, const isa::CoreState& core,
                     bool auto_sync)
    : order_(order),
      reporter_(reporter),
      vector_in_order_(soc.vector_pipe_in_order),
      auto_sync_(auto_sync && core.has(isa::Unit::vector)) {}

void PipeRaces::remember(const isa::Record& record, const isa::Access& access, uint64_t extent, Tick tick) {
  const bool write = isa::writes(access.use), global = access.base.space == isa::Space::gm;
  // A scalar load has its value before anything later is issued.
  if (record.pipe == Pipe::scalar && !write) return;
  seen_raw_ |= access.base.buffer == isa::kRawPointer && !global;
  Memory& memory = memories_[static_cast<int>(access.base.space)];
  const int index = 2 * static_cast<int>(record.pipe) + write;
  List& list = memory.lists[index];
  const uint8_t* const first = access.first();
  list.begin = list.size == 0 ? first : std::min(list.begin, first);
  list.end = std::max(list.end, first + extent);
  list.newest = tick;
  memory.in_use |= 1U << index;

  if (list.size > 0 && list.touches[list.size - 1].tick > order_.published(record.pipe)) {
    const bool barriers_matter = record.pipe != Pipe::vector || !vector_ordered(access);
    const Tick since =
        std::max(order_.published(record.pipe), barriers_matter ? order_.known(record.pipe)[record.pipe] : 0);
    for (uint32_t back = 1; back <= std::min(kAbsorbers, list.size); ++back) {
      Touch& touch = list.touches[list.size - back];
      if (touch.tick > since && same(touch.site, record.site) && touch.use == access.use &&
          touch.interlocked == access.interlocked && touch.absorb(access, extent)) {
        return;
      }
    }
  }
  if (list.size == list.touches.size()) make_room(memory, list, record.pipe, global);
  list.touches[list.size++].set(record, access, extent, tick);
}

void PipeRaces::make_room(Memory& memory, List& list, Pipe pipe, bool global) {
  // What every pipe that uses this memory knows to be complete can race with nothing.
  Tick settled = list.newest;
  bool shared = false;
  for (int other = 1; other < isa::kPipes; ++other) {
    if ((memory.in_use >> 2 * other & 3) == 0) continue;
    if (other == static_cast<int>(pipe) && pipe == Pipe::vector && (vector_in_order_ || (auto_sync_ && !seen_raw_)))
      continue;
    settled = std::min(settled, order_.known(static_cast<Pipe>(other))[pipe]);
    shared |= other != static_cast<int>(pipe);
  }
  // A pipe may yet start to use it, so the latest stay in any case.
  const auto touches = list.touches.begin();
  auto kept = std::find_if(touches, touches + list.size, [&](const Touch& touch) { return touch.tick > settled; });
  kept = shared ? std::min(kept, touches + list.size - list.size / 8) : std::min(kept, touches + list.size / 2);
  list.size = std::move(kept, touches + list.size, touches) - touches;

  if (list.size > list.touches.size() / 2 && !global) {
    // Of equal ranges only the latest matters.
    std::vector<uint32_t> by_range(list.size);
    std::iota(by_range.begin(), by_range.end(), 0);
    const auto range = [&](uint32_t i) {
      return std::tuple(touches[i].begin, touches[i].end, touches[i].pattern.bytes);
    };
    std::ranges::stable_sort(by_range, {}, range);
    for (size_t i = 0; i + 1 < by_range.size(); ++i) {
      if (range(by_range[i]) == range(by_range[i + 1])) touches[by_range[i]].api = nullptr;
    }
    list.size =
        std::remove_if(touches, touches + list.size, [](const Touch& touch) { return touch.api == nullptr; }) - touches;
  }
  if (list.size < list.touches.size() / 2 + 1 && !list.touches.empty()) return;
  if (list.touches.size() < (global ? kMostGlobalTouches : kMostLocalTouches)) {
    list.touches.resize(std::max<size_t>(kFirstTouches, 2 * list.touches.size()));
  } else {
    list.size = std::move(touches + list.size / 2, touches + list.size, touches) - touches;
  }
}

void PipeRaces::search(const isa::Record& record, const isa::Access& access, uint64_t extent, const List& list,
                       Pipe earlier) {
  if (earlier == Pipe::scalar && record.pipe == Pipe::scalar) return;
  const uint8_t* const first = access.first();
  const Tick known = order_.known(record.pipe)[earlier];
  for (const Touch* touch = list.touches.data() + list.size; touch-- != list.touches.data() && touch->tick > known;) {
    if (touch->end <= first || first + extent <= touch->begin) continue;
    if (touch->interlocked && access.interlocked) continue;
    if (touch->use == isa::Use::atomic && access.use == isa::Use::atomic) continue;
    if (!intersect(first, access.pattern, touch->begin, touch->pattern)) continue;
    if (compiler_orders(record, access, *touch, earlier)) return order_.order(earlier, record.pipe);
    return report(record, access, *touch, earlier);
  }
}

bool PipeRaces::compiler_orders(const isa::Record& record, const isa::Access& access, const Touch& touch,
                                Pipe earlier) const {
  if (!auto_sync_ || touch.raw || access.base.buffer == isa::kRawPointer) return false;
  if (earlier == Pipe::scalar) return is_vector_side(record.pipe);
  if (record.pipe == Pipe::scalar) return is_vector_side(earlier);
  return earlier == Pipe::vector && record.pipe == Pipe::vector;
}

void PipeRaces::report(const isa::Record& record, const isa::Access& access, const Touch& touch, Pipe earlier) {
  // Mmad.md asks for a barrier between small Mmads into one result, and the vendor's own example has none.
  const Severity severity = record.pipe == Pipe::cube && earlier == Pipe::cube ? Severity::warning : Severity::error;
  reporter_.add(Rule::pipe_race, severity, record.site, touch.site, [&] {
    const char* const now = isa::name_of(record.pipe);
    const char* const before = isa::name_of(earlier);
    const uint8_t* const first = std::max<const uint8_t*>(access.first(), touch.begin);
    const uint64_t bytes = std::min<const uint8_t*>(access.first() + access.pattern.extent(), touch.end) - first;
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
    return Message{fmt::format("{} on pipe {} {} {}, while {} on pipe {} may still be {} them", record.api, now,
                               isa::writes(access.use) ? "writes" : "reads", place, touch.api, before,
                               isa::writes(touch.use) ? "writing" : "reading"),
                   {{touch.site, fmt::format("that {} is here", touch.api)}, {{}, repair}}};
  });
}

}  // namespace ascsim::check
