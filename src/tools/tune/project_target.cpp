// An operator project. Inputs and expected outputs are made once, and every worker inherits them.
#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "project/sources/layout.h"
#include "tools/test/summary.h"
#include "tools/tune/other_shapes.h"
#include "tools/tune/remote.h"

namespace ascsim::tune {
namespace {

constexpr test::TimeLimit kHostLimit = {2, 20};
constexpr double kBaselineSeconds = 600;

class ProjectTarget : public Target {
 public:
  explicit ProjectTarget(ProjectOptions options)
      : options_(std::move(options)), layout_(op::find_layout(options_.folder)) {
    if (options_.cases.shapes.empty()) throw Error("a project is tuned for given shapes: add --shape 8,2048");
  }

  Survey survey() override {
    test::ReferenceServer references;
    const bool has_reference = !options_.cases.reference.empty();
    if (has_reference) references.start();
    load(layout_, options_.build);
    baseline_ = project_;
    make_cases(references);

    Survey survey;
    describe(survey);
    survey.judge = has_reference ? "the reference" : "the baseline";
    for (Case& one : cases_) {
      const double start = seconds_now();
      one.seconds = options_.timeout_seconds > 0 ? options_.timeout_seconds : kBaselineSeconds;
      Trial trial;
      const test::Execution execution = attempt(one, one.tiling, trial);
      one.seconds = patience(options_.timeout_seconds, seconds_now() - start);
      one.strict = demands_strict_fit(execution.results.findings);
      if (trial.counts()) one.baseline = execution.call;
      if (!has_reference && !trial.counts()) survey.can_judge = false;
      if (!survey.baseline.counts()) continue;
      survey.findings = execution.results.findings;
      trial.times_us.insert(trial.times_us.begin(), survey.baseline.times_us.begin(), survey.baseline.times_us.end());
      survey.baseline = labelled(std::move(trial), one);
    }
    survey.inputs = digest_of_cases();
    return survey;
  }

  void rebuild(const Overlay& overlay, const std::vector<std::string>& flags) override {
    op::BuildOptions build = {project_->soc().name, overlay.flags_of(options_.build.flags)};
    append(build.flags, flags);
    load(op::find_layout(overlay.path_of(layout_.root)), build);
    const std::vector<bool> given(op_->prototype().outputs.size(), true);
    for (Case& one : cases_) {
      const test::Plan plan = test::plan_call(*op_, one.call, given, kHostLimit);
      one.tiling = plan.tiling;
      if (plan.ok()) continue;
      untiled_ = labelled(rejected_for(plan), one);
      return;
    }
  }

  Trial run(const Changes& changes) override {
    if (untiled_) return *untiled_;
    for (const auto& [name, value] : changes.fields) {
      if (has_moved(name)) return {kDerivedField, name + " comes from a constant that varies too: vary one of them"};
    }
    Trial trial;
    for (const Case& one : cases_) {
      op::Tiling tiling = one.tiling;
      try {
        apply(changes, *op_, one.call, tiling);
      } catch (const Error& error) {
        return {"refused", error.what()};
      }
      attempt(one, tiling, trial);
      if (!trial.counts()) return labelled(std::move(trial), one);
    }
    return trial;
  }

  bool has_moved(const std::string& field) const override {
    if (project_ == baseline_ || untiled_) return false;
    return std::ranges::any_of(cases_, [&](const Case& one) {
      const auto before = one.fields.find(field);
      return before != one.fields.end() && fields_of(one)[field] != before->second;
    });
  }

  size_t find_other_shapes(const std::function<void()>& between_cases) override {
    return other_shapes_.emplace(*baseline_, *op_, options_, between_cases).size();
  }

  Trial run_other_shapes(const Changes& changes, const std::vector<size_t>& cases) override {
    return other_shapes_ ? other_shapes_->run(*project_, changes, cases) : Trial();
  }

  nlohmann::json pack(jobs::Bundle& files) const override {
    add_files(options_, files);
    return {{"project", to_json(options_)}};
  }

 private:
  struct Case {
    std::string label;
    test::HostCall call;
    op::Tiling tiling;
    test::HostCall reference = {}, baseline = {};  // With outputs, if there are any to go by.
    Values fields = {};                            // The baseline's.
    double seconds = 0;
    bool strict = false;

    const op::Tensor* expected(size_t parameter, size_t index) const {
      for (const test::HostCall* source : {&reference, &baseline}) {
        if (!source->outputs.empty() && source->outputs[parameter][index].data != nullptr) {
          return &source->outputs[parameter][index];
        }
      }
      return nullptr;
    }
  };

  Values fields_of(const Case& one) const {
    Values fields;
    for (const auto& [name, value] : op_->fields(one.call, one.tiling)) fields[name] = value;
    return fields;
  }

  void load(const op::Layout& layout, const op::BuildOptions& build) {
    project_ = std::make_shared<op::Project>(layout, build);
    op_ = options_.op.empty() ? &project_->only_operator() : &project_->find(options_.op);
  }

  void make_cases(test::ReferenceServer& references) {
    test::Runner runner(*op_, references, options_.timeout_seconds);
    test::CaseOptions options = options_.cases;
    for (const std::vector<std::string>& shapes : test::shape_groups(options_.cases.shapes)) {
      options.shapes = shapes;
      const test::Request request(*op_, options);
      const test::CasePattern pattern = request.pattern().value_or(test::CasePattern());
      if (!pattern.symbols().empty()) {
        throw Error(fmt::format("--shape: give a number for {}; repeat --shape for more cases", pattern.symbols()[0]));
      }
      for (const size_t combination : request.combinations()) {
        add_case(request.make({pattern, {}, combination}), runner, references);
      }
    }
  }

  void add_case(const test::TestCase& test_case, test::Runner& runner, test::ReferenceServer& references) {
    const test::Plan plan = runner.plan(test_case);
    Case one = {test::case_label(*op_, test_case), test::with_inputs(op_->prototype(), test_case), plan.tiling};
    if (!plan.ok()) {
      throw Error(fmt::format("{}: {}", one.label, plan.failure ? rejected_for(*plan.failure).reason : plan.refusal));
    }
    one.call.outputs = plan.call.outputs;
    if (!test_case.reference.text.empty()) {
      test::Expected expected = references.evaluate(test_case.reference, op_->prototype(), one.call, kBaselineSeconds);
      if (!expected.error.empty()) throw Error(fmt::format("{}: the reference raised {}", one.label, expected.error));
      one.reference = std::move(expected.call);
    }
    one.fields = fields_of(one);
    cases_.push_back(std::move(one));
  }

  void describe(Survey& survey) const {
    survey.soc = &op_->soc();
    survey.flags = layout_.host_flags;
    for (const op::KernelSetting& flag : layout_.kernel_flags) {
      if (flag.applies(op_->prototype().name, op_->soc())) survey.flags.push_back(flag.value);
    }
    append(survey.flags, options_.build.flags);
    std::vector<fs::path> sources = layout_.host_sources;
    sources.push_back(op_->kernel_source());
    survey.files = files_of(sources, op::host_include_folders(layout_), survey.flags);

    survey.blocks = std::to_string(cases_.at(0).tiling.blocks);
    for (const Case& one : cases_) {
      survey.cases.push_back(one.label);
      if (one.tiling.blocks != cases_[0].tiling.blocks) survey.blocks.clear();
      for (const auto& [name, value] : one.fields) {
        if (value.starts_with('[')) continue;
        std::string& shared = survey.fields.try_emplace(name, value).first->second;
        if (shared != value) shared.clear();
      }
    }
  }

  std::string digest_of_cases() const {
    const test::Tolerance& tolerance = options_.cases.tolerance;
    std::string text = fmt::format("{} {} {} {} ", op_->prototype().name, tolerance.relative.value_or(-1),
                                   tolerance.absolute.value_or(-1), fmt::join(options_.cases.attributes, " "));
    for (const Case& one : cases_) {
      for (const auto* side : {&one.call.inputs, &one.reference.outputs}) {
        for (const std::vector<op::Tensor>& tensors : *side) {
          for (const op::Tensor& tensor : tensors)
            text += digest_of(tensor.data, tensor.data != nullptr ? tensor.bytes() : 0);
        }
      }
    }
    return text;
  }

  Trial labelled(Trial trial, const Case& one) const {
    if (!trial.counts() && cases_.size() > 1) trial.reason += fmt::format(" (at {})", one.label);
    return trial;
  }

  test::Execution attempt(const Case& one, const op::Tiling& tiling, Trial& trial) {
    op_->build({op_->variant_of(one.call, tiling.key)});
    const Predictions predictions;
    test::Execution execution = test::execute(*op_, one.call, tiling, one.seconds, predictions.variables());
    if (!predictions.conclude(execution.results.findings, one.strict, trial)) return execution;
    if (!execution.completed) trial = {"crash", "the kernel did not run to its end"};
    for (size_t i = 0; i < one.call.outputs.size(); ++i) {
      for (size_t j = 0; j < one.call.outputs[i].size() && trial.counts(); ++j) {
        const op::Tensor &actual = execution.call.outputs[i][j], *const expected = one.expected(i, j);
        if (expected == nullptr) continue;
        Trial verdict =
            compared(actual, *expected, options_.cases.tolerance, op::tensor_name(op_->prototype().outputs[i], j));
        if (!verdict.counts()) trial = std::move(verdict);
      }
    }
    return execution;
  }

  ProjectOptions options_;
  op::Layout layout_;
  std::shared_ptr<op::Project> project_, baseline_;
  op::Operator* op_ = nullptr;
  std::vector<Case> cases_;
  std::optional<OtherShapes> other_shapes_;
  std::optional<Trial> untiled_;  // Why the rebuilt tiling function gave nothing to run.
};

}  // namespace

std::unique_ptr<Target> project_target(ProjectOptions options) {
  return std::make_unique<ProjectTarget>(std::move(options));
}

}  // namespace ascsim::tune
