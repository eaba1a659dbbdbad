#include "tools/tune/overlay.h"

#include <fmt/core.h>

#include <set>

#include "base/files.h"
#include "project/sources/archive.h"

namespace ascsim::tune {
namespace {

constexpr size_t kMostLinks = 2000;  // In one folder.
constexpr size_t kContextLines = 3;

// With their ends.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string hunks_of(std::string_view old_text, std::string_view new_text) {
  const std::vector<std::string_view> before = lines_of(old_text), after = lines_of(new_text);
  std::string text;
  const auto add = [&](char mark, std::string_view line) {
    text += fmt::format("{}{}{}", mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  };
  for (size_t first = 0; first < before.size(); ++first) {
    if (before[first] == after.at(first)) continue;
    size_t last = first;
    for (size_t i = first; i < before.size() && i <= last + 2 * kContextLines; ++i) {
      if (before[i] != after.at(i)) last = i;
    }
    const size_t begin = first - std::min(first, kContextLines);
    const size_t end = std::min(last + kContextLines + 1, before.size());
    text += fmt::format("@@ -{0},{1} +{0},{1} @@\n", begin + 1, end - begin);
    for (size_t i = begin; i < end;) {
      size_t same = i;
      while (same < end && before[same] != after.at(same)) add('-', before[same++]);
      while (i < same) add('+', after[i++]);
      if (i < end) add(' ', before[i++]);
    }
    first = last;
  }
  return text;
}

}  // namespace

Overlay::Overlay(fs::path root, const Files& files) : root_(std::move(root)) {
  fs::remove_all(root_);
  std::set<fs::path> folders;
  for (const auto& [file, text] : files) {
    fs::create_directories(root_ / file.parent_path().relative_path());
    write_file(root_ / file.relative_path(), text);
    for (fs::path folder = file; folder.has_relative_path();) folders.insert(folder = folder.parent_path());
  }
  // Links come last, so that nothing is ever written through one.
  std::error_code exists_or_unreadable;
  for (const fs::path& folder : folders) {
    size_t links = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, exists_or_unreadable)) {
      if (++links > kMostLinks) break;
      fs::create_symlink(entry.path(), root_ / entry.path().relative_path(), exists_or_unreadable);
    }
  }
}

fs::path Overlay::path_of(const fs::path& original) const {
  const fs::path real = fs::weakly_canonical(fs::absolute(original)), mirrored = root_ / real.relative_path();
  return fs::exists(mirrored) ? mirrored : real;
}

std::vector<std::string> Overlay::flags_of(std::vector<std::string> flags) const {
  return op::with_paths(std::move(flags), [&](const fs::path& path) { return path_of(path); });
}

fs::path patch_folder(const Files& before, const Files& after) {
  fs::path folder = fs::current_path();
  for (const auto& [file, text] : before) {
    while (text != after.at(file) && *file.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  }
  return folder;
}

std::string unified_diff(const Files& before, const Files& after) {
  const fs::path folder = patch_folder(before, after);
  std::string diff;
  for (const auto& [file, text] : before) {
    if (text == after.at(file)) continue;
    const std::string name = file.lexically_relative(folder);
    // A tab ends a name with spaces in it.
    diff += fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n{2}", name, name.find(' ') == std::string::npos ? "" : "\t",
                        hunks_of(text, after.at(file)));
  }
  return diff;
}

}  // namespace ascsim::tune
