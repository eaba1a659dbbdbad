// Launchers that take the address of each argument, for aclrtLaunchKernelWithArgsArray. Where the macro is defined, the
// compiler gives every kernel one under its own name.
#pragma once

#include <utility>

#include "ascsim/api/language/launch.h"

#define ASCSIM_ARRAY_LAUNCHER(name, ...)                                                                       \
  extern "C" __attribute__((visibility("default"))) bool ascsim_launcher_##name(uint32_t blocks, void* stream, \
                                                                                void** values) {               \
    return ::ascsim::lowering::launch_by_array(&__VA_ARGS__, {blocks, 0, stream}, values);                     \
  }

namespace ascsim::lowering {

template <typename... Parameters, size_t... kIndex>
__host__ void spread([[maybe_unused]] void (*kernel)(Parameters...), [[maybe_unused]] void** values,
                     std::index_sequence<kIndex...>) {
#ifndef ASCSIM_DEVICE_PASS
  kernel(*static_cast<std::remove_reference_t<Parameters>*>(values[kIndex])...);
#endif
}

// False if an argument is missing.
template <typename... Parameters>
__host__ bool launch_by_array(void (*kernel)(Parameters...), const LaunchConfiguration& configuration, void** values) {
  for (size_t i = 0; i != sizeof...(Parameters); ++i) {
    if (values == nullptr || values[i] == nullptr) return false;
  }
  configure_launch(configuration);
  spread(kernel, values, std::index_sequence_for<Parameters...>());
  return true;
}

}  // namespace ascsim::lowering
