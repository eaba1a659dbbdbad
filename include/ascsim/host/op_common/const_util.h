// The values of inputs that the host functions depend on.
#pragma once

#include "ascsim/host/op_common/log.h"

namespace Ops::Base {

template <typename T>
void GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(static_cast<int64_t>(tensor->GetData<T>()[i]));
}

// False unless the input holds 32-bit or 64-bit integers whose values are known.
template <typename Context>
bool GetConstIntToShape(Context* context, int64_t index, gert::Shape& shape) {
  const gert::Tensor* tensor = context->GetInputTensor(index);
  if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
  const ge::DataType dtype = tensor->GetDataType();
  if (dtype == ge::DT_INT32) {
    GetValueToShape<int32_t>(tensor, shape);
  } else if (dtype == ge::DT_UINT32) {
    GetValueToShape<uint32_t>(tensor, shape);
  } else if (dtype == ge::DT_INT64 || dtype == ge::DT_UINT64) {
    GetValueToShape<int64_t>(tensor, shape);
  } else {
    return false;
  }
  return true;
}

template <typename Context, typename T>
bool GetConstInt(Context* context, int64_t index, T& value) {
  gert::Shape values;
  if (!GetConstIntToShape(context, index, values) || values.IsScalar()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

}  // namespace Ops::Base
