// REGISTER_CUSTOM_OP: a project's plugin for TensorFlow, ONNX or Caffe, which its own build compiles.
#pragma once

#include "ascsim/host/graph/operator.h"

namespace domi {

using ge::FAILED;
using ge::Status;
using ge::SUCCESS;
using google::protobuf::Message;

enum FrameworkType { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN, ONNX, FRAMEWORK_RESERVED };
enum class ImplyType : uint32_t { BUILDIN, TVM, CUSTOM, AI_CPU, CCE, GELOCAL, HCCL };

Status AutoMappingFn(const Message* source, ge::Operator& op);
Status AutoMappingByOpFn(const ge::Operator& source, ge::Operator& op);

}  // namespace domi

#define REGISTER_CUSTOM_OP(name) ASCSIM_UNREGISTERED_AS(__COUNTER__)
