// The chip as the runtime sees it: global memory, and launches that run to their end.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include <mutex>
#include <span>
#include "ascsim/isa/listener.h"
#include "ascsim/isa/rules.h"
#include "sim/soc/soc.h"

namespace ascsim::machine {

struct Options {
  uint32_t threads = 0;        // 0: as many as the process may use.
  double timeout_seconds = 0;  // For one launch; 0 is no limit.
  uint64_t seed = 0;           // Other than 0, shuffles the order in which cores start.
  bool checks = true;          // Whether isa::error and isa::warning report.
  bool reference = false;      // Every fast path is off: see isa::Path.
  // While it is true, launches end as if their time were up. A signal handler may set it.
  const std::atomic<bool>* cancelled = nullptr;

  bool operator==(const Options&) const = default;
};

struct Outcome {
  std::optional<isa::Rule> failure;    // Why the launch ended early. The finding has been added to the report.
  isa::Unit unit = isa::Unit::vector;  // Of the core that failed.
};

// Thread-safe: calls take turns.
class Device {
 public:
  Device(const soc::Soc& soc, const Options& options);
  ~Device();

  const soc::Soc& soc() const;
  // The listener is first told of the allocations that exist, as initialised ones. It must outlive the device.
  void listen(isa::Listener& listener);

  // Zero-filled and 512-byte aligned; null if the host is out of memory. See Listener::allocated, and
  // Allocation::padding, which by default is that of aclrtMalloc.
  void* allocate(uint64_t bytes, bool initialised = false, std::optional<uint32_t> padding = {});
  // Fills an allocation with poison. To the listeners it is released, and made again with the same number.
  void renew(void* begin);
  // Makes the caller's own memory count as an allocation until release().
  void adopt(void* begin, uint64_t bytes, bool initialised);
  // False if no allocation starts there.
  bool release(void* begin);
  std::optional<isa::Allocation> allocation_of(const void* pointer) const;
  // Of what allocate() returned, with the slack around it.
  std::span<uint8_t> pages_of(const void* begin) const;
  // Other threads' calls wait while the result lives.
  std::unique_lock<std::recursive_mutex> hold() const;

  // For the host, in any direction.
  void copy(void* dst, const void* src, uint64_t bytes, isa::Site site = isa::Site::unknown());
  // The same for the listeners, when the host uses the bytes where they are.
  void read_in_place(const void* src, uint64_t bytes);
  void fill(void* dst, uint8_t value, uint64_t bytes);

  Outcome run(const isa::Launch& launch);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ascsim::machine
