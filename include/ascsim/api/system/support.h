// For APIs that only some chips have, and that issue no instruction under their own name.
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/isa/core.h"

namespace ascsim::lowering {

// Lets the checker look the name up in data/api.
inline void expect_api(const char* api, Site site) { const isa::ApiScope scope(api, site); }

}  // namespace ascsim::lowering
