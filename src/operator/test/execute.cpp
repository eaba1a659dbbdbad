#include "operator/test/execute.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "acl/acl.h"
#include "operator/kernel/outputs.h"
#include "operator/test/write_watch.h"
#include "runtime/session.h"

namespace ascsim::op {
namespace {

// What a child tells its parent.
using Message = nlohmann::json;

// Beyond the device's own limit, which names the kernel's line.
constexpr double kKernelGraceSeconds = 10;

std::string pack(const Message& message) {
  std::string bytes;
  Message::to_cbor(message, bytes);
  return bytes;
}

Message outputs_of(const Call& call) {
  Message outputs;
  for (const auto& tensors : call.outputs) {
    for (const Tensor& tensor : tensors) outputs.push_back({{"shape", tensor.shape}, {"dtype", tensor.dtype}});
  }
  return outputs;
}

void set_outputs(Call& call, const Message& outputs) {
  size_t next = 0;
  for (auto& tensors : call.outputs) {
    for (Tensor& tensor : tensors) {
      tensor.shape = outputs[next]["shape"].get<Shape>();
      tensor.dtype = outputs[next++]["dtype"].get<ge::DataType>();
    }
  }
}

report::Finding error_finding(isa::Rule rule, std::string message) {
  report::Finding finding;
  finding.rule = rule;
  finding.severity = report::Severity::error;
  finding.message = std::move(message);
  return finding;
}

// Runs `function` in a child. False if that has settled the plan.
bool run_host_function(std::string_view what, const TimeLimit& limit, Plan& plan, Message& message,
                       const std::function<HostResult(Message&)>& function) {
  const Isolated child = run_isolated(what, limit, [&] {
    HostResult result;
    try {
      result = function(message);
    } catch (const Error& error) {
      result = {ge::GRAPH_FAILED, "", error.what()};
    }
    message["ok"] = result.ok();
    message["log"] = result.log;
    message["fault"] = result.fault;
    return pack(message);
  });
  plan.output += child.output;
  plan.failure = child.failure;
  if (plan.failure) return false;

  message = Message::from_cbor(child.result);
  const auto log = message["log"].get<std::string>(), fault = message["fault"].get<std::string>();
  if (!fault.empty()) {
    plan.failure = error_finding(isa::Rule::parameter_range, fault);
  } else if (message["ok"].get<bool>()) {
    plan.output += log;
  } else {
    plan.refusal = fmt::format("{} returned an error{}{}", what, log.empty() ? "" : "\n", log);
  }
  return plan.ok();
}

// In the child. The outputs of `host` are shared with the parent.
Message launch(Operator& op, const Call& host, const Tiling& tiling, double seconds,
               const std::optional<OutputByte>& watched) {
  static WriteWatch watch;
  runtime::Settings settings = runtime::Settings::from_environment();
  settings.soc = &op.soc();
  settings.machine.timeout_seconds = seconds;
  if (watched) settings.listeners.push_back(&watch);
  runtime::Session::configure(std::move(settings));
  machine::Device& device = runtime::Session::current().device();
  const auto allocate = [&](Tensor& tensor) {
    tensor.data = device.allocate(std::max<uint64_t>(tensor.bytes(), 1));
    if (tensor.data == nullptr) throw Error(fmt::format("out of memory for a tensor of {} bytes", tensor.bytes()));
  };
  Call call = host;
  for (auto& tensors : call.inputs) {
    for (Tensor& tensor : tensors) {
      const void* const values = tensor.data;
      allocate(tensor);
      device.copy(tensor.data, values, tensor.bytes());
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const Tensor* const input = in_place_input(op.prototype(), call, i, j);
      input != nullptr ? void(call.outputs[i][j].data = input->data) : allocate(call.outputs[i][j]);
    }
  }
  if (watched)
    watch.watch(static_cast<uint8_t*>(call.outputs[watched->parameter][watched->tensor].data) + watched->offset);

  op.launch(call, tiling, {.poisoned = true});

  Message message;
  const bool completed = aclrtSynchronizeStream(nullptr) == ACL_SUCCESS;
  message["completed"] = completed;
  for (size_t i = 0; i < call.outputs.size() && completed; ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) copy_back(call.outputs[i][j], host.outputs[i][j]);
  }
  if (completed && !runtime::Session::current().settings().machine.checks) report_poison(op, call);
  message["outputs"] = outputs_of(call);
  for (const report::Note& note : watch.writers())
    message["writers"].push_back({note.location.file, note.location.line, note.message});
  return message;
}

// A file in memory that a child's findings go to.
class ResultsFile {
 public:
  ResultsFile() : descriptor_(memfd_create("results", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw Error(fmt::format("cannot make a file in memory: {}", std::strerror(errno)));
  }
  ResultsFile(const ResultsFile&) = delete;
  ~ResultsFile() { close(descriptor_); }

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

Plan plan_call(const Operator& op, const Call& call, const std::vector<bool>& given, const TimeLimit& limit) {
  Plan plan;
  plan.call = call;
  Message message;
  if (std::ranges::count(given, false) > 0) {
    const auto infer = [&](Message& out) {
      Call inferred = call;
      HostResult result = op.infer(inferred);
      for (size_t i = 0; i < given.size(); ++i) {
        if (given[i]) inferred.outputs[i] = call.outputs[i];
      }
      out["outputs"] = outputs_of(inferred);
      return result;
    };
    if (run_host_function("the shape inference", limit, plan, message, infer))
      set_outputs(plan.call, message["outputs"]);
  }
  const auto tile = [&](Message& out) {
    Tiling tiling = op.tile(plan.call);
    out["tiling"] = {tiling.blocks, tiling.key, tiling.workspace_bytes, tiling.dynamic_ub_bytes,
                     Message::binary(tiling.data)};
    return HostResult(std::move(tiling));
  };
  if (plan.ok() && run_host_function("the tiling function", limit, plan, message, tile)) {
    const Message& fields = message["tiling"];
    plan.tiling = {{}, fields[0], fields[1], fields[2], fields[3], fields[4].get_binary()};
  }
  for (auto& tensors : plan.call.inputs) {
    for (Tensor& tensor : tensors) tensor.data = nullptr;
  }
  return plan;
}

Execution execute(Operator& op, const HostCall& call, const Tiling& tiling, double seconds,
                  const std::optional<OutputByte>& watched) {
  Execution execution;
  execution.call = call;
  for (auto& tensors : execution.call.outputs) {
    for (Tensor& tensor : tensors) execution.call.allocate(tensor, true);
  }
  const ResultsFile results;
  const Isolated child = run_isolated("the kernel", {0, seconds + kKernelGraceSeconds}, [&] {
    setenv(report::kResultsVariable, results.path().c_str(), 1);
    Message message;
    try {
      message = launch(op, execution.call, tiling, seconds, watched);
    } catch (const Error& error) {
      report::add(error_finding(isa::Rule::crash, error.what()));
    }
    report::flush();
    return pack(message);
  });
  execution.results = report::read_results(results.path());
  execution.output = child.output;
  if (child.failure) execution.results.findings.push_back(*child.failure);

  Message message = child.failure ? Message() : Message::from_cbor(child.result);
  execution.completed = message["completed"] == true;
  if (execution.completed) set_outputs(execution.call, message["outputs"]);
  for (const Message& writer : message["writers"]) execution.writers.push_back({{writer[0], writer[1]}, writer[2]});
  return execution;
}

}  // namespace ascsim::op
