// Overloads and modes that only some chips have. Whole APIs and their types are rows of data/api.
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/isa/core.h"
#include "ascsim/isa/rules.h"

namespace ascsim::lowering {

inline void expect_offered(bool offered, const char* what, const char* repair, Site site) {
  if (ASCSIM_UNLIKELY(!offered))
    isa::error(isa::Rule::unsupported_type, site, "dav-%u has no %s\n%s", isa::core().arch, what, repair);
}

}  // namespace ascsim::lowering
