#include "harness.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>

#include "base/files.h"

// Declared here because clang-tidy comes without the sanitizers' headers.
extern "C" void __sanitizer_report_error_summary(const char* summary);

namespace ascsim::fuzz {

void require(bool holds, std::string_view law, std::string_view evidence) {
  if (holds) return;
  // Standard error is closed, for the parsers' warnings would flood it.
  __sanitizer_report_error_summary(fmt::format("broken law: {}\n{}", law, evidence).c_str());
  std::abort();
}

std::filesystem::path saved(const std::filesystem::path& name, std::string_view text) {
  static const std::filesystem::path folder = std::filesystem::current_path();
  // Truncating a file instead would make some file systems write it to the disk.
  if (!std::filesystem::remove(folder / name)) std::filesystem::create_directories((folder / name).parent_path());
  write_file(folder / name, text);
  return folder / name;
}

}  // namespace ascsim::fuzz

// libFuzzer counts wall time. Under a soft limit of CPU time, SIGUSR1 makes it stop and print its totals.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    ascsim::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const std::exception& error) {
    ascsim::fuzz::require(false, "no other exception than the documented one", error.what());
  }
  return 0;
}
