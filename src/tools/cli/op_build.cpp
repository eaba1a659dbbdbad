// Stands in for the programs that an older project's private cmake/ folder runs.
#include "project/package/older_build.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

class OlderBuildCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "op_build",
            .summary = "Write the aclnn functions of an older project, and check its kernels",
            .options = {{"LIBRARY", "FILE", "The project's host code, with debug information", &library_, true},
                        {"FOLDER", "DIR", "Where the sources go", &folder_, true},
                        {"--compute_unit", "CHIPS", "Accepted; the project's presets name them", &chips_}},
            .program_names = {"op_build"},
            .hidden = true};
  }

  int run() override {
    op::write_for_older_build(library_, folder_);
    return kPassed;
  }

 private:
  std::string library_, folder_, chips_;
};

class OpcCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "opc",
            .summary =
                "Write what an older project's build expects of the kernel compiler; op_build has checked the kernels",
            .everything = &arguments_,
            .program_names = {"opc", "asc_opc"},
            .hidden = true};
  }

  int run() override {
    op::write_kernel_placeholders(value_of("--input_param="), value_of("--output="));
    return kPassed;
  }

 private:
  std::string value_of(const std::string& option) const {
    for (const std::string& word : arguments_) {
      if (word.starts_with(option)) return word.substr(option.size());
    }
    throw Error("ascsim stands in for opc only in a project's own build, which gives " + option);
  }

  std::vector<std::string> arguments_;
};

}  // namespace

std::unique_ptr<Command> opc_command() { return std::make_unique<OpcCommand>(); }
std::unique_ptr<Command> op_build_command() { return std::make_unique<OlderBuildCommand>(); }

}  // namespace ascsim::cli
