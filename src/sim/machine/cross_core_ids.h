// What the documentation asks of the hardware's cross-core flags (同步控制/核间同步/CrossCoreSetFlag(ISASI).md).
#pragma once

#include "sim/machine/core.h"

namespace ascsim::machine {

inline constexpr uint32_t kFlagsPerCore = 16;

// For each set and wait, before it is issued.
void check_cross_core_flag(const Core& core, bool set, uint32_t mode, uint32_t id, isa::Site site);

}  // namespace ascsim::machine
