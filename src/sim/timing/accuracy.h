// Which measurements say how far a prediction can be trusted.
#pragma once

#include "sim/timing/replay.h"

namespace ascsim::timing {

Accuracy accuracy_of(const Trace& trace, const Pricing& pricing, const Machine& machine, double task_us, bool is_first);

}  // namespace ascsim::timing
