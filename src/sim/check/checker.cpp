#include "sim/check/checker.h"

#include "sim/check/operands.h"
#include "sim/check/quick_checker.h"

namespace ascsim::check {
namespace {

class Checker final : public isa::Listener {
 public:
  Checker(const soc::Soc& soc, bool reference) : soc_(soc), reference_(reference) {}

  void launch_began(const isa::Launch& launch, uint32_t physical_cores) override {
    global_.launch_began(launch);
    operands_ = launch.operands;
    // The logs together stay well below the size of the program's own memory.
    constexpr uint64_t kLeastEntries = 256;
    const uint64_t cores = launch.blocks * std::max(1, launch.kernel.mix.cubes + launch.kernel.mix.vectors);
    const uint64_t entries = std::max(kLeastEntries, global_.total_bytes() / 8 / sizeof(GlobalTouch) / cores);
    launch_.reset(new LaunchState{soc_, launch.kernel, global_, physical_cores > 1 || launch.blocks > 1, entries,
                                  CoreOrder(physical_cores)});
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
  GlobalMemory global_;
  std::unique_ptr<LaunchState> launch_;
  const isa::Operands* operands_ = nullptr;  // Of that launch.
};

}  // namespace

std::unique_ptr<isa::Listener> make_checker(const soc::Soc& soc, bool reference) {
  return std::make_unique<Checker>(soc, reference);
}

}  // namespace ascsim::check
