#include "sim/machine/fiber.h"

#include <boost/context/detail/fcontext.hpp>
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

namespace context = boost::context::detail;

Fiber::Fiber() : stack_(Mapping::stack(kStackBytes)) {
  if (!stack_) throw std::bad_alloc();
}

Fiber::~Fiber() {  // NOLINT(modernize-use-equals-default)
  WITH_ASAN(ASAN_UNPOISON_MEMORY_REGION(stack_.data(), kStackBytes));
  WITH_TSAN(if (tsan_fiber_ != nullptr) __tsan_destroy_fiber(tsan_fiber_));
}

template <typename Transfer>
void Fiber::start(Transfer from) {
  auto& self = *static_cast<Fiber*>(from.data);
  WITH_ASAN(__sanitizer_finish_switch_fiber(nullptr, &self.host_stack_, &self.host_stack_bytes_));
  self.host_context_ = from.fctx;
  self.body_();
}

void Fiber::prepare(void (*body)()) {
  WITH_ASAN(ASAN_UNPOISON_MEMORY_REGION(stack_.data(), kStackBytes));
  WITH_TSAN(if (tsan_fiber_ != nullptr) __tsan_destroy_fiber(tsan_fiber_); tsan_fiber_ = __tsan_create_fiber(0));
  body_ = body;
  context_ = context::make_fcontext(stack_.data() + kStackBytes, kStackBytes, start<context::transfer_t>);
}

void Fiber::resume() {
  WITH_ASAN(void* saved; __sanitizer_start_switch_fiber(&saved, stack_.data(), kStackBytes));
  WITH_TSAN(tsan_host_ = __tsan_get_current_fiber(); __tsan_switch_to_fiber(tsan_fiber_, 0));
  context_ = context::jump_fcontext(context_, this).fctx;
  WITH_ASAN(__sanitizer_finish_switch_fiber(saved, nullptr, nullptr));
}

void Fiber::suspend() {
  WITH_ASAN(void* saved; __sanitizer_start_switch_fiber(&saved, host_stack_, host_stack_bytes_));
  WITH_TSAN(__tsan_switch_to_fiber(tsan_host_, 0));
  host_context_ = context::jump_fcontext(host_context_, nullptr).fctx;
  WITH_ASAN(__sanitizer_finish_switch_fiber(saved, &host_stack_, &host_stack_bytes_));
}

void Fiber::exit() {
  WITH_ASAN(__sanitizer_start_switch_fiber(nullptr, host_stack_, host_stack_bytes_));
  WITH_TSAN(__tsan_switch_to_fiber(tsan_host_, 0));
  context::jump_fcontext(host_context_, nullptr);
  __builtin_unreachable();
}

bool Fiber::overflowed_at(const void* address) const {
  return address < stack_.data() && address >= stack_.data() - Mapping::kStackGuard;
}

}  // namespace ascsim::machine
