// The seal is a list of pieces that end in NUL: a digest of the files' statuses, a digest of their contents, and their
// names. Both digests cover the names, so a damaged seal matches nothing.
#include "base/seal.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "base/cache.h"

namespace ascsim {
namespace {

constexpr const char* kSeal = "seal";

std::string boot_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

// No program can set the time of a file's last change of status.
std::string digest_of_statuses(const fs::path& folder, const std::vector<std::string>& names) {
  static const auto& boot = *new std::string(boot_id());
  Key key("statuses");
  key.add(boot).add(names);
  for (const std::string& name : names) {
    struct stat status = {};
    stat((folder / name).c_str(), &status);
    key.add(fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  }
  return key.digest();
}

std::string digest_of_contents(const fs::path& folder, const std::vector<std::string>& names) {
  Key key("contents");
  key.add(names);
  for (const std::string& name : names) key.add_file(folder / name);
  return key.digest();
}

void write_seal(const fs::path& folder, const std::string& contents, std::vector<std::string> names) {
  names.insert(names.begin(), {digest_of_statuses(folder, names), contents});
  write_file(folder / kSeal, fmt::to_string(fmt::join(names, std::string_view("\0", 1))));
}

}  // namespace

void seal(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
  }
  write_seal(folder, digest_of_contents(folder, names), names);
}

bool is_intact(const fs::path& folder) {
  try {
    const std::vector<std::string> pieces = split(read_file(folder / kSeal), '\0');
    if (pieces.size() < 2) return false;
    const std::vector<std::string> names(pieces.begin() + 2, pieces.end());
    if (pieces[0] == digest_of_statuses(folder, names)) return true;
    if (pieces[1] != digest_of_contents(folder, names)) return false;
    write_seal(folder, pieces[1], names);
    return true;
  } catch (const MachineFault&) {
    throw;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void break_seal(const fs::path& folder) {
  std::error_code ignored;
  fs::remove(folder / kSeal, ignored);
}

}  // namespace ascsim
