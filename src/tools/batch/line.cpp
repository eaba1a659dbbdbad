#include "tools/batch/line.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/installation.h"
#include "base/text.h"
#include "compiler/messages.h"
#include "compiler/toolchain.h"
#include "tools/batch/verdict.h"
#include "tools/test/runner.h"

namespace ascsim::batch {
namespace {

using namespace verdict;

constexpr size_t kMostFindings = 20, kLongestMessage = 1000;

// Lines from debug information are relative to the current folder, and results are read elsewhere.
std::string absolute(const std::string& file) {
  return file.empty() ? file : fs::absolute(file).lexically_normal().string();
}

std::string at_place(const std::string& file, int line, const std::string& text) {
  return file.empty() ? text : fmt::format("{}:{}: {}", absolute(file), line, text);
}

}  // namespace

Json blank_result() {
  return {{"verdict", kUnjudged},    {"built", false}, {"correct", false},
          {"predicted_us", nullptr}, {"message", ""},  {"findings", Json::array()}};
}

void conclude(Json& result, const char* verdict, const std::string& message) {
  result["verdict"] = verdict;
  result["message"] = message.substr(0, kLongestMessage);
}

void fail_build(Json& result, const std::string& output) {
  const std::vector<compiler::Diagnostic> errors = compiler::errors_in(output);
  conclude(
      result, errors.empty() && ran_out_of_memory(output) ? kOutOfMemory : kBuildFailure,
      errors.empty() ? output.substr(0, output.find('\n')) : at_place(errors[0].file, errors[0].line, errors[0].text));
  result["built"] = false;
  result["output"] = output.substr(0, kLongestOutput);
  try {
    if (errors.empty() || is_ours(errors[0].file)) compiler::prove_toolchain();
  } catch (const std::runtime_error& fault) {
    conclude(result, kUnjudged, fault.what());
  }
}

Json listed(std::vector<findings::Finding> all) {
  std::ranges::stable_sort(all, std::greater(), &findings::Finding::severity);
  all.resize(std::min(all.size(), kMostFindings));
  for (findings::Finding& finding : all) {
    finding.location.file = absolute(finding.location.file);
    finding.message.resize(std::min(finding.message.size(), kLongestMessage));
    for (findings::Note& note : finding.notes) {
      note.location.file = absolute(note.location.file);
      note.message = with_our_option(note.message.substr(0, kLongestMessage));
    }
  }
  findings::Results results;
  results.findings = std::move(all);
  return findings::to_document(results)["findings"];
}

std::string headline(const findings::Finding& finding) {
  return at_place(finding.location.file, finding.location.line,
                  fmt::format("{} [{}]", finding.message, isa::name_of(finding.rule)));
}

Fault crash_of(const findings::Finding& crash) {
  std::string text = crash.message;
  for (const findings::Note& note : crash.notes) text += note.message;
  return {0, ran_out_of_memory(text) ? kOutOfMemory : kCrash, &crash};
}

Fault fault_in(const findings::Results& results) {
  if (const findings::Finding* const crash = test::first_error(results, isa::Rule::crash)) return crash_of(*crash);
  if (const findings::Finding* const timeout = test::first_error(results, isa::Rule::timeout))
    return {1, kTimeout, timeout};
  if (const findings::Finding* const error = test::first_error(results)) return {2, kErrorFinding, error};
  return {3, kWrongResult, nullptr};
}

bool ran_out_of_memory(std::string_view text) {
  return contains_any(text,
                      {"std::bad_alloc", "out of memory", "bytes of device memory", "memory exhausted", "MemoryError"});
}

std::string with_our_option(std::string text) {
  const size_t at = text.find(" --timeout");
  return at == std::string::npos ? text : text.insert(at + 3, "case-");
}

}  // namespace ascsim::batch
