// Advice on keeping the pipes of one core busy.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/timing/advice/experiment.h"

namespace ascsim::timing {
namespace {

// From this size on, a copy comes near the peak bandwidth.
constexpr uint64_t kGoodCopyBytes = 16 << 10;
constexpr uint32_t kGoodBurstBytes = 512;

// Whether the step waits on the only flag that the core's own code uses between its two pipes.
bool is_only_return(const Step& step, const CoreTrace& core) {
  return step.has(Step::kReturns) && std::ranges::none_of(core.steps, [&](const Step& other) {
           return other.has(Step::kReturns) && other.pipe == step.pipe && other.variety == step.variety &&
                  other.waits != step.waits;
         });
}

}  // namespace

std::optional<Advice> single_buffer(const Evidence& evidence) {
  const Selection queues =
      select(evidence, [](const Step& step) { return step.has(Step::kOnlyBuffer) && step.file != nullptr; });
  const Step* place = queues.costliest;
  for (const CoreTrace& core : evidence.trace.cores) {
    for (const Step& step : core.steps) {
      if (place == nullptr && is_only_return(step, core)) place = &step;
    }
  }
  if (place == nullptr) return std::nullopt;
  const double gain = gain_of(evidence, [](PricedStep& priced, const CoreTrace& core) {
    if (priced.step.has(Step::kOnlyBuffer) || is_only_return(priced.step, core)) priced.slack = 1;
  });
  return advice_at(
      evidence, "single-buffer", *place, gain,
      fmt::format(
          "pipe {} waits here until the only buffer is free again, so the pipes take turns; {}, and halve the tile "
          "if they do not fit",
          isa::name_of(place->pipe),
          queues.costliest != nullptr ? "give each queue 2 buffers in InitBuffer"
                                      : "alternate between 2 buffers, each with its own event id"));
}

std::optional<Advice> small_tiles(const Evidence& evidence) {
  const auto is_copy = [](const Step& step) { return step.is_global() && !step.has(Step::kInternal); };
  const Step* const copy = select(evidence, is_copy).costliest;
  if (copy == nullptr || 2 * copy->amount > kGoodCopyBytes) return std::nullopt;
  const uint64_t tiles = select(evidence, [&](const Step& step) {
                           return is_copy(step) && step.line == copy->line && step.file == copy->file;
                         }).most_on_a_core;
  // Two tiles are left, for the pipes to overlap.
  const uint64_t factor = std::min(kGoodCopyBytes / copy->amount, tiles / 2);
  if (factor < 2) return std::nullopt;
  // Larger tiles pay each instruction's fixed costs that much less often.
  Machine larger = evidence.machine;
  const double share = 1 / static_cast<double>(factor);
  for (Costs::PathRate& rate : larger.costs.path) rate.least *= share;
  larger.costs.vector_unit.least *= share;
  larger.costs.vector_unit.start *= share;
  larger.costs.memory.miss_latency *= share;
  const double gain = gain_of({evidence.trace, evidence.pricing, larger, evidence.caches, evidence.coming},
                              [&](PricedStep& priced, const CoreTrace& core) {
                                if (priced.step.action < Action::flag) return;
                                priced.price = price_of(priced.step, core, larger);
                                priced.price.issue *= share;
                                priced.price.latency *= share;
                              });
  return advice_at(
      evidence, "small-tiles", *copy, gain,
      fmt::format("each copy moves only {} bytes, so fixed costs dominate; make the tiles {} times as large",
                  copy->amount, factor));
}

std::optional<Advice> short_bursts(const Evidence& evidence) {
  const auto line = static_cast<uint32_t>(evidence.machine.costs.memory.line_bytes);
  const auto is_poor = [&](const Step& step) {
    return step.is_global() && step.count > 1 && (step.rows.bytes < kGoodBurstBytes || step.rows.stride % line != 0);
  };
  const Step* const copy = select(evidence, is_poor).costliest;
  if (copy == nullptr) return std::nullopt;
  // The same rows are touched, at the price of good bursts.
  Machine aligned = evidence.machine;
  aligned.costs.memory.straddle_waste = 0;
  const double gain = gain_of({evidence.trace, evidence.pricing, aligned, evidence.caches, evidence.coming},
                              [&](PricedStep& priced, const CoreTrace& core) {
                                if (!is_poor(priced.step)) return;
                                priced.step.count = std::min<uint64_t>(
                                    priced.step.count, isa::divide_up(priced.step.amount, kGoodBurstBytes));
                                priced.price = price_of(priced.step, core, aligned);
                              });
  return advice_at(evidence, "short-bursts", *copy, gain,
                   fmt::format("this moves rows of {} bytes, {} bytes apart; move at least {} bytes of each row at a "
                               "time, and start rows on multiples of {} bytes",
                               copy->rows.bytes, copy->rows.stride, kGoodBurstBytes, line));
}

// Inputs that stream through the L2 cache push the outputs out of it.
std::optional<Advice> bypass_l2(const Evidence& evidence) {
  if (select(evidence, std::mem_fn(&Step::is_global)).amount < evidence.machine.soc.l2_bytes) return std::nullopt;
  const auto is_cached_read = [](const Step& step) {
    return step.action == Action::global_read && !step.has(Step::kUncached) && !step.has(Step::kInternal);
  };
  const Step* const read = select(evidence, is_cached_read).costliest;
  if (read == nullptr || evidence.machine.soc.coupled) return std::nullopt;
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& /*core*/) {
    if (is_cached_read(priced.step)) priced.step.traits |= Step::kUncached;
  });
  return advice_at(evidence, "bypass-l2", *read, gain,
                   "the inputs do not fit in the L2 cache, and push the results out of it; call "
                   "SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) on each input that is read once");
}

// Each tile of a product loads its rows of A and its columns of B, so larger tiles load them less often.
std::optional<Advice> reloads(const Evidence& evidence) {
  const auto loads_operand = [](const Step& step) {
    return step.action == Action::global_read && step.variety == static_cast<uint8_t>(DataPath::gm_to_l1);
  };
  const Step* const load = select(evidence, loads_operand).costliest;
  const Selection tiles = select(
      evidence, [](const Step& step) { return step.pipe == isa::Pipe::fix && step.action >= Action::local_move; });
  if (load == nullptr || tiles.costliest == nullptr) return std::nullopt;
  uint64_t loaded = 0, inputs = 0;
  std::map<uint64_t, uint64_t> ends;  // By allocation.
  for_each_transfer(evidence.trace, [&](const Step& step, uint64_t place) {
    if (!loads_operand(step)) return;
    loaded += step.amount;
    uint64_t& end = ends[StableAddress::allocation(place)];
    end = std::max(end, StableAddress::offset(place) + step.extent());
  });
  for (const auto& [allocation, end] : ends) inputs += end;

  // L0C must hold the larger tile, and every core must still get one.
  const Step& result = *tiles.costliest;
  const uint64_t tile_bytes = result.amount * (result.has(Step::kWide) ? 1 : 2);
  const uint64_t growth = std::bit_floor(std::min<uint64_t>(
      evidence.machine.soc.capacity[static_cast<int>(isa::Space::l0c)] / std::max<uint64_t>(tile_bytes, 1),
      tiles.most_on_a_core));
  if (growth < 2 || loaded < 2 * inputs) return std::nullopt;
  const double share = std::max(1 / std::sqrt(growth), static_cast<double>(inputs) / static_cast<double>(loaded));
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& core) {
    if (core.unit == isa::Unit::vector) return;
    // The same work takes fewer instructions, and so fewer of their fixed costs.
    priced.price.issue /= static_cast<double>(growth);
    priced.price.latency /= static_cast<double>(growth);
    if (priced.step.pipe == isa::Pipe::mte1) priced.price.hold *= share;
    if (!loads_operand(priced.step)) return;
    priced.step.amount = static_cast<uint64_t>(share * static_cast<double>(priced.step.amount));
    priced.step.count = static_cast<uint32_t>(std::ceil(share * priced.step.count));
    priced.price.hold *= share;
  });
  return advice_at(
      evidence, "reloads", *load, gain,
      fmt::format("the product reads {:.1f} MiB for {:.1f} MiB of inputs, since each tile of the result "
                  "loads its operands again; make baseM x baseN {} times as large, which L0C can hold",
                  static_cast<double>(loaded) / (1 << 20), static_cast<double>(inputs) / (1 << 20), growth));
}

std::optional<Advice> bank_conflicts(const Evidence& evidence) {
  const Step* worst = nullptr;
  double highest = 0, most_on_a_core = 0;
  for (size_t core = 0; core < evidence.pricing.size(); ++core) {
    double on_core = 0;
    for (size_t index = 0; index < evidence.pricing[core].size(); ++index) {
      const auto& [step, price, slack] = evidence.pricing[core][index];
      const double lost =
          step.has(Step::kInternal) ? 0 : price.conflict * static_cast<double>(evidence.trace.cores[core].uses[index]);
      on_core += lost;
      if (lost > highest) highest = lost, worst = &step;
    }
    most_on_a_core = std::max(most_on_a_core, on_core);
  }
  if (worst == nullptr || !matters(evidence, evidence.machine.to_us(most_on_a_core))) return std::nullopt;
  const double gain = gain_of(evidence, [](PricedStep& priced, const CoreTrace& /*core*/) {
    if (!priced.step.has(Step::kInternal)) priced.price.hold -= priced.price.conflict;
  });
  const bool strided =
      std::ranges::any_of(worst->operands, [](const Step::Operand& operand) { return operand.block_stride > 1; });
  const bool in_place = std::ranges::any_of(worst->operands, &Step::Operand::is_destination);
  return advice_at(
      evidence, "bank-conflict", *worst, gain,
      fmt::format("the operands of {} meet in the same banks of the Unified Buffer; {}", worst->api,
                  strided ? "make the block stride odd, by padding each row with 32 bytes"
                  : in_place
                      ? "start the other source an odd multiple of 256 bytes from dst, and in another 64 KiB"
                      : "start the two sources an odd multiple of 256 bytes apart, and put dst in another 64 KiB"));
}

}  // namespace ascsim::timing
