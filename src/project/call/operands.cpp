#include "project/call/operands.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "sim/isa/poison.h"

namespace ascsim::op {
namespace {

// A mapping for each of these, and Linux allows a process 65530.
constexpr uint64_t kPoisonFileBytes = 2 << 20, kMostPoisonedWorkspace = uint64_t{16} << 30;

bool share_memory(const Tensor& a, const Tensor& b) {
  const std::span<uint8_t> ours = bytes_of(a), theirs = bytes_of(b);
  return ours.data() < theirs.data() + theirs.size() && theirs.data() < ours.data() + ours.size();
}

// Whether a tensor of one side of a call is on the other side too, by its name or by its memory.
bool is_on_both_sides(const Parameter& parameter, const Tensor& tensor, const std::vector<Parameter>& other_parameters,
                      const std::vector<std::vector<Tensor>>& others) {
  for (size_t i = 0; i < others.size(); ++i) {
    for (const Tensor& other : others[i]) {
      if (other_parameters[i].name == parameter.name || share_memory(tensor, other)) return true;
    }
  }
  return tensor.in_place;
}

// Operators ask for much more workspace than they use. So one file of poison is mapped over it again and again, and a
// page costs nothing until it is written.
void poison_lazily(std::span<uint8_t> bytes) {
  const uint64_t head = -reinterpret_cast<uintptr_t>(bytes.data()) % kPoisonFileBytes;
  if (bytes.size() < head + 2 * kPoisonFileBytes) return isa::fill_with_poison(bytes);
  const uint64_t end = bytes.size() - (bytes.size() - head) % kPoisonFileBytes;
  isa::fill_with_poison(bytes.first(head));
  isa::fill_with_poison(bytes.subspan(end));
  std::vector<uint8_t> contents(kPoisonFileBytes);
  isa::fill_with_poison(contents);
  const int file = memfd_create("poison", MFD_CLOEXEC);
  bool mapped = file >= 0 && write(file, contents.data(), contents.size()) == std::ssize(contents);
  for (uint64_t at = head; at < end && mapped; at += kPoisonFileBytes) {
    mapped = mmap(&bytes[at], kPoisonFileBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file,
                  0) != MAP_FAILED;
  }
  if (file >= 0) close(file);
  if (!mapped) throw Error(fmt::format("out of memory for a workspace of {} bytes", bytes.size()));
}

}  // namespace

uint32_t poison_unit(ge::DataType dtype) {
  return dtype == ge::DT_FLOAT16 || dtype == ge::DT_BF16 ? 2 : dtype == ge::DT_FLOAT ? 4 : isa::kSurePoisonBytes;
}

std::string element_name(const std::string& name, const Tensor& tensor, uint64_t offset) {
  const auto element = static_cast<uint64_t>(__uint128_t{offset} * tensor.elements() / tensor.bytes());
  return fmt::format("{}[{}]", name, index_of(element, tensor.shape));
}

isa::Operands operands_of(const host::Definition& definition, const Call& call,
                          const std::function<void()>& read_shapes) {
  const Prototype& prototype = definition.prototype;
  isa::Operands operands;
  // An operator that declares no output can only work in place.
  for (size_t i = 0; i < call.inputs.size() && !prototype.outputs.empty(); ++i) {
    for (size_t j = 0; j < call.inputs[i].size(); ++j) {
      const Tensor& input = call.inputs[i][j];
      if (input.bytes() == 0 || is_on_both_sides(prototype.inputs[i], input, prototype.outputs, call.outputs)) continue;
      operands.inputs.push_back({tensor_name(prototype.inputs[i], j), bytes_of(input)});
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const Tensor& output = call.outputs[i][j];
      const auto bytes = [&output, room = bytes_of(output), read_shapes] {
        read_shapes();
        return room.first(output.elements() < 0 ? 0 : std::min(room.size(), output.bytes()));
      };
      const bool preset = !definition.initial_values[i].empty() ||
                          is_on_both_sides(prototype.outputs[i], output, prototype.inputs, call.inputs);
      const std::string name = tensor_name(prototype.outputs[i], j);
      const auto element_at = [&output, name](uint64_t offset) { return element_name(name, output, offset); };
      operands.outputs.push_back({name, bytes, preset, poison_unit(output.dtype), element_at});
    }
  }
  return operands;
}

void poison(isa::Operands& operands, const Call& call, std::span<uint8_t> workspace) {
  auto output = operands.outputs.begin();
  for (const std::vector<Tensor>& tensors : call.outputs) {
    for (const Tensor& tensor : tensors) {
      if (!output++->preset) isa::fill_with_poison(operands.poisoned.emplace_back(bytes_of(tensor)));
    }
  }
  poison_lazily(operands.poisoned.emplace_back(workspace.first(std::min(workspace.size(), kMostPoisonedWorkspace))));
}

}  // namespace ascsim::op
