#include "tools/batch/results.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "base/installation.h"
#include "tools/batch/judge.h"
#include "tools/batch/line.h"
#include "tools/batch/verdict.h"

namespace ascsim::batch {
namespace {

constexpr int kResultsFormat = 1;
constexpr std::string_view kStartOfLine = R"({"format":1,"name":)";
constexpr int kDeepestLine = 16;

// As it reads back from the file, where bytes that are not UTF-8 have been replaced.
std::string as_written(const std::string& text) { return Json::parse(dump(Json(text))); }

Json parse(std::string_view line) {
  return Json::parse(
      line, [](int depth, Json::parse_event_t, Json&) { return depth <= kDeepestLine; }, false);
}

// What a write that was cut short leaves: the start of a line or, after a loss of power, zeros.
bool is_unfinished(std::string_view line) {
  line = line.substr(0, line.find('\0'));
  return line.starts_with(kStartOfLine) || kStartOfLine.starts_with(line);
}

}  // namespace

ResultsFile::ResultsFile(const fs::path& path) {
  build_identity();  // Now, in case ascsim is replaced while the batch runs.
  if (path.empty()) return;
  const jobs::Journal& file = file_.emplace(path);
  if (!fs::is_regular_file(path)) return;
  if (!file.lock()) {
    throw Error(fmt::format("another batch is writing {}; wait for it, or name another file", path.string()));
  }
  read(path);
}

void ResultsFile::read(const fs::path& path) {
  std::ifstream lines(path, std::ios::binary);
  uint64_t bytes = 0, number = 0;
  for (std::string line; std::getline(lines, line); bytes += line.size() + 1) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string::npos || note(line)) continue;
    if (lines.eof() && is_unfinished(line) && file_) return file_->truncate(bytes);
    throw Error(fmt::format("{}:{}: this is no result of ascsim batch in format {}; name another file{}", path.string(),
                            number, kResultsFormat, by_name_.empty() ? "" : ", or remove the line"));
  }
}

// False if it is no result.
bool ResultsFile::note(std::string_view text) {
  try {
    const Json json = parse(text), &limits = json.at("limits");
    if (json.at("format") != kResultsFormat) return false;
    const Line line = {{json.at("name"), json.at("verdict"), json.at("message")},
                       json.at("digest"),
                       {limits.at("seconds"), limits.at("memory_bytes")},
                       limits.value("case_seconds", 0.0),
                       json.value("build", "") == build_identity()};
    by_name_[line.result.name] = by_project_[json.at("project")] = line;
    return true;
  } catch (const Json::exception&) {
    return false;
  }
}

// A folder may be spelt in another way the next time.
const ResultsFile::Line* ResultsFile::last_for(const Candidate& candidate, const std::string& digest) const {
  const auto named = by_name_.find(as_written(candidate.name));
  const auto placed = by_project_.find(as_written(candidate.project.folder));
  const Line* const line = named == by_name_.end() ? nullptr : &named->second;
  if (candidate.named || placed == by_project_.end()) return line;
  return placed->second.digest == digest || line == nullptr ? &placed->second : line;
}

std::optional<Result> ResultsFile::standing(const Candidate& candidate, const std::string& digest) const {
  const Line* const line = last_for(candidate, digest);
  if (line == nullptr || line->digest != digest || !line->by_this_build) return std::nullopt;
  const std::string& verdict = line->result.verdict;
  const double case_seconds = candidate.project.timeout_seconds;
  const bool more_time =
      candidate.limits.seconds > line->limits.seconds ||
      (case_seconds != line->case_seconds && (case_seconds == 0 || case_seconds > line->case_seconds));
  const bool more_memory = candidate.limits.memory_bytes > line->limits.memory_bytes;
  const bool again = verdict == verdict::kUnjudged || (verdict == verdict::kTimeout && more_time) ||
                     (verdict == verdict::kOutOfMemory && more_memory);
  return again ? std::nullopt : std::optional(line->result);
}

bool ResultsFile::has_changed(const Candidate& candidate, const std::string& digest) const {
  const Line* const line = last_for(candidate, digest);
  return line != nullptr && line->digest != digest;
}

bool ResultsFile::is_outdated(const Candidate& candidate, const std::string& digest) const {
  const Line* const line = last_for(candidate, digest);
  return line != nullptr && line->digest == digest && !line->by_this_build;
}

Result ResultsFile::add(const Candidate& candidate, const std::string& digest, std::string_view judgement) {
  Json line = {{"format", kResultsFormat}, {"name", candidate.name}};
  const Json parsed = parse(judgement);
  line.update(parsed.contains("verdict") ? parsed : parse(unjudged("its result could not be read")));
  line["project"] = candidate.project.folder.string();
  line["limits"] = {{"seconds", candidate.limits.seconds}, {"memory_bytes", candidate.limits.memory_bytes}};
  if (candidate.project.timeout_seconds > 0) line["limits"]["case_seconds"] = candidate.project.timeout_seconds;
  line["digest"] = digest;
  line["build"] = build_identity();

  Result result = {candidate.name, line["verdict"], line["message"]};
  const Line* const last = last_for(candidate, digest);
  if (result.verdict == verdict::kUnjudged && last != nullptr && last->digest == digest && last->by_this_build &&
      last->result.verdict == result.verdict) {
    return result;
  }
  if (file_) {
    file_->append(dump(line));
    file_->sync();
  } else if (std::puts(dump(line).c_str()) < 0 || std::fflush(stdout) != 0) {
    throw MachineFault(fmt::format("cannot write the output: {}", std::strerror(errno)));
  }
  return result;
}

}  // namespace ascsim::batch
