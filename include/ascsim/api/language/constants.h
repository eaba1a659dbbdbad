// Constants and intrinsics that no page documents, but that kernels written for the toolkit use.
#pragma once

#include "ascsim/api/cube/load_data.h"
#include "ascsim/api/movement/atomic.h"
#include "ascsim/api/sync/cross_core.h"
#include "ascsim/api/system/state.h"
#include "ascsim/api/vector/mask.h"

namespace AscendC {

inline constexpr int32_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
inline constexpr int32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
inline constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t MAX_REPEAT_HALF_SIZE = 128 * MAX_REPEAT_TIMES, MAX_REPEAT_FLOAT_SIZE = 64 * MAX_REPEAT_TIMES;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr int32_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr int32_t BYTE_PER_FRACTAL = 512, CUBE_MAX_SIZE = 256;
inline constexpr uint32_t ONE_BLOCK_SIZE = 32;
// Bit patterns.
inline constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;

// Where the APIs' scratch starts.
inline constexpr uint32_t TMP_UB_OFFSET = ASCSIM_FEATURE(api_scratch_at_kib) << 10;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

template <typename T>
uint64_t GetScalarBitcodeValue(T scalarValue) {
  return lower_::bits_of_value(scalarValue);
}

template <typename T>
struct SizeOfBits {
  static constexpr uint32_t value = lower_::kBits<T>;
};

// Where a card keeps the cross-core flags. Here they need no memory.
inline void SetSyncBaseAddr(uint64_t /*address*/) {}
template <pipe_t pipe>
void NotifyEvent(uint16_t flagId, ASCSIM_SITE) {
  CrossCoreSetFlag<2, pipe>(flagId, site);
}
inline void WaitEvent(uint16_t flagId, ASCSIM_SITE) { CrossCoreWaitFlag(flagId, site); }

inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}
template <typename T>
void Load3DSetPaddingCal(T padValue) {
  SetLoadDataPaddingValue(padValue);
}

struct AscendCUtils {
  template <typename T, bool isSetMask = true>
  static void SetMask(uint64_t maskHigh, uint64_t maskLow) {
    if (isSetMask) lower_::set_mask_register(maskHigh, maskLow);
  }
  // The first `count` elements of a repeat.
  template <typename T, bool isSetMask = true>
  static void SetMask(int32_t count, ASCSIM_SITE) {
    if (isSetMask) SetVectorMask<T>(count, site);
  }
  static void ResetMask() { AscendC::ResetMask(); }
  // 0 makes floating-point results saturate.
  static void SetOverflow(uint64_t keepInfinities) { isa_::core().overflow.floats_saturate = keepInfinities == 0; }
};

// It keeps the compiler from moving memory accesses across it.
inline void Barrier() { __asm__ __volatile__("" ::: "memory"); }

}  // namespace AscendC

inline void set_mask_count(ASCSIM_SITE) { AscendC::SetMaskCount(site); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { ascsim::lowering::set_mask_register(high, low); }
inline void set_atomic_none() { AscendC::SetAtomicNone(); }
