// PyTorch's built-in operators run on the host, on copies of their tensors. To the checker each is a task of the
// current stream.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty_strided.h>
#include <torch/library.h>

#include <deque>
#include <set>

#include "backend.h"

namespace ascsim::npu {
namespace {

// They take only some of the elements that they are given, so the others may be undefined.
bool selects(const std::string& name) {
  static const std::set<std::string> kNames = {"aten::embedding",    "aten::gather",        "aten::index",
                                               "aten::index_select", "aten::masked_select", "aten::take",
                                               "aten::where"};
  return kNames.count(name) != 0;
}

bool is_narrow_float(const at::Tensor& tensor) { return c10::isReducedFloatingType(tensor.scalar_type()); }

// The value with `change` applied to each of its tensors.
template <typename Change>
c10::IValue with_tensors(const c10::IValue& value, const Change& change) {
  if (value.isTensor()) return value.toTensor().defined() ? change(value.toTensor()) : value;
  if (!value.isList()) return value;
  c10::impl::GenericList list = value.toList().copy();
  for (size_t i = 0; i < list.size(); ++i) list.set(i, with_tensors(list.get(i), change));
  return list;
}

class HostCall {
 public:
  HostCall(const c10::OperatorHandle& op, torch::jit::Stack arguments)
      : op_(op), schema_(op.schema()), arguments_(std::move(arguments)) {
    for (size_t i = 0; i < arguments_.size(); ++i) note(schema_.arguments()[i], arguments_[i]);
    for (Operand& operand : operands_) {
      operand.host = operand.is_read ? read(operand.tensor, name(), operand.is_written || selects(schema_.name()))
                                     : host_twin(operand.tensor);
    }
  }

  torch::jit::Stack run() {
    torch::jit::Stack results;
    try {
      results = compute();
    } catch (const c10::Error& error) {
      // The host has no 16-bit kernel for some operators that a card has.
      if (std::strstr(error.what_without_backtrace(), "not implemented for") == nullptr || !widen()) throw;
      results = compute();
    }
    for (const Operand& operand : operands_) {
      if (!operand.is_written) continue;
      if (operand.tensor.sizes() != operand.host.sizes()) operand.tensor.resize_(operand.host.sizes());
      write(operand.tensor, operand.host, name());
    }
    for (c10::IValue& result : results) {
      // A card has to finish before it can tell the host a number.
      if (result.isScalar()) wait_for_current_stream();
      result = with_tensors(result, [&](const at::Tensor& tensor) { return on_device(tensor); });
    }
    return results;
  }

 private:
  struct Operand {
    at::Tensor tensor, host;
    bool is_read = false, is_written = false;
  };

  const char* name() const { return schema_.name().c_str(); }

  Operand& operand_of(const at::Tensor& tensor) {
    for (Operand& operand : operands_) {
      if (operand.tensor.is_same(tensor)) return operand;
    }
    return operands_.emplace_back(Operand{tensor, {}});
  }

  void note(const c10::Argument& declared, c10::IValue& value) {
    if (value.isDevice() && value.toDevice().type() == kDevice) {
      device_ = value.toDevice();
      value = c10::Device(at::kCPU);
    }
    if (value.isNone() && *declared.type() == *c10::getTypePtr<c10::optional<at::Generator>>())
      value = default_generator();
    with_tensors(value, [&](const at::Tensor& tensor) {
      if (!is_on_device(tensor)) return tensor;
      device_ = tensor.device();
      Operand& operand = operand_of(tensor);
      operand.is_read |= !declared.is_out();
      operand.is_written |= declared.alias_info() != nullptr && declared.alias_info()->isWrite();
      // A batch normalisation updates these without saying so.
      operand.is_written |= declared.name() == "running_mean" || declared.name() == "running_var";
      return tensor;
    });
  }

  torch::jit::Stack compute() {
    torch::jit::Stack stack;
    for (const c10::IValue& value : arguments_) {
      stack.push_back(with_tensors(
          value, [&](const at::Tensor& tensor) { return is_on_device(tensor) ? operand_of(tensor).host : tensor; }));
    }
    op_.callBoxed(stack);
    return stack;
  }

  // False if there is nothing to widen.
  bool widen() {
    for (Operand& operand : operands_) {
      if (!is_narrow_float(operand.tensor)) continue;
      narrow_type_ = operand.tensor.scalar_type();
      operand.host = operand.host.to(at::kFloat);
    }
    return narrow_type_.has_value();
  }

  at::Tensor on_device(const at::Tensor& result) const {
    for (const Operand& operand : operands_) {
      if (operand.is_written && operand.host.is_same(result)) return operand.tensor;
    }
    const at::Tensor dense = result.is_non_overlapping_and_dense() ? result : result.contiguous();
    const at::ScalarType type =
        dense.scalar_type() == at::kFloat ? narrow_type_.value_or(at::kFloat) : dense.scalar_type();
    at::Tensor tensor = at::empty_strided(dense.sizes(), dense.strides(), dense.options().device(device_).dtype(type));
    write(tensor, dense, name());
    return tensor;
  }

  const c10::OperatorHandle& op_;
  const c10::FunctionSchema& schema_;
  torch::jit::Stack arguments_;
  std::deque<Operand> operands_;
  c10::Device device_ = device_numbered();
  c10::optional<at::ScalarType> narrow_type_;  // Set if the operands were widened from it.
};

void run_on_host(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  // A user's operator that is not registered for the device fails on a card too.
  TORCH_CHECK_NOT_IMPLEMENTED(op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU), "the operator ", schema.name(),
                              " has no implementation for the NPU, and none for the CPU");
  // A view touches no elements, and the host's version keeps the device.
  const c10::AliasInfo* const alias = schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
  if (alias != nullptr && !alias->isWrite())
    return op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
  for (c10::IValue& result : HostCall(op, torch::jit::pop(*stack, schema.arguments().size())).run())
    stack->push_back(std::move(result));
}

torch::CppFunction on_host() { return torch::CppFunction::makeFromBoxedFunction<run_on_host>(); }

}  // namespace

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) { library.fallback(on_host()); }

// Otherwise an extension's operator would need a registration for autograd.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, library) { library.fallback(torch::CppFunction::makeFallthrough()); }

// For a device that they do not know, these have a version that only fails.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  for (const char* const name : {"convolution", "_convolution", "convolution_backward"}) library.impl(name, on_host());
}

}  // namespace ascsim::npu
