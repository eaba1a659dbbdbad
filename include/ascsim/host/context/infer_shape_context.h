// The contexts of the functions that infer an operator's outputs.
#pragma once

#include "ascsim/host/context/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ASCSIM_INPUT_GETTERS(const Shape*, Shape, shape_of)
  ASCSIM_INPUT_GETTERS(const Tensor*, Tensor, )
  Shape* GetOutputShape(size_t index) { return shape_of(node_->outputs.at(index)); }

 private:
  static Shape* shape_of(Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->MutableOriginShape(); }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ASCSIM_INPUT_GETTERS(ge::DataType, DataType, dtype_of)
  ge::DataType GetOutputDataType(size_t index) const { return dtype_of(node_->outputs.at(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);

 private:
  static ge::DataType dtype_of(const Tensor* tensor) {
    return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
  }
};

// Ranges serve graph compilation, where shapes are not yet known. Such functions compile, and are never called.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  InferShapeRangeContext() = delete;

  ASCSIM_INPUT_GETTERS(const Range<Shape>*, ShapeRange, no_range<Shape>)
  ASCSIM_INPUT_GETTERS(const TensorRange*, TensorRange, no_range<Tensor>)
  Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }

 private:
  template <typename T>
  static const Range<T>* no_range(const Tensor*) {
    return nullptr;
  }
};

}  // namespace gert
