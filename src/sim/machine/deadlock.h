// Explains why a core can never go on.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::machine {

struct Core;

// The scalar unit is stuck at `site` (unknown: the kernel's end), either in `scalar_wait` or behind the parked pipes
// in the mask `pipes`. Reports the chain of waits and fails the launch.
[[noreturn]] void report_deadlock(Core& core, const isa::Record* scalar_wait, uint32_t pipes, isa::Site site);

// The same for a core that polls global memory, when no other can still write it.
[[noreturn]] void report_endless_poll(Core& core);

}  // namespace ascsim::machine
