#include <algorithm>

#include "base/process/child.h"
#include "compiler/command_line.h"
#include "compiler/flags.h"
#include "compiler/toolchain.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

class CcCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        .name = "cc",
        .summary = "Compile and link, with the flags of the device compiler or of g++",
        .examples =
            "  ascsim cc add.asc -o add\n"
            "  ascsim cc -O0 -g add.asc -o add && gdb ./add\n"
            "  ascsim cc -shared kernels.asc --npu-arch=dav-2201 -o libkernels.so",
        .options = {{"FILE", "FILE", "Sources, objects and libraries", &arguments_},
                    {"-o", "FILE", "The output", &text_},
                    {"-c", "", "Make objects (also -dc); -shared and -lib make libraries", &flag_},
                    {"-E", "", "Print the device's side of a source, preprocessed", &flag_},
                    {"-x", "LANGUAGE", "asc, c++ or c, for the files that follow", &text_},
                    {"--soc,--npu-soc", "NAME", "The chip", &text_},
                    {"--npu-arch", "NAME", "The architecture, such as dav-2201", &text_},
                    {"--cce-auto-sync", "on|off", "Whether the compiler's automatic synchronisation applies", &text_},
                    {"--run-mode", "MODE", "npu, sim, or cpu, which defines ASCENDC_CPU_DEBUG", &text_},
                    {"--allow", "device-dialect", "Build what the device compiler refuses, with warnings", &text_},
                    {"--launch-headers", "DIR", "Write aclrtlaunch_KERNEL.h there, for ACLRT_LAUNCH_KERNEL", &text_}},
        .everything = &arguments_,
        .program_names = {"bisheng", "ccec"}};
  }

  int run() override {
    // Build systems ask these of a compiler, to learn whose standard library it has.
    if (!arguments_.empty() && std::ranges::all_of(arguments_, [](const std::string& word) {
          return word == "-v" || compiler::starts_with_one_of(word, {"-dump", "-print-"});
        })) {
      arguments_.insert(arguments_.begin(), compiler::host_compiler().path);
      return process::run({.arguments = arguments_}).code;
    }
    compiler::execute(compiler::parse_command_line(arguments_));
    return kPassed;
  }

 private:
  std::vector<std::string> arguments_;
  // Only --help sees the options.
  std::string text_;
  bool flag_ = false;
};

}  // namespace

std::unique_ptr<Command> cc_command() { return std::make_unique<CcCommand>(); }

}  // namespace ascsim::cli
