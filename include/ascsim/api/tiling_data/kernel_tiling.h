// The plain tiling structs of the high-level APIs, under their global names. See tiling_struct.h.
#pragma once

#include "ascsim/api/tiling_data/tiling_struct.h"

// Matmul
#include "ascsim/api/tiling_data/matmul.h"

// Other high-level APIs
#include "ascsim/api/tiling_data/highlevel.h"

using namespace AscendC::tiling;
