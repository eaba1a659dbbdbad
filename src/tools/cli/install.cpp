#include <fmt/core.h>

#include "base/installation.h"
#include "project/package/package.h"
#include "tools/cli/options.h"

namespace ascsim::cli {
namespace {

class InstallCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "install",
            .summary = "Build an operator project's aclnn package, and install it",
            .examples = "  ascsim install AddCustom\n  ascsim install AddCustom --install-path ~/opp",
            .options = {
                {"project", "PROJECT", "A folder with op_host/ and op_kernel/", &project_, true},
                {"--install-path", "DIR", "Installs into DIR/vendors; by default DIR is ASCEND_OPP_PATH", &path_},
                {"--vendor", "NAME", "The package's name; by default the project's vendor_name", &vendor_},
                {"--generated-aclnn", "", "Leaves out the hand-written functions in op_api/", &generated_},
                {"--soc", "NAME", "The chip that its programs run on by default", &options_.soc},
                {"-D", "NAME[=VALUE]", "Defines a macro", &options_.defines},
                {"-I", "DIR", "Adds a folder of headers", &options_.include_folders},
            }};
  }

  int run() override {
    options_.validate();
    op::Layout layout = op::find_layout(project_);
    if (!vendor_.empty()) layout.vendor = vendor_;
    fs::path folder = path_.empty() ? process::variable("ASCEND_OPP_PATH") : path_;
    if (folder.empty()) folder = toolkit() / "opp";
    const fs::path place = fs::weakly_canonical(fs::absolute(folder / "vendors" / layout.vendor));
    if (*layout.root.lexically_relative(place).begin() != "..") {
      throw Error(fmt::format("the package would be written over the project in {}: give another --install-path",
                              place.string()));
    }

    const fs::path package = op::install(std::move(layout), {options_.soc, options_.compile_options().flags},
                                         folder / "vendors", generated_);
    fmt::print("Installed {}\n", package.string());
    if (!path_.empty()) fmt::print("To use it: source {}\n", shell_quoted(package / "bin/set_env.bash"));
    return kPassed;
  }

 private:
  std::string project_, path_, vendor_;
  bool generated_ = false;
  SharedOptions options_;
};

}  // namespace

std::unique_ptr<Command> install_command() { return std::make_unique<InstallCommand>(); }

}  // namespace ascsim::cli
