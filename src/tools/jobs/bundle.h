// The files that a job reads: to tell whether it has changed, and to send it to another machine.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <vector>

namespace ascsim::jobs {

inline constexpr uint64_t kLargestBundle = 256 << 20;

// What is missing or unreadable is passed over: the job itself will say so.
class Bundle {
 public:
  using Path = std::filesystem::path;

  // A file, or a folder with all that it holds.
  void add(const Path& path);
  // With the headers that they include, also through -I and -include in `flags`.
  void add_sources(const std::vector<Path>& sources, std::vector<Path> include_folders,
                   const std::vector<std::string>& flags);
  // Its sources and CMake files, and no build tree.
  void add_project(const Path& folder, const std::vector<std::string>& flags);
  // If it is FILE.py:FUNCTION: the file, the modules beside it that it imports, and the data that they name.
  void add_reference(const std::string& reference);
  // With the references and the data that it names.
  void add_case_file(const Path& path);
  // The files and folders that strings in `file` name, from there or from the current folder. A job may write these, so
  // the digest leaves them out.
  void add_data_named_in(const Path& file);

  // Of the contents, and of the places of those files that lie in `base`. It remembers each file's for this process.
  std::string digest(const Path& base) const;

  // Throws Error beyond kLargestBundle.
  nlohmann::json pack() const;
  // Into the cache. Returns the folder that stands for the sender's root.
  static Path unpack(const nlohmann::json& packed);

 private:
  // Notes the folders and links on the way. Returns the canonical path; empty if there is none.
  Path follow(const Path& path);
  // False unless it is a file that is new here.
  bool add_file(const Path& path, bool in_digest = true);
  void add_script(const Path& path, const Path& import_folder);

  std::map<Path, bool> files_;  // Whether each is in the digest.
  std::map<Path, Path> links_;
  std::set<Path> folders_, scripts_;
};

// The FILE.py of FILE.py:FUNCTION; empty for an expression.
std::string file_of_reference(const std::string& reference);

}  // namespace ascsim::jobs
