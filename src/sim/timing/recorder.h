// Turns the records of one physical core into its trace, with the orderings that the compiler and the chip add.
#pragma once

#include <map>
#include <memory>

#include "ascsim/isa/listener.h"
#include "sim/isa/auto_sync.h"
#include "sim/timing/trace.h"

namespace ascsim::timing {

// The live allocations of global memory, by their first byte.
using Allocations = std::map<const uint8_t*, isa::Allocation>;

// Gives equal steps the same index.
class StepTable {
 public:
  uint32_t index_of(const Step& step, CoreTrace& trace);

 private:
  uint32_t& slot_of(const Step& step, const std::vector<Step>& steps);

  uint32_t look_up(const Step& step, CoreTrace& trace);

  // Kernels are loops, so most steps are the one that followed the previous step last time.
  std::vector<uint32_t> successors_;
  uint32_t previous_ = 0;
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(256);  // An index plus one; open addressing.
};

// Appends one block to `trace`. Every argument outlives the result.
std::unique_ptr<isa::BlockListener> record_block(const isa::CoreState& core, bool vectors_in_order,
                                                 const isa::Kernel& kernel, const Allocations& allocations,
                                                 StepTable& table, CoreTrace& trace, bool with_callers);

}  // namespace ascsim::timing
