#include "tools/test/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "tools/test/child_message.h"

namespace ascsim::test {
namespace {

constexpr size_t kMostSurveyCrashes = 8;

template <typename Function>
op::HostResult without_throwing(Function&& function) {
  try {
    return function();
  } catch (const Error& error) {
    return {ge::GRAPH_FAILED, "", error.what()};
  }
}

op::HostResult infer_rest(const op::Operator& op, op::Call& call, const std::vector<bool>& given) {
  if (std::ranges::count(given, false) == 0) return {};
  op::Call inferred = call;
  op::HostResult result = op.infer(inferred);
  for (size_t i = 0; i < given.size(); ++i) {
    if (!given[i]) call.outputs[i] = inferred.outputs[i];
  }
  return result;
}

constexpr std::string_view kInference = "the shape inference", kTiling = "the tiling function";

// In the child. `at_tiling` is shared with the parent, which must know what crashed.
ChildMessage host_steps(const op::Operator& op, op::Call call, const std::vector<bool>& given, bool tile,
                        bool& at_tiling) {
  ChildMessage message;
  op::HostResult result = without_throwing([&] { return infer_rest(op, call, given); });
  std::string log = result.log;
  message["outputs"] = outputs_of(call);
  if (tile && result.ok()) {
    at_tiling = true;
    op::Tiling tiling;
    result = without_throwing([&]() -> op::HostResult { return tiling = op.tile(call); });
    log += result.log;
    message["tiling"] = {tiling.blocks, tiling.key, tiling.workspace_bytes, tiling.dynamic_ub_bytes,
                         ChildMessage::binary(tiling.data)};
  }
  message.update({{"ok", result.ok()}, {"log", log}, {"fault", result.fault}});
  return message;
}

Plan run_host_functions(const op::Operator& op, const op::Call& call, const std::vector<bool>& given, bool tile,
                        const TimeLimit& limit) {
  HostCall owner;
  op::Tensor flag = {ge::DT_BOOL, ge::FORMAT_ND, {}};
  owner.allocate(flag, true);
  bool& at_tiling = *static_cast<bool*>(flag.data);
  const Isolated child =
      run_isolated(kInference, limit, [&] { return pack(host_steps(op, call, given, tile, at_tiling)); });
  Plan plan = {call, {}, child.failure, "", child.output};
  // A plan outlives the memory of the call.
  for (auto& tensors : plan.call.inputs) {
    for (op::Tensor& tensor : tensors) tensor.data = nullptr;
  }
  if (plan.failure) {
    if (at_tiling) plan.failure->message.replace(0, kInference.size(), kTiling);
    return plan;
  }

  const ChildMessage message = ChildMessage::from_cbor(child.result);
  set_outputs(plan.call, message["outputs"]);
  plan.output += child.errors;
  if (const auto fault = message["fault"].get<std::string>(); !fault.empty()) {
    plan.failure = {isa::Rule::parameter_range, findings::Severity::error, {}, fault};
    return plan;
  }
  if (!plan.output.empty() && !plan.output.ends_with('\n')) plan.output += '\n';
  plan.output += message["log"].get<std::string>();
  if (!message["ok"].get<bool>()) {
    plan.refusal = fmt::format("{} returned an error{}{}", at_tiling ? kTiling : kInference,
                               plan.output.empty() ? "" : "\n", plan.output);
    plan.output.clear();
  } else if (tile) {
    const ChildMessage& fields = message["tiling"];
    plan.tiling = {{}, fields[0], fields[1], fields[2], fields[3], fields[4].get_binary()};
  }
  return plan;
}

Surveyed survey_one(const op::Operator& op, op::Call call, const std::vector<bool>& given) {
  op::Tiling tiling;
  op::HostResult result = without_throwing([&] { return infer_rest(op, call, given); });
  if (result.ok()) result = without_throwing([&]() -> op::HostResult { return tiling = op.tile(call); });
  if (result.ok()) return {tiling.blocks == 0 ? Surveyed::End::refused : Surveyed::End::tiled, tiling.key};
  return {result.fault.empty() ? Surveyed::End::refused : Surveyed::End::crashed};
}

}  // namespace

bool same_tiling(const Plan& a, const Plan& b) {
  return a.ok() && b.ok() && a.tiling.blocks == b.tiling.blocks && a.tiling.key == b.tiling.key &&
         a.tiling.data == b.tiling.data;
}

Plan infer_call(const op::Operator& op, const op::Call& call, const TimeLimit& limit) {
  return run_host_functions(op, call, std::vector(call.outputs.size(), false), false, limit);
}

Plan plan_call(const op::Operator& op, const op::Call& call, const std::vector<bool>& given, const TimeLimit& limit,
               const std::function<HostCall()>& with_values) {
  Plan plan = run_host_functions(op, call, given, true, limit);
  if (!with_values || !plan.failure || plan.failure->rule != isa::Rule::crash) return plan;

  // Host functions see the values of an input only if it is declared ValueDepend (OpParamDef/ValueDepend.md).
  Plan other = run_host_functions(op, with_values(), given, true, limit);
  if (other.failure) return plan;
  other.by_values = true;
  if (op.soc().features.host_shares_memory) return other;
  plan.failure->notes.push_back(
      {{}, "it reads the values of an input, which lie on the device unless the OpDef gives that input ValueDepend"});
  return plan;
}

std::vector<Surveyed> survey_calls(const op::Operator& op, size_t count, const CallMaker& make,
                                   const TimeLimit& limit) {
  // The child fills this in as it goes, so a crash loses only the call that it was at.
  HostCall owner;
  op::Tensor memory = {ge::DT_UINT8, ge::FORMAT_ND, {static_cast<int64_t>(count * sizeof(Surveyed))}};
  owner.allocate(memory, true);
  const std::span results(static_cast<Surveyed*>(memory.data), count);
  const double seconds = (limit.cpu_seconds > 0 ? limit.cpu_seconds : limit.wall_seconds) / 2;

  for (size_t next = 0, crashes = 0; next < count && crashes < kMostSurveyCrashes; ++next, ++crashes) {
    const Isolated child = run_isolated(kTiling, limit, [&] {
      for (size_t i = next; i < count && static_cast<double>(std::clock()) < seconds * CLOCKS_PER_SEC; ++i) {
        const auto [call, given] = make(i);
        results[i] = survey_one(op, call, given);
      }
      return std::string();
    });
    while (next < count && results[next].end != Surveyed::End::unknown) ++next;
    if (!child.failure || next == count) break;
    const bool hung = child.failure->rule == isa::Rule::timeout;
    results[next].end = hung ? Surveyed::End::hung : Surveyed::End::crashed;
    if (hung) break;
  }
  return {results.begin(), results.end()};
}

}  // namespace ascsim::test
