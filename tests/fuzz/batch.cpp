// What `ascsim batch` reads: manifests, its file of results, and sizes of memory.
#include "base/files.h"
#include "harness.h"
#include "tools/batch/manifest.h"
#include "tools/batch/results.h"

namespace ascsim::fuzz {
namespace {

void try_manifest(const std::string& file) {
  accepts<Error>(file, [&] {
    std::vector<std::string> names;
    const batch::Manifest manifest(file, {}, [&](const batch::ManifestEntry& entry) {
      const process::Limits& limits = entry.candidate.limits;
      require(limits.seconds > 0 && limits.memory_bytes > 0, "a candidate has limits");
      names.push_back(entry.candidate.name);
    });
    for (size_t i = 0; i < names.size(); ++i) require(manifest[i].candidate.name == names[i], "an entry is kept");
  });
}

void try_results(const std::string& file, std::string_view input) {
  const batch::Candidate candidate = {.name = "new", .named = true};
  const auto add = [&] { batch::ResultsFile(file).add(candidate, "0", R"({"verdict":"pass","message":""})"); };
  if (accepts<std::runtime_error>(file, add)) {
    require(batch::ResultsFile(file).standing(candidate, "0").has_value(), "a batch that resumes loses no result");
  } else {
    require(read_file(file) == input, "a file that is refused stays as it was");
  }
}

}  // namespace

void try_input(std::string_view input) {
  accepts<Error>("", [&] { require(batch::parse_memory(input) > 0, "a size is not zero"); });
  const std::string file = saved("input.jsonl", input);
  try_manifest(file);
  try_results(file, input);
}

}  // namespace ascsim::fuzz
