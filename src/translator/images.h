// From the device's passes to one module, with a lowering::KernelImage for each kernel.
#pragma once

#include "translator/pass.h"

namespace ascsim::translator {

// Whether cube cores need code of their own.
bool needs_cube_pass(const Pass& vector);

// `cube` may be null. Its module is used up, and both must have the same context.
llvm::Module& link_device_code(Pass& vector, Pass* cube);

}  // namespace ascsim::translator
