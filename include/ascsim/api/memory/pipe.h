// TPipe and TBufPool, which hand out local memory (基础API/资源管理).
#pragma once

#include "ascsim/api/memory/queue.h"
#include "ascsim/api/movement/data_copy.h"
#include "ascsim/api/sync/flags.h"
#include "ascsim/api/system/state.h"

namespace ascsim::lowering {

// What TPipe and TBufPool share. `Self::arena(space)` is where the memory comes from, and `Self::check_source` hears
// of each request.
template <typename Self>
class BufferSource {
 public:
  template <class T>
  bool InitBuffer(T& que, uint8_t num, uint32_t len, ASCSIM_SITE) {
    len = static_cast<uint32_t>(isa::round_up(len, isa::kBlockBytes));
    self().check_source(T::kSpace, num, site);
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
    check_pool(T::kSpace, site);
    const uint32_t begin = take(T::kSpace, len, site);
    const auto end = static_cast<uint32_t>(begin + isa::round_up(len, isa::kBlockBytes));
    bufPool.arena(T::kSpace) = {T::kSpace, begin, begin, end, true};
    return true;
  }
  template <class T, class U>
  bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf, ASCSIM_SITE) {
    static_assert(T::kSpace == U::kSpace, "pools that share memory must lie in the same one");
    check_pool(T::kSpace, site);
    const isa::Arena& shared = shareBuf.arena(U::kSpace);
    isa::expect_range(site, "InitBufPool", "len", len, 0, shared.end - shared.begin);
    bufPool.arena(T::kSpace) = {T::kSpace, shared.begin, shared.begin, shared.end, true};
    return true;
  }

 private:
  Self& self() { return *static_cast<Self*>(this); }
  uint32_t take(isa::Space space, uint32_t bytes, Site site) { return isa::take(self().arena(space), 1, bytes, site); }
  // TBufPool/TBufPool构造函数.md
  void check_pool(isa::Space space, Site site) {
    expect_api("InitBufPool", site);
    self().check_source(space, 0, site);
    if (space == isa::Space::ub || space == isa::Space::l1) return;
    isa::error(isa::Rule::parameter_range, site, "a TBufPool may lie in the Unified Buffer or L1, and not in %s",
               isa::name_of(space));
  }
};

// Never defined: it only lets C++17 find a tuple's own get<N> by its argument.
template <int>
void get();

// Where a TPipe spills to.
struct Spill {
  static constexpr char kKey = 0;
  isa::Address at;  // `room` is the size that InitSpmBuffer was given.
};

// The spilled bytes of a copy whose `gap` counts blocks (TPipe/WriteSpmBuffer.md).
inline isa::Address spilled(int32_t offset, const AscendC::DataCopyParams& params, uint32_t gap, Site site) {
  const isa::Address& at = isa::registers<Spill>().at;
  if (at.ptr == nullptr) isa::trap(isa::Rule::queue_misuse, site, "there is no SPM Buffer\ncall InitSpmBuffer first");
  const int64_t end = offset + (int64_t{params.blockCount} * (params.blockLen + gap) - gap) * isa::kBlockBytes;
  if (offset < 0 || end > static_cast<int64_t>(isa::round_up(at.room, isa::kBlockBytes))) {
    isa::error(at.space == isa::Space::gm ? isa::Rule::global_bounds : isa::Rule::local_bounds, site,
               "the copy covers bytes %d to %lld of an SPM Buffer of %u bytes\ngive InitSpmBuffer a larger size",
               offset, static_cast<long long>(end - 1), at.room);
  }
  return at + offset;
}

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
    isa_::use_pipe(this, site);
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
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize, ASCSIM_SITE) {
    lower_::expect_api("InitSpmBuffer", site);
    isa_::Address& at = isa_::registers<lower_::Spill>().at;
    at = workspace.address();
    at.room = bufferSize;
  }
  void InitSpmBuffer(int32_t bufferSize, ASCSIM_SITE) {
    lower_::expect_api("InitSpmBuffer", site);
    if (isa_::core().unit != isa_::Unit::both) {  // TPipe/InitSpmBuffer.md
      isa_::error(isa_::Rule::unsupported_type, site, "dav-%u cannot spill to L1\ngive InitSpmBuffer a workspace",
                  isa_::core().arch);
    }
    const uint32_t offset = isa_::take(arena(isa_::Space::l1), 1, bufferSize, site);
    isa_::registers<lower_::Spill>().at = isa_::create_buffer(isa_::Space::l1, 0, offset, bufferSize, site);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const DataCopyParams& copyParams, int32_t writeOffset = 0,
                      ASCSIM_SITE) {
    spill(lower_::spilled(writeOffset, copyParams, copyParams.dstStride, site), writeBuffer.address(), copyParams,
          site);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, int32_t writeSize, int32_t writeOffset = 0, ASCSIM_SITE) {
    WriteSpmBuffer(writeBuffer, whole_blocks(writeSize * sizeof(T)), writeOffset, site);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& readBuffer, const DataCopyParams& copyParams, int32_t readOffset = 0,
                     ASCSIM_SITE) {
    spill(readBuffer.address(), lower_::spilled(readOffset, copyParams, copyParams.srcStride, site), copyParams, site);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& readBuffer, int32_t readSize, int32_t readOffset = 0, ASCSIM_SITE) {
    ReadSpmBuffer(readBuffer, whole_blocks(readSize * sizeof(T)), readOffset, site);
  }

  // Ours.
  static isa_::Arena& arena(isa_::Space space) { return isa_::pipe_arena(space); }
  void check_source(isa_::Space /*space*/, uint32_t /*buffers*/, isa_::Site site) const { isa_::use_pipe(this, site); }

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
    buffers_ = 0;
  }

  // Ours.
  static constexpr isa_::Space kSpace = lower_::space_of(pos);
  isa_::Arena& arena(isa_::Space /*space*/) { return arena_; }
  // TBufPool/InitBuffer-56.md
  void check_source(isa_::Space space, uint32_t buffers, isa_::Site site) {
    isa_::expect_range(site, "TBufPool", "bufIDSize", bufIDSize, 0, 16);
    if (space != kSpace) {
      isa_::error(isa_::Rule::queue_misuse, site, "a pool in %s is asked for memory in %s\ngive both the same position",
                  isa_::name_of(kSpace), isa_::name_of(space));
    }
    buffers_ += buffers;
    if (buffers == 0 || buffers_ <= bufIDSize) return;
    isa_::error(isa_::Rule::queue_misuse, site,
                "the pool has room for %u buffers, and this brings them to %u\n"
                "raise bufIDSize, its second template argument, to at most 16",
                bufIDSize, buffers_);
  }

 private:
  uint32_t buffers_ = 0;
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
