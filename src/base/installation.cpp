#include "base/installation.h"

#include <dlfcn.h>
#include <unistd.h>

#include <set>

#include "base/cache.h"
#include "base/text.h"
#include "base/toolkit.h"

namespace ascsim {
namespace {

// The search path `name`, with `folders` moved to its front.
std::string prepended(const char* name, const std::vector<fs::path>& folders) {
  std::string list;
  for (const fs::path& folder : folders) list += folder.string() + ":";
  for (const std::string& folder : split(process::variable(name), ':')) {
    if ((":" + list).find(":" + folder + ":") == std::string::npos) list += folder + ":";
  }
  list.pop_back();
  return list;
}

fs::path find_installation() {
  static const char in_this_library = 0;
  Dl_info library = {};
  if (dladdr(&in_this_library, &library) == 0) throw Error("cannot find the file libascsim.so");
  return fs::canonical(library.dli_fname).parent_path().parent_path();
}

std::string identify_build() {
  std::set<fs::path> files = {kLibrary, kProjectLibrary, "bin/ascsim", "share/ascsim/python/ascsim/reference.py",
                              "share/ascsim/python/ascsim/bundle.py"};
  for (const char* const folder : {"include/vendor", "include/ascsim"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(installation() / folder)) {
      if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(installation()));
    }
  }
  // The translator is too large to read, so its size stands for it.
  Key key("build");
  key.add(std::to_string(fs::file_size(installation() / kTranslator)));
  for (const fs::path& file : files) key.add(file.string()).add_file(installation() / file);
  return key.digest();
}

}  // namespace

const fs::path& installation() {
  static const auto& folder = *new fs::path(find_installation());
  return folder;
}

const std::string& build_identity() {
  static const auto& identity = *new std::string(identify_build());
  return identity;
}

const fs::path& toolkit() {
  static const auto& folder = *new fs::path(complete_toolkit(installation()));
  return folder;
}

std::string python_program() {
  if (std::string chosen = process::variable("ASCSIM_PYTHON"); !chosen.empty()) return chosen;
  // PREFIX/lib/python3.11/site-packages/ascsim belongs to PREFIX/bin/python3.11.
  const fs::path library = installation().parent_path().parent_path();
  const std::string name = library.filename();
  const fs::path program = library.parent_path().parent_path() / "bin" / name;
  return name.starts_with("python3") && access(program.c_str(), X_OK) == 0 ? program.string() : "python3";
}

bool is_ours(const std::string& file) {
  // Compilers may resolve the link that a build tree has for its headers.
  static const auto& headers = *new std::string(installation() / "include/");
  static const auto& resolved = *new std::string(fs::weakly_canonical(headers) / "");
  for (const std::string& root : {headers, resolved}) {
    if (file.starts_with(root + "vendor/") || file.starts_with(root + "ascsim/")) return true;
  }
  if (file.starts_with((cache_folder() / kUsersSources).string())) return false;
  return file.starts_with((installation() / kToolkit).string()) || file.starts_with(toolkit().string()) ||
         file.starts_with(cache_folder().string());
}

process::Environment toolkit_environment() {
  const fs::path& home = toolkit();
  process::Environment variables = {
      {"PATH", prepended("PATH", {home / "bin"})},
      {"LD_LIBRARY_PATH", prepended("LD_LIBRARY_PATH", {home / "lib64"})},
      {"LIBRARY_PATH", prepended("LIBRARY_PATH", {home / "lib64"})},
      {"CMAKE_PREFIX_PATH", prepended("CMAKE_PREFIX_PATH", {home / "lib64/cmake"})},
      {"PYTHONPATH", prepended("PYTHONPATH", {home / "python/site-packages"})},
      {"ASCEND_OPP_PATH", home / "opp"},
      {"NPU_HOST_LIB", home / "lib64"},
  };
  for (const char* name : {"ASCEND_HOME_PATH", "ASCEND_HOME_DIR", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH",
                           "ASCEND_AICPU_PATH", "DDK_PATH"}) {
    variables[name] = home;
  }
  // The user's own stays.
  if (const fs::path chosen = process::variable("CMAKE_TOOLCHAIN_FILE");
      chosen.empty() || contains(chosen.string(), "ascsim/toolkit"))
    variables["CMAKE_TOOLCHAIN_FILE"] = home / "toolchain.cmake";
  return variables;
}

}  // namespace ascsim
