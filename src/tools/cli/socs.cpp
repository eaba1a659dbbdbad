#include <fmt/core.h>

#include "sim/soc/soc.h"
#include "tools/cli/command.h"

namespace ascsim::cli {
namespace {

void print_row(const soc::Soc& chip) {
  using isa::Space;
  const auto kib = [&](Space space) { return chip.capacity[static_cast<int>(space)] / 1024; };
  const std::string cores = chip.coupled ? fmt::format("{} coupled", chip.cube_cores)
                                         : fmt::format("{} + {}", chip.cube_cores, chip.vector_cores);
  fmt::print("{:<20}{:<14}dav-{:<6}{:<15}{:>5}{:>6}{:>6}{:>6}{:>6}{:>6}\n", chip.name, chip.family, chip.arch, cores,
             chip.clock_mhz, kib(Space::ub), kib(Space::l1), kib(Space::l0a), kib(Space::l0b), kib(Space::l0c));
}

class SocsCommand : public Command {
 public:
  Syntax syntax() override {
    return {.name = "socs",
            .summary = "List the chips, with their sizes",
            .examples = "  ascsim socs\n  ascsim socs dav-2201",
            .options = {{"NAME", "NAME", "Only the chip that --soc NAME chooses", &name_}}};
  }

  int run() override {
    const std::vector<soc::Soc> chips = name_.empty() ? soc::all() : std::vector{soc::find(name_)};
    fmt::print("{:<20}{:<14}{:<10}{:<15}{:>5}{:>6}{:>6}{:>6}{:>6}{:>6}\n", "Chip", "Family", "Arch", "Cube + vector",
               "MHz", "UB", "L1", "L0A", "L0B", "L0C");
    for (const soc::Soc& chip : chips) print_row(chip);
    fmt::print("\nMemories are in KiB for each core. The default is {}.\n", soc::kDefault);
    return kPassed;
  }

 private:
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> socs_command() { return std::make_unique<SocsCommand>(); }

}  // namespace ascsim::cli
