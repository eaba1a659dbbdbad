// A line of results, as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "base/json/value.h"
#include "sim/findings/results.h"

namespace ascsim::batch {

using Json = nlohmann::ordered_json;

inline constexpr size_t kLongestOutput = 8192;

Json blank_result();
void conclude(Json& result, const char* verdict, const std::string& message);
// `output` is the compiler's. If the compiler itself is at fault, the result is unjudged.
void fail_build(Json& result, const std::string& output);

// The value of the key "findings".
Json listed(std::vector<findings::Finding> all);
std::string headline(const findings::Finding& finding);

// Why a run failed. An error finding is the likely cause of a wrong result, so it ranks before it.
struct Fault {
  int rank;
  const char* verdict;
  const findings::Finding* finding;
};
Fault crash_of(const findings::Finding& crash);
Fault fault_in(const findings::Results& results);

// A request too vast to be granted never shows in the keeper's count.
bool ran_out_of_memory(std::string_view text);
// A test's messages name its --timeout.
std::string with_our_option(std::string text);

}  // namespace ascsim::batch
