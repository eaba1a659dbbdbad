#include <fmt/core.h>

#include "base/installation.h"
#include "base/toolkit.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

constexpr const char* kStandardPath = "/usr/local/Ascend/ascend-toolkit/latest";

// Whether it is a link into the stand-in of some ascsim, perhaps one that is gone.
bool is_our_link(const fs::path& path) {
  std::error_code none;
  const std::string target = fs::read_symlink(path, none);
  return contains_any(target, {kToolkit, "/ascsim/toolkit-"}) || target.starts_with(toolkit().string());
}

class LinkCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "link",
            .summary = "Make the toolkit's stand-in appear at a path that scripts name",
            .examples = "  sudo ascsim link\n  ascsim link ~/Ascend/ascend-toolkit/latest",
            .options = {{"PATH", "PATH", fmt::format("By default {}", kStandardPath), &path_},
                        {"--remove", "", "Removes the links again", &remove_}}};
  }

  int run() override {
    const fs::path place = (fs::absolute(path_) / "").lexically_normal().parent_path();
    std::vector<std::pair<fs::path, fs::path>> links = {{place, toolkit()}};
    if (place.parent_path().filename() == "ascend-toolkit")
      links.emplace_back(place.parent_path() / "set_env.sh", toolkit() / "set_env.sh");
    for (const auto& [link, target] : links) {
      if (std::error_code unreadable; fs::exists(fs::symlink_status(link, unreadable)) && !is_our_link(link)) {
        throw Error(fmt::format(
            "{} is not ascsim's, and is left as it is\n"
            "Inside `eval \"$(ascsim env)\"` a project's build.sh uses ascsim wherever its presets point, and "
            "`ascsim install PROJECT` needs no script.",
            link.string()));
      }
    }
    try {
      for (const auto& [link, target] : links) {
        fs::remove(link);
        if (remove_) continue;
        fs::create_directories(link.parent_path());
        fs::create_symlink(target, link);
        fmt::print("{} -> {}\n", link.string(), target.string());
      }
    } catch (const fs::filesystem_error& failure) {
      std::vector<std::string> command = {"sudo", installation() / "bin/ascsim", "link", place};
      if (remove_) command.emplace_back("--remove");
      throw Error(fmt::format("cannot write {} ({})\nRun: {}", place.string(), failure.code().message(),
                              shell_command(command)));
    }
    return kPassed;
  }

 private:
  std::string path_ = kStandardPath;
  bool remove_ = false;
};

}  // namespace

std::unique_ptr<Command> link_command() { return std::make_unique<LinkCommand>(); }

}  // namespace ascsim::cli
