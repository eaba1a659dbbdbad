#include <torch/extension.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

void launch_scale(void* stream, float* x, float* y, uint32_t length, float factor);

namespace {

at::Tensor scale(const at::Tensor& given, double factor) {
  const at::Tensor x = given.contiguous();
  at::Tensor y = at::empty_like(x);
  if (x.numel() == 0) return y;
  launch_scale(c10_npu::getCurrentNPUStream().stream(), x.data_ptr<float>(), y.data_ptr<float>(), x.numel(),
               static_cast<float>(factor));
  return y;
}

}  // namespace

TORCH_LIBRARY(example, library) { library.def("scale(Tensor x, float factor) -> Tensor"); }
TORCH_LIBRARY_IMPL(example, PrivateUse1, library) { library.impl("scale", scale); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.doc() = "Registers torch.ops.example.scale"; }
