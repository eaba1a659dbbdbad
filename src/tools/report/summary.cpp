#include "tools/report/summary.h"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>

#include "base/embedded.h"

namespace ascsim::report {
namespace {

constexpr EmbeddedFile kAssets[] = {
#include "report_assets.inc"
};

// Below this share of the duration, a pipe is not what the kernel waits for.
constexpr double kLimitingShare = 0.5;

// When a core's first call starts, as a mean over the cores.
double start_up_us(const timing::Profile& profile) {
  double total_us = 0;
  for (const timing::CoreTime& core : profile.cores) {
    double first_us = core.end_us;
    for (const std::vector<timing::Span>& spans : core.timeline) {
      if (!spans.empty()) first_us = std::min(first_us, spans.front().start_us);
    }
    total_us += first_us;
  }
  return ratio(total_us, static_cast<double>(profile.cores.size()));
}

Statement limit_of(const timing::Profile& profile, const std::vector<UnitTotals>& sides) {
  constexpr const char* kWork[isa::kPipes] = {
      "scalar code", "vector arithmetic", "matrix arithmetic", "loads into L0", "loads",
      "stores",      "results out of L0C"};
  // The slowest cores decide the duration. A mean would hide their pipe behind idle cores.
  const timing::CoreTime* core = sides[0].slowest;
  isa::Pipe pipe = isa::Pipe::scalar;
  double busy_us = 0;
  for (const UnitTotals& side : sides) {
    for (const isa::Pipe candidate : kPipeOrder) {
      if (side.slowest->busy_us[static_cast<size_t>(candidate)] <= busy_us) continue;
      core = side.slowest;
      pipe = candidate;
      busy_us = core->busy_us[static_cast<size_t>(pipe)];
    }
  }
  const double share = ratio(busy_us, profile.task_us);
  const std::string busy = fmt::format("busy with {} for {:.0f}% of the time on the slowest {} core",
                                       kWork[static_cast<size_t>(pipe)], 100 * share, unit_label(core->unit));
  if (share >= kLimitingShare) return {"Limit", pipe_label(pipe), busy};
  if (const double us = start_up_us(profile); us >= kLimitingShare * profile.task_us) {
    return {"Limit", "start-up", fmt::format("dispatching the task and starting the cores takes {:.2f} us", us)};
  }
  return {"Limit", "waiting", fmt::format("the busiest pipe, {}, is {}", pipe_label(pipe), busy)};
}

Statement spread_of(const std::vector<UnitTotals>& sides) {
  std::string detail;
  double spread = 0;
  for (const UnitTotals& side : sides) {
    spread = std::max(spread, ratio(side.longest_us - side.shortest_us, side.longest_us));
    detail += fmt::format("{}{} of {} {} cores run for {:.2f} to {:.2f} us", detail.empty() ? "" : "; ", side.cores,
                          side.chip_cores, unit_label(side.unit), side.shortest_us, side.longest_us);
  }
  return {"Cores", fmt::format("{:.0f}% spread", 100 * spread), detail};
}

Statement distance_of(const timing::Profile& profile) {
  const timing::Roofline& roof = profile.roofline;
  const double floor_us = std::max({roof.memory_us, roof.cube_us, roof.vector_us});
  if (floor_us <= 0) return {"Roofline", "none", "the kernel moves and computes nothing"};
  const char* const resource = floor_us == roof.memory_us ? "memory traffic"
                               : floor_us == roof.cube_us ? "matrix arithmetic"
                                                          : "vector arithmetic";
  return {"Roofline", fmt::format("{:.0f}% of the peak", 100 * ratio(floor_us, profile.task_us)),
          fmt::format("the {} alone needs {:.2f} us on the whole chip", resource, floor_us)};
}

}  // namespace

std::string ProfiledLaunch::title() const {
  return case_label.empty() ? profile.kernel : profile.kernel + ' ' + case_label;
}

double ProfiledRun::total_us() const {
  double total = 0;
  for (const ProfiledLaunch& launch : launches) total += launch.profile.task_us;
  return total;
}

std::vector<Repeats> costliest_repeats(const ProfiledRun& run, size_t most, size_t& left_out) {
  std::map<std::tuple<std::string, uint64_t, uint64_t, uint64_t, uint64_t>, size_t> numbers;
  std::vector<std::multimap<double, const ProfiledLaunch*>> groups;
  for (const ProfiledLaunch& launch : run.launches) {
    const timing::Traffic& work = launch.profile.traffic;
    const auto [entry, added] = numbers.try_emplace({launch.title(), launch.profile.blocks, work.read_bytes,
                                                     work.written_bytes, work.cube_operations + work.vector_operations},
                                                    groups.size());
    if (added) groups.emplace_back();
    groups[entry->second].emplace(launch.profile.task_us, &launch);
  }
  std::vector<Repeats> all;
  for (const auto& group : groups) {
    Repeats& repeats = all.emplace_back();
    for (const auto& [task_us, launch] : group) {
      if (repeats.count++ == group.size() / 2) repeats.median = launch;
      repeats.total_us += task_us;
    }
  }
  left_out = all.size() - std::min(most, all.size());
  if (left_out == 0) return all;
  std::multimap<double, size_t> cheapest_first;
  for (size_t i = all.size(); i-- > 0;) cheapest_first.emplace(all[i].total_us, i);
  auto entry = cheapest_first.begin();
  for (size_t i = 0; i < left_out; ++i, ++entry) all[entry->second].count = 0;
  std::erase_if(all, [](const Repeats& repeats) { return repeats.count == 0; });
  return all;
}

void Load::add(const timing::CoreTime& core, double weight) {
  const auto weighted = [&](uint64_t count) { return weight * static_cast<double>(count); };
  time_us += weight * (core.end_us - core.start_us);
  bank_conflict_us += weight * core.bank_conflict_us;
  for (size_t pipe = 0; pipe < isa::kPipes; ++pipe) {
    busy_us[pipe] += weight * core.busy_us[pipe];
    instructions[pipe] += weighted(core.instructions[pipe]);
    moved_bytes[pipe] += weighted(core.moved_bytes[pipe]);
  }
  read_bytes += weighted(core.traffic.read_bytes);
  written_bytes += weighted(core.traffic.written_bytes);
  read_hit_bytes += weighted(core.traffic.l2_read_hit_bytes);
  write_hit_bytes += weighted(core.traffic.l2_write_hit_bytes);
  cube_operations += weighted(core.traffic.cube_operations);
  vector_operations += weighted(core.traffic.vector_operations);
}

std::vector<UnitTotals> sides_of(const timing::Profile& profile) {
  std::vector<UnitTotals> sides;
  for (const isa::Unit unit : {isa::Unit::both, isa::Unit::cube, isa::Unit::vector}) {
    UnitTotals side;
    side.unit = unit;
    for (const timing::CoreTime& core : profile.cores) side.cores += core.unit == unit ? 1 : 0;
    if (side.cores == 0) continue;
    side.chip_cores =
        std::max(side.cores, unit == isa::Unit::vector ? profile.chip_vector_cores : profile.chip_cube_cores);
    side.shortest_us = profile.task_us;
    for (const timing::CoreTime& core : profile.cores) {
      if (core.unit != unit) continue;
      side.mean.add(core, 1.0 / side.cores);
      if (side.slowest == nullptr || core.end_us > side.slowest->end_us) side.slowest = &core;
      side.shortest_us = std::min(side.shortest_us, core.end_us - core.start_us);
      side.longest_us = std::max(side.longest_us, core.end_us - core.start_us);
    }
    sides.push_back(side);
  }
  return sides;
}

const char* pipe_label(isa::Pipe pipe) {
  constexpr const char* kLabels[isa::kPipes] = {"scalar", "vector", "mac", "mte1", "mte2", "mte3", "fixpipe"};
  return kLabels[static_cast<size_t>(pipe)];
}

const char* unit_label(isa::Unit unit) {
  if (unit == isa::Unit::both) return "AI";
  return unit == isa::Unit::cube ? "cube" : "vector";
}

std::vector<Statement> statements_about(const timing::Profile& profile) {
  const std::vector<UnitTotals> sides = sides_of(profile);
  if (sides.empty()) return {};
  std::vector<Statement> statements = {limit_of(profile, sides), spread_of(sides), distance_of(profile)};
  if (!profile.accuracy.unmodelled.empty()) {
    statements.push_back({"Not modelled", fmt::to_string(fmt::join(profile.accuracy.unmodelled, ", ")),
                          "this changes the time on a card, and not the prediction"});
  }
  return statements;
}

std::string error_band(const timing::Accuracy& accuracy) {
  if (!accuracy.calibrated) return "uncalibrated for this chip";
  if (accuracy.error <= 0) return "error unknown: too few such kernels were measured";
  const char* const doubt = accuracy.composite ? " or more: high-level APIs ran" : "";
  if (accuracy.high <= 0) return fmt::format("typical error {:.0f}%{}", 100 * accuracy.error, doubt);
  return fmt::format("8 in 10 measured within {:+.0f}% to {:+.0f}%{}", 100 * (accuracy.low - 1),
                     100 * (accuracy.high - 1), doubt);
}

std::string place_of(const std::string& file, uint32_t line) {
  return file.empty() ? "(unknown line)" : fmt::format("{}:{}", file, line);
}

std::string_view report_asset(std::string_view name) {
  for (const EmbeddedFile& asset : kAssets) {
    if (asset.name == name) return asset.text;
  }
  throw std::logic_error(fmt::format("data/report/{} was not built in", name));
}

}  // namespace ascsim::report
