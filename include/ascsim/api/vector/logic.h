// Bitwise operations and shifts (Memory矢量计算/逻辑计算).
#pragma once

#include "ascsim/api/vector/map_call.h"

namespace AscendC {

ASCSIM_UNARY_API(Not, bit_not)
ASCSIM_BINARY_API(And, bit_and)
ASCSIM_BINARY_API(Or, bit_or)

#if ASCSIM_FEATURE(extended_vector_apis)
ASCSIM_SCALAR_API(Ands, bit_and)
ASCSIM_SCALAR_API(Ors, bit_or)
#endif

// Only ShiftRight documents `roundEn`, and only dav-3510 a tensor of shifts.
#define ASCSIM_SHIFT_OVERLOADS(Name, op, rounding_op, ...)                                                          \
  template <__VA_ARGS__, bool isSetMask = true>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue, int32_t count,       \
            ASCSIM_SITE) {                                                                                          \
    lower_::map_first(lower_::operation<T>(#Name, isa_::MapOp::op), dst.address(),                                  \
                      {lower_::tensor_term(src), lower_::term<T>(scalarValue)}, count, isSetMask, site);            \
  }                                                                                                                 \
  template <__VA_ARGS__, bool isSetMask = true>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue, lower_::Mask mask,   \
            lower_::Repeats repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn = false, ASCSIM_SITE) { \
    lower_::map(lower_::operation<T>(#Name, roundEn ? isa_::MapOp::rounding_op : isa_::MapOp::op), dst.address(),   \
                {lower_::tensor_term(src), lower_::term<T>(scalarValue)},                                           \
                lower_::Form::masked(mask, repeatTime, isSetMask, repeatParams), site);                             \
  }
#define ASCSIM_SHIFT_API(Name, op, rounding_op)                                                                      \
  ASCSIM_SHIFT_OVERLOADS(Name, op, rounding_op, typename T)                                                          \
  ASCSIM_SHIFT_OVERLOADS(Name, op, rounding_op, typename T, typename U)                                              \
  template <typename T, typename U>                                                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, int32_t count,        \
            ASCSIM_SITE) {                                                                                           \
    static_assert(lower_::kBits<T> == lower_::kBits<U> && lower_::kExtendedVectorApis<T>,                            \
                  "only dav-3510 shifts by a tensor, whose elements must be as wide as those of src0");              \
    lower_::map_tensors(lower_::operation<T>(#Name, isa_::MapOp::op), dst.address(), src0.address(), src1.address(), \
                        count, site);                                                                                \
  }
ASCSIM_SHIFT_API(ShiftLeft, shift_left, shift_left)
ASCSIM_SHIFT_API(ShiftRight, shift_right, shift_right_round)
#undef ASCSIM_SHIFT_API
#undef ASCSIM_SHIFT_OVERLOADS

}  // namespace AscendC
