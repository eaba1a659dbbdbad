#include "tools/batch/candidate.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "base/cache.h"
#include "project/sources/layout.h"
#include "tools/batch/bundles.h"
#include "tools/batch/manifest.h"
#include "tools/batch/remote.h"
#include "tools/tune/remote.h"

namespace ascsim::batch {
namespace {

constexpr double kLeastMemory = 16 << 20, kMostMemory = 0x1p44;
constexpr std::string_view kProjectPrefix = "{project}/";

// A generator may have given up halfway. That earns a verdict too.
bool has_one_half(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_directory(folder / "op_host", unreadable) || fs::is_directory(folder / "op_kernel", unreadable);
}

// A manifest may name the folder above a project.
fs::path root_of(const fs::path& folder) {
  std::error_code unreadable;
  if (!fs::exists(folder, unreadable)) return fs::absolute(folder).lexically_normal();
  const std::vector<fs::path> projects = op::find_projects(folder);
  const fs::path root = fs::weakly_canonical(fs::absolute(projects.size() == 1 ? projects[0] : folder), unreadable);
  return unreadable ? fs::absolute(folder) : root;
}

// Whether any candidate has each file that the command line names.
using Lookups = std::map<std::string, bool>;

// `file` is as the user wrote it, in a manifest in `base` or, if that is empty, on the command line.
std::string locate(const std::string& file, const fs::path& base, const fs::path& project, Lookups& lookups) {
  const bool own = file.starts_with(kProjectPrefix);
  const fs::path in_project = project / file.substr(own ? kProjectPrefix.size() : 0);
  const fs::path in_base = fs::absolute(base / file);
  std::error_code missing;
  const bool project_has = !file.starts_with("./") && !file.starts_with("../") && fs::exists(in_project, missing);
  const bool base_has = !own && fs::exists(in_base, missing);
  if (project_has && base_has && !fs::equivalent(in_project, in_base, missing)) {
    throw Error(fmt::format("{0} may be {1} or {2}: write ./{0} for the first, or {3}{0} for the second", file,
                            in_base.string(), in_project.string(), kProjectPrefix));
  }
  if (base.empty()) lookups[file] |= project_has || base_has;
  return base_has ? in_base : in_project;
}

bool names_files(const Candidate& candidate) {
  return !candidate.case_file.empty() || !jobs::file_of_reference(candidate.project.cases.reference).empty();
}

size_t hash_of_places(const ManifestEntry& entry) {
  const Candidate& candidate = entry.candidate;
  return std::hash<std::string>()(fmt::format("{}\n{}\n{}\n{}\n{}", candidate.project.folder.native(),
                                              candidate.project.cases.reference, entry.reference_folder.native(),
                                              candidate.case_file, entry.cases_folder.native()));
}

// With the places of its project, its reference and its case file.
Candidate located(ManifestEntry entry, Lookups& lookups) {
  Candidate& candidate = entry.candidate;
  const fs::path& project = candidate.project.folder = root_of(candidate.project.folder);
  std::string& reference = candidate.project.cases.reference;
  if (candidate.is_bundle()) {
    if (!reference.empty())
      reference = reference_for_bundle(project, locate(reference, entry.reference_folder, project, lookups));
  } else if (const std::string file = jobs::file_of_reference(reference); !file.empty()) {
    if (file == reference) throw Error(fmt::format("name the reference's function too: {}:FUNCTION", file));
    reference.replace(0, file.size(), locate(file, entry.reference_folder, project, lookups));
  }
  if (!candidate.case_file.empty())
    candidate.case_file = locate(candidate.case_file, entry.cases_folder, project, lookups);
  return std::move(candidate);
}

class Finder {
 public:
  explicit Finder(const Candidate& defaults) : defaults_(defaults) {}

  void add_manifest(const fs::path& path) {
    std::unordered_set<size_t> asked;
    const auto manifest = std::make_shared<Manifest>(path, defaults_, [&](const ManifestEntry& entry) {
      // Many entries differ only in their shapes, and the file system is slow to ask.
      const Candidate& candidate = entry.candidate;
      if (names_files(candidate) && asked.insert(hash_of_places(entry)).second) located(entry, lookups_);
      admit(candidate);
    });
    found_.candidates.append(manifest->size(), [manifest](size_t index) {
      Lookups settled;
      return located((*manifest)[index], settled);
    });
  }

  void add_folder(const fs::path& folder) {
    std::vector<fs::path> projects = op::find_projects(folder);
    const fs::path real = fs::canonical(folder);
    if (projects.empty() && has_one_half(real)) projects = {real};
    if (projects.empty() && add_bundles(folder)) return;
    if (projects.size() != 1 || !real.string().starts_with(projects[0].string())) add_strays(real, projects);
    if (projects.empty()) {
      throw Error(fmt::format("{} holds no operator project: a folder with op_host/ and op_kernel/", folder.string()));
    }
    std::ranges::sort(projects);
    for (const fs::path& project : projects) add_one(folder / project.lexically_relative(real));
  }

  void add_one(const fs::path& path) {
    Candidate candidate = defaults_;
    candidate.project.folder = fs::canonical(path);
    if (!folders_.insert(candidate.project.folder).second) return;
    candidate.name = name_for(path);
    candidate = located({std::move(candidate)}, lookups_);
    admit(candidate);
    found_.candidates.append(1, [candidate](size_t /*index*/) { return candidate; });
  }

  Found finish() {
    for (const auto& [file, found] : lookups_) {
      if (!found) throw Error(fmt::format("there is no file {}, here or in any project", file));
    }
    return std::move(found_);
  }

 private:
  // False if there is none. Beside bundles, an answer that holds none earns a verdict too.
  bool add_bundles(const fs::path& folder) {
    std::set<fs::path> files(fs::directory_iterator(folder), {});
    if (std::ranges::none_of(files, looks_like_bundle)) return false;
    for (const fs::path& file : files) {
      if (looks_like_bundle(file) || file.extension() == ".txt") add_one(file);
    }
    return true;
  }

  void add_strays(const fs::path& folder, std::vector<fs::path>& projects) {
    std::set<fs::path> covered, passed_over;
    for (const fs::path& project : projects) covered.insert(folder / *project.lexically_relative(folder).begin());
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::error_code unreadable;
      const std::string name = entry.path().filename();
      if (!entry.is_directory(unreadable) || covered.contains(entry) || name.starts_with('.') || name == "__pycache__")
        continue;
      has_one_half(entry) ? projects.push_back(entry) : void(passed_over.insert(name));
    }
    if (passed_over.empty()) return;
    found_.notes.push_back(
        fmt::format("{} holds no operator project{}", (folder / *passed_over.begin()).string(),
                    passed_over.size() == 1 ? "" : fmt::format(", nor do {} more beside it", passed_over.size() - 1)));
  }

  void admit(const Candidate& candidate) {
    const test::CaseOptions& cases = candidate.project.cases;
    const size_t described =
        candidate.shapes.size() + cases.dtypes.size() + cases.ranges.size() + cases.values.size() + cases.absent.size();
    if (described + cases.attributes.size() + cases.inputs.size() + candidate.case_file.size() > 0 &&
        candidate.is_bundle()) {
      throw Error(fmt::format("{}: a bundle's reference makes the inputs: leave out the options that describe them",
                              candidate.name));
    }
    if (!candidate.case_file.empty() && described > 0) {
      throw Error(
          fmt::format("{}: a case file describes the inputs itself: leave out shape, dtype, range, value and absent",
                      candidate.name));
    }
    if (!names_.insert(candidate.name).second) {
      throw Error(fmt::format("two candidates are called {}: give each a \"name\" in the manifest", candidate.name));
    }
    if (names_.size() > kMostCandidates)
      throw Error(fmt::format("a batch may have {} candidates at most", kMostCandidates));
  }

  const Candidate& defaults_;
  Found found_;
  std::unordered_set<std::string> names_;
  std::set<fs::path> folders_;
  Lookups lookups_;
};

}  // namespace

bool Candidate::is_bundle() const {
  std::error_code unreadable;
  return fs::is_regular_file(project.folder, unreadable);
}

jobs::Bundle Candidate::files() const {
  jobs::Bundle bundle;
  if (is_bundle()) bundle.add(project.folder);
  tune::add_files(project, bundle);
  if (!case_file.empty()) bundle.add_case_file(case_file);
  for (const std::string& path : sent) bundle.add(path);
  return bundle;
}

std::string Candidate::digest() const {
  Candidate bare = *this;
  std::string& reference = bare.project.cases.reference;
  reference.erase(0, jobs::file_of_reference(reference).rfind('/') + 1);
  bare.case_file = fs::path(case_file).filename();
  bare.project.folder.clear();
  bare.project.timeout_seconds = 0;
  bare.limits = {};
  std::string options;
  nlohmann::json::to_cbor(to_json(bare), options);
  return Key("candidate").add(options).add(files().digest(project.folder)).digest();
}

void Candidates::append(size_t count, Maker make) { parts_.emplace(size() + count, std::move(make)); }

Candidate Candidates::operator[](size_t index) const {
  const auto part = parts_.upper_bound(index);
  return part->second(index - (part == parts_.begin() ? 0 : std::prev(part)->first));
}

uint64_t parse_memory(std::string_view text) {
  double number = 0;
  const char* const end = std::from_chars(text.begin(), text.end(), number).ptr;
  std::string unit = lower_cased({end, text.end()});
  std::erase(unit, ' ');
  const size_t power = std::string_view("kmgt").find(unit.empty() ? 'm' : unit[0]) + 1;
  const double bytes = std::ldexp(number, 10 * static_cast<int>(power));
  const bool spelt_well = power != 0 && (unit.size() <= 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
  if (!spelt_well || !(bytes >= kLeastMemory && bytes <= kMostMemory)) {
    throw Error(fmt::format("'{}' is no size of memory from 16M to 16T: write 512M or 4G", text));
  }
  return static_cast<uint64_t>(bytes);
}

Found find_candidates(const std::vector<std::string>& paths, const Candidate& defaults) {
  Finder finder(defaults);
  for (const std::string& path : paths) {
    if (!fs::exists(path)) throw Error(fmt::format("there is no folder or manifest {}", path));
    if (fs::is_directory(path)) {
      finder.add_folder(path);
    } else {
      looks_like_bundle(path) ? finder.add_one(path) : finder.add_manifest(path);
    }
  }
  return finder.finish();
}

}  // namespace ascsim::batch
