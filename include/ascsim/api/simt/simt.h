// SIMT programming, and the older names that it has in AscendC::Simt.
#pragma once

#include "ascsim/api/simt/constants.h"
#include "ascsim/api/simt/math.h"
#include "ascsim/api/simt/narrow_math.h"

namespace AscendC::Simt {

namespace in_ = ::ascsim::intrinsics;
using Dim3 = ::dim3;

#define ASCSIM_SIMT_SHAPE(Name, member)                          \
  template <int32_t dim = 0>                                     \
  uint32_t Name() {                                              \
    const isa_::Extent& extent = isa_::core().function.member;   \
    return dim == 0 ? extent.x : dim == 1 ? extent.y : extent.z; \
  }
ASCSIM_SIMT_SHAPE(GetThreadIdx, thread)
ASCSIM_SIMT_SHAPE(GetThreadNum, threads)
ASCSIM_SIMT_SHAPE(GetBlockIdx, block)
ASCSIM_SIMT_SHAPE(GetBlockNum, blocks)
#undef ASCSIM_SIMT_SHAPE

constexpr int32_t GetWarpSize() { return in_::warpSize; }
inline void ThreadBarrier(ASCSIM_SITE) { in_::asc_syncthreads(site); }
inline void ThreadFence(ASCSIM_SITE) { in_::asc_threadfence(site); }
inline uint32_t WarpActiveMask(ASCSIM_SITE) { return in_::asc_activemask(site); }
template <typename T>
int32_t Popc(T x) {
  return in_::__popc(x);
}
// dividend / divisor, by the magic number and the shift that the host has computed for that divisor.
template <typename T>
T UintDiv(T dividend, T magic, T shift) {
  return static_cast<T>(((__uint128_t{dividend} * magic >> 8 * sizeof(T)) + dividend) >> shift);
}

}  // namespace AscendC::Simt

namespace AscendC {

// For Simt::UintDiv.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
  for (shift = 0; __uint128_t{1} << shift < divisor;) ++shift;
  magic = static_cast<T>((((__uint128_t{1} << shift) - divisor) << 8 * sizeof(T)) / divisor + 1);
}

}  // namespace AscendC

namespace AscendC::Simt {

#define ASCSIM_SIMT_OF_VALUE(Name, name) \
  template <typename T>                  \
  auto Name(T value, ASCSIM_SITE) {      \
    return in_::name(value, site);       \
  }
#define ASCSIM_SIMT_SHUFFLE(Name, name)                                       \
  template <typename T>                                                       \
  T Name(T var, int32_t offset, int32_t width = in_::warpSize, ASCSIM_SITE) { \
    return in_::name(var, offset, width, site);                               \
  }
#define ASCSIM_SIMT_ATOMIC(Name, name)                                       \
  template <typename T>                                                      \
  lower_::Pointee<T> Name(T* address, lower_::Pointee<T> val, ASCSIM_SITE) { \
    return in_::name(address, val, site);                                    \
  }
ASCSIM_SIMT_OF_VALUE(WarpBallotSync, asc_ballot)
ASCSIM_SIMT_OF_VALUE(WarpAnySync, asc_any)
ASCSIM_SIMT_OF_VALUE(WarpAllSync, asc_all)
ASCSIM_SIMT_OF_VALUE(WarpReduceAddSync, asc_reduce_add)
ASCSIM_SIMT_OF_VALUE(WarpReduceMaxSync, asc_reduce_max)
ASCSIM_SIMT_OF_VALUE(WarpReduceMinSync, asc_reduce_min)
ASCSIM_SIMT_SHUFFLE(WarpShflSync, asc_shfl)
ASCSIM_SIMT_SHUFFLE(WarpShflUpSync, asc_shfl_up)
ASCSIM_SIMT_SHUFFLE(WarpShflDownSync, asc_shfl_down)
ASCSIM_SIMT_SHUFFLE(WarpShflXorSync, asc_shfl_xor)
ASCSIM_SIMT_ATOMIC(AtomicAdd, asc_atomic_add)
ASCSIM_SIMT_ATOMIC(AtomicSub, asc_atomic_sub)
ASCSIM_SIMT_ATOMIC(AtomicMax, asc_atomic_max)
ASCSIM_SIMT_ATOMIC(AtomicMin, asc_atomic_min)
ASCSIM_SIMT_ATOMIC(AtomicAnd, asc_atomic_and)
ASCSIM_SIMT_ATOMIC(AtomicOr, asc_atomic_or)
ASCSIM_SIMT_ATOMIC(AtomicXor, asc_atomic_xor)
ASCSIM_SIMT_ATOMIC(AtomicExch, asc_atomic_exch)
#undef ASCSIM_SIMT_ATOMIC
#undef ASCSIM_SIMT_SHUFFLE
#undef ASCSIM_SIMT_OF_VALUE
template <typename T>
lower_::Pointee<T> AtomicCas(T* address, lower_::Pointee<T> compare, lower_::Pointee<T> val, ASCSIM_SITE) {
  return in_::asc_atomic_cas(address, compare, val, site);
}

}  // namespace AscendC::Simt
