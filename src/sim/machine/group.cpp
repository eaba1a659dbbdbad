#include "ascsim/isa/group.h"

#include "sim/machine/core.h"
#include "sim/machine/run.h"

namespace ascsim::isa {

void* group_local(const void* key, size_t bytes) {
  const machine::Core& core = machine::current_core();
  const machine::Scheduler::Lock lock = core.run->scheduler.lock();
  return core.run->group_locals.try_emplace({core.block, key}, divide_up(bytes, sizeof(uint64_t))).first->second.data();
}

uint32_t physical_group() { return machine::current_core().physical / core().block_cores; }

}  // namespace ascsim::isa
