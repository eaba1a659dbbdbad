// Which measurements say how far a prediction can be trusted.
#pragma once

#include "sim/timing/replay.h"

namespace ascsim::timing {

// The task does the work of the trace `parts` times over.
Accuracy accuracy_of(const Trace& trace, const Pricing& pricing, const Machine& machine, double task_us, bool is_first,
                     double parts = 1);

}  // namespace ascsim::timing
