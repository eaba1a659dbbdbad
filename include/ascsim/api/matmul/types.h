// The template arguments of Matmul (Matmul-Kernel侧接口/Matmul模板参数.md).
#pragma once

#include "ascsim/api/matmul/engine.h"

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
  using T = TYPE;
  static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
  static constexpr CubeFormat format = FORMAT;
  static constexpr LayoutMode layout = LAYOUT;
  static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
  static constexpr TPosition indexPosition = INDEX_POSITION;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          TPosition SRCPOS = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool SCALE_ISTRANS = ISTRANS,
          TPosition SCALE_SRCPOS = SRCPOS>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LayoutMode::NONE, false, SRCPOS> {
  static constexpr TPosition scalePosition = SCALE_POSITION, srcScalePos = SCALE_SRCPOS;
  static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
  static constexpr bool isScaleTrans = SCALE_ISTRANS;
};

template <ascsim::matmul::CopyOut DataCopyOut = nullptr, ascsim::matmul::CopyIn CopyA1 = nullptr,
          ascsim::matmul::CopyIn CopyB1 = nullptr>
struct MatmulCallBackFunc {
  static constexpr ascsim::matmul::CopyOut DataCopyOutPtr = DataCopyOut;
  static constexpr ascsim::matmul::CopyIn CopyA1Ptr = CopyA1, CopyB1Ptr = CopyB1;
};

// The type in which the cube unit accumulates.
template <typename T>
struct GetMmDstType {
  using Type = std::conditional_t<isa_::is_float(lower_::kDType<T>), float, int32_t>;
};
template <typename T>
using GetDstType = GetMmDstType<T>;

namespace Impl::Detail {

#define ASCSIM_POLICY(Name, policy)                                 \
  template <const auto& MM_CFG, typename... Types>                  \
  struct Name {                                                     \
    static constexpr auto kPolicy = ascsim::matmul::Policy::policy; \
  };
ASCSIM_POLICY(MatmulPolicy, plain)
ASCSIM_POLICY(NBuffer33MatmulPolicy, n_buffer_33)  // It changes only the order of the loads.
ASCSIM_POLICY(MatmulWithScalePolicy, plain)        // The types say that there are scales.
ASCSIM_POLICY(TrianUpperMatmulPolicy, upper_triangle)
ASCSIM_POLICY(TrianLowerMatmulPolicy, lower_triangle)
ASCSIM_POLICY(SplitMMatmulPolicy, split_m)
ASCSIM_POLICY(SplitNMatmulPolicy, split_n)
#undef ASCSIM_POLICY

}  // namespace Impl::Detail
}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT)      \
  template <const auto& = MM_CFG, typename...> \
  class MATMUL_POLICY = ::AscendC::Impl::Detail::DEFAULT

namespace ascsim::matmul {

template <typename Type, typename = void>
inline constexpr bool kSparse = false;
template <typename Type>
inline constexpr bool kSparse<Type, std::void_t<decltype(Type::indexPosition)>> = true;

template <typename Type>
constexpr Traits::Matrix matrix_traits(CopyIn copy_in = nullptr) {
  return {lowering::kDType<typename Type::T>,
          lowering::space_of(Type::pos),
          Type::format,
          Type::layout,
          Type::isTrans,
          Type::ibShare,
          copy_in};
}

template <typename Type, typename = void>
inline constexpr Traits::Matrix kScaleTraits = {};
template <typename Type>
inline constexpr Traits::Matrix kScaleTraits<Type, std::void_t<decltype(Type::scalePosition)>> = {
    isa::DType::e8m0,
    lowering::space_of(Type::scalePosition),
    Type::scaleFormat,
    LayoutMode::NONE,
    Type::isScaleTrans,
    false,
    nullptr};

// Whether the cube multiplies them.
constexpr bool are_factors(isa::DType a, isa::DType b) {
  const auto is_mx = [](isa::DType type) { return type >= isa::DType::e5m2 && type <= isa::DType::e1m2; };
  return a == b || (is_mx(a) && is_mx(b) && isa::bits_of(a) == isa::bits_of(b));
}

constexpr MatmulApiStaticTiling static_tiling(const MatmulApiStaticTiling& fixed) { return fixed; }
constexpr MatmulApiStaticTiling static_tiling(const MatmulConfig& config) {
  MatmulApiStaticTiling open;
  open.cfg = config;
  return open;
}

constexpr bool is_operand_format(CubeFormat format) {
  return format != CubeFormat::ZN && format != CubeFormat::ZZ && format != CubeFormat::NN;
}
constexpr bool is_result_format(CubeFormat format) {
  return is_operand_format(format) && format != CubeFormat::SCALAR && format != CubeFormat::VECTOR;
}

}  // namespace ascsim::matmul
