#include "sim/check/shadow.h"
#include <fmt/core.h>

namespace ascsim::check {

std::string Origin::describe() const {
  if (scratch)
    return fmt::format("{} overwrites values in its scratch space, the top 8 KiB of the Unified Buffer", api);
  return fmt::format("{} {} values that nothing has written in the {}", api, computed ? "computes on" : "copies",
                     isa::name_of(space));
}

const char* Origin::repair() const {
  if (scratch) return "leave the top 8 KiB free in a kernel that calls it";
  return space == isa::Space::gm
             ? "clear that memory first, with aclrtMemset, in the kernel or by the output's InitValue: it need not be "
               "zeros"
             : "write those values first (a new tensor holds garbage), or cover only the elements that were loaded";
}
namespace {

// Beyond this, stretches of one origin are joined across the gaps between them, which bounds the memory.
constexpr size_t kExactOrigins = 1024;

}  // namespace

void Shadow::taint(uint64_t begin, uint64_t end, const Origin& origin) {
  defined.assign<false, true>(begin, end);
  replace_origins(begin, end, &origin);
}

void Shadow::replace_origins(uint64_t begin, uint64_t end, const Origin* origin) {
  const std::lock_guard lock(mutex_);
  auto next = origins_.lower_bound(begin);
  if (next != origins_.begin()) {
    Stretch& before = std::prev(next)->second;
    if (origin != nullptr && before.origin == *origin && (before.end >= begin || origins_.size() > kExactOrigins)) {
      if (before.end >= end) return;
      begin = (--next)->first;
    } else if (before.end > begin) {
      if (before.end > end) next = origins_.emplace_hint(next, end, before);
      before.end = begin;
    }
  }
  while (next != origins_.end() && next->first < end) {
    const Stretch last = next->second;
    next = origins_.erase(next);
    if (last.end > end) next = origins_.emplace_hint(next, end, last);
  }
  if (origin != nullptr) origins_.emplace_hint(next, begin, Stretch{end, *origin});
  has_origins_ = !origins_.empty();
}

Shadow::Stretch Shadow::stretch_at(uint64_t at, uint64_t limit) const {
  if (!has_origins_) return {limit, {}};
  const std::lock_guard lock(mutex_);
  const auto next = origins_.upper_bound(at);
  if (next != origins_.begin() && std::prev(next)->second.end > at) {
    return {std::min(limit, std::prev(next)->second.end), std::prev(next)->second.origin};
  }
  return {next == origins_.end() ? limit : std::min(limit, next->first), {}};
}

}  // namespace ascsim::check
