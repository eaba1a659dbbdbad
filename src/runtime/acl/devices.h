// The calling thread's device.
#pragma once

#include <optional>

#include "acl/acl_base.h"

namespace ascsim::runtime {

// None until the thread has set a device or a context.
std::optional<int32_t> current_device();

// Fails, as a card does, if there is none.
aclError require_context();

}  // namespace ascsim::runtime
