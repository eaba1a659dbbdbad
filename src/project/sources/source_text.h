// What a project's sources may need under any chip, types and tiling key, which must be known before one is compiled.
// It comes from their tokens, so every branch of a condition counts.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "base/files.h"

namespace ascsim::op {

// Throws Error if it cannot be read, or is over 64 MB.
std::string read_source(const fs::path& path);

struct KernelEntry {
  std::string name;
  bool is_template = false;
  std::vector<std::string> parameters;  // Their names. Empty if a macro or a condition hides them.
};

class SourceText {
 public:
  // The file, and those that it includes from its own folder, from `folders`, or through -I and -include in `flags`.
  explicit SourceText(const fs::path& path, std::vector<fs::path> folders = {},
                      const std::vector<std::string>& flags = {});

  // Canonical; the file itself comes first.
  const std::vector<fs::path>& files() const { return files_; }
  // The included ones as they were named, perhaps through links.
  const std::vector<fs::path>& spellings() const { return spellings_; }
  // Outside comments and strings.
  bool mentions(const std::string& word) const { return words_.contains(word); }
  // The file in which the word is first mentioned; empty if there is none.
  fs::path file_of(std::string_view word) const;
  // The arguments of every `name(...)`, as text.
  std::vector<std::vector<std::string>> calls(std::string_view name) const;
  std::vector<KernelEntry> kernels() const;

 private:
  void add(const fs::path& path, const std::vector<fs::path>& folders);
  std::vector<std::string> arguments_at(size_t open) const;

  std::vector<fs::path> files_, spellings_;
  std::vector<size_t> first_tokens_;  // Of each file.
  std::vector<std::string> tokens_;
  std::unordered_set<std::string> words_;
};

}  // namespace ascsim::op
