// Synchronisation between cores and between kernels (同步控制/核间同步, 同步控制/任务间同步).
#pragma once

#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/api/sync/flags.h"

namespace ascsim::lowering {

void set_cross_core_flag(uint32_t mode, isa::Pipe pipe, uint32_t flag_id, Site site);
void sync_all(bool vectors_only, isa::Pipe trigger, isa::Pipe wait, Site site);
void sync_all(bool vectors_only, const isa::Address& global, const isa::Address& local, int32_t used_cores, Site site);

struct BlockSignal {
  bool set, vectors_only;
  isa::Address global, local;
  int32_t block, event;
};
void signal_block(const BlockSignal& call, Site site);

void begin_block_order(const isa::Address& global, const isa::Address& local, Site site);
void pass_block_order(bool notify, const isa::Address& global, const isa::Address& local, Site site);

class GroupMeeting {
 public:
  GroupMeeting(uint8_t* workspace, uint32_t arrivals, uint32_t waits, bool on_mte3, Site site);

  void arrive(uint32_t index, Site site);
  void wait(uint32_t index, Site site);
  // No page gives it. The vendor's example has one 512-byte line for each core of the larger group.
  uint64_t workspace_bytes() const { return uint64_t{kLineBytes} * (arrivals_ > waits_ ? arrivals_ : waits_); }

 private:
  static constexpr uint32_t kLineBytes = 512;

  isa::Channel channel() const;
  isa::BarrierMemory memory() const;
  static void check(uint32_t index, uint32_t count, uint32_t& calls, Site site);

  uint8_t* workspace_;
  uint32_t arrivals_, waits_;
  uint32_t times_arrived_ = 0, times_waited_ = 0;
};

}  // namespace ascsim::lowering

namespace AscendC {

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId, ASCSIM_SITE) {
  lower_::set_cross_core_flag(modeId, lower_::pipe_of(pipe), flagId, site);
}
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, ASCSIM_SITE) {
  isa_::cross_core_wait(modeId, lower_::pipe_of(pipe), flagId, site);
}

struct SyncAllConfig {
  pipe_t triggerPipe, waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll(ASCSIM_SITE) {
  lower_::sync_all(isAIVOnly, lower_::pipe_of(config.triggerPipe), lower_::pipe_of(config.waitPipe), site);
}
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0,
             ASCSIM_SITE) {
  lower_::sync_all(isAIVOnly, gmWorkspace.address(), ubWorkspace.address(), usedCores, site);
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID, ASCSIM_SITE) {
  lower_::signal_block({true, isAIVOnly, gmWorkspace.address(), ubWorkspace.address(), blockIdx, eventID}, site);
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID, ASCSIM_SITE) {
  lower_::signal_block({false, isAIVOnly, gmWorkspace.address(), ubWorkspace.address(), blockIdx, eventID}, site);
}

inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace,
                                          ASCSIM_SITE) {
  lower_::begin_block_order(gmWorkspace.address(), ubWorkspace.address(), site);
}
inline void WaitPreBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace, ASCSIM_SITE) {
  lower_::pass_block_order(false, gmWorkspace.address(), ubWorkspace.address(), site);
}
inline void NotifyNextBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace, ASCSIM_SITE) {
  lower_::pass_block_order(true, gmWorkspace.address(), ubWorkspace.address(), site);
}

enum class PipeMode : uint8_t { SCALAR_MODE = 0, MTE3_MODE = 1, MAX };

// One group of vector cores waits for another (Cube分组管理（ISASI）/GroupBarrier).
template <PipeMode pipeMode>
class GroupBarrier {
 public:
  GroupBarrier(__gm__ uint8_t* groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn, ASCSIM_SITE)
      : meeting_(lower_::plain(groupWorkspace), arriveSizeIn, waitSizeIn, pipeMode == PipeMode::MTE3_MODE, site) {}

  void Arrive(uint32_t arriveIndex, ASCSIM_SITE) { meeting_.arrive(arriveIndex, site); }
  void Wait(uint32_t waitIndex, ASCSIM_SITE) { meeting_.wait(waitIndex, site); }
  uint64_t GetWorkspaceLen() const { return meeting_.workspace_bytes(); }

 private:
  lower_::GroupMeeting meeting_;
};

// These let kernels overlap inside a SuperKernel, and have no effect elsewhere. Here launches never overlap.
template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {}
template <bool FORCE = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
