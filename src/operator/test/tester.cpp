#include "operator/test/tester.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "operator/json/json_file.h"
#include "operator/test/case_file.h"
#include "operator/test/sweep.h"

namespace ascsim::op {
namespace {

constexpr size_t kMostFailuresShrunk = 6;
#ifdef __SANITIZE_THREAD__
constexpr double kShrinkSeconds = 100;  // It makes every run that much slower.
#else
constexpr double kShrinkSeconds = 5;  // For each.
#endif
constexpr size_t kMostKernelTimeouts = 3;
// It is waited for only once, and a host function that hoards memory should have the time to run out of it.
constexpr TimeLimit kBriefHostLimit = {10, 30};

// A failure's first error, or its wrong result if it has none. Cases with the same cause are reported once.
std::string cause_of(const Outcome& outcome) {
  for (const report::Finding& finding : outcome.results.findings) {
    if (finding.severity != report::Severity::error) continue;
    return fmt::format("{} {}:{}", isa::name_of(finding.rule), finding.location.file, finding.location.line);
  }
  return outcome.mismatch ? "mismatch" : outcome.message.substr(0, outcome.message.find_first_of("0123456789"));
}

bool timed_out(const Outcome& outcome) {
  return std::ranges::count(outcome.results.findings, isa::Rule::timeout, &report::Finding::rule) > 0;
}

bool kernel_timed_out(const Outcome& outcome) { return outcome.plan.ok() && timed_out(outcome); }

// The test of one operator.
class OperatorTest {
 public:
  OperatorTest(Operator& op, ReferenceServer& references, const TestOptions& options, const Progress& progress,
               TestReport& report)
      : op_(op),
        request_(op, options.cases),
        runner_(op, references, options.timeout_seconds, options.brief ? kBriefHostLimit : kHostLimit),
        brief_(options.brief),
        progress_(progress),
        report_(report) {}

  void run_sweep() {
    family_ = choose_family();
    if (!results_.empty()) return;  // A guess has hung.
    for (const size_t combination : request_.combinations()) {
      for (Point& point : sweep(request_, family_, combination)) {
        add(request_.make(point));
        points_.push_back(std::move(point));
      }
    }
    note_guesses();
    run_all();
    if (brief_) return;
    refuse_if_nothing_ran();
    if (std::ranges::any_of(results_,
                            [](const CaseResult& result) { return result.outcome.verdict == Verdict::fail; })) {
      note_constant_tiling();
      note_what_passes();
    }
  }

  void run_cases(std::vector<TestCase> cases) {
    for (TestCase& test_case : cases) {
      request_.apply_to(test_case);
      add(std::move(test_case));
    }
    run_all();
  }

  void finish(bool name_operator) {
    std::map<std::string, std::vector<size_t>> by_cause;
    std::vector<std::string> causes;
    for (size_t i = 0; i < results_.size(); ++i) {
      if (results_[i].outcome.verdict != Verdict::fail) continue;
      const std::string cause = cause_of(results_[i].outcome);
      if (!by_cause.contains(cause)) causes.push_back(cause);
      by_cause[cause].push_back(i);
    }
    const auto name_case = [&](CaseResult& result) {
      const TestCase& test_case = result.test_case;
      result.arguments = test_case.name.empty() ? request_.arguments_for(test_case)
                                                : std::vector<std::string>{"--case", test_case.name};
      if (name_operator) result.arguments.insert(result.arguments.begin(), {"--op", op_.prototype().name});
    };
    for (size_t i = 0; i < causes.size(); ++i) {
      const std::vector<size_t>& members = by_cause[causes[i]];
      const size_t least =
          std::ranges::min(members, {}, [&](size_t k) { return elements_of(results_[k].test_case.call); });
      Failure& failure = report_.failures.emplace_back(
          Failure{i < kMostFailuresShrunk && !brief_ ? shrunk(least) : results_[least], members.size(), {}});
      Outcome& outcome = failure.smallest.outcome;
      if (!brief_) runner_.trace(failure.smallest.test_case, outcome);
      if (!brief_ && outcome.plan.ok()) failure.tiling = op_.fields(outcome.plan.call, outcome.plan.tiling);
      name_case(failure.smallest);
    }
    for (CaseResult& result : results_) name_case(report_.cases.emplace_back(std::move(result)));
  }

 private:
  void add(TestCase test_case) { results_.push_back({&op_, std::move(test_case), {}, {}}); }

  // The first guess that passes. A reference that accepts a guess has the last word, so that a kernel's mistake can
  // never pass as another pattern.
  Guess choose_family() {
    const std::vector<Guess> guesses = guesses_for(request_);
    if (guesses.size() == 1) return guesses[0];
    const auto probe = [&](const Guess& guess, size_t combination) {
      return request_.make({guess.pattern, guess.sizes, combination});
    };
    std::vector<Plan> plans;
    for (const size_t combination : request_.combinations())
      plans.push_back(runner_.plan(probe(guesses[0], combination)));
    runner_.build(plans);

    const Guess* failing = nullptr;
    for (const Guess& guess : guesses) {
      const TestCase test_case = probe(guess, request_.combinations()[0]);
      progress_(op_, test_case, 0, 0);
      const Outcome outcome = &guess == guesses.data() ? runner_.run(test_case, plans[0]) : runner_.run(test_case);
      if (brief_ && timed_out(outcome)) {
        results_.push_back({&op_, test_case, outcome, {}});
        return guess;
      }
      if (outcome.verdict == Verdict::pass && failing != nullptr && request_.has_reference()) {
        report_.notes.push_back(fmt::format(
            "a case with {} passes: if the operator takes only such shapes, give these options", guess.pattern.text()));
        break;
      }
      if (outcome.verdict == Verdict::pass) return guess;
      if (outcome.verdict == Verdict::fail && failing == nullptr) failing = &guess;
      if (kernel_timed_out(outcome)) break;
    }
    return failing != nullptr ? *failing : guesses[0];
  }

  void note_guesses() {
    if (!request_.pattern() && !(family_.any_rank && family_.pattern.absent.empty())) {
      report_.notes.push_back(fmt::format("{} seems to take {}", op_.prototype().name, family_.pattern.text()));
    }
    const std::vector<std::string> unknowns = request_.unknowns();
    const std::vector<std::string> arguments = request_.arguments_for(results_.at(0).test_case);
    std::vector<std::string> guessed;
    for (size_t i = 0; i < arguments.size(); i += 2) {
      const std::string name = arguments[i + 1].substr(0, arguments[i + 1].find('='));
      if ((arguments[i] == "--attr" || arguments[i] == "--value") && std::ranges::count(unknowns, name) > 0) {
        guessed.push_back(arguments[i] + ' ' + arguments[i + 1]);
      }
    }
    if (!guessed.empty())
      report_.notes.push_back(fmt::format("with no default to go by, the cases take {}", fmt::join(guessed, " ")));
  }

  void run_all() {
    std::vector<Plan> plans;
    plans.reserve(results_.size());
    for (const CaseResult& result : results_) {
      const Plan& plan = plans.emplace_back(runner_.plan(result.test_case));
      if (brief_ && plan.failure && plan.failure->rule == isa::Rule::timeout) break;
    }
    runner_.build(plans);
    size_t timeouts = 0;
    for (size_t i = 0; i < plans.size(); ++i) {
      Outcome& outcome = results_[i].outcome;
      if (timeouts == kMostKernelTimeouts) {
        outcome.message = fmt::format("the kernel had timed out {} times", timeouts);
        continue;
      }
      const TestCase& test_case = results_[i].test_case;
      progress_(op_, test_case, i, results_.size());
      outcome = runner_.run(test_case, plans[i]);
      timeouts += kernel_timed_out(outcome);
      if (brief_ && timed_out(outcome)) return;
      if (brief_ && outcome.verdict == Verdict::wrong_reference) outcome.verdict = Verdict::fail;
      const bool from_file = !test_case.name.empty();
      if (outcome.verdict == Verdict::wrong_reference || (outcome.verdict == Verdict::no_reference && from_file)) {
        throw Error(fmt::format("for {}, {}{}", label(test_case), outcome.message,
                                from_file ? ""
                                          : "\nIf the reference is right, give the shapes that the operator takes with "
                                            "--shape; an output may be named too"));
      }
      if (outcome.verdict == Verdict::refused && from_file) outcome.verdict = Verdict::fail;
    }
  }

  std::string label(const TestCase& test_case) const {
    return test_case.name.empty() ? "the shape " + shape_label(op_.prototype(), test_case.call) : test_case.name;
  }

  void refuse_if_nothing_ran() const {
    const CaseResult* example = &results_[results_.size() / 2];
    for (const CaseResult& result : results_) {
      if (result.outcome.verdict == Verdict::pass || result.outcome.verdict == Verdict::fail) return;
      if (result.outcome.verdict == Verdict::no_reference) example = &result;
    }
    throw Error(fmt::format("no case of {} could run; for {}, {}\nGive what it takes with --shape, --attr and --value",
                            op_.prototype().name, label(example->test_case), example->outcome.message));
  }

  void note_constant_tiling() {
    std::set<std::tuple<size_t, uint32_t, uint64_t, std::vector<uint8_t>>> tilings;
    size_t plans = 0;
    for (size_t i = 0; i < results_.size(); ++i) {
      const Plan& plan = results_[i].outcome.plan;
      if (!plan.ok() || plan.tiling.blocks == 0) continue;
      tilings.emplace(points_[i].combination, plan.tiling.blocks, plan.tiling.key, plan.tiling.data);
      ++plans;
    }
    if (tilings.size() > request_.combinations().size() || plans <= 2 * tilings.size()) return;
    report_.notes.emplace_back(
        "the tiling is the same for every shape: if the operator is written for one, give it with --shape");
  }

  // A lost tail shows as a common factor of the lengths that pass.
  void note_what_passes() {
    if (!family_.any_rank) return;
    std::map<size_t, std::pair<int64_t, size_t>> passing;  // By combination: the factor, and how many.
    for (size_t i = 0; i < results_.size(); ++i) {
      if (results_[i].outcome.verdict != Verdict::pass) continue;
      int64_t length = 1;
      for (const auto& [symbol, size] : points_[i].sizes) length *= size;
      auto& [factor, count] = passing[points_[i].combination];
      factor = std::gcd(factor, length);
      ++count;
    }
    for (const auto& [combination, common] : passing) {
      if (common.first == 1 || common.second < 3) continue;
      report_.notes.push_back(
          fmt::format("every {} case that passes has a multiple of {} elements: look at how the tail is handled",
                      dtype_label(op_.prototype(), op_.blank_call(combination)), common.first));
    }
  }

  CaseResult shrunk(size_t index) {
    CaseResult smallest = results_[index];
    if (points_.empty() || kernel_timed_out(smallest.outcome)) return smallest;
    const std::string cause = cause_of(smallest.outcome);
    double seconds = 0;
    shrink(request_, points_[index], family_.any_rank, [&](const Point& point) {
      if (seconds > kShrinkSeconds) return false;
      TestCase test_case = request_.make(point);
      Outcome outcome = runner_.run(test_case);
      seconds += outcome.seconds;
      if (outcome.verdict != Verdict::fail || cause_of(outcome) != cause) return false;
      smallest = {&op_, std::move(test_case), std::move(outcome), {}};
      return true;
    });
    return smallest;
  }

  Operator& op_;
  Request request_;
  Runner runner_;
  bool brief_;
  const Progress& progress_;
  TestReport& report_;
  Guess family_;
  std::vector<CaseResult> results_;
  std::vector<Point> points_;  // Of the results, in a sweep.
};

}  // namespace

size_t TestReport::count(Verdict verdict) const {
  return std::ranges::count(cases, verdict, [](const CaseResult& result) { return result.outcome.verdict; });
}

TestReport test_project(const Project& project, ReferenceServer& references, const TestOptions& options,
                        const Progress& progress) {
  TestReport report;
  const bool from_file = !options.case_file.empty();
  const CaseFile file = from_file ? read_case_file(options.case_file, project, options.case_names) : CaseFile{};
  report.notes = file.notes;
  // A reference or a shape can be meant for only one operator.
  const bool specific = !from_file && (!options.cases.reference.empty() || !options.cases.shapes.empty());
  const Operator* const only = !options.op.empty() ? &project.find(options.op)
                               : specific          ? &project.only_operator()
                                                   : nullptr;

  for (const auto& op : project.operators()) {
    if (only != nullptr && op.get() != only) continue;
    std::vector<TestCase> cases;
    for (const auto& [owner, test_case] : file.cases) {
      if (owner == op.get()) cases.push_back(test_case);
    }
    if (from_file && cases.empty()) continue;
    OperatorTest test(*op, references, options, progress, report);
    from_file ? test.run_cases(std::move(cases)) : test.run_sweep();
    test.finish(project.operators().size() > 1);
  }
  if (report.cases.empty()) throw Error(fmt::format("{} has no case for {}", options.case_file.string(), options.op));
  return report;
}

}  // namespace ascsim::op
