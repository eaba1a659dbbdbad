#include "tools/gen/editor.h"

#include <fmt/core.h>

#include "project/sources/layout.h"
#include "tools/cli/operator_options.h"

namespace ascsim::cli {
namespace {

class EditorCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax = {.name = "editor",
                     .summary = "Write what clangd needs for a project or a source",
                     .examples = "  ascsim editor SubCustom\n  ascsim editor add.asc --soc Ascend910B4 -I include",
                     .options = {{"PATH", "PATH", "An operator project, a source, or a folder of .asc files", &path_}}};
    syntax.add(options_.build_options());
    return syntax;
  }

  int run() override {
    options_.validate();
    if (!fs::exists(path_)) throw Error(fmt::format("{} does not exist", path_));
    const fs::path path = fs::canonical(path_);
    const std::vector<gen::File> files =
        gen::editor_files(fs::is_directory(path / "op_kernel") ? for_project(path) : for_sources(path));
    for (const gen::File& file : files)
      guard_outputs({{"ascsim editor", file.path, OutputKind::generated_source, "# Written by ascsim"}});
    for (const gen::File& file : files) {
      fs::create_directories(file.path.parent_path());
      write_file(file.path, file.text);
    }
    fmt::print("wrote {}, which clangd reads\n", printable(files[0].path.string()));
    return kPassed;
  }

 private:
  std::vector<std::string> flags() const {
    std::vector<std::string> flags;
    flags.reserve(options_.defines.size() + options_.include_folders.size());
    for (const std::string& macro : options_.defines) flags.push_back("-D" + macro);
    for (const std::string& folder : options_.include_folders) flags.push_back("-I" + fs::absolute(folder).string());
    return flags;
  }

  gen::EditorSetup for_sources(const fs::path& path) const {
    const soc::Soc& chip = soc::find(options_.compile_options().soc);
    if (fs::is_directory(path)) return {path, chip, flags()};
    return {path.parent_path(), chip, flags(), {}, {path.filename()}};
  }

  gen::EditorSetup for_project(const fs::path& folder) const {
    const op::Layout layout = op::find_layout(folder);
    const op::Project project(layout, project_options(options_));
    gen::EditorSetup setup = {folder, project.soc(), flags()};
    for (const auto& folders : {op::host_include_folders(layout), op::kernel_include_folders(layout)}) {
      for (const fs::path& one : folders) setup.flags.push_back("-I" + one.string());
    }
    for (const auto& op : project.operators())
      setup.kernels.push_back({fs::relative(op->kernel_source(), folder), op->kernel_preamble()});
    return setup;
  }

  std::string path_ = ".";
  SharedOptions options_;
};

}  // namespace

std::unique_ptr<Command> editor_command() { return std::make_unique<EditorCommand>(); }

}  // namespace ascsim::cli
