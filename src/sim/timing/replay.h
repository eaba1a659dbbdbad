// Plays a trace on a model of the chip, as discrete events.
#pragma once

#include "sim/timing/memory_system.h"

namespace ascsim::timing {

class Tally;

// A step as it is played.
struct PricedStep {
  Step step;
  Price price;
  uint32_t slack = 0;  // Its wait is met by the set that many before its own, as if there were more buffers.
};

// For each core, one for each step of its trace. Advice changes them to see what would happen.
using Pricing = std::vector<std::vector<PricedStep>>;
Pricing price_all(const Trace& trace, const Machine& machine);

// Before each core's first instruction.
double start_up_us(const Trace& trace, const Machine& machine, bool has_code);

// Returns the task's duration in microseconds, and leaves in `caches` what the launch does.
double replay(const Trace& trace, const Pricing& pricing, const Machine& machine, Caches& caches,
              Tally* tally = nullptr);

}  // namespace ascsim::timing
