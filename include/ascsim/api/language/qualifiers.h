// The device compiler's keywords. ascsim's own compiler reads a source once for the host and once for the device, and
// src/translator/keywords.cpp gives these attributes their meaning. Under any other compiler the keywords are empty.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascsim_features.h"

#ifdef ASCSIM_TRANSLATOR
#define __global__ __attribute__((ascsim_kernel))
#define __aicore__ __attribute__((ascsim_device))
#define __host__ __attribute__((host))
#define __vector__ __aicore__ __attribute__((annotate("ascsim.cores", 0, 1, 0)))
#define __cube__ __aicore__ __attribute__((annotate("ascsim.cores", 1, 0, 0)))
#define __mix__(cubes, vectors) __aicore__ __attribute__((annotate("ascsim.cores", cubes, vectors, 1)))
#define __kfc_workspace__ __attribute__((annotate("ascsim.workspace")))
#else
#define __global__
#define __aicore__
#define __host__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __kfc_workspace__
#endif

// ASCSIM_STRICT is the device's side, unless `device-dialect` is allowed. ASCSIM_SPACES is that too, except in a source
// of SIMT kernels, whose pointers are generic.
// A space's number is that of its isa::Space, plus 1. Host code knows no spaces (CPP标准支持/语法限制/函数.md).
#if defined(ASCSIM_SPACES)
#define ASCSIM_SPACE(name, number) __attribute__((address_space(number), ascsim_in_##name))
#elif defined(ASCSIM_DEVICE_PASS)
#define ASCSIM_SPACE(name, number) __attribute__((ascsim_in_##name))
#else
#define ASCSIM_SPACE(name, number)
#endif
#define __gm__ ASCSIM_SPACE(gm, 1)
#define __ubuf__ ASCSIM_SPACE(ub, 2)
#define __cbuf__ ASCSIM_SPACE(l1, 3)
#define __ca__ ASCSIM_SPACE(l0a, 4)
#define __cb__ ASCSIM_SPACE(l0b, 5)
#define __cc__ ASCSIM_SPACE(l0c, 6)
#define __biasbuf__ ASCSIM_SPACE(bias, 7)
#define __fbuf__ ASCSIM_SPACE(fixbuf, 8)
#ifdef ASCSIM_DEVICE_PASS
#define __BLOCK_LOCAL__ __attribute__((ascsim_in_block))
#else
#define __BLOCK_LOCAL__
#endif

#define __host_aicore__ __host__ __aicore__
#define __local_mem__ __ubuf__
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __forceinline__ inline __attribute__((always_inline))

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

// The architecture. Our headers go by ASCSIM_ARCH, since the host's side of a source has no __NPU_ARCH__.
#ifndef ASCSIM_TRANSLATOR
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
#define ASCSIM_ARCH __NPU_ARCH__
#endif

// The host's side has no __NPU_ARCH__, so on any chip it may be reading a branch that is meant for the 950.
#if ASCSIM_FEATURE(vector_functions) || (defined(ASCSIM_TRANSLATOR) && !defined(ASCSIM_DEVICE_PASS))
#ifdef ASCSIM_DEVICE_PASS
#define ASCSIM_MARK(...) __attribute__((annotate(__VA_ARGS__)))
#else
#define ASCSIM_MARK(...)
#endif
#define __ssbuf__ ASCSIM_SPACE(ssbuf, 9)
#define __simd_vf__ __aicore__ ASCSIM_MARK("ascsim.registers")
#define __simd_callee__ __aicore__ ASCSIM_MARK("ascsim.register_callee")
#define __simt_vf__ __aicore__ ASCSIM_MARK("ascsim.threads")
#define __simt_callee__ __aicore__ ASCSIM_MARK("ascsim.thread_callee")
#define __launch_bounds__(...) ASCSIM_MARK("ascsim.most_threads", __VA_ARGS__)
#define __maxnreg__(count) ASCSIM_MARK("ascsim.most_registers", count)
#define LAUNCH_BOUND(count) __launch_bounds__(count)
#define __no_simd_vf_fusion__
#endif
