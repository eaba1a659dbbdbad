#include "compiler/command_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/files.h"
#include "base/outputs.h"
#include "base/process/environment.h"
#include "base/text.h"
#include "compiler/flags.h"
#include "compiler/toolchain.h"
#include "sim/soc/soc.h"

namespace ascsim::compiler {
namespace {

using Goal = CommandLine::Goal;

// Words are separated by white space; quotes and backslashes protect it.
std::vector<std::string> words_of_response_file(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string> words(1);
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(c)) == 0) {
      words.back() += c;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

Language language_named(const std::string& name) {
  if (name == "asc" || name == "cce") return Language::ascend_c;
  if (name == "c") return Language::c;
  if (name == "c++" || name == "none") return Language::by_content;
  throw Error(fmt::format("-x {}: the languages are asc, c++ and c", name));
}

class Parser {
 public:
  explicit Parser(const std::vector<std::string>& arguments) {
    for (const std::string& word : arguments) {
      append(words_, word.starts_with("@") ? words_of_response_file(read_file(word.substr(1))) : std::vector{word});
    }
  }

  CommandLine parse() {
    for (; at_ < words_.size(); ++at_) {
      if (!word().starts_with("-")) {
        add_file();
      } else if (!read_goal() && !read_device_flag() && !read_link_flag()) {
        read_compile_flag();
      }
    }
    choose_soc();
    return std::move(command_);
  }

 private:
  const std::string& word() const { return words_[at_]; }
  bool is_any(std::initializer_list<std::string_view> flags) const {
    return std::find(flags.begin(), flags.end(), word()) != flags.end();
  }

  // The value of -xVALUE, -x VALUE, --name=VALUE or --name VALUE.
  std::optional<std::string> value_of(const std::string& flag) {
    const std::string joined = flag.starts_with("--") ? flag + "=" : flag;
    if (word() != flag) return word().starts_with(joined) ? std::optional(word().substr(joined.size())) : std::nullopt;
    if (at_ + 1 == words_.size()) throw Error(fmt::format("{} needs a value", flag));
    return words_[++at_];
  }

  void add_file() {
    const std::string extension = fs::path(word()).extension();
    if (extension == ".aicpu") throw Error("ascsim does not implement AI CPU kernels: " + word());
    const bool binary = extension == ".o" || extension == ".a" || extension == ".so" || extension == ".obj" ||
                        word().find(".so.") != std::string::npos;
    command_.inputs.push_back({word(), !binary, language_});
  }

  bool read_goal() {
    if (is_any({"-c", "-dc"})) {
      if (command_.goal != Goal::preprocessed) command_.goal = Goal::objects;
    } else if (is_any({"-shared", "--shared"})) {
      if (command_.goal == Goal::program) command_.goal = Goal::shared_library;
    } else if (is_any({"-lib", "--cce-build-static-lib"})) {
      command_.goal = Goal::static_library;
    } else if (word() == "-E") {
      command_.goal = Goal::preprocessed;
    } else if (const auto output = value_of("-o")) {
      command_.output = *output;
    } else if (const auto folder = value_of("--launch-headers")) {
      command_.options.launch_headers = *folder;
    } else {
      return false;
    }
    return true;
  }

  bool read_device_flag() {
    if (const auto arch = value_of("--npu-arch")) {
      architecture_ = *arch;
    } else if (const auto core = value_of("--cce-aicore-arch")) {
      architecture_ = *core;
    } else if (auto soc = value_of("--soc");
               soc || (soc = value_of("--npu-soc")) || (soc = value_of("--cce-soc-version"))) {
      soc_ = *soc;
    } else if (const auto mode = value_of("--run-mode")) {
      if (*mode == "cpu") command_.options.flags.emplace_back("-DASCENDC_CPU_DEBUG=1");
    } else if (word() == "--cce-auto-sync" || word().starts_with("--cce-auto-sync=")) {
      command_.options.auto_sync = !word().ends_with("=off") && !word().ends_with("=false");
    } else if (const auto rules = value_of("--allow")) {
      command_.options.allow_dialect |= allows_dialect(*rules);
    } else if (is_device_flag(word())) {
      command_.options.flags.push_back(word());
    } else if (const auto language = value_of("-x")) {
      language_ = language_named(*language);
    } else {
      // These steer the device's code generator or clang itself.
      return value_of("-mllvm") || value_of("-Xclang") ||
             starts_with_one_of(word(), {"--cce-", "--asc-", "--sanitizer", "--gcc-toolchain", "-Xaicore-", "-Xhost-",
                                         "-forward-options-to-host-compiler"});
    }
    return true;
  }

  bool read_link_flag() {
    for (const char* flag : {"-l", "-L"}) {
      if (const auto value = value_of(flag)) {
        command_.inputs.push_back({flag + *value});
        return true;
      }
    }
    // Python's own flags name the folder of conda's linker, which knows none of the system's libraries.
    if (value_of("-B")) return true;
    for (const char* flag : {"-Xlinker", "-z"}) {
      if (word() != flag) continue;
      command_.inputs.push_back({flag});
      command_.inputs.push_back({value_of(flag).value_or("")});
      return true;
    }
    const bool both = starts_with_one_of(word(), {"-fsanitize", "-fopenmp", "--coverage"});
    const bool linker =
        starts_with_one_of(word(), {"-Wl,", "-static", "-fuse-ld"}) || is_any({"-rdynamic", "-s", "-pie", "-no-pie"});
    if (both || linker) command_.inputs.push_back({word()});
    return linker;
  }

  void read_compile_flag() {
    std::vector<std::string>& flags = command_.options.flags;
    for (const char* flag : {"-D", "-U", "-I"}) {
      if (const auto value = value_of(flag)) return flags.push_back(flag + *value);
    }
    for (const char* flag : {"-isystem", "-iquote", "-idirafter", "-include", "-imacros"}) {
      if (const auto value = value_of(flag)) return append(flags, {flag, *value});
    }
    if (const auto file = value_of("-MF")) {
      command_.options.dependency_file = *file;
    } else if (auto target = value_of("-MT"); target || (target = value_of("-MQ"))) {
      command_.options.dependency_target = *target;
    } else if (is_any({"-MD", "-MMD"})) {
      command_.write_dependencies = true;
    } else if (word() == "-O") {
      flags.emplace_back("-O1");
    } else if (!is_harmless()) {
      flags.push_back(word());
    }
  }

  // Flags that we always pass, or that would only break a build which the device compiler accepts: its warnings are
  // not g++'s, and our headers need C++17 and type information.
  bool is_harmless() const {
    return starts_with_one_of(word(), {"-Werror", "-flto"}) ||
           is_any({"-v", "-MP", "-pthread", "-pipe", "-fPIC", "-fpic", "-fPIE", "-fpie", "-fno-rtti", "-std=c++11",
                   "-std=gnu++11", "-std=c++14", "-std=gnu++14", "-std=c++17", "-std=gnu++17"});
  }

  // The architecture wins over the chip, as with the device compiler.
  void choose_soc() {
    if (soc_.empty()) soc_ = process::variable("ASCSIM_SOC");
    const soc::Soc* chosen = &soc::find(soc_.empty() ? soc::kDefault : soc_);
    if (!architecture_.empty() && soc::find(architecture_).arch != chosen->arch) chosen = &soc::find(architecture_);
    command_.options.soc = chosen->name;
  }

  std::vector<std::string> words_;
  size_t at_ = 0;
  Language language_ = Language::by_content;
  std::string architecture_, soc_;
  CommandLine command_;
};

// The object of -c, which is also the target of the source's Makefile rule.
fs::path target_of(const CommandLine& command, const CommandLine::Input& source) {
  return command.output.empty() ? fs::path(source.text).filename().replace_extension(".o") : command.output;
}

CompileOptions options_for(const CommandLine& command, const CommandLine::Input& source) {
  CompileOptions options = command.options;
  options.language = source.language;
  if (command.goal == Goal::preprocessed) return options;
  if (options.dependency_target.empty()) options.dependency_target = target_of(command, source);
  if (command.write_dependencies && options.dependency_file.empty()) {
    options.dependency_file = target_of(command, source).replace_extension(".d");
  }
  return options;
}

// The files that it names, and those that -l may stand for.
std::vector<std::string> files_read_by(const CommandLine& command) {
  std::vector<std::string> files, folders = split(process::variable("LIBRARY_PATH"), ':');
  for (const CommandLine::Input& input : command.inputs) {
    if (input.text.starts_with("-L")) folders.push_back(input.text.substr(2));
    if (!input.text.starts_with("-")) files.push_back(input.text);
  }
  for (const CommandLine::Input& input : command.inputs) {
    if (!input.text.starts_with("-l")) continue;
    for (const std::string& folder : folders) {
      for (const char* const kind : {"so", "a"}) {
        const std::string library = fmt::format("{}/lib{}.{}", folder, input.text.substr(2), kind);
        if (std::error_code missing; fs::exists(library, missing)) files.push_back(library);
      }
    }
  }
  return files;
}

// `linked` is empty unless it links.
void guard_outputs_of(const CommandLine& command, const fs::path& linked) {
  std::vector<Destination> outputs = {{"-o", linked, OutputKind::binary}};
  if (command.goal == Goal::preprocessed) outputs.push_back({"-o", command.output, OutputKind::preprocessed});
  fs::path last_rule;  // The sources of one program share it.
  for (const CommandLine::Input& input : command.inputs) {
    if (!input.is_source) continue;
    if (command.goal == Goal::objects) outputs.push_back({"-o", target_of(command, input), OutputKind::binary});
    const CompileOptions options = options_for(command, input);
    if (std::exchange(last_rule, options.dependency_file) == options.dependency_file) continue;
    outputs.push_back({"-MF", options.dependency_file, OutputKind::dependencies, options.dependency_target + ':'});
  }
  guard_outputs(outputs, files_read_by(command));
}

void process_source(const CommandLine& command, const CommandLine::Input& source,
                    std::vector<std::string>& link_inputs) {
  const CompileOptions options = options_for(command, source);
  if (command.goal == Goal::preprocessed) {
    const std::string text = preprocess(source.text, options);
    return command.output.empty() ? fmt::print("{}", text) : write_file(command.output, text);
  }
  const Object object = compile(source.text, options);
  fmt::print(stderr, "{}", object.warnings);
  if (command.goal == Goal::objects) replace_file(object.path, target_of(command, source));
  link_inputs.push_back(object.path);
}

// An archive's members need names of their own.
void archive(const fs::path& output, const std::vector<std::string>& inputs) {
  const TemporaryFolder folder;
  std::vector<std::string> command = {"ar", "qcs", folder.path() / "library.a"};
  for (const std::string& input : inputs) {
    if (!input.ends_with(".o")) continue;
    command.push_back(folder.path() / fmt::format("{}.o", command.size()));
    replace_file(input, command.back());
  }
  run_tool(command);
  replace_file(command[2], output);
}

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& arguments) { return Parser(arguments).parse(); }

void execute(const CommandLine& command) {
  int sources = 0, files = 0;
  for (const CommandLine::Input& input : command.inputs) {
    sources += input.is_source ? 1 : 0;
    files += input.text.starts_with("-") ? 0 : 1;
  }
  const bool links = command.goal != Goal::objects && command.goal != Goal::preprocessed;
  if ((links ? files : sources) == 0) throw Error("no input files");
  if (!links && sources > 1 && !command.output.empty()) {
    throw Error("with -c or -E, -o takes a single source");
  }
  const fs::path output = !links ? fs::path() : command.output.empty() ? "a.out" : command.output;
  guard_outputs_of(command, output);

  std::vector<std::string> link_inputs;
  for (const CommandLine::Input& input : command.inputs) {
    if (input.is_source) {
      process_source(command, input, link_inputs);
    } else {
      link_inputs.push_back(input.text);
    }
  }
  if (command.goal == Goal::static_library) return archive(output, link_inputs);
  if (links) fmt::print(stderr, "{}", link_to(output, link_inputs, command.goal == Goal::shared_library));
}

}  // namespace ascsim::compiler
