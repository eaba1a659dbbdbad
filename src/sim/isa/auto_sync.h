// What the compiler orders by itself under --cce-auto-sync (同步控制/核内同步/关键特性说明.md). The machine waits by
// this rule, the checker excuses a conflict by it, and the timing model charges for it.
#pragma once

#include "ascsim/isa/core.h"
#include "ascsim/isa/kernel.h"

namespace ascsim::isa {

class AutoSync {
 public:
  AutoSync(const Kernel& kernel, const CoreState& core) : on_(kernel.auto_sync && core.has(Unit::vector)) {}

  // Whether an access on `later` waits for a conflicting one on `earlier`. `raw`: either goes through a raw pointer,
  // which the compiler does not follow.
  bool orders(Pipe earlier, Pipe later, bool raw = false) const {
    if (!on_ || raw) return false;
    if (earlier == Pipe::scalar) return is_vector_side(later);
    if (later == Pipe::scalar) return is_vector_side(earlier);
    return earlier == Pipe::vector && later == Pipe::vector;
  }

 private:
  static bool is_vector_side(Pipe pipe) { return pipe == Pipe::vector || pipe == Pipe::mte2 || pipe == Pipe::mte3; }

  bool on_;
};

}  // namespace ascsim::isa
