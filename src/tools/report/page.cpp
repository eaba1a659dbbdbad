#include "tools/report/page.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "base/files.h"
#include "base/text.h"
#include "tools/report/json_text.h"

namespace ascsim::report {
namespace {

constexpr int kPageFormat = 1;
constexpr size_t kMostKernelsOnPage = 16;  // For each run.
constexpr off_t kMostSourceBytes = 2 << 20;

std::optional<std::string> read_source(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > kMostSourceBytes) return {};
  return access(path.c_str(), R_OK) == 0 ? std::optional(decoded(read_file(path))) : std::nullopt;
}

void add_item(std::string& list, const std::string& item) {
  if (!list.empty()) list += ',';
  list += item;
}

std::string kernel_data(const Repeats& repeats) {
  const timing::Profile& profile = repeats.median->profile;
  std::string statements;
  for (const Statement& statement : statements_about(profile)) {
    add_item(statements, fmt::format(R"({{"topic":{},"headline":{},"detail":{}}})", json_text(statement.topic),
                                     json_text(statement.headline), json_text(statement.detail)));
  }
  return fmt::format(R"({{"title":{},"count":{},"band":{},"statements":[{}],"profile":{}}})",
                     json_text(repeats.median->title()), repeats.count, json_text(error_band(profile.accuracy)),
                     statements, json_text(profile));
}

std::string page_data(std::span<const ProfiledRun> runs) {
  std::string run_list, sources;
  std::set<std::string> files;
  for (const ProfiledRun& run : runs) {
    size_t left_out = 0;
    std::string kernels;
    for (const Repeats& repeats : costliest_repeats(run, kMostKernelsOnPage, left_out)) {
      add_item(kernels, kernel_data(repeats));
      for (const timing::LineTime& line : repeats.median->profile.lines) files.insert(line.file);
      for (const timing::Advice& advice : repeats.median->profile.advice) files.insert(advice.file);
    }
    add_item(run_list,
             fmt::format(R"({{"label":{},"left_out":{},"kernels":[{}]}})", json_text(run.label), left_out, kernels));
  }
  for (const std::string& file : files) {
    if (const auto text = read_source(file))
      add_item(sources, fmt::format("[{},{}]", json_text(file), json_text(*text)));
  }
  return fmt::format(R"({{"format":{},"runs":[{}],"sources":[{}]}})", kPageFormat, run_list, sources);
}

}  // namespace

std::string report_page(std::span<const ProfiledRun> runs) {
  // @NAME@ in the markup is the asset of that name, or the data. What is put in is not scanned again.
  std::string page;
  std::string_view rest = report_asset("page.html");
  for (size_t open = 0; (open = rest.find('@')) != std::string_view::npos;) {
    const size_t close = rest.find('@', open + 1);
    const std::string_view name = rest.substr(open + 1, close - open - 1);
    page += rest.substr(0, open);
    page += name == "data" ? page_data(runs) : std::string(report_asset(name));
    rest.remove_prefix(close + 1);
  }
  return page.append(rest);
}

}  // namespace ascsim::report
