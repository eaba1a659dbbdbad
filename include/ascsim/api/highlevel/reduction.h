// Reductions and running sums along an axis (高阶API/归约操作).
#pragma once

#include "ascsim/api/highlevel/invocation.h"

namespace AscendC {

struct SumParams {
  uint32_t outter = 1, inner = 0, n = 0;
};
struct MeanParams {
  uint32_t outter = 1, inner = 0, n = 0;
};

namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
  uint32_t outter = 0, inner = 0;
};

}  // namespace AscendC

namespace ascsim::highlevel {

enum class Fold : uint8_t { sum, mean, max, min, product, any, all };

struct AxisReduction {
  Fold fold;
  Tensor dst, src;
  Extent extent;
  bool along_rows = true;  // A result for each row, rather than for each column.
  bool in_float = false;
  bool by_pattern = false;
};
void reduce_axis(const Invocation& call, const AxisReduction& job);
void xor_sum(const Invocation& call, const Tensor& dst, const Tensor& a, const Tensor& b, uint32_t count);
// `last_row` may be absent.
void running_sum(const Invocation& call, const Tensor& dst, const Tensor& last_row, const Tensor& src, uint32_t rows,
                 uint32_t columns, bool along_rows);

template <typename T, typename Pattern>
void reduce_pattern(const Invocation& call, Fold fold, const Tensor& dst, const Tensor& src, const uint32_t* shape,
                    bool padded) {
  constexpr bool kAlongRows = std::is_same_v<Pattern, AscendC::Pattern::Reduce::AR>;
  static_assert(kAlongRows || std::is_same_v<Pattern, AscendC::Pattern::Reduce::RA>, "the pattern must be AR or RA");
  const auto pitch = static_cast<uint32_t>(padded ? isa::round_up(shape[1], 256 / lowering::kBits<T>) : shape[1]);
  reduce_axis(call, {fold, dst, src, {shape[0], shape[1], pitch}, kAlongRows, false, true});
}

}  // namespace ascsim::highlevel

namespace AscendC {

// `Row` is the name in the API table.
#define ASCSIM_PATTERN_API(Api, Row, fold, Form)                                                                      \
  template <typename T, typename pattern, bool isReuseSource = false>                                                 \
  void Api(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCSIM_SCRATCH(Form) const uint32_t srcShape[],      \
           bool srcInnerPad, ASCSIM_SITE) {                                                                           \
    highlevel_::reduce_pattern<T, pattern>(ASCSIM_INVOKE_WITH(Row, Form, isReuseSource), highlevel_::Fold::fold, dst, \
                                           src, srcShape, srcInnerPad);                                               \
  }

#define ASCSIM_REDUCTION_APIS(Form)                                                                                    \
  ASCSIM_PATTERN_API(ReduceSum, HighLevel::ReduceSum, sum, Form)                                                       \
  ASCSIM_PATTERN_API(ReduceMean, ReduceMean, mean, Form)                                                               \
  ASCSIM_PATTERN_API(ReduceMax, HighLevel::ReduceMax, max, Form)                                                       \
  ASCSIM_PATTERN_API(ReduceMin, HighLevel::ReduceMin, min, Form)                                                       \
  ASCSIM_PATTERN_API(ReduceProd, ReduceProd, product, Form)                                                            \
  ASCSIM_PATTERN_API(ReduceAny, ReduceAny, any, Form)                                                                  \
  ASCSIM_PATTERN_API(ReduceAll, ReduceAll, all, Form)                                                                  \
  template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>                 \
  void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCSIM_SCRATCH(Form) const SumParams& params,         \
           ASCSIM_SITE) {                                                                                              \
    highlevel_::reduce_axis(ASCSIM_INVOKE(Sum, Form),                                                                  \
                            {highlevel_::Fold::sum, dst, src, {params.outter, params.n, params.inner}});               \
  }                                                                                                                    \
  template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,                   \
            int32_t reduceDim = -1>                                                                                    \
  void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCSIM_SCRATCH(Form) const MeanParams& params,       \
            ASCSIM_SITE) {                                                                                             \
    static_assert(sizeof(accType) >= sizeof(T), "accType of Mean may not be narrower than T [unsupported-type]");      \
    highlevel_::reduce_axis(ASCSIM_INVOKE(Mean, Form), {highlevel_::Fold::mean,                                        \
                                                        dst,                                                           \
                                                        src,                                                           \
                                                        {params.outter, params.n, params.inner},                       \
                                                        true,                                                          \
                                                        std::is_same_v<accType, float>});                              \
  }                                                                                                                    \
  template <typename T, bool isReuseSource = false>                                                                    \
  void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                 \
                    ASCSIM_SCRATCH(Form) uint32_t calCount, ASCSIM_SITE) {                                             \
    highlevel_::xor_sum(ASCSIM_INVOKE_WITH(ReduceXorSum, Form, isReuseSource), dst, src0, src1, calCount);             \
  }                                                                                                                    \
  template <typename T, const CumSumConfig& config = defaultCumSumConfig>                                              \
  void CumSum(ASCSIM_VARIABLE LocalTensor<T>& dst, ASCSIM_VARIABLE LocalTensor<T>& lastRow, const LocalTensor<T>& src, \
              ASCSIM_SCRATCH(Form) const CumSumInfo& info, ASCSIM_SITE) {                                              \
    highlevel_::running_sum(ASCSIM_INVOKE(CumSum, Form), dst, config.outputLastRow ? lastRow : highlevel_::Tensor(),   \
                            src, info.outter, info.inner, config.isLastAxis);                                          \
  }
ASCSIM_BOTH_FORMS(ASCSIM_REDUCTION_APIS)
#undef ASCSIM_REDUCTION_APIS
#undef ASCSIM_PATTERN_API

}  // namespace AscendC
