#include "tools/report/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "sim/findings/text.h"

namespace ascsim::report {
namespace {

using isa::Pipe;
using Row = std::vector<std::string>;

constexpr size_t kMostKernels = 8, kMostLines = 5, kMostCallers = 3;

// `alignment` has '<' or '>' for each column; further columns take its last.
std::string table(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const bool left = alignment[std::min(i, alignment.size() - 1)] == '<';
      line += left ? fmt::format("  {:<{}}", row[i], widths[i]) : fmt::format("  {:>{}}", row[i], widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string microseconds(double us) { return fmt::format("{:.3f}", us); }

std::vector<Pipe> pipes_of(isa::Unit unit) {
  if (unit == isa::Unit::cube) return {Pipe::cube, Pipe::scalar, Pipe::mte1, Pipe::mte2, Pipe::fix};
  if (unit == isa::Unit::vector) return {Pipe::vector, Pipe::scalar, Pipe::mte2, Pipe::mte3};
  return {Pipe::cube, Pipe::vector, Pipe::scalar, Pipe::mte1, Pipe::mte2, Pipe::mte3, Pipe::fix};
}

std::string pipe_table(const timing::Profile& profile) {
  std::vector<Row> rows;
  for (const UnitTotals& side : sides_of(profile)) {
    Row names = {"", "kernel(us)"};
    Row times = {fmt::format("{} cores", unit_label(side.unit)), microseconds(profile.task_us)};
    for (const Pipe pipe : pipes_of(side.unit)) {
      names.push_back(fmt::format("{}(us)", pipe_label(pipe)));
      times.push_back(microseconds(side.mean.busy(pipe)));
    }
    rows.push_back(std::move(names));
    rows.push_back(std::move(times));
  }
  return table(rows, "<>");
}

std::string line_table(const timing::Profile& profile) {
  std::multimap<double, const timing::LineTime*, std::greater<>> costliest_first;
  double all_us = 0;
  for (const timing::LineTime& line : profile.lines) {
    const double busy_us = std::accumulate(line.busy_us.begin(), line.busy_us.end(), 0.0);
    all_us += busy_us;
    if (busy_us > 0) costliest_first.emplace(busy_us, &line);
  }
  std::vector<Row> rows;
  for (const auto& [busy_us, line] : std::views::take(costliest_first, kMostLines)) {
    const auto pipe = std::max_element(line->busy_us.begin(), line->busy_us.end()) - line->busy_us.begin();
    rows.push_back({fmt::format("{:.1f}%", 100 * busy_us / all_us), pipe_label(static_cast<Pipe>(pipe)),
                    printable(line->api), printable(place_of(line->file, line->line))});
    for (const timing::Caller& caller : std::views::take(line->callers, kMostCallers)) {
      rows.push_back({"", "", "",
                      fmt::format("  about {:.0f}% of it called from {}", 100 * caller.share,
                                  printable(place_of(caller.file, caller.line)))});
    }
  }
  return rows.empty() ? "" : "\n  The costliest lines, by their share of all pipes' busy time:\n" + table(rows, "><");
}

// Neighbours of one size that one line made share a row.
std::string buffer_table(const timing::Profile& profile) {
  std::vector<Row> rows;
  uint32_t top = 0;
  for (auto first = profile.buffers.begin(), next = first; first != profile.buffers.end(); first = next) {
    next = std::find_if(first, profile.buffers.end(), [&](const timing::Buffer& buffer) {
      return buffer.line != first->line || buffer.bytes != first->bytes || buffer.file != first->file;
    });
    top = std::max(top, next[-1].offset + next[-1].bytes);
    rows.push_back({fmt::format("at {}", first->offset), fmt::format("{} x {} bytes", next - first, first->bytes),
                    printable(place_of(first->file, first->line))});
  }
  if (rows.empty()) return "";
  return fmt::format("\n  The Unified Buffer, with {} of {} bytes in use:\n{}", top, profile.ub_bytes,
                     table(rows, "<><"));
}

// In the compilers' form, so that editors jump to it.
std::string advice_lines(const timing::Profile& profile) {
  std::string text;
  for (const timing::Advice& advice : profile.advice) {
    text +=
        fmt::format("{}: advice: {}", advice.file.empty() ? "ascsim" : printable(place_of(advice.file, advice.line)),
                    printable(advice.message));
    if (advice.gain_us) {
      text += fmt::format(" (predicted gain {:.2f} us, {:.0f}%)", *advice.gain_us,
                          100 * ratio(*advice.gain_us, profile.task_us));
    }
    text += fmt::format(" [{}]\n", printable(advice.kind));
  }
  return text.empty() ? "" : '\n' + text;
}

std::string format_repeats(const Repeats& repeats) {
  const timing::Profile& profile = repeats.median->profile;
  std::string text = fmt::format("\n{} on {}, {} block{}: {:.2f} us predicted ({})\n",
                                 printable(repeats.median->title()), printable(profile.soc), profile.blocks,
                                 profile.blocks == 1 ? "" : "s", profile.task_us, error_band(profile.accuracy));
  if (profile.first_us > 0)
    text += fmt::format("  That is a repeated launch. The first takes {:.2f} us.\n", profile.first_us);
  if (repeats.count > 1) {
    text +=
        fmt::format("  The median of {} launches, which take {:.2f} us together.\n", repeats.count, repeats.total_us);
  }
  std::vector<Row> statements;
  for (const Statement& statement : statements_about(profile)) {
    statements.push_back({statement.topic, statement.headline + ": " + statement.detail});
  }
  return text + '\n' + pipe_table(profile) + '\n' + table(statements, "<") + line_table(profile) +
         buffer_table(profile) + advice_lines(profile);
}

Row compared(const std::string& name, double other_us, double us) {
  if (microseconds(us) == microseconds(other_us)) return {name, microseconds(other_us), microseconds(us), "same"};
  return {name, microseconds(other_us), microseconds(us),
          other_us > 0 ? fmt::format("{:+.1f}%", 100 * (us / other_us - 1)) : ""};
}

void compare_launches(const ProfiledLaunch& launch, const ProfiledLaunch& other, std::vector<Row>& rows) {
  rows.push_back({"", printable(other.title()), printable(launch.title())});
  rows.push_back(compared("kernel(us)", other.profile.task_us, launch.profile.task_us));
  std::map<isa::Unit, std::array<Load, 2>> loads;
  for (const UnitTotals& side : sides_of(other.profile)) loads[side.unit][0] = side.mean;
  for (const UnitTotals& side : sides_of(launch.profile)) loads[side.unit][1] = side.mean;
  for (const auto& [unit, pair] : loads) {
    const std::string prefix = loads.size() > 1 ? fmt::format("{} cores' ", unit_label(unit)) : "";
    for (const Pipe pipe : pipes_of(unit)) {
      rows.push_back(compared(prefix + pipe_label(pipe) + "(us)", pair[0].busy(pipe), pair[1].busy(pipe)));
    }
  }
  const std::vector<Statement> before = statements_about(other.profile), after = statements_about(launch.profile);
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    rows.push_back({before[i].topic, before[i].headline, after[i].headline});
  }
  rows.emplace_back();
}

}  // namespace

std::string format_run(const ProfiledRun& run) {
  size_t left_out = 0;
  std::string text;
  for (const Repeats& repeats : costliest_repeats(run, kMostKernels, left_out)) text += format_repeats(repeats);
  if (left_out > 0) text += fmt::format("\n{} cheaper kinds of launch are not shown.\n", left_out);
  if (run.launches.size() > 1) {
    text += fmt::format("\nAll {} launches: {:.2f} us predicted\n", run.launches.size(), run.total_us());
  }
  return text;
}

std::string format_comparison(const ProfiledRun& run, const ProfiledRun& other) {
  size_t left_out = 0;
  const std::vector<Repeats> ours = costliest_repeats(run, kMostKernels, left_out);
  const std::vector<Repeats> theirs = costliest_repeats(other, kMostKernels, left_out);
  std::vector<Row> rows = {{"", "A", "B", "change"}};
  for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    compare_launches(*ours[i].median, *theirs[i].median, rows);
  }
  rows.push_back({"launches", std::to_string(other.launches.size()), std::to_string(run.launches.size())});
  rows.push_back(compared("total(us)", other.total_us(), run.total_us()));
  const std::string band = ours.empty() ? "no launch" : error_band(ours[0].median->profile.accuracy);
  return fmt::format("\nPredictions side by side ({}):\n  A: {}\n  B: {}\n\n{}", band, printable(other.label),
                     printable(run.label), table(rows, "<>"));
}

}  // namespace ascsim::report
