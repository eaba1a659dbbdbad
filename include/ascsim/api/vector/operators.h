// `dst = src0 + src1` and the like, over whole tensors.
#pragma once

#include "ascsim/api/vector/compare.h"

namespace ascsim::lowering {

// An operator takes no default argument, so its left operand converts to this, which notes the line.
struct LeftOperand {
  template <typename T>
  LeftOperand(const AscendC::LocalTensor<T>& tensor, ASCSIM_SITE) : at(tensor.address()), type(kDType<T>), line(site) {}

  isa::Address at;
  isa::DType type;
  Site line;
};

template <typename T, bool kComparison>
struct TensorExpression {
  using IsTensorExpression = void;

  template <typename U>
  void assign_to(const AscendC::LocalTensor<U>& dst) const {
    if (left.type != kDType<T>) {
      isa::trap(isa::Rule::unsupported_type, left.line, "the operands of %s are tensors of %s and of %s", operation.api,
                isa::name_of(left.type), isa::name_of(kDType<T>));
    }
    if constexpr (kComparison) {
      expect_offered(isa::features().comparison_operators, "comparison operators for tensors", "call Compare",
                     left.line);
      const auto count = static_cast<int32_t>(uint64_t{left.at.room} * 8 / kBits<T>);
      compare(operation, &dst.address(), {{isa::Input::tensor, left.at, 0}, {isa::Input::tensor, right, 0}},
              Form::first(count), left.line);
    } else {
      static_assert(kDType<T> == kDType<U>, "the operands of this API must have the same element type");
      map_tensors(operation, dst.address(), left.at, right, static_cast<int32_t>(dst.GetSize()), left.line);
    }
  }

  Operation operation;
  LeftOperand left;
  isa::Address right;
};

}  // namespace ascsim::lowering

namespace AscendC {

#define ASCSIM_TENSOR_OPERATOR(symbol, Name, op, mode)                                                               \
  template <typename T>                                                                                              \
  lower_::TensorExpression<T, isa_::MapOp::op == isa_::MapOp::compare> operator symbol(lower_::LeftOperand src0,     \
                                                                                       const LocalTensor<T>& src1) { \
    return {lower_::operation<T>(#Name, isa_::MapOp::op, mode), src0, src1.address()};                               \
  }
ASCSIM_TENSOR_OPERATOR(+, Add, add, 0)
ASCSIM_TENSOR_OPERATOR(-, Sub, sub, 0)
ASCSIM_TENSOR_OPERATOR(*, Mul, mul, 0)
ASCSIM_TENSOR_OPERATOR(/, Div, div, 0)
ASCSIM_TENSOR_OPERATOR(&, And, bit_and, 0)
ASCSIM_TENSOR_OPERATOR(|, Or, bit_or, 0)
ASCSIM_TENSOR_OPERATOR(<, Compare, compare, CMPMODE::LT)
ASCSIM_TENSOR_OPERATOR(>, Compare, compare, CMPMODE::GT)
ASCSIM_TENSOR_OPERATOR(<=, Compare, compare, CMPMODE::LE)
ASCSIM_TENSOR_OPERATOR(>=, Compare, compare, CMPMODE::GE)
#undef ASCSIM_TENSOR_OPERATOR

// C++20 would rewrite these if an operand needed a conversion, so they do without the line.
#define ASCSIM_TENSOR_EQUALITY(symbol, mode)                                                                         \
  template <typename T>                                                                                              \
  lower_::TensorExpression<T, true> operator symbol(const LocalTensor<T>& src0, const LocalTensor<T>& src1) {        \
    return {                                                                                                         \
        lower_::operation<T>("Compare", isa_::MapOp::compare, mode), {src0, isa_::Site::unknown()}, src1.address()}; \
  }
ASCSIM_TENSOR_EQUALITY(==, CMPMODE::EQ)
ASCSIM_TENSOR_EQUALITY(!=, CMPMODE::NE)
#undef ASCSIM_TENSOR_EQUALITY

}  // namespace AscendC
