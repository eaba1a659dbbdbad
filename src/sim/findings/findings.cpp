#include "sim/findings/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "sim/findings/finding_set.h"
#include "sim/findings/kernel_output.h"
#include "sim/findings/results.h"
#include "sim/findings/text.h"

namespace ascsim::findings {
namespace {

struct Counts {
  uint64_t printed = 0, flushed = 0, described = 0;
};

struct Ledger {
  FindingSet set;
  std::vector<Counts> counts;  // For each finding that has been printed.
  bool changed = false;        // Since the last flush.
};

struct Report {
  std::mutex mutex;
  std::bitset<isa::kRules> allowed;
  bool strict = false;
  Ledger ledger;
  int withholdings = 0;
};

// Never destroyed: it is needed until the process ends.
Report& the_report() {
  static Report& report = *new Report;
  return report;
}

// Indices in an order that does not depend on which thread reported first.
std::vector<size_t> in_order(const std::vector<Finding>& findings) {
  std::vector<size_t> indices(findings.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto rank = [&](size_t index) {
    const Finding& finding = findings[index];
    return std::tie(finding.order, finding.location.line, finding.location.file, finding.rule, finding.message);
  };
  std::sort(indices.begin(), indices.end(), [&](size_t a, size_t b) { return rank(a) < rank(b); });
  return indices;
}

void flush(Ledger& ledger) {
  print_kernel_output();
  if (!std::exchange(ledger.changed, false)) return;
  const std::vector<Finding>& findings = ledger.set.findings();
  ledger.counts.resize(findings.size());
  std::string text;
  std::vector<Finding> increments;
  for (const size_t index : in_order(findings)) {
    const Finding& finding = findings[index];
    Counts& counts = ledger.counts[index];
    if (counts.flushed == finding.count) continue;
    if (counts.printed == 0) {
      text += format_finding(finding, style_of_stderr());
      counts.printed = finding.count;
    }
    increments.emplace_back(finding).count -= counts.flushed;
    counts.flushed = finding.count;
  }
  append_results(increments);
  print_to_stderr(text);
}

}  // namespace

Finding finding_of(isa::Rule rule, Location location, std::string_view text, Severity severity) {
  Finding finding = {rule, severity, std::move(location)};
  for (std::string& line : split(text, '\n')) {
    finding.message.empty() ? void(finding.message = std::move(line)) : finding.notes.push_back({{}, std::move(line)});
  }
  return finding;
}

Finding modified_input(std::string_view culprit, std::string_view input, uint64_t offset) {
  return finding_of(
      isa::Rule::input_modified, {},
      fmt::format("{} writes to the input {}, at offset {}, and the caller may still need its values\n"
                  "keep scratch values in the workspace; an operator that works in place has an output of that name",
                  culprit, input, offset));
}

void add(Finding finding) {
  Report& report = the_report();
  const std::lock_guard lock(report.mutex);
  if (report.strict) finding.severity = Severity::error;
  if (report.allowed[static_cast<int>(finding.rule)]) finding.severity = Severity::warning;
  report.ledger.set.add(std::move(finding), report.ledger.counts.size());
  report.ledger.changed = true;
}

void set_policy(const std::vector<isa::Rule>& allowed, bool strict) {
  Report& report = the_report();
  const std::lock_guard lock(report.mutex);
  report.allowed.reset();
  for (const isa::Rule rule : allowed) report.allowed.set(static_cast<int>(rule));
  report.strict = strict;
}

isa::Rule rule_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (int rule = 0; rule < isa::kRules; ++rule) {
    if (names.emplace_back(isa::name_of(static_cast<isa::Rule>(rule))) == name) return static_cast<isa::Rule>(rule);
  }
  throw Error(fmt::format("unknown rule '{}'; the rules are {}", name, fmt::join(names, ", ")));
}

void flush() {
  const std::lock_guard lock(the_report().mutex);
  if (the_report().withholdings == 0) flush(the_report().ledger);
}

Withholding::Withholding() {
  const std::lock_guard lock(the_report().mutex);
  ++the_report().withholdings;
}

Withholding::~Withholding() {
  const std::lock_guard lock(the_report().mutex);
  --the_report().withholdings;
}

void finish() {
  const std::lock_guard lock(the_report().mutex);
  Ledger& ledger = the_report().ledger;
  flush(ledger);
  for (const size_t index : in_order(ledger.set.findings())) {
    const Finding& finding = ledger.set.findings()[index];
    if (std::exchange(ledger.counts[index].printed, finding.count) != finding.count) {
      print_to_stderr(format_total(finding, style_of_stderr()));
    }
  }
}

std::string describe_new_errors() {
  const std::lock_guard lock(the_report().mutex);
  Ledger& ledger = the_report().ledger;
  std::string text;
  for (size_t i = 0; i < ledger.counts.size(); ++i) {
    const Finding& finding = ledger.set.findings()[i];
    const bool is_new = std::exchange(ledger.counts[i].described, finding.count) != finding.count;
    if (is_new && finding.is_error()) text += format_finding(finding, {});
  }
  return text;
}

bool has_errors() {
  const std::lock_guard lock(the_report().mutex);
  return std::ranges::any_of(the_report().ledger.set.findings(), &Finding::is_error);
}

uint64_t count_of(isa::Rule rule) {
  const std::lock_guard lock(the_report().mutex);
  uint64_t count = 0;
  for (const Finding& finding : the_report().ledger.set.findings()) count += finding.rule == rule ? finding.count : 0;
  return count;
}

std::vector<Finding> take_all() {
  const std::lock_guard lock(the_report().mutex);
  const Ledger ledger = std::exchange(the_report().ledger, {});
  std::vector<Finding> findings;
  for (const size_t index : in_order(ledger.set.findings())) findings.push_back(ledger.set.findings()[index]);
  return findings;
}

}  // namespace ascsim::findings
