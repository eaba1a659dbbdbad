// The plain tiling structs of the high-level APIs, under their global names. See tiling_struct.h.
#pragma once

#include "kernel_tiling/tiling_struct.h"

// Matmul
#include "matmul/tiling_data.h"

// Other high-level APIs
#include "highlevel/tiling_data.h"

using namespace AscendC::tiling;
