// How an API reports a mistake that its record could no longer show. Call these from a running kernel.
#pragma once

#include "ascsim/isa/record.h"

#define ASCSIM_MESSAGE(index) __attribute__((cold, format(printf, index, index + 1)))

namespace ascsim::isa {

enum class Rule : uint8_t {
  local_overflow,
  local_bounds,
  global_bounds,
  alignment,
  parameter_range,
  overlap,
  uninitialized_read,
  pipe_race,
  core_race,
  queue_misuse,
  flag_misuse,
  deadlock,
  unreset_state,
  unsupported_type,
  device_dialect,
  unwritten_output,
  // Ways in which a launch ends early, with checks on or off.
  crash,
  timeout,
  assertion,
  not_implemented,
  // Only of an operator's kernel, with checks on or off. The launch runs on.
  input_modified,
  // Of the host's calls.
  stream_race,
  // Of SIMT threads.
  thread_race,
};
inline constexpr int kRules = 23;

// "local-overflow"
const char* name_of(Rule rule);

// Messages are printf formats. Each line after the first becomes a note: say there what to change.

// A finding, when checks are on. The kernel carries on.
void error(Rule rule, Site site, const char* message, ...) ASCSIM_MESSAGE(3);
void warning(Rule rule, Site site, const char* message, ...) ASCSIM_MESSAGE(3);

// A finding that fails the launch, with checks on or off.
[[noreturn]] void trap(Rule rule, Site site, const char* message, ...) ASCSIM_MESSAGE(3);

// Fails the launch for a finding that has been reported.
[[noreturn]] void fail(Rule rule);

[[noreturn]] inline void not_implemented(Site site, const char* what) {
  trap(Rule::not_implemented, site, "ascsim does not implement %s", what);
}

// Reports `parameter-range` unless low <= value <= high.
inline void expect_range(Site site, const char* api, const char* parameter, int64_t value, int64_t low, int64_t high) {
  if (ASCSIM_UNLIKELY(value < low || value > high)) {
    error(Rule::parameter_range, site, "%s of %s is %lld, and must be from %lld to %lld", parameter, api,
          static_cast<long long>(value), static_cast<long long>(low), static_cast<long long>(high));
  }
}

}  // namespace ascsim::isa
