#include "tune/log.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "driver/files.h"
#include "report/json_dump.h"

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
  return report::dump(line);
}

std::optional<std::pair<Values, Trial>> from_line(std::string_view line) {
  try {
    const Json json = parse(line);
    Trial trial = {json.at("rejection"), json.at("reason"), json.at("predicted_us"), json.at("model_error"),
                   json.at("checked")};
    if (trial.counts() && trial.times_us.empty()) return std::nullopt;
    return std::pair(json.at("values").get<Values>(), std::move(trial));
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

Log::Log(std::filesystem::path path, const std::string& search) : file_(std::move(path)) {
  const uintmax_t bytes = file_.bytes();
  if (bytes == 0) {
    file_.append(fmt::format("{{\"format\":{},\"search\":\"{}\"}}", kFormat, search));
    return;
  }
  const std::string text = bytes > kLargestLog ? "" : driver::read_file(file_.path());
  const std::vector<std::string> lines = driver::split(text, '\n');
  Json header = lines.empty() ? Json() : parse(lines[0]);
  const auto refuse = [&](std::string_view what) {
    throw std::runtime_error(fmt::format("{} {}; name another file, or remove it", file_.path().string(), what));
  };
  if (!header.is_object() || !header.contains("search")) refuse("is not a log of ascsim tune");
  if (header["format"] != kFormat) refuse(fmt::format("is not in format {} of the log", kFormat));
  if (header["search"] != search) refuse("is the log of other sources, inputs or options");
  for (const std::string& line : lines) {
    if (auto entry = from_line(line)) trials_[entry->first] = std::move(entry->second);
  }
}

const Trial* Log::find(const Values& values) const {
  const auto found = trials_.find(values);
  return found == trials_.end() ? nullptr : &found->second;
}

void Log::add(const Values& values, const Trial& trial) { file_.append(to_line(values, trial)); }

}  // namespace ascsim::tune
