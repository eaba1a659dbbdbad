// The Highway targets of the cube's routines. Include it before any Highway header.
#pragma once

#include "sim/numeric/neon.h"

// Below AVX2 there is neither a fused multiply-add nor a conversion of halves, so those CPUs take the portable target.
// Scalable vectors cannot be kept in arrays.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#define ASCSIM_PORTABLE_TARGET (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128)
#define ASCSIM_UNROLL _Pragma("GCC unroll 64")
