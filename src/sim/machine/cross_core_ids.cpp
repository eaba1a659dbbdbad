#include "sim/machine/cross_core_ids.h"

#include <utility>

#include "sim/machine/run.h"

namespace ascsim::machine {
namespace {

using isa::Rule;

// What one core has done with the ids of modes 0 to 2, which share their counters.
struct FlagUses {
  static constexpr char kKey = 0;
  struct Use {
    isa::Site site;  // Of the kernel's latest set or wait. It has no file before the first.
    uint32_t open;   // Sets in mode 0 or 1, which this core must also wait for.
    uint32_t open_mode;
    bool paired;        // It has been used in mode 2, where the other core may set it at any time.
    bool lasting;       // The owner may use it at any time.
    const char* owner;  // The API that uses it too, or null.
    bool warned;
  } ids[kFlagsPerCore];
};

// A round that is over before the owner's call begins leaves the counter as it was.
void report_clash(FlagUses::Use& use, uint32_t id, bool overlaps) {
  const bool harmful = overlaps || use.paired || use.lasting;
  if (!harmful && std::exchange(use.warned, true)) return;
  (harmful ? isa::error : isa::warning)(Rule::flag_misuse, use.site,
                                        "cross-core flag %u is one that %s uses itself%s\n"
                                        "ids 8 to 10 are free: SyncAll takes 11 to 14, and each Matmul two from 0 up",
                                        id, use.owner, harmful ? ", so either wait may pass on the other's set" : "");
}

void note_use(bool set, uint32_t mode, uint32_t id, isa::Site site) {
  FlagUses::Use& use = isa::registers<FlagUses>().ids[id];
  use.site = site;
  if (set && use.open > 0 && mode != use.open_mode) {
    isa::error(Rule::flag_misuse, site,
               "cross-core flag %u is set in mode %u before the wait for its set in mode %u, and the two share a "
               "counter\ngive each mode an id of its own",
               id, mode, use.open_mode);
  }
  if (set && mode != 2) {
    ++use.open;
    use.open_mode = mode;
  } else if (!set && use.open > 0) {
    --use.open;
  } else {
    use.paired = true;
  }
  if (use.owner != nullptr) report_clash(use, id, false);
}

}  // namespace

void check_cross_core_flag(const Core& core, bool set, uint32_t mode, uint32_t id, isa::Site site) {
  const char* const api = set ? "CrossCoreSetFlag" : "CrossCoreWaitFlag";
  if (mode == 3 || mode > 4 || (mode == 4 && !core.soc.cross_core_wait_on_pipe)) {
    isa::trap(Rule::parameter_range, site, "%s has no mode %u on %s", api, mode, core.soc.name.c_str());
  }
  if (!core.run->options.checks) return;
  if (id >= (mode == 4 && core.unit == isa::Unit::cube ? 2 : 1) * kFlagsPerCore) {
    isa::warning(Rule::parameter_range, site, "the flag id of %s is %u, of which the chip keeps 4 bits", api, id);
  }
  const isa::CoreMix mix = core.run->mix;
  if (!mix.mixed) {
    isa::warning(Rule::flag_misuse, site,
                 "cross-core flags are documented to work only in a mixed kernel\ndeclare the kernel __mix__(%u, %u)",
                 mix.cubes, mix.vectors);
  }
  if (mode != 4) return note_use(set, mode, id % kFlagsPerCore, site);
  if (mix.cubes != 1 || mix.vectors != 2) {
    isa::error(Rule::flag_misuse, site,
               "mode 4 of %s needs a kernel that is __mix__(1, 2)\nwith one vector core, mode 2 does the same", api);
  }
}

}  // namespace ascsim::machine

namespace ascsim::isa {

void reserve_cross_core_flags(const char* api, uint32_t first, uint32_t last, bool lasting) {
  if (!machine::current_core().run->options.checks) return;
  auto& uses = registers<machine::FlagUses>();
  for (uint32_t id = first; id <= last; ++id) {
    machine::FlagUses::Use& use = uses.ids[id];
    use.owner = api;
    use.lasting = lasting;
    if (use.site.file != nullptr) machine::report_clash(use, id, use.open > 0);
  }
}

}  // namespace ascsim::isa
