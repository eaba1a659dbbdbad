// How far a long command has come, on standard error.
#pragma once

#include <chrono>

#include "sim/findings/text.h"

namespace ascsim::cli {

// On a terminal, one line that is rewritten. In a log, a line every few seconds.
class ProgressLine {
 public:
  ~ProgressLine() { clear(); }

  void clear() const {
    if (terminal_) findings::print_to_stderr("\r\x1b[K");
  }

  void show(const std::string& text) {
    constexpr size_t kWidth = 78;
    const auto now = std::chrono::steady_clock::now();
    if (terminal_) {
      findings::print_to_stderr("\r\x1b[K" + printable(text.substr(0, kWidth)) + '\r');
    } else if (now - last_ > std::chrono::seconds(10)) {
      findings::print_to_stderr(printable(text) + '\n');
      last_ = now;
    }
  }

 private:
  bool terminal_ = findings::style_of_stderr().excerpts;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace ascsim::cli
