// The rules that hold inside a vector function, and undefined values on their way through its registers. Its accesses
// meet those of other pipes and cores afterwards, as records.
#pragma once

#include "sim/check/definedness.h"
#include "sim/check/functions/register_order.h"
#include "sim/check/functions/thread_races.h"

namespace ascsim::check {

class FunctionChecker final : public isa::FunctionWatcher {
 public:
  FunctionChecker(Reporter& reporter, Definedness& definedness, const isa::CoreState& core)
      : reporter_(reporter), definedness_(definedness), core_(core) {}

  void begin();
  void end();

  void register_loads(const Touch& touch, const void* to, uint32_t first, isa::reg::Taint& taint) override;
  void register_stores(const Touch& touch, const void* from, const isa::reg::Bits& written,
                       const isa::reg::Taint& taint) override;
  void accesses_ordered(uint8_t from, uint8_t to) override { order_->order(from, to); }
  void thread_touches(const Touch& touch, isa::Space space, Manner manner, uint32_t thread) override;
  uint32_t harmless_part(const isa::ThreadWalk& walk) override;
  void threads_walked(const isa::ThreadWalk& walk) override;
  void warps_met(uint32_t first, uint32_t count) override { races_->warps_met(first, count); }
  void thread_fenced(uint32_t thread) override { races_->fenced(thread); }

 private:
  uint64_t offset_of(const uint8_t* at) const { return at - core_.memory[static_cast<int>(isa::Space::ub)]; }
  void report_undefined(const Touch& touch);

  Reporter& reporter_;
  Definedness& definedness_;
  const isa::CoreState& core_;
  Shadow* shadow_ = nullptr;
  // Their tables are large, so a host thread keeps them from one function to the next.
  std::unique_ptr<RegisterOrder> order_;
  std::unique_ptr<ThreadRaces> races_;
};

}  // namespace ascsim::check
