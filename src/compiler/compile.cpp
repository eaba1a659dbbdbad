// Tells a source's language, and hands it to the compiler of that.
#include <fmt/core.h>

#include <atomic>
#include <thread>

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
