// Findings, with equal ones merged.
#pragma once

#include <map>
#include <tuple>

#include "sim/findings/findings.h"

namespace ascsim::findings {

class FindingSet {
 public:
  // Returns its index in findings(). The first `settled` findings keep their text.
  size_t add(Finding finding, size_t settled = 0);

  const std::vector<Finding>& findings() const { return findings_; }

 private:
  using Key = std::tuple<isa::Rule, Severity, int, int, std::string, std::string>;

  std::vector<Finding> findings_;
  std::map<Key, size_t> indices_;
};

}  // namespace ascsim::findings
