// PyTorch's device `npu`. It is compiled against the user's own PyTorch, when torch_npu is first imported.
#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>
#include <torch/version.h>

#include "ascsim/torch/streams.h"

#define ASCSIM_TORCH_FROM(minor) (TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= (minor))

namespace ascsim::npu {

inline bool is_on_device(const at::Tensor& tensor) { return tensor.defined() && tensor.device().type() == kDevice; }

// A tensor of the host with the same sizes and strides, whose elements are not set.
at::Tensor host_twin(const at::Tensor& tensor);
// The same with the elements. `name` is that of the operator, for findings.
at::Tensor read(const at::Tensor& tensor, const char* name, bool may_be_undefined = false);
// `values` are on the host, and are converted and broadcast.
void write(const at::Tensor& tensor, const at::Tensor& values, const char* name);
void wait_for_current_stream();

// For random numbers on the device, so that these leave the host's sequence alone.
at::Generator& default_generator();

}  // namespace ascsim::npu
