// `device-dialect`: C++ that the device compiler refuses.
#pragma once

#include "translator/pass.h"

namespace ascsim::translator {

// Reports on the user's device functions and all that they call, whether a kernel reaches them or not. Sets
// Pass::hides_spaces.
void check_dialect(Pass& pass, const std::vector<const clang::FunctionDecl*>& functions);

}  // namespace ascsim::translator
