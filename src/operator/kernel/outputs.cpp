#include "operator/kernel/outputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/session.h"

namespace ascsim::op {

const Tensor* in_place_input(const Prototype& prototype, const Call& call, size_t parameter, size_t index) {
  const auto input = std::ranges::find(prototype.inputs, prototype.outputs[parameter].name, &Parameter::name);
  if (input == prototype.inputs.end()) return nullptr;
  const std::vector<Tensor>& tensors = call.inputs[input - prototype.inputs.begin()];
  const bool fits = index < tensors.size() && tensors[index].bytes() == call.outputs[parameter][index].bytes();
  return fits ? &tensors[index] : nullptr;
}

std::vector<report::Finding> copy_back(const Operator& op, size_t parameter, const Tensor& output,
                                       const Tensor& target) {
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
  // A plain run cannot know that the host needs every byte that it copies back, and may only warn. An operator's does.
  std::vector<report::Finding> findings = report::take_all();
  for (report::Finding& finding : findings) {
    finding.severity = report::Severity::error;
    finding.message = fmt::format("in the output {}, {}", op.prototype().outputs[parameter].name, finding.message);
    if (finding.location.file.empty()) finding.location = {op.kernel_source(), 1};
    // The copy is ours, and has no line of the user's.
    std::erase_if(finding.notes, [](const report::Note& note) { return note.message.starts_with("the host reads"); });
  }
  return findings;
}

}  // namespace ascsim::op
