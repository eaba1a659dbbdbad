// What the child that ran a step of a case tells its parent.
#pragma once

#include <nlohmann/json.hpp>

#include "project/operator.h"
#include "sim/findings/findings.h"

namespace ascsim::test {

using ChildMessage = nlohmann::json;

inline std::string pack(const ChildMessage& message) {
  std::string bytes;
  ChildMessage::to_cbor(message, bytes);
  return bytes;
}

inline ChildMessage outputs_of(const op::Call& call) {
  ChildMessage outputs;
  for (const auto& tensors : call.outputs) {
    for (const op::Tensor& tensor : tensors) outputs.push_back({{"shape", tensor.shape}, {"dtype", tensor.dtype}});
  }
  return outputs;
}

inline void set_outputs(op::Call& call, const ChildMessage& outputs) {
  size_t next = 0;
  for (auto& tensors : call.outputs) {
    for (op::Tensor& tensor : tensors) {
      tensor.shape = outputs[next]["shape"].get<op::Shape>();
      tensor.dtype = outputs[next++]["dtype"].get<ge::DataType>();
    }
  }
}

}  // namespace ascsim::test
