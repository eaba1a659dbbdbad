#include "project/package/contents.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.h"
#include "project/sources/archive.h"
#include "sim/findings/text.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::op {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSetting, op_type, chip, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layout, root, host_sources, kernel_sources, host_flags, kernel_files, kernel_flags,
                                   chips, vendor)

namespace {

constexpr int kFormat = 1;

// `address` lies in the package's library.
std::string how_to_rebuild(const Unpacked& package, const void* address) {
  Dl_info library{};
  std::error_code missing;
  fs::path folder = dladdr(address, &library) != 0 ? fs::canonical(library.dli_fname, missing) : "";
  // INSTALL_PATH/vendors/VENDOR/op_api/lib/libcust_opapi.so
  for (int level = 0; level < 4; ++level) folder = folder.parent_path();
  if (folder.filename() != "vendors") return "build the project again, and link to its new library";
  std::vector<std::string> words = {
      "ascsim", "install", package.root, "--install-path", folder.parent_path(), "--vendor", package.layout.vendor};
  append(words, package.options);
  return shell_command(words);
}

}  // namespace

// CBOR, because sources need not be UTF-8.
std::string pack(const Layout& layout, const std::vector<std::string>& options) {
  const SourceArchive sources = SourceArchive::of(layout);
  std::string archive;
  nlohmann::json::to_cbor({{"format", kFormat},
                           {"layout", layout},
                           {"files", sources.files},
                           {"links", sources.links},
                           {"folders", sources.folders},
                           {"options", options}},
                          archive);
  return archive;
}

Unpacked unpack(std::string_view archive) {
  Unpacked package;
  SourceArchive sources;
  try {
    const nlohmann::json contents = nlohmann::json::from_cbor(archive);
    if (contents.at("format") != kFormat) {
      throw Error("another version of ascsim built this operator package: build it again");
    }
    contents.at("layout").get_to(package.layout);
    contents.at("files").get_to(sources.files);
    // The format does not require these.
    sources.links = contents.value("links", sources.links);
    sources.folders = contents.value("folders", sources.folders);
    package.options = contents.value("options", package.options);
  } catch (const nlohmann::json::exception&) {
    throw Error("this operator package is damaged: build it again");
  }
  package.root = package.layout.root;
  package.changed = sources.changed_files();
  if (!package.changed.empty()) package.layout = moved_below(sources.unpack(), package.layout);
  return package;
}

Layout open_package(std::string_view archive) {
  static std::mutex mutex;
  static auto& opened = *new std::set<const void*>;
  Unpacked package = unpack(archive);
  const std::lock_guard lock(mutex);
  // A package that has left its project behind is as it should be.
  std::error_code missing;
  if (opened.insert(archive.data()).second && !package.changed.empty() && fs::exists(package.root, missing)) {
    const size_t others = package.changed.size() - 1;
    findings::print_problem(
        findings::Severity::warning,
        fmt::format("{}{} changed since the package {} was built, and the package runs the earlier sources",
                    package.changed[0], others == 0 ? " has" : fmt::format(" and {} more have", others),
                    package.layout.vendor));
    findings::print_to_stderr(
        printable("ascsim: note: findings name its copy of those, in " + package.layout.root.string()) + "\n" +
        printable("ascsim: note: to run the present ones: " + how_to_rebuild(package, archive.data())) + "\n");
  }
  return std::move(package.layout);
}

}  // namespace ascsim::op
