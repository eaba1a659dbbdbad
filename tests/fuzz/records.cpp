// What programs write for us to read: the compiler's output, results, profiles, logs and packages' archives.
#include <nlohmann/json.hpp>

#include "base/cache.h"
#include "compiler/messages.h"
#include "compiler/prelude.h"
#include "harness.h"
#include "project/package/contents.h"
#include "sim/findings/results.h"
#include "sim/findings/text.h"
#include "sim/timing/profile.h"
#include "tools/tune/log.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::fuzz {
namespace {

void try_compiler_output(const std::string& text) {
  for (const compiler::Diagnostic& error : compiler::errors_in(text)) {
    require(contains(text, error.file) && contains(text, error.text), "an error is a part of the output");
  }
  require(compiler::condensed(text).empty() == text.empty(), "a failed build says something");
  for (const std::string& file : compiler::parse_dependencies(text)) require(!file.empty(), "a dependency has a name");
  const std::string shown = printable(text);
  require(!contains(shown, "\033") && printable(shown) == shown, "text cannot drive a terminal", shown);
}

void try_results(const std::string& file) {
  accepts<std::runtime_error>(file, [&] {
    const findings::Results results = findings::read_results(file);
    for (const findings::Finding& finding : results.findings) findings::format_finding(finding, {});
    findings::to_document(results);
  });
  accepts<std::runtime_error>("profile", [&] { timing::read_profiles(file); });
}

void try_log(const std::string& file, std::string_view input) {
  if (const auto entry = tune::from_line(input)) {
    const std::string line = tune::to_line(entry->first, entry->second);
    const auto again = tune::from_line(line);
    require(again && tune::to_line(again->first, again->second) == line, "a trial reads back", line);
  }
  const tune::Values values = {{"n", "1"}};
  if (accepts<std::runtime_error>(file, [&] { tune::Log(file, "a", "b").add(values, {.times_us = {1}}); })) {
    require(tune::Log(file, "a", "b").find(values) != nullptr, "a damaged log takes further trials");
  } else {
    require(read_file(file) == input, "a file that is refused stays as it was");
  }
}

// An archive is CBOR, which mutations seldom keep whole, so the input is its JSON.
void try_archive(std::string_view input) {
  // The files that it names must lie in the fuzzer's folder.
  if (contains(input, "\"/") || contains(input, "..") || contains(input, "\\")) return;
  const auto contents = nlohmann::json::parse(input, nullptr, false);
  if (contents.is_discarded()) return;
  std::string archive;
  nlohmann::json::to_cbor(contents, archive);
  accepts<Error>("package", [&] { op::unpack(archive); });
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder())) remove_all(entry);
}

}  // namespace

void try_input(std::string_view input) {
  try_compiler_output(std::string(input));
  if (!contains(input, "{")) return;
  const std::string file = saved("records", input);
  try_results(file);
  try_log(file, input);
  if (contains(input, "layout")) try_archive(input);
}

}  // namespace ascsim::fuzz
