// The Ascend C language. It includes no heavy standard header: kernels must compile quickly.
#pragma once

// Language
#include "language/constants.h"
#include "language/core_role.h"
#include "language/launch.h"
#include "language/scalar_functions.h"

// Memory
#include "memory/global_tensor.h"
#include "memory/layout.h"
#include "memory/local_tensor.h"
#include "memory/pipe.h"

// System
#include "system/cache.h"
#include "system/control.h"
#include "system/numeric_limits.h"
#include "system/scalar.h"
#include "system/state.h"

// Synchronisation
#include "sync/cross_core.h"
#include "sync/cube_group.h"
#include "sync/flags.h"

// Movement
#include "movement/atomic.h"
#include "movement/data_copy.h"

// Vector: element-wise
#include "vector/arithmetic.h"
#include "vector/cast.h"
#include "vector/compare.h"
#include "vector/fill.h"
#include "vector/logic.h"
#include "vector/mask.h"
#include "vector/operators.h"

// Vector: across lanes
#include "vector/permute.h"
#include "vector/reduce.h"
#include "vector/sort.h"

// Cube
#include "cube/bit_mode.h"
#include "cube/fixpipe.h"
#include "cube/format_copy.h"
#include "cube/image.h"
#include "cube/load_data.h"
#include "cube/mmad.h"

// Debugging
#include "debug/assertion.h"
#include "debug/dump.h"
#include "debug/printf.h"
#include "debug/stamps.h"
#include "debug/tiling_key.h"
#include "debug/watch.h"

// Tiling
#include "kernel_tiling/kernel_tiling.h"
#include "memory/tensor_list.h"

// High-level APIs
#include "highlevel/elementwise.h"
#include "highlevel/filling.h"
#include "highlevel/layout.h"
#include "highlevel/normalization.h"
#include "highlevel/quantization.h"
#include "highlevel/reduction.h"
#include "highlevel/softmax.h"
#include "highlevel/sorting.h"
