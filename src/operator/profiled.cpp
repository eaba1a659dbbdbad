#include "operator/profiled.h"

#include <fmt/format.h>

#include "graph/utils/type_utils.h"

namespace ascsim::op {
namespace {

timing::Operands describe(const std::vector<std::vector<Tensor>>& parameters) {
  timing::Operands operands;
  for (const std::vector<Tensor>& tensors : parameters) {
    for (const Tensor& tensor : tensors) {
      const std::string separator = operands.dtypes.empty() ? "" : ";";
      operands.shapes += fmt::format("{}{}", separator, fmt::join(tensor.shape, ","));
      operands.dtypes += separator + ge::TypeUtils::DataTypeToSerialString(tensor.dtype).substr(sizeof "DT_" - 1);
      operands.formats += separator + ge::TypeUtils::FormatToSerialString(tensor.format);
    }
  }
  return operands;
}

}  // namespace

timing::Launch launch_of(timing::Profile profile, const Operator& op, const Call& call, std::string label) {
  return {std::move(profile), op.prototype().name, std::move(label), describe(call.inputs), describe(call.outputs)};
}

}  // namespace ascsim::op
