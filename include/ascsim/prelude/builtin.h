// What the device compiler knows without any #include. It is precompiled, and comes before every Ascend C source.
#pragma once

#include "ascsim/api/kernel_operator.h"
#include "ascsim/api/language/from_bytes.h"

using float16_t = half;
using float32_t = float;

#ifdef ASCSIM_DEVICE_PASS
#include "ascsim/api/intrinsics/intrinsics.h"
#include "ascsim/prelude/hooks.h"
#endif

// Like an intrinsic, it is found only if the source declares nothing of that name.
#ifdef ASCSIM_NO_BFLOAT16
#undef bfloat16_t
namespace ascsim::intrinsics {
using bfloat16_t = __bf16;
}
#endif

// clang's name for the function that takes what stands between <<< and >>>.
#ifdef ASCSIM_SIMT
inline int cudaConfigureCall(dim3 blocks, dim3 threads, uint64_t dynamic_ub = 0, const void* stream = nullptr) {
  ascsim::lowering::LaunchConfiguration configuration = {0, dynamic_ub, const_cast<void*>(stream)};
  configuration.grid = {blocks.x, blocks.y, blocks.z};
  configuration.threads = {threads.x, threads.y, threads.z};
  configuration.blocks = configuration.grid.volume();
  ascsim::lowering::configure_launch(configuration);
  return 0;
}
#else
inline int cudaConfigureCall(uint64_t blocks, ascsim::lowering::DynamicUbSize dynamic_ub = 0,
                             const void* stream = nullptr) {
  ascsim::lowering::configure_launch({blocks, dynamic_ub.bytes, const_cast<void*>(stream)});
  return 0;
}
#endif
