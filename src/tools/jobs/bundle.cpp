#include "tools/jobs/bundle.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/cache.h"
#include "project/sources/source_text.h"

namespace ascsim::jobs {
namespace {

using Json = nlohmann::json;

constexpr int kDeepestFolder = 8;
constexpr size_t kLongestName = 512;

// At any depth, without hidden ones.
std::vector<fs::path> entries_below(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool hidden = name.starts_with('.') || name == "__pycache__";
    if (hidden || entry.depth() == kDeepestFolder) entry.disable_recursion_pending();
    if (!hidden) entries.push_back(entry->path());
  }
  return entries;
}

std::string text_of(const fs::path& file) {
  try {
    return op::read_source(file);
  } catch (const Error&) {
    return {};
  }
}

// Whatever lies between two quotation marks on a line. That is more than the strings, in any language.
std::set<std::string> quoted_in(std::string_view text) {
  std::set<std::string> pieces;
  for (size_t begin = text.find_first_of("\"'"); begin != std::string_view::npos;) {
    const size_t end = text.find_first_of("\"'", begin + 1);
    const std::string_view piece = text.substr(begin + 1, end - begin - 1);
    if (!piece.empty() && piece.size() <= kLongestName && piece.find('\n') == std::string_view::npos)
      pieces.emplace(piece);
    begin = end;
  }
  return pieces;
}

// The words on the lines that have the word `import`.
std::set<std::string> imports_in(std::string_view text) {
  std::set<std::string> names;
  for (std::string line : split(text, '\n')) {
    std::ranges::replace_if(
        line, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c < 0x80; }, ' ');
    const std::vector<std::string> words = split(line, ' ');
    if (std::ranges::count(words, "import") != 0) names.insert(words.begin(), words.end());
  }
  return names;
}

const std::string& digest_of(const fs::path& file) {
  static std::map<fs::path, std::string> known;
  std::string& digest = known[file];
  if (!digest.empty()) return digest;
  try {
    const bool is_vast = fs::file_size(file) > kLargestBundle;
    return digest = Key("file").add(is_vast ? stamp_of(file) : read_file(file)).digest();
  } catch (const std::runtime_error&) {
    return digest = "gone";
  }
}

// Names and contents need not be UTF-8, so they travel as bytes.
Json bytes_of(const std::string& text) { return Json::binary({text.begin(), text.end()}); }
std::string text_in(const Json& bytes) { return {bytes.get_binary().begin(), bytes.get_binary().end()}; }

}  // namespace

std::string file_of_reference(const std::string& reference) {
  const std::string file = reference.substr(0, reference.rfind(':'));
  return file.ends_with(".py") ? file : "";
}

void Bundle::add(const fs::path& path) {
  add_file(follow(path));
  for (const fs::path& entry : entries_below(path)) add_file(follow(entry));
}

void Bundle::add_project(const fs::path& folder, const std::vector<std::string>& flags) {
  follow(folder);
  try {
    FileSet::add_project(op::find_layout(folder), flags);
  } catch (const Error&) {
    return;
  }
}

void Bundle::add_script(const fs::path& path, const fs::path& import_folder) {
  add_file(path);
  const fs::path real = follow(path);
  if (!files.contains(real) || !scripts_.insert(real).second) return;
  add_data_named_in(path);
  for (const std::string& name : imports_in(text_of(path))) {
    add_script(import_folder / (name + ".py"), import_folder);
    for (const fs::path& module : entries_below(import_folder / name)) {
      if (module.extension() == ".py") add_script(module, import_folder);
    }
  }
}

void Bundle::add_reference(const std::string& reference) {
  const fs::path file = file_of_reference(reference);
  if (!file.empty()) add_script(file, fs::absolute(file).parent_path());
}

void Bundle::add_case_file(const fs::path& path) {
  if (!add_file(path)) return;
  const fs::path folder = fs::absolute(path).parent_path();
  for (const std::string& text : quoted_in(text_of(path))) {
    const fs::path script = file_of_reference(text);
    if (script.empty()) {
      add_file(folder / text);
      continue;
    }
    for (const fs::path& place : {folder / script, script, folder / script.filename()}) add_reference(place);
  }
}

void Bundle::add_data_named_in(const fs::path& file) {
  for (const fs::path name : quoted_in(text_of(file))) {
    if (name.is_absolute()) continue;
    for (const fs::path& place : {file.parent_path() / name, name}) {
      if (std::error_code missing; fs::is_regular_file(place, missing) && access(place.c_str(), R_OK) == 0) {
        data_.insert(follow(place));
      } else if (name.has_parent_path()) {
        follow(place.parent_path());
      }
    }
  }
}

std::string Bundle::digest(const fs::path& base) const {
  std::vector<std::string> rows;
  for (const fs::path& file : files) {
    const std::string place = file.lexically_relative(base);
    rows.push_back(digest_of(file) + (place.starts_with("../") ? file.filename().string() : place));
  }
  std::ranges::sort(rows);
  return Key("bundle").add(rows).digest();
}

Json Bundle::pack() const {
  op::FileSet whole = *this;
  whole.files.insert(data_.begin(), data_.end());
  whole.follow(fs::current_path());
  uint64_t bytes = 0;
  for (const fs::path& file : whole.files) {
    if ((bytes += fs::file_size(file)) <= kLargestBundle) continue;
    throw Error(fmt::format("with {}, the files to send have more than {} MiB", file.string(), kLargestBundle >> 20));
  }
  const op::SourceArchive archive = op::SourceArchive::of(whole);
  Json packed = {{"folders", Json::array()}, {"files", Json::array()}, {"links", Json::array()}};
  for (const std::string& folder : archive.folders) packed["folders"].push_back(bytes_of(folder));
  for (const auto& [file, text] : archive.files) packed["files"].push_back({bytes_of(file), bytes_of(text)});
  for (const auto& [link, target] : archive.links) packed["links"].push_back({bytes_of(link), bytes_of(target)});
  return packed;
}

fs::path Bundle::unpack(const Json& packed) {
  op::SourceArchive archive;
  for (const Json& folder : packed.at("folders")) archive.folders.insert(text_in(folder));
  for (const Json& file : packed.at("files")) archive.files[text_in(file.at(0))] = text_in(file.at(1));
  for (const Json& link : packed.at("links")) archive.links[text_in(link.at(0))] = text_in(link.at(1));
  return archive.unpack();
}

}  // namespace ascsim::jobs
