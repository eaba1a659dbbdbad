// Kernel types, and what <<<>>> and a __global__ function are compiled to.
#pragma once

#include <type_traits>

#include "ascsim/isa/buffers.h"
#include "ascsim/isa/core.h"
#include "ascsim/isa/kernel.h"
#include "ascsim/isa/target.h"

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX
};

// The compiler looks for these calls. Under any other, the default type is noted for ICPU_RUN_KF as the program starts.
#ifdef ASCSIM_TRANSLATOR
#define KERNEL_TASK_TYPE_DEFAULT(type) ::ascsim::lowering::default_task_type(type)
#define KERNEL_TASK_TYPE(key, type) ::ascsim::lowering::task_type_if((key) == TILING_KEY_VAR, type)
#else
#define KERNEL_TASK_TYPE_DEFAULT(type)                                                       \
  do {                                                                                       \
    static constexpr const char* ascsim_kernel = __func__;                                   \
    struct AscsimDeclaration {                                                               \
      static bool note() { return ::ascsim::lowering::note_task_type(ascsim_kernel, type); } \
    };                                                                                       \
    (void)::ascsim::lowering::kNoted<AscsimDeclaration>;                                     \
  } while (false)
#define KERNEL_TASK_TYPE(key, type)
#endif

// The toolkit learns the size of an operator's tiling data from these, and in a direct launch they do nothing. Here the
// host's own figure is used.
#define REGISTER_TILING_DEFAULT(...) using AscsimDefaultTiling [[maybe_unused]] = __VA_ARGS__
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

namespace ascsim::lowering {

constexpr isa::CoreMix mixed_cores(int cubes, int vectors) {
  return {static_cast<uint8_t>(cubes), static_cast<uint8_t>(vectors), true};
}

constexpr isa::CoreMix cores_of(int kernel_type) {
  switch (kernel_type) {
    case KERNEL_TYPE_AIC_ONLY:
      return {1, 0, false};
    case KERNEL_TYPE_MIX_AIV_1_0:
      return mixed_cores(0, 1);
    case KERNEL_TYPE_MIX_AIC_1_0:
      return mixed_cores(1, 0);
    case KERNEL_TYPE_MIX_AIC_1_1:
      return mixed_cores(1, 1);
    case KERNEL_TYPE_MIX_AIC_1_2:
      return mixed_cores(1, 2);
    default:
      return {0, 1, false};
  }
}

bool note_task_type(const char* kernel, int kernel_type);
template <typename Declaration>
inline const bool kNoted = Declaration::note();

inline void default_task_type(int /*kernel_type*/) {}
inline void task_type_if(bool /*chosen*/, int /*kernel_type*/) {}

// One kernel, as the compiler writes it out (src/translator/images.cpp). The arguments of an entry lie as the members
// of a struct would.
struct KernelImage {
  using Entry = void (*)(const void* arguments);
  const char *name, *file;
  Entry entry, cube_entry;
  int32_t line, arch, cubes, vectors, mixed, auto_sync, raw_global_stores;
  int32_t workspace_offset;        // Of the argument that is the system's workspace, or -1.
  int32_t skips_system_workspace;  // The kernel gets the part after the system's, which Matmul writes.
  int32_t released_ub, fuses;
};

struct LaunchConfiguration {
  uint64_t blocks;
  uint64_t dynamic_ub_bytes;
  void* stream;
  // For a launcher that knows better than the kernel's source.
  uint8_t* system_workspace = nullptr;
  const isa::CoreMix* mix = nullptr;
  const void* argument_block = nullptr;
  const isa::Operands* operands = nullptr;
  isa::Extent grid = {}, threads = {};  // Only a SIMT kernel has them.
  uint64_t argument_bytes = 0;
};

// It may change the arguments.
void launch(const KernelImage& image, void* arguments, const LaunchConfiguration& configuration);

// Older code passes an L2 control pointer, always null, where the size of dynamic UB now goes.
struct DynamicUbSize {
  template <typename Size>
  DynamicUbSize([[maybe_unused]] Size size) {
    if constexpr (std::is_enum_v<Size> || std::is_arithmetic_v<Size>) bytes = static_cast<uint64_t>(size);
  }
  uint64_t bytes = 0;
};

// <<<>>> calls this. The host's side of the __global__ function then hands over each argument, and launches. On a core,
// as under ICPU_RUN_KF, that runs the kernel there. The image is null if the device's side has no such kernel.
void configure_launch(const LaunchConfiguration& configuration);
extern "C" int ascsim_add_argument(const void* value, size_t bytes, size_t offset);
extern "C" int ascsim_launch(const KernelImage* image);

// While it is set, the host's side of a __global__ function only leaves its image there.
const KernelImage**& image_wanted();

// The kernel's arguments in global memory, followed by its tiling data. Only an operator's launch has them there.
const void* argument_block(isa::Site site);

// extern __ubuf__ T name[]
void* dynamic_ub(isa::Site site);

}  // namespace ascsim::lowering
