// A list of candidates, each with its own options. docs/batch.md has the format.
#pragma once

#include "base/json/value.h"
#include "tools/batch/candidate.h"

namespace ascsim::batch {

struct ManifestEntry {
  Candidate candidate;
  // Where its reference and its case file were named: the manifest's folder, or empty for the command line.
  fs::path reference_folder = {}, cases_folder = {};
};

class Manifest {
 public:
  // What an entry leaves out comes from `defaults`. `visit` sees each one as it is read. Throws Error, with the
  // position.
  Manifest(const fs::path& path, Candidate defaults, const std::function<void(const ManifestEntry&)>& visit);

  size_t size() const { return entries_.size(); }
  ManifestEntry operator[](size_t index) const;

 private:
  fs::path folder_;
  Candidate defaults_;
  JsonValue origin_;
  std::vector<std::string> entries_;  // As JSON.
};

// What a candidate is called that has only its folder to go by.
std::string name_for(const fs::path& folder);

}  // namespace ascsim::batch
