#include "tools/report/operator_call.h"

#include <fmt/format.h>

#include "ascsim/host/graph/utils/type_utils.h"

namespace ascsim::report {
namespace {

OperandColumns describe(const std::vector<std::vector<op::Tensor>>& parameters) {
  OperandColumns operands;
  for (const std::vector<op::Tensor>& tensors : parameters) {
    for (const op::Tensor& tensor : tensors) {
      const std::string separator = operands.dtypes.empty() ? "" : ";";
      operands.shapes += fmt::format("{}{}", separator, fmt::join(tensor.shape, ","));
      operands.dtypes += separator + ge::TypeUtils::DataTypeToSerialString(tensor.dtype).substr(sizeof "DT_" - 1);
      operands.formats += separator + ge::TypeUtils::FormatToSerialString(tensor.format);
    }
  }
  return operands;
}

}  // namespace

ProfiledLaunch launch_of(timing::Profile profile, const op::Operator& op, const op::Call& call, std::string label) {
  return {std::move(profile), op.prototype().name, std::move(label), describe(call.inputs), describe(call.outputs)};
}

}  // namespace ascsim::report
