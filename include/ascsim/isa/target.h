// What the build tells the runtime.
#pragma once

#include <cstdint>

namespace ascsim::isa {

// Makes `soc` the chip to emulate unless ASCSIM_SOC names one. For static initialisers, so it returns true. The first
// call decides the architecture; a later one may still name a particular chip of it.
bool built_for(const char* soc);

// For kernels that were not compiled for one key: what ICPU_SET_TILING_KEY last set.
extern uint64_t tiling_key;

}  // namespace ascsim::isa
