#include "tools/test/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "sim/findings/text.h"

namespace ascsim::test {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr size_t kMostFailuresShown = 6, kMostGuessesShown = 2, kMostWritersShown = 3, kMostFieldsShown = 40,
                 kMostOutputLines = 10;

std::string command_for(const CaseResult& result, Command command) {
  command.insert(command.end(), result.arguments.begin(), result.arguments.end());
  return shell_command(command);
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string line(const findings::Location& location, std::string_view kind, std::string_view message) {
  const std::string place = location.file.empty() ? "ascsim"
                            : location.line == 0  ? location.file
                                                  : fmt::format("{}:{}", location.file, location.line);
  return printable(fmt::format("{}: {}: {}", place, kind, message)) + '\n';
}

std::string indented(std::string_view text, size_t most_lines = SIZE_MAX) {
  std::vector<std::string> lines = split_list(text, '\n');
  std::erase(lines, "");
  std::string result;
  for (size_t i = lines.size() - std::min(lines.size(), most_lines); i < lines.size(); ++i) {
    result += "  | " + printable(lines[i]) + '\n';
  }
  return result;
}

std::string format_outcome(const CaseResult& result, findings::Style style) {
  const CaseOutcome& outcome = result.outcome;
  const bool finite = result.test_case.is_finite();
  std::string text;
  bool explained = false;
  for (const findings::Finding& finding : outcome.results.findings) {
    text += findings::format_finding(finding, style);
    explained |= finding.is_error();
  }
  if ((outcome.verdict != Verdict::fail && outcome.verdict != Verdict::guessed) || (explained && !outcome.mismatch))
    return text;
  const findings::Location place = outcome.writers.empty() ? findings::Location() : outcome.writers[0].location;
  text += line(place, explained ? "note" : "error", outcome.message.substr(0, outcome.message.find('\n')));
  if (outcome.mismatch && finite && outcome.mismatch->expected.find('n') != std::string::npos) {
    text += line(place, "note", "if the inputs are outside the operator's domain, narrow them with --range");
  }
  if (outcome.mismatch && !outcome.mismatch->spread.empty()) text += line(place, "note", outcome.mismatch->spread);
  for (size_t i = 0; i < std::min(outcome.writers.size(), kMostWritersShown); ++i) {
    text += line(outcome.writers[i].location, "note", outcome.writers[i].message);
  }
  if (outcome.writers.size() > 1)
    text += line(outcome.writers[0].location, "note", fmt::format("{} cores wrote it in all", outcome.writers.size()));
  if (!outcome.origin.empty()) text += "  how it was made, from the last step back:\n";
  for (const findings::Note& step : outcome.origin) text += line(step.location, "note", step.message);
  return text;
}

std::string format_tiling(const Failure& failure) {
  const Plan& plan = failure.smallest.outcome.plan;
  if (!plan.ok()) return "";
  std::string text = fmt::format("{}, key {}", counted(plan.tiling.blocks, "block"), plan.tiling.key);
  for (size_t i = 0; i < std::min(failure.tiling.size(), kMostFieldsShown); ++i) {
    text += fmt::format(", {}={}", failure.tiling[i].name, failure.tiling[i].value);
  }
  return "  tiling: " + printable(text) + (failure.tiling.size() > kMostFieldsShown ? ", ...\n" : "\n");
}

std::string format_failure(const Failure& failure, const Command& command) {
  const CaseResult& result = failure.smallest;
  const std::string others =
      failure.cases > 1 ? fmt::format(" (the smallest of {} that fail in this way)", failure.cases) : "";
  const std::string output = indented(result.outcome.output, kMostOutputLines);
  return fmt::format("{} {}{}\n{}{}{}{}{}  repeat: {}\n\n", failure.doubt.empty() ? "FAILED" : "UNCERTAIN",
                     printable(case_label(*result.op, result.test_case)), others,
                     format_outcome(result, findings::style_of_stderr()), format_tiling(failure),
                     output.empty() ? "" : "  it printed:\n", output,
                     failure.doubt.empty() ? "" : "  a guess: " + printable(failure.doubt) + '\n',
                     printable(command_for(result, command)));
}

// Beside a certain failure, those that rest on a guess would only distract.
size_t failures_shown(const TestReport& report) {
  const size_t certain = std::ranges::count(report.failures, "", &Failure::doubt);
  return std::min(certain > 0 ? certain : report.failures.size(), certain > 0 ? kMostFailuresShown : kMostGuessesShown);
}

// Each warning once, with the first case that has it. Those of the failures that are shown are not repeated.
std::string format_warnings(const TestReport& report) {
  std::set<std::tuple<isa::Rule, std::string, int>> seen;
  const auto is_new = [&](const findings::Finding& finding) {
    return seen.emplace(finding.rule, finding.location.file, finding.location.line).second;
  };
  for (size_t i = 0; i < failures_shown(report); ++i) {
    std::ranges::for_each(report.failures[i].smallest.outcome.results.findings, is_new);
  }
  std::string text;
  for (const CaseResult& result : report.cases) {
    for (findings::Finding finding : result.outcome.results.findings) {
      if (finding.severity != findings::Severity::warning || result.outcome.verdict == Verdict::guessed ||
          !is_new(finding))
        continue;
      finding.notes.push_back({{}, "first in the case " + case_label(*result.op, result.test_case)});
      text += findings::format_finding(finding, findings::style_of_stderr());
    }
  }
  return text;
}

const char* name_of(Verdict verdict) {
  constexpr const char* kNames[] = {
      "passed",           "failed",  "refused by the operator", "refused by the reference",
      "misshapen",        "not run", "beyond the reference",    "too large",
      "failed on a guess"};
  return kNames[static_cast<int>(verdict)];
}

bool ran(const CaseResult& result) {
  return result.outcome.verdict == Verdict::pass || result.outcome.verdict == Verdict::fail;
}

std::string format_counts(const std::map<Verdict, size_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

findings::Case to_case(const CaseResult& result) {
  const op::Prototype& prototype = result.op->prototype();
  const op::Call& call = result.test_case.call;
  findings::Case entry = {{}, "", result.outcome.verdict == Verdict::pass};
  if (!entry.passed) entry.message = result.outcome.message;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    for (size_t j = 0; j < call.inputs[i].size(); ++j) {
      entry.shapes[op::tensor_name(prototype.inputs[i], j)] = call.inputs[i][j].shape;
      if (entry.dtype.empty()) entry.dtype = op::name_of(call.inputs[i][j].dtype);
    }
  }
  if (entry.dtype.empty()) entry.dtype = dtype_label(prototype, call);
  return entry;
}

std::string format_lines_not_run(const std::vector<findings::Location>& lines) {
  constexpr size_t kMostShown = 8;
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), kMostShown); ++i) {
    const bool same_file = i > 0 && lines[i].file == lines[i - 1].file;
    text += fmt::format("{}{}{}", i == 0 ? "" : ", ",
                        same_file ? "" : printable(fs::path(lines[i].file).filename().string()) + ":", lines[i].line);
  }
  return lines.empty() ? ""
                       : fmt::format("{} never ran: {}{}\n", counted(lines.size(), "line"), text,
                                     lines.size() > kMostShown ? "; --json has the rest" : "");
}

OrderedJson to_json(const CaseResult& result, const Command& command) {
  const findings::Case entry = to_case(result);
  OrderedJson json;
  json["shapes"] = entry.shapes;
  json["dtype"] = entry.dtype;
  if (ran(result)) json["verdict"] = entry.passed ? "pass" : "fail";
  json["operator"] = result.op->prototype().name;
  if (!result.test_case.remark.empty()) json["variation"] = result.test_case.remark;
  if (!result.test_case.name.empty()) json["name"] = result.test_case.name;
  if (entry.passed) return json;
  json["message"] = entry.message;
  json["command"] = command_for(result, command);
  return json;
}

OrderedJson to_json(const Failure& failure, const Command& command) {
  const CaseOutcome& outcome = failure.smallest.outcome;
  OrderedJson json = to_json(failure.smallest, command);
  json["cases"] = failure.cases;
  if (!failure.doubt.empty()) json["guess"] = failure.doubt;
  if (outcome.plan.ok()) {
    json["blocks"] = outcome.plan.tiling.blocks;
    json["tiling_key"] = outcome.plan.tiling.key;
  }
  for (const op::FieldValue& field : failure.tiling) json["tiling"][field.name] = field.value;
  for (const auto& [key, notes] : {std::pair{"writers", &outcome.writers}, {"origin", &outcome.origin}}) {
    for (const findings::Note& note : *notes)
      json[key].push_back({{"file", note.location.file}, {"line", note.location.line}, {"message", note.message}});
  }
  return json;
}

std::string xml(std::string_view text) {
  std::string escaped;
  for (const std::string& piece : split_list(text, '\n')) {
    if (!escaped.empty()) escaped += "&#10;";
    for (const char c : printable(piece)) {
      escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '"' ? "&quot;" : std::string(1, c);
    }
  }
  return escaped;
}

}  // namespace

std::string case_label(const op::Operator& op, const TestCase& test_case) {
  return fmt::format("{}{}[{}] {}{}{}", test_case.name, test_case.name.empty() ? "" : " ",
                     shape_label(op.prototype(), test_case.call), dtype_label(op.prototype(), test_case.call),
                     test_case.remark.empty() ? "" : ", ", test_case.remark);
}

std::string format_details(const TestReport& report, const Command& command, bool verbose) {
  std::string text;
  for (const CaseResult& result : report.cases) {
    // With one case, whoever asked for it wants to see what it prints.
    if (!verbose && (report.cases.size() > 1 || !report.failures.empty() || result.outcome.output.empty())) break;
    const std::string label = printable(case_label(*result.op, result.test_case));
    text += fmt::format("{}: {}\n{}{}", label, name_of(result.outcome.verdict), indented(result.outcome.message),
                        indented(result.outcome.output));
  }
  const size_t shown = failures_shown(report);
  for (size_t i = 0; i < shown; ++i) text += format_failure(report.failures[i], command);
  if (report.failures.size() > shown) {
    text +=
        line({}, "note", fmt::format("--json has {} of failing", counted(report.failures.size() - shown, "more way")));
  }
  text += format_warnings(report);
  for (const Verdict verdict : {Verdict::refused, Verdict::no_reference, Verdict::not_run}) {
    if (!report.gaps.empty() && verdict != Verdict::not_run) continue;  // The gap says it.
    const auto first =
        std::ranges::find(report.cases, verdict, [](const CaseResult& result) { return result.outcome.verdict; });
    if (first == report.cases.end()) continue;
    const std::string& message = first->outcome.message;
    const size_t end = std::min(message.find('\n'), message.size());
    text += line({}, "note",
                 fmt::format("{} {}; for {}, {}", counted(report.count(verdict), "case"), name_of(verdict),
                             case_label(*first->op, first->test_case), message.substr(0, end)));
    text += indented(message.substr(end), kMostOutputLines);
  }
  for (const std::string& note : report.notes) text += line({}, "note", note);
  for (const Gap& gap : report.gaps) {
    const size_t end = gap.message.find('\n'), advice = gap.message.rfind('\n');
    text += line({}, "error", gap.message.substr(0, end)) +
            indented(gap.message.substr(end, advice - end), kMostOutputLines) +
            line({}, "note", gap.message.substr(advice + 1));
  }
  if (report.gaps.empty() && !report.no_verdict().empty()) text += line({}, "error", report.no_verdict());
  return text;
}

std::string format_summary(const TestReport& report) {
  std::vector<std::pair<std::string, std::map<Verdict, size_t>>> groups;
  std::map<Verdict, size_t> total;
  size_t unchecked = 0;
  for (const CaseResult& result : report.cases) {
    const op::Prototype& prototype = result.op->prototype();
    const std::string title = fmt::format("{} on {}, {}", prototype.name, result.op->soc().name,
                                          dtype_label(prototype, result.test_case.call));
    auto group = std::ranges::find(groups, title, [](const auto& entry) { return entry.first; });
    if (group == groups.end()) group = groups.insert(group, {title, {}});
    ++group->second[result.outcome.verdict];
    ++total[result.outcome.verdict];
    unchecked += ran(result) && result.test_case.reference.text.empty() && !result.test_case.must_be_refused;
  }
  std::string text;
  for (const auto& [title, counts] : groups) text += fmt::format("{}: {}\n", printable(title), format_counts(counts));
  for (const auto& [name, keys] : report.keys) {
    std::vector<std::string> parts;
    parts.reserve(keys.size());
    for (const auto& [key, cases] : keys) {
      parts.push_back(
          fmt::format("key {} got {}", key, cases > 0 ? counted(cases, "case") : "none, its shapes being too large"));
    }
    text += fmt::format("{}, tiling {}\n", name, fmt::join(parts, ", "));
  }
  if (!report.failed()) text += format_lines_not_run(report.lines_not_run);
  return fmt::format(
      "{}{}: {}{}\n", text,
      report.failed()               ? "FAIL"
      : report.no_verdict().empty() ? "PASS"
                                    : "NO VERDICT",
      format_counts(total),
      unchecked == 0 ? "" : fmt::format("; the values of {} were not compared, for want of --ref", unchecked));
}

void write_json(const std::string& path, const TestReport& report, const Command& command) {
  findings::Results results;
  results.failed = report.failed() || !report.no_verdict().empty();
  for (const CaseResult& result : report.cases) results.merge(result.outcome.results);
  OrderedJson document = findings::to_document(results);
  document["cases"] = document["skipped"] = document["failures"] = OrderedJson::array();
  for (const CaseResult& result : report.cases)
    document[ran(result) ? "cases" : "skipped"].push_back(to_json(result, command));
  for (const Failure& failure : report.failures) document["failures"].push_back(to_json(failure, command));
  document["notes"] = report.notes;
  document["coverage"]["lines_not_run"] = OrderedJson::array();
  for (const auto& [file, line] : report.lines_not_run)
    document["coverage"]["lines_not_run"].push_back({{"file", file}, {"line", line}});
  OrderedJson& keys = document["coverage"]["tiling_keys"] = OrderedJson::object();
  for (const auto& [name, counts] : report.keys) {
    for (const auto& [key, cases] : counts)
      keys[(report.keys.size() > 1 ? name + ':' : "") + std::to_string(key)] = cases;
  }
  if (const std::string reason = report.no_verdict(); !reason.empty()) document["error"] = reason;
  findings::write_document(path, document);
}

void write_junit(const std::string& path, const TestReport& report, const Command& command) {
  std::string body;
  double seconds = 0;
  for (const CaseResult& result : report.cases) {
    const CaseOutcome& outcome = result.outcome;
    seconds += outcome.seconds;
    body +=
        fmt::format("    <testcase classname=\"{}.{}\" name=\"{}\" time=\"{:.3f}\">", xml(result.op->prototype().name),
                    xml(result.op->soc().name), xml(case_label(*result.op, result.test_case)), outcome.seconds);
    if (outcome.verdict == Verdict::fail) {
      body += fmt::format("<failure message=\"{}\">{}</failure>", xml(outcome.message),
                          xml(format_outcome(result, {}) + command_for(result, command)));
    } else if (!ran(result)) {
      body += fmt::format("<skipped message=\"{}\"/>", xml(outcome.message));
    }
    body += "</testcase>\n";
  }
  const std::string reason = report.no_verdict();
  const size_t errors = reason.empty() ? 0 : 1;
  if (errors > 0) body += fmt::format("    <testcase name=\"setup\"><error message=\"{}\"/></testcase>\n", xml(reason));
  const size_t failed = report.count(Verdict::fail);
  write_file(
      path,
      fmt::format(
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
          "  <testsuite name=\"ascsim\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3f}\">\n"
          "    <properties><property name=\"format\" value=\"1\"/></properties>\n{}  </testsuite>\n</testsuites>\n",
          report.cases.size() + errors, failed, errors, report.cases.size() - failed - report.count(Verdict::pass),
          seconds, body));
}

}  // namespace ascsim::test
