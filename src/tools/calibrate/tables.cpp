#include "tools/calibrate/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

namespace ascsim::calibrate {
namespace {

constexpr const char *kName = "Op Name", *kDuration = "Task Duration(us)";

double rounded(double value) { return std::stod(fmt::format("{:.3g}", value)); }

// The vendor mangles a kernel's name, or adds to it.
std::vector<const Row*> rows_of(const std::string& kernel, const std::vector<Row>& rows) {
  const std::string plain = kernel.substr(0, kernel.find('<'));
  std::vector<const Row*> same, similar;
  for (const Row& row : rows) {
    const std::string& name = row.text(kName);
    if (name == kernel) same.push_back(&row);
    if (name.starts_with(plain + '_') || contains(name, std::to_string(plain.size()) + plain)) similar.push_back(&row);
  }
  return same.empty() ? similar : same;
}

}  // namespace

const std::string& Row::text(const std::string& heading) const {
  const auto found = cells.find(heading);
  if (found == cells.end()) throw Error(fmt::format("{}: the column '{}' is missing", place, heading));
  return found->second;
}

double Row::positive(const std::string& heading) const {
  const std::optional<double> number = number_in<double>(text(heading));
  if (number && *number > 0 && std::isfinite(*number)) return *number;
  throw Error(fmt::format("{}: '{}' must be a number above 0, and is '{}'", place, heading, printable(text(heading))));
}

std::vector<Row> read_csv(const fs::path& path) {
  using Separator = boost::escaped_list_separator<char>;
  std::istringstream text(decoded(read_file(path)));
  std::vector<std::string> headings;
  std::vector<Row> rows;
  size_t number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    std::vector<std::string> cells;
    for (const std::string& cell : boost::tokenizer<Separator>(line, Separator("", ",", "\"")))
      cells.emplace_back(trimmed(cell));
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (headings.empty()) {
      headings = std::move(cells);
      continue;
    }
    Row& row = rows.emplace_back();
    row.place = fmt::format("{}:{}", path.string(), number);
    for (size_t i = 0; i < std::min(cells.size(), headings.size()); ++i) row.cells[headings[i]] = cells[i];
  }
  return rows;
}

Run match(std::vector<timing::Recording> recordings, const fs::path& summary) {
  const std::vector<Row> rows = read_csv(summary);
  Run run;
  std::map<std::string, std::vector<size_t>> by_kernel;
  for (timing::Recording& recording : recordings) {
    const std::string kernel = recording.kernel;
    by_kernel[kernel].push_back(run.size());
    run.push_back({std::make_shared<timing::Recording>(std::move(recording)), 0, kernel, kernel});
  }
  bool any = false;
  for (const auto& [kernel, launches] : by_kernel) {
    const std::vector<const Row*> own = rows_of(kernel, rows);
    if (!own.empty() && own.size() != launches.size()) {
      throw Error(fmt::format("{} has {} rows for {}, and the program launches it {} times: run it as on the card",
                              summary.string(), own.size(), printable(kernel), launches.size()));
    }
    for (size_t i = 0; i < own.size(); ++i) run[launches[i]].measured_us = own[i]->positive(kDuration);
    any |= !own.empty();
  }
  if (!any) throw Error(fmt::format("no '{}' in {} names a kernel that the program launched", kName, summary.string()));
  return run;
}

std::string cost_file(uint32_t arch, const Fit& fit) {
  nlohmann::ordered_json file = {{"format", timing::kCostsFormat}, {"arch", arch}};
  for (const auto& [name, value] : fit.constants) {
    const size_t dot = name.rfind('.');
    file["fitted"][name.substr(0, dot)][name.substr(dot + 1)] = rounded(value);
  }
  for (const auto& [kind, figures] : fit.kinds) {
    file["validation"]["error"][kind] = rounded(figures.errors.median);
    if (figures.errors.high == 0) continue;
    file["validation"]["low"][kind] = rounded(figures.errors.low);
    file["validation"]["high"][kind] = rounded(figures.errors.high);
  }
  return file.dump(2) + '\n';
}

std::string launch_rows(uint32_t arch, const Fit& fit) {
  std::string text;
  for (const Judged& one : fit.launches) {
    text += fmt::format("{},{},{},{:.2f},{:.2f},{:.2f},{:.2f}\n", arch, one.launch->name, one.kind,
                        one.launch->measured_us, one.before_us, one.fitted_us, one.left_out_us);
  }
  return text;
}

std::string error_rows(uint32_t arch, const Fit& fit) {
  std::string text;
  for (const auto& [kind, figures] : fit.kinds) {
    const auto [median, low, high] = figures.errors;
    text += fmt::format("| dav-{} | {} | {} | {} | {:.0f}% | {:.0f}% | {} |\n", arch, kind, figures.sources,
                        figures.launches, 100 * median, 100 * figures.worst,
                        high > 0 ? fmt::format("{:.2f} to {:.2f}", low, high) : "Too few");
  }
  return text;
}

}  // namespace ascsim::calibrate
