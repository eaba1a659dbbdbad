// Helpers for files. A failure is an Error or a MachineFault that names the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace ascsim {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);
// Of 64 KiB each, but for the last, if it is a regular file.
void read_in_pieces(const fs::path& path, const std::function<void(std::string_view)>& take);
void write_file(const fs::path& path, std::string_view text);
// Leaves the file's time alone if it already has this text.
void update_file(const fs::path& path, std::string_view text);
// Replaces `to` with a copy of `from`, even while a program runs from it.
void replace_file(const fs::path& from, const fs::path& to);

// Changes whenever the file does: its size and time. Empty if it is missing.
std::string stamp_of(const fs::path& path);

// A private folder, removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Owns a file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { reset(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  void reset(int number = -1);
  // All of it. Sets errno on failure.
  bool write(std::string_view bytes) const;

 private:
  int number_;
};

// A file with no name, which child processes can write.
class MemoryFile : public Descriptor {
 public:
  MemoryFile();

  // Valid in this process and its forks.
  std::string path() const;
  std::string read(uint64_t most_bytes) const;
};

}  // namespace ascsim
