// The L2 cache and global memory, which all cores share.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "sim/timing/pricing.h"

namespace ascsim::timing {

// Starts empty, allocates on reads and writes, evicts the oldest, and writes back when it evicts.
// A copy is cheap: it shares what it has not touched since.
class L2Cache {
 public:
  struct Outcome {
    double missed = 0;  // The part of the transfer.
    uint64_t fetched_bytes = 0, written_back_bytes = 0;
  };

  explicit L2Cache(const Machine& machine);
  // Chooses how finely the launch's accesses are followed.
  void prepare(const Trace& trace);
  // It grows whenever bytes come in or become dirty.
  uint64_t changes() const { return changes_; }
  void clear() {
    contents_.clear();
    dirty_.clear();
    ++changes_;
  }
  void forget(uint64_t allocation) { contents_.erase(allocation); }
  Outcome access(const Step& step, uint64_t place);

 private:
  struct Count {
    uint64_t touched = 0, missed = 0, dirtied = 0;
  };
  // Bytes that came in or became dirty together.
  struct Batch {
    uint64_t arrival, dirty;
  };

  // For each sector of an allocation: when it arrived, and in the low bit whether it is dirty.
  struct Contents {
    uint32_t sector_bits;
    std::vector<uint32_t> stamps;
  };

  std::vector<uint32_t>& stamps_of(uint64_t allocation);
  uint32_t oldest_stamp() const;
  bool probably_holds(const Step& step, uint64_t offset, const std::vector<uint32_t>& stamps) const;
  Count touch(const Step& step, uint64_t offset, std::vector<uint32_t>& stamps) const;

  uint32_t sector_bits_ = 0;
  uint64_t capacity_;  // In bytes, like the next.
  uint64_t arrivals_;
  uint64_t changes_ = 0;
  std::unordered_map<uint64_t, std::shared_ptr<Contents>> contents_;  // By allocation.
  std::deque<Batch> dirty_;
};

// What a launch finds on the chip, and leaves for the next.
struct Caches {
  L2Cache l2;
  bool has_code = false;  // The kernel has run before.
};

// Serves transfers in the order of their starts.
class MemorySystem {
 public:
  struct Service {
    double released, finished;  // When the pipe may go on, and when the data has arrived.
    double missed;
  };

  MemorySystem(const Machine& machine, L2Cache& l2);
  Service serve(const Step& step, const Price& price, uint64_t place, double start);

 private:
  double straddling_share(const Step& step, uint64_t place) const;
  bool is_read_in_step(uint64_t place);

  const Costs::Memory& costs_;
  L2Cache& l2_;
  double l2_rate_, memory_rate_;  // Bytes in a cycle.
  double l2_free_ = 0, memory_free_ = 0;
  std::array<uint64_t, 8> latest_uncached_ = {};
  uint64_t uncached_reads_ = 0;
};

}  // namespace ascsim::timing
