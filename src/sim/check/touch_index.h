// Any number of accesses, found by their addresses. They are sorted only once somebody asks.
#pragma once

#include <bit>
#include <map>
#include <vector>

#include "sim/check/touch.h"

namespace ascsim::check {

// `Entry` is a Touch, or derived from one. A later one takes the place of one that it replaces().
template <typename Entry>
class TouchIndex {
 public:
  void add(Entry entry) {
    begin_ = begin_ == nullptr ? entry.begin : std::min(begin_, entry.begin);
    end_ = std::max(end_, entry.end);
    unsorted_.push_back(std::move(entry));
  }
  // Makes the access a further step of the last entry, if it is one. That keeps its own tick.
  bool extend(const Touch& step) {
    if (unsorted_.empty()) return false;
    Entry& last = unsorted_.back();
    if (!same(last.site, step.site) || last.use != step.use || !last.absorb(step.reach())) return false;
    end_ = std::max(end_, last.end);
    return true;
  }
  size_t size() const { return unsorted_.size() + sorted_count_; }
  size_t unsorted() const { return unsorted_.size(); }

  // Visits those that start before `end` and end after `begin`.
  template <typename Visit>
  void for_each_near(const uint8_t* begin, const uint8_t* end, Visit&& visit) {
    if (begin >= end_ || begin_ >= end) return;
    sort();
    for (const auto& [longest, entries] : sorted_) {
      for (auto at = entries.lower_bound(begin - longest); at != entries.end() && at->first < end; ++at) {
        if (at->second.end > begin) visit(at->second);
      }
    }
  }

  void sort() {
    // Any two accesses make a pattern, and so many far-flung ones would meet every search.
    constexpr uint64_t kStrayPieces = 3;
    for (Entry& entry : unsorted_) {
      const bool is_stray =
          entry.pattern.depth > 0 && entry.pattern.loops[entry.pattern.depth - 1].count <= kStrayPieces;
      const isa::Pattern::Loop pieces =
          is_stray ? entry.pattern.loops[--entry.pattern.depth] : isa::Pattern::Loop{1, 0};
      for (uint64_t i = 0; i < pieces.count; ++i, entry.begin += pieces.stride) {
        entry.end = entry.begin + entry.pattern.extent();
        insert(entry);
      }
    }
    unsorted_.clear();
  }

 private:
  void insert(const Entry& entry) {
    auto& entries = sorted_[std::bit_ceil<uint64_t>(entry.end - entry.begin)];
    auto [at, last] = entries.equal_range(entry.begin);
    while (at != last && !entry.replaces(at->second)) ++at;
    if (at != last) {
      at->second = entry;
    } else {
      entries.emplace_hint(last, entry.begin, entry);
      ++sorted_count_;
    }
  }

  const uint8_t *begin_ = nullptr, *end_ = nullptr;  // Around all of them.
  std::vector<Entry> unsorted_;
  // By the power of two that their extent reaches, so that a search knows how far back to start.
  std::map<uint64_t, std::multimap<const uint8_t*, Entry>> sorted_;
  size_t sorted_count_ = 0;
};

}  // namespace ascsim::check
