#include "project/sources/archive.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/installation.h"
#include "project/sources/source_text.h"

namespace ascsim::op {
namespace {

bool holds(const SourceArchive& archive, const fs::path& path) {
  fs::path real;
  for (const fs::path& name : path) {
    real = (real / name).lexically_normal();
    if (const auto link = archive.links.find(real); link != archive.links.end()) real = link->second;
  }
  return archive.files.contains(real);
}

// With the includes that name a file of the archive by its absolute path turned to the copy.
std::string with_moved_includes(std::string text, const SourceArchive& archive, const fs::path& folder) {
  constexpr std::string_view kDirective = "include";
  for (size_t at = 0; (at = text.find(kDirective, at)) != std::string::npos;) {
    at = text.find_first_not_of(" \t", at + kDirective.size());
    if (at == std::string::npos || (text[at] != '"' && text[at] != '<')) continue;
    ++at;
    if (holds(archive, text.substr(at, text.find_first_of("\">\n", at) - at))) text.insert(at, folder);
  }
  return text;
}

}  // namespace

fs::path FileSet::follow(const fs::path& path) {
  std::error_code missing;
  fs::path real;
  for (const fs::path& name : fs::absolute(path, missing)) {
    const fs::path next = real / name;
    real = fs::canonical(next, missing);
    if (missing) return {};
    if (name.has_filename() && name != "." && fs::is_symlink(next, missing)) links[next] = real;
    if (fs::is_directory(real, missing)) folders.insert(real);
  }
  return real;
}

bool FileSet::add_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && access(path.c_str(), R_OK) == 0 && files.insert(follow(path)).second;
}

void FileSet::add_sources(std::vector<fs::path> sources, std::vector<fs::path> include_folders,
                          const std::vector<std::string>& flags) {
  with_paths(flags, [&](const fs::path& path) {
    return (fs::is_regular_file(follow(path)) ? sources : include_folders).emplace_back(path);
  });
  for (const fs::path& source : sources) {
    add_file(source);
    try {
      const SourceText text(source, include_folders);
      for (const fs::path& header : text.spellings()) add_file(header);
    } catch (const Error&) {
      continue;
    }
  }
}

void FileSet::add_project(const Layout& layout, const std::vector<std::string>& flags) {
  for (const char* const half : {"op_host", "op_kernel"}) follow(layout.root / half);
  std::vector<std::string> host_flags = layout.host_flags;
  append(host_flags, flags);
  add_sources(layout.host_sources, host_include_folders(layout), host_flags);
  add_sources(layout.kernel_sources, kernel_include_folders(layout), flags);
  // A macro may name any of the headers.
  for (const fs::path& file : supporting_files(layout)) add_file(file);
}

SourceArchive SourceArchive::of(const FileSet& chosen) {
  SourceArchive archive = {{}, chosen.links, {chosen.folders.begin(), chosen.folders.end()}};
  for (const fs::path& file : chosen.files) archive.files[file] = read_file(file);
  return archive;
}

SourceArchive SourceArchive::of(const Layout& layout, const std::vector<std::string>& flags) {
  FileSet chosen;
  chosen.add_project(layout, flags);
  return of(chosen);
}

std::vector<std::string> SourceArchive::changed_files() const {
  std::vector<std::string> changed;
  std::error_code missing;
  for (const auto& [name, bytes] : files) {
    if (fs::file_size(name, missing) != bytes.size() || read_file(name) != bytes) changed.push_back(name);
  }
  for (const auto& [name, target] : links) {
    if (fs::weakly_canonical(name, missing) != target) changed.push_back(name);
  }
  return changed;
}

fs::path SourceArchive::unpack(Naming naming) const {
  Key key(kUsersSources);
  key.add(naming == Naming::copies ? "copies" : "originals");
  for (const auto* const entries : {&files, &links}) {
    for (const auto& [name, value] : *entries) key.add(name).add(value);
  }
  return fs::canonical(cached_workplace(key, [&](const fs::path& entry) {
    const fs::path root = fs::canonical(entry);
    const auto place = [&](const fs::path& name) {
      fs::path path = moved_below(root, name);
      fs::create_directories(path.parent_path());
      return path;
    };
    for (const std::string& name : folders) fs::create_directories(place(name));
    for (const auto& [name, bytes] : files) {
      std::string text = with_moved_includes(bytes, *this, root);
      if (naming == Naming::originals) {
        text = fmt::format("#line 1 {}\n{}", string_literal(name), without_byte_order_mark(text));
      }
      update_file(place(name), text);
    }
    std::error_code exists;
    for (const auto& [name, target] : links) fs::create_symlink(place(target), place(name), exists);
  }));
}

std::vector<std::string> with_paths(std::vector<std::string> flags,
                                    const std::function<fs::path(const fs::path&)>& change) {
  for (size_t i = 0; i < flags.size(); ++i) {
    for (const std::string_view option : {"-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!flags[i].starts_with(option)) continue;
      const size_t skipped = flags[i] == option && i + 1 < flags.size() ? (++i, 0) : option.size();
      const fs::path path = fs::absolute("." / fs::path(flags[i].substr(skipped)));
      // An -include may also name a header that the compiler searches for.
      if (option != "-include" || flags[i][skipped] == '/' || fs::exists(path))
        flags[i] = flags[i].substr(0, skipped) + change(path).string();
      break;
    }
  }
  return flags;
}

fs::path moved_below(const fs::path& folder, const fs::path& path) {
  return folder / ("/" / path).lexically_normal().relative_path();
}

std::vector<std::string> moved_below(const fs::path& folder, std::vector<std::string> flags) {
  return with_paths(std::move(flags), [&](const fs::path& path) { return moved_below(folder, path); });
}

Layout moved_below(const fs::path& folder, Layout layout) {
  layout.root = moved_below(folder, layout.root);
  for (auto* const sources : {&layout.host_sources, &layout.kernel_sources}) {
    for (fs::path& source : *sources) source = moved_below(folder, source);
  }
  layout.host_flags = moved_below(folder, layout.host_flags);
  for (KernelSetting& flag : layout.kernel_flags) flag.value = moved_below(folder, std::vector{flag.value})[0];
  return layout;
}

}  // namespace ascsim::op
