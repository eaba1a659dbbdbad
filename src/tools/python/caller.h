// Calls an operator from a process that must live on, such as an interpreter, on that process's own arrays.
//
// Kernels run in the process, and the machine turns their faults into findings. Host functions run in a forked child,
// once for each set of shapes and attributes.
#pragma once

#include <unordered_map>

#include "sim/runtime/settings.h"
#include "tools/report/summary.h"
#include "tools/test/execute.h"

namespace ascsim::python {

struct Arguments {
  // DT_UNDEFINED leaves an output's dtype to the operator. Inputs have data, unless the call is only planned.
  op::Call call;
  std::vector<bool> given;  // For each output, whether its shape is the caller's.
};

struct Called {
  test::Plan plan;                            // If it is not ok(), nothing ran.
  bool completed = false;                     // The plan's outputs hold the results.
  std::vector<std::shared_ptr<void>> memory;  // Of each of those, in order.
  std::vector<findings::Finding> findings;
  std::string output;  // What the operator printed.
  std::optional<report::ProfiledLaunch> launch;
};

// Thread-safe: all calls of a process take turns. Its functions throw Error.
class Caller {
 public:
  enum class Step : uint8_t { plan, run, profile };

  // An empty name is the project's only operator. Later edits to its sources have no effect.
  Caller(const fs::path& folder, const std::string& name, op::BuildOptions options, runtime::Settings settings);

  const op::Operator& op() const { return *op_; }
  Called call(Arguments arguments, Step step);
  std::vector<op::FieldValue> fields(const test::Plan& plan) const;
  // The options that give a command these shapes, dtypes and attributes, and the values that the tiling depends on.
  std::vector<std::string> options_for(Arguments arguments) const;

  // For a command that is to build the sources as they were loaded: a folder that stands for the root of the file
  // system, with copies of them, and the compiler's flags for those. Nothing while the sources are unchanged.
  std::optional<std::pair<fs::path, std::vector<std::string>>> copy_of_sources() const;
  const fs::path& root() const { return root_; }

  // Ends the kernel that is running, and all later ones until resume(). Safe in a signal handler.
  static void cancel();
  static void resume();

 private:
  void prepare_session(bool timed) const;
  const test::Plan& plan(const Arguments& arguments);
  void launch(const op::Call& given, Called& called);

  std::unique_ptr<op::Project> project_;
  fs::path root_;
  std::vector<std::string> flags_;
  op::Operator* op_;
  runtime::Settings settings_;
  std::unordered_map<std::string, test::Plan> plans_;
};

}  // namespace ascsim::python
