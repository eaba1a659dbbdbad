#include "tools/report/vendor_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/columns.h"
#include "tools/report/trace.h"

namespace ascsim::report {
namespace {

using Cell = Tables::Cell;
using isa::Unit;

constexpr std::string_view kSummaryRemarks =
    "Pipe times are means over the cores that ran, and total cycles are sums over them. Pipes overlap, so their times\n"
    "do not add up. Launches are laid end to end from time 0. The column OP State holds the error of each row.";

Cell lookup(std::string_view column, std::initializer_list<std::pair<std::string_view, std::string>> cells) {
  for (const auto& [name, text] : cells) {
    if (name == column) return text;
  }
  return {};
}

Cell cell_of(std::optional<double> figure) { return figure ? Cell(csv_number(*figure)) : Cell(); }

// The unit that a column is about, if it names one; its prefix is then removed.
std::optional<Unit> take_unit(std::string_view& column) {
  const Unit unit = column.starts_with("aiv_") ? Unit::vector : Unit::cube;
  if (!column.starts_with("aiv_") && !column.starts_with("aic_") && !column.starts_with("aicore_")) return {};
  column.remove_prefix(column.find('_') + 1);
  return unit;
}

bool is_mixed(const timing::Profile& profile) {
  return !profile.cores.empty() && profile.cores.front().unit != profile.cores.back().unit;
}

bool is_vector(const timing::Profile& profile) {
  return !profile.cores.empty() && profile.cores.front().unit == Unit::vector;
}

const char* task_type(const timing::Profile& profile) {
  if (is_mixed(profile)) return "MIX_AIC";
  return is_vector(profile) ? "AI_VECTOR_CORE" : "AI_CORE";
}

uint64_t mix_blocks(const timing::Profile& profile) {
  return is_mixed(profile) ? profile.blocks * profile.vectors_per_block : 0;
}

const std::string& op_type(const ProfiledLaunch& launch) {
  return launch.op_type.empty() ? launch.profile.kernel : launch.op_type;
}

Cell summary_figure(std::string_view column, const timing::Profile& profile, const std::vector<UnitTotals>& sides) {
  const bool utilisation = column == "cube_utilization(%)";
  const std::optional<Unit> unit = utilisation ? Unit::cube : take_unit(column);
  if (!unit) return {};
  UnitTotals side;
  for (const UnitTotals& other : sides) {
    if (other.unit == *unit || other.unit == Unit::both) side = other;
  }
  const double core_us = side.mean.time_us * side.cores;
  if (utilisation) return csv_number(100 * ratio(core_us, profile.task_us * side.chip_cores));
  if (column == "total_cycles") return csv_number(std::round(core_us * profile.clock_mhz));
  return cell_of(figure_of(column, side.mean, side.unit, profile.clock_mhz));
}

// A table with a row for each launch: op_summary or task_time.
std::string launch_table(std::string_view table, std::span<const ProfiledLaunch> launches, Tables& tables) {
  const std::string_view header = header_of(table);
  std::string text = std::string(header) + '\n';
  double start_us = 0;
  for (size_t task = 0; task < launches.size(); ++task) {
    const ProfiledLaunch& launch = launches[task];
    const timing::Profile& profile = launch.profile;
    const auto known = [](const std::string& operands) { return operands.empty() ? "N/A" : csv_text(operands); };
    const std::map<std::string_view, std::string> cells = {
        {"Device_id", "0"},
        {"Model ID", "4294967295"},  // No model.
        {"Task ID", std::to_string(task)},
        {"Op Name", csv_text(profile.kernel)},
        {"OP Type", csv_text(op_type(launch))},
        {"OP State", csv_text(fmt::format("predicted ({})", error_band(profile.accuracy)))},
        {"Task Type", task_type(profile)},
        {"Task Start Time(us)", csv_number(start_us)},
        {"Task Duration(us)", csv_number(profile.task_us)},
        {"Block Num", std::to_string(profile.blocks)},
        {"Mix Block Num", std::to_string(mix_blocks(profile))},
        {"HF32 Eligible", "N/A"},
        {"Input Shapes", known(launch.inputs.shapes)},
        {"Input Data Types", known(launch.inputs.dtypes)},
        {"Input Formats", known(launch.inputs.formats)},
        {"Output Shapes", known(launch.outputs.shapes)},
        {"Output Data Types", known(launch.outputs.dtypes)},
        {"Output Formats", known(launch.outputs.formats)},
        {"Context ID", "N/A"},
        {"kernel_name", csv_text(profile.kernel)},
        {"kernel_type", task_type(profile)},
        {"task_id", std::to_string(task)},
        {"task_time(us)", csv_number(profile.task_us)},
        {"task_start(us)", csv_number(start_us)},
        {"task_stop(us)", csv_number(start_us + profile.task_us)}};
    const std::vector<UnitTotals> sides = sides_of(profile);
    text += tables.row(header, [&](std::string_view column) {
      const auto cell = cells.find(column);
      return cell != cells.end() ? Cell(cell->second) : summary_figure(column, profile, sides);
    });
    start_us += profile.task_us;
  }
  return text;
}

std::string statistic_table(std::span<const ProfiledLaunch> launches) {
  std::map<std::string, std::vector<double>> durations;  // By the cells OP Type and Core Type.
  double all_us = 0;
  for (const ProfiledLaunch& launch : launches) {
    durations[csv_text(op_type(launch)) + ',' + task_type(launch.profile)].push_back(launch.profile.task_us);
    all_us += launch.profile.task_us;
  }
  std::string text = std::string(header_of("op_statistic")) + '\n';
  for (const auto& [kind, times] : durations) {
    double total_us = 0;
    for (const double us : times) total_us += us;
    const auto [least, most] = std::minmax_element(times.begin(), times.end());
    text += fmt::format("0,{},{},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f}\n", kind, times.size(), total_us, *least,
                        total_us / static_cast<double>(times.size()), *most, 100 * ratio(total_us, all_us));
  }
  return text;
}

std::string basic_info_table(const timing::Profile& profile, Tables& tables) {
  const std::string_view header = header_of("OpBasicInfo", profile.arch);
  const char* const type = is_vector(profile) ? "vector" : "cube";
  return std::string(header) + '\n' + tables.row(header, [&](std::string_view column) {
    return lookup(column, {{"Op Name", csv_text(profile.kernel)},
                           {"Op Type", is_mixed(profile) ? "mix" : type},
                           {"Task Duration(us)", csv_number(profile.task_us)},
                           {"Block Dim", std::to_string(profile.blocks)},
                           {"Mix Block Dim", is_mixed(profile) ? std::to_string(mix_blocks(profile)) : "NA"},
                           {"Device Id", "0"},
                           {"Current Freq", std::to_string(profile.clock_mhz)},
                           {"Rated Freq", std::to_string(profile.clock_mhz)}});
  });
}

// A table with a row for each block on each of its cores.
std::string block_table(std::string_view table, const timing::Profile& profile, Tables& tables) {
  const std::string_view header = header_of(table, profile.arch);
  std::multimap<std::pair<uint32_t, std::string>, std::string> rows;
  for (const timing::CoreTime& core : profile.cores) {
    for (const timing::BlockTime& block : core.blocks) {
      Load load;
      load.add(core, 1.0 / static_cast<double>(core.blocks.size()));
      load.time_us = block.end_us - block.start_us;
      load.busy_us = block.busy_us;
      const std::string sub_block = fmt::format("{}{}", core.unit == Unit::vector ? "vector" : "cube", block.sub_block);
      rows.emplace(std::pair(block.block, sub_block), tables.row(header, [&](std::string_view column) -> Cell {
        if (column == "block_id") return std::to_string(block.block);
        if (column == "sub_block_id") return sub_block;
        const std::optional<Unit> unit = take_unit(column);
        if (unit && core.unit != Unit::both && core.unit != *unit && header.starts_with("block_id")) return "NA";
        return cell_of(figure_of(column, load, core.unit, profile.clock_mhz));
      }));
    }
  }
  std::string text = std::string(header) + '\n';
  for (const auto& [key, row] : rows) text += row;
  return text;
}

// With several launches, the files of each go under KERNEL/N/.
std::vector<std::string> launch_folders(std::span<const ProfiledLaunch> launches) {
  if (launches.size() == 1) return {""};
  std::map<std::string, size_t> counts;
  std::vector<std::string> folders;
  for (const ProfiledLaunch& launch : launches) {
    constexpr size_t kLongestName = 200;
    std::string name = launch.profile.kernel.empty() ? "kernel" : launch.profile.kernel.substr(0, kLongestName);
    std::replace_if(
        name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    folders.push_back(fmt::format("{}/{}/", name, counts[name]++));
  }
  return folders;
}

// The simulator's two tables for one core, from its timeline.
std::pair<std::string, std::string> execution_tables(const timing::Profile& profile, const timing::CoreTime& core,
                                                     Tables& tables) {
  struct Sum {
    uint64_t calls = 0;
    double us = 0;
  };
  std::map<std::pair<uint32_t, isa::Pipe>, Sum> by_instruction;
  std::map<uint32_t, Sum> by_line;
  for (const isa::Pipe pipe : kPipeOrder) {
    for (const timing::Span& span : core.timeline[static_cast<size_t>(pipe)]) {
      for (Sum* sum : {&by_instruction[{span.line, pipe}], &by_line[span.line]}) {
        sum->calls += span.instructions;
        sum->us += span.busy_us;
      }
    }
  }
  const auto row = [&](std::string_view header, uint32_t index, const char* pipe, const Sum& sum) {
    const timing::LineTime line = index < profile.lines.size() ? profile.lines[index] : timing::LineTime();
    const std::string place = csv_text(place_of(line.file, line.line));
    return tables.row(header, [&](std::string_view column) {
      return lookup(column, {{"instr", csv_text(line.api)},
                             {"pipe", pipe},
                             {"call_count", std::to_string(sum.calls)},
                             {"cycles", csv_number(std::round(sum.us * profile.clock_mhz))},
                             {"running_time(us)", csv_number(sum.us)},
                             {"detail", place},
                             {"code", place}});
    });
  };
  constexpr const char* kPipeNames[isa::kPipes] = {"SCALAR", "VECTOR", "CUBE", "MTE1", "MTE2", "MTE3", "FIXP"};
  const std::string_view instruction_header = header_of("instr_exe"), code_header = header_of("code_exe");
  std::string instructions = std::string(instruction_header) + '\n', code = std::string(code_header) + '\n';
  for (const auto& [key, sum] : by_instruction) {
    instructions += row(instruction_header, key.first, kPipeNames[static_cast<size_t>(key.second)], sum);
  }
  for (const auto& [line, sum] : by_line) code += row(code_header, line, "", sum);
  return {instructions, code};
}

}  // namespace

std::vector<OutputFile> summary_files(std::span<const ProfiledLaunch> launches) {
  Tables tables;
  const std::string summary = launch_table("op_summary", launches, tables);
  return {{"op_summary.csv", summary}, tables.note(launches, kSummaryRemarks)};
}

std::vector<OutputFile> msprof_files(std::span<const ProfiledLaunch> launches, const std::string& stamp) {
  Tables tables;
  std::vector<OutputFile> files;
  for (const char* table : {"op_summary", "task_time"}) {
    files.push_back({fmt::format("{}_{}.csv", table, stamp), launch_table(table, launches, tables)});
  }
  files.push_back({fmt::format("op_statistic_{}.csv", stamp), statistic_table(launches)});
  files.push_back({fmt::format("msprof_{}.json", stamp), chrome_trace(launches)});
  files.push_back(tables.note(launches, kSummaryRemarks));
  for (OutputFile& file : files) file.path.insert(0, "mindstudio_profiler_output/");
  return files;
}

std::vector<OutputFile> msprof_op_files(std::span<const ProfiledLaunch> launches, const std::string& stamp) {
  Tables tables;
  std::vector<OutputFile> files;
  const std::vector<std::string> folders = launch_folders(launches);
  for (size_t i = 0; i < launches.size(); ++i) {
    const auto path = [&](const char* table) {
      return folders[i] + table + (folders[i].empty() ? "" : '_' + stamp) + ".csv";
    };
    files.push_back({path("OpBasicInfo"), basic_info_table(launches[i].profile, tables)});
    for (const char* table : {"PipeUtilization", "ArithmeticUtilization", "L2Cache", "Memory", "MemoryL0", "MemoryUB",
                              "ResourceConflictRatio"}) {
      files.push_back({path(table), block_table(table, launches[i].profile, tables)});
    }
  }
  files.push_back(tables.note(launches,
                              "Where a core runs several blocks, its bytes, operations and instruction counts are "
                              "shared evenly among them.\nThere is no visualize_data.bin: open report.html."));
  return files;
}

std::vector<OutputFile> simulator_files(std::span<const ProfiledLaunch> launches, const std::vector<uint32_t>& cores) {
  Tables tables;
  std::vector<OutputFile> files;
  const std::vector<std::string> folders = launch_folders(launches);
  for (size_t i = 0; i < launches.size(); ++i) {
    const timing::Profile& profile = launches[i].profile;
    const std::string folder = folders[i] + "simulator/";
    files.push_back({folder + "trace.json", chrome_trace(launches.subspan(i, 1))});
    const uint32_t vectors_per_core = std::max(1U, profile.chip_vector_cores / std::max(1U, profile.chip_cube_cores));
    for (const timing::CoreTime& core : profile.cores) {
      const uint32_t siblings = core.unit == Unit::vector ? vectors_per_core : 1;
      if (!cores.empty() && std::count(cores.begin(), cores.end(), core.index / siblings) == 0) continue;
      std::string name = fmt::format("core{}", core.index / siblings);
      if (core.unit != Unit::both) {
        name += fmt::format(".{}core{}", core.unit == Unit::vector ? "vec" : "cube", core.index % siblings);
      }
      auto [instructions, code] = execution_tables(profile, core, tables);
      files.push_back({fmt::format("{0}{1}/{1}_instr_exe.csv", folder, name), std::move(instructions)});
      files.push_back({fmt::format("{0}{1}/{1}_code_exe.csv", folder, name), std::move(code)});
      files.push_back({fmt::format("{}{}/trace.json", folder, name), chrome_trace(launches.subspan(i, 1), &core)});
    }
  }
  files.push_back(tables.note(launches,
                              "Rows and events are calls of the API, not instructions of the chip. In a long run, "
                              "neighbouring calls are merged\nunder the costliest. There is no visualize_data.bin: "
                              "open report.html."));
  return files;
}

}  // namespace ascsim::report
