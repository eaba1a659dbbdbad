// The command line of the vendor's profilers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ascsim::cli::msprof {

enum class Mode : uint8_t { application, op, simulator };

struct Invocation {
  Mode mode = Mode::application;
  std::vector<std::string> command;
  std::string output = ".", soc;
  bool exports = false;  // Asks to process an earlier capture.
  // For one operator.
  std::vector<std::string> kernel_prefixes;
  uint32_t launch_count = 1, launches_to_skip = 0;
  std::vector<uint32_t> cores;

  void set(const std::string& name, const std::string& value);
  bool wants(const std::string& kernel) const;
};

// Throws Error, naming the option.
Invocation parse(Mode mode, const std::vector<std::string>& arguments);

}  // namespace ascsim::cli::msprof
