// The host side of the high-level APIs.
#pragma once

// Programs count on the toolkit's header bringing this and securec.h.
#include <iostream>

#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// Matmul
#include "matmul/host_tilers.h"

// Other high-level APIs
#include "tiling/elementwise_sizes.h"
#include "tiling/row_tilings.h"
