// In CPU mode one compilation serves every tiling key, and ICPU_SET_TILING_KEY chooses.
#pragma once

#include "ascsim/isa/target.h"

#if !defined(TILING_KEY_VAR) && (defined(ASCENDC_CPU_DEBUG) || defined(__CCE_KT_TEST__))
#define TILING_KEY_VAR (::ascsim::isa::tiling_key)
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#endif
