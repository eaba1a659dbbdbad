// The host's view of the scratch memory that the element-wise high-level APIs take.
#pragma once

#include "ascsim/api/highlevel/elementwise_kinds.h"
#include "ascsim/host/graph/tensor.h"

namespace platform_ascendc {
class PlatformAscendC;
}

namespace ascsim::highlevel {

// In bytes: all of each scratch tensor, and one repeat of each.
inline void scratch_range(Elementwise api, const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                          uint32_t& least) {
  constexpr int64_t kRepeat = 256, kLimit = UINT32_MAX / kRepeat * kRepeat;
  const int64_t tensors = scratch_tensors(api, element_bytes), elements = shape.GetShapeSize();
  const int64_t bytes = (elements < 1 ? 1 : elements < kLimit ? elements : kLimit) * element_bytes;
  const int64_t total = tensors * ((bytes + kRepeat - 1) / kRepeat * kRepeat);
  most = static_cast<uint32_t>(total < kLimit ? total : kLimit);
  least = static_cast<uint32_t>(tensors * kRepeat);
}

}  // namespace ascsim::highlevel

namespace AscendC {

using TensorShape = ge::Shape;

// `...` is a leading parameter and its comma, or nothing.
#define ASCSIM_RANGE(Function, api, ...)                                                                               \
  inline void Function(__VA_ARGS__ const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,               \
                       uint32_t& maxValue, uint32_t& minValue) {                                                       \
    ::ascsim::highlevel::scratch_range(::ascsim::highlevel::Elementwise::api, srcShape, typeSize, maxValue, minValue); \
  }
#define ASCSIM_FACTOR(Name, api, ...)                                                                         \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ uint32_t typeSize, uint32_t& maxLiveNodeCount,       \
                                             uint32_t& extraBuffer) {                                         \
    maxLiveNodeCount = ::ascsim::highlevel::scratch_tensors(::ascsim::highlevel::Elementwise::api, typeSize); \
    extraBuffer = 0;                                                                                          \
  }
#define ASCSIM_SIZES_OF(Name, api, ...)                    \
  ASCSIM_RANGE(Get##Name##MaxMinTmpSize, api, __VA_ARGS__) \
  ASCSIM_FACTOR(Name, api, __VA_ARGS__)
#define ASCSIM_SIZES(Name) ASCSIM_SIZES_OF(Name, Name, )
#define ASCSIM_PLATFORM_SIZES(Name, api) ASCSIM_SIZES_OF(Name, api, const platform_ascendc::PlatformAscendC&, )

ASCSIM_SIZES(Acos)
ASCSIM_SIZES(Acosh)
ASCSIM_SIZES(Asin)
ASCSIM_SIZES(Asinh)
ASCSIM_SIZES(Atan)
ASCSIM_SIZES(Atanh)
ASCSIM_SIZES(Axpy)
ASCSIM_SIZES(Ceil)
ASCSIM_SIZES(Cos)
ASCSIM_SIZES(Cosh)
ASCSIM_SIZES(Digamma)
ASCSIM_SIZES(Erf)
ASCSIM_SIZES(Erfc)
ASCSIM_SIZES(Floor)
ASCSIM_SIZES(Fmod)
ASCSIM_SIZES(Frac)
ASCSIM_SIZES(GeGLU)
ASCSIM_SIZES(Hypot)
ASCSIM_SIZES(Lgamma)
ASCSIM_SIZES(Log)
ASCSIM_SIZES(Log2)
ASCSIM_SIZES(Log10)
ASCSIM_SIZES(ReGlu)
ASCSIM_SIZES(Sigmoid)
ASCSIM_SIZES(Sign)
ASCSIM_SIZES(Sin)
ASCSIM_SIZES(Sinh)
ASCSIM_SIZES(Tan)
ASCSIM_SIZES(Tanh)
ASCSIM_SIZES(Trunc)
ASCSIM_SIZES(Xor)
ASCSIM_SIZES_OF(Clamp, ClampMax, )
ASCSIM_SIZES_OF(Cos, Cos, const CosConfig&, )
ASCSIM_SIZES_OF(Sin, Sin, const SinConfig&, )
ASCSIM_PLATFORM_SIZES(BitwiseAnd, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(BitwiseNot, BitwiseNot)
ASCSIM_PLATFORM_SIZES(BitwiseOr, BitwiseOr)
ASCSIM_PLATFORM_SIZES(BitwiseXor, BitwiseXor)
// Like BitwiseAnd, these work in registers.
ASCSIM_PLATFORM_SIZES(Fma, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(IsInf, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(IsNan, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(LogicalAnd, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(LogicalAnds, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(LogicalNot, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(LogicalOr, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(LogicalOrs, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(LogicalXor, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(Where, BitwiseAnd)
ASCSIM_PLATFORM_SIZES(Rint, Rint)
ASCSIM_PLATFORM_SIZES(Round, Round)
ASCSIM_PLATFORM_SIZES(SinCos, Sin)
ASCSIM_RANGE(GetSiluTmpSize, Silu, )
ASCSIM_RANGE(GetSwishTmpSize, Swish, )
ASCSIM_FACTOR(Exp, Exp, )
ASCSIM_FACTOR(SwiGLU, SwiGLU, )
ASCSIM_FACTOR(Power, Power, bool /*baseIsTensor*/, bool /*expIsTensor*/, bool /*typeIsInt*/, )

#undef ASCSIM_PLATFORM_SIZES
#undef ASCSIM_SIZES
#undef ASCSIM_SIZES_OF
#undef ASCSIM_FACTOR
#undef ASCSIM_RANGE

inline bool GetExpMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                uint32_t& maxValue, uint32_t& minValue) {
  ::ascsim::highlevel::scratch_range(::ascsim::highlevel::Elementwise::Exp, srcShape, typeSize, maxValue, minValue);
  return typeSize == 2 || typeSize == 4;
}

inline void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool /*typeIsInt*/,
                                  uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  const ge::Shape& larger = srcShape1.GetShapeSize() > srcShape2.GetShapeSize() ? srcShape1 : srcShape2;
  ::ascsim::highlevel::scratch_range(::ascsim::highlevel::Elementwise::Power, larger, typeSize, maxValue, minValue);
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                                   bool /*isReuseSource*/ = false) {
  ::ascsim::highlevel::scratch_range(::ascsim::highlevel::Elementwise::SwiGLU, srcShape, typeSize, maxValue, minValue);
}

inline void GetGeluMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
  ::ascsim::highlevel::scratch_range(::ascsim::highlevel::Elementwise::Gelu, srcShape, typeSize, maxValue, minValue);
}
inline uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize) {
  uint32_t most = 0, least = 0;
  GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
  return most;
}
inline uint32_t GetGeluMinTmpSize(const ge::Shape& /*srcShape*/, uint32_t typeSize) {
  return GetGeluMaxTmpSize({}, typeSize);
}

}  // namespace AscendC
