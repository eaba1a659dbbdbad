// The user's sources: where they set the values that a search varies. Conditions are not evaluated, so every branch
// counts.
#pragma once

#include "base/files.h"
#include "tools/tune/space.h"

namespace ascsim::tune {

// The text of each file, by its canonical path.
using Files = std::map<fs::path, std::string>;

// An expression in one of the files.
struct SourceSpan {
  fs::path file;
  size_t offset = 0;
  std::string text;
};

struct Edit {
  SourceSpan place;
  std::string value;
};

class Sources {
 public:
  Sources() = default;
  explicit Sources(Files files);

  const Files& files() const { return files_; }
  // The values of object-like macros and named constants, and of variables that are declared with a plain integer.
  const std::map<std::string, std::vector<SourceSpan>>& definitions() const { return definitions_; }
  // Outside comments and strings.
  size_t mentions(const std::string& name) const;

  // The argument of SetBlockDim, or the first one of a launch.
  std::vector<SourceSpan> block_counts() const;
  // In `set_FIELD(value)` and `.FIELD = value`.
  std::vector<SourceSpan> assignments(std::string_view field) const;

  // Every line keeps its number.
  Files edited(std::vector<Edit> edits) const;
  std::vector<Edit> edits_for(const Values& constants) const;

 private:
  Files files_;
  std::map<std::string, std::vector<SourceSpan>> definitions_, assignments_;
  std::map<std::string, size_t> mentions_;
  std::vector<SourceSpan> block_counts_;

  friend class Scanner;
};

}  // namespace ascsim::tune
