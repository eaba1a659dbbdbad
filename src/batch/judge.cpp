#include "batch/judge.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "batch/line.h"
#include "batch/verdict.h"
#include "driver/installation.h"
#include "driver/machine_fault.h"
#include "driver/messages.h"
#include "driver/toolchain.h"
#include "operator/project/host_code.h"
#include "operator/test/summary.h"
#include "operator/test/sweep.h"

namespace ascsim::batch {
namespace {

using Cause = jobs::Ending::Cause;
using namespace verdict;

constexpr size_t kMostFindings = 20, kLongestMessage = 1000, kLongestOutput = 8192;

bool mentions(std::string_view text, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) { return text.find(sign) != std::string_view::npos; });
}

// A request too vast to be granted never shows in the keeper's count.
bool ran_out_of_memory(std::string_view text) {
  return mentions(text,
                  {"std::bad_alloc", "out of memory", "bytes of device memory", "memory exhausted", "MemoryError"});
}

// A test's messages name its --timeout.
std::string with_our_option(std::string text) {
  const size_t at = text.find(" --timeout");
  return at == std::string::npos ? text : text.insert(at + 3, "case-");
}

// Lines from debug information are relative to the current folder, and results are read elsewhere.
std::string absolute(const std::string& file) {
  return file.empty() ? file : std::filesystem::absolute(file).lexically_normal().string();
}

std::string at_place(const std::string& file, int line, const std::string& text) {
  return file.empty() ? text : fmt::format("{}:{}: {}", absolute(file), line, text);
}

Json blank_result() {
  return {{"verdict", kUnjudged},    {"built", false}, {"correct", false},
          {"predicted_us", nullptr}, {"message", ""},  {"findings", Json::array()}};
}

void conclude(Json& result, const char* verdict, const std::string& message) {
  result["verdict"] = verdict;
  result["message"] = message.substr(0, kLongestMessage);
}

// Of a case that failed. An error finding is the likely cause of a wrong result, so it comes first.
struct Fault {
  int rank;
  const char* verdict;
  const report::Finding* finding;
};

Fault fault_of(const op::Outcome& outcome) {
  const std::optional<report::Finding>& of_host = outcome.plan.failure;
  const bool threw = of_host && of_host->message.starts_with("the host function threw");
  if (const report::Finding* const crash = threw ? &*of_host : op::first_error(outcome.results, isa::Rule::crash)) {
    std::string text = crash->message;
    for (const report::Note& note : crash->notes) text += note.message;
    return {0, ran_out_of_memory(text) ? kOutOfMemory : kCrash, crash};
  }
  if (const report::Finding* const timeout = op::first_error(outcome.results, isa::Rule::timeout))
    return {1, kTimeout, timeout};
  if (const report::Finding* const error = op::first_error(outcome.results)) return {2, kErrorFinding, error};
  return {3, kWrongResult, nullptr};
}

// In the contained process. It posts how far it has come, and last the result.
class Examination {
 public:
  Examination(const Candidate& candidate, const jobs::Inside& inside) : candidate_(candidate), inside_(inside) {}

  void run() {
    try {
      if (build()) test();
    } catch (const op::BuildError& failure) {
      fail_build(failure.what());
    } catch (const driver::MachineFault& fault) {
      conclude(result_, kUnjudged, fault.what());
    } catch (const std::exception& error) {
      const std::string message = with_our_option(error.what());
      conclude(result_,
               ran_out_of_memory(message)                 ? kOutOfMemory
               : mentions(message, {"was still running"}) ? kTimeout
                                                          : kUnjudged,
               message);
    }
    inside_.post(dump(result_));
  }

 private:
  // A failure that is not the candidate's, such as a missing compiler, passes through.
  bool build() {
    const tune::ProjectOptions& options = candidate_.project;
    if (!std::filesystem::is_directory(options.folder))
      throw op::Error(fmt::format("{} is not a folder", options.folder.string()));
    try {
      const op::Layout layout = op::find_layout(options.folder);
      op::precompile_headers(layout, options.build);
      inside_.start_limits();
      if (!options.cases.reference.empty()) start_reference();
      project_.emplace(layout, options.build);
    } catch (const op::Error& error) {
      fail_build(error.what());
    }
    return project_.has_value();
  }

  // If Python is missing, the first case says so.
  void start_reference() {
    try {
      references_.start();
    } catch (const op::Error&) {
      return;
    }
  }

  void fail_build(const std::string& output) {
    const std::vector<driver::Message> errors = driver::errors_in(output);
    conclude(result_, errors.empty() && ran_out_of_memory(output) ? kOutOfMemory : kBuildFailure,
             errors.empty() ? output.substr(0, output.find('\n'))
                            : at_place(errors[0].file, errors[0].line, errors[0].text));
    result_["built"] = false;
    result_["output"] = output.substr(0, kLongestOutput);
    try {
      if (errors.empty() || driver::is_ours(errors[0].file)) driver::prove_toolchain();
    } catch (const std::runtime_error& fault) {
      conclude(result_, kUnjudged, fault.what());
    }
  }

  void post_stage(const std::string& stage, bool built = true) {
    result_["built"] = built;
    inside_.post(dump(Json{{"stage", stage}, {"built", built}}));
  }

  void test() {
    result_["soc"] = project_->soc().name;
    post_stage("while its tiling ran or its kernel was built", false);
    op::TestOptions options = {candidate_.project.cases,
                               candidate_.project.op,
                               candidate_.case_file,
                               {},
                               candidate_.project.timeout_seconds,
                               true};
    const auto progress = [&](const op::Operator& op, const op::TestCase& next, size_t /*done*/, size_t /*total*/) {
      post_stage("in the case " + op::case_label(op, next));
    };
    for (size_t pattern = 0; pattern < std::max<size_t>(candidate_.shapes.size(), 1); ++pattern) {
      if (!candidate_.shapes.empty()) options.cases.shapes = candidate_.shapes[pattern];
      op::TestReport report = op::test_project(*project_, references_, options, progress);
      if (!gap_ && !report.no_verdict().empty())
        gap_ = report.gaps.empty() ? op::Gap{report.no_verdict(), false, ""} : report.gaps[0];
      patterns_.push_back(std::move(report.cases));
      const auto hung = [](const op::CaseResult& result) {
        return op::first_error(result.outcome.results, isa::Rule::timeout) != nullptr;
      };
      if (std::ranges::any_of(patterns_.back(), hung)) break;
    }
    std::vector<const op::CaseResult*> cases;
    for (const std::vector<op::CaseResult>& results : patterns_) {
      for (const op::CaseResult& result : results) cases.push_back(&result);
    }
    // "built" is about the kernel too, even if the host code never let it run.
    if (std::ranges::none_of(cases, [](const op::CaseResult* result) {
          return result->outcome.plan.ok() && result->outcome.verdict != op::Verdict::not_run;
        })) {
      op::Operator& op = operator_of(*cases.at(0));
      op.build({op.any_variant()});
      result_["built"] = true;
    }
    decide(cases);
    list_findings(cases);
    if (result_["verdict"] == kPass) predict();
  }

  op::Operator& operator_of(const op::CaseResult& result) const { return project_->find(result.op->prototype().name); }

  void decide(const std::vector<const op::CaseResult*>& cases) {
    std::map<op::Verdict, std::vector<const op::CaseResult*>> having;
    bool right = true, compared = false;
    for (const op::CaseResult* result : cases) {
      const op::Outcome& outcome = result->outcome;
      having[outcome.verdict].push_back(result);
      right &= outcome.verdict != op::Verdict::fail || outcome.matched;
      compared |= outcome.matched && !result->test_case.reference.text.empty();
    }
    const auto &passed = having[op::Verdict::pass], &failed = having[op::Verdict::fail];
    result_["correct"] = !right || (gap_ && failed.empty()) ? Json(false) : compared ? Json(true) : Json();
    result_["cases"] = {{"passed", passed.size()},
                        {"failed", failed.size()},
                        {"skipped", cases.size() - passed.size() - failed.size()}};
    if (!failed.empty()) {
      blame(*std::ranges::min(failed, {}, [](const op::CaseResult* result) {
        return std::pair(fault_of(result->outcome).rank, op::elements_of(result->test_case.call));
      }));
    } else if (gap_) {
      conclude(result_, gap_->refused ? kRefused : kUnjudged, gap_->message);
      if (!gap_->example.empty()) result_["case"] = gap_->example;
    } else {
      result_["verdict"] = kPass;
    }
  }

  void blame(const op::CaseResult& result) {
    const auto [rank, verdict, finding] = fault_of(result.outcome);
    conclude(result_, verdict,
             finding == nullptr ? result.outcome.message
                                : at_place(finding->location.file, finding->location.line,
                                           fmt::format("{} [{}]", finding->message, isa::name_of(finding->rule))));
    result_["case"] = op::case_label(*result.op, result.test_case);
    if (!result.outcome.output.empty()) result_["output"] = result.outcome.output.substr(0, kLongestOutput);
  }

  void list_findings(const std::vector<const op::CaseResult*>& cases) {
    report::Results all;
    for (const op::CaseResult* result : cases)
      all.merge(
          {.findings = result->outcome.results.findings, .launches = {}, .cases = {}, .baseline = {}, .best = {}});
    std::ranges::stable_sort(all.findings, std::greater(), &report::Finding::severity);
    all.findings.resize(std::min(all.findings.size(), kMostFindings));
    for (report::Finding& finding : all.findings) {
      finding.location.file = absolute(finding.location.file);
      for (report::Note& note : finding.notes) note.location.file = absolute(note.location.file);
      finding.message.resize(std::min(finding.message.size(), kLongestMessage));
      for (report::Note& note : finding.notes) note.message = with_our_option(note.message.substr(0, kLongestMessage));
    }
    result_["findings"] = report::to_document(all)["findings"];
  }

  // For the largest case of each pattern, operator and dtype.
  void predict() {
    Json predictions = Json::array();
    double total = 0;
    for (const std::vector<op::CaseResult>& results : patterns_) {
      std::map<std::string, const op::CaseResult*> largest;
      for (const op::CaseResult& result : results) {
        if (!result.outcome.matched || result.outcome.plan.tiling.blocks == 0) continue;
        const op::Call& call = result.test_case.call;
        const op::CaseResult*& known =
            largest[result.op->prototype().name + ' ' + op::dtype_label(result.op->prototype(), call)];
        if (known == nullptr || op::elements_of(call) > op::elements_of(known->test_case.call)) known = &result;
      }
      for (const auto& [kind, result] : largest) {
        const std::optional<double> time = time_of(*result);
        if (!time) return;
        predictions.push_back({{"case", op::case_label(*result->op, result->test_case)}, {"predicted_us", *time}});
        total += *time;
      }
    }
    if (!predictions.empty()) result_["predicted_us"] = total;
    result_["predictions"] = std::move(predictions);
  }

  std::optional<double> time_of(const op::CaseResult& result) {
    post_stage("in the prediction for " + op::case_label(*result.op, result.test_case));
    op::TestCase test_case = result.test_case;
    test_case.reference = {};
    const tune::Predictions predictions;
    // The model's own work counts against the candidate's limit alone.
    op::Runner runner(operator_of(result), references_, candidate_.limits.seconds);
    tune::Trial trial;
    const op::Outcome outcome = runner.run(test_case, result.outcome.plan);
    if (!predictions.conclude(outcome.results.findings, false, trial)) return std::nullopt;
    return trial.total_us();
  }

  const Candidate& candidate_;
  const jobs::Inside& inside_;
  op::ReferenceServer references_;
  std::optional<op::Project> project_;
  std::vector<std::vector<op::CaseResult>> patterns_;
  std::optional<op::Gap> gap_;  // The first reason why it cannot pass, if nothing fails.
  Json result_ = blank_result();
};

void export_settings(const Candidate& candidate, bool alone) {
  setenv("ASCSIM_CHECK", candidate.checks ? "1" : "0", 1);
  setenv("ASCSIM_ALLOW", fmt::to_string(fmt::join(candidate.allowed, ",")).c_str(), 1);
  setenv("ASCSIM_SEED", std::to_string(candidate.project.cases.seed).c_str(), 1);
  if (alone) return;
  for (const char* const name : {"ASCSIM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) setenv(name, "1", 0);
}

// Of a process that did not live to give a result. `last` is its last post.
Json result_of(const jobs::Ending& ending, const jobs::Limits& limits, const Json& last) {
  Json result = blank_result();
  if (last.contains("built")) result["built"] = last["built"];
  const std::string stage =
      last.contains("stage") ? last["stage"].get<std::string>() : "while its host code was built and loaded";
  const int signal = WIFSIGNALED(ending.status) ? WTERMSIG(ending.status) : 0;
  if (ending.cause == Cause::time) {
    conclude(result, kTimeout, fmt::format("it was stopped after {:g} s, {}", limits.seconds, stage));
  } else if (ending.cause == Cause::memory) {
    conclude(result, kOutOfMemory, fmt::format("it took more than {} MiB, {}", limits.memory_bytes >> 20, stage));
  } else if (ending.cause == Cause::processes) {
    conclude(result, kCrash, fmt::format("it started more than {} processes, {}", jobs::kMostProcesses, stage));
  } else if (signal == 0) {
    conclude(result, kCrash, fmt::format("it called exit({}), {}", WEXITSTATUS(ending.status), stage));
  } else if (driver::is_from_outside(signal)) {
    conclude(result, kUnjudged, fmt::format("its process was ended from outside ({}), {}", strsignal(signal), stage));
  } else {
    conclude(result, ran_out_of_memory(ending.output) ? kOutOfMemory : kCrash,
             fmt::format("its process died ({}), {}", strsignal(signal), stage));
  }
  if (!ending.output.empty()) result["output"] = ending.output;
  return result;
}

// Withdraws the verdict on a build or a process that broke down, if its last words blame the machine.
void acquit(Json& result) {
  const std::string verdict = result["verdict"];
  if (verdict != kBuildFailure && verdict != kCrash && verdict != kOutOfMemory) return;
  // Where there is a finding, the output is what the candidate printed.
  std::string words =
      result.value("message", "") + '\n' + (result["findings"].empty() ? result.value("output", "") : "");
  for (const Json& finding : result["findings"]) {
    if (finding["rule"] != isa::name_of(isa::Rule::crash)) continue;
    for (const Json& note : finding["notes"]) words += '\n' + note.value("message", "");
  }
  const std::string fault = driver::machine_fault_in(words);
  if (fault.empty()) return;
  conclude(result, kUnjudged, "this machine failed: " + fault);
  result["findings"] = Json::array();
}

}  // namespace

std::string judge(const Candidate& candidate, bool alone) {
  jobs::Ending ending;
  try {
    ending = jobs::contain(candidate.limits, [&](const jobs::Inside& inside) {
      export_settings(candidate, alone);
      Examination(candidate, inside).run();
    });
  } catch (const std::exception& error) {
    return unjudged(error.what());
  }
  const Json last = ending.posts.empty() ? Json() : Json::parse(ending.posts.back(), nullptr, false);
  Json result = last.contains("verdict") ? last : result_of(ending, candidate.limits, last);
  acquit(result);
  result["seconds"] = std::round(ending.seconds * 100) / 100;
  return dump(result);
}

std::string unjudged(std::string_view reason) {
  Json result = blank_result();
  conclude(result, kUnjudged, std::string(reason));
  return dump(result);
}

}  // namespace ascsim::batch
