// NumericLimits (基础API/工具接口/NumericLimits工具类).
#pragma once

#include "ascsim/api/vector/fill.h"

namespace AscendC {

// Each limit is a value, or fills a tensor.
#define ASCSIM_LIMIT(Name, float_bits, integer)                    \
  static constexpr T Name() {                                      \
    if constexpr (kIsFloat) {                                      \
      return __builtin_bit_cast(T, static_cast<Bits>(float_bits)); \
    } else {                                                       \
      integer;                                                     \
    }                                                              \
  }                                                                \
  static void Name(const LocalTensor<T>& dst, uint32_t count, ASCSIM_SITE) { Duplicate(dst, Name(), count, site); }
#define ASCSIM_FLOAT_LIMIT(Name, float_bits) \
  ASCSIM_LIMIT(Name, float_bits, static_assert(kIsFloat, #Name " needs a floating-point type [unsupported-type]"))

template <typename T>
class NumericLimits {
  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  static constexpr bool kIsFloat = isa_::is_float(lower_::kDType<T>);
  static constexpr int kFraction = sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7;
  static constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1), kSmallestNormal = uint64_t{1} << kFraction;
  static constexpr uint64_t kInfinity = kSign - kSmallestNormal;
  static constexpr uint64_t kLowestInteger = std::is_signed_v<T> ? kSign : 0;

 public:
  ASCSIM_LIMIT(Max, kInfinity - 1, return static_cast<T>(kLowestInteger - 1))
  ASCSIM_LIMIT(Lowest, kSign | (kInfinity - 1), return static_cast<T>(kLowestInteger))
  ASCSIM_LIMIT(Min, kSmallestNormal, return Lowest())
  ASCSIM_FLOAT_LIMIT(Infinity, kInfinity)
  ASCSIM_FLOAT_LIMIT(NegativeInfinity, kSign | kInfinity)
  ASCSIM_FLOAT_LIMIT(QuietNaN, kInfinity | kSmallestNormal >> 1)
  ASCSIM_FLOAT_LIMIT(SignalingNaN, kInfinity | kSmallestNormal >> 2)
  ASCSIM_FLOAT_LIMIT(DeNormMin, 1)
};

#undef ASCSIM_FLOAT_LIMIT
#undef ASCSIM_LIMIT

}  // namespace AscendC
