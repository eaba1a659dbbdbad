// Where a kernel runs, and the state of its core (基础API/工具接口, 资源管理/workspace).
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/api/system/support.h"

namespace ascsim::lowering {

// Built-in variables are objects, not macros, so that users may name their own variables the same.
template <uint32_t isa::CoreState::*field>
struct BuiltinVariable {
  operator int64_t() const { return isa::core().*field; }
};

// Of the host's steady clock.
int64_t host_nanoseconds();

}  // namespace ascsim::lowering

inline constexpr ascsim::lowering::BuiltinVariable<&ascsim::isa::CoreState::block> block_idx;
inline constexpr ascsim::lowering::BuiltinVariable<&ascsim::isa::CoreState::blocks> block_num;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return ascsim::isa::core().sub_block; }
inline int64_t get_subblockdim() { return ascsim::isa::core().sub_blocks; }
inline __gm__ uint8_t* GetSysWorkSpacePtr() { return (__gm__ uint8_t*)ascsim::isa::core().system_workspace; }

namespace AscendC {

inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetBlockIdx() { return get_block_idx() * GetSubBlockNum() + GetSubBlockIdx(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetTaskRatio(); }

inline constexpr uint32_t TOTAL_UB_SIZE = ASCSIM_FEATURE(ub_bytes);
inline constexpr uint32_t TOTAL_L1_SIZE = ASCSIM_FEATURE(l1_bytes);
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10;
inline constexpr uint32_t TOTAL_L0C_SIZE = ASCSIM_FEATURE(l0c_bytes);

constexpr int16_t GetDataBlockSizeInBytes() { return isa_::kBlockBytes; }
constexpr uint32_t GetVecLen() { return isa_::kRepeatBytes; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
inline uint32_t GetRuntimeUBSize(ASCSIM_SITE) {
  lower_::expect_api("GetRuntimeUBSize", site);
  return isa_::core().capacity[static_cast<int>(isa_::Space::ub)];
}

// The digits of __NPU_ARCH__ that name the core, read as hexadecimal.
inline void GetArchVersion(uint32_t& coreVersion) {
  const uint32_t arch = isa_::core().arch;
  coreVersion = arch / 1000 << 8 | arch / 100 % 10 << 4 | arch / 10 % 10;
}

// The host's time, at the rate of the chip's counter.
inline int64_t GetSystemCycle() { return lower_::host_nanoseconds() / ASCSIM_FEATURE(cycle_nanoseconds); }
__attribute__((noinline)) inline int64_t GetProgramCounter() {
  return reinterpret_cast<intptr_t>(__builtin_return_address(0));
}

inline void InitSocState() {
  isa_::CoreState& core = isa_::core();
  core.mask[0] = core.mask[1] = ~uint64_t{0};
  core.counter_mode = false;
  core.atomic = isa_::AtomicOp::none;
  if (core.features->integer_modes_in_ctrl) core.overflow.integers_saturate = core.overflow.casts_wrap = false;
}

#if ASCSIM_FEATURE(vector_functions)
inline __ssbuf__ void* GetSsbufBaseAddr() {
  return (__ssbuf__ void*)isa_::core().memory[static_cast<int>(isa_::Space::ssbuf)];
}
#endif

// The first bytes of a workspace belong to the library.
inline constexpr uint64_t RESERVED_WORKSPACE = ASCSIM_FEATURE(system_workspace_mib) << 20;

using ::GetSysWorkSpacePtr;
inline void SetSysWorkspace(__gm__ uint8_t* workspace) { isa_::core().system_workspace = lower_::plain(workspace); }
inline void SetSysWorkSpace(__gm__ uint8_t* workspace) { SetSysWorkspace(workspace); }
inline void SetSysWorkspaceForce(__gm__ uint8_t* workspace) { SetSysWorkspace(workspace); }
inline __gm__ uint8_t* GetUserWorkspace(__gm__ uint8_t* workspace) {
  return (GetSysWorkSpacePtr() != nullptr ? GetSysWorkSpacePtr() : workspace) + RESERVED_WORKSPACE;
}

}  // namespace AscendC
