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
  void check(const isa::ScalarAccess& access, const isa::CoreState& core, Tick tick, const Knowledge& knowledge,
             Reporter& reporter);

 private:
  static constexpr int kMembers = 3;  // The cube core, and two vector cores.

  struct Last {
    uint64_t number = 0;  // Among the block's accesses, from 1.
    Tick tick = 0;
    Site site = Site::unknown();
    bool is_volatile = false;
  };
  struct Byte {
    Last store, loads[kMembers];
    int storer = 0;
  };
  struct Block {
    uint32_t index = 0;
    uint64_t accesses = 0;
    std::vector<Byte> bytes;
    uint64_t ranks[kMembers] = {};
    uint64_t seen[kMembers][kMembers] = {};  // The last volatile store that one core has read from another.
  };

  std::mutex mutex_;
  std::map<const uint8_t*, Block> blocks_;  // By their memory.
};

}  // namespace ascsim::check
