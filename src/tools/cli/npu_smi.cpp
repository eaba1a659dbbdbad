// Stands in for the driver's npu-smi, from which scripts learn the chip's name.
#include <fmt/core.h>

#include "sim/runtime/session.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

class NpuSmiCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "npu-smi",
            .summary = "Describe the emulated chip",
            .options = {{"COMMAND", "info", "The only one", &verb_, true},
                        {"-t", "board", "Only the chip's name", &topic_},
                        {"-l", "", "Lists the cards", &list_},
                        {"-m", "", "Lists the chips", &map_},
                        {"-i", "ID", "Accepted; all cards are alike", &number_},
                        {"-c", "ID", "The same for a card's chips", &number_}},
            .program_names = {"npu-smi"},
            .hidden = true};
  }

  int run() override {
    if (verb_ != "info" || (!topic_.empty() && topic_ != "board"))
      throw Error("ascsim stands in only for `npu-smi info`, alone or with -l, -m or -t board");
    const soc::Soc& chip = runtime::Session::chip();
    const std::string name = chip.name.substr(std::string_view("Ascend").size());
    if (list_) {
      fmt::print(
          "\tTotal Count                    : 1\n\n\tNPU ID                         : 0\n\tChip Count                  "
          "   : 1\n");
    } else if (map_) {
      fmt::print("\tNPU ID\tChip ID\tChip Logic ID\tChip Name\n\t0\t0\t0\tAscend {}\n", name);
    } else if (!topic_.empty()) {
      fmt::print(
          "\tNPU ID                         : 0\n\tChip ID                        : 0\n\tChip Type                     "
          " : Ascend\n\tChip Name                      : {}\n",
          name);
    } else {
      // Scripts read the third word of the seventh line.
      const auto row = [](std::string_view left, std::string_view middle, std::string_view right) {
        fmt::print("| {:<26}| {:<14}| {:<18}|\n", left, middle, right);
      };
      const auto rule = [](char sign) { fmt::print("+{}+\n", std::string(63, sign)); };
      rule('-');
      row("npu-smi", "ascsim", "no real card");
      rule('-');
      row("NPU   Name", "Health", "");
      row("Chip", "Bus-Id", "Memory-Usage(MB)");
      rule('=');
      row("0     " + name, "OK", "");
      row("0", "NA", fmt::format("0 / {}", chip.usable(isa::Space::gm) >> 20));
      rule('=');
    }
    return kPassed;
  }

 private:
  std::string verb_, topic_;
  uint64_t number_ = 0;
  bool list_ = false, map_ = false;
};

}  // namespace

std::unique_ptr<Command> npu_smi_command() { return std::make_unique<NpuSmiCommand>(); }

}  // namespace ascsim::cli
