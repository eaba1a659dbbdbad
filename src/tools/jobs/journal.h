// A file of lines that only grows, and that a process may be killed while writing.
#pragma once

#include "base/files.h"

namespace ascsim::jobs {

// Its functions throw Error, naming the file.
class Journal {
 public:
  // Creates the file if it is missing.
  explicit Journal(fs::path path);

  const fs::path& path() const { return path_; }
  uint64_t bytes() const;
  // False if another process has it. It is ours until every copy of this object, forked ones too, is closed.
  bool lock() const;
  void close() { file_.reset(); }

  // Ends an unfinished last line first. The line has no end of its own.
  void append(const std::string& line) const;
  // Waits until the file would survive a loss of power.
  void sync() const;
  void truncate(uint64_t bytes) const;

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  Descriptor file_;
};

}  // namespace ascsim::jobs
