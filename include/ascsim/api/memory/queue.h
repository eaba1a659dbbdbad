// TQueBind, TQue, TSCM and TBuf (基础API/资源管理).
#pragma once

#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/isa/rules.h"

namespace ascsim::lowering {

using AscendC::TPosition;

// The two ends of a TQue's path (资源管理/TQueBind/TQueBind简介.md).
constexpr TPosition source_of(TPosition position) {
  switch (position) {
    case TPosition::VECIN:
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM:
      return TPosition::GM;
    case TPosition::A2:
      return TPosition::A1;
    case TPosition::B2:
      return TPosition::B1;
    case TPosition::C2:
    case TPosition::C2PIPE2GM:
      return TPosition::C1;
    default:
      return position;
  }
}
constexpr TPosition destination_of(TPosition position) {
  if (position == TPosition::VECOUT || position == TPosition::CO2) return TPosition::GM;
  return position == TPosition::CO1 ? TPosition::CO2 : position;
}

// Where the buffers of a path lie.
constexpr TPosition holder_of(TPosition src, TPosition dst) {
  return src == TPosition::CO1 || dst == TPosition::GM ? src : dst;
}

// The pipe that fills a path's buffers, and the one that empties them.
constexpr isa::Route route_of(TPosition src, TPosition dst) {
  using isa::Pipe;
  using isa::Space;
  constexpr Pipe kResultPipe = ASCSIM_FEATURE(fixpipe) ? Pipe::fix : Pipe::vector;
  const Space from = space_of(src), to = space_of(dst);
  if (src == TPosition::CO1) return {Pipe::cube, kResultPipe};
  if (src == TPosition::CO2 && to == Space::ub) return {kResultPipe, Pipe::vector};
  if (to == Space::fixbuf) return {Pipe::fix, Pipe::fix};
  if (to > Space::l1) return {Pipe::mte1, Pipe::cube};
  if (to == Space::l1) return {from == Space::ub ? Pipe::mte3 : Pipe::mte2, Pipe::mte1};
  if (from == Space::gm) return {Pipe::mte2, Pipe::vector};
  return {to == Space::gm && from == Space::ub ? Pipe::vector : Pipe::mte2, Pipe::mte3};
}

// A queue of depth 0 has only the forms that work in place, and any other none of them (资源管理/TQue/AllocTensor.md).
template <int32_t depth, bool kInPlace>
constexpr void expect_depth() {
#ifdef ASCSIM_STRICT
  static_assert(
      kInPlace || depth != 0,
      "a queue of depth 0 has only AllocTensor(tensor), EnQue, DeQue(tensor) and FreeTensor [device-dialect]");
  static_assert(
      !kInPlace || depth == 0,
      "AllocTensor and DeQue take a tensor only on a queue of depth 0: use what they return [device-dialect]");
#endif
}

// `configured` is a field of a TQueConfig, where 0 leaves it to InitBuffer (资源管理/TQue/TQue简介.md).
inline void expect_configured(const char* field, uint64_t configured, uint32_t given, Site site) {
  if (configured == 0 || given == 0 || configured == given) return;
  isa::error(isa::Rule::parameter_range, site, "InitBuffer is given %u, and %s of the queue's TQueConfig is %u", given,
             field, static_cast<uint32_t>(configured));
}

}  // namespace ascsim::lowering

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
  uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize, const TPosition consumer[],
                                   bool enableStaticEvtId = false, bool enableLoopQueue = false) {
  TQueConfig config{nd2nz,        nz2nd, scmBlockGroup,     bufferLen,      bufferNumber,
                    consumerSize, {},    enableStaticEvtId, enableLoopQueue};
  for (uint32_t i = 0; i < consumerSize && i < 8; ++i) config.consumer[i] = consumer[i];
  return config;
}

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <typename T>
  LocalTensor<T> AllocTensor(ASCSIM_SITE) {
    lower_::expect_depth<depth, false>();
    return LocalTensor<T>(isa_::allocate(queue_, site));
  }
  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor, ASCSIM_SITE) {
    lower_::expect_depth<depth, true>();
    tensor = LocalTensor<T>(isa_::allocate(queue_, site));
  }
  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor, ASCSIM_SITE) {
    isa_::release(queue_, tensor.address().buffer, site);
  }
  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor, ASCSIM_SITE) {
#ifdef ASCSIM_STRICT
    static_assert(sizeof(T) == 0, "FreeTensor takes a variable that is not const [device-dialect]");
#endif
    isa_::release(queue_, tensor.address().buffer, site);
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor, ASCSIM_SITE) {
    return EnQue<src, dst>(tensor, site);
  }
  template <TPosition srcUserPos, TPosition dstUserPos, typename T>
  bool EnQue(const LocalTensor<T>& tensor, ASCSIM_SITE) {
    constexpr isa_::Route kRoute = lower_::route_of(srcUserPos, dstUserPos);
    return isa_::enqueue(queue_, tensor.address().buffer, kRoute, site);
  }

  template <typename T>
  LocalTensor<T> DeQue(ASCSIM_SITE) {
    lower_::expect_depth<depth, false>();
    return LocalTensor<T>(isa_::dequeue(queue_, site));
  }
  // It waits for the flag that the EnQue chose.
  template <TPosition srcUserPos, TPosition dstUserPos, typename T>
  LocalTensor<T> DeQue(ASCSIM_SITE) {
    return DeQue<T>(site);
  }
  template <typename T>
  void DeQue(LocalTensor<T>& tensor, ASCSIM_SITE) {
    lower_::expect_depth<depth, true>();
    if constexpr (depth == 0) {
      isa_::dequeue(queue_, tensor.address().buffer, site);
    } else {
      tensor = DeQue<T>(site);
    }
  }

  bool VacantInQue() const { return isa_::has_vacancy(ordinary()); }
  bool HasTensorInQue() const { return isa_::queued_count(ordinary()) > 0; }
  int32_t GetTensorCountInQue() const { return static_cast<int32_t>(isa_::queued_count(ordinary())); }
  bool HasIdleBuffer() const { return isa_::has_idle_buffer(ordinary()); }
  void FreeAllEvent(ASCSIM_SITE) { isa_::settle(ordinary(), site); }

  // The machine keeps the buffers' state, so handles go unused.
  void InitStartBufHandle(TBufHandle /*startBufhandle*/, [[maybe_unused]] uint8_t num, [[maybe_unused]] uint32_t len,
                          ASCSIM_SITE) {
    if constexpr (std::is_pointer_v<decltype(mask)>) {
      lower_::expect_configured("bufferNumber", mask->bufferNumber, num, site);
      lower_::expect_configured("bufferLen", isa_::round_up(mask->bufferLen, isa_::kBlockBytes), len, site);
    }
    constexpr isa_::Route kRoute = lower_::route_of(src, dst);
    queue_ = isa_::create_queue(kRoute, depth, site);
  }
  template <typename T>
  void InitBufHandle(T* /*bufPool*/, uint32_t /*index*/, TBufHandle /*bufhandle*/, uint32_t curPoolAddr, uint32_t len,
                     ASCSIM_SITE) {
    isa_::add_buffer(queue_, kSpace, static_cast<uint8_t>(kHolder), curPoolAddr, len, site);
  }

  // Ours.
  static constexpr TPosition kHolder = lower_::holder_of(src, dst);
  static constexpr isa_::Space kSpace = lower_::space_of(kHolder);

 private:
  // For the calls that a queue of depth 0 lacks.
  isa_::Queue* ordinary() const {
    lower_::expect_depth<depth, false>();
    return queue_;
  }

  isa_::Queue* queue_ = nullptr;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<lower_::source_of(pos), lower_::destination_of(pos), depth, mask> {};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  template <typename T>
  LocalTensor<T> Get(ASCSIM_SITE) {
    if (ASCSIM_UNLIKELY(at_.ptr == nullptr)) return LocalTensor<T>(isa_::unset_buffer(kSpace, site));
    return LocalTensor<T>(at_);
  }
  template <typename T>
  LocalTensor<T> Get(uint32_t len, ASCSIM_SITE) {
    return GetWithOffset<T>(len, 0, site);
  }
  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset, ASCSIM_SITE) {
    LocalTensor<T> tensor(Get<T>(site).address() + bufOffset);
    tensor.SetSize(size);
    return tensor;
  }

  // A TBuf is documented as a queue that cannot enqueue, and real kernels use these on one.
  template <typename T>
  LocalTensor<T> AllocTensor(ASCSIM_SITE) {
    return Get<T>(site);
  }
  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

  void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t /*num*/, uint32_t /*len*/,
                          [[maybe_unused]] ASCSIM_SITE) {}
  template <typename T>
  void InitBufHandle(T* /*bufPool*/, uint32_t /*index*/, TBufHandle /*bufhandle*/, uint32_t curPoolAddr, uint32_t len,
                     ASCSIM_SITE) {
    at_ = isa_::create_counted_buffer(kSpace, static_cast<uint8_t>(pos), curPoolAddr, len, site);
  }

  // Ours.
  static constexpr isa_::Space kSpace = lower_::space_of(pos);

 private:
  isa_::Address at_ = {};
};

}  // namespace AscendC
