// One physical core. It runs its share of a launch's blocks, one after another, on one fiber.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ascsim/isa/listener.h"
#include "ascsim/isa/rules.h"
#include "sim/findings/findings.h"
#include "sim/isa/shortcuts.h"
#include "sim/machine/buffers.h"
#include "sim/machine/fiber.h"
#include "sim/machine/functions/function.h"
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
  // Shows the listeners a record that nothing holds up.
  void announce(const isa::Record& record) {
    stamp(record);
    listener->executing(record);
  }
  void drop_listeners();
  void add_listener(std::unique_ptr<isa::BlockListener> added);
  // Sets isa::running_path. Call it whenever the listeners, the parked pipes, the deferred atomics or the scope change.
  void choose_path();

  // "vector core 3"
  std::string name() const;
  // Adds the kernel and the core, and reports it.
  void report(findings::Finding finding) const;

  const soc::Soc& soc;
  Run* run = nullptr;
  isa::BlockListener* listener = nullptr;  // The only one, or else `listeners`.
  isa::Shortcuts* shortcuts = nullptr;     // Those of the only one, if it has any.
  bool dropped_by_signal = false;
  bool has_signalled = false;  // Since it last wrote another core's local memory.
  uint32_t physical = 0;       // Among the launch's cores.

  Postponed postponed;
  Pipes pipes;
  GlobalTraffic traffic;
  Buffers buffers;
  RunningFunction running{*this};
  struct Listeners final : isa::BlockListener {
    void executing(const isa::Record& record) override {
      for (const auto& each : all) each->executing(record);
    }
    void finished() override {
      for (const auto& each : all) each->finished();
    }
    std::vector<std::unique_ptr<isa::BlockListener>> all;
  } listeners;

  struct Scope {
    uint32_t depth = 0;
    const char* api = "";
    isa::Site site = isa::Site::unknown();
  } scope;

  // The latest elements that operator() has handed out (isa/compiled.h).
  std::array<isa::Address, 4> references = {};
  uint64_t references_made = 0;
  isa::Window closed_window;

  struct BlockLocal {
    const void* key;
    std::vector<std::max_align_t> storage;
  };
  std::vector<BlockLocal> block_locals;

  // Only the first of these looks up its callers, which is slow.
  mutable std::set<std::pair<isa::Rule, findings::Location>> reported;

  Fiber fiber;
  std::array<Mapping, isa::kSpaces> memories;
};

inline bool is_unrecorded() { return isa::running_path <= isa::Path::unrecorded; }
inline bool is_reference() { return isa::running_path == isa::Path::reference; }

inline Core& current_core() { return static_cast<Core&>(isa::core()); }

}  // namespace ascsim::machine
