// What the device compiler knows without any #include. The driver puts this before every Ascend C source.
#pragma once

#include "language/core_role.h"
#include "language/dialect.h"
#include "language/from_bytes.h"
#include "language/launch.h"
#include "language/scalar_functions.h"
#include "language/types.h"

using float16_t = half;
using float32_t = float;
