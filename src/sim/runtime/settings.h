// How this process emulates: what the ASCSIM_ variables say, or what a caller chooses.
#pragma once

#include <vector>

#include "base/outputs.h"
#include "sim/machine/device.h"
#include "sim/timing/profile.h"

namespace ascsim::runtime {

inline constexpr const char* kBlocksVariable = "ASCSIM_BLOCKS";
inline constexpr const char* kReadBackVariable = "ASCSIM_READ_BACK";
inline constexpr const char* kLeaksVariable = "ASCSIM_LEAKS";  // If set, unreleased device memory is reported at exit.
inline constexpr const char* kGoOnVariable = "ASCSIM_GO_ON";   // If set, findings raise no exception in PyTorch.
inline constexpr const char* kProfileDetailVariable = "ASCSIM_PROFILE_DETAIL";
inline constexpr const char* kProfileRepeatedVariable = "ASCSIM_PROFILE_REPEATED";

struct Settings {
  const soc::Soc* soc = nullptr;  // Null: the chip that the program was built for.
  machine::Options machine = {};
  std::vector<isa::Rule> allowed = {};
  bool strict = false;      // Warnings are errors, but for the allowed rules.
  bool checks_host = true;  // Its streams, and its use of device memory. ascsim's own tools need not pay for that.
  std::optional<timing::ProfileRequest> timing = {};  // Predicts the time of every launch.
  std::vector<isa::Listener*> listeners = {};         // Besides the checker. They must outlive the session.
  uint32_t blocks = 0;                                // Other than 0, replaces the block count of every launch.
  std::string read_back_file = {};  // If set, whatever is copied from the device to the host is appended to it.

  // Throws Error, naming the variable.
  static Settings from_environment();
};

// The files that the variables name.
std::vector<Destination> outputs_of_environment();

}  // namespace ascsim::runtime
