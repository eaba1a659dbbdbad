#include "project/package/package.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/process/child.h"
#include "compiler/build.h"
#include "project/definition.h"
#include "project/host_code.h"
#include "project/package/contents.h"
#include "project/package/signature.h"
#include "vendor/aclnn/installed.h"
#include "vendor/aclnn/packages.h"

namespace ascsim::op {
namespace {

constexpr const char* kTilingFolder = "op_impl/ai_core/tbe/op_tiling";

constexpr std::string_view kSetEnv = R"sh(# Source this to use the package that it lies in.
ascsim_package=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ASCEND_CUSTOM_OPP_PATH="$ascsim_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$ascsim_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset ascsim_package
)sh";

constexpr std::string_view kUninstall = R"sh(#!/bin/sh
# Removes the package that this script lies in. Files that it did not install stay.
cd "$(dirname "$0")/.." || exit 1
rm -f op_api/include/aclnn_*.h op_api/lib/libcust_opapi.so bin/set_env.bash scripts/uninstall.sh
rm -f op_impl/ai_core/tbe/op_tiling/liboptiling.so
rmdir -p op_impl/ai_core/tbe/op_tiling 2>/dev/null
rmdir op_api/include op_api/lib op_api bin scripts "$PWD" 2>/dev/null
exit 0
)sh";

// A tar archive follows the script's last line.
constexpr std::string_view kInstaller = R"sh(
target=$ASCEND_OPP_PATH
for argument; do
  case $argument in
    --install-path=*) target=${argument#*=} own_path=yes ;;
    --quiet | --force | --install) ;;
    *) echo "usage: $0 [--install-path=FOLDER]" >&2; exit 2 ;;
  esac
done
if [ -z "$target" ]; then
  echo 'error: give --install-path=FOLDER, or first run: eval "$(ascsim env)"' >&2
  exit 2
fi
mkdir -p -- "$target/vendors" && sed '1,/^exit 0$/d' "$0" | tar -xf - -C "$target/vendors" || exit 1
list=$target/vendors/config.ini
others=$(sed -n 's/^load_priority=//p' "$list" 2>/dev/null | tr , '\n' | grep -vxF "$vendor" | sed 's/^/,/' | tr -d '\n')
echo "load_priority=$vendor$others" >"$list" || exit 1
echo "Installed $target/vendors/$vendor"
[ -z "$own_path" ] || echo "To use it: source $target/vendors/$vendor/bin/set_env.bash"
echo SUCCESS
exit 0
)sh";

// It becomes a folder's name, and a part of a symbol's.
void check_vendor(const std::string& vendor) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
  if (vendor.empty() || vendor[0] == '.' || vendor[0] == '-' || !std::ranges::all_of(vendor, is_allowed)) {
    throw Error(fmt::format("'{}' cannot be a vendor's name: use letters, digits and underscores", vendor));
  }
}

std::string archive_symbol(const Layout& layout) {
  check_vendor(layout.vendor);
  std::string name = "ascsim_archive_" + layout.vendor;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

void write_script(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  write_file(path, text);
  fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
}

bool is_aclnn_header(const fs::path& file) {
  return file.extension() == ".h" && file.filename().string().starts_with("aclnn_");
}

// Compiles the project's own aclnn functions, whose headers then replace the generated ones in `headers`.
std::vector<fs::path> build_hand_written(const Layout& layout, const BuildOptions& options, const fs::path& headers) {
  compiler::CompileOptions compile = host_options(layout, options);
  compile.precompiled = {"ascsim/host/opdev/opdev.h"};
  std::erase(compile.flags, "-fvisibility=hidden");
  std::vector<fs::path> sources;
  for (const fs::path& folder : op_api_folders(layout)) {
    append(sources, sources_below(folder));
    compile.flags.push_back("-I" + folder.string());
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (is_aclnn_header(entry)) replace_file(entry, headers / entry.path().filename());
    }
  }
  // The cache is keyed by the flags, so the inner headers need a lasting place.
  for (const fs::directory_entry& entry : fs::directory_iterator(headers)) {
    if (!sources.empty() && entry.path().filename().string().starts_with(kInnerPrefix))
      compile.flags.push_back("-I" +
                              generated_source(entry.path().filename(), read_file(entry)).parent_path().string());
  }
  std::vector<fs::path> objects;
  for (const compiler::Object& object : compiler::compile_all(sources, compile)) objects.push_back(object.path);
  return objects;
}

}  // namespace

std::vector<fs::path> write_aclnn_functions(const Layout& layout, const BuildOptions& options, const fs::path& folder) {
  const HostCode code = load_host_code(layout, options);
  fs::create_directories(folder);
  std::vector<fs::path> sources;
  for (const auto make : code.registry->operators) {
    const Prototype prototype = host::define(*code.registry, make(), *code.soc).prototype;
    const fs::path source = folder / (aclnn_file_stem(prototype) + ".cpp");
    if (std::ranges::count(sources, source) != 0) continue;
    for (const std::string_view prefix : {kAclnnPrefix, kInnerPrefix})
      update_file(folder / (aclnn_file_stem(prototype, prefix) + ".h"), aclnn_header(prototype, prefix));
    update_file(source, aclnn_source(prototype, archive_symbol(layout)));
    sources.push_back(source);
  }
  return sources;
}

void write_archive_source(const Layout& layout, const BuildOptions& options, const fs::path& file,
                          const std::vector<std::string>& install_options) {
  const Project project(layout, options);
  for (const auto& op : project.operators()) op->build({op->any_variant()});
  const std::string archive = pack(layout, install_options);
  update_file(file, fmt::format(R"(// Generated by ascsim: the sources of an operator package.
#include "ascsim/host/aclnn/package.h"

extern const ascsim::package::Archive {0};
const ascsim::package::Archive {0} = {{
    {1},
    {2}}};
extern "C" {{
extern __attribute__((weak, visibility("default"))) const ascsim::package::Archive* const {4};
const ascsim::package::Archive* const {4} = &{0};
}}

__attribute__((unused)) static const bool ascsim_chip = ascsim::package::prefer_soc("{3}");
)",
                                archive_symbol(layout), string_literal(archive), archive.size(), project.soc().name,
                                package::kArchivePointerName));
}

fs::path write_package(const std::string& vendor, const fs::path& library, const fs::path& headers,
                       const fs::path& vendors) {
  check_vendor(vendor);
  fs::path package = vendors / vendor;
  for (const char* const folder : {"op_api/include", "op_api/lib", kTilingFolder}) {
    std::error_code failure;
    fs::create_directories(package / folder, failure);
    if (failure)
      throw Error(fmt::format("cannot write {} ({}): choose a folder with --install-path", package.string(),
                              failure.message()));
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(headers)) {
    if (is_aclnn_header(entry)) replace_file(entry, package / "op_api/include" / entry.path().filename());
  }
  replace_file(library, package / package::kPackageLibrary);
  const fs::path tiling_library = package / kTilingFolder / "liboptiling.so";
  fs::remove(tiling_library);
  fs::create_symlink("../../../../op_api/lib/libcust_opapi.so", tiling_library);
  write_script(package / "bin/set_env.bash", kSetEnv);
  write_script(package / "scripts/uninstall.sh", kUninstall);
  return package;
}

void write_installer(const std::string& vendor, const fs::path& vendors, const fs::path& file) {
  check_vendor(vendor);
  const TemporaryFolder scratch;
  const fs::path payload = scratch.path() / "payload.tar";
  const process::Exit tar =
      process::run({.arguments = {"tar", "-cf", payload, "-C", vendors, vendor}, .capture = true});
  if (!tar.ok()) throw Error(tar.output);
  write_script(
      file,
      fmt::format("#!/bin/sh\n# An operator package for ascsim, format 1. It does not run on a card.\nvendor={}{}{}",
                  vendor, kInstaller, read_file(payload)));
}

fs::path install(Layout layout, const BuildOptions& options, const fs::path& vendors, bool generated_only) {
  std::vector<std::string> given;
  if (!options.soc.empty()) given = {"--soc", options.soc};
  if (generated_only) given.emplace_back("--generated-aclnn");
  // The package builds itself again wherever the cache is empty, so it keeps the options.
  for (std::string flag : options.flags) {
    if (flag.starts_with("-I")) flag = "-I" + fs::absolute(flag.substr(2)).string();
    if (is_portable_flag(flag)) layout.host_flags.push_back(flag);
    layout.kernel_flags.push_back({"", "", flag});
    given.push_back(flag);
  }
  const BuildOptions for_soc = {options.soc, {}};
  const TemporaryFolder scratch;
  std::vector<fs::path> sources = write_aclnn_functions(layout, for_soc, scratch.path());
  write_archive_source(layout, for_soc, sources.emplace_back(scratch.path() / "archive.cpp"), given);

  // As one source, since starting the compiler is all that they cost.
  std::string whole;
  for (const fs::path& source : sources) whole += read_file(source);
  const compiler::Object object =
      compiler::compile(generated_source("package.cpp", whole), {.language = compiler::Language::host_cpp});
  fs::path library;
  try {
    std::vector<fs::path> objects = {object.path};
    if (!generated_only) append(objects, build_hand_written(layout, for_soc, scratch.path()));
    library = compiler::link(objects, {.shared = true, .flags = {"-Wl,-soname,libcust_opapi.so", "-Wl,-z,defs"}});
  } catch (const BuildError& failure) {
    throw BuildError(fmt::format(
        "the aclnn functions in op_api/ do not build. --generated-aclnn leaves them out, and installs functions that "
        "follow the OpDef\n{}",
        failure.what()));
  }
  fs::path package = write_package(layout.vendor, library, scratch.path(), vendors);
  package::list_vendor(vendors, layout.vendor);
  return package;
}

}  // namespace ascsim::op
