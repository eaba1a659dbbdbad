// The macros by which a hand-written aclnn function calls an operator (opbase: opdev/common_macros_and_classes).
#pragma once

#include <string>

#include "ascsim/host/opdev/executor.h"

namespace ascsim::package {

// Each list follows the operator's prototype. An absent tensor is an empty entry.
struct KernelArguments {
  using Tensors = std::vector<const aclTensor*>;
  // It takes the type that the prototype declares.
  struct Attribute {
    bool is_given = false;
    std::vector<long double> numbers = {};
    std::vector<char> text = {};
  };

  std::vector<Tensors> inputs = {}, outputs = {};
  std::vector<Attribute> attributes = {};
  const char* unsupported = nullptr;  // The name of a macro that was used, and is not implemented.
};

inline KernelArguments::Tensors tensors_in(std::nullptr_t) { return {}; }
inline KernelArguments::Tensors tensors_in(const aclTensor* tensor) {
  return tensor == nullptr ? KernelArguments::Tensors() : KernelArguments::Tensors{tensor};
}
inline KernelArguments::Tensors tensors_in(const aclTensorList* list) {
  return list == nullptr ? KernelArguments::Tensors() : KernelArguments::Tensors(list->begin(), list->end());
}

template <typename Value>
KernelArguments::Attribute attribute_from(const Value& value) {
  if constexpr (std::is_null_pointer_v<Value>) {
    return {};
  } else if constexpr (std::is_convertible_v<Value, const char*>) {
    const char* const text = value;
    if (text == nullptr) return {};
    return {true, {}, {text, text + std::char_traits<char>::length(text)}};
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return attribute_from(value.c_str());
  } else if constexpr (std::is_convertible_v<Value, const aclScalar*>) {
    return value == nullptr ? KernelArguments::Attribute() : attribute_from(value->number());
  } else if constexpr (std::is_pointer_v<Value>) {
    if (value == nullptr) return {};
    return {true, {value->begin(), value->end()}};
  } else {
    return {true, {static_cast<long double>(value)}};
  }
}

template <typename... Values>
KernelArguments inputs(const Values&... values) {
  return {{tensors_in(values)...}};
}
template <typename... Values>
KernelArguments outputs(const Values&... values) {
  return {{}, {tensors_in(values)...}};
}
template <typename... Values>
KernelArguments attributes(const Values&... values) {
  return {{}, {}, {attribute_from(values)...}};
}

// The arguments are those of all the parts together. A failure prints its cause.
aclnnStatus infer_shapes(const char* op_type, std::initializer_list<KernelArguments> parts);
aclnnStatus add_launch(aclOpExecutor* executor, const char* op_type, std::initializer_list<KernelArguments> parts);

}  // namespace ascsim::package

namespace ge {
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };
}  // namespace ge

namespace op {

enum class OpImplMode : uint32_t {
  IMPL_MODE_DEFAULT = 1,
  IMPL_MODE_HIGH_PERFORMANCE = 2,
  IMPL_MODE_HIGH_PRECISION = 4,
  IMPL_MODE_KEEP_FP16 = 8
};
enum class OpExecMode : uint32_t { OP_EXEC_MODE_DEFAULT = 0, OP_EXEC_MODE_HF32 = 1 };

namespace internal {
// Only a launch on the AI CPU would use it, and that is refused.
struct AicpuTaskSpace {
  explicit AicpuTaskSpace(const std::string& /*opType*/, ge::UnknowShapeOpType /*unknownType*/ = ge::DEPEND_IN_SHAPE,
                          bool /*isTf*/ = false) {}
  void SetRef(size_t /*index*/, bool /*isInput*/ = true) {}
};
}  // namespace internal
}  // namespace op

#define ASCSIM_UNSUPPORTED_ARGUMENT(name) \
  ::ascsim::package::KernelArguments { {}, {}, {}, name }

#define OP_INPUT(...) ::ascsim::package::inputs(__VA_ARGS__)
#define OP_OUTPUT(...) ::ascsim::package::outputs(__VA_ARGS__)
#define OP_ATTR(...) ::ascsim::package::attributes(__VA_ARGS__)
#define OP_EMPTY_ARG ::ascsim::package::KernelArguments()
// These choose among a built-in operator's binaries. A project's kernel has one.
#define OP_OPTION(...) OP_EMPTY_ARG
#define OP_MODE(...) OP_EMPTY_ARG
#define OP_WORKSPACE(...) ASCSIM_UNSUPPORTED_ARGUMENT("OP_WORKSPACE")
#define OP_OUTSHAPE(...) ASCSIM_UNSUPPORTED_ARGUMENT("OP_OUTSHAPE")

#define OP_TYPE_REGISTER(name) static_assert(true, #name)
#define INFER_SHAPE(name, ...) ::ascsim::package::infer_shapes(#name, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICORE(name, ...) ::ascsim::package::add_launch(executor, #name, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICPU(name, ...) \
  ::ascsim::package::add_launch(executor, #name, {ASCSIM_UNSUPPORTED_ARGUMENT("ADD_TO_LAUNCHER_LIST_AICPU")})

// These feed the toolkit's profiler and its cache of calls.
#define L0_DFX(...)
#define L2_DFX_PHASE_1(...)
#define L2_DFX_PHASE_2(...)
