// Synchronisation between cores and between kernels (同步控制/核间同步, 同步控制/任务间同步).
#pragma once

#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/sync/flags.h"

namespace ascsim::lowering {

void sync_all(bool vectors_only, Site site);
void sync_all(const isa::Address& global, const isa::Address& local, int32_t used_cores, Site site);
void signal_block(bool set, const isa::Address& global, int32_t block, int32_t event, Site site);
void pass_block_order(bool notify, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId, ASCSIM_SITE) {
  isa_::cross_core_set(modeId, lower_::pipe_of(pipe), flagId, site);
}
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, ASCSIM_SITE) {
  isa_::cross_core_wait(modeId, lower_::pipe_of(pipe), flagId, site);
}

struct SyncAllConfig {
  pipe_t triggerPipe, waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

// Whatever the config, every pipe takes part.
template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll(ASCSIM_SITE) {
  lower_::sync_all(isAIVOnly, site);
}
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0,
             ASCSIM_SITE) {
  lower_::sync_all(gmWorkspace.address(), ubWorkspace.address(), usedCores, site);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& /*ubWorkspace*/, int32_t blockIdx,
           int32_t eventID, ASCSIM_SITE) {
  lower_::signal_block(true, gmWorkspace.address(), blockIdx, eventID, site);
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& /*ubWorkspace*/, int32_t blockIdx,
            int32_t eventID, ASCSIM_SITE) {
  lower_::signal_block(false, gmWorkspace.address(), blockIdx, eventID, site);
}

// The order of blocks is kept in the machine, so the workspaces need no setting up.
inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& /*gmWorkspace*/, LocalTensor<int32_t>& /*ubWorkspace*/,
                                          ASCSIM_SITE) {
  isa_::barrier(isa_::Pipe::all, site);
}
inline void WaitPreBlock(GlobalTensor<int32_t>& /*gmWorkspace*/, LocalTensor<int32_t>& /*ubWorkspace*/, ASCSIM_SITE) {
  lower_::pass_block_order(false, site);
}
inline void NotifyNextBlock(GlobalTensor<int32_t>& /*gmWorkspace*/, LocalTensor<int32_t>& /*ubWorkspace*/,
                            ASCSIM_SITE) {
  lower_::pass_block_order(true, site);
}

enum class PipeMode : uint8_t { SCALAR_MODE = 0, MTE3_MODE = 1, MAX };

// One group of vector cores waits for another (Cube分组管理（ISASI）/GroupBarrier).
template <PipeMode pipeMode>
class GroupBarrier {
 public:
  GroupBarrier(__gm__ uint8_t* groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn)
      : channel_{reinterpret_cast<uintptr_t>(groupWorkspace), arriveSizeIn, waitSizeIn} {}

  void Arrive(uint32_t arriveIndex, ASCSIM_SITE) {
    if (!isa_::core().has(isa_::Unit::vector)) return;
    isa_::expect_range(site, "Arrive", "arriveIndex", arriveIndex, 0, int64_t{channel_.senders} - 1);
    isa_::signal("GroupBarrier::Arrive", isa_::Pipe::mte3, channel_, site);
  }
  void Wait(uint32_t waitIndex, ASCSIM_SITE) {
    if (!isa_::core().has(isa_::Unit::vector)) return;
    isa_::expect_range(site, "Wait", "waitIndex", waitIndex, 0, int64_t{channel_.receivers} - 1);
    isa_::await("GroupBarrier::Wait", isa_::Pipe::scalar, channel_, site);
  }
  // No page gives it: one 512-byte line for each core of the larger group.
  uint64_t GetWorkspaceLen() const {
    return uint64_t{512} * (channel_.senders > channel_.receivers ? channel_.senders : channel_.receivers);
  }

 private:
  isa_::Channel channel_;
};

// These let kernels overlap inside a SuperKernel, and have no effect elsewhere. Here launches never overlap.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {}
template <bool FORCE = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
