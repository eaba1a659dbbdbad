// Finds the stores to an operator's inputs that the checker does not see: those through raw pointers, and all when it
// is off. A small input is compared with a copy. Any other is read-only during the launch, which costs nothing for each
// byte, and gives the line of the store.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>

#include "ascsim/isa/listener.h"
#include "sim/findings/findings.h"
#include "sim/isa/operands.h"

namespace ascsim::machine {

class InputGuard {
 public:
  using AllocationOf = std::function<std::optional<isa::Allocation>(const void*)>;
  InputGuard(const isa::Launch& launch, const AllocationOf& allocation_of);
  ~InputGuard();
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;

  struct Culprit {
    const char* api;
    findings::Location location;
    std::string core;
  };
  // From the handler of a fault. True if the guard caused it; the instruction can then be repeated.
  bool lets_through(const void* address, const std::function<Culprit()>& culprit);

  // Once the listeners have heard that the launch ended. It says nothing if the checker has.
  void report() const;

 private:
  struct Copy {
    std::span<const uint8_t> place;
    std::vector<uint8_t> values;
  };
  struct Guarded {
    const isa::Operands::Input* input = nullptr;
    std::span<uint8_t> pages;  // Read-only until the first store.
    Copy ends[2];              // All that lies outside the input's whole pages, or else everything.
    std::atomic<const uint8_t*> stored_at = nullptr;
    Culprit culprit = {"the kernel", {}, {}};
  };

  const isa::Kernel& kernel_;
  uint64_t earlier_findings_ = 0;
  std::deque<Guarded> guarded_;
};

}  // namespace ascsim::machine
