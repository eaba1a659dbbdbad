#include "sim/check/global_log.h"

#include <algorithm>

namespace ascsim::check {
namespace {

using Role = GlobalTouch::Role;

// Of a loop that touches the same bytes in every round, this many rounds are kept from each end.
constexpr size_t kKeptRounds = 8;
// A line is a gather once it has this many entries of a step or two.
constexpr size_t kStrayReads = 64;
constexpr size_t kUntidyRuns = 1 << 16;

auto line_of(const GlobalTouch& touch) { return std::tuple(touch.region, touch.site.line, touch.site.file, touch.use); }
auto identity(const GlobalTouch& touch) {
  return std::tuple_cat(line_of(touch), std::tuple(touch.begin, touch.end, touch.pattern.bytes));
}

// Erases the entries that `is_spare` names by their index. It may look at any of them.
template <typename IsSpare>
void erase_spare(std::vector<GlobalTouch>& touches, IsSpare&& is_spare) {
  std::vector<bool> spare(touches.size());
  for (size_t i = 0; i < touches.size(); ++i) spare[i] = is_spare(i);
  std::erase_if(touches, [&](const GlobalTouch& touch) -> bool { return spare[&touch - touches.data()]; });
}

// The entries are sorted by identity().
void drop_repeats(std::vector<GlobalTouch>& touches) {
  const auto repeats = [&](size_t first, size_t last) {
    return first < last && last < touches.size() && touches[first].has_same_bytes(touches[last]) &&
           line_of(touches[first]) == line_of(touches[last]);
  };
  // Within a round, any race shows in the last two passes.
  erase_spare(touches, [&](size_t i) { return repeats(i, i + 2) && touches[i].round == touches[i + 2].round; });
  erase_spare(touches, [&](size_t i) { return repeats(i - kKeptRounds, i + kKeptRounds); });
}

void join_neighbours(std::vector<GlobalTouch>& touches) {
  size_t kept = 0;
  erase_spare(touches, [&](size_t i) {
    GlobalTouch &before = touches[kept], &touch = touches[i];
    if (i == 0 || line_of(before) != line_of(touch) || before.round != touch.round || before.fetched != touch.fetched ||
        before.pattern.depth + touch.pattern.depth != 0 || touch.begin > before.end) {
      kept = i;
      return false;
    }
    // The earlier tick, so that the join invents no race.
    before.end = std::max(before.end, touch.end);
    before.pattern.bytes = before.end - before.begin;
    before.tick = before.last_tick = std::min(before.tick, touch.tick);
    before.write_back = std::min(before.write_back, touch.write_back);
    before.add_values(touch.digest, touch.history);
    return true;
  });
}

}  // namespace

void Scattered::tidy() {
  for_each_marked([&](const uint8_t* begin, const uint8_t* end) { runs.emplace_back(begin, end); });
  marks = {};
  if (tidy_runs == runs.size()) return;
  const auto middle = runs.begin() + static_cast<ptrdiff_t>(tidy_runs);
  std::sort(middle, runs.end());
  std::inplace_merge(runs.begin(), middle, runs.end());
  size_t last = 0;
  for (const Run& run : runs) {
    if (run.first > runs[last].second) runs[++last] = run;
    runs[last].second = std::max(runs[last].second, run.second);
  }
  runs.resize(tidy_runs = last + 1);
}

std::string GlobalTouch::core_name() const {
  isa::CoreState core{};
  core.unit = unit;
  core.sub_block = core_number;
  return isa::name_of(core);
}

void GlobalLog::fill(GlobalTouch& touch, const isa::Record& record, const Reach& reach, Region& region,
                     const Stamp& stamp) const {
  touch.set(record, reach, stamp.tick);
  touch.region = &region;
  touch.knowledge = stamp.knowledge;
  touch.fetched = stamp.fetched;
  touch.rank = isa::rank_of(core_);
  touch.digest = {};
  touch.history = 0;
  touch.core_number = core_.block * core_.sub_blocks + core_.sub_block;
  touch.round = round_;
  touch.unit = core_.unit;
  touch.pipe = record.pipe;
  touch.role = stamp.role;
}

GlobalTouch& GlobalLog::append(const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp) {
  if (reach.use == isa::Use::read && reach.strided == nullptr && stamp.role == Role::data &&
      stamp.fetched == stamp.knowledge) {
    for (Gather& line : gathers_) {
      if (line.region == &region && same(line.site, record.site)) return gather(line, record, reach, region, stamp);
    }
  }
  if (touches_.size() >= compact_at_ && record.sequence != storing_sequence_) compact();
  if (touches_.size() == touches_.capacity()) {
    std::vector<GlobalTouch> larger;
    larger.reserve(2 * touches_.size() + 4);
    std::ranges::move(touches_, std::back_inserter(larger));
    const auto follow = [&](GlobalTouch*& entry) {
      if (entry != nullptr && entry->role != Role::gathering) entry = larger.data() + (entry - touches_.data());
    };
    std::ranges::for_each(latest_, follow);
    std::ranges::for_each(storing_, follow);
    touches_ = std::move(larger);
  }
  fill(touches_.emplace_back(), record, reach, region, stamp);
  return touches_.back();
}

void GlobalLog::add_scattered(const isa::Record& record, const Reach& reach, Region& region, const Stamp& stamp,
                              std::shared_ptr<Scattered> reads) {
  GlobalTouch& touch = *gathered_.emplace_back(std::make_unique<GlobalTouch>());
  fill(touch, record, reach, region, stamp);
  touch.role = Role::gathering;
  touch.last_tick = stamp.tick;
  touch.write_back = 0;
  touch.scattered = std::move(reads);
}

GlobalTouch& GlobalLog::gather(Gather& line, const isa::Record& record, const Reach& reach, Region& region,
                               const Stamp& stamp) {
  if (line.entry == nullptr || line.entry->round != round_) {
    add_scattered(record, reach, region, stamp, std::make_shared<Scattered>());
    line.entry = gathered_.back().get();
  }
  GlobalTouch& touch = *line.entry;
  touch.begin = std::min(touch.begin, reach.begin);
  touch.end = std::max(touch.end, reach.end);
  Scattered& reads = *touch.scattered;
  if (reads.runs.size() >= 4 * reads.tidy_runs + kUntidyRuns) {
    const auto before = static_cast<int64_t>(reads.tidy_runs);
    reads.tidy();
    // It grows to four times its size before it is looked at again.
    constexpr int64_t kRunBytes = 4 * sizeof(Scattered::Run);
    if (!charge((static_cast<int64_t>(reads.tidy_runs) - before) * kRunBytes)) {
      charge(-static_cast<int64_t>(reads.tidy_runs) * kRunBytes);
      reads = {};
      dropped_ = touch.site;
    }
  }
  reads.runs.emplace_back(reach.begin, reach.end);
  return touch;
}

void GlobalLog::find_gathers() {
  size_t strays = 0;
  for (size_t i = 0; i < touches_.size(); ++i) {
    const GlobalTouch& touch = touches_[i];
    if (i > 0 && line_of(touch) != line_of(touches_[i - 1])) strays = 0;
    const isa::Pattern& pattern = touch.pattern;
    const bool is_short = pattern.depth == 0 || (pattern.depth == 1 && pattern.loops[0].count == 2);
    if (touch.use != isa::Use::read || !is_short || ++strays != kStrayReads) continue;
    const auto is_line = [&](const Gather& line) { return line.region == touch.region && same(line.site, touch.site); };
    if (std::ranges::none_of(gathers_, is_line)) gathers_.push_back({touch.site, touch.region});
  }
}

void GlobalLog::compact() {
  settle();
  cut();
  std::ranges::stable_sort(touches_, {}, identity);
  drop_repeats(touches_);
  join_neighbours(touches_);
  find_gathers();
  const auto charge_entries = [&] {
    // The log may double before it is looked at again, and the launch takes a copy.
    const auto added = static_cast<int64_t>(touches_.size() - std::exchange(charged_entries_, touches_.size()));
    return charge(added * static_cast<int64_t>(3 * sizeof(GlobalTouch)));
  };
  if (!charge_entries()) {
    std::ranges::stable_partition(touches_, [](const GlobalTouch& touch) { return isa::writes(touch.use); });
    dropped_ = touches_.back().site;
    touches_.resize(touches_.size() / 2);
    charge_entries();
  }
  compact_at_ = std::max<size_t>(kFirstCompaction, 2 * touches_.size());
}

std::vector<GlobalTouch> GlobalLog::take() {
  settle();
  for (const std::unique_ptr<GlobalTouch>& touch : gathered_) {
    touch->role = Role::data;
    touch->pattern = isa::Pattern(touch->end - touch->begin);
    touch->last_step = touch->end;
    touches_.push_back(std::move(*touch));
  }
  return std::move(touches_);
}

}  // namespace ascsim::check
