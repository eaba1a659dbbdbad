// How this process emulates: what the ASCSIM_ variables say, or what a caller chooses.
#pragma once

#include <vector>

#include "machine/device.h"
#include "timing/profile.h"

namespace ascsim::runtime {

struct Settings {
  const soc::Soc* soc = nullptr;  // Null: the chip that the program was built for.
  machine::Options machine = {};
  std::vector<isa::Rule> allowed = {};
  std::optional<timing::Request> timing = {};  // Predicts the time of every launch.
  std::vector<isa::Listener*> listeners = {};  // Besides the checker. They must outlive the session.

  // Throws std::invalid_argument, naming the variable.
  static Settings from_environment();
};

}  // namespace ascsim::runtime
