// The older way to run a kernel on a CPU: the plain host compiler, GmAlloc and ICPU_RUN_KF
// (基础API/调试接口/CPU孪生调试).
#pragma once

// Programs on this route rely on these being included.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "ascsim/api/kernel_operator.h"
#include "ascsim/isa/kernel.h"
#include "ascsim/isa/target.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

// The host writes this memory directly, so the checker takes all of it as initialised.
void* GmAlloc(size_t size);
void GmFree(void* ptr);
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

namespace ascsim::lowering {

// The cores of a block: those of the last SetKernelMode, or else those that the kernel has on a card, as far as they
// are known. `image` may be null.
isa::CoreMix cpu_debug_mix(const char* kernel, const KernelImage* image);

template <typename Call, typename... Arguments>
void run_cpu_debug(const char* name, Site site, uint64_t blocks, const Call& call, Arguments... arguments) {
  const auto body = [&] { call(arguments...); };
  const KernelImage* image = nullptr;
#ifdef ASCSIM_TRANSLATOR
  image_wanted() = &image;
  body();
#endif
  isa::Launch launch;
  launch.kernel.name = name;
  launch.kernel.site = site;
  launch.kernel.mix = cpu_debug_mix(name, image);
  launch.kernel.arch = ASCSIM_ARCH;
  launch.kernel.raw_global_stores = true;  // Nothing has looked at the source.
  launch.blocks = blocks;
  launch.entry = [](const void* closure) { (*static_cast<decltype(&body)>(closure))(); };
  launch.arguments = &body;
  launch.awaited = true;
  isa::launch(launch);
}

// The library itself is built for no chip.
#ifndef ASCSIM_IN_LIBRARY
#define ASCSIM_QUOTE(text) #text
#define ASCSIM_ARCH_NAME(arch) "dav-" ASCSIM_QUOTE(arch)
inline const bool kCpuDebugTarget = isa::built_for(ASCSIM_ARCH_NAME(ASCSIM_ARCH));
#undef ASCSIM_ARCH_NAME
#undef ASCSIM_QUOTE
#endif

}  // namespace ascsim::lowering

// ascsim's compiler lets a __global__ function be called only through a pointer.
#ifdef ASCSIM_TRANSLATOR
#define ASCSIM_CALLABLE(kernel) (+kernel)
#else
#define ASCSIM_CALLABLE(kernel) kernel
#endif

#define ICPU_RUN_KF(func, numBlocks, ...)              \
  ::ascsim::lowering::run_cpu_debug(                   \
      #func, ::ascsim::isa::Site::here(), (numBlocks), \
      [&](const auto&... ascsim_arguments) {           \
        ASCSIM_CALLABLE(func)                          \
        (ascsim_arguments...);                         \
      },                                               \
      ##__VA_ARGS__)

#define ICPU_SET_TILING_KEY(tilingKey) (::ascsim::isa::tiling_key = static_cast<uint64_t>(tilingKey))
