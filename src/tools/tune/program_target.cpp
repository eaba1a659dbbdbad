// A program with a main. Its output is whatever it copies from the device to the host.
#include <fmt/core.h>

#include <cstring>

#include "base/installation.h"
#include "sim/runtime/settings.h"
#include "tools/tune/remote.h"

namespace ascsim::tune {
namespace {

class ProgramTarget : public Target {
 public:
  explicit ProgramTarget(ProgramOptions options) : options_(std::move(options)) {
    for (const fs::path file : options_.sources) {
      const fs::path extension = file.extension();
      (extension == ".o" || extension == ".a" || extension == ".so" ? archives_ : sources_).push_back(file);
    }
    if (options_.dtype.empty()) return;
    dtype_ = op::dtype_named(options_.dtype).value_or(ge::DT_UNDEFINED);
    if (dtype_ == ge::DT_UNDEFINED) throw Error(fmt::format("--dtype: there is no dtype {}", options_.dtype));
  }

  Survey survey() override {
    if (!options_.sources.empty()) build(sources_, options_.compile);
    Survey survey;
    survey.flags = options_.compile.flags;
    survey.files = files_of(sources_, {}, survey.flags);
    survey.cases = {"the program"};
    survey.soc = &soc::find(options_.compile.soc);
    survey.judge = options_.self_checking ? "the program's own check" : "the baseline";

    const double start = seconds_now();
    seconds_ = options_.timeout_seconds;
    Observation run = attempt(0);
    seconds_ = patience(options_.timeout_seconds, seconds_now() - start);
    strict_ = demands_strict_fit(run.results.findings);
    survey.baseline = run.trial;
    survey.findings = run.results.findings;
    survey.can_judge = run.trial.counts() || options_.self_checking;
    if (run.trial.counts() && run.output.empty() && !options_.self_checking) {
      throw Error(
          "the program copies nothing from the device with aclrtMemcpy, so its output cannot be compared; if its exit "
          "status says whether it is right, add --self-check");
    }
    for (const findings::LaunchResult& launch : run.results.launches) {
      survey.blocks = std::to_string(launch.blocks);
      if (launch.blocks == run.results.launches[0].blocks) continue;
      survey.blocks.clear();
      break;
    }
    expected_ = std::move(run.output);
    survey.inputs = digest_of(expected_.data(), expected_.size());
    survey.inputs += fmt::format("{} {} {} {}", options_.dtype, options_.tolerance.relative.value_or(-1),
                                 options_.tolerance.absolute.value_or(-1), stamp_of(command().at(0)));
    for (const std::string& argument : options_.arguments) survey.inputs += digest_of(argument.data(), argument.size());
    return survey;
  }

  void rebuild(const Overlay& overlay, const std::vector<std::string>& flags) override {
    compiler::CompileOptions compile = options_.compile;
    compile.flags = overlay.flags_of(compile.flags);
    append(compile.flags, flags);
    std::vector<fs::path> sources = sources_;
    for (fs::path& source : sources) source = overlay.path_of(source);
    build(sources, compile);
  }

  Trial run(const Changes& changes) override {
    Observation run = attempt(changes.blocks);
    if (!run.trial.counts() || options_.self_checking) return run.trial;
    if (run.output.size() != expected_.size()) {
      return {"wrong-result",
              fmt::format("it copies {} bytes to the host, and the baseline {}", run.output.size(), expected_.size())};
    }
    const auto mismatch = test::compare(tensor_of(run.output), tensor_of(expected_), options_.tolerance);
    if (!mismatch) return run.trial;
    Trial trial = rejected_for(*mismatch, options_.dtype.empty() ? "byte" : "output");
    if (options_.dtype.empty()) trial.reason += " (to allow for rounding, give --dtype or --self-check)";
    return trial;
  }

  nlohmann::json pack(jobs::Bundle& files) const override {
    if (sources_.empty()) throw Error("--ray: workers build the program themselves, so name its sources");
    files.add_sources(sources_, {}, options_.compile.flags);
    for (const auto& [file, text] : files_of(sources_, {}, options_.compile.flags)) files.add_data_named_in(file);
    for (const fs::path& archive : archives_) files.add(archive);
    for (const std::string& argument : options_.arguments) {
      std::error_code no_path;
      if (fs::is_regular_file(argument, no_path)) files.add(argument);
    }
    return {{"program", to_json(options_)}};
  }

 private:
  struct Observation {
    Trial trial;
    findings::Results results;
    std::string output;
  };

  void build(const std::vector<fs::path>& sources, const compiler::CompileOptions& compile) {
    std::vector<fs::path> objects;
    for (const compiler::Object& object : compiler::compile_all(sources, compile)) objects.push_back(object.path);
    for (const fs::path& file : archives_) objects.push_back(fs::absolute(file));
    program_ = compiler::link(objects, options_.link);
  }

  std::vector<std::string> command() const {
    std::vector<std::string> words = options_.arguments;
    if (!program_.empty()) words.insert(words.begin(), program_);
    return words;
  }

  size_t element_bytes() const { return op::Tensor{dtype_, ge::FORMAT_ND, {1}}.bytes(); }

  op::Tensor tensor_of(std::string& bytes) const {
    return {dtype_, ge::FORMAT_ND, {static_cast<int64_t>(bytes.size() / element_bytes())}, bytes.data()};
  }

  Observation attempt(uint32_t blocks) const {
    const Predictions predictions;
    const fs::path results = predictions.folder() / "results", output = predictions.folder() / "output";
    process::Process process = {.arguments = command(), .environment = toolkit_environment(), .capture = true};
    process.environment.merge(predictions.variables(false));
    process.timeout_seconds = seconds_ > 0 ? 2 * seconds_ : 0;
    process.environment[findings::kResultsVariable] = results;
    process.environment["ASCSIM_TIMEOUT"] = fmt::format("{}", seconds_);
    process.environment[runtime::kBlocksVariable] = std::to_string(blocks);
    if (!options_.self_checking) process.environment[runtime::kReadBackVariable] = output;
    const process::Exit exit = process::run(process);

    Observation run = {{}, findings::read_results(results), fs::exists(output) ? read_file(output) : ""};
    run.output.resize(isa::round_up(run.output.size(), element_bytes()));
    const bool counts = predictions.conclude(run.results.findings, strict_, run.trial);
    if (!counts && !run.results.passed()) return run;
    if (exit.timed_out) {
      run.trial = {"timeout", fmt::format("the program was still running after {:g} s", process.timeout_seconds)};
    } else if (exit.signal != 0) {
      run.trial = {"crash",
                   fmt::format("the program was ended by signal {} ({})", exit.signal, strsignal(exit.signal))};
    } else if (!exit.ok()) {
      const std::vector<std::string> lines = split(exit.output, '\n');
      run.trial = {"exit-status", fmt::format("the program returned {}{}{}", exit.code, lines.empty() ? "" : ": ",
                                              lines.empty() ? "" : lines.back())};
    }
    return run;
  }

  ProgramOptions options_;
  std::vector<fs::path> sources_, archives_;
  fs::path program_;
  ge::DataType dtype_ = ge::DT_UINT8;
  std::string expected_;
  double seconds_ = 0;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Target> program_target(ProgramOptions options) {
  return std::make_unique<ProgramTarget>(std::move(options));
}

}  // namespace ascsim::tune
