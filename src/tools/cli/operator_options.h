// The options of the commands that take an operator project.
#pragma once

#include "tools/cli/options.h"
#include "tools/test/request.h"

namespace ascsim::cli {

struct OperatorOptions {
  std::string op;
  std::vector<std::string> shapes, dtypes, attributes, ranges, values, absent, inputs;
  bool finite = false;
  std::string reference;
  double rtol = -1, atol = -1;  // Negative if not given.

  // --ref, --shape, --dtype, --attr, --range, --value, --absent, --inputs, --finite, --rtol, --atol, --op
  std::vector<Option> options(bool sweeps_symbols = true);

  test::CaseOptions case_options(const SharedOptions& shared) const;
};

op::BuildOptions project_options(const SharedOptions& shared);

}  // namespace ascsim::cli
