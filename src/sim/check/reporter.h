// Findings of one block. A repeat is only counted, so a mistake in an inner loop costs little.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "ascsim/isa/listener.h"
#include "sim/findings/findings.h"

namespace ascsim::check {

using findings::Severity;
using isa::Rule;
using isa::Site;

struct Message {
  std::string text;
  std::vector<findings::Note> notes = {};
};

inline bool same(Site a, Site b) { return a.line == b.line && a.file == b.file; }

// Copies field by field. The record was just written so, and the host stalls on a load that spans two recent stores.
inline void assign(Site& to, const Site& from) {
  to.file = from.file;
  to.line = from.line;
}

class Reporter {
 public:
  Reporter(const isa::Kernel& kernel, const isa::CoreState& core) : kernel_(kernel), core_(core) {}
  ~Reporter();
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;

  // `describe` returns a Message, and runs only the first time. `other` is the line that the finding conflicts with.
  template <typename Describe>
  [[gnu::cold, gnu::noinline]] void add(Rule rule, Severity severity, Site site, Site other, Describe&& describe) {
    for (Entry& entry : entries_) {
      if (entry.finding.rule == rule && entry.finding.severity == severity && same(entry.site, site) &&
          same(entry.other, other)) {
        ++entry.finding.count;
        return;
      }
    }
    keep(rule, severity, site, other, describe());
  }
  template <typename Describe>
  void error(Rule rule, Site site, Describe&& describe) {
    add(rule, Severity::error, site, Site::unknown(), describe);
  }
  template <typename Describe>
  void warning(Rule rule, Site site, Describe&& describe) {
    add(rule, Severity::warning, site, Site::unknown(), describe);
  }

  const isa::Kernel& kernel() const { return kernel_; }
  findings::Finding finding_of(Rule rule, Severity severity, Site site, Message message) const;

 private:
  struct Entry {
    Site site, other;
    findings::Finding finding;
  };
  void keep(Rule rule, Severity severity, Site site, Site other, Message message);

  const isa::Kernel& kernel_;
  const isa::CoreState& core_;
  std::vector<Entry> entries_;
};

}  // namespace ascsim::check
