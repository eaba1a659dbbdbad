// Conversions, and the registers that steer them (Memory矢量计算/类型转换, 类型转换辅助配置接口 and 复合计算).
#pragma once

#include "ascsim/api/vector/map_call.h"

namespace ascsim::lowering {

// The DEQSCALE register. A record takes its value at issue.
void set_dequantize_scale(uint16_t bits, Site site);
void set_quantize_descriptor(uint64_t descriptor, Site site);
void set_quantize_table(isa::Address table, Site site);
uint64_t quantize_descriptor(float scale, int16_t offset, bool is_signed);

// Cast, where int32_t to half takes the scale in place of a rounding mode.
void cast(Operation operation, isa::Address dst, isa::Address src, const Form& form, Site site);
// AddDeqRelu, and CastDequant from int32_t.
void dequantize(Operation operation, isa::Address dst, const Sources& sources, const Form& form, Site site);
// CastDequant from int16_t. The operation's mode is 1 for the upper half of each block.
void quantize(Operation operation, isa::Address dst, isa::Address src, bool by_table, const Form& form, Site site);

template <typename To, typename From>
void cast_dequant(const char* api, const AscendC::LocalTensor<To>& dst, const AscendC::LocalTensor<From>& src,
                  bool by_table, bool half_block, const Form& form, Site site) {
  if constexpr (kBits<From> == 32) {
    dequantize(operation<To, From>(api, MapOp::dequantize), dst.address(), {tensor_term(src), {}}, form, site);
  } else {
    static_assert(kBits<From> == 16 && kBits<To> == 8,
                  "CastDequant takes int32_t to half, or int16_t to 8 bits [unsupported-type]");
    quantize(operation<To, From>(api, MapOp::quantize, half_block), dst.address(), src.address(), by_table, form, site);
  }
}

}  // namespace ascsim::lowering

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  UNKNOWN = CAST_NONE  // In a CastTrait whose conversion does not round.
};

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, int32_t count, ASCSIM_SITE) {
  const auto operation = lower_::operation<T, U>("Cast", isa_::MapOp::cast, roundMode);
  if constexpr (lower_::kDType<T> == isa_::DType::f16 && lower_::kDType<U> == isa_::DType::s32) {
    lower_::cast(operation, dst.address(), src.address(), lower_::Form::first(count), site);
  } else {
    lower_::map_tensor(operation, dst.address(), src.address(), count, site);
  }
}
template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, lower_::Mask mask,
          lower_::Repeats repeatTime, const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::cast(lower_::operation<T, U>("Cast", isa_::MapOp::cast, roundMode), dst.address(), src.address(),
               lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);
}

#if ASCSIM_FEATURE(extended_vector_apis)
template <typename T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCSIM_SITE) {
  lower_::map_tensor(lower_::operation<T>("Truncate", isa_::MapOp::cast, roundMode), dst.address(), src.address(),
                     count, site);
}
#endif

inline constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
    __builtin_memcpy(vdeqScale, scales, sizeof(vdeqScale));
    __builtin_memcpy(vdeqOffset, offsets, sizeof(vdeqOffset));
    __builtin_memcpy(vdeqSignMode, signModes, sizeof(vdeqSignMode));
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

inline void SetDeqScale(half scale, ASCSIM_SITE) {
  lower_::set_dequantize_scale(__builtin_bit_cast(uint16_t, scale), site);
}
inline void SetDeqScale(float scale, int16_t offset, bool signMode, ASCSIM_SITE) {
  lower_::set_quantize_descriptor(lower_::quantize_descriptor(scale, offset, signMode), site);
}
template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo, ASCSIM_SITE) {
  for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
    vdeq.template ReinterpretCast<uint64_t>().SetValue(
        i, lower_::quantize_descriptor(vdeqInfo.vdeqScale[i], vdeqInfo.vdeqOffset[i], vdeqInfo.vdeqSignMode[i]), site);
  }
  lower_::set_quantize_table(vdeq.address(), site);
}

#define ASCSIM_CAST_DEQUANT_API(Name)                                                                            \
  template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count, ASCSIM_SITE) {                  \
    lower_::cast_dequant(#Name, dst, src, isVecDeq, halfBlock, lower_::Form::first(count), site);                \
  }                                                                                                              \
  template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, lower_::Mask mask, lower_::Repeats repeatTime, \
            const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {                                                \
    lower_::cast_dequant(#Name, dst, src, isVecDeq, halfBlock,                                                   \
                         lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);                 \
  }
ASCSIM_CAST_DEQUANT_API(CastDequant)
ASCSIM_CAST_DEQUANT_API(CastDeq)
#undef ASCSIM_CAST_DEQUANT_API

template <typename T, typename U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count,
                ASCSIM_SITE) {
  lower_::dequantize(lower_::operation<T, U>("AddDeqRelu", isa_::MapOp::add_dequantize_relu), dst.address(),
                     {lower_::tensor_term(src0), lower_::tensor_term(src1)}, lower_::Form::first(count), site);
}
template <typename T, typename U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, lower_::Mask mask,
                lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::dequantize(lower_::operation<T, U>("AddDeqRelu", isa_::MapOp::add_dequantize_relu), dst.address(),
                     {lower_::tensor_term(src0), lower_::tensor_term(src1)},
                     lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);
}
template <bool isSetMask, typename T, typename U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, lower_::Mask mask,
                lower_::Repeats repeatTime, const BinaryRepeatParams& repeatParams, ASCSIM_SITE) {
  AddDeqRelu<T, U, isSetMask>(dst, src0, src1, mask, repeatTime, repeatParams, site);
}

// 特殊寄存器访问/SetSaturationFlag(ISASI).md
enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
  isa_::Overflow& overflow = isa_::core().overflow;
  if constexpr (mode == SaturationMode::FLOAT) {
    overflow.floats_saturate = enableSat;
  } else {
    overflow.casts_wrap = !enableSat;
  }
}
template <SaturationMode mode>
bool GetSaturationFlag() {
  const isa_::Overflow& overflow = isa_::core().overflow;
  return mode == SaturationMode::FLOAT ? overflow.floats_saturate : !overflow.casts_wrap;
}

}  // namespace AscendC
