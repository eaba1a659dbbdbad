// Tells a source's language, and hands it to the compiler of that.
#include <fmt/core.h>

#include "base/parallel.h"
#include "base/process/child.h"
#include "compiler/ascend_c.h"
#include "compiler/host_source.h"

namespace ascsim::compiler {
namespace {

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

}  // namespace

Object compile(const fs::path& source, const CompileOptions& options) {
  if (const Language language = language_of(source, options); language != Language::ascend_c) {
    if (std::optional<Object> object = compile_torch_glue(source, options)) return std::move(*object);
    if (std::optional<Object> object = compile_host_source(source, options, language)) return std::move(*object);
  }
  CompileOptions for_both_sides = options;
  for_both_sides.language = Language::ascend_c;
  return compile_ascend_c(source, for_both_sides);
}

std::string preprocess(const fs::path& source, const CompileOptions& options) {
  const Language language = language_of(source, options);
  return language == Language::ascend_c ? preprocess_ascend_c(source, options)
                                        : preprocess_host_source(source, options, language);
}

void precompile_for(const CompileOptions& options) {
  options.language == Language::ascend_c ? precompile_for_ascend_c(options) : precompile_for_host_sources(options);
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
