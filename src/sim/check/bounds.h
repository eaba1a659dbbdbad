// Capacity, bounds and alignment.
#pragma once

#include <array>

#include "ascsim/isa/buffers.h"
#include "ascsim/isa/footprint.h"
#include "ascsim/isa/sync.h"
#include "sim/check/global_memory.h"
#include "sim/check/reporter.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

struct Task;

// Where an access lies.
struct Residence {
  uint64_t extent;
  Region* region;              // Null in a local memory.
  bool tracked;                // In this core's own memory, or in an allocation at least in part.
  bool reads_padding = false;  // Of an allocation: that is safe, and holds nothing.
};

class Bounds {
 public:
  Bounds(Reporter& reporter, const soc::Soc& soc, const isa::CoreState& core, const GlobalMemory& global,
         const Task* launch);

  void created(const isa::BufferEvent& event);
  // Notes an API that keeps scratch data in the Unified Buffer from this offset on. False if no tensor can lie there.
  bool note_scratch_user(const char* api, uint64_t offset);
  // Reports the buffers that took too much and did no harm.
  void finish();

  // Fails the launch where the chip would trap.
  Residence check(const isa::Record& record, const isa::Access& access) {
    const uint64_t extent = access.pattern.extent();
    if (access.base.space == isa::Space::gm) {
      Region* const region = holder(access.base, access.start + extent);
      return region != nullptr ? Residence{extent, region, true} : check_global(record, access, extent);
    }
    return holds(access.base, access.start + extent, access.alignment) ? Residence{extent, nullptr, true}
                                                                       : check_local(record, access, extent);
  }

  // These two say yes only where check() would find nothing, and have no effect.
  [[gnu::always_inline]] Region* holder(const isa::Address& at, uint64_t bytes) const {
    Region* const region = recent_[slot_of(at.ptr)];
    const bool inside = region != nullptr && bytes <= at.room && at.ptr >= region->begin &&
                        at.ptr + bytes <= region->begin + region->bytes;
    return inside ? region : nullptr;
  }
  [[gnu::always_inline]] bool holds(const isa::Address& at, uint64_t bytes, uint32_t alignment) const {
    if (bytes > at.room || (at.offset() & (alignment - 1)) != 0) return false;
    const Extent& extent =
        extents_[at.buffer < isa::kMaxBuffers ? at.buffer : isa::kMaxBuffers + static_cast<int>(at.space)];
    return at.ptr >= extent.begin && at.ptr + bytes <= extent.end;
  }

 private:
  struct Extent {
    const uint8_t* begin;
    const uint8_t* end;
  };
  struct Buffer {
    const uint8_t* begin = nullptr;
    uint32_t bytes = 0;
    Site site = Site::unknown();
  };
  // The buffers of one memory since it was last handed out from its start.
  struct Usage {
    uint64_t top = 0, queue_bytes = 0;
    uint32_t queues = 0, queue_buffers = 0;
    // The first InitBuffer that passed the usable size, and the first that passed the capacity.
    Site past_usable = Site::unknown(), past_capacity = Site::unknown();
    // An overflow is fatal once an access passes the end. Until then it is often a scratch buffer that only another
    // data type uses, or a buffer of which this shape fills only the start.
    bool overflowed = false, fatal = false, reported = false;
    const char* scratch_user = nullptr;
    Site before = Site::unknown(), latest = Site::unknown();
    uint32_t before_count = 0, before_bytes = 0, latest_count = 0, latest_bytes = 0;
  };

  // Allocations are 256 MiB or more apart.
  static size_t slot_of(const uint8_t* address) { return (reinterpret_cast<uintptr_t>(address) >> 28) % 32; }
  Residence check_global(const isa::Record& record, const isa::Access& access, uint64_t extent);
  Residence check_local(const isa::Record& record, const isa::Access& access, uint64_t extent);
  void check_tensor_length(const isa::Record& record, const isa::Access& access, uint64_t extent, Severity severity);
  void report_capacity(isa::Space space);
  void report_stray_address(const isa::Record& record, const isa::Access& access, uint64_t extent);
  Message describe_usage(isa::Space space) const;

  Reporter& reporter_;
  const soc::Soc& soc_;
  const isa::CoreState& core_;
  const GlobalMemory& global_;
  const Task* const launch_;  // May be null.
  std::vector<Buffer> buffers_;
  // Of each buffer, as far as it lies in its memory, and then of each memory.
  std::array<Extent, isa::kMaxBuffers + isa::kSpaces> extents_{};
  std::array<Region*, 32> recent_{};
  std::array<Usage, isa::kSpaces> usage_;
};

}  // namespace ascsim::check
