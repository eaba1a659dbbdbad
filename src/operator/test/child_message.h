// What the child that ran a step of a case tells its parent.
#pragma once

#include <nlohmann/json.hpp>

#include "operator/operator.h"
#include "report/findings.h"

namespace ascsim::op {

using Message = nlohmann::json;

inline std::string pack(const Message& message) {
  std::string bytes;
  Message::to_cbor(message, bytes);
  return bytes;
}

inline Message outputs_of(const Call& call) {
  Message outputs;
  for (const auto& tensors : call.outputs) {
    for (const Tensor& tensor : tensors) outputs.push_back({{"shape", tensor.shape}, {"dtype", tensor.dtype}});
  }
  return outputs;
}

inline void set_outputs(Call& call, const Message& outputs) {
  size_t next = 0;
  for (auto& tensors : call.outputs) {
    for (Tensor& tensor : tensors) {
      tensor.shape = outputs[next]["shape"].get<Shape>();
      tensor.dtype = outputs[next++]["dtype"].get<ge::DataType>();
    }
  }
}

inline report::Finding error_finding(isa::Rule rule, std::string message) {
  report::Finding finding;
  finding.rule = rule;
  finding.severity = report::Severity::error;
  finding.message = std::move(message);
  return finding;
}

}  // namespace ascsim::op
