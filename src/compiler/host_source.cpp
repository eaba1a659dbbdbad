// A source is preprocessed on every call, which is quick behind a precompiled header. The result is the cache's key,
// so no change to a header, or to which header is found, can be missed.
#include "compiler/host_source.h"

#include <fmt/core.h>

#include <algorithm>
#include "base/cache.h"
#include "compiler/flags.h"
#include "compiler/prelude.h"
#include "compiler/tokens.h"

namespace ascsim::compiler {
namespace {

class HostCompilation {
 public:
  // If `precompiled`, the common standard headers come first, whether the source includes them or not.
  HostCompilation(const CompileOptions& options, Language language, bool precompiled)
      : options_(options), is_c_(language == Language::c), flags_(options.flags) {
    std::vector<std::string> own = {"-pipe", "-Qunused-arguments"};
    if (!compiler_.clang) own = {"-pipe", "-fno-gnu-unique", "-fstore-merging", "-ftrack-macro-expansion=0"};
    if (!is_c_) own.emplace_back("-std=gnu++17");
    flags_.code.insert(flags_.code.begin(), own.begin(), own.end());

    std::string text = flags_.early_macros;
    if (precompiled && !is_c_) text += "#include \"ascsim/prelude/host.h\"\n";
    for (const std::string& header : options.precompiled) text += fmt::format("#include \"{}\"\n", header);
    if (precompiled && !is_c_) {
      prelude_ = precompile(compiler_, flags_.code, text);
    } else {
      prelude_.preprocess_flags = include_text(text);
    }
  }

  std::string preprocess(const fs::path& source) {
    const TemporaryFolder scratch;
    std::vector<std::string> command = {compiler_.path, "-E"};
    for (const auto& flags :
         {flags_.code, flags_.warnings, prelude_.preprocess_flags, include_text(flags_.late_macros), flags_.search}) {
      append(command, flags);
    }
    if (!options_.dependency_file.empty()) {
      append(command, {"-MD", "-MF", options_.dependency_file, "-MQ", options_.dependency_target});
      if (!compiler_.clang) command.emplace_back("-fpch-deps");
    }
    append(command, {"-x", is_c_ ? "c" : "c++", as_argument(source), "-o", scratch.path() / "text"});
    warnings_ = run_tool(command);
    return read_file(scratch.path() / "text");
  }

  Object object_of(const std::string& text) const {
    Key key("object");
    key.add(compiler_.identity).add(flags_.code).add(flags_.warnings).add(prelude_.identity);
    key.add(text).add(fs::current_path().string());
    const fs::path entry = cached(key, [&](const fs::path& folder) {
      write_file(folder / "source.ii", text);
      std::vector<std::string> command = {
          compiler_.path,     "-c", "-x", is_c_ ? "cpp-output" : "c++-cpp-output", folder / "source.ii", "-o",
          folder / "object.o"};
      for (const auto& flags : {flags_.code, flags_.warnings, prelude_.compile_flags}) append(command, flags);
      write_file(folder / "warnings", warnings_ + run_tool(command));
      fs::remove(folder / "source.ii");
    });
    return {entry / "object.o", read_file(entry / "warnings")};
  }

 private:
  const CompileOptions& options_;
  const Compiler& compiler_ = host_compiler();
  bool is_c_;
  Flags flags_;
  Prelude prelude_;
  std::string warnings_;  // The preprocessor's.
};

// Whether the first error is one that the compiler gives whatever headers come first.
bool is_plain_mistake(std::string_view output) {
  const size_t at = output.find("error: ");
  return at != std::string_view::npos &&
         contains_any(
             output.substr(at, output.find('\n', at) - at),
             {"not declared", "not been declared", "undeclared", "no member", "not a member", "static assertion",
              "static_assert", "No such file", "file not found", "#error", "does not implement"});
}

}  // namespace

bool uses_ascend_c(std::string_view text) {
  const auto is_sign = [](std::string_view part) {
    return contains_any(
        part, {"kernel_operator.h", "asc_simd.h", "language/qualifiers.h", "__global__", "__aicore__", "<<<"});
  };
  // Few host sources get past the first test, which saves them the translator's start.
  return is_sign(text) && std::ranges::any_of(tokens_of(text), [&](const Token& token) {
           const bool is_string = token.role == Token::Role::code && token.text.ends_with('"');
           return !is_string && is_sign(token.text);
         });
}

std::optional<Object> compile_host_source(const fs::path& source, const CompileOptions& options, Language language) {
  const auto attempt = [&](bool precompiled) -> std::optional<Object> {
    HostCompilation compilation(options, language, precompiled);
    const std::string text = compilation.preprocess(source);
    if (language == Language::by_content && uses_ascend_c(text)) return std::nullopt;
    return compilation.object_of(text);
  };
  try {
    return attempt(true);
  } catch (const BuildError& error) {
    if (language == Language::c || is_plain_mistake(error.what())) throw;
  }
  // A name of the user's may have met one from a header that only the prelude includes.
  return attempt(false);
}

std::string preprocess_host_source(const fs::path& source, const CompileOptions& options, Language language) {
  return HostCompilation(options, language, false).preprocess(source);
}

void precompile_for_host_sources(const CompileOptions& options) {
  [[maybe_unused]] const HostCompilation compilation(options, options.language, true);
}

}  // namespace ascsim::compiler
