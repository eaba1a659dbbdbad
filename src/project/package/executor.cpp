#include "project/package/executor.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/call/device_memory.h"
#include "vendor/aclnn/views.h"
#include "vendor/op_host/node.h"

namespace ascsim::op {
namespace {

using package::AclnnError, package::first_element, package::KernelArguments;
using Role = AclnnParameter::Role;
using Type = AclnnParameter::Type;

template <typename T>
const T& as(const void* argument) {
  return *static_cast<const T*>(argument);
}

template <typename T>
std::vector<T> items_of(const aclArray<T>& array) {
  return std::vector<T>(array.begin(), array.end());
}

AttributeValue attribute_from(Type type, const void* argument) {
  switch (type) {
    case Type::flag:
      return as<bool>(argument);
    case Type::integer:
      return as<int64_t>(argument);
    case Type::number:
      return static_cast<float>(as<double>(argument));
    case Type::bools:
      return items_of(as<aclBoolArray>(argument));
    case Type::ints:
      return items_of(as<aclIntArray>(argument));
    case Type::floats:
      return items_of(as<aclFloatArray>(argument));
    default:
      return std::string(static_cast<const char*>(argument));
  }
}

Tensor tensor_from(const aclTensor& view) {
  return {view.dtype, view.format, host::from_gert(view.shape), first_element(view)};
}

// `value` has the attribute's type, and its default.
void assign(AttributeValue& value, const KernelArguments::Attribute& given, const Attribute& declared) {
  std::visit(
      [&]<typename T>(T& held) {
        if constexpr (std::is_same_v<T, std::string>) {
          held.assign(given.text.begin(), given.text.end());
        } else if constexpr (std::is_arithmetic_v<T>) {
          if (given.numbers.size() != 1) throw Error(fmt::format("the attribute {} must be a number", declared.name));
          held = static_cast<T>(given.numbers[0]);
        } else if constexpr (std::is_arithmetic_v<typename T::value_type>) {
          held.assign(given.numbers.begin(), given.numbers.end());
        } else {
          throw Error(fmt::format("aclnn cannot pass the attribute {}, a list of lists", declared.name));
        }
      },
      value);
}

// With the attributes, and no tensors yet.
Call call_from(const Operator& op, const KernelArguments& arguments) {
  const Prototype& prototype = op.prototype();
  if (arguments.inputs.size() > prototype.inputs.size() || arguments.outputs.size() > prototype.outputs.size() ||
      arguments.attributes.size() > prototype.attributes.size()) {
    throw Error(fmt::format("{} is given more inputs, outputs or attributes than its OpDef has", prototype.name));
  }
  Call call = op.blank_call(0);
  for (auto* parameters : {&call.inputs, &call.outputs})
    std::ranges::for_each(*parameters, &std::vector<Tensor>::clear);
  for (size_t i = 0; i < arguments.attributes.size(); ++i) {
    if (arguments.attributes[i].is_given) assign(call.attributes[i], arguments.attributes[i], prototype.attributes[i]);
  }
  return call;
}

template <typename Visit>
void for_each_tensor(const KernelArguments& arguments, Visit visit) {
  for (const bool is_output : {false, true}) {
    const auto& parameters = is_output ? arguments.outputs : arguments.inputs;
    for (size_t parameter = 0; parameter < parameters.size(); ++parameter) {
      for (const aclTensor* tensor : parameters[parameter]) {
        if (tensor == nullptr) throw AclnnError(ACLNN_ERR_PARAM_NULLPTR, "a list holds a null tensor");
        visit(is_output, parameter, tensor);
      }
    }
  }
}

void set_shape(const aclTensor& tensor, const Shape& shape) {
  tensor.SetViewShape(tensor.storage_shape = tensor.original_shape = host::to_gert(shape));
}

}  // namespace

void infer_shapes(const Operator& op, const KernelArguments& arguments) {
  Call call = call_from(op, arguments);
  for_each_tensor(arguments, [&](bool is_output, size_t parameter, const aclTensor* tensor) {
    (is_output ? call.outputs : call.inputs)[parameter].push_back(tensor_from(*tensor));
  });
  if (const HostResult result = op.infer(call); !result.ok()) {
    throw AclnnError(ACLNN_ERR_INNER_INFERSHAPE_ERROR,
                     fmt::format("the shape inference of {} failed\n{}", op.prototype().name, result.log));
  }
  for (size_t parameter = 0; parameter < arguments.outputs.size(); ++parameter) {
    for (size_t member = 0; member < arguments.outputs[parameter].size(); ++member) {
      const aclTensor& output = *arguments.outputs[parameter][member];
      const Shape& inferred = call.outputs[parameter][member].shape;
      if (inferred != host::from_gert(output.shape)) set_shape(output, inferred);
    }
  }
}

Executor::Executor(Operator& op, uint32_t version, const void* const* arguments) : op_(op), call_(call_from(op, {})) {
  for (const AclnnParameter& parameter : aclnn_parameters(op.prototype(), version)) bind(parameter, *arguments++);
  build();
}

Executor::Executor(Operator& op, const KernelArguments& arguments)
    : op_(op), is_hand_written_(true), call_(call_from(op, arguments)) {
  for_each_tensor(arguments, std::bind_front(&Executor::add_tensor, this));
  build();
}

void Executor::build() {
  settle_types();
  tiling_ = op_.tile(call_);
  if (!tiling_.ok()) {
    throw AclnnError(ACLNN_ERR_INNER_TILING_ERROR,
                     fmt::format("the tiling of {} failed\n{}", op_.prototype().name, tiling_.log));
  }
  std::fputs(tiling_.log.c_str(), stderr);
  try {
    op_.build({op_.variant_of(call_, tiling_.key)});
  } catch (const Error& failure) {
    throw AclnnError(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                     fmt::format("cannot build the kernel of {}\n{}", op_.prototype().name, failure.what()));
  }
}

Tensor& Executor::tensor_of(const Source& source) {
  return (source.is_output ? call_.outputs : call_.inputs)[source.parameter][source.member];
}

void Executor::add_tensor(bool is_output, size_t parameter, const aclTensor* tensor) {
  if (tensor == nullptr) throw AclnnError(ACLNN_ERR_PARAM_NULLPTR, "a list holds a null tensor");
  std::vector<Tensor>& tensors = (is_output ? call_.outputs : call_.inputs)[parameter];
  const Prototype& prototype = op_.prototype();
  const Parameter& declared = (is_output ? prototype.outputs : prototype.inputs)[parameter];
  const bool is_gathered = !is_hand_written_ && !::op::IsContiguous(tensor) && !declared.ignore_contiguous;
  if (is_gathered && !is_output && std::ranges::none_of(prototype.inputs, &Parameter::auto_contiguous)) {
    throw Error(
        fmt::format("the input {} of aclnn{} is not contiguous\n"
                    "make it so first, or call AutoContiguous() on it in the OpDef",
                    declared.name, prototype.name));
  }
  sources_.push_back({is_output, parameter, tensors.size(), tensor, *tensor, is_gathered});
  tensors.push_back(tensor_from(*tensor));
}

void Executor::add_numbers(size_t parameter, std::vector<long double> numbers, Shape shape, ge::DataType dtype) {
  sources_.push_back({.is_output = false, .parameter = parameter, .member = 0, .numbers = std::move(numbers)});
  call_.inputs[parameter] = {{dtype, op_.prototype().inputs[parameter].formats[0], std::move(shape), nullptr}};
}

void Executor::bind(const AclnnParameter& parameter, const void* argument) {
  const Prototype& prototype = op_.prototype();
  const size_t index = parameter.index;
  const bool is_output = parameter.role == Role::output;
  if (argument == nullptr) {
    const bool required =
        parameter.role == Role::attribute
            ? prototype.attributes[index].required
            : (is_output ? prototype.outputs : prototype.inputs)[index].presence == Presence::required;
    if (!required) return;
    throw AclnnError(ACLNN_ERR_PARAM_NULLPTR,
                     fmt::format("the argument {} of aclnn{} is null", parameter.name, prototype.name));
  }
  if (parameter.role == Role::attribute) {
    call_.attributes[index] = attribute_from(parameter.type, argument);
    return;
  }

  const auto add_array = [&](const auto& items, ge::DataType dtype) {
    add_numbers(index, {items.begin(), items.end()}, {static_cast<int64_t>(items.size())}, dtype);
  };
  if (parameter.type == Type::ints) return add_array(items_of(as<aclIntArray>(argument)), ge::DT_INT64);
  if (parameter.type == Type::floats) return add_array(items_of(as<aclFloatArray>(argument)), ge::DT_FLOAT);
  if (parameter.type == Type::bools) return add_array(items_of(as<aclBoolArray>(argument)), ge::DT_BOOL);
  if (parameter.type == Type::scalar) {
    const auto& scalar = as<aclScalar>(argument);
    return add_numbers(index, {scalar.number()}, {}, scalar.dtype);
  }
  if (parameter.type == Type::scalars) {
    std::vector<long double> numbers;
    const std::vector<const aclScalar*> scalars = items_of(as<aclScalarList>(argument));
    if (std::ranges::count(scalars, nullptr) != 0)
      throw AclnnError(ACLNN_ERR_PARAM_NULLPTR, "a list holds a null scalar");
    for (const aclScalar* scalar : scalars) numbers.push_back(scalar->number());
    return add_array(numbers, scalars.empty() ? ge::DT_UNDEFINED : scalars[0]->dtype);
  }
  const std::vector<const aclTensor*> one = {static_cast<const aclTensor*>(argument)};
  for (const aclTensor* tensor : parameter.type == Type::tensors ? items_of(as<aclTensorList>(argument)) : one) {
    add_tensor(is_output, index, tensor);
    if (parameter.also_output >= 0) add_tensor(true, parameter.also_output, tensor);
  }
}

// Values from the host keep their own type if some combination takes it, and are converted otherwise.
void Executor::settle_types() {
  size_t combination = 0;
  try {
    combination = op_.combination_of(call_);
  } catch (const Error&) {
    for (const Source& source : sources_) {
      if (source.handle == nullptr) tensor_of(source).dtype = ge::DT_UNDEFINED;
    }
    combination = op_.combination_of(call_);
  }
  for (Source& source : sources_) {
    Tensor& tensor = tensor_of(source);
    const Parameter& parameter =
        (source.is_output ? op_.prototype().outputs : op_.prototype().inputs)[source.parameter];
    tensor.dtype = parameter.dtypes[combination];
    tensor.format = parameter.formats[combination];
    if (source.handle != nullptr) continue;
    source.bytes.resize(tensor.bytes());
    for (size_t i = 0; i < source.numbers.size(); ++i) {
      store_number(tensor.dtype, source.numbers[i], &source.bytes[i * source.bytes.size() / source.numbers.size()]);
    }
    tensor.data = source.bytes.data();
  }
}

void Executor::run(void* workspace, uint64_t workspace_bytes, void* stream) {
  if (workspace_bytes < tiling_.workspace_bytes || (workspace == nullptr && tiling_.workspace_bytes != 0)) {
    throw Error(fmt::format("aclnn{} needs a workspace of {} bytes, and is given {}", op_.prototype().name,
                            tiling_.workspace_bytes, workspace == nullptr ? 0 : workspace_bytes));
  }
  CallMemory memory;
  for (const Source& source : sources_) {
    Tensor& tensor = tensor_of(source);
    if (source.handle == nullptr) {
      tensor.data = memory.copy_of(source.bytes.data(), source.bytes.size());
      continue;
    }
    tensor.shape = host::from_gert(source.view.shape);
    if (first_element(source.view) == nullptr && tensor.elements() != 0) {
      throw AclnnError(ACLNN_ERR_PARAM_NULLPTR, fmt::format("a tensor of aclnn{} has no data", op_.prototype().name));
    }
    tensor.data = source.is_gathered ? memory.allocate(tensor.bytes(), false) : first_element(source.view);
    // The rules for inputs and outputs know only contiguous ones.
    const bool keeps_strides = !source.is_gathered && !::op::IsContiguous(&source.view);
    tensor.in_place = keeps_strides || std::ranges::any_of(sources_, [&](const Source& other) {
                        return other.handle != nullptr && other.is_output != source.is_output &&
                               first_element(other.view) == first_element(source.view);
                      });
    if (source.is_gathered)
      package::copy_strided(source.view, static_cast<uint8_t*>(tensor.data), false, memory.device());
  }
  op_.launch(call_, tiling_, {tiling_.workspace_bytes == 0 ? nullptr : workspace, stream});
  for (const Source& source : sources_) {
    if (!source.is_output) continue;
    const Tensor& tensor = tensor_of(source);
    if (tensor.shape != host::from_gert(source.view.shape)) {
      set_shape(*source.handle, tensor.shape);
    } else if (source.is_gathered) {
      package::copy_strided(source.view, static_cast<uint8_t*>(tensor.data), true, memory.device());
    }
  }
}

size_t Executor::index_limit(Side side, bool by_parameter) const {
  if (is_hand_written_) return Step::index_limit(side, by_parameter);
  size_t limit = 0;
  for (const bool is_output : {false, true}) {
    if (side == (is_output ? Side::inputs : Side::outputs)) continue;
    for (const std::vector<Tensor>& tensors : is_output ? call_.outputs : call_.inputs)
      limit += by_parameter ? 1 : std::max<size_t>(tensors.size(), 1);
  }
  return limit;
}

std::vector<const aclTensor*> Executor::views() const {
  std::vector<const aclTensor*> all;
  for (const Source& source : sources_) {
    if (source.handle != nullptr) all.push_back(&source.view);
  }
  return all;
}

}  // namespace ascsim::op
