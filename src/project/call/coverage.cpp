#include "project/call/coverage.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <sstream>

#include "compiler/request.h"

namespace ascsim::op {

void Coverage::add(void* library) {
  for (const std::string side : {"", compiler::kCubeLines}) {
    const auto* const table = static_cast<const char*>(dlsym(library, (compiler::kLineTable + side).c_str()));
    auto* const marks = static_cast<uint8_t*>(dlsym(library, (compiler::kLineMarks + side).c_str()));
    if (table == nullptr || marks == nullptr) continue;
    std::istringstream entries(table);
    int64_t last = 0, block = 0;
    for (SourceLine place = {}; entries >> block >> place.line && std::getline(entries.ignore(), place.file);) {
      Marks& line = lines_[{fs::path(place.file).lexically_normal(), place.line}];
      line.is_statement |= block < 0;
      if (block >= 0) line.of_blocks.push_back(marks + block);
      last = std::max(last, block);
    }
    // Each case runs in a fork.
    if (mmap(marks, last + 1, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
      throw std::bad_alloc();
  }
}

std::vector<SourceLine> Coverage::lines_not_run() const {
  std::vector<SourceLine> missed;
  for (const auto& [place, marks] : lines_) {
    if (marks.is_statement && std::ranges::none_of(marks.of_blocks, [](const uint8_t* mark) { return *mark != 0; }))
      missed.push_back(place);
  }
  return missed;
}

}  // namespace ascsim::op
