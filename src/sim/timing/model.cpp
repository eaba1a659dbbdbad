#include "sim/timing/model.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "base/process/environment.h"
#include "sim/timing/accuracy.h"
#include "sim/timing/advice/advice.h"
#include "sim/timing/recording.h"
#include "sim/timing/tally.h"

namespace ascsim::timing {
namespace {

constexpr uint64_t kMostKeptSteps = 1 << 18, kStepsForThread = 1 << 15;

bool has_at_most(const Trace& trace, uint64_t most_steps) {
  uint64_t steps = 0;
  for (const CoreTrace& core : trace.cores) {
    for (const BlockTrace& block : core.blocks) steps += block.steps.size();
  }
  return steps <= most_steps;
}

bool same_launch(const Trace& first, const Trace& second) {
  return first.blocks == second.blocks &&
         std::ranges::equal(first.cores, second.cores, [](const CoreTrace& a, const CoreTrace& b) {
           return a.unit == b.unit && a.member_pipe.file == b.member_pipe.file && a.hints == b.hints &&
                  a.steps == b.steps && a.blocks == b.blocks;
         });
}

void keep_callers(const std::vector<LineTime>& earlier, std::vector<LineTime>& lines) {
  for (const LineTime& known : earlier) {
    if (known.callers.empty()) continue;
    for (LineTime& line : lines) {
      if (line.line == known.line && line.file == known.file) line.callers = known.callers;
    }
  }
}

}  // namespace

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
  if (request_.repeated) profile.first_us = replay(trace, pricing, machine_, caches_);
  const bool is_first = !caches_.has_code;
  if (request_.detail == Detail::time) {
    profile.task_us = replay(trace, pricing, machine_, caches_);
  } else {
    const Caches found = caches_;
    std::promise<const Profile*> promise;
    const std::shared_future<const Profile*> coming = promise.get_future();
    const bool deserves_thread = !has_at_most(trace, kStepsForThread) && wanted_threads() > 1;
    auto advice = std::async(deserves_thread ? std::launch::async : std::launch::deferred, [&] {
      return advise({trace, pricing, machine_, found, coming});
    });
    // If the replay throws, this ends first, and so lets the advisers go.
    auto replayed = std::move(promise);
    Tally tally(trace, pricing, machine_);
    profile.task_us = replay(trace, pricing, machine_, caches_, &tally);
    tally.fill(profile);
    replayed.set_value(&profile);
    profile.advice = advice.get();
  }
  profile.accuracy = accuracy_of(trace, pricing, machine_, profile.task_us, is_first);
  return profile;
}

Model::Model(const soc::Soc& soc, ProfileRequest request)
    : machine_{soc, costs_of(soc.arch, process::variable(kCostsVariable))},
      request_(std::move(request)),
      caches_{L2Cache(machine_)} {}

const Profile* Model::take_profile() {
  Trace trace = std::exchange(trace_, {});
  if (!std::exchange(completed_, false)) return nullptr;
  if (!request_.recordings.empty()) append_recording(request_.recordings, trace, machine_.soc);
  const auto [entry, is_new] = latest_.try_emplace(trace.kernel.name);
  Latest& latest = entry->second;
  const uint64_t l2_changes = caches_.l2.changes();
  if (latest.l2_changes != l2_changes || !same_launch(latest.trace, trace)) {
    caches_.has_code = !is_new && !request_.repeated;
    const std::vector<LineTime> earlier = std::move(latest.profile.lines);
    latest = {predict(trace), {}, {}, l2_changes};
    keep_callers(earlier, latest.profile.lines);
    if (!request_.file.empty()) latest.line = to_line(latest.profile);
    if (!is_new && caches_.l2.changes() == l2_changes && has_at_most(trace, kMostKeptSteps))
      latest.trace = std::move(trace);
  }
  if (!request_.file.empty()) append_profile(request_.file, latest.line);
  return &latest.profile;
}

void Model::launch_began(const isa::Launch& launch, uint32_t physical_cores) {
  trace_ = {launch.kernel, launch.blocks, std::vector<CoreTrace>(physical_cores)};
  tables_.assign(physical_cores, {});
  completed_ = false;
}

std::unique_ptr<isa::BlockListener> Model::block_began(const isa::CoreState& core, uint32_t physical) {
  // Reading the stack is slow, so later launches of a kernel show the callers of its first.
  const bool with_callers =
      request_.detail == Detail::full && trace_.kernel.announces_pointers && !latest_.contains(trace_.kernel.name);
  return record_block(core, machine_.soc.vector_pipe_in_order, trace_.kernel, allocations_, tables_[physical],
                      trace_.cores[physical], with_callers);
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
