// The Highway targets that ascsim compiles. Include this before any Highway header.
#pragma once

#include "sim/numeric/neon.h"

// Each target multiplies the build time, so only these are kept: AVX-512, AVX2, NEON and a portable one of one lane.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SCALAR))
#endif
#ifndef HWY_BROKEN_EMU128
#define HWY_BROKEN_EMU128 1
#endif
