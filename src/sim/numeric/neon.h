// Arm's header has a bfloat16_t of its own, at global scope like Ascend C's. Include this before any Highway header.
#pragma once

#ifdef __aarch64__
#define bfloat16_t neon_bfloat16_t
#include <arm_neon.h>
#undef bfloat16_t
#endif
