// The host side of the high-level APIs.
#pragma once

// Programs count on the toolkit's header bringing this and securec.h.
#include <iostream>

#include "ascsim/host/platform/platform_ascendc.h"
#include "ascsim/host/securec.h"

// Host code also names `half` and constants such as BLOCK_CUBE, if its standard allows.
#if __cplusplus >= 201703L
#include "ascsim/api/language/types.h"
#endif

// Matmul
#include "ascsim/host/tiling/matmul_tilers.h"

// Other high-level APIs
#include "ascsim/host/tiling/elementwise_sizes.h"
#include "ascsim/host/tiling/row_tilings.h"
