// The ids of flags, which the kernel's own calls share with its queues.
#pragma once

#include "sim/machine/core.h"

namespace ascsim::machine {

// Warns if a queue holds the id of the user's set or wait. Returns what isa::Flag::same_id should be.
uint16_t check_event_id(Core& core, const isa::Flag& flag);

}  // namespace ascsim::machine
