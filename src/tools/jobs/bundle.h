// The files that a job reads: to tell whether it has changed, and to send it to another machine.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "project/sources/archive.h"

namespace ascsim::jobs {

inline constexpr uint64_t kLargestBundle = 256 << 20;

// Beside sources, a job reads scripts and data.
class Bundle : public op::FileSet {
 public:
  // A file, or a folder with all that it holds.
  void add(const fs::path& path);
  // Its sources and CMake files, and no build tree.
  void add_project(const fs::path& folder, const std::vector<std::string>& flags);
  // If it is FILE.py:FUNCTION: the file, the modules beside it that it imports, and the data that they name.
  void add_reference(const std::string& reference);
  // With the references and the data that it names.
  void add_case_file(const fs::path& path);
  // The files and folders that strings in `file` name, from there or from the current folder. A job may write these, so
  // the digest leaves them out.
  void add_data_named_in(const fs::path& file);

  // Of the contents, and of the places of those files that lie in `base`. It remembers each file's for this process.
  std::string digest(const fs::path& base) const;

  // Throws Error beyond kLargestBundle.
  nlohmann::json pack() const;
  // Into the cache. Returns the folder that stands for the sender's root.
  static fs::path unpack(const nlohmann::json& packed);

 private:
  void add_script(const fs::path& path, const fs::path& import_folder);

  std::set<fs::path> data_, scripts_;
};

// The FILE.py of FILE.py:FUNCTION; empty for an expression.
std::string file_of_reference(const std::string& reference);

}  // namespace ascsim::jobs
