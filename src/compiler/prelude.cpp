#include "compiler/prelude.h"

#include "base/cache.h"

namespace ascsim::compiler {
namespace {

std::string stamps_of(const fs::path& entry) {
  Key stamps("stamps");
  for (const std::string& file : split(read_file(entry / "headers"), '\n')) stamps.add(stamp_of(file));
  return stamps.digest();
}

void build(const Compiler& compiler, const std::vector<std::string>& flags, const std::string& text,
           const fs::path& entry) {
  write_file(entry / "prelude.h", text);
  std::vector<std::string> command = {compiler.path};
  append(command, flags);
  if (compiler.clang) command.emplace_back("-fpch-instantiate-templates");
  append(command, {"-x", "c++-header", entry / "prelude.h", "-MD", "-MF", entry / "prelude.d", "-MT", "prelude", "-o",
                   entry / (compiler.clang ? "prelude.pch" : "prelude.h.gch")});
  run_tool(command);

  std::string headers;
  for (const std::string& header : parse_dependencies(read_file(entry / "prelude.d"))) headers += header + "\n";
  write_file(entry / "headers", headers);
  write_file(entry / "stamps", stamps_of(entry));
}

}  // namespace

std::vector<std::string> parse_dependencies(std::string_view rule) {
  std::vector<std::string> files(1);
  for (size_t i = rule.find(':') + 1; i < rule.size() && rule[i] != '\n'; ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++i];
    } else if (pair == "\\\n") {
      ++i;
    } else if (rule[i] != ' ') {
      files.back() += rule[i];
    } else if (!files.back().empty()) {
      files.emplace_back();
    }
  }
  if (files.back().empty()) files.pop_back();
  return files;
}

Prelude precompile(const Compiler& compiler, const std::vector<std::string>& flags, const std::string& text) {
  const Key key = Key("prelude").add(compiler.identity).add(flags).add(text);
  const fs::path entry = cached(
      key, [&](const fs::path& folder) { build(compiler, flags, text, folder); },
      [](const fs::path& folder) { return read_file(folder / "stamps") == stamps_of(folder); });

  Prelude prelude;
  prelude.identity = key.digest() + read_file(entry / "stamps");
  if (compiler.clang) {
    // clang's preprocessor cannot load a precompiled header: it reads the text for its macros, and prints none of it.
    prelude.preprocess_flags = {"-imacros", entry / "prelude.h"};
    // Its driver drops a plain -include-pch when the input is preprocessed.
    prelude.compile_flags = {"-Xclang", "-include-pch", "-Xclang", entry / "prelude.pch"};
  } else {
    prelude.preprocess_flags = {"-fpch-preprocess", "-include", entry / "prelude.h"};
  }
  return prelude;
}

std::vector<std::string> include_text(const std::string& text) {
  const fs::path entry =
      cached(Key("header").add(text), [&](const fs::path& folder) { write_file(folder / "ascsim.h", text); });
  return {"-include", entry / "ascsim.h"};
}

}  // namespace ascsim::compiler
