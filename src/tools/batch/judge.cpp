#include "tools/batch/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "project/host_code.h"
#include "tools/batch/bundles.h"
#include "tools/batch/line.h"
#include "tools/batch/verdict.h"
#include "tools/test/summary.h"
#include "tools/test/sweep.h"

namespace ascsim::batch {
namespace {

using Cause = process::Ending::Cause;
using namespace verdict;

Fault fault_of(const test::CaseOutcome& outcome) {
  const std::optional<findings::Finding>& of_host = outcome.plan.failure;
  return of_host && of_host->message.starts_with("the host function threw") ? crash_of(*of_host)
                                                                            : fault_in(outcome.results);
}

// In the contained process. It posts how far it has come, and last the result.
class Examination {
 public:
  Examination(const Candidate& candidate, const process::Inside& inside) : candidate_(candidate), inside_(inside) {}

  void run() {
    try {
      if (build()) test();
    } catch (const BuildError& failure) {
      fail_build(result_, failure.what());
    } catch (const MachineFault& fault) {
      conclude(result_, kUnjudged, fault.what());
    } catch (const std::exception& error) {
      const std::string message = with_our_option(error.what());
      conclude(result_,
               ran_out_of_memory(message)                     ? kOutOfMemory
               : contains_any(message, {"was still running"}) ? kTimeout
                                                              : kUnjudged,
               message);
    }
    inside_.post(dump(result_));
  }

 private:
  // A failure that is not the candidate's, such as a missing compiler, passes through.
  bool build() {
    const tune::ProjectOptions& options = candidate_.project;
    if (!fs::is_directory(options.folder)) throw Error(fmt::format("{} is not a folder", options.folder.string()));
    try {
      const op::Layout layout = op::find_layout(options.folder);
      op::precompile_headers(layout, options.build);
      inside_.start_limits();
      if (!options.cases.reference.empty()) start_reference();
      project_.emplace(layout, options.build);
    } catch (const Error& error) {
      fail_build(result_, error.what());
    }
    return project_.has_value();
  }

  // If Python is missing, the first case says so.
  void start_reference() {
    try {
      references_.start();
    } catch (const Error&) {
      return;
    }
  }

  void post_stage(const std::string& stage, bool built = true) {
    result_["built"] = built;
    inside_.post(dump(Json{{"stage", stage}, {"built", built}}));
  }

  void test() {
    result_["soc"] = project_->soc().name;
    post_stage("while its tiling ran or its kernel was built", false);
    test::TestOptions options = {candidate_.project.cases,
                                 candidate_.project.op,
                                 candidate_.case_file,
                                 {},
                                 candidate_.project.timeout_seconds,
                                 true};
    const auto progress = [&](const op::Operator& op, const test::TestCase& next, size_t /*done*/, size_t /*total*/) {
      post_stage("in the case " + test::case_label(op, next));
    };
    for (size_t pattern = 0; pattern < std::max<size_t>(candidate_.shapes.size(), 1); ++pattern) {
      if (!candidate_.shapes.empty()) options.cases.shapes = candidate_.shapes[pattern];
      test::TestReport report = test::test_project(*project_, references_, options, progress);
      if (!gap_ && !report.no_verdict().empty())
        gap_ = report.gaps.empty() ? test::Gap{report.no_verdict(), false, ""} : report.gaps[0];
      patterns_.push_back(std::move(report.cases));
      const auto hung = [](const test::CaseResult& result) {
        return test::first_error(result.outcome.results, isa::Rule::timeout) != nullptr;
      };
      if (std::ranges::any_of(patterns_.back(), hung)) break;
    }
    std::vector<const test::CaseResult*> cases;
    for (const std::vector<test::CaseResult>& results : patterns_) {
      for (const test::CaseResult& result : results) cases.push_back(&result);
    }
    // "built" is about the kernel too, even if the host code never let it run.
    if (std::ranges::none_of(cases, [](const test::CaseResult* result) {
          return result->outcome.plan.ok() && result->outcome.verdict != test::Verdict::not_run;
        })) {
      op::Operator& op = operator_of(*cases.at(0));
      op.build({op.any_variant()});
      result_["built"] = true;
    }
    decide(cases);
    list_findings(cases);
    if (result_["verdict"] == kPass) predict();
  }

  op::Operator& operator_of(const test::CaseResult& result) const {
    return project_->find(result.op->prototype().name);
  }

  void decide(const std::vector<const test::CaseResult*>& cases) {
    std::map<test::Verdict, std::vector<const test::CaseResult*>> having;
    bool right = true, compared = false;
    for (const test::CaseResult* result : cases) {
      const test::CaseOutcome& outcome = result->outcome;
      having[outcome.verdict].push_back(result);
      right &= outcome.verdict != test::Verdict::fail || outcome.matched;
      compared |= outcome.matched && !result->test_case.reference.text.empty();
    }
    const auto &passed = having[test::Verdict::pass], &failed = having[test::Verdict::fail];
    result_["correct"] = !right || (gap_ && failed.empty()) ? Json(false) : compared ? Json(true) : Json();
    result_["cases"] = {{"passed", passed.size()},
                        {"failed", failed.size()},
                        {"skipped", cases.size() - passed.size() - failed.size()}};
    if (!failed.empty()) {
      blame(*std::ranges::min(failed, {}, [](const test::CaseResult* result) {
        return std::pair(fault_of(result->outcome).rank, test::elements_of(result->test_case.call));
      }));
    } else if (gap_) {
      conclude(result_, gap_->refused ? kRefused : kUnjudged, gap_->message);
      if (!gap_->example.empty()) result_["case"] = gap_->example;
    } else {
      result_["verdict"] = kPass;
    }
  }

  void blame(const test::CaseResult& result) {
    const auto [rank, verdict, finding] = fault_of(result.outcome);
    conclude(result_, verdict, finding == nullptr ? result.outcome.message : headline(*finding));
    result_["case"] = test::case_label(*result.op, result.test_case);
    if (!result.outcome.output.empty()) result_["output"] = result.outcome.output.substr(0, kLongestOutput);
  }

  void list_findings(const std::vector<const test::CaseResult*>& cases) {
    findings::Results all;
    for (const test::CaseResult* result : cases)
      all.merge(
          {.findings = result->outcome.results.findings, .launches = {}, .cases = {}, .baseline = {}, .best = {}});
    result_["findings"] = listed(std::move(all.findings));
  }

  // For the largest case of each pattern, operator and dtype.
  void predict() {
    Json predictions = Json::array();
    double total = 0, total_first = 0;
    for (const std::vector<test::CaseResult>& results : patterns_) {
      std::map<std::string, const test::CaseResult*> largest;
      for (const test::CaseResult& result : results) {
        if (!result.outcome.matched || result.outcome.plan.tiling.blocks == 0) continue;
        const op::Call& call = result.test_case.call;
        const test::CaseResult*& known =
            largest[result.op->prototype().name + ' ' + test::dtype_label(result.op->prototype(), call)];
        if (known == nullptr || test::elements_of(call) > test::elements_of(known->test_case.call)) known = &result;
      }
      for (const auto& [kind, result] : largest) {
        std::optional<Json> prediction = prediction_for(*result);
        if (!prediction) return;
        total += prediction->at("predicted_us").get<double>();
        total_first += prediction->at("first_us").get<double>();
        predictions.push_back(std::move(*prediction));
      }
    }
    if (!predictions.empty()) {
      result_["predicted_us"] = total;
      result_["first_us"] = total_first;
    }
    result_["predictions"] = std::move(predictions);
  }

  std::optional<Json> prediction_for(const test::CaseResult& result) {
    const std::string label = test::case_label(*result.op, result.test_case);
    post_stage("in the prediction for " + label);
    test::TestCase test_case = result.test_case;
    test_case.reference = {};
    const tune::Predictions predictions;
    // The model's own work counts against the candidate's limit alone.
    test::Runner runner(operator_of(result), references_, candidate_.limits.seconds);
    runner.variables = predictions.variables();
    tune::Trial trial;
    const test::CaseOutcome outcome = runner.run(test_case, result.outcome.plan);
    if (!predictions.conclude(outcome.results.findings, false, trial)) return std::nullopt;
    double first_us = 0;
    for (const findings::LaunchResult& launch : outcome.results.launches) first_us += launch.first_us.value_or(0);
    return Json{{"case", label}, {"predicted_us", trial.total_us()}, {"first_us", first_us}};
  }

  const Candidate& candidate_;
  const process::Inside& inside_;
  test::ReferenceServer references_;
  std::optional<op::Project> project_;
  std::vector<std::vector<test::CaseResult>> patterns_;
  std::optional<test::Gap> gap_;  // The first reason why it cannot pass, if nothing fails.
  Json result_ = blank_result();
};

process::Environment settings_of(const Candidate& candidate, bool alone) {
  process::Environment variables = {{"ASCSIM_CHECK", candidate.checks ? "1" : "0"},
                                    {"ASCSIM_ALLOW", fmt::to_string(fmt::join(candidate.allowed, ","))},
                                    {"ASCSIM_STRICT", candidate.strict ? "1" : "0"},
                                    {"ASCSIM_SEED", std::to_string(candidate.project.cases.seed)}};
  for (const char* const name : {"ASCSIM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    if (!alone && process::variable(name).empty()) variables[name] = "1";
  }
  return variables;
}

// Of a process that did not live to give a result. `last` is its last post.
Json result_of(const process::Ending& ending, const process::Limits& limits, const Json& last) {
  Json result = blank_result();
  if (last.contains("built")) result["built"] = last["built"];
  const std::string stage =
      last.contains("stage") ? last["stage"].get<std::string>() : "while its host code was built and loaded";
  const int signal = ending.status.signal;
  if (ending.cause == Cause::time) {
    conclude(result, kTimeout, fmt::format("it was stopped after {:g} s, {}", limits.seconds, stage));
  } else if (ending.cause == Cause::memory) {
    conclude(result, kOutOfMemory, fmt::format("it took more than {} MiB, {}", limits.memory_bytes >> 20, stage));
  } else if (ending.cause == Cause::processes) {
    conclude(result, kCrash, fmt::format("it started more than {} processes, {}", process::kMostProcesses, stage));
  } else if (signal == 0) {
    conclude(result, kCrash, fmt::format("it called exit({}), {}", ending.status.code, stage));
  } else if (is_from_outside(signal)) {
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
  const std::string fault = machine_fault_in(words);
  if (fault.empty()) return;
  conclude(result, kUnjudged, "this machine failed: " + fault);
  result["findings"] = Json::array();
}

}  // namespace

std::string judge(const Candidate& candidate, bool alone) {
  process::Ending ending;
  try {
    ending = process::contain(candidate.limits, settings_of(candidate, alone), [&](const process::Inside& inside) {
      candidate.is_bundle() ? examine_bundle(candidate, inside) : Examination(candidate, inside).run();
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
