#include "tools/jobs/bundle.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/cache.h"
#include "project/sources/layout.h"
#include "project/sources/source_text.h"
#include "vendor/op_host/prototype.h"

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

fs::path Bundle::follow(const Path& path) {
  std::error_code missing;
  Path real;
  for (const Path& name : fs::absolute(path, missing)) {
    const Path next = real / name;
    real = fs::canonical(next, missing);
    if (missing) return {};
    if (name.has_filename() && name != "." && fs::is_symlink(next, missing)) links_[next] = real;
    if (fs::is_directory(real, missing)) folders_.insert(real);
  }
  return real;
}

bool Bundle::add_file(const Path& path, bool in_digest) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing) || access(path.c_str(), R_OK) != 0) return false;
  const auto [entry, is_new] = files_.try_emplace(follow(path), in_digest);
  entry->second |= in_digest;
  return is_new;
}

void Bundle::add(const Path& path) {
  add_file(follow(path));
  for (const Path& entry : entries_below(path)) add_file(follow(entry));
}

void Bundle::add_sources(const std::vector<Path>& sources, std::vector<Path> include_folders,
                         const std::vector<std::string>& flags) {
  std::vector<Path> all = sources;
  for (size_t i = 0; i < flags.size(); ++i) {
    for (const std::string_view option : {"-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!flags[i].starts_with(option)) continue;
      const Path path = flags[i] == option && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(option.size());
      (option == "-include" ? all : include_folders).push_back(path);
      follow(path);
    }
  }
  for (const Path& source : all) {
    add_file(source);
    try {
      const op::SourceText text(source, include_folders);
      for (const Path& header : text.spellings()) add_file(header);
    } catch (const Error&) {
      continue;
    }
  }
}

void Bundle::add_project(const Path& folder, const std::vector<std::string>& flags) {
  follow(folder);
  for (const char* const half : {"op_host", "op_kernel"}) {
    follow(folder / half);
    // A macro may name the header to include.
    for (const Path& file : entries_below(folder / half)) {
      if (file.extension().string().starts_with(".h") || file.extension().string().starts_with(".in")) add_file(file);
    }
  }
  op::Layout layout;
  try {
    layout = op::find_layout(folder);
  } catch (const Error&) {
    return;
  }
  for (const char* const file :
       {"CMakeLists.txt", "CMakePresets.json", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt"}) {
    add_file(layout.root / file);
  }
  std::vector<std::string> all_flags = layout.host_flags;
  append(all_flags, flags);
  add_sources(layout.host_sources, op::host_include_folders(layout), all_flags);
  add_sources(layout.kernel_sources, op::kernel_include_folders(layout), flags);
}

void Bundle::add_script(const Path& path, const Path& import_folder) {
  add_file(path);
  const Path real = follow(path);
  if (!files_.contains(real) || !scripts_.insert(real).second) return;
  add_data_named_in(path);
  for (const std::string& name : imports_in(text_of(path))) {
    add_script(import_folder / (name + ".py"), import_folder);
    for (const Path& module : entries_below(import_folder / name)) {
      if (module.extension() == ".py") add_script(module, import_folder);
    }
  }
}

void Bundle::add_reference(const std::string& reference) {
  const Path file = file_of_reference(reference);
  if (!file.empty()) add_script(file, fs::absolute(file).parent_path());
}

void Bundle::add_case_file(const Path& path) {
  if (!add_file(path)) return;
  const Path folder = fs::absolute(path).parent_path();
  for (const std::string& text : quoted_in(text_of(path))) {
    const Path script = file_of_reference(text);
    if (script.empty()) {
      add_file(folder / text);
      continue;
    }
    for (const Path& place : {folder / script, script, folder / script.filename()}) add_reference(place);
  }
}

void Bundle::add_data_named_in(const Path& file) {
  for (const Path name : quoted_in(text_of(file))) {
    if (name.is_absolute()) continue;
    for (const Path& place : {file.parent_path() / name, name}) {
      if (!add_file(place, false) && name.has_parent_path()) follow(place.parent_path());
    }
  }
}

std::string Bundle::digest(const Path& base) const {
  std::vector<std::string> rows;
  for (const auto& [file, in_digest] : files_) {
    const std::string place = file.lexically_relative(base);
    if (in_digest) rows.push_back(digest_of(file) + (place.starts_with("../") ? file.filename().string() : place));
  }
  std::ranges::sort(rows);
  return Key("bundle").add(rows).digest();
}

Json Bundle::pack() const {
  Json packed = {{"folders", Json::array()}, {"files", Json::array()}, {"links", Json::array()}};
  Bundle whole = *this;
  whole.follow(fs::current_path());
  uint64_t bytes = 0;
  for (const auto& [file, in_digest] : files_) {
    if ((bytes += fs::file_size(file)) > kLargestBundle) {
      throw Error(fmt::format("with {}, the files to send have more than {} MiB", file.string(), kLargestBundle >> 20));
    }
    packed["files"].push_back({bytes_of(file), bytes_of(read_file(file))});
  }
  for (const Path& folder : whole.folders_) packed["folders"].push_back(bytes_of(folder));
  for (const auto& [link, target] : links_) packed["links"].push_back({bytes_of(link), bytes_of(target)});
  return packed;
}

fs::path Bundle::unpack(const Json& packed) {
  std::string whole;
  Json::to_cbor(packed, whole);
  // Like an operator package's, these sources are the user's although they lie in the cache.
  const fs::path entry = cached_workplace(Key("package").add(whole), [&](const fs::path& folder) {
    const auto place = [&](const Json& name) {
      return folder / "root" / ("/" / Path(text_in(name))).lexically_normal().relative_path();
    };
    for (const Json& name : packed.at("folders")) fs::create_directories(place(name));
    for (const Json& file : packed.at("files")) update_file(place(file.at(0)), text_in(file.at(1)));
    for (const Json& link : packed.at("links")) {
      if (!fs::is_symlink(place(link.at(0)))) fs::create_symlink(place(link.at(1)), place(link.at(0)));
    }
  });
  return fs::canonical(entry / "root");
}

}  // namespace ascsim::jobs
