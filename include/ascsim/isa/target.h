// What the build tells the runtime.
#pragma once

#include <cstdint>

namespace ascsim::isa {

// Raise it when a type or function that users' programs compile into themselves changes.
inline constexpr int kInterface = 9;

// Makes `soc` the chip to emulate unless ASCSIM_SOC names one. For static initialisers, so it returns true. The first
// call decides the architecture; a later one may still name a particular chip of it.
// It ends a program that was compiled against another interface than the library's.
bool built_for(const char* soc, int interface_version = kInterface);

// The compiler calls these when a program is loaded.
// A variable of device code that lies in global memory.
extern "C" void ascsim_add_global_variable(void* begin, uint64_t bytes);
// Host code follows a pointer on `line` of the file, and sets that pointer on `origin`: these pairs, ended by zeros.
struct PointerOrigin {
  int32_t line, origin;
};
extern "C" void ascsim_add_pointer_origins(const char* file, const PointerOrigin* origins);

// For kernels that were not compiled for one key: what ICPU_SET_TILING_KEY last set.
extern uint64_t tiling_key;

}  // namespace ascsim::isa
