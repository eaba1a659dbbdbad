#include "sim/check/checker.h"

#include <sys/resource.h>
#include <unistd.h>
#include "sim/check/core_races.h"
#include "sim/check/operands.h"
#include "sim/check/quick_checker.h"
#include "sim/check/stream_races.h"

namespace ascsim::check {
namespace {

// Bytes, for the logs of one launch: a quarter of what the process may have.
int64_t room_for_logs() {
  static const int64_t room = [] {
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    return static_cast<int64_t>(std::min<uint64_t>(limit.rlim_cur, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) /
                                4);
  }();
  return room;
}

class Checker final : public isa::Listener {
 public:
  Checker(const soc::Soc& soc, bool reference, StreamRaces* streams)
      : soc_(soc), reference_(reference), streams_(streams) {}

  void launch_began(const isa::Launch& launch, uint32_t physical_cores) override {
    global_.launch_began(launch);
    operands_ = launch.operands;
    launch_.reset(new LaunchState{soc_, launch.kernel, global_, physical_cores > 1 || launch.blocks > 1,
                                  room_for_logs(), CoreOrder(physical_cores),
                                  streams_ != nullptr ? streams_->current() : nullptr});
    launch_->touches.reserve(size_t{4} * physical_cores);
  }

  std::unique_ptr<isa::BlockListener> block_began(const isa::CoreState& core, uint32_t physical) override {
    if (reference_) return std::make_unique<BlockChecker>(*launch_, core, physical);
    return std::make_unique<QuickChecker>(*launch_, core, physical);
  }

  void launch_ended(bool completed) override {
    if (completed) launch_->order.finish(launch_->kernel);
    find_core_races(launch_->touches, launch_->kernel);
    if (operands_ != nullptr) check_inputs(*operands_, *launch_);
    if (operands_ != nullptr && completed) check_outputs(*operands_, *launch_);
    if (streams_ != nullptr) streams_->use_in_launch(launch_->touches);
    for (const GlobalTouch& touch : launch_->touches) touch.region->review();
    global_.launch_ended(completed, {launch_->kernel.name, launch_->last_call});
    launch_.reset();
  }

  void allocated(const isa::Allocation& allocation, bool initialised) override { global_.add(allocation, initialised); }
  void freed(const isa::Allocation& allocation) override { global_.remove(allocation); }
  void host_copied(const void* dst, const void* src, uint64_t bytes, Site site) override {
    global_.host_copied(static_cast<const uint8_t*>(dst), static_cast<const uint8_t*>(src), bytes, site);
  }

 private:
  const soc::Soc& soc_;
  const bool reference_;
  StreamRaces* const streams_;
  GlobalMemory global_;
  std::unique_ptr<LaunchState> launch_;
  const isa::Operands* operands_ = nullptr;  // Of that launch.
};

}  // namespace

std::unique_ptr<isa::Listener> make_checker(const soc::Soc& soc, bool reference, StreamRaces* streams) {
  return std::make_unique<Checker>(soc, reference, streams);
}

}  // namespace ascsim::check
