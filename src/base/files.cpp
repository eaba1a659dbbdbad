#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"

namespace ascsim {
namespace {

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int error = errno) {
  const std::string message = fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error));
  if (verb == "read" && machine_fault_in(message).empty()) throw Error(message);
  throw MachineFault(message);
}

}  // namespace

void read_in_pieces(const fs::path& path, const std::function<void(std::string_view)>& take) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail("read", path);
  for (char chunk[1 << 16];;) {
    const ssize_t bytes = read(file.get(), chunk, sizeof(chunk));
    if (bytes < 0) fail("read", path);
    if (bytes == 0) return;
    take({chunk, static_cast<size_t>(bytes)});
  }
}

std::string read_file(const fs::path& path) {
  std::string text;
  read_in_pieces(path, [&](std::string_view piece) { text += piece; });
  return text;
}

void write_file(const fs::path& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0 || !file.write(text)) fail("write", path);
}

void update_file(const fs::path& path, std::string_view text) {
  if (!fs::exists(path) || read_file(path) != text) write_file(path, text);
}

void replace_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  // A device such as /dev/null is written to, never replaced.
  if (fs::is_other(to, error)) return write_file(to, read_file(from));
  unlink(to.c_str());
  if (!fs::copy_file(from, to, error)) fail("write", to, error.value());
}

std::string stamp_of(const fs::path& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{}-{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  std::string name = fs::absolute(error ? "/tmp" : parent) / "ascsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("create", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

MemoryFile::MemoryFile() : Descriptor(memfd_create("ascsim", MFD_CLOEXEC)) {
  if (get() < 0) fail("create", "a file in memory");
}

std::string MemoryFile::path() const { return fmt::format("/proc/self/fd/{}", get()); }

std::string MemoryFile::read(uint64_t most_bytes) const {
  std::string bytes(std::min<uint64_t>(lseek(get(), 0, SEEK_END), most_bytes), 0);
  bytes.resize(std::max<ssize_t>(pread(get(), bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

}  // namespace ascsim
