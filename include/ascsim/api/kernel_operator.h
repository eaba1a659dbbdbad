// The Ascend C language. It includes no heavy standard header: kernels must compile quickly.
#pragma once

// Language
#include "ascsim/api/language/constants.h"
#include "ascsim/api/language/core_role.h"
#include "ascsim/api/language/launch.h"
#include "ascsim/api/language/scalar_functions.h"

// Memory
#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/layout.h"
#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/memory/pipe.h"

// System
#include "ascsim/api/system/cache.h"
#include "ascsim/api/system/control.h"
#include "ascsim/api/system/numeric_limits.h"
#include "ascsim/api/system/scalar.h"
#include "ascsim/api/system/state.h"

// Synchronisation
#include "ascsim/api/sync/cross_core.h"
#include "ascsim/api/sync/cube_group.h"
#include "ascsim/api/sync/flags.h"

// Movement
#include "ascsim/api/movement/atomic.h"
#include "ascsim/api/movement/data_copy.h"

// Vector: element-wise
#include "ascsim/api/vector/arithmetic.h"
#include "ascsim/api/vector/cast.h"
#include "ascsim/api/vector/compare.h"
#include "ascsim/api/vector/fill.h"
#include "ascsim/api/vector/logic.h"
#include "ascsim/api/vector/mask.h"
#include "ascsim/api/vector/operators.h"

// Vector: across lanes
#include "ascsim/api/vector/permute.h"
#include "ascsim/api/vector/reduce.h"
#include "ascsim/api/vector/sort.h"

// Cube
#include "ascsim/api/cube/bit_mode.h"
#include "ascsim/api/cube/fixpipe.h"
#include "ascsim/api/cube/format_copy.h"
#include "ascsim/api/cube/image.h"
#include "ascsim/api/cube/load_data.h"
#include "ascsim/api/cube/mmad.h"

// Debugging
#include "ascsim/api/debug/assertion.h"
#include "ascsim/api/debug/dump.h"
#include "ascsim/api/debug/printf.h"
#include "ascsim/api/debug/stamps.h"
#include "ascsim/api/debug/watch.h"

// Tiling
#include "ascsim/api/memory/tensor_list.h"
#include "ascsim/api/tiling_data/kernel_tiling.h"

// High-level APIs
#include "ascsim/api/highlevel/elementwise.h"
#include "ascsim/api/highlevel/filling.h"
#include "ascsim/api/highlevel/layout.h"
#include "ascsim/api/highlevel/normalization.h"
#include "ascsim/api/highlevel/quantization.h"
#include "ascsim/api/highlevel/reduction.h"
#include "ascsim/api/highlevel/softmax.h"
#include "ascsim/api/highlevel/sorting.h"

// What only the 950 has costs the other chips nothing to compile.
#if ASCSIM_FEATURE(small_floats)
#include "ascsim/api/language/small_types.h"
#else
// Libraries for several chips name it in their templates' conditions.
namespace AscendC {
struct fp8_e8m0_t;
}  // namespace AscendC
#endif
#if ASCSIM_FEATURE(vector_functions)
#include "ascsim/api/highlevel/conditions.h"
#include "ascsim/api/highlevel/interleave.h"
#include "ascsim/api/highlevel/policies.h"
#include "ascsim/api/highlevel/random.h"
#include "ascsim/api/movement/nd_copy.h"
#include "ascsim/api/reg/reg.h"
#include "ascsim/api/simt/simt.h"
#endif

// Last, since it names some of the above.
#include "ascsim/api/debug/settings.h"
