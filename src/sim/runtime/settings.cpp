#include "sim/runtime/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/process/environment.h"
#include "sim/findings/findings.h"
#include "sim/findings/results.h"
#include "sim/timing/recording.h"

namespace ascsim::runtime {
namespace {

constexpr uint32_t kMostThreads = 4096;
constexpr double kLongestTimeout = 1e9;

template <typename Use>
void read(const char* variable, const Use& use) {
  const std::string value = process::variable(variable);
  if (value.empty()) return;
  try {
    use(std::string_view(value));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", variable, error.what()));
  }
}

template <typename Number>
Number parse_number(std::string_view text, Number most, const char* what) {
  const std::optional<Number> number = number_in<Number>(text);
  if (number && *number >= Number{0} && *number <= most) return *number;
  throw Error(fmt::format("'{}' is not {} from 0 to {}", text, what, most));
}

bool parse_switch(std::string_view text) {
  if (text == "1" || text == "on" || text == "true") return true;
  if (text == "0" || text == "off" || text == "false") return false;
  throw Error(fmt::format("'{}' is neither 0 nor 1", text));
}

std::vector<isa::Rule> parse_rules(std::string_view list) {
  std::vector<isa::Rule> rules;
  for (const std::string& words : split(list, ',')) {
    for (const std::string& name : split(words, ' ')) rules.push_back(findings::rule_named(name));
  }
  return rules;
}

}  // namespace

std::vector<Destination> outputs_of_environment() {
  std::vector<Destination> outputs;
  for (const auto& [variable, kind] : {std::pair{findings::kResultsVariable, OutputKind::launches},
                                       {timing::kProfileVariable, OutputKind::profiles},
                                       {kReadBackVariable, OutputKind::read_back}}) {
    outputs.push_back({variable, process::variable(variable), kind});
  }
  return outputs;
}

Settings Settings::from_environment() {
  guard_outputs(outputs_of_environment());
  using Text = std::string_view;
  Settings settings;
  machine::Options& options = settings.machine;
  read("ASCSIM_SOC", [&](Text text) { settings.soc = &soc::find(text); });
  read("ASCSIM_CHECK", [&](Text text) { options.checks = parse_switch(text); });
  read("ASCSIM_REFERENCE", [&](Text text) { options.reference = parse_switch(text); });
  read("ASCSIM_THREADS", [&](Text text) { options.threads = parse_number(text, kMostThreads, "a whole number"); });
  read("ASCSIM_SEED", [&](Text text) { options.seed = parse_number<uint64_t>(text, UINT64_MAX, "a whole number"); });
  read("ASCSIM_TIMEOUT",
       [&](Text text) { options.timeout_seconds = parse_number(text, kLongestTimeout, "a number of seconds"); });
  read("ASCSIM_ALLOW", [&](Text text) { settings.allowed = parse_rules(text); });
  read("ASCSIM_STRICT", [&](Text text) { settings.strict = parse_switch(text); });
  read(timing::kProfileVariable, [&](Text text) { settings.timing = {.file = fs::absolute(text)}; });
  read(kProfileDetailVariable, [&](Text text) {
    if (text != "time" && text != "full") throw Error(fmt::format("'{}' is neither time nor full", text));
    if (settings.timing && text == "time") settings.timing->detail = timing::Detail::time;
  });
  read(timing::kRecordingsVariable,
       [&](Text text) { settings.timing = {.detail = timing::Detail::time, .recordings = fs::absolute(text)}; });
  read(kProfileRepeatedVariable, [&](Text text) {
    if (parse_switch(text) && settings.timing) settings.timing->repeated = true;
  });
  read(kBlocksVariable, [&](Text text) { settings.blocks = parse_number(text, isa::kMaxBlocks, "a whole number"); });
  read(kReadBackVariable, [&](Text text) { settings.read_back_file = fs::absolute(text); });
  return settings;
}

}  // namespace ascsim::runtime
