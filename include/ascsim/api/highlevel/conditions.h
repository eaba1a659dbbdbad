// The high-level APIs of dav-3510 that test elements, choose among them or fuse their arithmetic (高阶API/数学计算).
#pragma once

#include "ascsim/api/highlevel/invocation.h"
#include "ascsim/api/vector/map_call.h"
#include "ascsim/isa/map.h"

namespace ascsim::highlevel {

// A tensor; its first element; or the bits of a scalar, whose type is then that of `tensor`.
struct Source {
  Source() = default;
  template <typename T>
  Source(const AscendC::LocalTensor<T>& values, bool first_only = false)
      : input(first_only ? isa::Input::element : isa::Input::tensor), tensor(values) {}
  Source(isa::DType type, uint64_t scalar) : input(isa::Input::scalar), tensor({}, type), bits(scalar) {}

  isa::Input input = isa::Input::none;
  Tensor tensor;
  uint64_t bits = 0;
};

template <typename T, typename Given>
Source source_of(const Given& given, bool first_only = false) {
  if constexpr (lowering::kIsLocalTensor<Given>) {
    return {given, first_only};
  } else {
    return {lowering::kDType<T>, lowering::bits_of_value(static_cast<T>(given))};
  }
}

// `op` is one of the four bit operations, on whether elements differ from zero.
void combine_truths(const Invocation& call, isa::MapOp op, const Tensor& dst, const Source& a, const Source& b,
                    uint32_t count);
// 1 where the magnitude compares with infinity as one of `outcomes`, and otherwise 0.
void classify(const Invocation& call, const Tensor& dst, const Tensor& src, uint8_t outcomes, uint32_t count);
void choose(const Invocation& call, const Tensor& dst, const Source& a, const Source& b, const Tensor& condition,
            uint32_t count);
// a * b + c, rounded once.
void multiply_add(const Invocation& call, const Tensor& dst, const Tensor& a, const Tensor& b, const Tensor& c,
                  uint32_t count);

}  // namespace ascsim::highlevel

namespace AscendC {

#define ASCSIM_CONFIGURED(Name, NAME, ...) \
  struct Name##Config {                    \
    bool isReuseSource = false;            \
    __VA_ARGS__                            \
  };                                       \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {};
#define ASCSIM_CONFIG_OF(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG

#define ASCSIM_LOGICAL(Name, NAME, op)                                                                         \
  ASCSIM_CONFIGURED(Name, NAME, )                                                                              \
  template <ASCSIM_CONFIG_OF(Name, NAME), typename T, typename U>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count, \
            ASCSIM_SITE) {                                                                                     \
    highlevel_::combine_truths(ASCSIM_INVOKE(Name, LEFT), isa_::MapOp::op, dst, src0, src1, count);            \
  }
// Of two tensors, the one at scalarTensorIndex stands for its first element.
#define ASCSIM_LOGICAL_SCALAR(Name, NAME, op)                                                                   \
  ASCSIM_CONFIGURED(Name, NAME, int8_t scalarTensorIndex = 1;)                                                  \
  template <ASCSIM_CONFIG_OF(Name, NAME), typename T, typename U, typename S>                                   \
  void Name(const LocalTensor<T>& dst, const U& src0, const S& src1, uint32_t count, ASCSIM_SITE) {             \
    constexpr bool kBoth = lower_::kIsLocalTensor<U> && lower_::kIsLocalTensor<S>;                              \
    static_assert(lower_::kIsLocalTensor<U> || lower_::kIsLocalTensor<S>, #Name " needs a tensor as a source"); \
    highlevel_::combine_truths(ASCSIM_INVOKE(Name, LEFT), isa_::MapOp::op, dst,                                 \
                               highlevel_::source_of<U>(src0, kBoth && config.scalarTensorIndex == 0),          \
                               highlevel_::source_of<S>(src1, kBoth && config.scalarTensorIndex != 0), count);  \
  }
ASCSIM_LOGICAL(LogicalAnd, LOGICAL_AND, bit_and)
ASCSIM_LOGICAL(LogicalOr, LOGICAL_OR, bit_or)
ASCSIM_LOGICAL(LogicalXor, LOGICAL_XOR, bit_xor)
ASCSIM_LOGICAL_SCALAR(LogicalAnds, LOGICAL_ANDS, bit_and)
ASCSIM_LOGICAL_SCALAR(LogicalOrs, LOGICAL_ORS, bit_or)
#undef ASCSIM_LOGICAL_SCALAR
#undef ASCSIM_LOGICAL

ASCSIM_CONFIGURED(LogicalNot, LOGICAL_NOT, )
template <ASCSIM_CONFIG_OF(LogicalNot, LOGICAL_NOT), typename T, typename U>
void LogicalNot(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count, ASCSIM_SITE) {
  highlevel_::combine_truths(ASCSIM_INVOKE(LogicalNot, LEFT), isa_::MapOp::bit_xor, dst, src, {isa_::DType::u8, 1},
                             count);
}

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t calCount, ASCSIM_SITE) {
  highlevel_::classify(ASCSIM_INVOKE(IsFinite, LEFT), dst, src, isa_::kLess, calCount);
}

ASCSIM_CONFIGURED(IsInf, IS_INF, )
ASCSIM_CONFIGURED(IsNan, IS_NAN, )
ASCSIM_CONFIGURED(Fma, FMA, )
#define ASCSIM_CLASSIFY(Name, NAME, Form, outcome)                                                                    \
  template <ASCSIM_CONFIG_OF(Name, NAME), typename T, typename U>                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ASCSIM_SCRATCH(Form) uint32_t count, ASCSIM_SITE) { \
    highlevel_::classify(ASCSIM_INVOKE(Name, Form), dst, src, isa_::outcome, count);                                  \
  }
#define ASCSIM_CONDITION_APIS(Form)                                                           \
  ASCSIM_CLASSIFY(IsInf, IS_INF, Form, kEqual)                                                \
  ASCSIM_CLASSIFY(IsNan, IS_NAN, Form, kUnordered)                                            \
  template <ASCSIM_CONFIG_OF(Fma, FMA), typename T>                                           \
  void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
           const LocalTensor<T>& src2, ASCSIM_SCRATCH(Form) uint32_t count, ASCSIM_SITE) {    \
    highlevel_::multiply_add(ASCSIM_INVOKE(Fma, Form), dst, src0, src1, src2, count);         \
  }
ASCSIM_BOTH_FORMS(ASCSIM_CONDITION_APIS)
#undef ASCSIM_CONDITION_APIS
#undef ASCSIM_CLASSIFY
#undef ASCSIM_CONFIG_OF
#undef ASCSIM_CONFIGURED

template <typename T, typename U, typename S, typename V>
void Where(const LocalTensor<T>& dst, const U& src0, const S& src1, const LocalTensor<V>& condition, uint32_t count,
           ASCSIM_SITE) {
  static_assert(std::is_same_v<V, bool>, "the condition of Where must be of bool [unsupported-type]");
  highlevel_::choose(ASCSIM_INVOKE(Where, LEFT), dst, highlevel_::source_of<T>(src0), highlevel_::source_of<T>(src1),
                     condition, count);
}

}  // namespace AscendC
