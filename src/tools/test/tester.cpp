#include "tools/test/tester.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "tools/test/case_file.h"
#include "tools/test/doubts.h"
#include "tools/test/notes.h"
#include "tools/test/summary.h"
#include "tools/test/sweep.h"

namespace ascsim::test {
namespace {

constexpr size_t kMostFailuresShrunk = 6;
constexpr double kShrinkSeconds = 5 * kSlowdown;  // For each.
constexpr size_t kMostKernelTimeouts = 3;
// It is waited for only once, and a host function that hoards memory should have the time to run out of it.
constexpr TimeLimit kBriefHostLimit = {10, 30};

bool timed_out(const CaseOutcome& outcome) {
  return std::ranges::count(outcome.results.findings, isa::Rule::timeout, &findings::Finding::rule) > 0;
}

bool kernel_timed_out(const CaseOutcome& outcome) { return outcome.plan.ok() && timed_out(outcome); }

bool has_failed(const CaseOutcome& outcome) {
  return outcome.verdict == Verdict::fail || outcome.verdict == Verdict::guessed;
}
bool has_run(const CaseOutcome& outcome) { return outcome.verdict == Verdict::pass || has_failed(outcome); }

// The test of one operator, with one pattern of shapes or one case file.
class OperatorTest {
 public:
  OperatorTest(op::Operator& op, ReferenceServer& references, const TestOptions& options, const Progress& progress,
               TestReport& report)
      : op_(op),
        options_(options),
        request_(op, options.cases),
        runner_(op, references, options.timeout_seconds, options.brief ? kBriefHostLimit : kHostLimit),
        explorer_(request_, runner_),
        progress_(progress),
        report_(report) {}

  void run_sweep() {
    scope_ = explorer_.explore(options_.around);
    std::set<op::Variant> variants;
    for (const size_t combination : request_.combinations()) add_shapes(combination, variants);
    op_.build(std::vector(variants.begin(), variants.end()));
    run_rest();
    find_gaps();

    std::set<ValueKind> left_out;
    for (const size_t combination : request_.combinations()) {
      if (!request_.has_reference() || !options_.cases.inputs.empty()) break;
      ValueCases cases = value_cases(request_, scope_, combination, tried_);
      for (Member& member : cases.members) add(std::move(member));
      left_out.merge(cases.left_out);
    }
    run_rest();

    weigh_failures();
    for (std::string& note : notes_on(request_, scope_, tried_, left_out)) {
      if (std::ranges::count(report_.notes, note) == 0) report_.notes.push_back(std::move(note));
    }
  }

  void run_cases(std::vector<TestCase> cases) {
    for (TestCase& test_case : cases) {
      request_.apply_to(test_case);
      tried_.push_back({{}, std::move(test_case), {}});
    }
    const std::vector<Surveyed> surveyed = runner_.survey(tried_.size(), [&](size_t i) { return tried_[i].test_case; });
    std::set<op::Variant> variants;
    for (size_t i = 0; i < tried_.size(); ++i) {
      const op::Call& call = tried_[i].test_case.call;
      if (surveyed[i].end == Surveyed::End::tiled)
        variants.insert(op_.variant_of(op_.combination_of(call), surveyed[i].key));
    }
    op_.build(std::vector(variants.begin(), variants.end()));
    run_rest();
    for (auto& [member, test_case, outcome] : tried_) {
      if (outcome.verdict == Verdict::refused) outcome.verdict = Verdict::fail;
      if (outcome.verdict == Verdict::no_reference || outcome.verdict == Verdict::wrong_reference)
        throw Error(fmt::format("for {}, {}", test_case.name, outcome.message));
    }
  }

  void finish(bool name_operator) {
    const auto result_of = [&](Tried tried) {
      std::vector<std::string> arguments = tried.test_case.name.empty()
                                               ? request_.arguments_for_only(tried.test_case)
                                               : std::vector<std::string>{"--case", tried.test_case.name};
      if (name_operator) arguments.insert(arguments.begin(), {"--op", op_.prototype().name});
      return CaseResult{&op_, std::move(tried.test_case), std::move(tried.outcome), std::move(arguments)};
    };
    size_t shrunk_so_far = 0;
    for (const std::vector<size_t>& group : failure_groups()) {
      const size_t index = std::ranges::min(group, {}, [&](size_t i) { return strangeness(tried_[i]); });
      const bool certain = tried_[index].outcome.verdict == Verdict::fail;
      Tried example =
          certain && !options_.brief && shrunk_so_far++ < kMostFailuresShrunk ? shrunk(tried_[index]) : tried_[index];
      std::vector<op::FieldValue> tiling;
      if (!options_.brief) runner_.trace(example.test_case, example.outcome);
      if (!options_.save.empty() && report_.failures.empty())
        runner_.save(example.test_case, example.outcome.plan, options_.save);
      if (const Plan& plan = example.outcome.plan; !options_.brief && plan.ok())
        tiling = op_.fields(plan.call, plan.tiling);
      report_.failures.push_back({result_of(std::move(example)), group.size(), std::move(tiling), doubts_[index]});
    }
    for (Tried& tried : tried_) {
      const Plan& plan = tried.outcome.plan;
      if (has_run(tried.outcome) && plan.ok()) ++report_.keys[op_.prototype().name][plan.tiling.key];
      report_.cases.push_back(result_of(std::move(tried)));
    }
  }

 private:
  void add(Member member) {
    TestCase test_case = request_.make(member.point);
    tried_.push_back({std::move(member), std::move(test_case), {}});
  }

  void add_shapes(size_t combination, std::set<op::Variant>& variants) {
    std::vector<Member> members;
    for (size_t family = 0; family < scope_.families.size(); ++family) {
      for (Point& point : sweep(request_, scope_.families[family], combination))
        members.push_back({std::move(point), family});
    }
    for (const auto& [key, has_case] : cover_keys(request_, runner_, scope_, combination, members)) {
      report_.keys[op_.prototype().name].try_emplace(key);
      if (has_case) variants.insert(op_.variant_of(combination, key));
    }
    for (Member& member : members) {
      if (scope_.usual.contains(combination)) member.point.kinds = scope_.usual.at(combination);
      add(std::move(member));
    }
  }

  void run_rest() {
    for (; next_ < tried_.size(); ++next_) {
      auto& [member, test_case, outcome] = tried_[next_];
      if (timeouts_ >= (options_.brief ? 1 : kMostKernelTimeouts)) {
        outcome.message = fmt::format("the kernel had timed out {} times", timeouts_);
        continue;
      }
      progress_(op_, test_case, next_, tried_.size());
      outcome = runner_.run(test_case);
      timeouts_ += options_.brief ? timed_out(outcome) : kernel_timed_out(outcome);
      if (options_.brief && outcome.verdict == Verdict::wrong_reference && !is_variation(member))
        outcome.verdict = Verdict::fail;
    }
    // What was tried only in case the operator takes it is no case if it does not.
    std::erase_if(tried_, [&](const Tried& tried) {
      const Verdict verdict = tried.outcome.verdict;
      const bool declined =
          verdict == Verdict::refused || verdict == Verdict::no_reference || verdict == Verdict::wrong_reference;
      const bool is_the_guess =
          tried.member.family == 0 && !scope_.families.empty() && tried.member.point.sizes == scope_.families[0].sizes;
      return (declined && is_variation(tried.member)) || (verdict == Verdict::too_large && !is_the_guess);
    });
    next_ = tried_.size();
  }

  bool is_variation(const Member& member) const {
    return member.family > 0 && scope_.families[member.family].role != Family::Role::main;
  }

  void weigh_failures() {
    Doubts doubts(request_, runner_, explorer_, scope_, tried_);
    may_shrink_ = !doubts.ties_sizes();
    std::vector<size_t> misshapen;
    for (size_t i = 0; i < tried_.size(); ++i) {
      CaseOutcome& outcome = tried_[i].outcome;
      if (outcome.verdict != Verdict::fail) continue;
      const std::string doubt = doubts.about(tried_[i]);
      if (doubt.empty()) continue;
      if (options_.brief && !outcome.reshaped.empty() && doubt.starts_with(outcome.reshaped)) {
        misshapen.push_back(i);
      } else {
        doubts_[i] = doubt;
      }
    }
    for (const auto& [i, doubt] : doubts_) tried_[i].outcome.verdict = Verdict::guessed;
    // What the kernel did with room for another shape than its own is beside the point.
    for (const size_t i : misshapen) {
      tried_[i].outcome.results.findings.clear();
      tried_[i].outcome.message = tried_[i].outcome.reshaped;
    }
  }

  void add_gap(std::string_view what, const Tried& example) {
    const bool refused = example.outcome.verdict == Verdict::refused;
    const std::string label = case_label(op_, example.test_case);
    const char* const advice = example.outcome.verdict == Verdict::wrong_reference
                                   ? "If the reference is right, give the shapes that the operator takes with --shape; "
                                     "an output may be named too"
                                   : "Give what it takes with --shape, --dtype, --attr and --value";
    std::string reason = example.outcome.message;
    if (reason.ends_with('\n')) reason.pop_back();
    report_.gaps.push_back({fmt::format("{}; for {}, {}\n{}", what, label, reason, advice), refused, label});
  }

  void find_gaps() {
    if (timeouts_ > 0 &&
        std::ranges::any_of(tried_, [](const Tried& one) { return one.outcome.verdict == Verdict::not_run; }))
      return;  // The test was cut short.
    std::map<Verdict, std::vector<const Tried*>> having;
    std::set<size_t> idle(request_.combinations().begin(), request_.combinations().end());
    size_t run = 0;
    for (const Tried& tried : tried_) {
      if (is_variation(tried.member)) continue;
      having[tried.outcome.verdict].push_back(&tried);
      if (has_run(tried.outcome)) idle.erase(tried.member.point.combination);
      run += has_run(tried.outcome);
    }
    const std::string& name = op_.prototype().name;
    const std::vector<const Tried*>&raised = having[Verdict::no_reference],
                            &misshapen = having[Verdict::wrong_reference];
    if (!misshapen.empty())
      return add_gap(fmt::format("{} and the reference disagree on a shape", name), *misshapen[misshapen.size() / 2]);
    if (raised.size() > run) {
      return add_gap(run == 0 ? fmt::format("no case of {} could run", name)
                              : fmt::format("the reference raises an exception for {} of {} cases", raised.size(),
                                            raised.size() + run),
                     *raised[raised.size() / 2]);
    }
    if (idle.empty()) return;
    std::vector<const Tried*> examples;
    for (const Tried& tried : tried_) {
      if (tried.member.point.combination == *idle.begin() && tried.member.family == 0) examples.push_back(&tried);
    }
    std::vector<std::string> dtypes;
    for (const size_t combination : idle) dtypes.push_back(dtype_label(op_.prototype(), op_.blank_call(combination)));
    add_gap(
        fmt::format("no case of {} could run{}", name, run == 0 ? "" : fmt::format(" in {}", fmt::join(dtypes, ", "))),
        *examples.at(examples.size() / 2));
  }

  // By cause, the certain apart from the doubtful.
  std::vector<std::vector<size_t>> failure_groups() const {
    std::vector<std::vector<size_t>> groups;
    std::map<std::pair<Verdict, std::string>, size_t> places;
    for (size_t i = 0; i < tried_.size(); ++i) {
      const CaseOutcome& outcome = tried_[i].outcome;
      if (!has_failed(outcome)) continue;
      const auto [place, is_new] = places.try_emplace({outcome.verdict, cause_of(outcome)}, groups.size());
      (is_new ? groups.emplace_back() : groups[place->second]).push_back(i);
    }
    return groups;
  }

  // The least strange case of a group stands for it.
  static std::tuple<bool, bool, bool, int64_t> strangeness(const Tried& tried) {
    const TestCase& test_case = tried.test_case;
    return {!test_case.is_finite(), test_case.is_unusual(), !test_case.remark.empty(), elements_of(test_case.call)};
  }

  Tried shrunk(Tried smallest) {
    if (!may_shrink_ || kernel_timed_out(smallest.outcome)) return smallest;
    const std::string cause = cause_of(smallest.outcome);
    const bool any_rank = scope_.families[0].alike && scope_.families[0].sizes.size() == 1 &&
                          scope_.families[smallest.member.family].alike;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(kShrinkSeconds);
    shrink(request_, smallest.member.point, any_rank, [&](const Point& point) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      TestCase test_case = request_.make(point);
      CaseOutcome outcome = runner_.run(test_case);
      if (outcome.verdict != Verdict::fail || cause_of(outcome) != cause) return false;
      smallest = {{point, smallest.member.family}, std::move(test_case), std::move(outcome)};
      return true;
    });
    return smallest;
  }

  op::Operator& op_;
  const TestOptions& options_;
  Request request_;
  Runner runner_;
  Explorer explorer_;
  const Progress& progress_;
  TestReport& report_;
  SweepScope scope_;  // Empty for a case file.
  std::vector<Tried> tried_;
  bool may_shrink_ = false;
  size_t next_ = 0, timeouts_ = 0;
  std::map<size_t, std::string> doubts_;  // By the place in `tried_`.
};

}  // namespace

size_t TestReport::count(Verdict verdict) const {
  return std::ranges::count(cases, verdict, [](const CaseResult& result) { return result.outcome.verdict; });
}

std::string TestReport::no_verdict() const {
  if (!error.empty() || failed()) return error;
  if (!gaps.empty()) return gaps[0].message;
  return failures.empty() ? "" : "what fails rests on a guess: " + failures[0].doubt;
}

TestReport test_project(const op::Project& project, ReferenceServer& references, const TestOptions& options,
                        const Progress& progress) {
  TestReport report;
  const bool from_file = !options.case_file.empty();
  const CaseFile file = from_file ? read_case_file(options.case_file, project, options.case_names) : CaseFile{};
  report.notes = file.notes;
  // A reference or a shape can be meant for only one operator.
  const bool specific = !from_file && (!options.cases.reference.empty() || !options.cases.shapes.empty());
  const op::Operator* const only = !options.op.empty() ? &project.find(options.op)
                                   : specific          ? &project.only_operator()
                                                       : nullptr;

  for (const auto& op : project.operators()) {
    if (only != nullptr && op.get() != only) continue;
    std::vector<TestCase> cases;
    for (const auto& [owner, test_case] : file.cases) {
      if (owner == op.get()) cases.push_back(test_case);
    }
    if (from_file && cases.empty()) continue;
    std::vector<std::vector<std::string>> patterns = shape_groups(options.cases.shapes);
    patterns.resize(std::max<size_t>(patterns.size(), 1));
    for (const std::vector<std::string>& shapes : patterns) {
      TestOptions own = options;
      own.cases.shapes = shapes;
      OperatorTest test(*op, references, own, progress, report);
      from_file ? test.run_cases(cases) : test.run_sweep();
      test.finish(project.operators().size() > 1);
      if (options.brief && std::ranges::any_of(report.cases, timed_out, &CaseResult::outcome)) break;
    }
  }
  std::ranges::stable_partition(report.failures, [](const Failure& failure) { return failure.doubt.empty(); });
  if (report.cases.empty()) throw Error(fmt::format("{} has no case for {}", options.case_file.string(), options.op));
  return report;
}

}  // namespace ascsim::test
