#include "sim/machine/fiber.h"

#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define WITH_ASAN(...) __VA_ARGS__
#else
#define WITH_ASAN(...)
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define WITH_TSAN(...) __VA_ARGS__
#else
#define WITH_TSAN(...)
#endif

namespace ascsim::machine {

namespace {

// The stack is the Fiber's, and outlives whatever runs on it.
struct BorrowedStack {
  boost::context::stack_context allocate() const { return stack; }
  static void deallocate(boost::context::stack_context& /*stack*/) {}

  boost::context::stack_context stack;
};

}  // namespace

Fiber::Fiber() : stack_(Mapping::stack(kStackBytes)) {
  if (!stack_) throw std::bad_alloc();
}

Fiber::~Fiber() {  // NOLINT(modernize-use-equals-default)
  WITH_ASAN(ASAN_UNPOISON_MEMORY_REGION(stack_.data(), kStackBytes));
  WITH_TSAN(if (tsan_fiber_ != nullptr) __tsan_destroy_fiber(tsan_fiber_));
}

void Fiber::prepare(void (*body)()) {
  WITH_ASAN(ASAN_UNPOISON_MEMORY_REGION(stack_.data(), kStackBytes));
  WITH_TSAN(if (tsan_fiber_ != nullptr) __tsan_destroy_fiber(tsan_fiber_); tsan_fiber_ = __tsan_create_fiber(0));
  BorrowedStack stack;
  stack.stack.size = kStackBytes;
  stack.stack.sp = stack_.data() + kStackBytes;
  // The constructor enters the stack once, and comes back.
  WITH_TSAN(tsan_host_ = __tsan_get_current_fiber(); __tsan_switch_to_fiber(tsan_fiber_, 0));
  own_.hold({std::allocator_arg, stack, [this, body](boost::context::fiber&& host) {
               WITH_ASAN(__sanitizer_finish_switch_fiber(nullptr, &host_stack_, &host_stack_bytes_));
               host_.hold(std::move(host));
               body();
               return boost::context::fiber();
             }});
  WITH_TSAN(__tsan_switch_to_fiber(tsan_host_, 0));
}

void Fiber::resume() {
  WITH_ASAN(void* saved; __sanitizer_start_switch_fiber(&saved, stack_.data(), kStackBytes));
  WITH_TSAN(tsan_host_ = __tsan_get_current_fiber(); __tsan_switch_to_fiber(tsan_fiber_, 0));
  own_.hold(std::move(own_.fiber).resume());
  WITH_ASAN(__sanitizer_finish_switch_fiber(saved, nullptr, nullptr));
}

void Fiber::suspend() {
  WITH_ASAN(void* saved; __sanitizer_start_switch_fiber(&saved, host_stack_, host_stack_bytes_));
  WITH_TSAN(__tsan_switch_to_fiber(tsan_host_, 0));
  host_.hold(std::move(host_.fiber).resume());
  WITH_ASAN(__sanitizer_finish_switch_fiber(saved, &host_stack_, &host_stack_bytes_));
}

void Fiber::exit() {
  WITH_ASAN(__sanitizer_start_switch_fiber(nullptr, host_stack_, host_stack_bytes_));
  WITH_TSAN(__tsan_switch_to_fiber(tsan_host_, 0));
  std::move(host_.fiber).resume();
  __builtin_unreachable();
}

bool Fiber::overflowed_at(const void* address) const {
  return address < stack_.data() && address >= stack_.data() - Mapping::kStackGuard;
}

}  // namespace ascsim::machine
