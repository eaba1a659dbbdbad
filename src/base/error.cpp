#include "base/error.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "base/files.h"
#include "base/text.h"

namespace ascsim {
namespace {

// Below it, a limit on the size of files is the machine's. A batch sets none that is lower.
constexpr rlim_t kRoomyFileBytes = 1 << 30;

rlim_t limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

bool reports_machine_fault(std::string_view line) {
  // The source's own words: a quoted line, or a message that it asked for.
  if (contains_any(line, {" | ", "#error", "static assertion", "static_assert", "warning: "})) return false;
  if (contains_any(line,
                   {"No space left on device", "Disk quota exceeded", "Read-only file system", "Input/output error",
                    "Stale file handle", "Too many open files", "Resource temporarily unavailable"})) {
    return true;
  }
  // How g++, collect2, clang and run_isolated() tell of a child that was killed or could not be started.
  if (contains_any(line, {"Killed signal terminated", "Terminated signal terminated", "Hangup signal terminated",
                          "Interrupt signal terminated", "[Killed]", "[Terminated]", "[Hangup]", "[Interrupt]",
                          "command: Killed", "command: Terminated", "command: Hangup", "command: Interrupt",
                          "was killed, most likely", "died: Terminated", "died: Hangup", "died: Interrupt",
                          "fatal error: cannot execute"})) {
    return true;
  }
  if (contains_any(line, {"File size limit exceeded", "File too large"}))
    return limit_on(RLIMIT_FSIZE) < kRoomyFileBytes;
  return contains_any(line, {"Cannot allocate memory", "out of memory", "memory exhausted", "std::bad_alloc",
                             "failed to map segment"}) &&
         std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA)) != RLIM_INFINITY;
}

}  // namespace

std::string machine_fault_in(std::string_view messages) {
  const std::vector<std::string> lines = split(messages, '\n');
  const auto line = std::ranges::find_if(lines, reports_machine_fault);
  return line == lines.end() ? "" : *line;
}

bool is_from_outside(int signal) {
  return signal == SIGKILL || signal == SIGTERM || signal == SIGHUP || signal == SIGINT ||
         (signal == SIGXFSZ && limit_on(RLIMIT_FSIZE) < kRoomyFileBytes);
}

}  // namespace ascsim
