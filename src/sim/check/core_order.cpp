#include "sim/check/core_order.h"

#include <algorithm>

namespace ascsim::check {
namespace {

constexpr uint64_t kCounterLimit = 15;

}  // namespace

Knowledge just(const Progress& progress) { return std::make_shared<std::vector<Progress>>(1, progress); }

Knowledge merge(const Knowledge& a, const Knowledge& b) {
  if (!a || !b || a == b) return a ? a : b;
  std::vector<Progress> merged;
  merged.reserve(std::max(a->size(), b->size()) + 1);
  bool b_has_all = true;
  auto mine = a->begin();
  for (const Progress& theirs : *b) {
    for (; mine != a->end() && mine->rank < theirs.rank; b_has_all = false) merged.push_back(*mine++);
    merged.push_back(theirs);
    if (mine == a->end() || mine->rank != theirs.rank) continue;
    merged.back().clock.join(mine++->clock);
    b_has_all &= merged.back().clock.ticks == theirs.clock.ticks;
  }
  // After a barrier every core shares one copy.
  if (b_has_all && mine == a->end()) return b;
  merged.insert(merged.end(), mine, a->end());
  return std::make_shared<std::vector<Progress>>(std::move(merged));
}

const Progress* find_progress(const Knowledge& knowledge, uint64_t rank) {
  if (!knowledge) return nullptr;
  const auto found = std::ranges::lower_bound(*knowledge, rank, {}, &Progress::rank);
  return found != knowledge->end() && found->rank == rank ? &*found : nullptr;
}

Tick known_tick(const Knowledge& knowledge, uint64_t rank, int lane) {
  const Progress* const progress = find_progress(knowledge, rank);
  return progress != nullptr ? progress->clock.ticks[lane] : 0;
}

void CoreOrder::signal(const isa::Crossing& signal, const Progress& own, const Knowledge& knowledge) {
  const Knowledge sent = merge(knowledge, just(own));
  const std::lock_guard lock(mutex_);
  const Round fresh{nullptr, signal.channel.receivers, signal.flag_id, signal.site};
  Round& round = rounds_.try_emplace({signal.channel.key, signal.round}, fresh).first->second;
  round.knowledge = merge(round.knowledge, sent);
}

Knowledge CoreOrder::await(const isa::Crossing& await) {
  const std::lock_guard lock(mutex_);
  const auto round = rounds_.find({await.channel.key, await.round});
  if (round == rounds_.end()) return nullptr;
  Knowledge knowledge = round->second.knowledge;
  if (--round->second.waits_left == 0) rounds_.erase(round);
  return knowledge;
}

void CoreOrder::finish(const isa::Kernel& kernel) {
  for (auto round = rounds_.begin(); round != rounds_.end();) {
    const auto next = rounds_.lower_bound({round->first.first + 1, 0});
    const auto left = static_cast<uint64_t>(std::distance(round, next));
    if (round->second.flag_id >= 0) {
      const bool overflows = left > kCounterLimit;
      findings::add({Rule::flag_misuse,
                     overflows ? Severity::error : Severity::warning,
                     round->second.site,
                     fmt::format("cross-core flag {} is set {} more than it is waited for{}", round->second.flag_id,
                                 left == 1 ? "once" : fmt::format("{} times", left),
                                 overflows ? ", and its counter holds only 15" : ""),
                     {{{}, "every core that a set reaches needs a CrossCoreWaitFlag for it"}},
                     kernel.name,
                     {},
                     round->first.first});
    }
    round = next;
  }
}

void CoreOrder::release(uint32_t physical, const Region& region, const uint8_t* begin, const uint8_t* end,
                        const Progress& own, const Knowledge& knowledge, bool atomic) {
  if (!any_release_) any_release_ = true;
  Releases& releases = releases_[physical];
  const std::lock_guard lock(releases.mutex);
  const auto found = std::ranges::find(releases.latest, &region, &Release::region);
  if (found == releases.latest.end()) return releases.latest.push_back({&region, begin, end, own, knowledge});
  found->begin = std::min(found->begin, begin);
  found->end = std::max(found->end, end);
  if (found->own.rank == own.rank) {
    found->own.clock.join(own.clock);
  } else {
    if (atomic) found->knowledge = merge(found->knowledge, just(found->own));
    found->own = own;
  }
  if (found->knowledge != knowledge) found->knowledge = atomic ? merge(found->knowledge, knowledge) : knowledge;
}

Knowledge CoreOrder::acquire(uint32_t physical, const uint8_t* begin, const uint8_t* end, Knowledge knowledge) {
  for (uint32_t other = 0; any_release_ && other < releases_.size(); ++other) {
    const std::lock_guard lock(releases_[other].mutex);
    for (const Release& release : releases_[other].latest) {
      if (release.begin >= end || begin >= release.end) continue;
      knowledge = merge(other == physical ? release.knowledge : merge(release.knowledge, just(release.own)), knowledge);
    }
  }
  return knowledge;
}

void CoreOrder::deliver(const isa::Access& access) {
  const std::lock_guard lock(mutex_);
  const bool repeated = std::ranges::any_of(deliveries_, [&](const Delivery& earlier) {
    return earlier.begin == access.first() && earlier.pattern.extent() == access.pattern.extent();
  });
  if (!repeated) deliveries_.push_back({access.first(), access.pattern, access.base.space});
}

std::vector<CoreOrder::Delivery> CoreOrder::take_deliveries(const isa::CoreState& core) {
  const std::lock_guard lock(mutex_);
  std::vector<Delivery> taken;
  std::erase_if(deliveries_, [&](const Delivery& delivery) {
    const int space = static_cast<int>(delivery.space);
    if (static_cast<uint64_t>(delivery.begin - core.memory[space]) >= core.capacity[space]) return false;
    taken.push_back(delivery);
    return true;
  });
  return taken;
}

}  // namespace ascsim::check
