#include "project/call/coverage.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <sstream>

#include "compiler/request.h"

namespace ascsim::op {
namespace {

std::istream& operator>>(std::istream& entries, findings::Location& place) {
  std::getline((entries >> place.line).ignore(), place.file);
  place.file = fs::path(place.file).lexically_normal();
  return entries;
}

}  // namespace

void Coverage::add(void* library) {
  for (const std::string side : {"", compiler::kCubeLines}) {
    const auto* const table = static_cast<const char*>(dlsym(library, (compiler::kLineTable + side).c_str()));
    auto* const marks = static_cast<uint8_t*>(dlsym(library, (compiler::kLineMarks + side).c_str()));
    if (table == nullptr || marks == nullptr) continue;
    source_tables_.push_back(static_cast<const char*>(dlsym(library, (compiler::kSourceTable + side).c_str())));
    std::istringstream entries(table);
    int64_t last = 0, block = 0;
    for (findings::Location place = {}; entries >> block >> place;) {
      Marks& line = lines_[place];
      line.is_statement |= block < 0;
      if (block >= 0) line.of_blocks.push_back(marks + block);
      last = std::max(last, block);
    }
    // Each case runs in a fork.
    if (mmap(marks, last + 1, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
      throw std::bad_alloc();
  }
}

std::vector<findings::Location> Coverage::lines_not_run() const {
  std::vector<findings::Location> missed;
  for (const auto& [place, marks] : lines_) {
    if (marks.is_statement && std::ranges::none_of(marks.of_blocks, [](const uint8_t* mark) { return *mark != 0; }))
      missed.push_back(place);
  }
  return missed;
}

std::vector<findings::Location> Coverage::sources_of(const findings::Location& call) const {
  std::vector<findings::Location> sources;
  for (const char* const table : source_tables_) {
    std::istringstream entries(table);
    for (findings::Location from = {}, source = {}; entries >> from >> source;) {
      if (from.line == call.line && fs::weakly_canonical(from.file) == fs::weakly_canonical(call.file) &&
          std::ranges::find(sources, source) == sources.end())
        sources.push_back(source);
    }
  }
  return sources;
}

}  // namespace ascsim::op
