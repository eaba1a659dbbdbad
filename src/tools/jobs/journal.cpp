#include "tools/jobs/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace ascsim::jobs {

Journal::Journal(fs::path path) : path_(std::move(path)) {
  file_.reset(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file_.get() < 0) fail();
}

void Journal::fail() const {
  throw MachineFault(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

uint64_t Journal::bytes() const {
  struct stat status = {};
  return fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

// Some network file systems have no locks; there we go on without.
bool Journal::lock() const { return flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void Journal::append(const std::string& line) const {
  char last = '\n';
  if (const auto size = static_cast<off_t>(bytes()); size > 0 && pread(file_.get(), &last, 1, size - 1) < 0) fail();
  if (!file_.write((last == '\n' ? "" : "\n") + line + '\n')) fail();
}

void Journal::sync() const {
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail();
}

void Journal::truncate(uint64_t bytes) const {
  if (ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) fail();
}

}  // namespace ascsim::jobs
