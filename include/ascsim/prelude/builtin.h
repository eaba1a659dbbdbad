// What the device compiler knows without any #include. The driver puts this before every Ascend C source.
#pragma once

#include "ascsim/api/language/core_role.h"
#include "ascsim/api/language/dialect.h"
#include "ascsim/api/language/from_bytes.h"
#include "ascsim/api/language/launch.h"
#include "ascsim/api/language/scalar_functions.h"
#include "ascsim/api/language/types.h"

using float16_t = half;
using float32_t = float;
