// One physical core. It runs its share of a launch's blocks, one after another, on one fiber.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ascsim/isa/listener.h"
#include "ascsim/isa/rules.h"
#include "sim/findings/findings.h"
#include "sim/isa/shortcuts.h"
#include "sim/machine/buffers.h"
#include "sim/machine/fiber.h"
#include "sim/machine/global_traffic.h"
#include "sim/machine/mapping.h"
#include "sim/machine/pipes.h"
#include "sim/machine/postponed.h"
#include "sim/soc/soc.h"

namespace ascsim::machine {

class Run;

struct Core : isa::CoreState {
  explicit Core(const soc::Soc& chip);

  // Everything that a block may assume at its start. Memories keep their contents, as on the chip.
  void begin_block(uint32_t index);
  void end_block();

  // Gives the record its place in the order of issue, and the name and line of the composite API that it is part of.
  void stamp(const isa::Record& record) {
    record.sequence = ++pipes.issued;
    if (ASCSIM_LIKELY(scope.depth == 0)) return;
    record.internal = true;
    record.api = scope.api;
    record.site = scope.site;
  }
  void notify(const isa::Record& record) const {
    for (const auto& listener : listeners) listener->executing(record);
  }
  // For a record with no effect, which nothing holds up.
  void annotate(const isa::Record& record) {
    if (ASCSIM_LIKELY(sole_listener != nullptr)) return tell_sole_listener(record);
    stamp(record);
    notify(record);
  }
  // The usual way of a record that cannot wait: unless a pipe is parked, it tells the listeners and returns true.
  bool admit(const isa::Record& record) {
    if (ASCSIM_UNLIKELY(interrupted || (sole_listener == nullptr && pipes.parked != 0))) return false;
    annotate(record);
    return true;
  }
  void tell_sole_listener(const isa::Record& record) {
    record.sequence = ++pipes.issued;
    sole_listener->executing(record);
  }
  // Call it whenever the listeners, the parked pipes, the deferred atomics or the scope have changed.
  void choose_path() {
    isa::running_unrecorded = listeners.empty() && pipes.parked == 0 && traffic.deferred.empty();
    isa::running_direct = isa::running_unrecorded && !postponed.enabled();
    sole_listener = listeners.size() == 1 && pipes.parked == 0 && scope.depth == 0 ? listeners[0].get() : nullptr;
    shortcuts = sole_listener != nullptr && traffic.deferred.empty() ? offered_shortcuts : nullptr;
  }

  // "vector core 3"
  std::string name() const;
  // Adds the kernel and the core, and reports it.
  void report(findings::Finding finding) const;

  const soc::Soc& soc;
  Run* run = nullptr;
  isa::BlockListener* sole_listener = nullptr;  // Set while a record needs no more than to be shown to it.
  isa::Shortcuts* shortcuts = nullptr;          // Its own, if it has them.
  isa::Shortcuts* offered_shortcuts = nullptr;
  volatile bool interrupted = false;  // By the watchdog.
  bool dropped_by_signal = false;
  uint32_t physical = 0;  // Among the launch's cores.

  Postponed postponed;
  Pipes pipes;
  GlobalTraffic traffic;
  Buffers buffers;
  std::vector<std::unique_ptr<isa::BlockListener>> listeners;

  struct Scope {
    uint32_t depth = 0;
    const char* api = "";
    isa::Site site = isa::Site::unknown();
  } scope;

  struct BlockLocal {
    const void* key;
    std::vector<std::max_align_t> storage;
  };
  std::vector<BlockLocal> block_locals;

  Fiber fiber;
  std::array<Mapping, isa::kSpaces> memories;
};

inline Core& current_core() { return static_cast<Core&>(isa::core()); }

}  // namespace ascsim::machine
