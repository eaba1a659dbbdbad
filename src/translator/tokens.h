#pragma once

#include "compiler/request.h"

namespace ascsim::translator {

// The action "tokens".
void write_tokens(const compiler::Request& request);

}  // namespace ascsim::translator
