#include "tools/report/columns.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "ascsim_features.h"
#include "sim/findings/text.h"

namespace ascsim::report {
namespace {

using isa::Pipe;

constexpr int kNoteFormat = 1;

double gb_per_second(double bytes, double us) { return ratio(bytes, us) / 1e3; }

std::optional<double> pipe_figure(std::string_view name, const Load& load) {
  constexpr std::pair<std::string_view, Pipe> kPrefixes[] = {
      {"mac_", Pipe::cube},  {"cube_", Pipe::cube}, {"vec_", Pipe::vector}, {"scalar_", Pipe::scalar},
      {"mte1_", Pipe::mte1}, {"mte2_", Pipe::mte2}, {"mte3_", Pipe::mte3},  {"fixpipe_", Pipe::fix}};
  for (const auto& [prefix, pipe] : kPrefixes) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view what = name.substr(prefix.size());
    const auto index = static_cast<size_t>(pipe);
    if (what == "time(us)") return load.busy(pipe);
    if (what == "ratio") return ratio(load.busy(pipe), load.time_us);
    if (what == "instructions" || what == "total_instr_number") return std::round(load.instructions[index]);
    if (what == "active_bw(GB/s)") return gb_per_second(load.moved_bytes[index], load.busy(pipe));
  }
  return {};
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = printable(text);
  const size_t first = cell.find_first_not_of(" \t");
  if (first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string_view::npos) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of(",;\"\t\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_number(double value) {
  return value == std::round(value) ? fmt::format("{:.0f}", value) : fmt::format("{:.6f}", value);
}

std::string_view header_of(std::string_view table, uint32_t arch) {
  const uint32_t layout = isa::features_of(arch).profiler_layout;
  const std::string_view all = report_asset("columns.txt");
  for (const std::string& key : {fmt::format("\n{} {} ", table, layout), fmt::format("\n{} all ", table)}) {
    const size_t at = all.find(key);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = all.substr(at + key.size());
    return rest.substr(0, rest.find('\n'));
  }
  throw std::logic_error(fmt::format("there are no columns for the table {}", table));
}

std::optional<double> figure_of(std::string_view name, const Load& load, isa::Unit unit, uint32_t clock_mhz) {
  const double hit_rate = 100 * ratio(load.read_hit_bytes + load.write_hit_bytes, load.read_bytes + load.written_bytes);
  const double conflicts = ratio(load.bank_conflict_us, load.time_us);
  const double read_kb = load.read_bytes / 1024, written_kb = load.written_bytes / 1024;
  const std::pair<std::string_view, double> figures[] = {
      {"time(us)", load.time_us},
      {"total_cycles", std::round(load.time_us * clock_mhz)},
      {"cube_fops", std::round(load.cube_operations)},
      {"vec_fops", std::round(load.vector_operations)},
      {"main_mem_read_bw(GB/s)", gb_per_second(load.read_bytes, load.time_us)},
      {"main_mem_write_bw(GB/s)", gb_per_second(load.written_bytes, load.time_us)},
      {"read_main_memory_datas(KB)", read_kb},
      {"write_main_memory_datas(KB)", written_kb},
      {"read_hit_rate(%)", 100 * ratio(load.read_hit_bytes, load.read_bytes)},
      {"write_hit_rate(%)", 100 * ratio(load.write_hit_bytes, load.written_bytes)},
      {"total_hit_rate(%)", hit_rate},
      {"l2_cache_hit_rate(%)", hit_rate},
      {"vec_total_cflt_ratio", conflicts},
      {"vec_bank_cflt_ratio", conflicts}};
  for (const auto& [known, value] : figures) {
    if (name == known) return value;
  }
  // Only a vector core's traffic is known to be all the Unified Buffer's.
  if (unit != isa::Unit::both) {
    const double share = unit == isa::Unit::vector ? 1 : 0;
    if (name == "GM_to_UB_datas(KB)") return share * read_kb;
    if (name == "UB_to_GM_datas(KB)") return share * written_kb;
    if (name == "gm_to_ub_bw(GB/s)") return share * gb_per_second(load.read_bytes, load.time_us);
    if (name == "ub_to_gm_bw(GB/s)") return share * gb_per_second(load.written_bytes, load.time_us);
  }
  return pipe_figure(name, load);
}

std::string Tables::row(std::string_view header, const std::function<Cell(std::string_view)>& cell) {
  std::string line;
  for (size_t start = 0; start < header.size();) {
    const std::string_view column = header.substr(start, header.find(',', start) - start);
    const Cell text = cell(column);
    if (!text) not_modelled_.insert(column);
    line += text.value_or("0") + ',';
    start += column.size() + 1;
  }
  line.back() = '\n';
  return line;
}

OutputFile Tables::note(std::span<const ProfiledLaunch> launches, std::string_view remarks) const {
  std::set<std::string> bands;
  for (const ProfiledLaunch& launch : launches) {
    const timing::Profile& profile = launch.profile;
    bands.insert(fmt::format("  {} on {}: {}\n", printable(profile.kernel), printable(profile.soc),
                             error_band(profile.accuracy)));
  }
  std::string text = fmt::format(
      "Every figure in this folder is a prediction by ascsim's timing model. Nothing was measured on a chip.\n"
      "Format: {}\n\n",
      kNoteFormat);
  for (const std::string& band : bands) text += band;
  text += fmt::format("\n{}\n", remarks);
  if (!not_modelled_.empty()) text += "\nThese columns are not modelled, and hold 0:\n";
  for (const std::string_view column : not_modelled_) text += fmt::format("  {}\n", column);
  return {"predictions.txt", text};
}

}  // namespace ascsim::report
