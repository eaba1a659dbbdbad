#include "sim/findings/finding_set.h"

namespace ascsim::findings {

size_t FindingSet::add(Finding finding, size_t settled) {
  const Location& own = finding.location;
  const Location& other =
      finding.notes.empty() || finding.notes[0].location.file.empty() ? own : finding.notes[0].location;
  // With no line to tell findings apart, their kernels do.
  Key key(finding.rule, finding.severity, own.line, other.line, own.file.empty() ? finding.kernel : own.file,
          other.file);
  const auto [entry, is_new] = indices_.try_emplace(std::move(key), findings_.size());
  const size_t index = entry->second;
  if (is_new) {
    findings_.push_back(std::move(finding));
    return index;
  }
  Finding& kept = findings_[index];
  const uint64_t count = kept.count + finding.count;
  if (index >= settled && finding.order < kept.order) kept = std::move(finding);
  kept.count = count;
  return index;
}

}  // namespace ascsim::findings
