#include "sim/runtime/loaded_code.h"

#include <mutex>

#include "ascsim/isa/target.h"
#include "base/files.h"

namespace ascsim::runtime {
namespace {

struct LoadedCode {
  std::mutex mutex;
  std::vector<std::span<uint8_t>> variables;
  std::vector<std::pair<fs::path, isa::PointerOrigin>> origins;
};

LoadedCode& loaded_code() {
  static LoadedCode& code = *new LoadedCode;
  return code;
}

}  // namespace

std::vector<std::span<uint8_t>> global_variables(size_t skipped) {
  LoadedCode& code = loaded_code();
  const std::lock_guard lock(code.mutex);
  return {code.variables.begin() + static_cast<ptrdiff_t>(skipped), code.variables.end()};
}

std::vector<findings::Location> pointer_origins(const findings::Location& use) {
  LoadedCode& code = loaded_code();
  const std::lock_guard lock(code.mutex);
  std::vector<findings::Location> found;
  for (const auto& [name, pointer] : code.origins) {
    if (pointer.line == use.line && name == fs::path(use.file).filename()) found.emplace_back(use.file, pointer.origin);
  }
  return found;
}

}  // namespace ascsim::runtime

namespace ascsim::isa {

void ascsim_add_global_variable(void* begin, uint64_t bytes) {
  runtime::LoadedCode& code = runtime::loaded_code();
  const std::lock_guard lock(code.mutex);
  code.variables.emplace_back(static_cast<uint8_t*>(begin), bytes);
}

void ascsim_add_pointer_origins(const char* file, const PointerOrigin* origins) {
  runtime::LoadedCode& code = runtime::loaded_code();
  const std::lock_guard lock(code.mutex);
  for (const fs::path name = fs::path(file).filename(); origins->line != 0; ++origins)
    code.origins.emplace_back(name, *origins);
}

}  // namespace ascsim::isa
