#include "sim/timing/pricing.h"

#include <algorithm>

#include "ascsim/base/float16.h"

namespace ascsim::timing {
namespace {

constexpr uint32_t kMostGroups = 16;
// Strides bring an operand back to the same groups within this many repeats.
constexpr uint32_t kSampledRepeats = kMostGroups;
// A bank holds every block of its group within 64 KiB.
constexpr uint32_t kBankBlocks = 2048;
// Reads and writes together, in a cycle.
constexpr double kGroupAccesses = 2;

// The blocks that operands touch in one repeat, by bank group.
struct GroupLoad {
  std::array<uint8_t, kMostGroups> blocks = {};
  std::array<uint32_t, kMostGroups> banks = {};  // As bits.

  void add(const Step::Operand& operand, uint32_t repeat, uint32_t groups) {
    const uint32_t distinct = operand.block_stride == 0 ? std::min<uint32_t>(operand.blocks, 1) : operand.blocks;
    for (uint32_t i = 0; i < distinct; ++i) {
      const uint32_t block = operand.start + repeat * operand.repeat_stride + i * operand.block_stride;
      ++blocks[block % groups];
      banks[block % groups] |= 1U << (block / kBankBlocks % 32);
    }
  }
};

// The cycles that the Unified Buffer needs for a repeat. A repeat's write goes with the next one's reads
// (the examples bank_conflict_ub and bank_conflict_3510).
double access_cycles(const Step& step, const Machine& machine) {
  const Costs::VectorUnit& unit = machine.costs.vector_unit;
  const uint32_t groups = std::clamp(machine.soc.ub_bank_groups, 1U, kMostGroups);
  const uint32_t repeats = std::clamp(step.count, 1U, kSampledRepeats);
  double total = 0;
  for (uint32_t repeat = 1; repeat <= repeats; ++repeat) {
    GroupLoad reads, writes;
    writes.add(step.operands[0], repeat - 1, groups);
    reads.add(step.operands[1], repeat, groups);
    reads.add(step.operands[2], repeat, groups);
    double cycles = 0;
    bool same_bank = false;
    for (uint32_t group = 0; group < groups; ++group) {
      const double read = reads.blocks[group], written = writes.blocks[group];
      cycles = std::max({cycles, read / unit.group_reads, written, (read + written) / kGroupAccesses});
      same_bank |= (reads.banks[group] & writes.banks[group]) != 0;
    }
    total += std::max(cycles, same_bank ? 1 + unit.read_write : 0);
  }
  return total / repeats;
}

// What the same operands would need in the best places.
double least_access_cycles(const Step& step, const Machine& machine) {
  double blocks = 0;
  for (const Step::Operand& operand : step.operands) blocks += operand.blocks;
  return blocks / (kGroupAccesses * machine.soc.ub_bank_groups);
}

// What no placing can avoid, because the destination is a source too. 0 if it is not.
double in_place_cycles(Step step, const Machine& machine) {
  if (!step.operands[1].is_destination && !step.operands[2].is_destination) return 0;
  step.operands[step.operands[1].is_destination ? 2 : 1] = {};
  return access_cycles(step, machine);
}

// In a cycle two computations issue, beside two loads or a load and a store (附录/Reg矢量计算接口指令单双发汇总.md).
double register_cycles(const Step::Function& function, const Costs::Registers& costs) {
  const auto [loads, stores, paired, single, barriers, unused] = function.counts;
  const double memory = std::max<double>(stores, (double{0} + loads + stores) / 2), compute = paired / 2.0 + single;
  return costs.start + costs.cycle * std::max(memory, compute) + costs.overlap * std::min(memory, compute) +
         costs.barrier * barriers;
}

double thread_cycles(const Step::Function& function, const Costs::Threads& costs) {
  const auto [warps, instructions, barriers, atomics, lines, reductions] = function.counts;
  return costs.start + costs.warp * warps + costs.instruction * instructions + costs.barrier * barriers +
         costs.atomic * atomics + costs.line * lines + costs.reduction * reductions;
}

Price vector_price(const Step& step, const Machine& machine) {
  const Costs& costs = machine.costs;
  if (step.variety == static_cast<uint8_t>(VectorClass::registers))
    return {costs.scalar.vector, register_cycles(step.function, costs.registers), costs.vector[0].latency};
  if (step.variety == static_cast<uint8_t>(VectorClass::threads))
    return {costs.scalar.vector, thread_cycles(step.function, costs.threads), costs.vector[0].latency};
  const Costs::VectorRate& rate = costs.vector[step.variety];
  const Costs::VectorUnit& unit = costs.vector_unit;
  const bool sequence = step.variety == static_cast<uint8_t>(VectorClass::function);
  // A sequence goes over all repeats each time; the count of a reduction is that of all its rounds.
  const double repeats = static_cast<double>(step.count) * (sequence ? step.outer : 1);
  if (is_fused(step, costs))
    return {0, unit.fused * (step.has(Step::kWide) ? rate.b32 : rate.b16) * repeats, rate.latency};
  const double best = std::max(step.has(Step::kWide) ? rate.b32 : rate.b16, least_access_cycles(step, machine));
  // The operands of a high-level API's sequence are unknown.
  const double each = sequence ? best : std::max(best, access_cycles(step, machine));
  const bool new_mask = step.has(Step::kNewMask);
  Price price;
  price.issue = costs.scalar.vector * step.outer + (new_mask ? costs.scalar.new_mask : 0);
  price.hold = std::max(unit.least, each * repeats) + unit.start * step.outer + rate.latency * (step.outer - 1) +
               (new_mask ? unit.new_mask : 0);
  price.latency = rate.latency + (step.has(Step::kRagged) ? unit.ragged : 0);
  const double unavoidable = sequence || each == best ? best : std::max(best, in_place_cycles(step, machine));
  price.conflict = std::max(unit.least, each * repeats) - std::max(unit.least, unavoidable * repeats);
  return price;
}

Price move_price(const Step& step, const Costs& costs) {
  const Costs::PathRate& rate = costs.path[step.variety];
  // The function's own time covers issuing what its threads read and write.
  if (step.pipe == isa::Pipe::vector && step.is_global()) return {0, 0, rate.latency};
  // On its way to global memory, Fixpipe is limited by the 32-bit values that it reads.
  const bool narrows = step.pipe == isa::Pipe::fix && step.is_global() && !step.has(Step::kWide);
  double hold = std::max(rate.least, static_cast<double>(step.amount) * (narrows ? 2 : 1) / rate.bytes);
  if (step.is_global()) {
    hold = std::max(hold, step.count * (step.has(Step::kReshapes) ? costs.memory.reshaped_burst : costs.memory.burst));
  }
  return {costs.scalar.move, hold, rate.latency};
}

bool is_inside_matmul(const Step& step, const CoreTrace& core) {
  return step.has(Step::kInternal) && core.unit == isa::Unit::cube;
}

Price plain_price(const Step& step, const Machine& machine) {
  const Costs& costs = machine.costs;
  switch (step.action) {
    case Action::none:
    case Action::skipped_transfer:
      return {};
    case Action::call:
      return {costs.scalar.call};
    case Action::create_buffer:
      return {costs.scalar.create_buffer};
    case Action::local_access:
      return {costs.scalar.local_access};
    case Action::cached_access:
      return {costs.scalar.cached_access};
    case Action::global_access:
      return {costs.scalar.global_access};
    case Action::flag:
      return {costs.scalar.flag, 0, costs.sync.flag};
    case Action::queue_flag:
      return {costs.scalar.queue_flag, 0, costs.sync.flag};
    case Action::barrier:
      return {costs.scalar.flag, costs.sync.barrier};
    case Action::signal:
    case Action::await:
      return {costs.scalar.flag, 0, costs.sync.crossing};
    case Action::vector:
      return vector_price(step, machine);
    case Action::mmad:
      return {costs.scalar.mmad,
              static_cast<double>(step.amount) / costs.multiply_adds[step.variety] + costs.cube_unit.start,
              costs.cube_unit.latency};
    default:
      return move_price(step, costs);
  }
}

}  // namespace

// A high-level API of such a chip is one vector function.
bool is_fused(const Step& step, const Costs& costs) {
  return costs.vector_unit.fused > 0 && step.action == Action::vector &&
         (step.has(Step::kFusable) || step.has(Step::kInternal) ||
          step.variety == static_cast<uint8_t>(VectorClass::function));
}

double member_pipe_penalty(const Step& step, const CoreTrace& core, const Machine& machine) {
  if (core.member_pipe.file == nullptr || step.is_scalar_access()) return 0;
  const double issue = is_inside_matmul(step, core) ? machine.costs.scalar.internal : plain_price(step, machine).issue;
  return issue * (machine.costs.scalar.member_pipe - 1);
}

Price price_of(const Step& step, const CoreTrace& core, const Machine& machine) {
  Price price = plain_price(step, machine);
  if (is_inside_matmul(step, core)) price.issue = machine.costs.scalar.internal;
  price.issue += member_pipe_penalty(step, core, machine) +
                 machine.costs.scalar.instruction * bfloat16_t::from_bits(step.scalar_work);
  return price;
}

}  // namespace ascsim::timing
