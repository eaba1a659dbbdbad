// The mask register, and how each call form of a vector API turns into isa::Lanes
// (Memory矢量计算/SIMD计算说明/掩码.md).
#pragma once

#include "ascsim/api/language/types.h"
#include "ascsim/isa/lanes.h"
#include "ascsim/isa/rules.h"

namespace ascsim::lowering {

// A repeat count. The chip's parameter has 8 bits; this one keeps the user's value so that the loss can be reported.
struct Repeats {
  template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, int64_t>>>
  constexpr Repeats(Number count) : value(static_cast<int64_t>(count)) {}
  int64_t value;
};

// Either mask argument: a number of leading lanes, or an array of bits. One overload of an API serves both forms.
struct Mask {
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, uint64_t>, int> = 0>
  constexpr Mask(Number lanes) : bits(nullptr), count(static_cast<uint64_t>(lanes)) {}
  constexpr Mask(const uint64_t* words) : bits(words), count(0) {}
  const uint64_t* bits;
  uint64_t count;
};

// The lanes of the mask-and-repeats form. With `set_mask` it also loads the mask register.
isa::Lanes masked_lanes(const char* api, Mask mask, Repeats repeats, uint32_t per_repeat, bool set_mask, Site site);

// The lanes of the count form, which leaves the mask register in its default state.
inline isa::Lanes counted_lanes(const char* api, int64_t count, Site site) {
  isa::CoreState& core = isa::core();
  core.mask[0] = core.mask[1] = ~uint64_t{0};
  core.counter_mode = false;
  isa::expect_range(site, api, "the count", count, 0, INT32_MAX);
  return isa::Lanes::first(count < 0 ? 0 : count);
}

// The count form with isSetMask = false: the register decides, for one repeat in normal mode.
inline isa::Lanes register_lanes() {
  const isa::CoreState& core = isa::core();
  return {{core.mask[0], core.mask[1]}, 1, core.counter_mode};
}

void load_mask(const char* api, Mask mask, uint32_t per_repeat, Site site);

}  // namespace ascsim::lowering

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL = 0, COUNTER };

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};

inline void SetMaskCount(ASCSIM_SITE) {
  isa_::core().counter_mode = true;
  isa_::core().counter_mode_site = site;
}
inline void SetMaskNorm() { isa_::core().counter_mode = false; }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
  isa_::core().mask[0] = maskLow;
  isa_::core().mask[1] = maskHigh;
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len, ASCSIM_SITE) {
  if constexpr (mode == MaskMode::COUNTER) {
    SetVectorMask<T, mode>(0, static_cast<uint64_t>(len));
  } else {
    lower_::load_mask("SetVectorMask", len, 8 * isa_::kRepeatBytes / lower_::kBits<T>, site);
  }
}

inline void ResetMask() { SetVectorMask<half>(FULL_MASK, FULL_MASK); }

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep, bool half_block = false)
      : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep), halfBlock(half_block) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep,
                               uint8_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE, src0BlkStride = DEFAULT_BLK_STRIDE, src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, src0RepStride = DEFAULT_REPEAT_STRIDE,
          src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false;
};

}  // namespace AscendC
