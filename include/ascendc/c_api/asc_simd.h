// The C interface of dav-2201 (api/SIMD-API/C-API). Findings name each function's C++ counterpart.
#pragma once

#include "c_api/control.h"
#include "c_api/cube.h"
#include "c_api/movement.h"
#include "c_api/vector_across.h"
#include "c_api/vector_elementwise.h"
