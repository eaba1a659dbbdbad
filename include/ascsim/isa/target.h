// What the build tells the runtime.
#pragma once

#include <cstdint>

namespace ascsim::isa {

// Raise it when a type or function that users' programs compile into themselves changes.
inline constexpr int kInterface = 4;

// Makes `soc` the chip to emulate unless ASCSIM_SOC names one. For static initialisers, so it returns true. The first
// call decides the architecture; a later one may still name a particular chip of it.
// It ends a program that was compiled against another interface than the library's.
bool built_for(const char* soc, int interface_version = kInterface);

// For kernels that were not compiled for one key: what ICPU_SET_TILING_KEY last set.
extern uint64_t tiling_key;

}  // namespace ascsim::isa
