// The SSBuffer, through which the scalar units of a block talk. It starts as garbage, and only a cross-core flag, or a
// volatile flag in the buffer itself, orders two cores' accesses (系统资源与变量/GetSsbufBaseAddr.md).
#pragma once

#include "ascsim/isa/scalar.h"
#include "sim/check/core_order.h"
#include "sim/check/reporter.h"

namespace ascsim::check {

// Thread-safe.
class SharedScalars {
 public:
  // `tick` is the access's on the scalar pipe, and `knowledge` what that pipe knows of other cores.
  // A volatile store passes `released` on. It is returned to another core's volatile load, and otherwise null is.
  Knowledge check(const isa::ScalarAccess& access, const isa::CoreState& core, Tick tick, const Knowledge& knowledge,
                  const Knowledge& released, Reporter& reporter);

 private:
  static constexpr int kMembers = 3;  // The cube core, and two vector cores.

  struct Last {
    Tick tick = 0;  // 0: there is none.
    Site site = Site::unknown();
    bool is_volatile = false;
  };
  struct Byte {
    Last store, loads[kMembers];
    int storer = 0;
    Knowledge released;
  };
  struct Block {
    uint32_t index = 0;
    std::vector<Byte> bytes;
    uint64_t ranks[kMembers] = {};
  };

  std::mutex mutex_;
  std::map<const uint8_t*, Block> blocks_;  // By their memory.
};

}  // namespace ascsim::check
