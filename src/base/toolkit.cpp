#include "base/toolkit.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/installation.h"
#include "base/process/environment.h"

namespace ascsim {
namespace {

constexpr const char* kStamp = "made-for";
constexpr const char* kPackages = "opp";

fs::path data_folder() {
  const fs::path data = process::variable("XDG_DATA_HOME"), home = process::variable("HOME");
  for (const fs::path& parent : {data, home / ".local/share"}) {
    std::error_code ignored;
    if (!parent.is_absolute()) continue;
    fs::create_directories(parent / "ascsim", ignored);
    if (access((parent / "ascsim").c_str(), W_OK | X_OK) == 0) return parent / "ascsim";
  }
  return cache_folder().parent_path();
}

void lay_out(const fs::path& installation, const fs::path& toolkit) {
  for (const fs::directory_entry& entry : fs::directory_iterator(toolkit)) {
    if (entry.path().filename() != kPackages) fs::remove_all(entry);
  }
  fs::create_directories(toolkit / kPackages / "vendors");
  const fs::path shipped = installation / kToolkit;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(shipped)) {
    if (!entry.is_regular_file()) continue;
    const fs::path copy = toolkit / entry.path().lexically_relative(shipped);
    fs::create_directories(copy.parent_path());
    write_file(copy, read_file(entry));
  }
  for (const std::string& line : split(read_file(shipped.string() + ".links"), '\n')) {
    const size_t tab = line.find('\t');
    const fs::path link = toolkit / line.substr(0, tab), target = line.substr(tab + 1);
    const fs::path inside = target.lexically_relative(kToolkit);
    fs::create_directories(link.parent_path());
    fs::remove_all(link);
    fs::create_symlink(*inside.begin() == ".." ? installation / target : toolkit / inside, link);
  }
}

}  // namespace

fs::path complete_toolkit(const fs::path& installation) {
  if (fs::is_symlink(installation / kToolkit / "bin/ascsim")) return installation / kToolkit;

  fs::path toolkit = data_folder() / Key("toolkit").add(installation.string()).name();
  const std::string stamp = installation.string() + '\n' + stamp_of(installation / kLibrary) + '\n';
  const auto is_current = [&] { return fs::exists(toolkit / kStamp) && read_file(toolkit / kStamp) == stamp; };
  fs::create_directories(toolkit);
  const Descriptor lock(open(toolkit.c_str(), O_RDONLY | O_CLOEXEC));
  while (flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) continue;
  if (!is_current()) {
    lay_out(installation, toolkit);
    write_file(toolkit / kStamp, stamp);
  }
  return toolkit;
}

}  // namespace ascsim
