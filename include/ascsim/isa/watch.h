// The running core's debugging registers.
#pragma once

#include "ascsim/isa/record.h"

namespace ascsim::isa {

inline constexpr uint32_t kWatchpoints = 4;

// An access to these bytes of the Unified Buffer fails the launch, with checks on or off.
struct Watchpoint {
  uint32_t begin, end;
  uint8_t reads, writes;  // A bit for each Pipe.
  Site site;
};
// It lasts to the end of the block. With no bit set it is off.
void set_watchpoint(uint32_t index, const Watchpoint& watchpoint);

// Among the launch's cores. Blocks of later waves share it.
uint32_t physical_core();

}  // namespace ascsim::isa
