#include "sim/timing/recording.h"

#include <fmt/format.h>

#include <fstream>

#include "base/error.h"

namespace ascsim::timing {
namespace {

// One description of the layout serves both directions. `move` takes an address and a number of bytes.
template <typename Move>
void transfer(std::string& kernel, std::string& soc, Trace& trace, const Move& move) {
  const auto value = [&](auto& field) { move(&field, sizeof(field)); };
  const auto length = [&](auto& list) {
    uint64_t size = list.size();
    value(size);
    list.resize(size);
  };
  const auto plain = [&](auto& list) {
    length(list);
    move(list.data(), list.size() * sizeof(list[0]));
  };
  plain(kernel);
  plain(soc);
  value(trace.blocks);
  length(trace.cores);
  for (CoreTrace& core : trace.cores) {
    value(core.unit);
    value(core.tokens);
    bool has_member_pipe = core.member_pipe.file != nullptr;
    value(has_member_pipe);
    core.member_pipe.file = has_member_pipe ? "" : nullptr;
    plain(core.steps);
    for (Step& step : core.steps) step.file = step.api = "";
    plain(core.uses);
    length(core.blocks);
    for (BlockTrace& block : core.blocks) {
      value(block.block);
      plain(block.steps);
      for (std::vector<uint64_t>& arguments : block.arguments) plain(arguments);
    }
  }
}

}  // namespace

void append_recording(const std::string& path, const Trace& trace, const soc::Soc& soc) {
  std::ofstream file(path, std::ios::binary | std::ios::app);
  std::string kernel = trace.kernel.name, chip = soc.name;
  Trace copy = trace;
  transfer(kernel, chip, copy, [&](const void* data, size_t bytes) {
    file.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
  });
  if (!file.flush()) throw MachineFault(fmt::format("cannot record the launch in {}", path));
}

std::vector<Recording> read_recordings(const std::string& path) {
  std::vector<Recording> recordings;
  for (std::ifstream file(path, std::ios::binary); file.peek() != EOF;) {
    Recording& recording = recordings.emplace_back();
    std::string chip;
    transfer(recording.kernel, chip, recording.trace, [&](void* data, size_t bytes) {
      if (!file.read(static_cast<char*>(data), static_cast<std::streamsize>(bytes)))
        throw MachineFault(fmt::format("the launches recorded in {} are cut short", path));
    });
    recording.soc = &soc::find(chip);
  }
  return recordings;
}

}  // namespace ascsim::timing
