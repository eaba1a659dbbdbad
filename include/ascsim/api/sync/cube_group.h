// Groups of cube cores that serve messages from vector cores (Cube分组管理（ISASI）).
#pragma once

#include "ascsim/api/sync/cross_core.h"

namespace AscendC {

enum class CubeMsgState : int8_t { FREE = 0, VALID, QUIT, FAKE };

struct CubeGroupMsgHead {
  volatile CubeMsgState msgState = CubeMsgState::FREE;
  volatile uint8_t aivID = 0;
};

}  // namespace AscendC

namespace ascsim::lowering {

// One core's view of a group's queues. What a vector core calls does nothing on a cube core.
class MessageQueues {
 public:
  static constexpr uint32_t kDepth = 4;

  MessageQueues() = default;
  // The first two numbers count vector cores: two for each cube core.
  MessageQueues(uint8_t* workspace, uint32_t block_start, uint32_t blocks, uint32_t queues, uint32_t message_bytes,
                Site site);

  // A cube core may belong to one group only.
  void claim_cubes(Site site) const;
  uint32_t workspace_bytes() const;
  bool is_server() const;

  void assign(uint32_t queue, Site site);
  void* allocate(Site site);
  // `body` is null for a message that is only a head.
  uint16_t post(const char* api, void* message, const void* body, AscendC::CubeMsgState state, Site site);
  bool wait(uint16_t offset, bool block, Site site);

  // Calls `handle` for each message, in the order of posting, until all the queues of this core have quit.
  void serve(void (*handle)(void* context, void* message), void* context, Site site);
  uint16_t release(void* message, const AscendC::CubeMsgState* expected, Site site);
  void skip(uint32_t count, Site site);

 private:
  class Mailbox;
  class Server;

  Mailbox own_mailbox(const char* api, Site site) const;
  Server& server(const char* api, Site site) const;

  uint8_t* workspace_ = nullptr;
  uint32_t first_cube_ = 0, cubes_ = 0, queues_ = 0, message_bytes_ = 0;
  int32_t queue_ = -1;
  uint32_t posted_ = 0;
  bool in_flight_[kDepth] = {};
  Server* server_ = nullptr;
};

}  // namespace ascsim::lowering

namespace AscendC {

class KfcWorkspace {
 public:
  KfcWorkspace(__gm__ uint8_t* workspace) : next_(workspace) {}

  __gm__ uint8_t* GetKfcWorkspace() const { return next_; }
  void UpdateKfcWorkspace(uint32_t offset) { next_ += offset; }

 private:
  __gm__ uint8_t* next_;
};

template <typename CubeMsgType>
class CubeResGroupHandle {
 public:
  CubeResGroupHandle() = default;
  CubeResGroupHandle(__gm__ uint8_t* workspace, uint8_t blockStart, uint8_t blockSize, uint8_t msgQueueSize,
                     uint8_t /*evtIDIn*/, ASCSIM_SITE)
      : queues_(lower_::plain(workspace), blockStart, blockSize, msgQueueSize, sizeof(CubeMsgType), site) {
    static_assert(sizeof(CubeMsgType) % 64 == 0, "the size of a message must be a multiple of 64 bytes");
    static_assert(__builtin_offsetof(CubeMsgType, head) == 0, "a message must start with `CubeGroupMsgHead head`");
  }

  void AssignQueue(uint8_t queueIdIn, ASCSIM_SITE) { queues_.assign(queueIdIn, site); }
  template <PipeMode pipeMode = PipeMode::SCALAR_MODE>
  __gm__ CubeMsgType* AllocMessage(ASCSIM_SITE) {
    return (__gm__ CubeMsgType*)queues_.allocate(site);
  }
  template <PipeMode pipeMode = PipeMode::SCALAR_MODE>
  uint16_t PostMessage(__gm__ CubeMsgType* msg, const CubeMsgType& msgInput, ASCSIM_SITE) {
    return queues_.post("PostMessage", lower_::plain(msg), &msgInput, msgInput.head.msgState, site);
  }
  uint16_t PostFakeMsg(__gm__ CubeMsgType* msg, ASCSIM_SITE) {
    return queues_.post("PostFakeMsg", lower_::plain(msg), nullptr, CubeMsgState::FAKE, site);
  }
  void SetQuit(__gm__ CubeMsgType* msg, ASCSIM_SITE) {
    queues_.post("SetQuit", lower_::plain(msg), nullptr, CubeMsgState::QUIT, site);
  }
  template <bool sync = true>
  bool Wait(uint16_t offset, ASCSIM_SITE) {
    return queues_.wait(offset, sync, site);
  }

  uint16_t FreeMessage(__gm__ CubeMsgType* msg, ASCSIM_SITE) {
    return queues_.release(lower_::plain(msg), nullptr, site);
  }
  uint16_t FreeMessage(__gm__ CubeMsgType* msg, CubeMsgState waitState, ASCSIM_SITE) {
    return queues_.release(lower_::plain(msg), &waitState, site);
  }
  void SetSkipMsg(uint8_t skipCnt, ASCSIM_SITE) { queues_.skip(skipCnt, site); }

  lower_::MessageQueues& queues() { return queues_; }

 private:
  lower_::MessageQueues queues_;
};

// On a cube core of the group it returns when all of that core's queues have quit.
template <int groupID, class MatmulApiType, template <class, class> class CallBack, typename CubeMsgType>
CubeResGroupHandle<CubeMsgType> CreateCubeResGroup(KfcWorkspace& desc, uint8_t blockStart, uint8_t blockSize,
                                                   uint8_t msgQueueSize, __gm__ uint8_t* tiling, ASCSIM_SITE) {
  CubeResGroupHandle<CubeMsgType> handle(desc.GetKfcWorkspace(), blockStart, blockSize, msgQueueSize, 0, site);
  handle.queues().claim_cubes(site);
  desc.UpdateKfcWorkspace(handle.queues().workspace_bytes());
  if (!handle.queues().is_server()) return handle;

  using Functions = CallBack<MatmulApiType, CubeMsgType>;
  Functions functions;
  MatmulApiType mm;
  Functions::Init(functions, mm, tiling);
  auto call = [&](void* message) { Functions::Call(mm, (__gm__ CubeMsgType*)message, handle); };
  handle.queues().serve([](void* context, void* message) { (*static_cast<decltype(call)*>(context))(message); }, &call,
                        site);
  return handle;
}

}  // namespace AscendC
