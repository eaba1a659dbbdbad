// The build cache: folders named by a hash of all that decides their contents. Safe across threads and processes.
#pragma once

#include <functional>

#include "base/files.h"

namespace ascsim {

// 128-bit FNV-1a over a sequence of strings.
class Key {
 public:
  explicit Key(std::string_view kind) : kind_(kind) {}

  Key& add(std::string_view text);
  Key& add(const std::vector<std::string>& texts);
  // Its bytes, at several gigabytes a second. Throws Error if it cannot be read.
  Key& add_file(const fs::path& path);
  std::string digest() const;  // 32 hexadecimal digits.
  std::string name() const { return kind_ + "-" + digest(); }

 private:
  std::string kind_;
  __uint128_t state_ = (__uint128_t{0x6c62272e07bb0142} << 64) | 0x62b821756295c58d;
};

// ASCSIM_CACHE_DIR, or ascsim in the user's cache folder, or a private one under /tmp if neither can be written.
const fs::path& cache_folder();

// Returns the entry's folder. Unless it is complete, undamaged and `is_fresh`, `fill` first runs on the empty folder,
// under a lock. If `fill` throws, the entry is dropped. An entry lasts at least ten minutes from its last use.
fs::path cached(const Key& key, const std::function<void(const fs::path&)>& fill,
                const std::function<bool(const fs::path&)>& is_fresh = {});

// An entry that jobs run in, and so may change while others use it. It is never emptied: `mend` runs at every use,
// under the lock, and writes what is missing or wrong.
fs::path cached_workplace(const Key& key, const std::function<void(const fs::path&)>& mend);

// Drops the least recently used entries of `folder` until it holds at most `bytes`. cached() does so now and then,
// with ASCSIM_CACHE_MB (2048 by default).
void trim_cache(const fs::path& folder, uint64_t bytes);

}  // namespace ascsim
