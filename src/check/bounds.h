// Capacity, bounds and alignment.
#pragma once

#include <array>

#include "ascsim/isa/buffers.h"
#include "ascsim/isa/footprint.h"
#include "ascsim/isa/sync.h"
#include "check/global_memory.h"
#include "check/reporter.h"
#include "soc/soc.h"

namespace ascsim::check {

// Where an access lies.
struct Place {
  uint64_t extent;
  Region* region;  // Null in a local memory.
  bool tracked;    // In this core's own memory, or in an allocation at least in part.
};

class Bounds {
 public:
  Bounds(Reporter& reporter, const soc::Soc& soc, const isa::CoreState& core, const GlobalMemory& global)
      : reporter_(reporter), soc_(soc), core_(core), global_(global) {}

  void created(const isa::BufferEvent& event);
  // Reports buffers that outgrew a memory. It waits for the first use, by when their total is known.
  void settle_capacity() {
    if (ASCSIM_UNLIKELY(overflow_pending_)) report_capacity();
  }

  // Fails the launch where the chip would trap.
  Place check(const isa::Record& record, const isa::Access& access) {
    const uint64_t extent = access.pattern.extent();
    const uint8_t* const first = access.first();
    const bool within_tensor = access.start + extent <= access.base.room || access.base.room == isa::kUnknownRoom;
    if (access.base.space == isa::Space::gm) {
      Region* const region = recent_[slot_of(first)];
      if (ASCSIM_LIKELY(region != nullptr && within_tensor && first >= region->begin &&
                        first + extent <= region->begin + region->bytes)) {
        return {extent, region, true};
      }
      return check_global(record, access, extent);
    }
    if (ASCSIM_LIKELY(access.base.buffer < buffers_.size() && within_tensor &&
                      (access.base.offset() & (access.alignment - 1)) == 0)) {
      const Buffer& buffer = buffers_[access.base.buffer];
      if (ASCSIM_LIKELY(first >= buffer.begin && first + extent <= buffer.end)) return {extent, nullptr, true};
    }
    return check_local(record, access, extent);
  }

 private:
  struct Buffer {
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;  // At most the memory's end.
    uint32_t bytes = 0;
    Site site = Site::unknown();
  };
  // The buffers of one memory since it was last handed out from its start.
  struct Usage {
    uint64_t top = 0, queue_bytes = 0;
    uint32_t queues = 0, queue_buffers = 0;
    // The first InitBuffer that passed the usable size, and the first that passed the capacity.
    Site past_usable = Site::unknown(), past_capacity = Site::unknown();
    bool overflowed = false, reported = false;
    Site before = Site::unknown(), latest = Site::unknown();
    uint32_t before_count = 0, before_bytes = 0, latest_count = 0, latest_bytes = 0;
  };

  // Allocations are 256 MiB or more apart.
  static size_t slot_of(const uint8_t* address) { return (reinterpret_cast<uintptr_t>(address) >> 28) % 32; }
  Place check_global(const isa::Record& record, const isa::Access& access, uint64_t extent);
  Place check_local(const isa::Record& record, const isa::Access& access, uint64_t extent);
  void check_tensor_length(const isa::Record& record, const isa::Access& access, uint64_t extent, Severity severity);
  void report_capacity();

  Reporter& reporter_;
  const soc::Soc& soc_;
  const isa::CoreState& core_;
  const GlobalMemory& global_;
  std::vector<Buffer> buffers_;
  std::array<Region*, 32> recent_{};
  std::array<Usage, isa::kSpaces> usage_;
  bool overflow_pending_ = false;
};

}  // namespace ascsim::check
