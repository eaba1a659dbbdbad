// What a step costs on its own core.
#pragma once

#include "sim/soc/soc.h"
#include "sim/timing/costs.h"

namespace ascsim::timing {

// A chip and its constants.
struct Machine {
  const soc::Soc& soc;
  Costs costs;

  double memory_gb_s() const { return soc.memory_gb_s != 0 ? soc.memory_gb_s : costs.memory.gb_s; }
  double to_us(double cycles) const { return cycles / soc.clock_mhz; }
  double to_cycles(double us) const { return us * soc.clock_mhz; }
};

// In cycles.
struct Price {
  double issue = 0;     // Of the scalar unit.
  double hold = 0;      // Of its pipe. For global memory, if the L2 cache has everything and no other core competes.
  double latency = 0;   // From then until it has finished.
  double conflict = 0;  // The part of `hold` that bank conflicts cause.
};

// The part of Price::issue that a TPipe inside a class causes.
double member_pipe_penalty(const Step& step, const CoreTrace& core, const Machine& machine);
Price price_of(const Step& step, const CoreTrace& core, const Machine& machine);

// Whether the compiler joins the instruction to its neighbours, so that its operands stay in registers.
bool is_fused(const Step& step, const Costs& costs);

}  // namespace ascsim::timing
