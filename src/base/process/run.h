// Child processes, with limits. No shell is involved, so arguments stay text.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ascsim::process {

using Environment = std::map<std::string, std::string>;

struct Process {
  std::vector<std::string> arguments;    // The first is the program; without a slash it is looked up in PATH.
  Environment environment = {};          // Added to ours.
  std::filesystem::path directory = {};  // Empty: ours.
  bool capture = false;                  // Standard output and error go to Exit::output, and input is empty.
  double timeout_seconds = 0;            // Then it is killed with its descendants; 0 is no limit.
  uint64_t memory_bytes = 0;             // Of its data segments; 0 is no limit.
};

struct Exit {
  int status = 0;  // 128 + signal, if a signal ended it.
  int signal = 0;
  bool timed_out = false;
  std::string output;  // At most kMaxOutputBytes.

  bool ok() const { return status == 0; }
};
inline constexpr uint64_t kMaxOutputBytes = 16 << 20;

// Thread-safe. Throws Error if the program cannot be started. The child dies with this process.
Exit run(const Process& process);

// Empty if there is no such executable. `search_path` is by default our PATH.
std::filesystem::path find_program(const std::string& name, const std::string& search_path = {});

// Those that this process may run on.
size_t usable_processors();

// Empty if unset.
std::string environment_variable(const char* name);

// Of those that have not been waited for, in no order; none if the process is gone.
std::vector<pid_t> descendants_of(pid_t root);

}  // namespace ascsim::process
