#include "sim/timing/advice/advice.h"

#include <algorithm>

#include "sim/timing/advice/experiment.h"

namespace ascsim::timing {
namespace {

// Smaller gains are within the scatter of measurements.
constexpr double kLeastShare = 0.05, kLeastGainUs = 0.3;

// Those that need the profile before their own replay come last.
constexpr Adviser* kAdvisers[] = {single_buffer, small_tiles,    short_bursts,  bypass_l2,        reloads,
                                  member_pipe,   needless_copy,  main_and_tail, add_after_matmul, slow_reduction,
                                  scalar_loop,   bank_conflicts, idle_cores,    uneven_cores};

}  // namespace

Selection select(const Evidence& evidence, const StepFilter& filter) {
  Selection selection;
  double highest = -1;
  for (size_t core = 0; core < evidence.pricing.size(); ++core) {
    uint64_t on_core = 0;
    for (size_t index = 0; index < evidence.pricing[core].size(); ++index) {
      const auto& [step, price, slack] = evidence.pricing[core][index];
      if (!filter(step)) continue;
      const uint64_t uses = evidence.trace.cores[core].uses[index];
      on_core += uses;
      selection.amount += uses * step.amount;
      const double cost = static_cast<double>(uses) * (price.issue + price.hold + price.latency);
      if (cost > highest) highest = cost, selection.costliest = &step;
    }
    selection.uses += on_core;
    selection.most_on_a_core = std::max(selection.most_on_a_core, on_core);
  }
  return selection;
}

double gain_of(const Evidence& evidence, const std::function<void(PricedStep&, const CoreTrace&)>& change) {
  Pricing pricing = evidence.pricing;
  for (size_t core = 0; core < pricing.size(); ++core) {
    for (PricedStep& priced : pricing[core]) change(priced, evidence.trace.cores[core]);
  }
  Caches caches = evidence.caches;
  const double task_us = replay(evidence.trace, pricing, evidence.machine, caches);
  return evidence.profile().task_us - task_us;
}

void remove_step(PricedStep& priced) {
  priced.step.action = priced.step.is_global() ? Action::skipped_transfer : Action::none;
  priced.step.traits = 0;
  priced.price = {};
}

bool matters(const Evidence& evidence, double gain_us) {
  return gain_us >= std::max(kLeastGainUs, kLeastShare * evidence.profile().task_us);
}

std::optional<Advice> advice_at(const Evidence& evidence, const char* kind, const Step& step, double gain_us,
                                std::string message) {
  if (!matters(evidence, gain_us)) return std::nullopt;
  return Advice{kind, step.file != nullptr ? step.file : "", step.line, std::move(message), gain_us};
}

std::vector<Advice> advise(const Evidence& evidence) {
  std::vector<Advice> all;
  for (Adviser* adviser : kAdvisers) {
    if (std::optional<Advice> advice = adviser(evidence)) all.push_back(std::move(*advice));
  }
  std::ranges::stable_sort(all, std::greater(), [](const Advice& advice) { return advice.gain_us.value_or(0); });
  return all;
}

}  // namespace ascsim::timing
