// Builds a library that must suit the user's own software, such as the back end for their PyTorch.
#include <fmt/core.h>

#include "base/cache.h"
#include "base/installation.h"
#include "compiler/command_line.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

class PluginCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "plugin",
            .summary = "Print the path of a shared library in the cache, which is built first if need be",
            .options = {{"--for", "TEXT", "Tells apart whatever its headers come from; they are not read again", &host_,
                         true}},
            .after_dashes = &arguments_,
            .hidden = true};
  }

  int run() override {
    compiler::CommandLine command = compiler::parse_command_line(arguments_);
    command.options.language = compiler::Language::host_cpp;
    std::vector<fs::path> sources;
    std::vector<std::string> libraries;
    Key key("plugin");
    key.add(host_).add(arguments_).add(stamp_of(installation() / kLibrary));
    for (const compiler::CommandLine::Input& input : command.inputs) {
      input.is_source ? sources.push_back(input.text) : libraries.push_back(input.text);
      key.add(stamp_of(input.text));
    }
    const fs::path entry = cached(key, [&](const fs::path& folder) {
      std::vector<std::string> inputs;
      for (const compiler::Object& object : compiler::compile_all(sources, command.options))
        inputs.push_back(object.path);
      append(inputs, libraries);
      compiler::link_to(folder / "plugin.so", inputs, true);
    });
    fmt::print("{}", (entry / "plugin.so").string());
    return kPassed;
  }

 private:
  std::string host_;
  std::vector<std::string> arguments_;
};

}  // namespace

std::unique_ptr<Command> plugin_command() { return std::make_unique<PluginCommand>(); }

}  // namespace ascsim::cli
