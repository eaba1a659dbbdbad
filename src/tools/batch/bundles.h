// Bundles: what generation pipelines keep of an operator, its PyTorch binding and its model, as strings in one file.
#pragma once

#include "tools/batch/candidate.h"

namespace ascsim::batch {

// Whether it is a file with a line that assigns one of a bundle's strings.
bool looks_like_bundle(const fs::path& path);

// `given` is a reference, or a folder below which one has the bundle's name. Then empty if none has.
fs::path reference_for_bundle(const fs::path& bundle, const fs::path& given);

// In the contained process. It posts how far it has come, and last the result.
void examine_bundle(const Candidate& candidate, const process::Inside& inside);

}  // namespace ascsim::batch
