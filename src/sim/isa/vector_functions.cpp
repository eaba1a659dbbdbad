#include <algorithm>
#include "sim/isa/visit.h"

namespace ascsim::isa {

// The accesses that threads make in one step of their loops lie side by side, or else all those of one thread do.
// Each of a thread's accesses makes a row with those of the other threads. Walks with one step interleave by rows.
bool ThreadWalk::may_meet(const ThreadWalk& other) const {
  if (step != other.step || per_thread == 1 || other.per_thread == 1) return first < other.end() && other.first < end();
  const auto row_bytes = [](const ThreadWalk& walk) {
    return static_cast<int64_t>((divide_up(walk.count, walk.per_thread) - 1) * walk.stride + walk.bytes);
  };
  const int64_t own_row = row_bytes(*this), other_row = row_bytes(other);
  for (int64_t rows = 1 - int64_t{per_thread}; rows < other.per_thread; ++rows) {
    const int64_t distance = other.first - first + rows * static_cast<int64_t>(step);
    if (distance < own_row && distance + other_row > 0) return true;
  }
  return false;
}

bool ThreadWalk::keeps_threads_apart(const ThreadWalk& other) const {
  if (stride != other.stride || per_thread != other.per_thread || step != other.step) return false;
  const uint8_t* const theirs =
      other.first + (int64_t{first_thread} - other.first_thread) * static_cast<int64_t>(stride);
  const uint64_t cell = std::max(first + bytes, theirs + other.bytes) - std::min(first, theirs);
  const uint64_t threads =
      std::max(first_thread + divide_up(count, per_thread), other.first_thread + divide_up(other.count, per_thread)) -
      std::min(first_thread, other.first_thread);
  return (per_thread - 1) * step + cell <= stride || (cell <= stride && threads * stride <= step);
}

void footprint_of(const FunctionAccess& record, const CoreState& /*core*/, Footprint& out) {
  out.add("memory", record.at, record.use, 1, record.pattern);
}

// Values have been followed through the registers.
void flows_of(const FunctionAccess& /*record*/, const CoreState& /*core*/, FlowSink& /*out*/) {}

}  // namespace ascsim::isa
