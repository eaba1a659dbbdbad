// What is tuned: an operator project at some shapes, or a program.
#pragma once

#include <functional>
#include <memory>

#include "compiler/build.h"
#include "sim/findings/results.h"
#include "tools/jobs/bundle.h"
#include "tools/test/request.h"
#include "tools/tune/overlay.h"

namespace ascsim::tune {

// What the unchanged target shows of itself.
struct Survey {
  Files files;
  std::vector<std::string> flags;  // The compiler's, with the user's last.
  std::vector<std::string> cases;  // Labels.
  const soc::Soc* soc = nullptr;
  std::string blocks;  // Empty unless every launch has as many.
  Values fields;       // The scalar ones. Likewise.
  std::string judge;   // What a candidate's output is compared with: "the reference".
  std::string inputs;  // Changes when a result may, for a reason that is not in the above.
  Trial baseline;
  std::vector<findings::Finding> findings;
  bool can_judge = true;  // False if the baseline was to give the right output, and failed.
};

class Target {
 public:
  virtual ~Target() = default;

  // Builds and runs it as it is. Call it first. It leaves this process without threads, and so able to fork.
  virtual Survey survey() = 0;
  // From now on, run() uses these sources and further flags. Throws Error if they do not build.
  virtual void rebuild(const Overlay& overlay, const std::vector<std::string>& flags) = 0;
  // Applies the changes that need no build. The user's code runs in child processes.
  virtual Trial run(const Changes& changes) = 0;
  // Whether the rebuilt host code gives the field another value than the baseline's does.
  virtual bool has_moved(const std::string& /*field*/) const { return false; }

  // Finds the further cases that the unchanged target gets right, and counts them. It leaves no thread, as survey().
  virtual size_t find_other_shapes(const std::function<void()>& /*between_cases*/) { return 0; }
  // As run(), for these of them. It stops at the first that is wrong, and predicts no time.
  virtual Trial run_other_shapes(const Changes& /*changes*/, const std::vector<size_t>& /*cases*/) { return {}; }

  // Its options, for another machine, and the files that it needs there. Throws Error if it cannot move.
  virtual nlohmann::json pack(jobs::Bundle& files) const = 0;
};

struct ProjectOptions {
  fs::path folder;
  std::string op;
  op::BuildOptions build;
  test::CaseOptions cases;  // A shape for tensors that have one already starts another case.
  double timeout_seconds = 0;
};

struct ProgramOptions {
  std::vector<std::string> sources;    // Also objects and libraries.
  std::vector<std::string> arguments;  // Without sources, the program comes first.
  compiler::CompileOptions compile;
  compiler::LinkOptions link;
  bool self_checking = false;  // Its exit status alone says whether it is right.
  std::string dtype;           // Of what it copies to the host. Empty: bytes, which must be equal.
  test::Tolerance tolerance;
  double timeout_seconds = 0;
};

// Both throw std::exception on a wrong call.
std::unique_ptr<Target> project_target(ProjectOptions options);
std::unique_ptr<Target> program_target(ProgramOptions options);

// The rest is for their implementations.

// The sources, and the user's headers that they include.
Files files_of(const std::vector<fs::path>& sources, const std::vector<fs::path>& include_folders,
               const std::vector<std::string>& flags);
// How long a candidate may run. One that is far slower than the baseline to emulate will not be the winner.
double patience(double timeout_seconds, double baseline_seconds);
double seconds_now();
std::string digest_of(const void* data, size_t bytes);

// The times of the launches of processes that have its variables.
class Predictions {
 public:
  // An operator is timed as `repeated`, and a program's launches as they happen.
  process::Environment variables(bool repeated = true) const;
  const fs::path& folder() const { return folder_.path(); }
  // Adds their sum as the trial's next case, or rejects it: for an error finding, or if nothing ran. False if so.
  // Buffers that reach into the toolkit's part of a memory only get a warning, and are rejected if `strict`.
  bool conclude(const std::vector<findings::Finding>& findings, bool strict, Trial& trial) const;

 private:
  TemporaryFolder folder_;
};

// Whether candidates must stay out of the toolkit's memory: yes, unless the baseline does not, or the user allows it.
bool demands_strict_fit(const std::vector<findings::Finding>& of_baseline);
Trial rejected_for(const findings::Finding& finding);
// `what` names the tensor.
Trial rejected_for(const test::Mismatch& mismatch, std::string_view what);

}  // namespace ascsim::tune
