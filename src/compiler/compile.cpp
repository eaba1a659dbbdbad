// A source is preprocessed on every call, which is quick behind a precompiled header. The result is the cache's key,
// so no change to a header, or to which header is found, can be missed.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

#include "base/cache.h"
#include "base/installation.h"
#include "base/outputs.h"
#include "compiler/build.h"
#include "compiler/intrinsics.h"
#include "compiler/predefined.h"
#include "compiler/prelude.h"
#include "compiler/rewriter/rewriter.h"
#include "compiler/rewriter/tokens.h"

namespace ascsim::compiler {
namespace {

using isa::Unit;
using Macros = std::map<std::string, std::string>;  // The directive for each name.

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view one) { return text.starts_with(one); });
}

bool uses_ascend_c(std::string_view text) {
  return contains(text, "kernel_operator.h") || contains(text, "asc_simd.h") ||
         contains(text, "language/qualifiers.h") || contains(text, "__global__") || contains(text, "__aicore__") ||
         contains(text, ">>>(");
}

// The user's flags, by what they bear on.
struct Flags {
  std::vector<std::string> code;      // On the precompiled header too.
  std::vector<std::string> search;    // On preprocessing alone.
  std::vector<std::string> warnings;  // On messages alone.
  Macros macros;

  explicit Flags(const std::vector<std::string>& flags) {
    for (size_t i = 0; i < flags.size(); ++i) {
      const std::string& flag = flags[i];
      if (starts_with_any(flag, {"-D", "-U"})) {
        add_macro(flag);
      } else if (starts_with_any(flag, {"-I", "-i"})) {
        search.push_back(flag);
        if (i + 1 < flags.size() && !flags[i + 1].starts_with("-")) search.push_back(flags[++i]);
      } else if (starts_with_any(flag, {"-W", "-w", "-pedantic", "-fdiagnostics"})) {
        warnings.push_back(flag);
      } else {
        code.push_back(flag);
      }
    }
  }

  void add_macro(const std::string& flag) {
    const size_t equals = flag.find('=');
    const std::string head = flag.substr(2, equals - 2), name = head.substr(0, head.find('('));
    const std::string value = equals == std::string::npos ? "1" : flag.substr(equals + 1);
    macros[name] = fmt::format("#undef {}\n", name);
    // The blank line ends the directive even if the value ends in a backslash.
    if (flag[1] == 'D') macros[name] += fmt::format("#define {} {}\n\n", head, value.substr(0, value.find('\n')));
  }
};

// One try at one source, with one compiler.
class Compilation {
 public:
  // If `precompiled`, kernel_operator.h and common standard headers come first, whether the source includes them or
  // not.
  Compilation(fs::path source, const CompileOptions& options, Language language, Compiler compiler, bool precompiled)
      : source_(std::move(source)),
        options_(options),
        language_(language),
        compiler_(std::move(compiler)),
        precompiled_(precompiled && language != Language::c),
        soc_(soc::find(options.soc)),
        flags_(options.flags),
        code_flags_(code_flags()) {
    // Macros that configure the standard library must precede it.
    for (const auto& [name, directive] : flags_.macros) {
      if (starts_with_any(name, {"_GLIBCXX", "_LIBCPP", "_FILE_OFFSET", "_TIME_BITS"})) early_macros_[name] = directive;
    }
  }

  void prepare_prelude() {
    if (!precompiled_) {
      early_macros_ = flags_.macros;
      prelude_.preprocess_flags = include_text(prelude_text());
      return;
    }
    for (bool again = true; again;) {
      prelude_ = precompile(compiler_, code_flags_, prelude_text());
      again = false;
      for (const auto& [name, directive] : flags_.macros) again |= hoist(name, directive);
    }
  }

  // With every directive of the user's that defines a macro.
  const std::string& preprocessed() {
    if (text_.empty()) text_ = preprocess_for(Unit::both);
    return text_;
  }

  std::string rewritten() { return rewrite(preprocessed(), rewrite_options()).text; }

  Object object() {
    preprocessed();
    std::string cube_text;
    if (language_ == Language::ascend_c && !soc_.coupled && reads_role()) {
      cube_text = preprocess_for(Unit::cube);
      text_ = preprocess_for(Unit::vector);
    }
    Key key("object");
    key.add(compiler_.identity).add(code_flags_).add(flags_.warnings).add(prelude_.identity);
    key.add(text_).add(cube_text).add(fs::current_path().string());
    if (language_ == Language::ascend_c) {
      key.add(stamp_of(installation() / kProjectLibrary)).add(soc_.name);
      key.add(fmt::format("{} {}", options_.auto_sync, options_.launch_headers.empty()));
    }
    const fs::path entry = cached(key, [&](const fs::path& folder) { build(folder, cube_text, key.digest()); });
    if (!options_.launch_headers.empty()) {
      fs::create_directories(options_.launch_headers);
      for (const auto& file : fs::directory_iterator(entry)) {
        if (file.path().extension() != ".h") continue;
        const fs::path header = options_.launch_headers / file.path().filename();
        guard_outputs({{"--launch-headers", header, OutputKind::generated_source}});
        update_file(header, read_file(file));
      }
    }
    return {entry / "object.o", read_file(entry / "warnings")};
  }

 private:
  std::vector<std::string> code_flags() const {
    std::vector<std::string> flags = {"-O1", "-g1", "-fPIC", "-fno-plt", "-fno-semantic-interposition", "-pipe"};
    if (language_ != Language::c) flags.emplace_back("-std=gnu++17");
    if (!compiler_.clang) append(flags, {"-fno-gnu-unique", "-fstore-merging", "-ftrack-macro-expansion=0"});
    if (compiler_.clang) flags.emplace_back("-Qunused-arguments");
    append(flags, flags_.code);
    append(flags, {"-fno-strict-aliasing", "-ffp-contract=off"});
    if (language_ == Language::ascend_c) {
      append(flags, {"-Wno-attributes", "-Wno-narrowing", compiler_.clang ? "-Wno-register" : "-fpermissive"});
    }
    append(flags, {"-isystem", installation() / "include/vendor", "-isystem", installation() / "include", "-isystem",
                   installation() / "share/ascsim/toolkit/include"});
    return flags;
  }

  std::string prelude_text() const {
    std::string text;
    for (const auto& [name, directive] : early_macros_) text += directive;
    if (language_ == Language::ascend_c) {
      text += architecture_macros(soc_);
      text += precompiled_ ? "#include \"ascsim/prelude/device.h\"\n" : "#include \"ascsim/prelude/builtin.h\"\n";
    } else if (precompiled_) {
      text += "#include \"ascsim/prelude/host.h\"\n";
    }
    for (const std::string& header : options_.precompiled) text += fmt::format("#include \"{}\"\n", header);
    return text;
  }

  // Moves the definition before the prelude if our headers test the macro. True if that is news.
  bool hoist(const std::string& name, const std::string& directive) {
    return prelude_.switches.contains(name) && !name.starts_with("ASCSIM_") &&
           early_macros_.emplace(name, directive).second;
  }

  bool hoist_source_macros(std::string_view text) {
    constexpr std::string_view kDefine = "\n#define ";
    bool changed = false;
    // The compiler's own macros come before the last mention of our last header.
    const size_t own = text.rfind("/ascsim.h\"");
    for (size_t at = own; (at = text.find(kDefine, at)) != std::string_view::npos; ++at) {
      const std::string_view line = text.substr(at + 1, text.find('\n', at + 1) - at);
      const std::string_view rest = line.substr(kDefine.size() - 1);
      const std::string name(rest.substr(0, rest.find_first_of(" (\n")));
      // A setting is a plain value. Anything else replaces a macro of ours from there on, as it would anyway.
      const bool setting = prelude_.switches.contains(name) && rest.find_first_of("(*") == std::string_view::npos &&
                           !name.starts_with("__") && !contains(text.substr(own), "\n#undef " + name + "\n");
      if (setting) changed |= hoist(name, std::string(line));
    }
    return changed;
  }

  std::string preprocess_for(Unit role) {
    prepare_prelude();
    // Other macros follow the prelude: they would spoil it, and -DN=8 would break its templates.
    std::string late;
    if (intrinsics_) late = "#include \"ascsim/api/intrinsics/intrinsics.h\"\n";
    if (language_ == Language::ascend_c) late += chip_macros(soc_, role) + "#include \"ascsim/prelude/keywords.h\"\n";
    for (const auto& [name, directive] : flags_.macros) late += directive;

    const TemporaryFolder scratch;
    std::vector<std::string> command = {compiler_.path, "-E", "-dD"};
    append(command, code_flags_);
    append(command, flags_.warnings);
    append(command, prelude_.preprocess_flags);
    append(command, include_text(late));
    append(command, flags_.search);
    if (!options_.dependency_file.empty()) {
      append(command, {"-MD", "-MF", options_.dependency_file, "-MQ", options_.dependency_target});
      if (!compiler_.clang) command.emplace_back("-fpch-deps");
    }
    const fs::path source = source_.string().starts_with("-") ? "." / source_ : source_;
    append(command, {"-x", language_ == Language::c ? "c" : "c++", source, "-o", scratch.path() / "text"});
    preprocessor_warnings_ = run_tool(command);
    std::string text = read_file(scratch.path() / "text");
    if (precompiled_ && hoist_source_macros(text)) return preprocess_for(role);
    if (intrinsics_ || language_ != Language::ascend_c || !calls_intrinsic(text)) return text;
    intrinsics_ = true;
    return preprocess_for(role);
  }

  // The preprocessor has removed the tests of __DAV_*__, so look in the files themselves.
  bool reads_role() const {
    for (const std::string& file : rewriter::user_files(text_)) {
      std::error_code ignored;
      if (fs::is_regular_file(file, ignored) && !is_ours(file) && depends_on_role(read_file(file))) return true;
    }
    return false;
  }

  rewriter::RewriteOptions rewrite_options() const {
    return {.soc = soc_.name,
            .arch = soc_.arch,
            .auto_sync = options_.auto_sync,
            .cube_only = early_macros_.contains("ASCENDC_CUBE_ONLY"),
            .launch_functions = !options_.launch_headers.empty(),
            .is_ours = is_ours};
  }

  std::string compile_text(const std::string& text, const fs::path& object) const {
    const fs::path input = object.parent_path() / "source.ii";
    write_file(input, rewriter::without_definitions(text));
    const char* const kind = language_ == Language::c ? "cpp-output" : "c++-cpp-output";
    std::vector<std::string> command = {compiler_.path, "-c", "-x", kind, input, "-o", object};
    append(command, code_flags_);
    append(command, flags_.warnings);
    if (language_ == Language::ascend_c) append(command, {"-Wno-unknown-pragmas", "-Wno-narrowing"});
    append(command, prelude_.compile_flags);
    std::string output = run_tool(command);
    fs::remove(input);
    return output;
  }

  void build(const fs::path& entry, const std::string& cube_text, const std::string& digest) const {
    const fs::path object = entry / "object.o";
    std::string warnings = preprocessor_warnings_;
    if (language_ != Language::ascend_c) return write_file(entry / "warnings", warnings + compile_text(text_, object));

    rewriter::RewriteOptions options = rewrite_options();
    if (!cube_text.empty()) {
      options.image = rewriter::Image::cube;
      options.unit_id = digest;
      rewriter::Rewritten cube = rewrite(cube_text, options);
      compile_text(cube.text, entry / "cube.o");
      options.image = rewriter::Image::host_and_vector;
      options.other_image = std::move(cube.usage);
    }
    const rewriter::Rewritten result = rewrite(text_, options);
    write_file(entry / "warnings", warnings + compile_text(result.text, object));
    for (const auto& [name, text] : result.launch_headers) write_file(entry / name, text);
    if (!cube_text.empty()) merge_cube_image(entry);
  }

  // The cube's image keeps its own copy of every function, and none of its initialisers but the one that announces
  // its kernels, which has a priority and so another section.
  static void merge_cube_image(const fs::path& entry) {
    const fs::path cube = entry / "cube.o", isolated = entry / "isolated.o", vector = entry / "vector.o";
    run_tool({"ld", "-r", "--force-group-allocation", cube, "-o", isolated});
    run_tool({"objcopy", "--keep-global-symbol=ascsim_none", "-R", ".init_array", "-R", ".fini_array", isolated});
    fs::rename(entry / "object.o", vector);
    run_tool({"ld", "-r", vector, isolated, "-o", entry / "object.o"});
    for (const fs::path& file : {cube, isolated, vector}) fs::remove(file);
  }

  fs::path source_;
  const CompileOptions& options_;
  Language language_;
  Compiler compiler_;
  bool precompiled_;
  bool intrinsics_ = false;
  const soc::Soc& soc_;
  Flags flags_;
  std::vector<std::string> code_flags_;
  Macros early_macros_;
  Prelude prelude_;
  std::string text_, preprocessor_warnings_;
};

Language language_of(const fs::path& source, const CompileOptions& options) {
  if (fs::is_directory(source)) {
    throw Error(
        fmt::format("{} is a folder: name its source files, or give an operator project to "
                    "`ascsim test`",
                    source.string()));
  }
  const std::string text = read_file(source);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error(fmt::format("{} is UTF-16: save it as UTF-8", source.string()));
  }
  if (text.starts_with("\177ELF")) {
    throw Error(fmt::format("{} is not source code; a program goes after `--`", source.string()));
  }
  if (options.language != Language::by_content) return options.language;
  if (source.extension() == ".c") return Language::c;
  if (source.extension() == ".asc" || source.extension() == ".cce" || uses_ascend_c(text)) return Language::ascend_c;
  return Language::by_content;
}

// Whether the first error is one that every compiler gives, whatever headers come first.
bool is_plain_mistake(std::string_view output) {
  const size_t at = output.find("error: ");
  if (at == std::string_view::npos) return false;
  const std::string_view line = output.substr(at, output.find('\n', at) - at);
  for (const char* sign :
       {"not declared", "undeclared", "no member", "not a member", "static assertion", "static_assert", "No such file",
        "file not found", "#error", "does not implement", "[unsupported-type]"}) {
    if (contains(line, sign)) return true;
  }
  return false;
}

// On as many threads as ASCSIM_THREADS says, or one a processor. Rethrows the failure with the lowest number.
void in_parallel(size_t count, const std::function<void(size_t)>& step) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      try {
        step(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
  };
  {
    const size_t chosen = std::strtoull(process::variable("ASCSIM_THREADS").c_str(), nullptr, 10);
    const size_t threads = std::min(count, chosen != 0 ? chosen : process::usable_processors());
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace

Object compile(const fs::path& source, const CompileOptions& options) {
  Language language = language_of(source, options);
  try {
    if (language == Language::by_content) {
      language = Language::host_cpp;
      Compilation host(source, options, language, host_compiler(), true);
      if (!uses_ascend_c(host.preprocessed())) return host.object();
      language = Language::ascend_c;
    }
    return Compilation(source, options, language, host_compiler(), true).object();
  } catch (const BuildError& error) {
    if (language == Language::c || is_plain_mistake(error.what())) throw;
  }
  // A name of the user's may have met one from a header that only the prelude includes.
  try {
    return Compilation(source, options, language, host_compiler(), false).object();
  } catch (const BuildError& error) {
    const std::optional<Compiler> second = second_compiler();
    if (!second || is_plain_mistake(error.what())) throw;
    try {
      return Compilation(source, options, language, *second, false).object();
    } catch (const BuildError&) {
      throw error;
    }
  }
}

std::string preprocess(const fs::path& source, const CompileOptions& options) {
  const Language found = language_of(source, options);
  const Language language = found == Language::by_content ? Language::host_cpp : found;
  Compilation compilation(source, options, language, host_compiler(), false);
  return rewriter::without_definitions(language == Language::ascend_c ? compilation.rewritten()
                                                                      : compilation.preprocessed());
}

void precompile_for(const CompileOptions& options) {
  Compilation({}, options, options.language, host_compiler(), true).prepare_prelude();
}

std::vector<Object> compile_all(const std::vector<fs::path>& sources, const CompileOptions& options) {
  std::vector<Object> objects(sources.size());
  in_parallel(sources.size(), [&](size_t i) { objects[i] = compile(sources[i], options); });
  return objects;
}

std::vector<fs::path> build_libraries(const std::vector<fs::path>& sources, const CompileOptions& options) {
  std::vector<fs::path> libraries(sources.size());
  in_parallel(sources.size(),
              [&](size_t i) { libraries[i] = link({compile(sources[i], options).path}, {.shared = true}); });
  return libraries;
}

}  // namespace ascsim::compiler
