// The mask register, and how each call form of a vector API turns into isa::Lanes
// (Memory矢量计算/SIMD计算说明/掩码.md).
#pragma once

#include "ascsim/api/language/offered.h"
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

// The low `bits` of a stride, which are all that the chip takes. The loss is reported if the stride is `used`.
uint32_t kept_stride(const char* api, const char* operand, const char* kind, int32_t stride, uint32_t bits, bool used,
                     Site site);

// For a call whose `parameter` is 0, which not every chip promises to skip.
void check_empty_call(const char* api, const char* parameter, Site site);

// The lanes of the count form, which leaves the mask register in its default state.
inline isa::Lanes counted_lanes(const char* api, int64_t count, Site site) {
  isa::CoreState& core = isa::core();
  core.mask[0] = core.mask[1] = ~uint64_t{0};
  core.counter_mode = false;
  isa::expect_range(site, api, "the count", count, 0, INT32_MAX);
  if (ASCSIM_UNLIKELY(count == 0)) check_empty_call(api, "count", site);
  return isa::Lanes::first(count < 0 ? 0 : count);
}

// The count form with isSetMask = false: the register decides, for one repeat in normal mode.
inline isa::Lanes register_lanes() {
  const isa::CoreState& core = isa::core();
  return {{core.mask[0], core.mask[1]}, 1, core.counter_mode};
}

void load_mask(const char* api, Mask mask, uint32_t per_repeat, Site site);
// SetVectorMask with two words.
void load_mask_words(uint64_t high, uint64_t low, uint32_t per_repeat, Site site);

inline void set_mask_register(uint64_t high, uint64_t low) {
  isa::core().mask[0] = low;
  isa::core().mask[1] = high;
}

}  // namespace ascsim::lowering

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL = 0, COUNTER };

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};

inline void SetMaskCount(ASCSIM_SITE) {
  lower_::expect_offered(isa_::features().counter_mode, "SetMaskCount", "use the forms that take a count", site);
  isa_::core().counter_mode = true;
  isa_::core().counter_mode_site = site;
}
inline void SetMaskNorm() { isa_::core().counter_mode = false; }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow, ASCSIM_SITE) {
  if constexpr (mode == MaskMode::COUNTER) {
    lower_::set_mask_register(maskHigh, maskLow);
  } else {
    lower_::load_mask_words(maskHigh, maskLow, 8 * isa_::kRepeatBytes / lower_::kBits<T>, site);
  }
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len, ASCSIM_SITE) {
  if constexpr (mode == MaskMode::COUNTER) {
    isa_::expect_range(site, "SetVectorMask", "len", len, 0, INT32_MAX);
    lower_::set_mask_register(0, len < 0 ? 0 : static_cast<uint64_t>(len));
  } else {
    lower_::load_mask("SetVectorMask", len, 8 * isa_::kRepeatBytes / lower_::kBits<T>, site);
  }
}

inline void ResetMask() { lower_::set_mask_register(FULL_MASK, FULL_MASK); }

// On the chip a block stride has 16 bits here and a repeat stride 8. These fields keep the user's values, so that the
// instruction can report a loss.
struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(int32_t dst_block_stride, int32_t src_block_stride, int32_t dst_repeat_stride,
                              int32_t src_repeat_stride, bool half_block = false)
      : dstBlkStride(dst_block_stride),
        srcBlkStride(src_block_stride),
        dstRepStride(dst_repeat_stride),
        srcRepStride(src_repeat_stride),
        halfBlock(half_block) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  int32_t dstBlkStride = DEFAULT_BLK_STRIDE, srcBlkStride = DEFAULT_BLK_STRIDE;
  int32_t dstRepStride = DEFAULT_REPEAT_STRIDE, srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

// As above, but on the chip every stride has 8 bits.
struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(int32_t dst_block_stride, int32_t src0_block_stride, int32_t src1_block_stride,
                               int32_t dst_repeat_stride, int32_t src0_repeat_stride, int32_t src1_repeat_stride)
      : dstBlkStride(dst_block_stride),
        src0BlkStride(src0_block_stride),
        src1BlkStride(src1_block_stride),
        dstRepStride(dst_repeat_stride),
        src0RepStride(src0_repeat_stride),
        src1RepStride(src1_repeat_stride) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  int32_t dstBlkStride = DEFAULT_BLK_STRIDE, src0BlkStride = DEFAULT_BLK_STRIDE, src1BlkStride = DEFAULT_BLK_STRIDE;
  int32_t dstRepStride = DEFAULT_REPEAT_STRIDE, src0RepStride = DEFAULT_REPEAT_STRIDE,
          src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false, strideSizeMode = false;
};

}  // namespace AscendC
