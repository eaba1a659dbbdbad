#include "base/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/process/environment.h"
#include "base/seal.h"

namespace ascsim {
namespace {

using namespace std::chrono_literals;

constexpr auto kLease = 10min, kTrimInterval = 1min;
constexpr uint64_t kDefaultMegabytes = 2048;
constexpr const char* kLayout = "v2";

// Lock files lie beside the entries and go with them, so check that the one we hold is still the one at the path.
class Lock {
 public:
  Lock(const fs::path& entry, bool wait) : path_(entry.string() + ".lock") {
    for (struct stat held = {}, named = {};;) {
      file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
      if (file_ < 0) {
        throw MachineFault(fmt::format("cannot write {}: {}; set ASCSIM_CACHE_DIR to another folder", path_.string(),
                                       std::strerror(errno)));
      }
      const int error = flock(file_, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
      busy_ = error == EWOULDBLOCK;
      const bool same = fstat(file_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
      if (busy_ || (error != EINTR && same)) return;
      close(file_);
    }
  }
  ~Lock() {
    if (!busy_) unlink(path_.c_str());
    close(file_);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  bool busy() const { return busy_; }

 private:
  fs::path path_;
  int file_ = -1;
  bool busy_ = false;
};

fs::file_time_type::duration age_of(const fs::path& path) {
  std::error_code error;
  const auto time = fs::last_write_time(path, error);
  return error ? fs::file_time_type::duration::max() : fs::file_time_type::clock::now() - time;
}

bool can_use(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return access(folder.c_str(), W_OK | X_OK) == 0;
}

fs::path choose_folder() {
  if (const std::string chosen = process::variable("ASCSIM_CACHE_DIR"); !chosen.empty()) {
    if (can_use(fs::path(chosen) / kLayout)) return fs::absolute(chosen) / kLayout;
    throw MachineFault(fmt::format("cannot write to {}, which ASCSIM_CACHE_DIR names", chosen));
  }
  const fs::path caches = process::variable("XDG_CACHE_HOME"), home = process::variable("HOME");
  for (const fs::path& parent : {caches, home / ".cache"}) {
    if (parent.is_absolute() && can_use(parent / "ascsim" / kLayout)) return parent / "ascsim" / kLayout;
  }
  // We run what we find there, so it must be ours alone.
  const fs::path spare = fmt::format("/tmp/ascsim-cache-{}", getuid());
  mkdir(spare.c_str(), 0700);
  struct stat status = {};
  if (lstat(spare.c_str(), &status) == 0 && status.st_uid == getuid() && status.st_mode == (S_IFDIR | 0700) &&
      can_use(spare / kLayout)) {
    return spare / kLayout;
  }
  throw MachineFault("found no folder for the build cache; set ASCSIM_CACHE_DIR");
}

void trim_now_and_then(const fs::path& folder) {
  if (age_of(folder / "trimmed") < kTrimInterval) return;
  write_file(folder / "trimmed", "\n");
  const uint64_t megabytes = std::strtoull(process::variable("ASCSIM_CACHE_MB").c_str(), nullptr, 10);
  trim_cache(folder, std::min<uint64_t>(megabytes == 0 ? kDefaultMegabytes : megabytes, UINT32_MAX) << 20);
}

// `prepare` runs under the entry's lock, and says whether the cache has grown.
fs::path use_entry(const Key& key, const std::function<bool(const fs::path&)>& prepare) {
  fs::path entry = cache_folder() / key.name();
  bool has_grown = false;
  try {
    const Lock lock(entry, true);
    has_grown = prepare(entry);
    utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
  } catch (const fs::filesystem_error& error) {
    throw MachineFault(error.what());
  }
  if (has_grown) trim_now_and_then(cache_folder());
  return entry;
}

}  // namespace

Key& Key::add(std::string_view text) {
  constexpr __uint128_t kPrime = (__uint128_t{1} << 88) + 0x13b;
  for (const char c : text) state_ = (state_ ^ static_cast<uint8_t>(c)) * kPrime;
  state_ = (state_ ^ (text.size() + 256)) * kPrime;
  return *this;
}

Key& Key::add(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) add(text);
  return add(std::to_string(texts.size()));
}

Key& Key::add_file(const fs::path& path) {
  read_in_pieces(path, [&](std::string_view piece) { add(std::to_string(std::hash<std::string_view>()(piece))); });
  return add("");
}

std::string Key::digest() const {
  return fmt::format("{:016x}{:016x}", static_cast<uint64_t>(state_ >> 64), static_cast<uint64_t>(state_));
}

const fs::path& cache_folder() {
  static const auto& folder = *new fs::path(choose_folder());
  return folder;
}

fs::path cached(const Key& key, const std::function<void(const fs::path&)>& fill,
                const std::function<bool(const fs::path&)>& is_fresh) {
  return use_entry(key, [&](const fs::path& entry) {
    if (is_intact(entry) && (!is_fresh || is_fresh(entry))) return false;
    break_seal(entry);
    fs::remove_all(entry);
    fs::create_directory(entry);
    try {
      fill(entry);
      seal(entry);
    } catch (...) {
      std::error_code ignored;
      fs::remove_all(entry, ignored);
      throw;
    }
    return true;
  });
}

fs::path cached_workplace(const Key& key, const std::function<void(const fs::path&)>& mend) {
  return use_entry(key, [&](const fs::path& entry) {
    const bool is_new = fs::create_directory(entry);
    mend(entry);
    return is_new;
  });
}

void trim_cache(const fs::path& folder, uint64_t bytes) {
  struct Entry {
    fs::path path;
    fs::file_time_type::duration age;
    uint64_t bytes;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  // Others add and remove files meanwhile.
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.is_directory(ignored)) continue;
    uint64_t size = 0;
    for (fs::recursive_directory_iterator file(entry, ignored); file != fs::end(file); file.increment(ignored)) {
      struct stat status = {};
      if (lstat(file->path().c_str(), &status) == 0) size += status.st_size;
    }
    entries.push_back({entry.path(), age_of(entry), size});
    total += size;
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.age > b.age; });
  for (const Entry& entry : entries) {
    if (total <= bytes) break;
    const Lock lock(entry.path, false);
    if (lock.busy() || age_of(entry.path) < kLease) continue;
    break_seal(entry.path);
    fs::remove_all(entry.path, ignored);
    total -= entry.bytes;
  }
}

}  // namespace ascsim
