// The device compiler's keywords. `ascsim cc` takes back those that carry meaning (ascsim/prelude/keywords.h).
#pragma once

#include <cstddef>
#include <cstdint>

#define __global__
#define __aicore__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __kfc_workspace__
#define __BLOCK_LOCAL__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__

#define __host__
#define __host_aicore__
#define __local_mem__ __ubuf__
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __forceinline__ inline __attribute__((always_inline))

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
