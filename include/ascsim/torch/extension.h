// The rest of torch_npu's C++ interface. Its many headers all lead here.
#pragma once

#include <ATen/ATen.h>
#include <ATen/ScalarOps.h>

#include <functional>
#include <string>

#include "ascsim/host/aclnn/acl_meta.h"
#include "ascsim/torch/streams.h"

// Extensions use these unqualified.
using c10::scalar_to_tensor;
using std::string;
using std::vector;

#define ASCEND_LOGD(...) aclAppLog(ACL_DEBUG, __FUNCTION__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGI(...) aclAppLog(ACL_INFO, __FUNCTION__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGW(...) aclAppLog(ACL_WARNING, __FUNCTION__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGE(...) aclAppLog(ACL_ERROR, __FUNCTION__, __FILE__, __LINE__, __VA_ARGS__)

#define NPU_CHECK_ERROR(call, ...) ::ascsim::npu::check_status((call), #call)

namespace ascsim::npu {

inline void check_status(int status, const std::string& what) {
  const char* const detail = status != ACL_SUCCESS ? aclGetRecentErrMsg() : nullptr;
  TORCH_CHECK(status == ACL_SUCCESS, what, " failed with error code ", status, ": ", detail != nullptr ? detail : "");
}

inline void expect_plain_format(int64_t format) {
  const bool is_plain = format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW;
  TORCH_CHECK_NOT_IMPLEMENTED(is_plain, "ascsim does not implement torch_npu's private formats, such as ", format);
}

}  // namespace ascsim::npu

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return ascsim::npu::kDevice; }
inline bool is_npu(const at::Device& device) { return device.type() == get_npu_device_type(); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }

}  // namespace torch_npu::utils

namespace at_npu::key {

inline constexpr c10::DeviceType NativeDeviceType = ascsim::npu::kDevice;
inline constexpr c10::DispatchKey NativeDispatchKey = c10::DispatchKey::PrivateUse1;
inline bool isDeviceTensor(const at::Tensor& tensor) { return torch_npu::utils::is_npu(tensor); }

}  // namespace at_npu::key

namespace at_npu::native {

// A handler runs in the call that submits it.
class OpCommand {
 public:
  using Handler = std::function<int()>;

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }
  OpCommand& SetCustomHandler(Handler handler) {
    handler_ = std::move(handler);
    return *this;
  }
  void Run() {
    TORCH_CHECK_NOT_IMPLEMENTED(handler_, "ascsim does not implement the toolkit's built-in operator ", name_);
    RunOpApi(name_, handler_);
  }
  static void RunOpApi(const std::string& name, const Handler& handler, bool sync = false) {
    ascsim::npu::check_status(handler(), name);
    if (sync) c10_npu::getCurrentNPUStream().synchronize();
  }
  static void RunOpApiV2(const std::string& name, const Handler& handler, bool sync = false) {
    RunOpApi(name, handler, sync);
  }

 private:
  std::string name_;
  Handler handler_;
};

using at::from_blob;

// Every tensor has the plain format.
inline int64_t get_npu_format(const at::Tensor& /*tensor*/) { return ACL_FORMAT_ND; }
inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) { return tensor.sizes().vec(); }
inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  ascsim::npu::expect_plain_format(format);
  return tensor;
}
inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keep_format*/ = false) {
  ascsim::npu::expect_plain_format(format);
  return at::empty(sizes, options);
}

struct OpPreparation {
  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
    return at::empty(like.sizes(), like.options());
  }
};

}  // namespace at_npu::native
