#include "sim/findings/results.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/json/value.h"
#include "base/process/environment.h"
#include "sim/findings/finding_set.h"
#include "sim/findings/text.h"

namespace ascsim::findings {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1, kDeepestRecord = 8, kNoVerdictStatus = 2;

const char* verdict(bool passed) { return passed ? "pass" : "fail"; }

void put_message(Json& json, const Location& location, const std::string& message) {
  json["file"] = location.file;
  json["line"] = location.line;
  json["message"] = message;
}

Json encode(const Finding& finding) {
  Json json;
  json["rule"] = isa::name_of(finding.rule);
  json["severity"] = name_of(finding.severity);
  put_message(json, finding.location, finding.message);
  json["kernel"] = finding.kernel;
  json["core"] = finding.core;
  json["count"] = finding.count;
  Json& notes = json["notes"] = Json::array();
  for (const Note& note : finding.notes) {
    put_message(notes.emplace_back(), note.location.file.empty() ? finding.location : note.location, note.message);
  }
  return json;
}

Json encode(const LaunchResult& launch) {
  Json json;
  json["kernel"] = launch.kernel;
  json["blocks"] = launch.blocks;
  json["completed"] = launch.completed;
  if (launch.predicted_us) json["predicted_us"] = *launch.predicted_us;
  if (launch.first_us) json["first_us"] = *launch.first_us;
  return json;
}

Json encode(const Case& test_case) {
  Json json;
  json["shapes"] = test_case.shapes;
  json["dtype"] = test_case.dtype;
  json["verdict"] = verdict(test_case.passed);
  if (!test_case.message.empty()) json["message"] = test_case.message;
  return json;
}

Json encode(const Configuration& configuration) {
  Json json;
  json["values"] = configuration.values;
  json["predicted_us"] = configuration.predicted_us;
  return json;
}

template <typename Item>
Json encode(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(encode(item));
  return list;
}

std::string text_at(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

Location decode_location(const Json& json) { return {text_at(json, "file"), json.at("line").get<int>()}; }

Finding decode_finding(const Json& json) {
  std::vector<Note> notes;
  for (const Json& note : json.at("notes")) notes.push_back({decode_location(note), text_at(note, "message")});
  return {.rule = rule_named(text_at(json, "rule")),
          .severity = text_at(json, "severity") == name_of(Severity::error) ? Severity::error : Severity::warning,
          .location = decode_location(json),
          .message = text_at(json, "message"),
          .notes = std::move(notes),
          .kernel = text_at(json, "kernel"),
          .core = text_at(json, "core"),
          .count = json.at("count").get<uint64_t>()};
}

LaunchResult decode_launch(const Json& json) {
  LaunchResult launch{text_at(json, "kernel"), json.at("blocks").get<uint64_t>(), json.at("completed").get<bool>()};
  if (json.contains("predicted_us")) launch.predicted_us = json["predicted_us"].get<double>();
  if (json.contains("first_us")) launch.first_us = json["first_us"].get<double>();
  return launch;
}

template <typename Item>
void append(const char* kind, const Item* items, size_t count) {
  const std::string path = process::variable(kResultsVariable);
  if (path.empty() || count == 0) return;
  // The newline comes first, so that an unfinished line cannot swallow this one.
  std::string lines;
  for (size_t i = 0; i < count; ++i) {
    lines += fmt::format("\n{{\"format\":{},\"{}\":{}}}", kFormat, kind, dump(encode(items[i])));
  }
  static std::atomic_flag warned;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file.get() >= 0 && file.write(lines)) return;
  // Whoever reads the file would take the silence for a pass.
  const bool is_shortage = errno == ENOSPC || errno == EDQUOT || errno == EMFILE || errno == ENFILE;
  const bool is_fatal = is_shortage && std::is_same_v<Item, Finding>;
  const std::string message = fmt::format("cannot write {} '{}': {}", kResultsVariable, path, strerror(errno));
  if (is_fatal || !warned.test_and_set()) print_problem(is_fatal ? Severity::error : Severity::warning, message);
  if (is_fatal) _exit(kNoVerdictStatus);
}

}  // namespace

bool Results::passed() const {
  return !failed && (!cases || std::ranges::all_of(*cases, &Case::passed)) &&
         std::ranges::none_of(findings, &Finding::is_error);
}

void Results::merge(const Results& other) {
  FindingSet set;
  for (Finding& finding : findings) set.add(std::move(finding));
  for (const Finding& finding : other.findings) set.add(finding, set.findings().size());
  findings = set.findings();
  launches.insert(launches.end(), other.launches.begin(), other.launches.end());
  failed |= other.failed;
}

void append_results(const std::vector<Finding>& findings) { append("finding", findings.data(), findings.size()); }

void append_results(const LaunchResult& launch) { append("launch", &launch, 1); }

Results read_results(const std::string& path) {
  Results results;
  FindingSet set;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    // An object copies its members as it grows, recursively, so what no record has is dropped.
    const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= kDeepestRecord; };
    const Json record = Json::parse(line, is_shallow, false);
    if (!record.is_object()) continue;
    try {
      if (record.at("format").get<int>() != kFormat) throw Error("another version of ascsim wrote it");
      if (record.contains("finding")) set.add(decode_finding(record["finding"]));
      if (record.contains("launch")) results.launches.push_back(decode_launch(record["launch"]));
    } catch (const std::exception& error) {
      throw Error(fmt::format("cannot read the results in '{}': {}", path, error.what()));
    }
  }
  results.findings = set.findings();
  return results;
}

Json to_document(const Results& results) {
  Json document;
  document["format"] = kFormat;
  document["verdict"] = verdict(results.passed());
  document["findings"] = encode(results.findings);
  document["launches"] = encode(results.launches);
  if (results.cases) document["cases"] = encode(*results.cases);
  if (results.baseline) document["baseline"] = encode(*results.baseline);
  if (results.best) document["best"] = encode(*results.best);
  return document;
}

void write_document(const std::string& path, const Json& document) { write_file(path, dump(document, 2) + '\n'); }

void write_document(const std::string& path, const Results& results) { write_document(path, to_document(results)); }

Results read_document(const std::string& path) {
  const Json document = Json::parse(read_file(path));
  Results results;
  for (const Json& finding : document.at("findings")) results.findings.push_back(decode_finding(finding));
  for (const Json& launch : document.at("launches")) results.launches.push_back(decode_launch(launch));
  return results;
}

}  // namespace ascsim::findings
