// One physical core. It runs its share of a launch's blocks, one after another, on one fiber.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ascsim/isa/listener.h"
#include "ascsim/isa/rules.h"
#include "machine/buffers.h"
#include "machine/fiber.h"
#include "machine/global_traffic.h"
#include "machine/mapping.h"
#include "machine/pipes.h"
#include "report/findings.h"
#include "soc/soc.h"

namespace ascsim::machine {

class Run;

struct Core : isa::CoreState {
  explicit Core(const soc::Soc& chip);

  // Everything that a block may assume at its start. Memories keep their contents, as on the chip.
  void begin_block(uint32_t index);
  void end_block();

  bool direct() const { return listeners.empty() && pipes.parked == 0 && traffic.deferred.empty(); }
  // Gives the record its place in the order of issue, and the name and line of the composite API that it is part of.
  void stamp(const isa::Record& record) {
    record.sequence = ++pipes.issued;
    if (ASCSIM_LIKELY(scope.depth == 0)) return;
    record.internal = true;
    record.api = scope.api;
    record.site = scope.site;
  }
  void notify(const isa::Record& record) const {
    if (ASCSIM_LIKELY(listeners.size() == 1)) return listeners[0]->executing(record);
    for (const auto& listener : listeners) listener->executing(record);
  }
  // For a record with no effect, which nothing holds up.
  void annotate(const isa::Record& record) {
    stamp(record);
    notify(record);
  }
  // The usual way of a record that cannot wait: unless a pipe is parked, it tells the listeners and returns true.
  bool admit(const isa::Record& record) {
    if (ASCSIM_UNLIKELY(pipes.parked != 0 || interrupted)) return false;
    annotate(record);
    return true;
  }

  // "vector core 3"
  std::string name() const;
  // Adds the kernel and the core, and reports it.
  void report(report::Finding finding) const;

  const soc::Soc& soc;
  Run* run = nullptr;
  volatile bool interrupted = false;  // By the watchdog.
  uint32_t physical = 0;              // Among the launch's cores.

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
