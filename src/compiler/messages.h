// The host compiler's messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascsim::compiler {

struct Diagnostic {
  std::string file;
  int line = 0;
  std::string text;
};

// The lines of the form FILE:LINE[:COLUMN]: [fatal ]error: TEXT.
std::vector<Diagnostic> errors_in(std::string_view output);

// If the first error is an API that we lack, or a static_assert in our headers, one line for each, at the user's call.
// Otherwise the output itself.
std::string condensed(const std::string& output);

}  // namespace ascsim::compiler
