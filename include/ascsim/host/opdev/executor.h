// The executor that a hand-written aclnn function fills with steps (opbase: opdev/op_executor).
#pragma once

#include <type_traits>

#include "ascsim/host/opdev/objects.h"

namespace ascsim::package {

class Step;

template <typename T>
constexpr ge::DataType dtype_of_number() {
  constexpr ge::DataType kSigned[] = {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64};
  constexpr ge::DataType kUnsigned[] = {ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64};
  if constexpr (std::is_same_v<T, bool>) return ge::DT_BOOL;
  if constexpr (std::is_integral_v<T>) return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
  if constexpr (std::is_same_v<T, ::op::fp16_t>) return ge::DT_FLOAT16;
  if constexpr (std::is_same_v<T, ::op::bfloat16>) return ge::DT_BF16;
  return sizeof(T) == sizeof(float) ? ge::DT_FLOAT : ge::DT_DOUBLE;
}

}  // namespace ascsim::package

// One aclnn call, between its two stages. It owns whatever it allocates.
struct aclOpExecutor {
  aclTensor* AllocTensor(const op::Shape& storageShape, const op::Shape& originShape, op::DataType dataType,
                         op::Format storageFormat, op::Format originFormat);
  aclTensor* AllocTensor(const op::Shape& shape, op::DataType dataType, op::Format format = ge::FORMAT_ND) {
    return AllocTensor(shape, shape, dataType, format, format);
  }
  aclTensor* AllocTensor(op::DataType dataType, op::Format storageFormat, op::Format originFormat) {
    return AllocTensor({}, {}, dataType, storageFormat, originFormat);
  }
  template <typename T>
  aclTensor* AllocHostTensor(const T* value, uint64_t size, op::DataType dataType) {
    return tensor_of_values(value, size, ascsim::package::dtype_of_number<T>(), dataType);
  }

  aclIntArray* AllocIntArray(const int64_t* value, uint64_t size) { return own<aclIntArray>(value, size); }
  aclFloatArray* AllocFloatArray(const float* value, uint64_t size) { return own<aclFloatArray>(value, size); }
  aclBoolArray* AllocBoolArray(const bool* value, uint64_t size) { return own<aclBoolArray>(value, size); }
  aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t size) {
    return own<aclTensorList>(tensors, size);
  }
  aclScalarList* AllocScalarList(const aclScalar* const* scalars, uint64_t size) {
    return own<aclScalarList>(scalars, size);
  }
  aclScalar* AllocScalar(const void* data, op::DataType dataType);
  template <typename T>
  aclScalar* AllocScalar(T value) {
    return AllocScalar(&value, ascsim::package::dtype_of_number<T>());
  }

  template <typename T>
  const aclTensor* ConvertToTensor(const T* value, uint64_t size, op::DataType dataType) {
    return AllocHostTensor(value, size, dataType);
  }
  template <typename T>
  const aclTensor* ConvertToTensor(const aclArray<T>* value, op::DataType dataType) {
    return value == nullptr ? nullptr : AllocHostTensor(value->GetData(), value->Size(), dataType);
  }
  const aclTensor* ConvertToTensor(const aclScalar* value, op::DataType dataType) {
    return value == nullptr ? nullptr : tensor_of_values(value->bits, 1, value->dtype, dataType);
  }

  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& oriShape, const op::Shape& storageShape,
                        const op::Strides& oriStride, int64_t offset);

  uint64_t GetWorkspaceSize() const;
  // Nothing is kept from one call to the next.
  void AbandonCache(bool /*disableRepeat*/ = false) {}

  template <typename Object, typename... Arguments>
  Object* own(const Arguments&... arguments) {
    return static_cast<Object*>(objects.emplace_back(std::make_shared<Object>(arguments...)).get());
  }
  aclTensor* tensor_of_values(const void* values, uint64_t count, op::DataType from, op::DataType to);

  std::vector<std::shared_ptr<void>> objects;
  std::vector<std::shared_ptr<ascsim::package::Step>> steps;
  bool repeatable = false;
};

// Ends its executor, unless it has been released.
class UniqueExecutor {
 public:
  UniqueExecutor();
  ~UniqueExecutor();
  UniqueExecutor(const UniqueExecutor&) = delete;
  UniqueExecutor& operator=(const UniqueExecutor&) = delete;

  aclOpExecutor* get() const { return executor_; }
  aclOpExecutor* operator->() const { return executor_; }
  void ReleaseTo(aclOpExecutor** executor) {
    *executor = executor_;
    executor_ = nullptr;
  }

 private:
  aclOpExecutor* executor_;
};

#define CREATE_EXECUTOR() UniqueExecutor()

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
