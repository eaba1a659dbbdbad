// EXEC_NPU_CMD(aclnnName, arguments...), for the bindings of bundles. Pipelines keep a header of their own with this
// macro, and a bundle includes it as "pytorch_npu_helper.hpp".
#pragma once

#include <dlfcn.h>
#include <torch/extension.h>

#include <array>
#include <memory>

#include "ascsim/torch/extension.h"

namespace ascsim::npu {

inline aclDataType acl_type_of(at::ScalarType type) {
  constexpr std::pair<at::ScalarType, aclDataType> kTypes[] = {{at::kByte, ACL_UINT8},
                                                               {at::kChar, ACL_INT8},
                                                               {at::kShort, ACL_INT16},
                                                               {at::kInt, ACL_INT32},
                                                               {at::kLong, ACL_INT64},
                                                               {at::kHalf, ACL_FLOAT16},
                                                               {at::kFloat, ACL_FLOAT},
                                                               {at::kDouble, ACL_DOUBLE},
                                                               {at::kBool, ACL_BOOL},
                                                               {at::kBFloat16, ACL_BF16},
                                                               {at::kFloat8_e5m2, ACL_FLOAT8_E5M2},
                                                               {at::kFloat8_e4m3fn, ACL_FLOAT8_E4M3FN},
                                                               {at::kComplexFloat, ACL_COMPLEX64},
                                                               {at::kComplexDouble, ACL_COMPLEX128}};
  for (const auto& [of_torch, of_acl] : kTypes) {
    if (of_torch == type) return of_acl;
  }
  TORCH_CHECK(false, "aclnn has no type for ", type);
}

// Makes the arguments of one aclnn call, and destroys them with itself. Other values pass as they are.
class Arguments {
 public:
  template <typename Value>
  Value operator()(Value value) {
    static_assert(std::is_scalar_v<Value>, "EXEC_NPU_CMD cannot pass this type to an aclnn function");
    return value;
  }
  aclDataType operator()(at::ScalarType type) { return acl_type_of(type); }
  aclTensor* operator()(const at::Tensor& tensor) { return keep(describe(tensor), aclDestroyTensor); }
  aclIntArray* operator()(at::IntArrayRef values) {
    return keep(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
  }
  aclBoolArray* operator()(at::ArrayRef<bool> values) {
    return keep(aclCreateBoolArray(values.data(), values.size()), aclDestroyBoolArray);
  }
  template <size_t kCount>
  aclBoolArray* operator()(const std::array<bool, kCount>& values) {
    return (*this)(at::ArrayRef<bool>(values));
  }
  aclScalar* operator()(const at::Scalar& scalar) {
    const at::Tensor value = at::scalar_tensor(scalar, at::TensorOptions(scalar.type()));
    return keep(aclCreateScalar(value.data_ptr(), acl_type_of(scalar.type())), aclDestroyScalar);
  }
  aclTensorList* operator()(at::TensorList tensors) {
    std::vector<const aclTensor*> members;
    for (const at::Tensor& tensor : tensors) members.push_back(describe(tensor));
    return keep(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
  }
  template <typename Value>
  auto operator()(const c10::optional<Value>& value) {
    return value ? (*this)(*value) : nullptr;
  }

 private:
  static aclTensor* describe(const at::Tensor& tensor) {
    if (!tensor.defined()) return nullptr;
    const auto stored = static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize());
    return aclCreateTensor(tensor.sizes().data(), tensor.dim(), acl_type_of(tensor.scalar_type()),
                           tensor.strides().data(), tensor.storage_offset(), ACL_FORMAT_ND, &stored, 1,
                           const_cast<void*>(tensor.storage().data()));
  }

  template <typename Object>
  Object* keep(Object* object, aclnnStatus (*destroy)(const Object*)) {
    if (object != nullptr) kept_.emplace_back(object, destroy);
    return object;
  }

  std::vector<std::shared_ptr<void>> kept_;
};

inline void* aclnn_function(const std::string& name) {
  void* const library = dlopen("libcust_opapi.so", RTLD_LAZY);
  void* const function = library != nullptr ? dlsym(library, name.c_str()) : nullptr;
  TORCH_CHECK(function != nullptr, "the operator's package has no function ", name);
  return function;
}

inline void launch_aclnn(const std::string& name, uint64_t workspace_bytes, aclOpExecutor* executor) {
  const at::Tensor workspace =
      at::empty({static_cast<int64_t>(workspace_bytes)}, at::TensorOptions(kDevice).dtype(at::kByte));
  const auto launch = reinterpret_cast<int (*)(void*, uint64_t, aclOpExecutor*, aclrtStream)>(aclnn_function(name));
  check_status(launch(workspace.data_ptr(), workspace_bytes, executor, c10_npu::getCurrentNPUStream().stream()), name);
}

// The function's type is taken from the arguments, as in the pipelines' header: a float where aclnn has a double is as
// wrong here as there.
template <typename... Values>
void call_aclnn(const std::string& name, const Values&... values) {
  Arguments convert;
  uint64_t workspace_bytes = 0;
  aclOpExecutor* executor = nullptr;
  using Plan = int (*)(decltype(convert(values))..., uint64_t*, aclOpExecutor**);
  const std::string plan = name + "GetWorkspaceSize";
  check_status(reinterpret_cast<Plan>(aclnn_function(plan))(convert(values)..., &workspace_bytes, &executor), plan);
  launch_aclnn(name, workspace_bytes, executor);
}

}  // namespace ascsim::npu

#define EXEC_NPU_CMD(function, ...) ::ascsim::npu::call_aclnn(#function, __VA_ARGS__)
