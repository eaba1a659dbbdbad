// The C interface of dav-2201 (api/SIMD-API/C-API). Findings name each function's C++ counterpart.
#pragma once

#include "ascsim/api/c/control.h"
#include "ascsim/api/c/cube.h"
#include "ascsim/api/c/movement.h"
#include "ascsim/api/c/vector_across.h"
#include "ascsim/api/c/vector_elementwise.h"
