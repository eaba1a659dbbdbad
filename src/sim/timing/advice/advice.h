// What would make a kernel faster. Each adviser looks for one pattern, and speaks only if mending it matters.
#pragma once

#include <future>
#include "sim/timing/replay.h"

namespace ascsim::timing {

// One launch, and what the model made of it.
struct Evidence {
  const Trace& trace;
  const Pricing& pricing;
  const Machine& machine;
  const Caches& caches;  // As it found them.
  const std::shared_future<const Profile*>& coming;

  // Advisers may run while the launch itself is replayed. This waits for that, so ask as late as possible.
  const Profile& profile() const { return *coming.get(); }
};

// The greatest gain first.
std::vector<Advice> advise(const Evidence& evidence);

}  // namespace ascsim::timing
