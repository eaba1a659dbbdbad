// A stack of its own for a core. It can be dropped at any point, as after a crash: nothing is unwound.
#pragma once

#include <boost/context/fiber.hpp>

#include "sim/machine/mapping.h"

namespace ascsim::machine {

class Fiber {
 public:
  static constexpr uint64_t kStackBytes = 2 << 20;

  Fiber();
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Forgets whatever ran before. `body` must end in exit().
  void prepare(void (*body)());
  // From the host thread, which must stay the same until the fiber is prepared again.
  void resume();
  // From the fiber, back to resume()'s caller.
  void suspend();
  [[noreturn]] void exit();

  bool holds(const void* address) const { return address >= stack_.data() && address < stack_.data() + kStackBytes; }
  bool overflowed_at(const void* address) const;

 private:
  // Destroying a boost::context::fiber unwinds its stack, so this one is only ever overwritten.
  union Context {
    Context() : fiber() {}
    ~Context() {}  // NOLINT(modernize-use-equals-default)
    void hold(boost::context::fiber&& next) { new (&fiber) boost::context::fiber(std::move(next)); }
    boost::context::fiber fiber;
  };

  Mapping stack_;
  Context own_, host_;
  // For the sanitizers, which must be told of every switch.
  [[maybe_unused]] const void* host_stack_ = nullptr;
  [[maybe_unused]] unsigned long host_stack_bytes_ = 0;
  [[maybe_unused]] void* tsan_fiber_ = nullptr;
  [[maybe_unused]] void* tsan_host_ = nullptr;
};

}  // namespace ascsim::machine
