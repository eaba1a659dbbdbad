// Advice on sharing the work between cores. It cannot be replayed, so its gains are estimates from the cores' loads.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/timing/advice/experiment.h"

namespace ascsim::timing {
namespace {

// Cores within this part of the greatest load count as the busiest.
constexpr double kBusiest = 0.97;

// The cores of the kind that has the most to do.
struct Loads {
  std::vector<double> us;  // What each one's busiest pipe has to do, if nothing holds it up.
  uint32_t available = 0;
  uint64_t most_rounds = 0;  // Blocks or result tiles on one core.
  const char* kind = "";
  bool multiplies = false;

  double most() const { return us.empty() ? 0 : std::ranges::max(us); }
  double total() const { return std::accumulate(us.begin(), us.end(), 0.0); }
};

Loads loads_of(const Evidence& evidence, bool vector) {
  const soc::Soc& soc = evidence.machine.soc;
  Loads loads = {{}, vector ? soc.vector_cores : soc.cube_cores, 0, vector ? "vector" : soc.coupled ? "AI" : "cube"};
  for (size_t number = 0; number < evidence.pricing.size(); ++number) {
    const CoreTrace& core = evidence.trace.cores[number];
    if ((core.unit == isa::Unit::vector) != vector) continue;
    ByPipe<double> cycles = {};
    uint64_t tiles = 0;
    for (size_t index = 0; index < core.steps.size(); ++index) {
      const auto& [step, price, slack] = evidence.pricing[number][index];
      cycles[static_cast<int>(isa::Pipe::scalar)] += price.issue * static_cast<double>(core.uses[index]);
      cycles[static_cast<int>(step.pipe)] += price.hold * static_cast<double>(core.uses[index]);
      loads.multiplies |= step.action == Action::mmad;
      if (step.pipe == isa::Pipe::fix && step.action >= Action::local_move) tiles += core.uses[index];
    }
    loads.us.push_back(evidence.machine.to_us(std::ranges::max(cycles)));
    loads.most_rounds = std::max({loads.most_rounds, tiles, uint64_t{core.blocks.size()}});
  }
  return loads;
}

Loads loads_of(const Evidence& evidence) {
  const Loads cubes = loads_of(evidence, false), vectors = loads_of(evidence, true);
  return cubes.most() > vectors.most() ? cubes : vectors;
}

// If the busiest core had only `share` of its work, and starting took `extra_us` longer.
double gain_at(const Evidence& evidence, double share, double extra_us) {
  const Costs& costs = evidence.machine.costs;
  double earliest = evidence.profile().task_us;
  for (const CoreTime& core : evidence.profile().cores) {
    const std::vector<Span>& issuing = core.timeline[static_cast<int>(isa::Pipe::scalar)];
    if (!issuing.empty()) earliest = std::min(earliest, issuing.front().start_us);
  }
  const double working = evidence.profile().task_us - earliest;
  return working -
         std::max(working * share, evidence.profile().roofline.memory_us / std::min(1.0, costs.memory.efficiency)) -
         extra_us;
}

Step at_kernel(const Evidence& evidence) {
  Step step = {};
  step.file = evidence.trace.kernel.site.file;
  step.line = static_cast<uint32_t>(evidence.trace.kernel.site.line);
  return step;
}

}  // namespace

std::optional<Advice> idle_cores(const Evidence& evidence) {
  const Loads loads = loads_of(evidence);
  const Costs::Launch& launch = evidence.machine.costs.launch;
  const auto used = static_cast<uint32_t>(loads.us.size());
  double best_gain = 0;
  uint32_t best = used;
  for (uint32_t cores = used + 1; used > 0 && cores <= loads.available; ++cores) {
    const double starting = (cores - used) * (launch.dispatch_us + launch.full_start_us / loads.available);
    const double gain = gain_at(evidence, static_cast<double>(used) / cores, starting);
    if (gain > best_gain) best_gain = gain, best = cores;
  }
  return advice_at(
      evidence, "idle-cores", at_kernel(evidence), best_gain,
      fmt::format("only {} of the {} {} cores run; share the work among {}", used, loads.available, loads.kind, best));
}

std::optional<Advice> uneven_cores(const Evidence& evidence) {
  const Loads loads = loads_of(evidence);
  const double most = loads.most();
  if (most == 0) return std::nullopt;
  const size_t cores = loads.us.size();
  const double share = loads.total() / static_cast<double>(cores) / most, gain = gain_at(evidence, share, 0);
  const auto busiest =
      static_cast<size_t>(std::ranges::count_if(loads.us, [&](double us) { return us >= kBusiest * most; }));
  // In a tail round, the others have done one round fewer.
  const double without_last = most * (1 - 1 / static_cast<double>(std::max<uint64_t>(loads.most_rounds, 1)));
  const double least = std::ranges::min(loads.us);
  if (loads.most_rounds > 1 && least >= kBusiest * without_last && kBusiest * least <= without_last) {
    const size_t parts = cores / busiest;
    if (parts < 2) return std::nullopt;
    // A piece of a matrix product still loads whole rows and columns of its operands.
    const double speedup = loads.multiplies ? std::sqrt(parts) : static_cast<double>(parts);
    const double split = (without_last + (most - without_last) / speedup) / most;
    return advice_at(
        evidence, "tail-round", at_kernel(evidence), gain_at(evidence, split, 0),
        fmt::format(
            "the last of {} rounds keeps only {} of {} {} cores busy; split each of its tiles into up to {} parts",
            loads.most_rounds, busiest, cores, loads.kind, parts));
  }
  return advice_at(evidence, "unbalanced-cores", at_kernel(evidence), gain,
                   fmt::format("the busiest {} core has {:.2f} times the mean load; spread the remainder, so that the "
                               "cores' shares differ by one unit at most",
                               loads.kind, 1 / share));
}

}  // namespace ascsim::timing
