// The timing model as a listener: it records each launch, and replays it when asked.
#pragma once

#include <map>

#include "sim/soc/soc.h"
#include "sim/timing/memory_system.h"
#include "sim/timing/recorder.h"

namespace ascsim::timing {

class Model final : public isa::Listener {
 public:
  Model(const soc::Soc& soc, ProfileRequest request);

  // Of the launch that ended last. Once only, and only if it completed: otherwise null. It also goes to the
  // request's files, and is valid until the next call.
  const Profile* take_profile();

  // The next launch finds none of its data cached.
  void clear_l2() { caches_.l2.clear(); }

  void launch_began(const isa::Launch& launch, uint32_t physical_cores) override;
  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& core, uint32_t physical) override;
  void launch_ended(bool completed) override;
  void allocated(const isa::Allocation& allocation, bool initialised) override;
  void freed(const isa::Allocation& allocation) override;

 private:
  // A kernel's latest launch. The same launch on an unchanged chip has the same profile.
  struct Latest {
    Profile profile;
    std::string line;
    Trace trace;  // Empty unless it is short, and found all that it needed in the caches.
    uint64_t l2_changes = 0;
  };

  Profile predict(const Trace& trace);

  Machine machine_;
  ProfileRequest request_;
  Caches caches_;
  std::map<std::string, Latest> latest_;  // By kernel.
  Allocations allocations_;
  Trace trace_;
  std::vector<StepTable> tables_;
  bool completed_ = false;
};

}  // namespace ascsim::timing
