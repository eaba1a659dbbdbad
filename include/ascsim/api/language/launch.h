// Kernel types, and what the rewriter turns <<<>>>, __global__ bodies and per-core variables into.
#pragma once

#include <type_traits>
#include <typeinfo>

#include "ascsim/isa/buffers.h"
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

// Under the plain host compiler, SetKernelMode chooses the cores.
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)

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

// What stands between <<< and >>>. While it lives, calling a __global__ function on this thread launches it.
class LaunchConfiguration {
 public:
  // Older code passes an L2 control pointer, always null, where the size of dynamic UB now goes.
  template <typename Size = int>
  explicit LaunchConfiguration(uint64_t block_count, Size dynamic_ub = 0, const void* on_stream = nullptr)
      : blocks(block_count), stream(const_cast<void*>(on_stream)) {
    if constexpr (std::is_enum_v<Size> || std::is_arithmetic_v<Size>)
      dynamic_ub_bytes = static_cast<uint64_t>(dynamic_ub);
    enter();
  }
  ~LaunchConfiguration();
  LaunchConfiguration(const LaunchConfiguration&) = delete;
  LaunchConfiguration& operator=(const LaunchConfiguration&) = delete;

  uint64_t blocks;
  uint64_t dynamic_ub_bytes = 0;
  void* stream;
  // For a launcher that knows better than the kernel's source.
  uint8_t* system_workspace = nullptr;
  const isa::CoreMix* mix = nullptr;
  const void* argument_block = nullptr;
  const isa::Operands* operands = nullptr;

 private:
  void enter();

  const LaunchConfiguration* outer_ = nullptr;
};

using KernelEntry = void (*)(const void* closure);

// Launches the kernel; on a core, as under ICPU_RUN_KF, runs it there. `cube_half` names an add_cube_half(), or is
// null.
void enter_kernel(const isa::Kernel& kernel, const volatile void* workspace, KernelEntry entry, const void* closure,
                  const char* cube_half);
void add_cube_half(const char* name, KernelEntry entry);

// Every core gets its own copy of the arguments.
template <typename Body>
void run_copy(const void* closure) {
  Body body = *static_cast<const Body*>(closure);
  body();
}

template <typename Body>
void run_kernel(const isa::Kernel& kernel, const volatile void* workspace, const Body& body) {
  enter_kernel(kernel, workspace, run_copy<Body>, &body, nullptr);
}

// In a source that is compiled once for each kind of core. Tag's name is the same in both images.
template <typename Tag, typename Body>
void run_split_kernel(const isa::Kernel& kernel, const volatile void* workspace, const Body& body) {
  enter_kernel(kernel, workspace, run_copy<Body>, &body, typeid(Tag).name());
}

// The driver drops the cube image's initialisers, but for those with a priority. In a template, g++ keeps only a
// priority that depends on it, and clang only one that does not.
template <typename Tag, typename Body>
#ifdef __clang__
__attribute__((constructor(101)))
#else
__attribute__((constructor(101 + 0 * sizeof(Tag))))
#endif
void announce_cube_half() {
  add_cube_half(typeid(Tag).name(), run_copy<Body>);
}

template <typename Tag, typename Body>
void offer_cube_half(const isa::Kernel& /*kernel*/, const volatile void* /*workspace*/, const Body& /*body*/) {
  announce_cube_half<Tag, Body>();
}

// The kernel's arguments in global memory, followed by its tiling data. Only an operator's launch has them there.
const void* argument_block(isa::Site site);

// extern __ubuf__ T name[]
void* dynamic_ub(isa::Site site);

// A __BLOCK_LOCAL__ variable. `initialise` passes its first value to the function that it is given.
template <typename T, typename Initialise>
void* block_variable(const void* key, Initialise initialise) {
  struct Slot {
    alignas(T) char value[sizeof(T)];
    bool ready;
  };
  auto* slot = static_cast<Slot*>(isa::block_local(key, sizeof(Slot)));
  if (!slot->ready) {
    slot->ready = true;
    initialise([slot](const T& value) { __builtin_memcpy(slot->value, &value, sizeof(T)); });
  }
  return slot->value;
}

}  // namespace ascsim::lowering
