// Runs a case's kernel, in a child process.
#pragma once

#include "operator/test/elements.h"
#include "operator/test/plan.h"
#include "report/results.h"

namespace ascsim::op {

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
