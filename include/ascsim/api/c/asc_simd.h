// The C interface (api/SIMD-API/C-API). Findings name each function's C++ counterpart.
#pragma once

#include "ascsim/api/c/control.h"
#include "ascsim/api/c/cube.h"
#include "ascsim/api/c/movement.h"
#include "ascsim/api/c/vector_across.h"
#include "ascsim/api/c/vector_elementwise.h"

#if ASCSIM_FEATURE(vector_functions)
#include "ascsim/api/c/nd_copy.h"
#include "ascsim/api/c/register_casts.h"
#endif
