// The steps of the npu_op_* CMake functions.
#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "project/package/package.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

// "OP_TYPE|CHIP|VALUE"
op::KernelSetting setting_from(const std::string& text) {
  const size_t first = text.find('|'), second = text.find('|', first + 1);
  if (second == std::string::npos) throw Error(fmt::format("'{}' is not OP_TYPE|CHIP|VALUE", text));
  return {text.substr(0, first), text.substr(first + 1, second - first - 1), text.substr(second + 1)};
}

class OpBuildCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "opbuild",
            .summary = "Run a step of the npu_op_* CMake functions",
            .options = {{"--generate", "DIR", "Step: writes the aclnn functions", &generate_},
                        writing(OutputKind::generated_source,
                                {"--archive", "FILE", "Step: checks the kernels, and writes the source of the archive",
                                 &archive_}),
                        {"--pack", "DIR", "Step: writes the package into DIR/vendors", &pack_},
                        {"--installer", "FILE", "With --pack, also writes a script that installs it", &installer_},
                        {"--library", "FILE", "For --pack: the aclnn library", &library_},
                        {"--headers", "DIR", "For --pack: the aclnn headers", &headers_},
                        {"--vendor", "NAME", "The package's name", &vendor_, true},
                        {"--root", "DIR", "The project's folder", &root_},
                        {"--chip", "NAME", "A chip that the project is built for", &chips_},
                        {"--host", "FILE", "A host source", &host_sources_},
                        {"--host-flag", "FLAG", "A compiler option for the host sources", &host_flags_},
                        {"--kernel-base", "DIR", "A folder of kernel sources", &kernel_bases_},
                        {"--kernel-file", "OP|CHIP|FILE", "An operator's kernel, below a base", &kernel_files_},
                        {"--kernel-flag", "OP|CHIP|FLAG", "A compiler option for kernels", &kernel_flags_}},
            .hidden = true};
  }

  int run() override {
    if (!generate_.empty()) op::write_aclnn_functions(layout(), {}, generate_);
    if (!archive_.empty()) op::write_archive_source(layout(), {}, archive_);
    if (!pack_.empty()) op::write_package(vendor_, library_, headers_, fs::path(pack_) / "vendors");
    if (!installer_.empty()) op::write_installer(vendor_, fs::path(pack_) / "vendors", installer_);
    return kPassed;
  }

 private:
  op::Layout layout() const {
    op::Layout layout;
    layout.root = fs::canonical(root_);
    layout.vendor = vendor_;
    layout.chips = chips_;
    for (const std::string& source : host_sources_) {
      const fs::path path = fs::canonical(source);
      if (path.extension() != ".h" && std::ranges::count(layout.host_sources, path) == 0)
        layout.host_sources.push_back(path);
    }
    std::ranges::copy_if(host_flags_, std::back_inserter(layout.host_flags), op::is_portable_flag);
    std::ranges::transform(kernel_files_, std::back_inserter(layout.kernel_files), setting_from);
    for (const std::string& text : kernel_flags_) {
      if (const op::KernelSetting flag = setting_from(text); op::is_portable_flag(flag.value))
        layout.kernel_flags.push_back(flag);
    }
    for (const std::string& base : kernel_bases_) add_kernels(fs::canonical(base), layout);
    return layout;
  }

  static void add_kernels(const fs::path& base, op::Layout& layout) {
    layout.kernel_flags.push_back({"", "", "-I" + base.string()});
    std::vector<fs::path> sources = op::sources_below(base);
    for (op::KernelSetting& file : layout.kernel_files) {
      file.value = fs::path(file.value).lexically_normal();
      if (fs::exists(base / file.value)) sources.push_back(base / file.value);
    }
    for (const fs::path& source : sources) {
      if (std::ranges::count(layout.host_sources, source) + std::ranges::count(layout.kernel_sources, source) == 0) {
        layout.kernel_sources.push_back(source);
      }
    }
  }

  std::string generate_, archive_, pack_, installer_, library_, headers_, vendor_, root_;
  std::vector<std::string> chips_, host_sources_, host_flags_, kernel_bases_, kernel_files_, kernel_flags_;
};

}  // namespace

std::unique_ptr<Command> opbuild_command() { return std::make_unique<OpBuildCommand>(); }

}  // namespace ascsim::cli
