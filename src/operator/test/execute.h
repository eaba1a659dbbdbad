// The two steps of a case that run the user's code, each in a child process of its own.
#pragma once

#include "operator/test/elements.h"
#include "operator/test/isolate.h"
#include "report/results.h"

namespace ascsim::op {

// What the host functions made of a call.
struct Plan {
  Call call;  // With the outputs' shapes, and without data.
  Tiling tiling;
  std::optional<report::Finding> failure;  // One of them crashed or hung.
  std::string refusal;                     // One of them returned an error, which is its right.
  std::string output;                      // What they printed.

  bool ok() const { return !failure && refusal.empty(); }
};

// A tiling function takes microseconds.
inline constexpr TimeLimit kHostLimit = {2, 20};

// Infers the shapes and dtypes of those outputs that are not `given`, by parameter, and runs the tiling function.
Plan plan_call(const Operator& op, const Call& call, const std::vector<bool>& given, const TimeLimit& limit);

// One byte of one output.
struct OutputByte {
  size_t parameter = 0, tensor = 0;
  uint64_t offset = 0;
};

struct Execution {
  HostCall call;            // With the outputs' values, if it completed.
  bool completed = false;   // The kernel ran to its end.
  report::Results results;  // Its findings and its launch.
  std::string output;       // What it printed.
  // The instructions that wrote the watched byte, as "written by DataCopy on vector core 3".
  std::vector<report::Note> writers;
};

// Runs the kernel on the call's inputs, with the runtime's settings from the environment.
// Build the variant first, or every child builds it again.
Execution execute(Operator& op, const HostCall& call, const Tiling& tiling, double seconds,
                  const std::optional<OutputByte>& watched = {});

}  // namespace ascsim::op
