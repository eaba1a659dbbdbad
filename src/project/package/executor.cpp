#include "project/package/executor.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/call/device_memory.h"

namespace ascsim::op {
namespace {

using package::AclnnError;
using Role = AclnnParameter::Role;
using Type = AclnnParameter::Type;

template <typename T>
const T& as(const void* argument) {
  return *static_cast<const T*>(argument);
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
      return as<aclBoolArray>(argument).items;
    case Type::ints:
      return as<aclIntArray>(argument).items;
    case Type::floats:
      return as<aclFloatArray>(argument).items;
    default:
      return std::string(static_cast<const char*>(argument));
  }
}

bool is_contiguous(const aclTensor& view) {
  const Shape dense = contiguous_strides(view.shape);
  for (size_t axis = 0; axis < dense.size(); ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] != dense[axis]) return std::ranges::count(view.shape, 0) != 0;
  }
  return true;
}

uint8_t* first_element(const aclTensor& view) {
  return view.data == nullptr ? nullptr
                              : static_cast<uint8_t*>(view.data) + view.offset * ge::GetSizeInBytes(8, view.dtype) / 8;
}

// Moves the view's elements to or from a contiguous copy.
void copy_strided(const aclTensor& view, const Tensor& dense, bool to_view, machine::Device& device) {
  const int64_t element_bytes = ge::GetSizeByDataType(view.dtype);
  if (element_bytes > ge::kDataTypeSizeBitOffset) throw Error("a tensor of elements under a byte must be contiguous");
  const auto allocation = device.allocation_of(view.data);
  const int64_t run = view.strides.back() == 1 ? view.shape.back() : 1;
  for (int64_t element = 0; element < dense.elements(); element += run) {
    int64_t offset = 0, rest = element;
    for (size_t axis = view.shape.size(); axis-- > 0; rest /= view.shape[axis])
      offset += rest % view.shape[axis] * view.strides[axis];
    uint8_t* const strided = first_element(view) + offset * element_bytes;
    if (allocation &&
        (strided < allocation->begin || strided + run * element_bytes > allocation->begin + allocation->bytes)) {
      throw Error(fmt::format("a tensor's strides lead outside its {} bytes of device memory", allocation->bytes));
    }
    uint8_t* const packed = static_cast<uint8_t*>(dense.data) + element * element_bytes;
    device.copy(to_view ? strided : packed, to_view ? packed : strided, run * element_bytes);
  }
}

}  // namespace

Executor::Executor(Operator& op, uint32_t version, const void* const* arguments) : op_(op), call_(op.blank_call(0)) {
  for (auto* parameters : {&call_.inputs, &call_.outputs})
    std::ranges::for_each(*parameters, &std::vector<Tensor>::clear);
  for (const AclnnParameter& parameter : aclnn_parameters(op.prototype(), version)) bind(parameter, *arguments++);
  settle_types();

  tiling_ = op.tile(call_);
  if (!tiling_.ok()) {
    throw AclnnError(ACLNN_ERR_INNER_TILING_ERROR,
                     fmt::format("the tiling of {} failed\n{}", op.prototype().name, tiling_.log));
  }
  std::fputs(tiling_.log.c_str(), stderr);
  try {
    op.build({op.variant_of(call_, tiling_.key)});
  } catch (const Error& failure) {
    throw AclnnError(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                     fmt::format("cannot build the kernel of {}\n{}", op.prototype().name, failure.what()));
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
  const bool is_gathered = !is_contiguous(*tensor) && !declared.ignore_contiguous;
  if (is_gathered && !is_output && std::ranges::none_of(prototype.inputs, &Parameter::auto_contiguous)) {
    throw Error(
        fmt::format("the input {} of aclnn{} is not contiguous\n"
                    "make it so first, or call AutoContiguous() on it in the OpDef",
                    declared.name, prototype.name));
  }
  sources_.push_back({is_output, parameter, tensors.size(), const_cast<aclTensor*>(tensor), *tensor, is_gathered});
  tensors.push_back({tensor->dtype, tensor->format, tensor->shape, first_element(*tensor)});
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
  if (parameter.type == Type::ints) return add_array(as<aclIntArray>(argument).items, ge::DT_INT64);
  if (parameter.type == Type::floats) return add_array(as<aclFloatArray>(argument).items, ge::DT_FLOAT);
  if (parameter.type == Type::bools) return add_array(as<aclBoolArray>(argument).items, ge::DT_BOOL);
  if (parameter.type == Type::scalar) {
    const auto& scalar = as<aclScalar>(argument);
    return add_numbers(index, {load_number(scalar.dtype, scalar.bits)}, {}, scalar.dtype);
  }
  if (parameter.type == Type::scalars) {
    std::vector<long double> numbers;
    const std::vector<const aclScalar*>& scalars = as<aclScalarList>(argument).items;
    if (std::ranges::count(scalars, nullptr) != 0)
      throw AclnnError(ACLNN_ERR_PARAM_NULLPTR, "a list holds a null scalar");
    for (const aclScalar* scalar : scalars) numbers.push_back(load_number(scalar->dtype, scalar->bits));
    return add_array(numbers, scalars.empty() ? ge::DT_UNDEFINED : scalars[0]->dtype);
  }
  const std::vector<const aclTensor*> one = {static_cast<const aclTensor*>(argument)};
  for (const aclTensor* tensor : parameter.type == Type::tensors ? as<aclTensorList>(argument).items : one) {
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
    tensor.shape = source.view.shape;
    if (source.view.data == nullptr && tensor.elements() != 0) {
      throw AclnnError(ACLNN_ERR_PARAM_NULLPTR, fmt::format("a tensor of aclnn{} has no data", op_.prototype().name));
    }
    tensor.data = source.is_gathered ? memory.allocate(tensor.bytes(), false) : first_element(source.view);
    // The rules for inputs and outputs know only contiguous ones.
    const bool keeps_strides = !source.is_gathered && !is_contiguous(source.view);
    tensor.in_place =
        keeps_strides || std::ranges::any_of(sources_, [&](const Source& other) {
          return other.is_output != source.is_output && first_element(other.view) == first_element(source.view);
        });
    if (source.is_gathered) copy_strided(source.view, tensor, false, memory.device());
  }
  op_.launch(call_, tiling_, {tiling_.workspace_bytes == 0 ? nullptr : workspace, stream});
  for (const Source& source : sources_) {
    if (!source.is_output) continue;
    const Tensor& tensor = tensor_of(source);
    if (tensor.shape != source.view.shape) {
      source.handle->shape = source.handle->storage_shape = tensor.shape;
      source.handle->strides = contiguous_strides(tensor.shape);
    } else if (source.is_gathered) {
      copy_strided(source.view, tensor, true, memory.device());
    }
  }
}

size_t Executor::index_limit(Side side, bool by_parameter) const {
  size_t limit = 0;
  for (const bool is_output : {false, true}) {
    if (side == (is_output ? Side::inputs : Side::outputs)) continue;
    for (const std::vector<Tensor>& tensors : is_output ? call_.outputs : call_.inputs)
      limit += by_parameter ? 1 : std::max<size_t>(tensors.size(), 1);
  }
  return limit;
}

bool Executor::move_tensor(aclTensor* tensor, void* data) {
  bool found = false;
  for (Source& source : sources_) {
    if (source.handle != tensor) continue;
    source.view.data = tensor->data = data;
    found = true;
  }
  return found;
}

}  // namespace ascsim::op
