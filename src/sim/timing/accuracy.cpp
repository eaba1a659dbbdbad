#include "sim/timing/accuracy.h"

#include <algorithm>
#include <set>

#include "ascsim/base/float16.h"

namespace ascsim::timing {
namespace {

constexpr double kShortUs = 30;
// A kernel is of the scalar kind if its own scalar code takes this much of the time.
constexpr double kScalarShare = 0.5;

struct Work {
  bool cube = false, vector = false, registers = false, threads = false, composite = false;
  double scalar_cycles = 0;  // On the core that has most.
};

Work work_of(const Trace& trace, const Pricing& pricing, const Costs& costs) {
  Work work;
  for (size_t number = 0; number < trace.cores.size(); ++number) {
    const CoreTrace& core = trace.cores[number];
    double scalar_cycles = 0;
    for (size_t index = 0; index < core.steps.size(); ++index) {
      const auto& [step, price, slack] = pricing[number][index];
      scalar_cycles +=
          static_cast<double>(core.uses[index]) *
          (step.is_scalar_access() ? price.issue : costs.scalar.instruction * bfloat16_t::from_bits(step.scalar_work));
      if (step.action < Action::vector) continue;
      const auto is = [&step = step](VectorClass type) {
        return step.action == Action::vector && step.variety == static_cast<uint8_t>(type);
      };
      work.cube |= step.action == Action::mmad || core.unit == isa::Unit::cube;
      work.vector |= step.action == Action::vector || core.unit == isa::Unit::vector;
      work.registers |= is(VectorClass::registers);
      work.threads |= is(VectorClass::threads);
      work.composite |= step.has(Step::kInternal) || is(VectorClass::function);
    }
    work.scalar_cycles = std::max(work.scalar_cycles, scalar_cycles);
  }
  return work;
}

}  // namespace

Accuracy accuracy_of(const Trace& trace, const Pricing& pricing, const Machine& machine, double task_us, bool is_first,
                     double parts) {
  const Work work = work_of(trace, pricing, machine.costs);
  Accuracy accuracy;
  accuracy.composite = work.composite;
  std::set<std::string> hints;
  for (const CoreTrace& core : trace.cores) hints.insert(core.hints.begin(), core.hints.end());
  accuracy.unmodelled.assign(hints.begin(), hints.end());
  accuracy.family = work.cube ? (work.vector ? "mixed" : "cube") : "vector";
  if (work.threads) {
    accuracy.kind = "threads";
  } else if (work.registers) {
    accuracy.kind = "registers";
  } else if (machine.to_us(parts * work.scalar_cycles) > kScalarShare * task_us) {
    accuracy.kind = "scalar";
  } else if (task_us < kShortUs) {
    accuracy.kind = is_first ? "first" : "short";
  } else {
    accuracy.kind = accuracy.family;
  }
  for (const auto& [kind, errors] : machine.costs.errors) {
    accuracy.calibrated |= errors.median > 0;
    if (kind != accuracy.kind) continue;
    accuracy.error = errors.median;
    accuracy.low = errors.low;
    accuracy.high = errors.high;
  }
  return accuracy;
}

}  // namespace ascsim::timing
