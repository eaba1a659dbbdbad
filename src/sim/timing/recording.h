// Launches kept in a file, so that another process can replay them on other costs. Only the build that wrote a file
// reads it: this is no format for storage.
#pragma once

#include "sim/soc/soc.h"
#include "sim/timing/trace.h"

namespace ascsim::timing {

inline constexpr const char* kRecordingsVariable = "ASCSIM_RECORDINGS";

struct Recording {
  std::string kernel;
  const soc::Soc* soc = nullptr;
  Trace trace;  // Without names and source lines.
};

void append_recording(const std::string& path, const Trace& trace, const soc::Soc& soc);
// A missing file has none.
std::vector<Recording> read_recordings(const std::string& path);

}  // namespace ascsim::timing
