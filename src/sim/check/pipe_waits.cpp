#include "sim/check/pipe_waits.h"

#include <algorithm>

namespace ascsim::check {

void PipeWaits::add(Pipe pipe, const Knowledge& learned, Knowledge& common) {
  constexpr size_t kKept = 64;
  std::vector<Wait>& waits = views_[index_of(pipe)].waits;
  if (waits.size() == kKept) {
    common = merge(waits[kKept / 2 - 1].knowledge, common);
    waits.erase(waits.begin(), waits.begin() + kKept / 2);
  }
  waits.push_back({order_.issue(pipe), waits.empty() ? learned : merge(waits.back().knowledge, learned)});
}

bool PipeWaits::update(Pipe pipe, const Knowledge& common) {
  View& view = views_[index_of(pipe)];
  const Knowledge before = view.knowledge;
  if (view.common != common) view.knowledge = merge(view.knowledge, view.common = common);
  for (int other = 0; other < isa::kPipes; ++other) {
    const auto waiter = static_cast<Pipe>(other);
    const Tick reached = waiter == pipe || pipe == Pipe::all ? order_.issued(waiter) : order_.known(pipe)[waiter];
    const std::vector<Wait>& waits = views_[other].waits;
    const auto next = std::ranges::upper_bound(waits, reached, {}, &Wait::tick);
    if (next == waits.begin() || std::prev(next)->tick <= view.seen[other]) continue;
    view.seen[other] = std::prev(next)->tick;
    view.knowledge = merge(view.knowledge, std::prev(next)->knowledge);
  }
  return view.knowledge != before;
}

}  // namespace ascsim::check
