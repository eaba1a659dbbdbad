#include "sim/timing/model.h"

#include <utility>

#include "base/process/environment.h"
#include "sim/timing/accuracy.h"
#include "sim/timing/advice/advice.h"
#include "sim/timing/recording.h"
#include "sim/timing/tally.h"

namespace ascsim::timing {

Profile Model::predict(const Trace& trace) {
  const soc::Soc& soc = machine_.soc;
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

  const Pricing pricing = price_all(trace, machine_);
  caches_.has_code = !kernels_run_.insert(profile.kernel).second && !request_.repeated;
  if (request_.repeated) profile.first_us = replay(trace, pricing, machine_, caches_);
  const bool is_first = !caches_.has_code;
  if (request_.detail == Detail::time) {
    profile.task_us = replay(trace, pricing, machine_, caches_);
  } else {
    const Caches found = caches_;
    Tally tally(trace, pricing, machine_);
    profile.task_us = replay(trace, pricing, machine_, caches_, &tally);
    tally.fill(profile);
    profile.advice = advise({trace, pricing, machine_, found, profile});
  }
  profile.accuracy = accuracy_of(trace, pricing, machine_, profile.task_us, is_first);
  return profile;
}

Model::Model(const soc::Soc& soc, ProfileRequest request)
    : machine_{soc, costs_of(soc.arch, process::variable(kCostsVariable))},
      request_(std::move(request)),
      caches_{L2Cache(machine_)} {}

std::optional<Profile> Model::take_profile() {
  const Trace trace = std::exchange(trace_, {});
  if (!std::exchange(completed_, false)) return std::nullopt;
  if (!request_.recordings.empty()) append_recording(request_.recordings, trace, machine_.soc);
  return predict(trace);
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

void Model::freed(const isa::Allocation& allocation) {
  allocations_.erase(allocation.begin);
  caches_.l2.forget(allocation.number);
}

}  // namespace ascsim::timing
