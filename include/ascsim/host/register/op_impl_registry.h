// IMPL_OP_OPTILING and IMPL_OP_INFERSHAPE: an operator's host functions, registered apart from its prototype.
#pragma once

// Host code counts on the toolkit's headers bringing more of these than they need themselves.
#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "ascsim/host/context/infer_shape_context.h"
#include "ascsim/host/context/tiling_context.h"
#include "ascsim/host/graph/ascend_string.h"
#include "ascsim/host/graph/tensor.h"

namespace ascsim::host {

struct Functions {
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_dtype)(gert::InferDataTypeContext*) = nullptr;
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  void* (*new_compile_info)() = nullptr;
  void (*delete_compile_info)(void*) = nullptr;
  size_t tiling_capacity = 0;
  uint64_t value_depend = 0;       // A bit for each input.
  uint64_t shape_from_kernel = 0;  // A bit for each output.
};

// Of the host library that is being loaded.
Functions& functions_of(const char* op_type);

}  // namespace ascsim::host

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
  using Indices = std::initializer_list<int32_t>;

  explicit OpImplRegisterV2(const char* op_type) : functions_(&ascsim::host::functions_of(op_type)) {}

  OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
  OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t max_tiling_data_size = 2048);
  OpImplRegisterV2& InputsDataDependency(Indices inputs);
  OpImplRegisterV2& TilingInputsDataDependency(Indices inputs, std::initializer_list<TilingPlacement> = {}) {
    return InputsDataDependency(inputs);
  }
  OpImplRegisterV2& OutputShapeDependOnCompute(Indices outputs);

  template <typename CompileInfo>
  OpImplRegisterV2& TilingParse(TilingParseFunc function) {
    functions_->parse = function;
    functions_->new_compile_info = []() -> void* { return new CompileInfo(); };
    functions_->delete_compile_info = [](void* info) { delete static_cast<CompileInfo*>(info); };
    return *this;
  }

  // These matter only in a graph.
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
  OpImplRegisterV2& HostInputs(Indices) { return *this; }
  OpImplRegisterV2& NullableOutputs(Indices) { return *this; }
  template <typename Function>
  OpImplRegisterV2& GenSimplifiedKey(Function) {
    return *this;
  }

 private:
  ascsim::host::Functions* functions_;
};

using OpImplRegister = OpImplRegisterV2;

}  // namespace gert

// Operators put it before the host functions that their tests look up by name.
#ifndef ASCENDC_EXTERN_C
#define ASCENDC_EXTERN_C
#endif

#define ASCSIM_PASTE_NOW(left, right) left##right
#define ASCSIM_PASTE(left, right) ASCSIM_PASTE_NOW(left, right)

#define IMPL_OP(op_type)                                                                           \
  [[maybe_unused]] static const ::gert::OpImplRegisterV2 ASCSIM_PASTE(ascsim_impl_, __COUNTER__) = \
      ::gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
