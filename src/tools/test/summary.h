// A test's report as text, as JSON and as JUnit XML.
#pragma once

#include "tools/test/tester.h"

namespace ascsim::test {

// The words that repeat a case when the case's own arguments follow: `ascsim test PROJECT --ref REF`.
using Command = std::vector<std::string>;

// "8,2048 float16", after the case's name and before its remark, if it has them.
std::string case_label(const op::Operator& op, const TestCase& test_case);

// Failures, warnings and notes, in the compilers' form. `verbose` adds every case and what it printed.
std::string format_details(const TestReport& report, const Command& command, bool verbose);
// A line for each dtype, one for the tiling keys, and the verdict.
std::string format_summary(const TestReport& report);

// Both throw Error if the file cannot be written.
void write_json(const std::string& path, const TestReport& report, const Command& command);
void write_junit(const std::string& path, const TestReport& report, const Command& command);

}  // namespace ascsim::test
