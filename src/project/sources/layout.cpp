#include "project/sources/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>

#include "base/text.h"
#include "compiler/flags.h"
#include "project/definition.h"
#include "project/sources/cmake_text.h"
#include "project/sources/source_text.h"

namespace ascsim::op {
namespace {

constexpr int kMaxProjectDepth = 3, kMaxSourceDepth = 6;
constexpr size_t kMaxPresetBytes = 1 << 20;
constexpr const char* kPresetsFile = "CMakePresets.json";
constexpr std::array kCMakeFiles = {"CMakeLists.txt", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt"};
constexpr std::array<std::string_view, 3> kSourceExtensions = {".cpp", ".cc", ".asc"};
constexpr std::array<std::string_view, 7> kHeaderExtensions = {".h", ".hpp", ".hh", ".hxx", ".in", ".inc", ".inl"};

bool is_stale(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code unreadable;
  return name.starts_with('.') || name == "build" || name.starts_with("build_out") || name == "test" ||
         name == "tests" || name == "examples" || name == "op_api" || name == "framework" || name == "__pycache__" ||
         fs::exists(folder / "CMakeCache.txt", unreadable);
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, unreadable), {});
  std::sort(entries.begin(), entries.end());
  return entries;
}

void collect_sources(const fs::path& folder, int depth, std::vector<fs::path>& sources,
                     std::span<const std::string_view> extensions = kSourceExtensions) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : entries_of(folder)) {
    const fs::path& path = entry.path();
    if (entry.is_directory(unreadable)) {
      if (depth > 0 && !is_stale(path)) collect_sources(path, depth - 1, sources, extensions);
    } else if (std::ranges::count(extensions, path.extension().native()) != 0 &&
               !path.filename().string().starts_with('.')) {
      sources.push_back(path);
    }
  }
}

bool has_halves(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_directory(folder / "op_host", unreadable) && fs::is_directory(folder / "op_kernel", unreadable);
}

// A project may also mix its host and kernel sources, and tell CMake which is which.
bool is_root(const fs::path& folder) {
  return has_halves(folder) ||
         (folder.filename() != "op_host" && CMakeText(folder / "CMakeLists.txt", folder).calls("npu_op_code_gen"));
}

void collect_projects(const fs::path& folder, int depth, std::vector<fs::path>& projects) {
  if (is_root(folder)) {
    projects.push_back(folder);
    return;
  }
  std::error_code unreadable;
  for (const fs::directory_entry& entry : entries_of(folder)) {
    if (depth > 0 && entry.is_directory(unreadable) && !is_stale(entry)) collect_projects(entry, depth - 1, projects);
  }
}

// Those of the names that exist at the top of a repository of operators, two or three levels above the project.
std::vector<fs::path> shared_folders(const Layout& layout, std::initializer_list<const char*> names) {
  std::vector<fs::path> folders;
  for (const char* const top : {"../..", "../../.."}) {
    for (const char* const name : names) {
      const fs::path folder = (layout.root / top / name).lexically_normal();
      if (std::error_code unreadable; fs::is_directory(folder, unreadable)) folders.push_back(folder);
    }
  }
  return folders;
}

void find_sources(Layout& layout) {
  if (has_halves(layout.root)) {
    const CMakeText host(layout.root / "op_host/CMakeLists.txt", layout.root);
    const bool top_only = host.calls("aux_source_directory") && !host.calls("add_subdirectory");
    collect_sources(layout.root / "op_host", top_only ? 0 : kMaxSourceDepth, layout.host_sources);
    if (layout.host_sources.empty()) layout.host_sources = sources_below(layout.root / "op_host");
    // In a repository of operators this function picks the sources by their names, and takes no prototype for graphs.
    if (host.calls("add_modules_sources"))
      std::erase_if(layout.host_sources,
                    [](const fs::path& source) { return source.stem().string().ends_with("_proto"); });
    layout.kernel_sources = sources_below(layout.root / "op_kernel");
    for (const fs::path& folder : shared_folders(layout, {"common/src/tiling_base"}))
      collect_sources(folder, 0, layout.host_sources);
    return;
  }
  for (const fs::path& source : sources_below(layout.root)) {
    const SourceText text(source);
    if (text.mentions("__global__")) {
      layout.kernel_sources.push_back(source);
    } else if (text.mentions("OP_ADD") || text.mentions("gert")) {
      layout.host_sources.push_back(source);
    }
  }
}

void set_variable(Layout& layout, std::string_view name, const std::vector<std::string>& values) {
  if (values.empty() || values[0].find('$') != std::string::npos) return;
  if (name == "ASCEND_COMPUTE_UNIT") layout.chips = values;
  if (name == "vendor_name") layout.vendor = values[0];
}

// A preset that does not parse is CMake's to refuse: the OpDef still names the chips.
void read_presets(Layout& layout) {
  const fs::path path = layout.root / kPresetsFile;
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable) || fs::file_size(path, unreadable) > kMaxPresetBytes) return;
  const auto presets = nlohmann::json::parse(read_source(path), nullptr, false, true);
  for (const std::string name : {"ASCEND_COMPUTE_UNIT", "vendor_name"}) {
    for (const char* const tail : {"", "/value"}) {
      const nlohmann::json::json_pointer at("/configurePresets/0/cacheVariables/" + name + tail);
      if (presets.contains(at) && presets[at].is_string())
        set_variable(layout, name, cmake_list(presets[at].get<std::string>()));
    }
  }
}

void read_kernel_settings(Layout& layout, const CMakeCommand& command) {
  const std::vector<std::string>& words = command.arguments;
  const std::vector<std::string> chips = command.values("COMPUTE_UNIT");
  for (const std::string& chip : chips.empty() ? std::vector<std::string>(1) : chips) {
    const size_t op_at = command.name == "npu_op_kernel_options" ? 1 : 0;
    if ((op_at == 1 || command.name == "add_ops_compile_options") && words.size() > op_at) {
      // A repository's own add_ops_compile_options has a keyword first, and serves the operator of its folder.
      const bool for_all = words[op_at] == "ALL" || words[op_at] == "OP_NAME";
      for (const std::string& flag : command.values("OPTIONS")) {
        if (is_portable_flag(flag)) layout.kernel_flags.push_back({for_all ? "" : words[op_at], chip, flag});
      }
    }
    const std::vector<std::string> op_type = command.values("OP_TYPE"), file = command.values("KERNEL_FILE");
    if (command.name == "npu_op_kernel_sources" && !op_type.empty() && !file.empty()) {
      const std::vector<std::string> folder = command.values("KERNEL_DIR");
      layout.kernel_files.push_back(
          {op_type[0], chip, (fs::path(folder.empty() ? "" : folder[0]) / file[0]).lexically_normal()});
    }
  }
}

// Where CMake would be started: at the project, or at the top of the repository of operators that it is part of.
fs::path cmake_top(const fs::path& root) {
  fs::path folder = root;
  for (int depth = 0; depth <= kMaxProjectDepth; ++depth, folder = folder.parent_path()) {
    const CMakeText text(folder / "CMakeLists.txt", folder);
    if (text.calls("project")) return folder;
    if (text.commands().empty()) break;
  }
  return root;
}

void read_cmake(Layout& layout) {
  const fs::path top = cmake_top(layout.root);
  for (const char* const file : kCMakeFiles) {
    const CMakeText text(layout.root / file, top);
    for (const CMakeCommand& command : text.commands()) {
      if (command.conditional) continue;
      const std::vector<std::string>& words = command.arguments;
      if (command.name == "set" && words.size() > 1) {
        set_variable(layout, words[0], {words.begin() + 1, std::ranges::find(words, "CACHE")});
      }
      read_kernel_settings(layout, command);
      if (command.name == "npu_op_code_gen") {
        std::ranges::copy_if(command.values("COMPILE_OPTIONS"), std::back_inserter(layout.host_flags),
                             is_portable_flag);
      }
    }
  }
}

// The architecture that a folder's name or the last word of a file's name stands for, or 0.
uint32_t arch_named(const std::string& word) {
  static constexpr std::pair<std::string_view, uint32_t> kTags[] = {
      {"arch20", 2002}, {"arch22", 2201}, {"arch32", 2201}, {"arch30", 3002}, {"arch35", 3510}, {"apt", 3510}};
  for (const auto& [tag, arch] : kTags) {
    if (word == tag) return arch;
  }
  for (const soc::Soc& soc : soc::all()) {
    if (word == soc.family) return soc.arch;
  }
  return 0;
}

}  // namespace

bool KernelSetting::applies(std::string_view to_op_type, const soc::Soc& soc) const {
  return (op_type.empty() || op_type == to_op_type) && (chip.empty() || host::is_family(chip, soc));
}

std::vector<fs::path> sources_below(const fs::path& folder) {
  std::vector<fs::path> sources;
  collect_sources(folder, kMaxSourceDepth, sources);
  return sources;
}

std::vector<fs::path> supporting_files(const Layout& layout) {
  std::vector<fs::path> files = {layout.root / kPresetsFile};
  for (const char* const file : kCMakeFiles) files.push_back(layout.root / file);
  for (const char* const half : {"op_host", "op_kernel"})
    collect_sources(layout.root / half, kMaxSourceDepth, files, kHeaderExtensions);
  std::error_code unreadable;
  std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file, unreadable); });
  return files;
}

std::vector<fs::path> find_projects(const fs::path& folder) {
  std::error_code missing;
  const fs::path start = fs::canonical(folder, missing);
  std::vector<fs::path> projects;
  if (missing) return projects;
  const bool is_half = start.filename() == "op_host" || start.filename() == "op_kernel";
  collect_projects(is_half ? start.parent_path() : start, kMaxProjectDepth, projects);
  return projects;
}

Layout find_layout(const fs::path& folder) {
  std::error_code unreadable;
  if (!fs::is_directory(folder, unreadable)) throw Error(fmt::format("{} is not a folder", folder.string()));
  const std::vector<fs::path> projects = find_projects(folder);
  if (projects.empty()) {
    throw Error(fmt::format("{} holds no operator project: a folder with op_host/ and op_kernel/", folder.string()));
  }
  if (projects.size() > 1) {
    std::string list;
    for (size_t i = 0; i < std::min<size_t>(projects.size(), 10); ++i) list += "\n  " + projects[i].string();
    throw Error(
        fmt::format("{} holds {} operator projects; name one of them:{}", folder.string(), projects.size(), list));
  }
  Layout layout;
  layout.root = projects[0];
  find_sources(layout);
  if (layout.host_sources.empty()) throw Error(fmt::format("{} has no host source", layout.root.string()));
  read_presets(layout);
  read_cmake(layout);
  return layout;
}

std::vector<fs::path> op_api_folders(const Layout& layout) {
  std::vector<fs::path> folders = {layout.root / "op_api", layout.root / "op_host/op_api"};
  std::error_code unreadable;
  std::erase_if(folders, [&](const fs::path& folder) { return !fs::is_directory(folder, unreadable); });
  return folders;
}

std::vector<fs::path> overriding_host_folders(const Layout& layout) {
  return shared_folders(layout, {"common/include", "utils/inc"});
}

std::vector<fs::path> fallback_host_folders(const Layout& layout) {
  std::vector<fs::path> folders = {layout.root / "op_kernel", layout.root};
  // In a repository of operators, includes may start at any folder up to its top, or at its shared headers.
  for (const char* const above : {"..", "../..", "../../.."})
    folders.push_back((layout.root / above).lexically_normal());
  append(folders, shared_folders(layout, {"common/inc"}));
  return folders;
}

std::vector<fs::path> host_include_folders(const Layout& layout) {
  std::vector<fs::path> folders = {layout.root / "op_host"};
  for (const std::string& flag : layout.host_flags) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  append(folders, overriding_host_folders(layout));
  append(folders, fallback_host_folders(layout));
  return folders;
}

std::vector<fs::path> kernel_include_folders(const Layout& layout) {
  std::vector<fs::path> folders = {layout.root / "op_kernel"};
  for (const KernelSetting& flag : layout.kernel_flags) {
    if (flag.value.starts_with("-I")) folders.emplace_back(flag.value.substr(2));
  }
  std::ranges::copy(shared_folders(layout, {"utils/inc/kernel", "common/include/kernel"}), std::back_inserter(folders));
  return folders;
}

bool is_for_other_chip(const Layout& layout, const fs::path& source, const soc::Soc& soc) {
  const std::string stem = source.stem();
  const fs::path names = source.parent_path().lexically_relative(layout.root) / stem.substr(stem.rfind('_') + 1);
  return std::any_of(names.begin(), names.end(), [&](const fs::path& name) {
    const uint32_t arch = arch_named(name);
    return arch != 0 && arch != soc.arch;
  });
}

bool is_portable_flag(std::string_view flag) {
  const bool is_preprocessor = flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I");
  // Host code shares objects with the library, and so must have its std::string.
  return flag.size() > 2 && flag.find('$') == std::string_view::npos && !flag.starts_with("-D_GLIBCXX_USE_CXX11_ABI") &&
         (is_preprocessor || flag.starts_with("--cce-auto-sync") || compiler::is_device_flag(flag));
}

}  // namespace ascsim::op
