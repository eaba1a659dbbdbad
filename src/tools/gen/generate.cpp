#include "tools/gen/generate.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/embedded.h"
#include "project/kernel_source.h"
#include "tools/gen/editor.h"
#include "tools/gen/prototype_file.h"
#include "tools/gen/starter.h"

namespace ascsim::gen {
namespace {

constexpr EmbeddedFile kEmbedded[] = {
#include "templates.inc"
#include "tiling_library.inc"
};

struct Target {
  std::string_view source, path;
  bool shared;                     // By every operator of the project.
  std::string_view starters = {};  // Those that use it, if not all do.
};

constexpr Target kTargets[] = {
    {"project.cmake.in", "CMakeLists.txt", true},
    {"presets.json.in", "CMakePresets.json", true},
    {"build.sh.in", "build.sh", true},
    {"host.cmake.in", "op_host/CMakeLists.txt", true},
    {"host.cpp.in", "op_host/@stem@.cpp", false},
    {"kernel.cmake.in", "op_kernel/CMakeLists.txt", true},
    {"@starter@.kernel.in", "op_kernel/@stem@.cpp", false},
    {"@starter@.tiling.in", "op_kernel/@stem@_tiling.h", false},
    {"tile_copy.h.in", "op_kernel/tile_copy.h", true},
    {"float_tiles.h.in", "op_kernel/float_tiles.h", true, "rows broadcast"},
    {"common.h", "op_kernel/ascsim_tiling/common.h", true},
    {"elements.h", "op_kernel/ascsim_tiling/elements.h", true},
    {"matmul.h", "op_kernel/ascsim_tiling/matmul.h", true},
    {"rows.h", "op_kernel/ascsim_tiling/rows.h", true},
};

std::string indented(std::string_view lines, std::string_view indent) {
  std::string text;
  for (size_t start = 0; start < lines.size();) {
    const size_t end = lines.find('\n', start) + 1;
    text.append(indent).append(lines.substr(start, end - start));
    start = end;
  }
  return text;
}

// A key that is alone on its line stands for any number of lines, at its indentation.
std::string expand(std::string_view text, const Substitutions& code) {
  std::string result;
  for (size_t open; (open = text.find('@')) != std::string_view::npos;) {
    const size_t close = text.find('@', open + 1), line = text.rfind('\n', open) + 1;
    const std::string& value = code.at(std::string(text.substr(open + 1, close - open - 1)));
    const bool alone =
        line > 0 && text.find_first_not_of(' ', line) == open && text.substr(close + 1).starts_with('\n');
    result.append(text.substr(0, alone ? line : open));
    result.append(alone ? indented(value, text.substr(line, open - line)) : value);
    text.remove_prefix(close + 1);
    if (alone) result.pop_back();
  }
  return result.append(text);
}

std::string expand_file(std::string_view name, const Substitutions& code) {
  return expand(std::ranges::find(kEmbedded, expand(name, code), &EmbeddedFile::name)->text, code);
}

std::string editor_preamble(const op::Prototype& prototype) {
  std::string text;
  for (const auto* parameters : {&prototype.inputs, &prototype.outputs}) {
    for (const op::Parameter& one : *parameters)
      text += fmt::format("#undef DTYPE_{0}\n#define DTYPE_{0} {1}\n", upper_cased(one.name),
                          op::kernel_type_name(one.dtypes[0]));
  }
  return text + "#include \"ascsim/api/tiling_data/operator_kernel.h\"\n";
}

std::vector<std::string> families_of(std::string_view compute_units) {
  constexpr std::string_view kPrefix = "ai_core-";
  std::vector<std::string> families;
  for (std::string unit : split_list(compute_units)) {
    const std::string lower = lower_cased(unit);
    if (lower.starts_with("aicpu") || lower.starts_with("vector_core")) {
      throw Error(fmt::format("ascsim generates AI Core operators only: give -c ai_core-SOC rather than '{}'", unit));
    }
    if (lower.starts_with(kPrefix)) unit.erase(0, kPrefix.size());
    const std::string& family = soc::find(unit).family;
    if (std::ranges::find(families, family) == families.end()) families.push_back(family);
  }
  if (families.empty()) throw Error("-c names no chip: give, for example, -c ai_core-Ascend910B1");
  return families;
}

std::vector<op::Prototype> chosen_prototypes(const GenerateOptions& options) {
  std::vector<op::Prototype> prototypes = read_prototypes(options.prototype_file);
  if (options.only.empty()) return prototypes;
  std::vector<std::string> names;
  for (const op::Prototype& prototype : prototypes) {
    if (names.emplace_back(prototype.name) == options.only) return {prototype};
  }
  throw Error(fmt::format("{} has no operator '{}'; it has {}", options.prototype_file.string(), options.only,
                          fmt::join(names, ", ")));
}

// A dangling link counts.
bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

// Appends what it creates to `made`, outermost first.
void create(const File& file, std::vector<fs::path>& made) {
  fs::path folder;
  for (const fs::path& part : file.path.parent_path()) {
    std::error_code error;
    if (fs::create_directory(folder /= part, error)) made.push_back(folder);
    if (error) throw Error(fmt::format("cannot create the folder {}: {}", folder.string(), error.message()));
  }
  const mode_t mode = file.path.extension() == ".sh" ? 0777 : 0666;
  const int descriptor = open(file.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor >= 0) {
    made.push_back(file.path);
    errno = ENOSPC;  // A short write sets none.
    const bool whole = write(descriptor, file.text.data(), file.text.size()) == std::ssize(file.text);
    if (close(descriptor) == 0 && whole) return;
  }
  throw Error(fmt::format("cannot write {}: {}", file.path.string(), std::strerror(errno)));
}

std::vector<File> plan_files(const GenerateOptions& options) {
  const std::vector<std::string> families = families_of(options.compute_units);
  std::vector<op::Prototype> prototypes = chosen_prototypes(options);
  if (options.append && !is_taken(options.folder / "op_host")) {
    throw Error(fmt::format("-m 1 adds to an existing project, and {} has no op_host/", options.folder.string()));
  }
  std::vector<File> files;
  EditorSetup editor = {options.folder, soc::find(families[0])};
  for (op::Prototype& prototype : prototypes) {
    prototype.chips = families;
    Substitutions code = starter_code(prototype, options.starter);
    code["host_functions"] = expand_file("@starter@.host.in", code);
    editor.kernels.push_back({expand("op_kernel/@stem@.cpp", code), editor_preamble(prototype)});
    for (const Target& target : kTargets) {
      if (!target.starters.empty() && !contains(target.starters, options.starter)) continue;
      const fs::path path = options.folder / expand(target.path, code);
      if (target.shared && (&prototype != prototypes.data() || (options.append && is_taken(path)))) continue;
      if (is_taken(path)) {
        throw Error(fmt::format("{} exists, and ascsim overwrites nothing: choose another folder with -out{}",
                                path.string(), options.append ? "" : ", or add a new operator with -m 1"));
      }
      files.push_back({path, expand_file(target.source, code)});
    }
  }
  if (!is_taken(options.folder / ".clangd") && !is_taken(options.folder / ".ascsim"))
    append(files, editor_files(editor));
  return files;
}

}  // namespace

std::vector<fs::path> generate_project(const GenerateOptions& options) {
  std::vector<fs::path> made, written;
  try {
    for (const File& file : plan_files(options)) {
      create(file, made);
      written.push_back(file.path);
    }
  } catch (...) {
    std::error_code ignored;
    for (; !made.empty(); made.pop_back()) fs::remove(made.back(), ignored);
    throw;
  }
  return written;
}

}  // namespace ascsim::gen
