// The instructions on registers that work lane by lane (Reg矢量计算/基础算术, 逻辑计算, 复合计算, 比较与选择,
// 类型转换).
#pragma once

#include "ascsim/api/reg/types.h"
#include "ascsim/isa/function.h"

namespace AscendC::Reg {

using AscendC::DivAlgo, AscendC::ExpAlgo, AscendC::LnAlgo, AscendC::SqrtAlgo;
using LogAlgo = LnAlgo;
using Log2Algo = LnAlgo;
using Log10Algo = LnAlgo;

template <typename Algo>
struct SpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  Algo algo = Algo::INTRINSIC;
};
template <typename Algo>
struct SpecificModeWithPrecision {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  Algo algo = Algo::INTRINSIC;
};
using DivSpecificMode = SpecificModeWithPrecision<DivAlgo>;
using SqrtSpecificMode = SpecificModeWithPrecision<SqrtAlgo>;
using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = LnSpecificMode;
using Log2SpecificMode = LnSpecificMode;
using Log10SpecificMode = LnSpecificMode;

enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::CAST_NONE;
};
inline constexpr CastTrait castTrait = {RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

namespace inner {

using isa_::MapOp;

constexpr reg_::Computation computation(MapOp op, MaskMergeMode mode, uint8_t variant = 0) {
  return {op, isa_::Rounding::none, variant, mode == MaskMergeMode::MERGING, false};
}
template <typename Mode>
constexpr reg_::Computation computation(MapOp op, const Mode* mode, uint8_t variant = 0) {
  reg_::Computation result = computation(op, mode->mrgMode, variant);
  using Algo = decltype(mode->algo);
  result.keeps_subnormals = mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, DivAlgo> || std::is_same_v<Algo, SqrtAlgo>)
    result.keeps_subnormals |= mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, SqrtAlgo>) result.keeps_subnormals |= mode->algo == Algo::FAST_INVERSE;
  return result;
}

// Sums, differences, products, maxima and minima of float cost less than a call would. They give the library's bits.
constexpr bool is_inline(MapOp op, DType type) {
  return type == DType::f32 && ((op >= MapOp::add && op <= MapOp::mul) || op == MapOp::max || op == MapOp::min);
}

// A null `b` stands for `scalar`.
template <MapOp kOp>
ASCSIM_INLINE void compute_floats(reg_::Vector& dst, const reg_::Vector& a, const reg_::Vector* b, float scalar) {
  using Floats = float __attribute__((vector_size(32), may_alias));
  using Ints = int32_t __attribute__((vector_size(32)));
  reg_::Taint taint = a.taint;
  if (b != nullptr) taint |= b->taint;
  const Floats repeated = {scalar, scalar, scalar, scalar, scalar, scalar, scalar, scalar};
#pragma GCC unroll 8
  for (uint32_t i = 0; i < isa_::kBlocksPerRepeat; ++i) {
    const Floats x = reinterpret_cast<const Floats*>(a.bytes)[i];
    const Floats y = b != nullptr ? reinterpret_cast<const Floats*>(b->bytes)[i] : repeated;
    Floats result = kOp == MapOp::add ? x + y : kOp == MapOp::sub ? x - y : x * y;
    Ints is_number = result == result;
    // Of two zeros, the greater has its sign bit clear.
    if (kOp == MapOp::max) result = (Floats)((Ints)(x > y ? x : y) & (Ints)(y > x ? y : x));
    if (kOp == MapOp::min) result = (Floats)((Ints)(x < y ? x : y) | (Ints)(y < x ? y : x));
    if (kOp == MapOp::max || kOp == MapOp::min) is_number = (x == x) & (y == y);
    reinterpret_cast<Floats*>(dst.bytes)[i] = is_number ? result : (Floats)(Ints{} + INT32_MAX);
  }
  dst.taint = taint;
  ++isa_::core().function.work.paired;
}

template <MapOp kOp, uint32_t kTaken, auto kMode, uint8_t kVariant = 0, typename U>
ASCSIM_INLINE void compute(U& dst, const U& a, const U* b, uint64_t scalar, const MaskReg& mask, const char* api,
                           isa_::Site site) {
  require_type<kTaken, U>();
  if constexpr (is_inline(kOp, kType<U>)) {
    if (ASCSIM_LIKELY(reg_::is_full(mask, sizeof(float)))) {
      const auto number = __builtin_bit_cast(float, static_cast<uint32_t>(scalar));
      return compute_floats<kOp>(*dst.reg, *a.reg, b != nullptr ? b->reg : nullptr, number);
    }
  }
  reg_::compute(computation(kOp, kMode, kVariant), operand(dst), operand(a),
                b != nullptr ? operand(*b) : reg_::kNoOperand, scalar, &mask, {api, site});
}

constexpr uint8_t outcomes_of(CMPMODE mode) {
  using isa_::kEqual, isa_::kGreater, isa_::kLess;
  constexpr uint8_t kOutcomes[] = {kLess,          kGreater,          kEqual,
                                   kLess | kEqual, kGreater | kEqual, kLess | kGreater | isa_::kUnordered};
  return kOutcomes[static_cast<int>(mode)];
}

constexpr reg_::Conversion conversion(const CastTrait& trait) {
  return {static_cast<uint8_t>(trait.layoutMode == RegLayout::UNKNOWN ? RegLayout::ZERO : trait.layoutMode),
          static_cast<reg_::Saturation>(static_cast<int>(trait.satMode) + 1),
          static_cast<isa_::Rounding>(trait.roundMode), trait.mrgMode == MaskMergeMode::MERGING};
}

// The table of 类型转换/Cast.md.
constexpr uint32_t casts_from(DType type) {
  using T = DType;
  switch (type) {
    // clang-format off
    case T::s4: return set_of(T::s16, T::f16, T::bf16);
    case T::s8: return set_of(T::s16, T::f16, T::s32);
    case T::u8: return set_of(T::u16, T::f16, T::u32);
    case T::e2m1: case T::e1m2: case T::e8m0: return kBrain;
    case T::hif8: return kFloats;
    case T::e5m2: case T::e4m3: return set_of(T::f32);
    case T::s16: return set_of(T::s4, T::u8, T::f16, T::s32, T::u32, T::f32);
    case T::u16: return set_of(T::u8, T::u32);
    case T::f16: return set_of(T::s4, T::s8, T::u8, T::hif8, T::s16, T::bf16, T::s32, T::f32);
    case T::bf16: return set_of(T::e2m1, T::e1m2, T::e8m0, T::f16, T::s32, T::f32);
    case T::s32: return set_of(T::u8, T::s16, T::u16, T::f32, T::s64);
    case T::u32: return set_of(T::u8, T::s16, T::u16);
    case T::f32: return set_of(T::hif8, T::e5m2, T::e4m3, T::s16, T::f16, T::bf16, T::s32, T::s64);
    case T::s64: return set_of(T::s32, T::f32);
    default: return 0;
      // clang-format on
  }
}

}  // namespace inner

#define ASCSIM_REG_UNARY(Name, op, types, ...)                                                                         \
  template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U, typename = inner::IfRegister<U>> \
  ASCSIM_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask, ASCSIM_SITE) {                              \
    using namespace inner;                                                                                             \
    compute<MapOp::op, types, mode, ##__VA_ARGS__>(dstReg, srcReg, static_cast<U*>(nullptr), 0, mask, #Name, site);    \
  }
#define ASCSIM_REG_BINARY(Name, op, types)                                                                             \
  template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U, typename = inner::IfRegister<U>> \
  ASCSIM_INLINE void Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask, ASCSIM_SITE) {           \
    using namespace inner;                                                                                             \
    compute<MapOp::op, types, mode>(dstReg, srcReg0, &srcReg1, 0, mask, #Name, site);                                  \
  }
#define ASCSIM_REG_SCALAR(Name, op, types)                                                                 \
  template <typename T = DefaultType, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, \
            typename = inner::IfRegister<S>>                                                               \
  ASCSIM_INLINE void Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask, ASCSIM_SITE) {   \
    using namespace inner;                                                                                 \
    compute<MapOp::op, types, mode>(dstReg, srcReg, static_cast<S*>(nullptr),                              \
                                    scalar_bits<typename S::ActualT>(scalarValue), mask, #Name, site);     \
  }
#define ASCSIM_REG_SHIFT(Name, op)                                                                                   \
  template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,         \
            typename S, typename V, typename = inner::IfRegister<V>>                                                 \
  void Name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask, ASCSIM_SITE) {                       \
    using namespace inner;                                                                                           \
    compute<MapOp::op, kBytes | kWords, mode>(dstReg, srcReg0, reinterpret_cast<const S*>(&srcReg1), 0, mask, #Name, \
                                              site);                                                                 \
  }

ASCSIM_REG_UNARY(Abs, abs, kFloats | kSigned)
ASCSIM_REG_UNARY(Neg, neg, kFloats | kSigned)
ASCSIM_REG_UNARY(Relu, relu, kFloats | set_of(DType::s32, DType::s64))
ASCSIM_REG_UNARY(Not, bit_not, kAny)
ASCSIM_REG_UNARY(Exp, exp, kFloats)
ASCSIM_REG_UNARY(Sqrt, sqrt, kFloats)
ASCSIM_REG_UNARY(Ln, ln, kFloats)
ASCSIM_REG_UNARY(Log, ln, kFloats)
ASCSIM_REG_UNARY(Log2, function, kFloats, static_cast<uint8_t>(isa_::Function::log2))
ASCSIM_REG_UNARY(Log10, function, kFloats, static_cast<uint8_t>(isa_::Function::log10))
ASCSIM_REG_BINARY(Add, add, kNumbers | kComplex)
ASCSIM_REG_BINARY(Sub, sub, kNumbers | kComplex)
ASCSIM_REG_BINARY(Mul, mul, kFloats | kBrain | kWords | kComplex)
ASCSIM_REG_BINARY(Div, div, kFloats | kWords | kComplex)
ASCSIM_REG_BINARY(Max, max, kNumbers)
ASCSIM_REG_BINARY(Min, min, kNumbers)
ASCSIM_REG_BINARY(And, bit_and, kAny)
ASCSIM_REG_BINARY(Or, bit_or, kAny)
ASCSIM_REG_BINARY(Xor, bit_xor, kAny)
ASCSIM_REG_BINARY(Prelu, leaky_relu, kFloats)
ASCSIM_REG_BINARY(AbsSub, abs_sub, kFloats | set_of(DType::s64))
ASCSIM_REG_BINARY(FusedAbsSub, abs_sub, kFloats | set_of(DType::s64))
ASCSIM_REG_BINARY(MulAddDst, fused_add_dst, kFloats | kBrain | kWords)
ASCSIM_REG_BINARY(Mula, fused_add_dst, kFloats | kBrain | kWords)
ASCSIM_REG_BINARY(MulDstAdd, fused_dst_add, kFloats | kBrain)
ASCSIM_REG_BINARY(FusedMulDstAdd, fused_dst_add, kFloats | kBrain)
ASCSIM_REG_SCALAR(Adds, add, kNumbers | kComplex)
ASCSIM_REG_SCALAR(Muls, mul, kFloats | kWords | kComplex)
ASCSIM_REG_SCALAR(Maxs, max, kNumbers)
ASCSIM_REG_SCALAR(Mins, min, kNumbers)
ASCSIM_REG_SCALAR(LeakyRelu, leaky_relu, kFloats)
ASCSIM_REG_SCALAR(Axpy, fused_add_dst, kFloats | set_of(DType::s64, DType::u64))
ASCSIM_REG_SCALAR(ShiftLefts, shift_left, kBytes | kWords)
ASCSIM_REG_SCALAR(ShiftRights, shift_right, kBytes | kWords)
ASCSIM_REG_SHIFT(ShiftLeft, shift_left)
ASCSIM_REG_SHIFT(ShiftRight, shift_right)
#undef ASCSIM_REG_UNARY
#undef ASCSIM_REG_BINARY
#undef ASCSIM_REG_SCALAR
#undef ASCSIM_REG_SHIFT

// The modulus of complex numbers.
template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S,
          typename V, typename = std::enable_if_t<isa_::is_complex(inner::kType<V>)>>
void Abs(S& dstReg, const V& srcReg, const MaskReg& mask, ASCSIM_SITE) {
  reg_::compute(inner::computation(isa_::MapOp::abs, mode), inner::operand(dstReg), inner::operand(srcReg),
                reg_::kNoOperand, 0, &mask, {"Abs", site});
}

template <typename T = DefaultType, typename U>
void Mull(U& dstReg0, U& dstReg1, U srcReg0, U srcReg1, const MaskReg& mask, ASCSIM_SITE) {
  using namespace inner;
  constexpr uint32_t kTaken = set_of(DType::s32, DType::u32);
  // The low half never saturates, and unsigned numbers have the same.
  using Low = RegTensor<uint32_t>;
  compute<MapOp::mul, kTaken, MaskMergeMode::ZEROING>(reinterpret_cast<Low&>(dstReg0), reinterpret_cast<Low&>(srcReg0),
                                                      reinterpret_cast<Low*>(&srcReg1), 0, mask, "Mull", site);
  compute<MapOp::mul_high, kTaken, MaskMergeMode::ZEROING>(dstReg1, srcReg0, &srcReg1, 0, mask, "Mull", site);
}

#define ASCSIM_REG_CARRY(Out, InAndOut, subtracts)                                                                   \
  template <typename T = DefaultType, typename U>                                                                    \
  void Out(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {                     \
    inner::require_type<inner::set_of(isa_::DType::s32, isa_::DType::u32), U>();                                     \
    reg_::add_with_carry(subtracts, carry, inner::operand(dstReg), inner::operand(srcReg0), inner::operand(srcReg1), \
                         nullptr, mask);                                                                             \
  }                                                                                                                  \
  template <typename T = DefaultType, typename U>                                                                    \
  void InAndOut(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& carrySrc,              \
                const MaskReg& mask) {                                                                               \
    inner::require_type<inner::set_of(isa_::DType::s32, isa_::DType::u32), U>();                                     \
    reg_::add_with_carry(subtracts, carry, inner::operand(dstReg), inner::operand(srcReg0), inner::operand(srcReg1), \
                         &carrySrc, mask);                                                                           \
  }
ASCSIM_REG_CARRY(Add, AddC, false)
ASCSIM_REG_CARRY(Sub, SubC, true)
ASCSIM_REG_CARRY(AddCarryOut, AddCarryOuts, false)
ASCSIM_REG_CARRY(SubCarryOut, SubCarryOuts, true)
#undef ASCSIM_REG_CARRY

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V, typename = inner::IfRegister<S>>
void Cast(S& dstReg, const V& srcReg, const MaskReg& mask, ASCSIM_SITE) {
  inner::require_type<inner::casts_from(inner::kType<V>), S>();
  reg_::cast(inner::conversion(trait), inner::operand(dstReg), inner::operand(srcReg), mask, {"Cast", site});
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename = inner::IfRegister<S>>
void Truncate(S& dstReg, const S& srcReg, const MaskReg& mask, ASCSIM_SITE) {
  inner::require_type<inner::kFloats | inner::kBrain, S>();
  reg_::compute({isa_::MapOp::cast, static_cast<isa_::Rounding>(roundMode), 0, mode == MaskMergeMode::MERGING},
                inner::operand(dstReg), inner::operand(srcReg), reg_::kNoOperand, 0, &mask, {"Truncate", site});
}

// Each has an older name.
#define ASCSIM_REG_COMPOUNDS(ExpSub, MulsCast, Compares)                                                            \
  template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,                 \
            MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V, typename = inner::IfRegister<S>>   \
  void ExpSub(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask, ASCSIM_SITE) {                    \
    using namespace inner;                                                                                          \
    if constexpr (kType<V> == DType::f16) {                                                                         \
      S wide[2];                                                                                                    \
      for (const int i : {0, 1})                                                                                    \
        reg_::cast(conversion({layout}), operand(wide[i]), operand(i == 0 ? srcReg0 : srcReg1), CreateMask<half>(), \
                   {#ExpSub, site});                                                                                \
      compute<MapOp::exp_sub, set_of(DType::f32), mode>(dstReg, wide[0], &wide[1], 0, mask, #ExpSub, site);         \
    } else {                                                                                                        \
      compute<MapOp::exp_sub, set_of(DType::f32), mode>(dstReg, srcReg0, &srcReg1, 0, mask, #ExpSub, site);         \
    }                                                                                                               \
  }                                                                                                                 \
  template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO,  \
            typename T3, typename T4, typename = inner::IfRegister<T3>>                                             \
  void MulsCast(T3& dstReg, T4 srcReg, T2 scalarValue, const MaskReg& mask, ASCSIM_SITE) {                          \
    inner::require_type<inner::set_of(isa_::DType::f16), T3>();                                                     \
    Muls(srcReg, srcReg, scalarValue, mask, site);                                                                  \
    reg_::cast(inner::conversion({layout, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::CAST_ROUND}),        \
               inner::operand(dstReg), inner::operand(srcReg), mask, {#MulsCast, site});                            \
  }                                                                                                                 \
  template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S,                           \
            typename = inner::IfRegister<U>>                                                                        \
  void Compares(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask, ASCSIM_SITE) {                   \
    inner::require_type<inner::kNumbers, U>();                                                                      \
    reg_::compare(inner::outcomes_of(mode), dst, inner::operand(srcReg), reg_::kNoOperand,                          \
                  inner::scalar_bits<typename U::ActualT>(scalarValue), mask, {#Compares, site});                   \
  }
ASCSIM_REG_COMPOUNDS(ExpSub, MulsCast, Compares)
ASCSIM_REG_COMPOUNDS(FusedExpSub, FusedMulsCast, CompareScalar)
#undef ASCSIM_REG_COMPOUNDS

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename = inner::IfRegister<U>>
void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask, ASCSIM_SITE) {
  inner::require_type<inner::kNumbers, U>();
  reg_::compare(inner::outcomes_of(mode), dst, inner::operand(srcReg0), inner::operand(srcReg1), 0, mask,
                {"Compare", site});
}

template <typename T = DefaultType, typename U, typename = inner::IfRegister<U>>
void Select(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
  reg_::select(inner::operand(dstReg), inner::operand(srcReg0), inner::operand(srcReg1), mask);
}

}  // namespace AscendC::Reg
