#include "base/process/environment.h"

#include <sched.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace ascsim::process {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void set_variables(const Environment& variables) {
  for (const auto& [name, value] : variables) {
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  }
}

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> rows;
  for (char** row = environ; *row != nullptr; ++row) {
    if (!changes.contains(std::string(*row, std::strcspn(*row, "=")))) rows.emplace_back(*row);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) rows.push_back(name + '=' + value);
  }
  return rows;
}

fs::path find_program(const std::string& name, const std::string& search_path) {
  const auto is_executable = [](const fs::path& path) {
    std::error_code ignored;
    return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path, ignored);
  };
  if (contains(name, "/")) return is_executable(name) ? fs::absolute(name) : fs::path();
  std::string folders = search_path.empty() ? variable("PATH") : search_path;
  if (folders.empty()) folders = "/usr/local/bin:/usr/bin:/bin";
  for (const std::string& folder : split(folders, ':')) {
    if (is_executable(fs::path(folder) / name)) return fs::absolute(fs::path(folder) / name);
  }
  return {};
}

size_t usable_processors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set)
                                                      : std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace ascsim::process
