// msopst's test case files.
#pragma once

#include "tools/test/runner.h"

namespace ascsim::test {

struct CaseFile {
  // An entry gives one case for each choice of its formats, types, shapes, distributions and ranges.
  std::vector<std::pair<op::Operator*, TestCase>> cases;
  std::vector<std::string> notes;  // What the file asks for and does not get.
};

// Takes the entries with these names, or all. Throws Error, with the position.
CaseFile read_case_file(const fs::path& path, const op::Project& project, const std::vector<std::string>& names);

// The `op` of its first entry. Throws Error.
std::string first_operator_in(const fs::path& path);

}  // namespace ascsim::test
