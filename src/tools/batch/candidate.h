// What `ascsim batch` judges: an operator project or a bundle, with all that bears on its verdict.
#pragma once

#include <functional>

#include "base/process/contain.h"
#include "tools/tune/target.h"

namespace ascsim::batch {

inline constexpr process::Limits kDefaultLimits = {120, uint64_t{4} << 30};
inline constexpr size_t kMostCandidates = 1'000'000;

struct Candidate {
  std::string name;
  bool named = false;                            // By a manifest, and not after its folder.
  tune::ProjectOptions project;                  // Its timeout is for one case. Its shapes are not used:
  std::vector<std::vector<std::string>> shapes;  // these are, as the --shape options of each pattern.
  std::string case_file;
  bool checks = true, strict = false;
  std::vector<std::string> allowed;
  process::Limits limits = kDefaultLimits;
  std::vector<std::string> sent;  // Further files and folders that it reads.

  // Then project.folder is a file (bundles.h).
  bool is_bundle() const;
  jobs::Bundle files() const;
  // Of those files and of its options, apart from the limits and from where it lies.
  std::string digest() const;
};

// "512M", "1.5G", "2GiB"; a bare number is in MiB. Throws Error.
uint64_t parse_memory(std::string_view text);

// A Candidate takes a kilobyte, so those of a manifest are made when they are asked for.
class Candidates {
 public:
  using Maker = std::function<Candidate(size_t index)>;

  // `make` is asked for those from 0 to count - 1.
  void append(size_t count, Maker make);
  size_t size() const { return parts_.empty() ? 0 : parts_.rbegin()->first; }
  Candidate operator[](size_t index) const;

 private:
  std::map<size_t, Maker> parts_;  // By the index that follows their last.
};

struct Found {
  Candidates candidates;
  std::vector<std::string> notes;  // What was passed over.
};

// Each path is a project, a bundle, a folder of either, or a manifest. `defaults` has the command line's options.
// Throws Error on a wrong call; a candidate that is merely broken is left for its verdict.
Found find_candidates(const std::vector<std::string>& paths, const Candidate& defaults);

}  // namespace ascsim::batch
