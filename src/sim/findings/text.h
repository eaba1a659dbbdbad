// Findings as text, in the compilers' form.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "sim/findings/findings.h"

namespace ascsim::findings {

struct Style {
  bool colour = false;
  bool excerpts = false;  // Shows the source line under each location.
};

// Plain unless standard error is a terminal. NO_COLOR and TERM=dumb turn the colour off.
Style style_of_stderr();

// "warning" or "error"
const char* name_of(Severity severity);

// Whole lines: the finding, its notes, and where and how often it happened.
std::string format_finding(const Finding& finding, Style style);
// One note with the count of a finding that was printed earlier.
std::string format_total(const Finding& finding, Style style);

// After whatever the program has written to standard output.
void print_to_stderr(std::string_view text);
// "ascsim: error: MESSAGE", for what is no finding.
void print_problem(Severity severity, std::string_view message);

}  // namespace ascsim::findings
