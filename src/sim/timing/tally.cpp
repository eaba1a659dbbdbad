#include "sim/timing/tally.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

namespace ascsim::timing {
namespace {

void add(Traffic& sum, const Traffic& part) {
  sum.read_bytes += part.read_bytes;
  sum.written_bytes += part.written_bytes;
  sum.l2_read_hit_bytes += part.l2_read_hit_bytes;
  sum.l2_write_hit_bytes += part.l2_write_hit_bytes;
  sum.cube_operations += part.cube_operations;
  sum.vector_operations += part.vector_operations;
}

Traffic traffic_of(const Step& step, uint64_t uses, double missed) {
  const uint64_t amount = step.amount * uses;
  const auto hit =
      static_cast<uint64_t>(std::llround(static_cast<double>(step.amount) * (static_cast<double>(uses) - missed)));
  switch (step.action) {
    case Action::global_read:
      return {.read_bytes = amount, .l2_read_hit_bytes = hit};
    case Action::global_write:
      return {.written_bytes = amount, .l2_write_hit_bytes = hit};
    case Action::mmad:
      return {.cube_operations = 2 * amount};
    case Action::vector:
      return {.vector_operations = amount};
    default:
      return {};
  }
}

using TimeByCaller = std::map<findings::Location, double>;

std::vector<Caller> shares_of(const TimeByCaller& times) {
  double total = 0;
  for (const auto& [caller, time] : times) total += time;
  std::vector<Caller> callers;
  for (const auto& [caller, time] : times) {
    if (!caller.file.empty() && time > 0)
      callers.push_back({caller.file, static_cast<uint32_t>(caller.line), time / total});
  }
  std::ranges::stable_sort(callers, std::greater(), &Caller::share);
  return callers;
}

}  // namespace

[[gnu::always_inline]] inline bool Lane::absorb(Piece& last, const Piece& piece) const {
  if (piece.end - last.start > grain_) return false;
  last.end = piece.end;
  last.busy += piece.busy;
  last.instructions += piece.instructions;
  // A weighted majority vote.
  last.lead += piece.line == last.line ? piece.lead : -piece.lead;
  if (last.lead < 0) last.line = piece.line, last.lead = -last.lead;
  return true;
}

void Lane::add(double start, double end, uint32_t line, size_t most) {
  if (end <= start) return;
  if (!pieces_.empty() && absorb(pieces_.back(), {start, end, end - start, end - start, line, 1})) return;
  pieces_.emplace_back() = {start, end, end - start, end - start, line, 1};
  while (pieces_.size() > most) {
    grain_ = std::max(2 * grain_, 2 * (end - pieces_.front().start) / static_cast<double>(most));
    auto last = pieces_.begin();
    for (auto piece = last + 1; piece != pieces_.end(); ++piece) {
      if (!absorb(*last, *piece)) *++last = *piece;
    }
    pieces_.erase(last + 1, pieces_.end());
  }
}

std::vector<Span> Lane::spans_in_us(const Machine& machine) const {
  std::vector<Span> spans;
  spans.reserve(pieces_.size());
  for (const Piece& piece : pieces_) {
    spans.push_back({machine.to_us(piece.start), machine.to_us(piece.end), machine.to_us(piece.busy), piece.line,
                     piece.instructions});
  }
  return spans;
}

Tally::Tally(const Trace& trace, const Pricing& pricing, const Machine& machine)
    : trace_(trace), pricing_(pricing), machine_(machine), cores_(trace.cores.size()) {
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> numbers;
  size_t lanes = 1;
  for (size_t core = 0; core < cores_.size(); ++core) {
    uint32_t pipes = 1U << kScalar;
    for (const Step& step : trace.cores[core].steps) {
      const std::string_view file = step.file != nullptr ? step.file : "";
      const auto [found, fresh] = numbers.try_emplace({file, step.line}, lines_.size());
      if (fresh) lines_.push_back({std::string(file), step.line, ""});
      cores_[core].steps.push_back({found->second});
      if (step.action >= Action::vector) pipes |= bit_of(step.pipe);
    }
    lanes += std::popcount(pipes);
  }
  spans_per_lane_ = kMostSpans / lanes;
}

void Tally::issued(uint32_t core, size_t step, double start, double end) {
  CoreTotal& total = cores_[core];
  total.block_busy[kScalar] += end - start;
  total.lanes[kScalar].add(start, end, total.steps[step].line, spans_per_lane_);
}

void Tally::worked(uint32_t core, size_t step, double start, double end, double missed) {
  CoreTotal& total = cores_[core];
  const int pipe = static_cast<int>(pricing_[core][step].step.pipe);
  total.steps[step].busy += end - start;
  total.steps[step].missed += missed;
  total.block_busy[pipe] += end - start;
  total.lanes[pipe].add(start, end, total.steps[step].line, spans_per_lane_);
}

void Tally::block_ended(uint32_t core, size_t block, double start, double end) {
  const CoreTrace& trace = trace_.cores[core];
  BlockTime time = {trace.blocks[block].block, trace.sub_block, machine_.to_us(start), machine_.to_us(end)};
  for (int pipe = 0; pipe < isa::kPipes; ++pipe)
    time.busy_us[pipe] = machine_.to_us(std::exchange(cores_[core].block_busy[pipe], 0));
  cores_[core].blocks.push_back(time);
}

CoreTime Tally::core_time(size_t core) const {
  const CoreTotal& total = cores_[core];
  CoreTime time;
  time.unit = trace_.cores[core].unit;
  time.blocks = total.blocks;
  time.start_us = total.blocks.front().start_us;
  time.end_us = total.blocks.back().end_us;
  for (int pipe = 0; pipe < isa::kPipes; ++pipe) {
    for (const BlockTime& block : total.blocks) time.busy_us[pipe] += block.busy_us[pipe];
    time.timeline[pipe] = total.lanes[pipe].spans_in_us(machine_);
  }
  for (size_t index = 0; index < total.steps.size(); ++index) {
    const auto& [step, price, slack] = pricing_[core][index];
    const uint64_t uses = trace_.cores[core].uses[index];
    const int pipe = step.action >= Action::vector ? static_cast<int>(step.pipe) : kScalar;
    if (step.action != Action::none) time.instructions[pipe] += uses;
    if (step.action >= Action::local_move) time.moved_bytes[pipe] += uses * step.amount;
    time.bank_conflict_us += machine_.to_us(static_cast<double>(uses) * price.conflict);
    add(time.traffic, traffic_of(step, uses, total.steps[index].missed));
  }
  return time;
}

std::vector<LineTime> Tally::line_times() const {
  std::vector<LineTime> lines = lines_;
  std::vector<double> costliest(lines.size(), -1);
  std::map<uint32_t, TimeByCaller> callers;  // By line.
  for (size_t core = 0; core < cores_.size(); ++core) {
    for (size_t index = 0; index < cores_[core].steps.size(); ++index) {
      const StepTotal& total = cores_[core].steps[index];
      const auto& [step, price, slack] = pricing_[core][index];
      const uint64_t uses = trace_.cores[core].uses[index];
      const double issuing = static_cast<double>(uses) * price.issue;
      LineTime& line = lines[total.line];
      if (step.action != Action::none) line.instructions += uses;
      line.busy_us[kScalar] += machine_.to_us(issuing);
      line.busy_us[static_cast<int>(step.pipe)] += machine_.to_us(total.busy);
      const auto [first, last] = trace_.cores[core].callers.equal_range(static_cast<uint32_t>(index));
      for (auto sample = first; sample != last; ++sample)
        callers[total.line][sample->second] += (issuing + total.busy) / static_cast<double>(std::distance(first, last));
      if (issuing + total.busy <= costliest[total.line]) continue;
      costliest[total.line] = issuing + total.busy;
      line.api = step.api;
    }
  }
  for (const auto& [line, times] : callers) lines[line].callers = shares_of(times);
  return lines;
}

Roofline Tally::roofline(const Traffic& traffic) const {
  const soc::Soc& soc = machine_.soc;
  const Costs& costs = machine_.costs;
  double cube_cycles = 0, vector_cycles = 0;
  for (const CoreTrace& core : trace_.cores) {
    for (size_t index = 0; index < core.steps.size(); ++index) {
      const Step& step = core.steps[index];
      const auto amount = static_cast<double>(step.amount * core.uses[index]);
      if (step.action == Action::mmad) cube_cycles += amount / costs.multiply_adds[step.variety];
      if (step.action != Action::vector) continue;
      // A vector function has no rate of its own, and can do no better than the simple instructions.
      const Costs::VectorRate& rate =
          costs.vector[step.variety < kVectorClasses ? step.variety : static_cast<int>(VectorClass::simple)];
      vector_cycles += amount * (step.has(Step::kWide) ? 4 * rate.b32 : 2 * rate.b16) / isa::kRepeatBytes;
    }
  }
  const auto giga_rate = [](uint64_t amount, double us) { return us > 0 ? static_cast<double>(amount) / us / 1e3 : 0; };
  Roofline roofline;
  roofline.memory_gb_s = machine_.memory_gb_s() * std::max(1.0, costs.memory.efficiency);
  roofline.l2_gb_s = costs.memory.l2_bytes * soc.cube_cores * soc.clock_mhz / 1e3;
  roofline.cube_us = machine_.to_us(cube_cycles / soc.cube_cores);
  roofline.vector_us = machine_.to_us(vector_cycles / (soc.coupled ? soc.cube_cores : soc.vector_cores));
  roofline.cube_gops = giga_rate(traffic.cube_operations, roofline.cube_us);
  roofline.vector_gops = giga_rate(traffic.vector_operations, roofline.vector_us);
  // What is written may stay in the L2 cache, as far as that has room.
  const uint64_t written = traffic.written_bytes - traffic.l2_write_hit_bytes;
  const uint64_t past_l2 = traffic.read_bytes - traffic.l2_read_hit_bytes + written - std::min(written, soc.l2_bytes);
  roofline.memory_us = std::max(static_cast<double>(past_l2) / roofline.memory_gb_s,
                                static_cast<double>(traffic.read_bytes + traffic.written_bytes) / roofline.l2_gb_s) /
                       1e3;
  return roofline;
}

void Tally::fill(Profile& profile) const {
  for (const bool vector : {false, true}) {
    uint32_t index = 0;
    for (size_t core = 0; core < cores_.size(); ++core) {
      if (cores_[core].blocks.empty() || (trace_.cores[core].unit == isa::Unit::vector) != vector) continue;
      profile.cores.push_back(core_time(core));
      profile.cores.back().index = index++;
      add(profile.traffic, profile.cores.back().traffic);
    }
  }
  profile.lines = line_times();
  profile.ub_bytes = static_cast<uint32_t>(machine_.soc.capacity[static_cast<int>(isa::Space::ub)]);
  for (const CoreTrace& core : trace_.cores) {
    if (core.buffers.size() > profile.buffers.size()) profile.buffers = core.buffers;
  }
  profile.roofline = roofline(profile.traffic);
}

}  // namespace ascsim::timing
