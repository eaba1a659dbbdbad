#include "operator/package/archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "driver/cache.h"
#include "operator/project/source_text.h"
#include "operator/prototype.h"

namespace ascsim::op {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSetting, op_type, chip, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layout, root, host_sources, kernel_sources, host_flags, kernel_files, kernel_flags,
                                   chips, vendor)

namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

constexpr int kFormat = 1;

bool is_unchanged(const Files::value_type& file) {
  std::error_code missing;
  return fs::file_size(file.first, missing) == file.second.size() && read_source(file.first) == file.second;
}

void move_below(const fs::path& folder, Layout& layout) {
  const auto move_path = [&](fs::path& path) { path = folder / path.relative_path(); };
  const auto move_flag = [&](std::string& flag) {
    if (flag.starts_with("-I/")) flag.insert(2, folder);
  };
  move_path(layout.root);
  std::ranges::for_each(layout.host_sources, move_path);
  std::ranges::for_each(layout.kernel_sources, move_path);
  std::ranges::for_each(layout.host_flags, move_flag);
  std::ranges::for_each(layout.kernel_flags, move_flag, &KernelSetting::value);
}

}  // namespace

// CBOR, because sources need not be UTF-8.
std::string pack(const Layout& layout) {
  Files files;
  const auto add = [&](const std::vector<fs::path>& sources, const std::vector<fs::path>& folders) {
    for (const fs::path& source : sources) {
      const SourceText text(source, folders);
      files.try_emplace(source, read_source(source));
      for (const fs::path& file : text.files()) files.try_emplace(file, read_source(file));
    }
  };
  add(layout.host_sources, host_include_folders(layout));
  add(layout.kernel_sources, kernel_include_folders(layout));
  std::string archive;
  nlohmann::json::to_cbor({{"format", kFormat}, {"layout", layout}, {"files", files}}, archive);
  return archive;
}

Layout unpack(std::string_view archive) {
  Layout layout;
  Files files;
  try {
    const nlohmann::json contents = nlohmann::json::from_cbor(archive);
    if (contents.at("format") != kFormat) {
      throw Error("another version of ascsim built this operator package: build it again");
    }
    contents.at("layout").get_to(layout);
    contents.at("files").get_to(files);
  } catch (const nlohmann::json::exception&) {
    throw Error("this operator package is damaged: build it again");
  }
  if (std::ranges::all_of(files, is_unchanged)) return layout;

  const auto fill = [&](const fs::path& folder) {
    for (const auto& [name, text] : files) {
      const fs::path path = folder / (fs::path("/") / name).lexically_normal().relative_path();
      try {
        fs::create_directories(path.parent_path());
        driver::write_file(path, text);
      } catch (const std::runtime_error& error) {
        throw Error(fmt::format("cannot unpack this operator package: {}", error.what()));
      }
    }
  };
  move_below(driver::cached(driver::Key("package").add(archive), fill), layout);
  return layout;
}

}  // namespace ascsim::op
