#include "tools/test/execute.h"

#include <fmt/format.h>

#include <algorithm>

#include "ascsim/host/acl/acl.h"
#include "project/call/outputs.h"
#include "sim/runtime/session.h"
#include "tools/test/child_message.h"
#include "tools/test/origin.h"
#include "tools/test/write_watch.h"

namespace ascsim::test {
namespace {

// Beyond the device's own limit, which names the kernel's line.
constexpr double kKernelGraceSeconds = 10;
// A history is kept on the slow path, so only of a case with no more elements.
constexpr int64_t kMostTracedElements = 1 << 22;

// In the child. The outputs of `host` are shared with the parent.
ChildMessage launch(op::Operator& op, const op::Call& host, const op::Tiling& tiling, double seconds,
                    const std::optional<OutputByte>& watched) {
  static WriteWatch watch;
  static History history;
  runtime::Settings settings = runtime::Settings::from_environment();
  settings.checks_host = false;
  settings.soc = &op.soc();
  settings.machine.timeout_seconds = seconds;
  if (watched) settings.listeners.push_back(&watch);
  if (watched && elements_of(host.inputs) + elements_of(host.outputs) <= kMostTracedElements) {
    settings.listeners.push_back(&history);
    settings.machine.reference = true;
    settings.machine.threads = 1;
  }
  runtime::Session::configure(std::move(settings));
  machine::Device& device = runtime::Session::current().device();
  const auto allocate = [&](op::Tensor& tensor) {
    tensor.data = device.allocate(std::max<uint64_t>(tensor.bytes(), 1));
    if (tensor.data == nullptr) throw Error(fmt::format("out of memory for a tensor of {} bytes", tensor.bytes()));
  };
  op::Call call = host;
  for (auto& tensors : call.inputs) {
    for (op::Tensor& tensor : tensors) {
      const void* const values = tensor.data;
      allocate(tensor);
      device.copy(tensor.data, values, tensor.bytes());
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const op::Tensor* const input = op::in_place_input(op.prototype(), call, i, j);
      input != nullptr ? void(call.outputs[i][j].data = input->data) : allocate(call.outputs[i][j]);
    }
  }
  if (watched)
    watch.watch(static_cast<uint8_t*>(call.outputs[watched->parameter][watched->tensor].data) + watched->offset);

  op.launch(call, tiling, {.poisoned = true});

  ChildMessage message;
  const bool completed = aclrtSynchronizeStream(nullptr) == ACL_SUCCESS;
  message["completed"] = completed;
  for (size_t i = 0; i < call.outputs.size() && completed; ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) op::copy_back(call.outputs[i][j], host.outputs[i][j]);
  }
  if (completed && !runtime::Session::current().settings().machine.checks) op::report_poison(op, call);
  message["outputs"] = outputs_of(call);
  const auto put = [&](const char* key, const std::vector<findings::Note>& notes) {
    for (const findings::Note& note : notes)
      message[key].push_back({note.location.file, note.location.line, note.message});
  };
  put("writers", watch.writers());
  if (watched && completed)
    put("origin", origin_of(history, op, call, call.outputs[watched->parameter][watched->tensor], watched->offset));
  return message;
}

Execution before_launch(const HostCall& call) {
  Execution execution;
  execution.call = call;
  for (auto& tensors : execution.call.outputs) {
    for (op::Tensor& tensor : tensors) execution.call.allocate(tensor, true);
  }
  return execution;
}

void take(ChildMessage message, Execution& execution) {
  execution.completed = message["completed"] == true;
  if (execution.completed) set_outputs(execution.call, message["outputs"]);
  for (const auto& [key, notes] : {std::pair{"writers", &execution.writers}, {"origin", &execution.origin}}) {
    for (const ChildMessage& note : message[key]) notes->push_back({{note[0], note[1]}, note[2]});
  }
}

}  // namespace

Execution execute(op::Operator& op, const HostCall& call, const op::Tiling& tiling, double seconds,
                  process::Environment variables, const std::optional<OutputByte>& watched) {
  Execution execution = before_launch(call);
  const MemoryFile results;
  variables[findings::kResultsVariable] = results.path();
  const Isolated child = run_isolated(
      "the kernel", {0, seconds + kKernelGraceSeconds},
      [&] {
        ChildMessage message;
        try {
          message = launch(op, execution.call, tiling, seconds, watched);
        } catch (const Error& error) {
          findings::add({isa::Rule::crash, findings::Severity::error, {}, error.what()});
        }
        findings::flush();
        return pack(message);
      },
      variables);
  execution.results = findings::read_results(results.path());
  execution.output = child.output;
  if (child.failure) execution.results.findings.push_back(*child.failure);

  take(child.failure ? ChildMessage() : ChildMessage::from_cbor(child.result), execution);
  return execution;
}

Execution execute_here(op::Operator& op, const HostCall& call, const op::Tiling& tiling) {
  Execution execution = before_launch(call);
  take(launch(op, execution.call, tiling, 0, {}), execution);
  return execution;
}

}  // namespace ascsim::test
