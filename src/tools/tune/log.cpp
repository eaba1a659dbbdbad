#include "tools/tune/log.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/json/value.h"

namespace ascsim::tune {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr size_t kLongestLine = 1 << 16;
constexpr uintmax_t kLargestLog = 256 << 20;

Json parse(std::string_view line) { return line.size() > kLongestLine ? Json() : Json::parse(line, nullptr, false); }

}  // namespace

std::string to_line(const Values& values, const Trial& trial) {
  Json line;
  line["values"] = values;
  line["rejection"] = trial.rejection;
  line["reason"] = trial.reason;
  line["predicted_us"] = trial.times_us;
  line["model_error"] = trial.model_error;
  line["checked"] = trial.checked;
  if (trial.broken_case) line["broken_case"] = *trial.broken_case;
  if (!trial.unmodelled.empty()) line["unmodelled"] = trial.unmodelled;
  return dump(line);
}

std::optional<std::pair<Values, Trial>> from_line(std::string_view line) {
  try {
    const Json json = parse(line);
    Trial trial = {json.at("rejection"), json.at("reason"), json.at("predicted_us"), json.at("model_error"),
                   json.at("checked")};
    if (json.contains("broken_case")) trial.broken_case = json["broken_case"].get<size_t>();
    trial.unmodelled = json.value("unmodelled", trial.unmodelled);
    return std::pair(json.at("values").get<Values>(), std::move(trial));
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

Log::Log(fs::path path, const std::string& search, const std::string& build) : file_(std::move(path)) {
  const auto refuse = [&](std::string_view what) {
    throw Error(fmt::format("{} {}; name another file, or remove it", file_.path().string(), what));
  };
  const uintmax_t bytes = file_.bytes();
  const std::vector<std::string> lines = split(bytes == 0 || bytes > kLargestLog ? "" : read_file(file_.path()), '\n');
  if (bytes != 0 && (lines.empty() || !parse(lines[0]).contains("search"))) refuse("is not a log of ascsim tune");

  bool under_ours = false;
  for (const std::string& line : lines) {
    if (auto entry = from_line(line)) {
      const bool is_whole = !entry->second.counts() || !entry->second.times_us.empty();
      if (under_ours && is_whole) trials_[entry->first] = std::move(entry->second);
    } else if (Json other = parse(line); other.contains("search")) {
      if (other["format"] != kFormat) refuse(fmt::format("is not in format {} of the log", kFormat));
      under_ours = other["build"] == build;
      if (under_ours && other["search"] != search) refuse("is the log of other sources, inputs or options");
    }
  }
  if (!under_ours) file_.append(fmt::format(R"({{"format":{},"search":"{}","build":"{}"}})", kFormat, search, build));
}

const Trial* Log::find(const Values& values) const {
  const auto found = trials_.find(values);
  return found == trials_.end() ? nullptr : &found->second;
}

void Log::add(const Values& values, const Trial& trial) {
  if (trial.rejection != kUnjudged) file_.append(to_line(values, trial));
}

}  // namespace ascsim::tune
