#include "tools/test/isolate.h"

#include <fmt/core.h>

#include <cstring>

namespace ascsim::test {
namespace {

std::string cause_of(const process::Guarded& ended, const TimeLimit& limit) {
  const int signal = ended.status.signal;
  switch (signal) {
    case 0:
      return fmt::format("called exit({})", ended.status.code);
    case SIGPROF:
    case SIGALRM:
      return fmt::format("was still running after {:g} s", signal == SIGPROF ? limit.cpu_seconds : limit.wall_seconds);
    case SIGFPE:
      return "divided an integer by zero";
    case SIGSEGV:
    case SIGBUS:
      return ended.at_null ? "used a null pointer" : "touched memory that it does not own";
    case SIGILL:
    case SIGTRAP:
      return "hit a trap: a certain division by zero or null pointer, or the end of a function with no return";
    case SIGABRT:
      return "aborted";
    case SIGKILL:
      return "was killed, most likely for want of memory";
    default:
      return fmt::format("died: {}", strsignal(signal));
  }
}

}  // namespace

Isolated run_isolated(std::string_view what, const TimeLimit& limit, const std::function<std::string()>& work,
                      const process::Environment& environment) {
  const process::Guarded ended = process::run_guarded(limit, environment, work);
  Isolated isolated = {std::nullopt, ended.result.value_or(""), ended.output, ended.errors};
  if (ended.result) return isolated;
  const bool late = ended.status.signal == SIGALRM || ended.status.signal == SIGPROF;
  findings::Finding& failure = isolated.failure.emplace(
      findings::finding_of(late ? isa::Rule::timeout : isa::Rule::crash, findings::user_line(ended.stack),
                           fmt::format("{} {}", what, cause_of(ended, limit))));
  const std::vector<std::string> lines = split_list(ended.errors, '\n');
  for (size_t i = lines.size() - std::min<size_t>(lines.size(), 4); i < lines.size(); ++i) {
    if (!lines[i].empty()) failure.notes.push_back({{}, lines[i]});
  }
  return isolated;
}

}  // namespace ascsim::test
