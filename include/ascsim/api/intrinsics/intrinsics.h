// The device compiler's built-in functions for dav-2201. No page describes them: each takes the meaning of the function
// of the C interface that stands for the same instruction, and findings name its C++ counterpart.
//
// Their names are short, and users choose the same. So the compiler looks in this namespace only for a name that the
// source does not declare.
#pragma once

#include "ascsim/api/c/asc_simd.h"

// Declares `name` as a call of something else. The lists are in parentheses.
#define ASCSIM_INTRINSIC(name, templates, parameters, ...) \
  template <ASCSIM_C_LIST templates>                       \
  void name(ASCSIM_C_LIST parameters, ASCSIM_SITE) {       \
    using namespace ::ascsim;                              \
    __VA_ARGS__;                                           \
  }

namespace ascsim::intrinsics {
#include "ascsim/api/intrinsics/movement.h"
#include "ascsim/api/intrinsics/scalar.h"
#include "ascsim/api/intrinsics/vector.h"
}  // namespace ascsim::intrinsics
#ifndef ASCSIM_TRANSLATOR
using namespace ascsim::intrinsics;
#endif

#undef ASCSIM_INTRINSIC
