#include "project/call/outputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "project/call/operands.h"
#include "sim/isa/poison.h"
#include "sim/runtime/session.h"

namespace ascsim::op {

const Tensor* in_place_input(const Prototype& prototype, const Call& call, size_t parameter, size_t index) {
  const auto input = std::ranges::find(prototype.inputs, prototype.outputs[parameter].name, &Parameter::name);
  if (input == prototype.inputs.end()) return nullptr;
  const std::vector<Tensor>& tensors = call.inputs[input - prototype.inputs.begin()];
  const bool fits = index < tensors.size() && tensors[index].bytes() == call.outputs[parameter][index].bytes();
  return fits ? &tensors[index] : nullptr;
}

void copy_back(const Tensor& output, const Tensor& target) {
  if (output.elements() < 0 || output.bytes() > target.bytes()) {
    throw Error(fmt::format("the kernel gives an output the shape [{}], and was given room for [{}]",
                            fmt::join(output.shape, ","), fmt::join(target.shape, ",")));
  }
  machine::Device& device = runtime::Session::current().device();
  if (target.data == output.data) {
    device.read_in_place(output.data, output.bytes());
  } else {
    device.copy(target.data, output.data, output.bytes());
  }
}

void report_poison(const Operator& op, const Call& call) {
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const Tensor& output = call.outputs[i][j];
      const std::span<const uint8_t> found = isa::find_poison(bytes_of(output), poison_unit(output.dtype));
      if (found.empty()) continue;
      findings::add(
          {isa::Rule::unwritten_output,
           findings::Severity::error,
           {op.kernel_source(), 1},
           fmt::format("in the output {}, {} bytes in a row at offset {} hold what new memory was filled with",
                       tensor_name(op.prototype().outputs[i], j), found.size(), found.data() - bytes_of(output).data()),
           {{{}, "nothing wrote them, or they come from memory that nothing wrote; the checks would name the line"}},
           {},
           {}});
    }
  }
}

}  // namespace ascsim::op
