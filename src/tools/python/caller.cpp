#include "tools/python/caller.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <mutex>

#include "ascsim/host/acl/acl.h"
#include "project/call/outputs.h"
#include "project/json_values.h"
#include "project/loaded_operator.h"
#include "sim/findings/kernel_output.h"
#include "sim/runtime/session.h"
#include "tools/python/staging.h"
#include "tools/report/operator_call.h"
#include "tools/test/summary.h"

namespace ascsim::python {
namespace {

constexpr size_t kMostPlans = 1024;
constexpr uint64_t kMostKeyBytes = 64 << 10;  // A call whose tiling depends on more is planned every time.

// The process has one device and one report.
struct Shared {
  std::mutex turn;
  std::optional<runtime::Settings> settings;  // Of the session.
  std::optional<timing::Profile> profile;     // Of its last launch.
};

std::atomic<bool> cancelled = false;

// A forked child has no session, nor the thread whose turn it may have been.
Shared& shared() {
  static Shared* state = [] {
    pthread_atfork(nullptr, nullptr, [] { state = new Shared; });
    return new Shared;
  }();
  return *state;
}

template <typename Value>
void append(std::string& key, const Value& value) {
  if constexpr (std::ranges::range<Value>) {
    append(key, value.size());
    for (const typename Value::value_type& item : value) append(key, item);
  } else if constexpr (std::is_same_v<Value, op::Tensor>) {
    append(key, value.dtype);
    append(key, value.shape);
    if (value.data != nullptr) key.append(static_cast<const char*>(value.data), value.bytes());
  } else if constexpr (std::is_same_v<Value, op::AttributeValue>) {
    std::visit([&](const auto& held) { append(key, held); }, value);
  } else {
    key.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
}

// All that the host functions can see of a call.
Arguments host_view(const op::Prototype& prototype, Arguments arguments) {
  for (size_t i = 0; i < prototype.inputs.size(); ++i) {
    for (op::Tensor& tensor : arguments.call.inputs[i]) {
      if (tensor.dtype == ge::DT_UNDEFINED) throw Error(fmt::format("{} needs a dtype", prototype.inputs[i].name));
      if (!prototype.inputs[i].value_depend) {
        tensor.data = nullptr;
      } else if (tensor.data == nullptr && tensor.bytes() > 0) {
        throw Error(fmt::format("the tiling of {} reads the values of {}, so give them", prototype.name,
                                prototype.inputs[i].name));
      }
    }
  }
  return arguments;
}

// An array has no format, so it takes the one that is registered with its dtype, plain ND if that is among them.
// Outputs whose shape is given take their dtypes likewise.
void choose_formats(const op::Operator& op, Arguments& arguments) {
  const op::Prototype& prototype = op.prototype();
  const auto adapt = [&](size_t combination) {
    op::Call call = arguments.call;
    bool fits = true;
    for (const auto& [parameters, side] :
         {std::pair(&prototype.inputs, &call.inputs), std::pair(&prototype.outputs, &call.outputs)}) {
      for (size_t i = 0; i < side->size(); ++i) {
        for (op::Tensor& tensor : (*side)[i]) {
          const ge::DataType registered = (*parameters)[i].dtypes[combination];
          fits &= tensor.dtype == registered || tensor.dtype == ge::DT_UNDEFINED;
          tensor.format = (*parameters)[i].formats[combination];
          if (side == &call.outputs && arguments.given[i]) tensor.dtype = registered;
        }
      }
    }
    return fits ? std::optional(std::move(call)) : std::nullopt;
  };
  try {
    arguments.call = *adapt(op.combination_of(arguments.call));
  } catch (const Error&) {
    for (size_t combination = 0; combination < prototype.combinations(); ++combination) {
      if (std::optional<op::Call> call = adapt(combination)) return void(arguments.call = std::move(*call));
    }
    throw;
  }
}

}  // namespace

Caller::Caller(const fs::path& folder, const std::string& name, op::BuildOptions options, runtime::Settings settings)
    : settings_(std::move(settings)) {
  const std::lock_guard lock(shared().turn);
  const op::Layout layout = op::find_layout(folder);
  root_ = layout.root;
  flags_ = options.flags;
  options.pinned = true;
  project_ = std::make_unique<op::Project>(layout, options);
  op_ = name.empty() ? &project_->only_operator() : &project_->find(name);
  settings_.soc = &op_->soc();
  settings_.machine.cancelled = &cancelled;
}

std::optional<std::pair<fs::path, std::vector<std::string>>> Caller::copy_of_sources() const {
  if (project_->archive()->changed_files().empty()) return std::nullopt;
  const fs::path copy = project_->archive()->unpack();
  return std::pair(copy, op::moved_below(copy, flags_));
}

void Caller::cancel() { cancelled = true; }
void Caller::resume() { cancelled = false; }

void Caller::prepare_session(bool timed) const {
  std::optional<runtime::Settings>& current = shared().settings;
  if (current && current->soc == settings_.soc && current->machine == settings_.machine &&
      current->allowed == settings_.allowed && current->strict == settings_.strict &&
      current->timing.has_value() == timed) {
    return;
  }
  current = settings_;
  current->timing.reset();
  if (timed)
    current->timing = {.repeated = true, .deliver = [](const timing::Profile& profile) { shared().profile = profile; }};
  runtime::Session::configure(*current);
}

const test::Plan& Caller::plan(const Arguments& arguments) {
  op::check_call(op_->prototype(), arguments.call);
  Arguments visible = host_view(op_->prototype(), arguments);
  std::string key;
  append(key, visible.call.inputs);
  append(key, visible.call.outputs);
  append(key, visible.call.attributes);
  append(key, visible.given);
  if (key.size() > kMostKeyBytes) key.clear();
  if (const auto known = plans_.find(key);
      known != plans_.end() && !key.empty() && !known->second.failure && !known->second.by_values) {
    return known->second;
  }
  choose_formats(*op_, visible);
  const double seconds = settings_.machine.timeout_seconds;
  const auto with_values = [&] {
    Arguments all = arguments;
    choose_formats(*op_, all);
    return test::HostCall(all.call);
  };
  test::Plan plan = test::plan_call(*op_, visible.call, visible.given,
                                    seconds > 0 ? test::TimeLimit{0, seconds} : test::kHostLimit, with_values);
  if (plans_.size() == kMostPlans) plans_.clear();
  return plans_[key] = std::move(plan);
}

void Caller::launch(const op::Call& given, Called& called) {
  const op::Prototype& prototype = op_->prototype();
  op::Call& call = called.plan.call;
  Staging staging(runtime::Session::current().device());
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const bool written = std::ranges::count(prototype.outputs, prototype.inputs[i].name, &op::Parameter::name) > 0;
    for (size_t j = 0; j < call.inputs[i].size(); ++j) {
      call.inputs[i][j].data = given.inputs[i][j].data;
      if (call.inputs[i][j].data == nullptr && call.inputs[i][j].bytes() > 0)
        throw Error(fmt::format("a call needs the values of {}, and not only its shape", prototype.inputs[i].name));
      call.inputs[i][j].in_place = given.inputs[i][j].in_place;
      staging.add_input(call.inputs[i][j], written || call.inputs[i][j].in_place);
    }
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      const op::Tensor* const input = op::in_place_input(prototype, call, i, j);
      input != nullptr ? void(call.outputs[i][j].data = input->data) : staging.add_output(call.outputs[i][j]);
    }
  }
  const std::vector<std::vector<op::Tensor>> rooms = call.outputs;

  const findings::Withholding withholding;
  op_->launch(call, called.plan.tiling, {.poisoned = true});
  called.completed = aclrtSynchronizeStream(nullptr) == ACL_SUCCESS;
  called.findings = findings::take_all();
  called.output += findings::take_kernel_output();
  if (!called.completed && cancelled) throw Error("the kernel was interrupted");
  for (size_t i = 0; i < call.outputs.size() && called.completed; ++i) {
    for (size_t j = 0; j < call.outputs[i].size(); ++j) {
      called.memory.push_back(staging.hand_over(call.outputs[i][j], rooms[i][j]));
    }
  }
  std::ranges::move(findings::take_all(), std::back_inserter(called.findings));
}

Called Caller::call(Arguments arguments, Step step) {
  const std::lock_guard lock(shared().turn);
  prepare_session(step == Step::profile);
  Called called;
  called.plan = plan(arguments);
  called.output = called.plan.output;
  if (called.plan.failure) called.findings.push_back(*called.plan.failure);
  if (step == Step::plan || !called.plan.ok()) return called;

  launch(arguments.call, called);
  if (std::optional<timing::Profile> profile = std::exchange(shared().profile, std::nullopt)) {
    test::TestCase test_case;
    test_case.call = called.plan.call;
    called.launch = report::launch_of(std::move(*profile), *op_, test_case.call, test::case_label(*op_, test_case));
  }
  return called;
}

std::vector<op::FieldValue> Caller::fields(const test::Plan& plan) const {
  const std::lock_guard lock(shared().turn);
  return op_->fields(plan.call, plan.tiling);
}

std::vector<std::string> Caller::options_for(Arguments arguments) const {
  const op::Prototype& prototype = op_->prototype();
  op::check_call(prototype, arguments.call);
  arguments = host_view(prototype, std::move(arguments));
  choose_formats(*op_, arguments);
  test::TestCase test_case;
  test_case.call = arguments.call;
  test_case.given_outputs = arguments.given;
  const size_t combination = op_->combination_of(arguments.call);
  for (size_t i = 0; i < prototype.outputs.size(); ++i) {
    for (op::Tensor& tensor : test_case.call.outputs[i]) tensor.dtype = prototype.outputs[i].dtypes[combination];
  }
  for (const std::vector<op::Tensor>& tensors : arguments.call.inputs) {
    std::vector<test::InputValues>& fills = test_case.fills.emplace_back();
    for (const op::Tensor& tensor : tensors) {
      std::vector<double>& values = fills.emplace_back().values;
      if (tensor.data == nullptr) continue;
      values.resize(test::Scalars(tensor).count());
      test::Scalars(tensor).read(0, values);
    }
  }
  test::CaseOptions options;
  for (size_t i = 0; i < prototype.attributes.size(); ++i) {
    if (arguments.call.attributes[i] == prototype.attributes[i].value) continue;
    options.attributes.push_back(prototype.attributes[i].name + '=' + op::to_text(arguments.call.attributes[i]));
  }
  return test::Request(*op_, options).arguments_for(test_case);
}

}  // namespace ascsim::python
