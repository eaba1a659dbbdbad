// TPipe and TBufPool, which hand out local memory (基础API/资源管理).
#pragma once

#include "ascsim/api/memory/queue.h"
#include "ascsim/api/movement/data_copy.h"
#include "ascsim/api/sync/flags.h"
#include "ascsim/api/system/state.h"

namespace ascsim::lowering {

// What TPipe and TBufPool share. `Self::arena(space)` is where the memory comes from.
template <typename Self>
class BufferSource {
 public:
  template <class T>
  bool InitBuffer(T& que, uint8_t num, uint32_t len, ASCSIM_SITE) {
    len = static_cast<uint32_t>(isa::round_up(len, isa::kBlockBytes));
    que.InitStartBufHandle(nullptr, num, len, site);
    for (uint32_t i = 0; i < num; ++i) que.InitBufHandle(this, i, nullptr, take(T::kSpace, len, site), len, site);
    return true;
  }
  template <TPosition pos>
  bool InitBuffer(AscendC::TBuf<pos>& buf, uint32_t len, ASCSIM_SITE) {
    return InitBuffer(buf, 1, len, site);
  }

  template <class T>
  bool InitBufPool(T& bufPool, uint32_t len, ASCSIM_SITE) {
    const uint32_t begin = take(T::kSpace, len, site);
    const auto end = static_cast<uint32_t>(begin + isa::round_up(len, isa::kBlockBytes));
    bufPool.arena(T::kSpace) = {T::kSpace, begin, begin, end, true};
    return true;
  }
  template <class T, class U>
  bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf, ASCSIM_SITE) {
    static_assert(T::kSpace == U::kSpace, "pools that share memory must lie in the same one");
    const isa::Arena& shared = shareBuf.arena(U::kSpace);
    isa::expect_range(site, "InitBufPool", "len", len, 0, shared.end - shared.begin);
    bufPool.arena(T::kSpace) = {T::kSpace, shared.begin, shared.begin, shared.end, true};
    return true;
  }

 private:
  uint32_t take(isa::Space space, uint32_t bytes, Site site) {
    return isa::take(static_cast<Self*>(this)->arena(space), 1, bytes, site);
  }
};

// Never defined: it only lets C++17 find a tuple's own get<N> by its argument.
template <int>
void get();

// Where a TPipe spills to.
struct Spill {
  static constexpr char kKey = 0;
  isa::Address at;
};

}  // namespace ascsim::lowering

namespace AscendC {

class TPipe : public lower_::BufferSource<TPipe> {
 public:
  TPipe(ASCSIM_SITE) { Init(site); }
  ~TPipe() { Destroy(isa_::Site::unknown()); }

  void Init(ASCSIM_SITE) {
    isa_::open_pipe(this, site);
    InitSocState();
  }
  void Destroy(ASCSIM_SITE) { isa_::close_pipe(this, true, site); }
  void DestroyWithoutPipeAll(ASCSIM_SITE) { isa_::close_pipe(this, false, site); }
  void Reset(ASCSIM_SITE) { isa_::reset_pipe(site); }

  using BufferSource::InitBuffer;
  // Each further argument is a tuple of an address and a length.
  template <class T, template <typename...> class Tuple, class U, class V, class... Addrs>
  bool InitBuffer(T& que, const Tuple<U, V>& addr0, const Addrs&... addrs) {
    using lower_::get;
    const isa_::Site site = isa_::Site::unknown();
    que.InitStartBufHandle(nullptr, 1 + sizeof...(addrs), 0, site);
    que.InitBufHandle(this, 0, nullptr, get<0>(addr0), get<1>(addr0), site);
    (que.InitBufHandle(this, 0, nullptr, get<0>(addrs), get<1>(addrs), site), ...);
    return true;
  }

  template <HardEvent evt>
  TEventID AllocEventID(ASCSIM_SITE) {
    return isa_::allocate_event(lower_::route_of(evt), site);
  }
  template <HardEvent evt>
  void ReleaseEventID(TEventID id, ASCSIM_SITE) {
    isa_::release_event(lower_::route_of(evt), id, site);
  }
  template <HardEvent evt>
  TEventID FetchEventID(ASCSIM_SITE) {
    return FetchEventID(evt, site);
  }
  TEventID FetchEventID(HardEvent evt, ASCSIM_SITE) { return isa_::fetch_event(lower_::route_of(evt), site); }

  uint8_t* GetBaseAddr(int8_t logicPos) {
    return isa_::core().memory[static_cast<int>(lower_::space_of(static_cast<TPosition>(logicPos)))];
  }

  template <typename T>
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t /*bufferSize*/) {
    isa_::registers<lower_::Spill>().at = workspace.address();
  }
  void InitSpmBuffer(int32_t bufferSize, ASCSIM_SITE) {
    const uint32_t offset = isa_::take(arena(isa_::Space::l1), 1, bufferSize, site);
    isa_::registers<lower_::Spill>().at = isa_::create_buffer(isa_::Space::l1, 0, offset, bufferSize, site);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const DataCopyParams& copyParams, int32_t writeOffset = 0,
                      ASCSIM_SITE) {
    spill(isa_::registers<lower_::Spill>().at + writeOffset, writeBuffer.address(), copyParams, site);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, int32_t writeSize, int32_t writeOffset = 0, ASCSIM_SITE) {
    WriteSpmBuffer(writeBuffer, whole_blocks(writeSize * sizeof(T)), writeOffset, site);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& readBuffer, const DataCopyParams& copyParams, int32_t readOffset = 0,
                     ASCSIM_SITE) {
    spill(readBuffer.address(), isa_::registers<lower_::Spill>().at + readOffset, copyParams, site);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& readBuffer, int32_t readSize, int32_t readOffset = 0, ASCSIM_SITE) {
    ReadSpmBuffer(readBuffer, whole_blocks(readSize * sizeof(T)), readOffset, site);
  }

  // Ours.
  static isa_::Arena& arena(isa_::Space space) { return isa_::pipe_arena(space); }

 private:
  static DataCopyParams whole_blocks(uint64_t bytes) {
    return {1, static_cast<uint16_t>(isa_::divide_up(bytes, isa_::kBlockBytes)), 0, 0};
  }
  static void spill(const isa_::Address& dst, const isa_::Address& src, const DataCopyParams& params, isa_::Site site) {
    isa_::barrier(isa_::Pipe::all, site);
    lower_::copy_blocks(dst, src, isa_::DType::u8, params, site);
    isa_::barrier(isa_::Pipe::all, site);
  }
};

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public lower_::BufferSource<TBufPool<pos, bufIDSize>> {
 public:
  // The next user of this memory starts once this one has finished.
  void Reset(ASCSIM_SITE) {
    isa_::reset_pool(arena_, site);
    isa_::barrier(isa_::Pipe::all, site);
    arena_.next = arena_.begin;
  }

  // Ours.
  static constexpr isa_::Space kSpace = lower_::space_of(pos);
  isa_::Arena& arena(isa_::Space /*space*/) { return arena_; }

 private:
  isa_::Arena arena_ = {kSpace, 0, 0, 0, true};
};

// What the TPipe has left of a memory. It stays free.
template <typename T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& popLocal) {
  const isa_::Arena& arena = isa_::pipe_arena(lower_::space_of(pos));
  const uint32_t bytes = arena.next < arena.end ? arena.end - arena.next : 0;
  popLocal = LocalTensor<T>(pos, arena.next, bytes / sizeof(T));
  return bytes > 0;
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(ascsim::isa::core().pipe); }

namespace AscendC {
using ::GetTPipePtr;
}

// The members of a pool that places its buffers itself (资源管理/自定义TBufPool).
#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                                             \
 public:                                                                                                   \
  static constexpr AscendC::TPosition poolPos = POSITION;                                                  \
  static constexpr int bufSize = BUFID_SIZE;                                                               \
  static constexpr bool isTbufPool = true;                                                                 \
  static constexpr ::ascsim::isa::Space kSpace = ::ascsim::lowering::space_of(POSITION);                   \
  __aicore__ ::ascsim::isa::Arena& arena(::ascsim::isa::Space space) { return ascsim_pool_.arena(space); } \
  __aicore__ void Init() { ascsim_buffers_ = 0; }                                                          \
  __aicore__ void Reset(ASCSIM_SITE) {                                                                     \
    ascsim_pool_.Reset(site);                                                                              \
    ascsim_buffers_ = 0;                                                                                   \
  }                                                                                                        \
  __aicore__ AscendC::TBufHandle GetBufHandle(uint8_t offset) { return ascsim_handles_ + offset; }         \
  __aicore__ uint32_t GetCurAddr() { return arena(kSpace).next; }                                          \
  __aicore__ void SetCurAddr(uint32_t curAddr) { arena(kSpace).next = curAddr; }                           \
  __aicore__ uint8_t GetCurBufSize() { return ascsim_buffers_; }                                           \
  __aicore__ void SetCurBufSize(uint8_t curBufSize) { ascsim_buffers_ = curBufSize; }                      \
                                                                                                           \
 private:                                                                                                  \
  AscendC::TBufPool<POSITION, BUFID_SIZE> ascsim_pool_;                                                    \
  uint8_t ascsim_handles_[BUFID_SIZE] = {};                                                                \
  uint8_t ascsim_buffers_ = 0;                                                                             \
                                                                                                           \
 public:
