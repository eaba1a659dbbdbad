#include <fmt/core.h>

#include <iostream>
#include <sstream>

#include "base/process/child.h"
#include "tools/batch/remote.h"
#include "tools/cli/command.h"
#include "tools/tune/remote.h"

namespace ascsim::cli {
namespace {

class WorkCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "work", .summary = "Do the task on standard input, for a Ray worker", .hidden = true};
  }

  int run() override {
    process::die_with_parent();
    std::ios::sync_with_stdio(false);
    std::ostringstream bytes;
    bytes << std::cin.rdbuf();
    const jobs::Task task(bytes.str());
    if (task.kind() != batch::kTaskKind && task.kind() != tune::kTaskKind) {
      throw Error(fmt::format("this ascsim knows no task '{}'", task.kind()));
    }
    fmt::print("{}", task.kind() == batch::kTaskKind ? batch::serve(task) : tune::serve(task));
    return kPassed;
  }
};

}  // namespace

std::unique_ptr<Command> work_command() { return std::make_unique<WorkCommand>(); }

}  // namespace ascsim::cli
