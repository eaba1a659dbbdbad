// Element-wise arithmetic (Memory矢量计算/基础算术 and 复合计算).
#pragma once

#include "ascsim/api/vector/map_call.h"

namespace AscendC {

ASCSIM_UNARY_API(Abs, abs)
ASCSIM_UNARY_API(Relu, relu)
// The high-level Exp takes numbers in the same place.
ASCSIM_UNARY_API_GIVING(lower_::IfStructs<decltype(config)...>, Exp, exp)
ASCSIM_UNARY_API(Ln, ln)
ASCSIM_UNARY_API(Reciprocal, reciprocal)
ASCSIM_UNARY_API(Sqrt, sqrt)
ASCSIM_UNARY_API(Rsqrt, rsqrt)

ASCSIM_BINARY_API(Add, add)
ASCSIM_BINARY_API(Sub, sub)
ASCSIM_BINARY_API(Mul, mul)
ASCSIM_BINARY_API(Div, div)
ASCSIM_BINARY_API(Max, max)
ASCSIM_BINARY_API(Min, min)
ASCSIM_BINARY_API(AddRelu, add_relu)
ASCSIM_BINARY_API(SubRelu, sub_relu)
ASCSIM_BINARY_API(FusedMulAdd, dst_mul_add)
ASCSIM_BINARY_API(MulAddRelu, dst_mul_add_relu)
ASCSIM_BINARY_API(FusedMulAddRelu, dst_mul_add_relu)

ASCSIM_CONVERTING_API(MulAddDst, mul_add_dst)
ASCSIM_CONVERTING_API(MulCast, mul)
ASCSIM_CONVERTING_API(AddReluCast, add_relu)
ASCSIM_CONVERTING_API(SubReluCast, sub_relu)

ASCSIM_SCALAR_API(Adds, add)
ASCSIM_SCALAR_API(Muls, mul)
ASCSIM_SCALAR_API(Maxs, max)
ASCSIM_SCALAR_API(Mins, min)
ASCSIM_SCALAR_API(LeakyRelu, leaky_relu)

template <typename T, typename U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue, int32_t count,
          ASCSIM_SITE) {
  lower_::map_scalar(lower_::operation<T, U>("Axpy", isa_::MapOp::mul_add_dst), dst.address(), src.address(),
                     lower_::bits_of_value(scalarValue), count, site);
}
template <typename T, typename U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue, lower_::Mask mask,
          lower_::Repeats repeatTime, const UnaryRepeatParams& repeatParams, ASCSIM_SITE) {
  lower_::map(lower_::operation<T, U>("Axpy", isa_::MapOp::mul_add_dst), dst.address(),
              {lower_::tensor_term(src), lower_::term<U>(scalarValue)},
              lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);
}

// Elsewhere these names are free, and users' own kernels take them.
#if ASCSIM_FEATURE(extended_vector_apis)
ASCSIM_UNARY_API(Neg, neg)
ASCSIM_BINARY_API(Prelu, leaky_relu)
ASCSIM_BINARY_API(AbsSub, abs_sub)
ASCSIM_CONVERTING_API(ExpSub, exp_sub)
ASCSIM_SCALAR_API(Subs, sub)
ASCSIM_SCALAR_API(Divs, div)

template <typename T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, int32_t count, ASCSIM_SITE) {
  // The half that overwrites a source goes last.
  const bool low_last = dst0.address().ptr == src0.address().ptr || dst0.address().ptr == src1.address().ptr;
  for (int step = 0; step < 2; ++step) {
    const bool low = (step == 1) == low_last;
    lower_::map_tensors(lower_::operation<T>("Mull", low ? isa_::MapOp::mul : isa_::MapOp::mul_high),
                        (low ? dst0 : dst1).address(), src0.address(), src1.address(), count, site);
  }
}

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename D, typename S, typename V>
void MulsCast(const LocalTensor<D>& dst, const S& src0, const V& src1, int32_t count, ASCSIM_SITE) {
  lower_::map(
      lower_::operation<D, lower_::ElementOfEither<S, V>>("MulsCast", isa_::MapOp::mul, isa_::Rounding::nearest_away),
      dst.address(), lower_::with_scalar(src0, src1, config), lower_::Form::first(count), site);
}

#define ASCSIM_ALGORITHMS(Name, NAME, ...)                                 \
  enum class Name##Algo{INTRINSIC, __VA_ARGS__, PRECISION_1ULP_FTZ_FALSE}; \
  struct Name##Config {                                                    \
    Name##Algo algo = Name##Algo::INTRINSIC;                               \
  };                                                                       \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {};
ASCSIM_ALGORITHMS(Div, DIV, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
                  PRECISION_0ULP_FTZ_FALSE)
ASCSIM_ALGORITHMS(Exp, EXP, PRECISION_1ULP_FTZ_TRUE)
ASCSIM_ALGORITHMS(Ln, LN, PRECISION_1ULP_FTZ_TRUE)
ASCSIM_ALGORITHMS(Reciprocal, RECIPROCAL, PRECISION_1ULP_FTZ_TRUE)
ASCSIM_ALGORITHMS(Sqrt, SQRT, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE)
ASCSIM_ALGORITHMS(Rsqrt, RSQRT, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE)
#undef ASCSIM_ALGORITHMS

// Which choices keep subnormals, and for which type, is on each API's page.
template <typename Config>
constexpr isa_::Algorithm algorithm_of(const Config& config, isa_::DType type) {
  using Algo = decltype(config.algo);
  bool keeps = config.algo == Algo::PRECISION_1ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, DivAlgo>) {
    keeps = keeps || config.algo == Algo::PRECISION_0ULP_FTZ_FALSE;
  } else if constexpr (std::is_same_v<Algo, SqrtAlgo> || std::is_same_v<Algo, RsqrtAlgo>) {
    const bool fast = config.algo == Algo::FAST_INVERSE || config.algo == Algo::PRECISION_0ULP_FTZ_FALSE;
    if (fast && type == isa_::DType::f32) return isa_::Algorithm::fast_inverse;
    keeps = keeps && type == isa_::DType::f16;
  }
  return keeps ? isa_::Algorithm::precise : isa_::Algorithm::flushing;
}
#endif

}  // namespace AscendC
