// Assertions and logging (基础API/调试接口/异常检测). In a kernel a failure ends the launch; on the host, the process.
#pragma once

#include <cassert>

#include "ascsim/api/debug/printf.h"

namespace ascsim::lowering {

[[noreturn]] void assertion_failed(Site site, const char* expression, const char* format, const Printed* arguments);

template <typename... Arguments>
[[noreturn]] void fail_assertion(Site site, const char* expression, const char* format = "", Arguments... arguments) {
  const Printed list[] = {printed(promoted(arguments))..., {}};
  assertion_failed(site, expression, format, list);
}

}  // namespace ascsim::lowering

#define ASCSIM_ASSERT(condition, text, ...)    \
  (ASCSIM_LIKELY(static_cast<bool>(condition)) \
       ? void()                                \
       : ::ascsim::lowering::fail_assertion(::ascsim::isa::Site::here(), text, ##__VA_ARGS__))

#define ascendc_assert(condition, ...) ASCSIM_ASSERT(condition, #condition, ##__VA_ARGS__)

// See debug/settings.h, which also defines assert.
#ifndef ASSERT
#define ASSERT(...) ASCSIM_CPU_ASSERT(__VA_ARGS__)
#endif

#define ASCENDC_ASSERT(condition, ...)                                             \
  do {                                                                             \
    if (!(condition)) {                                                            \
      __VA_ARGS__;                                                                 \
      ::ascsim::lowering::fail_assertion(::ascsim::isa::Site::here(), #condition); \
    }                                                                              \
  } while (false)

// Only errors are printed.
enum { KERNEL_DEBUG, KERNEL_INFO, KERNEL_WARN, KERNEL_ERROR };
#define KERNEL_LOG(level, format, ...)                                                             \
  do {                                                                                             \
    if ((level) == KERNEL_ERROR)                                                                   \
      ::ascsim::lowering::print("[ERROR] %s:%d: " format "\n", __FILE__, __LINE__, ##__VA_ARGS__); \
  } while (false)

[[noreturn]] inline void __trap(ASCSIM_SITE) { ascsim::lowering::assertion_failed(site, nullptr, "", nullptr); }

namespace AscendC {

[[noreturn]] inline void Trap(ASCSIM_SITE) { __trap(site); }

}  // namespace AscendC
