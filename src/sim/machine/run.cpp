#include "sim/machine/run.h"

#include <fmt/core.h>

#include "sim/machine/core.h"
#include "sim/machine/watchdog.h"

namespace ascsim::machine {
namespace {

// How long the other cores may run on after one has failed.
constexpr double kGraceSeconds = 2;

uint32_t group_size(isa::CoreMix mix) { return mix.cubes + mix.vectors; }

}  // namespace

Run::Run(const isa::Launch& in_launch, const Options& in_options, std::span<isa::Listener* const> in_listeners,
         isa::CoreMix in_mix, std::span<Core* const> in_cores, Watchdog& watchdog)
    : launch(in_launch),
      options(in_options),
      listeners(in_listeners),
      mix(in_mix),
      cores(in_cores),
      groups(cores.size() / group_size(mix)),
      scheduler(cores, group_size(mix), options.threads, options.seed),
      watchdog_(watchdog) {
  for (uint32_t number = 0; number < cores.size(); ++number) {
    Core& core = *cores[number];
    const uint32_t member = number % group_size(mix);
    const bool cube = member < mix.cubes;
    core.run = this;
    core.dropped_by_signal = false;
    core.physical = number;
    core.unit = core.soc.coupled ? isa::Unit::both : cube ? isa::Unit::cube : isa::Unit::vector;
    core.block = number / group_size(mix);
    core.blocks = static_cast<uint32_t>(launch.blocks);
    core.sub_block = cube ? member : member - mix.cubes;
    core.sub_blocks = cube ? mix.cubes : mix.vectors;
    core.block_cores = group_size(mix);
    core.fiber.prepare(run_blocks);
  }
}

void Run::run_blocks() {
  Core& core = current_core();
  Run& run = *core.run;
  try {
    for (uint32_t block = core.block; block < core.blocks && !run.stopping; block += run.groups) {
      core.begin_block(block);
      run.launch.entry(run.launch.arguments);
      core.end_block();
      const Scheduler::Lock lock = run.scheduler.lock();
      run.scheduler.advance(core, run.scheduler.epoch(core) + 1);
    }
    if (run.stopping) run.stop(core, nullptr);
    core.fiber.exit();
  } catch (const std::exception& exception) {
    core.report(
        {isa::Rule::crash, findings::Severity::error, {}, fmt::format("the kernel threw: {}", exception.what())});
  } catch (...) {
    core.report({isa::Rule::crash, findings::Severity::error, {}, "the kernel threw an exception"});
  }
  run.fail(core, isa::Rule::crash);
}

void Run::fail(Core& core, isa::Rule rule) {
  {
    const Scheduler::Lock lock = scheduler.lock();
    if (isa::rank_of(core) < failed_rank_) {
      failed_rank_ = isa::rank_of(core);
      outcome_ = {rule, core.unit};
    }
  }
  if (!failed_.exchange(true)) watchdog_.expire_in(kGraceSeconds);
  core.fiber.exit();
}

std::optional<isa::Rule> Run::failure() {
  const Scheduler::Lock lock = scheduler.lock();
  return outcome_.failure;
}

void Run::stop(Core& core, const isa::Record* executing, const std::vector<void*>& callers) {
  if (const auto cause = failure(); cause && cause != isa::Rule::timeout) core.fiber.exit();
  // One finding for all cores, wherever each happens to be.
  if (!failed_.exchange(true)) {
    core.report(findings::finding_of(
        isa::Rule::timeout, executing != nullptr ? findings::Location(executing->site) : findings::user_line(callers),
        fmt::format(
            "the kernel was still running here after {:g} seconds\nlook for a loop that never ends, or raise --timeout",
            options.timeout_seconds)));
  }
  fail(core, isa::Rule::timeout);
}

}  // namespace ascsim::machine
