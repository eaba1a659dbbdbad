// The paths between the cube core and the vector cores of one block.
#include "ascsim/isa/cube.h"
#include "ascsim/isa/group.h"
#include "sim/machine/core.h"
#include "sim/machine/run.h"

namespace ascsim::isa {
namespace {

// `member` counts the block's cores, cube before vector.
Address in_member(const Address& at, uint32_t member, bool exists, const char* wanted, Site site) {
  machine::Core& core = machine::current_core();
  if (core.unit == Unit::both) return at;
  if (!exists) {
    trap(Rule::parameter_range, site,
         "this copy writes the %s of %s, which the block does not have\ndeclare the kernel __mix__(1, 2)",
         name_of(at.space), wanted);
  }
  // On the chip the other core has been running meanwhile, and a kernel with no flag back counts on that.
  if (std::exchange(core.has_signalled, false)) core.run->scheduler.follow_woken(core);
  const machine::Core& other = *core.run->cores[core.physical / core.block_cores * core.block_cores + member];
  return {other.memory[static_cast<int>(at.space)] + at.offset(), at.room, kNoBuffer, at.space, at.position};
}

}  // namespace

Address in_cube_core(const Address& l1, Site site) {
  if (registers<Served>().keeps_l1) return l1;
  return in_member(l1, 0, machine::current_core().run->mix.cubes > 0, "the cube core", site);
}

Address in_vector_core(const Address& ub, uint32_t sub_block, Site site) {
  const CoreMix mix = machine::current_core().run->mix;
  return in_member(ub, mix.cubes + sub_block, sub_block < mix.vectors,
                   sub_block == 0 ? "a vector core" : "a second vector core", site);
}

}  // namespace ascsim::isa
