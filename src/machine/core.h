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
  // "vector core 3"
  std::string name() const;
  // Adds the kernel and the core, and reports it.
  void report(report::Finding finding) const;

  const soc::Soc& soc;
  Run* run = nullptr;
  uint32_t physical = 0;  // Among the launch's cores.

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
