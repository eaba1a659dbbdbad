#include "project/sources/snapshot.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/cache.h"
#include "project/sources/source_text.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::op {
namespace {

// Replaces each folder or header that the flags name with what `change` makes of it.
void change_paths(std::vector<std::string>& flags, const std::function<fs::path(const fs::path&)>& change) {
  for (size_t i = 0; i < flags.size(); ++i) {
    for (const std::string_view option : {"-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!flags[i].starts_with(option)) continue;
      const size_t skipped = flags[i] == option && i + 1 < flags.size() ? (++i, 0) : option.size();
      flags[i] = flags[i].substr(0, skipped) + change(fs::absolute("." / fs::path(flags[i].substr(skipped)))).string();
      break;
    }
  }
}

// With the includes that name a file of the snapshot by its absolute path turned to the copy.
std::string with_moved_includes(std::string text, const Snapshot& snapshot, const fs::path& folder) {
  constexpr std::string_view kDirective = "include";
  for (size_t at = 0; (at = text.find(kDirective, at)) != std::string::npos;) {
    at = text.find_first_not_of(" \t", at + kDirective.size());
    if (at == std::string::npos || (text[at] != '"' && text[at] != '<')) continue;
    ++at;
    const fs::path name = fs::path(text.substr(at, text.find_first_of("\">\n", at) - at)).lexically_normal();
    if (snapshot.files.contains(name) || snapshot.links.contains(name)) text.insert(at, folder);
  }
  return text;
}

}  // namespace

Snapshot Snapshot::take(const Layout& layout, std::vector<std::string> flags) {
  std::vector<fs::path> own_folders, forced_headers;
  change_paths(flags, [&](const fs::path& path) {
    std::error_code missing;
    return (fs::is_regular_file(path, missing) ? forced_headers : own_folders).emplace_back(path);
  });
  Snapshot snapshot;
  const auto add_file = [&](const fs::path& path) {
    const std::string file = fs::weakly_canonical(path);
    if (!snapshot.files.contains(file)) snapshot.files[file] = read_source(path);
    if (path.lexically_normal() != file) snapshot.links[path.lexically_normal()] = file;
  };
  const auto add = [&](std::vector<fs::path> sources, std::vector<fs::path> folders) {
    sources.insert(sources.end(), forced_headers.begin(), forced_headers.end());
    folders.insert(folders.end(), own_folders.begin(), own_folders.end());
    for (const fs::path& source : sources) {
      add_file(source);
      const SourceText text(source, folders);
      std::ranges::for_each(text.spellings(), add_file);
    }
  };
  add(layout.host_sources, host_include_folders(layout));
  add(layout.kernel_sources, kernel_include_folders(layout));
  // A macro may name any of the headers.
  std::ranges::for_each(supporting_files(layout), add_file);
  return snapshot;
}

std::vector<std::string> Snapshot::changed_files() const {
  std::vector<std::string> changed;
  std::error_code missing;
  for (const auto& [name, text] : files) {
    if (fs::file_size(name, missing) != text.size() || read_source(name) != text) changed.push_back(name);
  }
  for (const auto& [name, file] : links) {
    if (fs::weakly_canonical(name, missing) != file) changed.push_back(name);
  }
  return changed;
}

fs::path Snapshot::copy(Naming naming) const {
  Key key("sources");
  key.add(naming == Naming::copies ? "copies" : "originals");
  for (const auto* const entries : {&files, &links}) {
    for (const auto& [name, value] : *entries) key.add(name).add(value);
  }
  const auto text_of = [&](const std::string& name, const fs::path& folder) {
    std::string text = with_moved_includes(files.at(name), *this, folder);
    if (naming == Naming::copies) return text;
    return fmt::format("#line 1 {}\n{}", string_literal(name), without_byte_order_mark(text));
  };
  return cached(key, [&](const fs::path& folder) {
    const auto place = [&](const std::string& name) {
      fs::path path = moved_below(folder, fs::path(name));
      fs::create_directories(path.parent_path());
      return path;
    };
    for (const auto& [name, text] : files) write_file(place(name), text_of(name, folder));
    std::error_code exists;
    for (const auto& [name, file] : links) {
      const fs::path link = place(name);
      fs::create_symlink(place(file).lexically_relative(link.parent_path()), link, exists);
    }
  });
}

fs::path moved_below(const fs::path& folder, const fs::path& path) {
  return folder / ("/" / path).lexically_normal().relative_path();
}

std::vector<std::string> moved_below(const fs::path& folder, std::vector<std::string> flags) {
  change_paths(flags, [&](const fs::path& path) { return moved_below(folder, path); });
  return flags;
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
