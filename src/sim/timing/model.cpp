#include "sim/timing/model.h"

#include <algorithm>
#include <utility>

#include "sim/timing/advice/advice.h"
#include "sim/timing/tally.h"

namespace ascsim::timing {
namespace {

Accuracy accuracy_of(const Trace& trace, const Costs::Errors& errors) {
  bool cube = false, vector = false, composite = false;
  for (const CoreTrace& core : trace.cores) {
    for (const Step& step : core.steps) {
      if (step.action < Action::vector) continue;
      cube |= step.action == Action::mmad || core.unit == isa::Unit::cube;
      vector |= step.action == Action::vector || core.unit == isa::Unit::vector;
      composite |= step.has(Step::kInternal) ||
                   (step.action == Action::vector && step.variety == static_cast<uint8_t>(VectorClass::function));
    }
  }
  const bool calibrated = errors.vector > 0;
  if (cube && vector) return {calibrated, "mixed", errors.mixed, composite};
  return {calibrated, cube ? "cube" : "vector", cube ? errors.cube : errors.vector, composite};
}

}  // namespace

Profile predict(const Trace& trace, const Machine& machine, Detail detail) {
  const soc::Soc& soc = machine.soc;
  Profile profile;
  profile.kernel = trace.kernel.name;
  profile.soc = soc.name;
  profile.arch = soc.arch;
  profile.clock_mhz = soc.clock_mhz;
  profile.chip_cube_cores = soc.cube_cores;
  profile.chip_vector_cores = soc.vector_cores;
  profile.blocks = trace.blocks;
  for (const CoreTrace& core : trace.cores) {
    if (core.blocks.empty() || core.blocks.front().block != 0) continue;
    ++(core.unit == isa::Unit::vector ? profile.vectors_per_block : profile.cubes_per_block);
  }
  profile.accuracy = accuracy_of(trace, machine.costs.error);

  const Pricing pricing = price_all(trace, machine);
  if (detail == Detail::time) {
    profile.task_us = replay(trace, pricing, machine);
    return profile;
  }
  Tally tally(trace, pricing, machine);
  profile.task_us = replay(trace, pricing, machine, &tally);
  tally.fill(profile);
  profile.advice = advise({trace, pricing, machine, profile});
  return profile;
}

Model::Model(const soc::Soc& soc, Detail detail) : machine_{soc, costs_of(soc.arch)}, detail_(detail) {}

std::optional<Profile> Model::take_profile() {
  const Trace trace = std::exchange(trace_, {});
  if (!std::exchange(completed_, false)) return std::nullopt;
  return predict(trace, machine_, detail_);
}

void Model::launch_began(const isa::Launch& launch, uint32_t physical_cores) {
  trace_ = {launch.kernel, launch.blocks, std::vector<CoreTrace>(physical_cores)};
  tables_.assign(physical_cores, {});
  completed_ = false;
}

std::unique_ptr<isa::BlockListener> Model::block_began(const isa::CoreState& core, uint32_t physical) {
  return record_block(core, machine_.soc.vector_pipe_in_order, {trace_.kernel, core}, allocations_, tables_[physical],
                      trace_.cores[physical]);
}

void Model::launch_ended(bool completed) { completed_ = completed; }

void Model::allocated(const isa::Allocation& allocation, bool /*initialised*/) {
  allocations_[allocation.begin] = allocation;
}

void Model::freed(const isa::Allocation& allocation) { allocations_.erase(allocation.begin); }

}  // namespace ascsim::timing
