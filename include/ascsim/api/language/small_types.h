// The names of the 8-bit and 4-bit floats and of complex numbers (api/SIMD-API/基础API/数据结构/内置数据类型.md).
#pragma once

#include "ascsim/api/language/types.h"

using fp8_e5m2_t = ascsim::SmallFloat<ascsim::SmallFormat::e5m2>;
using fp8_e4m3fn_t = ascsim::SmallFloat<ascsim::SmallFormat::e4m3>;
using fp8_e8m0_t = ascsim::SmallFloat<ascsim::SmallFormat::e8m0>;
using hifloat8_t = ascsim::SmallFloat<ascsim::SmallFormat::hif8>;
using fp4x2_e2m1_t = ascsim::SmallFloat<ascsim::SmallFormat::e2m1>;
using fp4x2_e1m2_t = ascsim::SmallFloat<ascsim::SmallFormat::e1m2>;
// The compiler's own names for them.
using float8_e5m2_t = fp8_e5m2_t;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

// Two 4-bit integers, the earlier in the low half.
struct int4x2_t {
  uint8_t data;
};
template <>
inline constexpr ascsim::isa::DType ascsim::lowering::kDType<int4x2_t> = ascsim::isa::DType::s4;

namespace AscendC {
using ::float4_e1m2x2_t, ::float4_e2m1x2_t, ::float8_e4m3_t, ::float8_e5m2_t, ::float8_e8m0_t, ::fp4x2_e1m2_t,
    ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t, ::int4x2_t;
using ::ascsim::Complex;
using complex32 = Complex<half>;
using complex64 = Complex<float>;
}  // namespace AscendC
using AscendC::complex32, AscendC::complex64;
