#include "sim/check/core_races.h"

#include <algorithm>
#include <optional>
#include <queue>
#include <set>
#include <unordered_map>

#include "sim/check/constraints.h"
#include "sim/check/data_cache.h"
#include "sim/numeric/digest.h"

namespace ascsim::check {
namespace {

// Up to this many entries that come near each other are compared in pairs; more are swept in order of address.
constexpr size_t kPairwiseLimit = 2500;

using Role = GlobalTouch::Role;

// Bytes that an entry touches.
struct Piece {
  const uint8_t* begin;
  const uint8_t* end;
  const GlobalTouch* touch;
};

bool cached(const GlobalTouch& touch) { return touch.write_back != 0; }

// A cached store reaches memory as whole lines (数据结构/GlobalTensor/SetValue.md).
Piece reach_of(Piece run) {
  if (!cached(*run.touch)) return run;
  return {line_start(run.begin), line_start(run.end + kLineBytes - 1), run.touch};
}

// Whether the two need only share a line to conflict.
bool clash_by_lines(const GlobalTouch& a, const GlobalTouch& b) {
  return isa::writes(a.use) && isa::writes(b.use) && (cached(a) || cached(b));
}

using Entries = std::span<const GlobalTouch* const>;

bool may_meet(const GlobalTouch& a, const GlobalTouch& b) {
  return may_intersect(a.begin, a.pattern, b.begin, b.pattern);
}

// Whether it stored each of its bytes once, and memory holds those values now.
bool values_remain(const GlobalTouch& store) {
  const Region& region = *store.region;
  if (store.begin < region.begin || store.end > region.begin + isa::round_up(region.bytes, isa::kBlockBytes))
    return false;
  isa::Digest present;
  store.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
    present += numeric::digest_of(store.begin + offset, store.begin + offset, bytes);
  });
  return present == store.digest;
}

// Whether the cached stores are notes that each core keeps for itself, and reads back from its own cache.
bool stores_are_private(Entries entries) {
  if (entries.size() > kPairwiseLimit) return false;
  for (const GlobalTouch* store : entries) {
    if (!cached(*store)) continue;
    bool read_back = false;
    for (const GlobalTouch* other : entries) {
      if (cached(*other) || !may_meet(*store, *other)) continue;
      if (other->rank != store->rank || other->pipe != Pipe::scalar) return false;
      read_back |= other->last_tick >= store->tick;
    }
    if (!read_back) return false;
  }
  return true;
}

class Judge {
 public:
  explicit Judge(const isa::Kernel& kernel) : kernel_(kernel) {}
  ~Judge() {
    for (auto& [key, finding] : findings_) findings::add(std::move(finding));
  }

  // All the entries of the allocation that is judged next.
  void turn_to(Entries entries) {
    entries_ = entries;
    private_stores_.reset();
  }

  static bool may_conflict(const GlobalTouch& a, const GlobalTouch& b) {
    if (a.rank == b.rank || (!isa::writes(a.use) && !isa::writes(b.use))) return false;
    if (a.use == isa::Use::atomic && b.use == isa::Use::atomic) return false;
    if (a.role != Role::data && b.role != Role::data && (a.role == Role::poll || b.role == Role::poll)) return false;
    return !precedes(a, a.last_tick, b) && !precedes(b, b.last_tick, a);
  }

  // For runs of entries that may conflict, and whose reaches meet. True if they do.
  bool judge(Piece a, Piece b) {
    const bool overlap = a.begin < b.end && b.begin < a.end;
    if (!overlap && !clash_by_lines(*a.touch, *b.touch)) return false;
    const uint8_t* const end = std::min(a.end, b.end);
    const auto tick_of = [&](const GlobalTouch& touch) { return end > touch.last_step ? touch.last_tick : touch.tick; };
    if (precedes(*a.touch, tick_of(*a.touch), *b.touch) || precedes(*b.touch, tick_of(*b.touch), *a.touch))
      return false;
    // The finding stands at the read, or else at the later core's store.
    if (std::pair(!isa::writes(a.touch->use), a.touch->rank) < std::pair(!isa::writes(b.touch->use), b.touch->rank)) {
      std::swap(a, b);
    }
    add(a, b, overlap);
    return true;
  }

 private:
  static bool is_known(const GlobalTouch& touch, Tick tick, const Knowledge& knowledge) {
    return cached(touch) ? known_tick(knowledge, touch.rank, Clock::kCache) >= touch.write_back
                         : known_tick(knowledge, touch.rank, static_cast<int>(touch.pipe)) >= tick;
  }
  // A store must come before the line is fetched, and not only before it is used.
  static bool precedes(const GlobalTouch& first, Tick tick, const GlobalTouch& second) {
    return is_known(first, tick, isa::writes(first.use) ? second.fetched : second.knowledge);
  }

  enum class Clash : uint8_t { bytes, same_values, rewritten_product, line, private_line };

  // True only if every byte that both store gets one value from both.
  bool same_values(const GlobalTouch& a, const GlobalTouch& b) {
    if (a.use != isa::Use::write || b.use != isa::Use::write || a.digest.bytes == 0) return false;
    if (a.digest == b.digest && a.history == b.history && a.has_same_bytes(b)) return true;
    return std::ranges::all_of(std::array{&a, &b}, [&](const GlobalTouch* store) {
      const auto [known, is_new] = remains_.try_emplace(store);
      if (is_new) known->second = values_remain(*store);
      return known->second;
    });
  }

  // Two vector cores ask for one product, and each reads it while the other's is stored over it.
  bool only_rewrites(const GlobalTouch& store, const GlobalTouch& read) {
    if (store.pipe != Pipe::fix || store.use != isa::Use::write || entries_.size() > kPairwiseLimit) return false;
    bool was_there = false;
    for (const GlobalTouch* other : entries_) {
      if (!isa::writes(other->use) || !may_meet(store, *other)) continue;
      if (!same_values(store, *other)) return false;
      was_there |= precedes(*other, other->last_tick, read);
    }
    return was_there;
  }

  Clash clash_of(const GlobalTouch& mine, const GlobalTouch& other, bool overlap) {
    if (!overlap) {
      if (!cached(mine) || !cached(other)) return Clash::line;
      if (!private_stores_) private_stores_ = stores_are_private(entries_);
      return *private_stores_ ? Clash::private_line : Clash::line;
    }
    if (isa::writes(mine.use)) return same_values(mine, other) ? Clash::same_values : Clash::bytes;
    return only_rewrites(other, mine) ? Clash::rewritten_product : Clash::bytes;
  }

  void add(const Piece& a, const Piece& b, bool overlap) {
    const GlobalTouch &mine = *a.touch, &other = *b.touch;
    const Clash clash = clash_of(mine, other, overlap);
    mine.region->raced |= isa::writes(mine.use);
    const auto [entry, is_new] =
        findings_.try_emplace({mine.site.file, mine.site.line, other.site.file, other.site.line, clash});
    findings::Finding& finding = entry->second;
    const uint64_t order = mine.rank << 32 | other.rank, count = is_new ? 1 : finding.count + 1;
    if (is_new || order < finding.order) {
      finding = {Rule::core_race,
                 clash == Clash::bytes || clash == Clash::line ? Severity::error : Severity::warning,
                 mine.site,
                 {},
                 {},
                 kernel_.name,
                 mine.core_name(),
                 order};
      describe(a, b, clash, finding);
    }
    finding.count = count;
    if (clash == Clash::private_line && !mine.region->doubt) mine.region->put_in_doubt(finding);
  }

  static void describe(const Piece& a, const Piece& b, Clash clash, findings::Finding& finding) {
    const GlobalTouch &mine = *a.touch, &other = *b.touch;
    const Region& region = *mine.region;
    const uint8_t* const first = std::max(a.begin, b.begin);
    const char* repair = "put SyncAll, or a cross-core flag on the pipe that stores, between the two";
    if (clash == Clash::line || clash == Clash::private_line) {
      finding.message = fmt::format(
          "{} stores into the 64-byte line at offset {} of an allocation of {} bytes, as {} does; "
          "the data cache writes back whole lines, so one store may be lost",
          mine.api, line_start(first) - region.begin, region.bytes, other.core_name());
      repair = "give each core whole lines, or gather the values in a LocalTensor and store them with DataCopyPad";
    } else {
      finding.message =
          fmt::format("{} {} {} bytes at offset {} of an allocation of {} bytes, which {} writes {}", mine.api,
                      isa::writes(mine.use) ? "writes" : "reads", std::min(a.end, b.end) - first, first - region.begin,
                      region.bytes, other.core_name(),
                      clash == Clash::same_values         ? "too, with the same values"
                      : clash == Clash::rewritten_product ? "again meanwhile, with the same values"
                                                          : "with nothing to order the two");
      if (isa::writes(mine.use) && same(mine.site, other.site)) {
        repair = "give each core a range of its own, from GetBlockIdx(), and do not round its length up";
      }
      if (cached(other) && known_tick(mine.knowledge, other.rank, static_cast<int>(Pipe::scalar)) >= other.last_tick) {
        repair =
            "that store may still be in its core's data cache: call DataCacheCleanAndInvalid before synchronising, for "
            "the whole cache or for each of its 64-byte lines";
      }
    }
    if (is_known(other, other.last_tick, mine.knowledge) || is_known(mine, mine.last_tick, other.knowledge)) {
      repair =
          "the cores have synchronised, but the later one's data cache may hold the line from before: call "
          "DataCacheCleanAndInvalid after synchronising";
    }
    finding.notes = {{other.site, fmt::format("the {} of {} is here", other.api, other.core_name())}, {{}, repair}};
  }

  const isa::Kernel& kernel_;
  Entries entries_;
  std::optional<bool> private_stores_;
  std::unordered_map<const GlobalTouch*, bool> remains_;  // What values_remain() has said.
  std::map<std::tuple<const char*, int, const char*, int, Clash>, findings::Finding> findings_;
};

// Yields an entry's runs. Where its loops interleave they are not in order of address, so such loops are unrolled
// first.
struct Cursor {
  Piece run;
  const uint8_t* reach;
  uint64_t left, stride;
};

void add_cursors(const GlobalTouch& touch, std::vector<Cursor>& cursors) {
  if (touch.scattered != nullptr) {
    touch.scattered->tidy();
    for (const auto& [begin, end] : touch.scattered->runs) cursors.push_back({{begin, end, &touch}, begin, 1, 0});
    return;
  }
  isa::Pattern outer = touch.pattern;
  isa::Pattern::Loop inner = {1, 0};
  if (outer.depth > 0) {
    auto* const longest =
        std::ranges::max_element(outer.loops, outer.loops + outer.depth, {}, &isa::Pattern::Loop::count);
    inner = std::exchange(*longest, {1, 0});
  }
  outer.for_each_run([&](uint64_t offset, uint64_t bytes) {
    const Piece run{touch.begin + offset, touch.begin + offset + bytes, &touch};
    cursors.push_back({run, reach_of(run).begin, inner.count, inner.stride});
  });
}

// The runs of one kind that the sweep has come to and not passed.
class OpenRuns {
 public:
  void add(const Piece& run) {
    runs_.push_back(run);
    first_end_ = runs_.size() == 1 ? reach_of(run).end : std::min(first_end_, reach_of(run).end);
  }
  void judge(const Cursor& cursor, Judge& judge) {
    if (!runs_.empty() && first_end_ <= cursor.reach) {
      std::erase_if(runs_, [&](const Piece& run) { return reach_of(run).end <= cursor.reach; });
      for (const Piece& run : runs_)
        first_end_ = &run == runs_.data() ? reach_of(run).end : std::min(first_end_, reach_of(run).end);
    }
    // So many clashes of one run are enough to report, and keep the work linear.
    constexpr size_t kMostClashes = 256;
    size_t clashes = 0;
    for (auto run = runs_.rbegin(); run != runs_.rend() && clashes < kMostClashes; ++run)
      clashes += Judge::may_conflict(*run->touch, *cursor.run.touch) && judge.judge(*run, cursor.run);
  }

 private:
  std::vector<Piece> runs_;
  const uint8_t* first_end_ = nullptr;
};

void sweep(Entries touches, Judge& judge) {
  std::vector<Cursor> cursors;
  for (const GlobalTouch* touch : touches) add_cursors(*touch, cursors);
  const auto later = [](const Cursor& a, const Cursor& b) { return a.reach > b.reach; };
  std::ranges::sort(cursors, later);
  std::priority_queue<Cursor, std::vector<Cursor>, decltype(later)> started;
  // Apart, so that a thousand cores that read one table, or add to one sum, are not compared with each other.
  OpenRuns reads, atomics, writes;
  while (!cursors.empty() || !started.empty()) {
    const bool fresh = started.empty() || (!cursors.empty() && later(started.top(), cursors.back()));
    Cursor cursor = fresh ? cursors.back() : started.top();
    fresh ? cursors.pop_back() : started.pop();
    const isa::Use use = cursor.run.touch->use;
    OpenRuns& own = use == isa::Use::atomic ? atomics : isa::writes(use) ? writes : reads;
    for (OpenRuns* const open : {&reads, &atomics, &writes}) {
      if (open != &own || open == &writes) open->judge(cursor, judge);
    }
    own.add(cursor.run);
    if (--cursor.left == 0) continue;
    cursor.run.begin += cursor.stride;
    cursor.run.end += cursor.stride;
    cursor.reach = reach_of(cursor.run).begin;
    started.push(cursor);
  }
}

// Most entries provably meet no other, which their patterns show without a walk over their runs.
void drop_the_separate(std::vector<const GlobalTouch*>& touches) {
  const auto hull = [](const GlobalTouch* touch) { return reach_of({touch->begin, touch->end, touch}); };
  std::ranges::stable_sort(touches, {}, [&](const GlobalTouch* touch) { return hull(touch).begin; });
  std::vector<bool> suspect(touches.size());
  // Each group comes near no other, as the cores' parts of a workspace do.
  for (size_t first = 0, last = 0; first < touches.size(); first = last) {
    for (const uint8_t* end = hull(touches[last++]).end; last < touches.size() && hull(touches[last]).begin < end;
         ++last)
      end = std::max(end, hull(touches[last]).end);
    for (size_t i = first; i < last; ++i) {
      const GlobalTouch& a = *touches[i];
      if (last - first > kPairwiseLimit) {
        suspect[i] = true;
        continue;
      }
      for (size_t j = i + 1; j < last && hull(touches[j]).begin < hull(&a).end; ++j) {
        const GlobalTouch& b = *touches[j];
        if ((suspect[i] && suspect[j]) || !Judge::may_conflict(a, b)) continue;
        if (clash_by_lines(a, b) || may_meet(a, b)) suspect[i] = suspect[j] = true;
      }
    }
  }
  size_t index = 0;
  std::erase_if(touches, [&](const GlobalTouch* /*touch*/) { return !suspect[index++]; });
}

}  // namespace

void find_core_races(std::span<GlobalTouch> touches, const isa::Kernel& kernel) {
  // A line shows that it polls only on its second pass.
  std::set<std::pair<const char*, int>> polling_lines;
  for (const GlobalTouch& touch : touches) {
    if (touch.role == Role::poll && touch.pipe != Pipe::scalar) polling_lines.emplace(touch.site.file, touch.site.line);
  }
  std::map<uint64_t, std::vector<const GlobalTouch*>> by_region;
  for (GlobalTouch& touch : touches) {
    if (polling_lines.contains({touch.site.file, touch.site.line})) touch.role = Role::poll;
    if (touch.region->written) by_region[touch.region->number].push_back(&touch);
  }
  Judge judge(kernel);
  for (auto& [number, entries] : by_region) {
    std::ranges::stable_sort(entries, {}, &GlobalTouch::rank);
    for (const GlobalTouch* touch : entries) {
      if (isa::writes(touch->use)) touch->region->last_store = touch->site;
    }
    if (entries.front()->rank == entries.back()->rank) continue;
    std::vector<const GlobalTouch*> suspects = entries;
    drop_the_separate(suspects);
    judge.turn_to(entries);
    sweep(suspects, judge);
  }
}

}  // namespace ascsim::check
