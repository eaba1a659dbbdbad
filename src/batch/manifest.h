// A list of candidates, each with its own options. docs/batch.md has the format.
#pragma once

#include "batch/candidate.h"

namespace ascsim::batch {

struct ManifestEntry {
  Candidate candidate;
  // Where its reference and its case file were named: the manifest's folder, or empty for the command line.
  std::filesystem::path reference_folder = {}, cases_folder = {};
};

// What an entry leaves out comes from `defaults`. Throws op::Error, with the position.
std::vector<ManifestEntry> read_manifest(const std::filesystem::path& path, const Candidate& defaults);

// What a candidate is called that has only its folder to go by.
std::string name_for(const std::filesystem::path& folder);

}  // namespace ascsim::batch
