// Runs a case's kernel, in a child process.
#pragma once

#include "sim/findings/results.h"
#include "tools/test/elements.h"
#include "tools/test/plan.h"

namespace ascsim::test {

// One byte of one output.
struct OutputByte {
  size_t parameter = 0, tensor = 0;
  uint64_t offset = 0;
};

struct Execution {
  HostCall call;              // With the outputs' values, if it completed.
  bool completed = false;     // The kernel ran to its end.
  findings::Results results;  // Its findings and its launch.
  std::string output;         // What it printed.
  // The instructions that wrote the watched byte, as "written by DataCopy on vector core 3".
  std::vector<findings::Note> writers;
  std::vector<findings::Note> origin;  // How its element was made.
};

// Runs the kernel on the call's inputs, with the runtime's settings from the environment and `variables`.
// Build the variant first, or every child builds it again.
Execution execute(op::Operator& op, const HostCall& call, const op::Tiling& tiling, double seconds,
                  process::Environment variables = {}, const std::optional<OutputByte>& watched = {});

// For a debugger: in this process, which must not fork afterwards, and with no time limit. Findings are only printed.
Execution execute_here(op::Operator& op, const HostCall& call, const op::Tiling& tiling);

}  // namespace ascsim::test
